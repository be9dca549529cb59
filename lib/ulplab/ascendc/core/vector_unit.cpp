// Arithmetic and comparisons: operands go from the Unified Buffer through the simulator's machine and back.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ulplab/ascendc/core/lanes.h"
#include "ulplab/ascendc/core/library.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

using Sources = std::array<const Placed*, 3>;

// Some lanes, computed.
struct Batch {
  int64_t first = 0;
  int64_t count = 0;
  const Bits* results = nullptr;
  bool known = true;
  std::array<uint8_t, exec::kBlockLanes> origins;  // where not all are known
};

// Whether computing many repeats at once could read what an earlier one of them writes.
bool feeds_back(const Placed& dst, const Placed& source) {
  const Range to = dst.range();
  const Range from = source.range();
  if (!source.is_tensor() || !to.meets(from)) return false;
  return !(dst.packed() && source.packed() && to.begin <= from.begin && dst.size() <= source.size());
}

// Runs the lanes, `step` at a time, and hands each batch to `write`.
template <class Write>
void run(Parts& parts, const Call& call, exec::Machine& machine, const Lanes& lanes, const Sources& sources,
         int64_t step, Write write) {
  Batch batch;
  batch.known =
      std::ranges::all_of(sources, [](const Placed* source) { return source == nullptr || source->known(); });
  for (batch.first = 0; batch.first < lanes.end(); batch.first += step) {
    batch.count = std::min(step, lanes.end() - batch.first);
    if (!batch.known) batch.origins.fill(0);
    for (size_t k = 0; k < sources.size(); ++k) {
      const Placed* source = sources.at(k);
      if (source == nullptr) continue;
      Bits* values = machine.input(static_cast<int>(k));
      if (source->packed()) source->load(batch.first, batch.count, values);
      if (source->packed() && batch.known) continue;
      for (int64_t i = 0; i < batch.count; ++i) {
        if (!lanes.active(batch.first + i)) continue;
        if (!source->packed()) source->load(batch.first + i, 1, values + i);
        if (!batch.known && batch.origins[i] == 0)
          batch.origins[i] = parts.readers.origin_of(source->at(batch.first + i), source->size(), call);
      }
    }
    batch.results = machine.run_lanes(batch.count);
    write(batch);
  }
}

// The unknown bits of one lane of And, Or or Not. Masks are combined so, and a tail's has bits of both kinds.
Bits unknown_bits(Opcode opcode, Cells a, Cells b, int size) {
  const auto word = [&](const uint8_t* bytes) {
    Bits bits = 0;
    std::memcpy(&bits, bytes, size);
    return bits;
  };
  const Bits of_a = word(a.unknown);
  const Bits of_b = word(b.unknown);
  if (opcode == Opcode::bit_not) return of_a;
  // A known 0 settles an And, and a known 1 an Or.
  const Bits flip = opcode == Opcode::bit_or ? ~Bits{0} : 0;
  return (of_a & of_b) | (of_a & (word(b.bytes) ^ flip)) | (of_b & (word(a.bytes) ^ flip));
}

// Where And and Or take only 16 bits, the count form passes other integers on as 16-bit ones, and leaves the
// count as it is.
bool counts_halves(const Parts& parts, const device::Vector& vector) {
  const Element type = vector.dst.type;
  return (vector.opcode == Opcode::bit_and || vector.opcode == Opcode::bit_or) && vector.extent.packed &&
         (type == Element::i32 || type == Element::u32 || type == Element::i8 || type == Element::u8) &&
         parts.plan.target->find("And", Type::i32) == nullptr;
}

// With bytes, that covers all that was meant, and as much again.
void compute_on_halves(Parts& parts, const Call& call, device::Vector vector) {
  const bool of_bytes = size_of(vector.dst.type) == 1;
  const auto describe = [&] {
    return fmt::format(
        "{} has no {} for {}, so the count is taken as one of 16-bit elements; use ReinterpretCast<uint16_t> "
        "and {} the count",
        printable(parts.plan.target->name), call.name, name_of(vector.dst.type), of_bytes ? "half" : "twice");
  };
  if (of_bytes) {
    parts.findings.warn(Mistake::unsupported, call, describe);
  } else {
    parts.findings.add(Mistake::unsupported, call, describe);
  }
  vector.dst.type = vector.a.type = vector.b.type = Element::u16;
  compute(parts, call, vector);
}

// A row is followed call by call, so repeats that take each other's results count as calls of their own
// there.
void compute_each_repeat(Parts& parts, const Call& call, device::Vector vector) {
  for (int64_t left = std::exchange(vector.extent.repeats, 1); left > 0; --left) {
    compute(parts, call, vector);
    for (device::Operand* operand : {&vector.dst, &vector.a, &vector.b, &vector.c})
      operand->at.offset += int64_t{operand->repeat_stride} * device::kBlockBytes;
  }
}

// On some chips a comparison takes whole repeats, whatever its count says, and on most of those
// whatever its mask says.
device::Extent whole_repeats(Parts& parts, const Call& call, device::Extent extent, int size) {
  const int64_t dropped = extent.packed ? extent.count % (device::kRepeatBytes / size) : 0;
  if (dropped > 0) {
    parts.findings.add(Mistake::dropped_tail, call, [&] {
      return fmt::format(
          "{} works on whole multiples of 256 bytes, so it skips the last {} of these {} elements; round the "
          "count up",
          call.name, dropped, extent.count);
    });
  }
  extent.count -= dropped;
  if (parts.plan.target->compare_takes_mask.value) return extent;
  extent.mask[0] = extent.mask[1] = ~uint64_t{0};
  extent.mask_count = 0;
  return extent;
}

}  // namespace

void compute(Parts& parts, const Call& call, const device::Vector& vector) {
  if (vector.opcode == Opcode::duplicate || vector.opcode == Opcode::copy)
    return duplicate_or_copy(parts, call, vector);
  if (counts_halves(parts, vector)) return compute_on_halves(parts, call, vector);
  if (is_wide_cast(vector)) {
    parts.follow(&Follower::give_up);
    return wide_cast(parts, call, vector);
  }
  const bool of_library = vector.opcode == Opcode::library;
  const uint8_t formula = of_library ? formula_named(call.name) : 0;
  if (of_library) parts.has(call, call.name, need_of_formula(formula));
  Meaning& meaning = parts.instructions.find(
      call, {vector.opcode, static_cast<uint8_t>(vector.mode), vector.dst.type, vector.a.type,
             of_library ? vector.b.type : Element::other, vector.c.type, formula});
  const Lanes lanes(parts, call, vector.extent, std::max(size_of(vector.dst.type), size_of(vector.a.type)));
  if (lanes.end() == 0) return;
  const Placed a(parts, call, lanes, vector.a, "source");
  const Placed b(parts, call, lanes, vector.b, "second source");
  const Placed dst(parts, call, lanes, vector.dst, "destination");
  const Placed c(parts, call, lanes, vector.c, "third source");
  for (const Placed* source : {&a, &b}) check_overlap(parts, call, lanes, dst, *source);
  const bool reads_dst = accumulates(vector.opcode);
  const auto if_given = [](const Placed& source) {
    return source.operand().type == Element::other ? nullptr : &source;
  };
  const Sources sources = {&a, if_given(b), reads_dst ? &dst : if_given(c)};
  const bool by_repeat = feeds_back(dst, a) || feeds_back(dst, b) || (reads_dst && !dst.packed());
  if (by_repeat && vector.extent.repeats > 1 && parts.timeline != nullptr && parts.timeline->follows_row())
    return compute_each_repeat(parts, call, vector);
  if (by_repeat) parts.follow(&Follower::give_up);
  parts.follow(&Follower::compute, meaning.key, lanes, sources, dst);
  run(parts, call, *meaning.machine, lanes, sources,
      by_repeat ? lanes.per_repeat() : int64_t{exec::kBlockLanes}, [&](const Batch& batch) {
        if (batch.known && lanes.dense() && dst.packed()) {
          dst.store(batch.first, batch.count, batch.results);
          return mark(dst.at(batch.first), batch.count * dst.size(), 0);
        }
        for (int64_t i = 0; i < batch.count; ++i) {
          const int64_t lane = batch.first + i;
          if (!lanes.active(lane)) continue;
          const uint8_t origin = batch.known ? 0 : batch.origins[i];
          const Bits unknown = origin == 0 ? 0
                               : is_logic(vector.opcode)
                                   ? unknown_bits(vector.opcode, a.at(lane), b.at(lane), dst.size())
                                   : ~Bits{0};
          dst.store(lane, 1, batch.results + i);
          std::memcpy(dst.at(lane).unknown, &unknown, dst.size());
          if (origin != 0) std::memset(dst.at(lane).origin, origin, dst.size());
        }
      });
  if (parts.timeline == nullptr) return;
  finish(parts, vector_action(parts, call, meaning, lanes, {&a, &b, sources[2]}), dst);
}

void compare(Parts& parts, const Call& call, const device::Vector& vector) {
  Meaning& meaning = parts.instructions.find(call, vector.opcode, vector.mode, vector.a.type, vector.a.type);
  const int size = size_of(vector.a.type);
  const bool whole = parts.plan.target->compares_whole_repeats.value;
  const Lanes lanes(parts, call, whole ? whole_repeats(parts, call, vector.extent, size) : vector.extent,
                    size);
  if (lanes.end() == 0) return;
  const Placed a(parts, call, lanes, vector.a, "source");
  const Placed b(parts, call, lanes, vector.b, "second source");
  const int64_t bytes = (lanes.end() + 7) / 8;
  const Cells dst = parts.access(call, vector.dst.at, bytes, "destination");
  parts.follow(&Follower::compare, meaning.key, lanes, a, b, dst.bytes);
  run(parts, call, *meaning.machine, lanes, {&a, &b, nullptr}, exec::kBlockLanes, [&](const Batch& batch) {
    for (int64_t i = 0; i < batch.count; i += 8) {
      const Cells cell = dst + (batch.first + i) / 8;
      unsigned bits = 0;
      unsigned unknown = 0;
      const bool plain = batch.known && lanes.dense() && i + 8 <= batch.count;
      for (int k = 0; plain && k < 8; ++k) bits |= batch.results[i + k] & (1U << k);
      for (int64_t k = 0; !plain && k < std::min<int64_t>(8, batch.count - i); ++k) {
        if (!lanes.active(batch.first + i + k)) continue;
        bits |= (batch.results[i + k] & 1U) << k;
        if (batch.known || batch.origins[i + k] == 0) continue;
        unknown |= 1U << k;
        *cell.origin = batch.origins[i + k];
      }
      *cell.bytes = bits;
      *cell.unknown = unknown;
    }
  });
  if (parts.timeline == nullptr) return;
  Action action = vector_action(parts, call, meaning, lanes, {&a, &b});
  action.write = local_range(vector.dst.at, bytes);
  action.type = Element::boolean;
  action.result = {static_cast<char>(*dst.bytes & 1U)};
  parts.timeline->add(std::move(action));
}

}  // namespace ulplab::ascendc
