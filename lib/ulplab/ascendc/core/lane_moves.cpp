// The vector calls that move bits and compute nothing.

#include <fmt/core.h>

#include <array>
#include <utility>

#include "ulplab/ascendc/core/lanes.h"
#include "ulplab/ascendc/core/mask_register.h"

namespace ulplab::ascendc {
namespace {

using device::kBlockBytes;

// A copy of a fixed size is no call.
void copy_element(uint8_t* to, const uint8_t* from, int size) {
  if (size == 4) {
    std::memmove(to, from, 4);
  } else if (size == 2) {
    std::memmove(to, from, 2);
  } else {
    *to = *from;
  }
}

void move_element(Parts& parts, const Call& call, Cells to, Cells from, int size) {
  Bits unknown = 0;
  copy_element(reinterpret_cast<uint8_t*>(&unknown), from.unknown, size);
  if (unknown != 0) return parts.readers.move(to, from, size, call);
  copy_element(to.bytes, from.bytes, size);
  copy_element(to.unknown, from.unknown, size);
}

// Eight lanes, one byte of the mask, at a time. `count` is a multiple of 8.
template <class Word>
void select_packed(const uint8_t* mask, const Placed& a, const Placed& b, const Placed& dst, int64_t count) {
  using Eight = std::array<Word, 8>;
  constexpr Eight kBit = {1, 2, 4, 8, 16, 32, 64, 128};
  uint8_t* out = dst.at(0).bytes;
  const uint8_t* yes = a.at(0).bytes;
  const uint8_t* no = b.is_tensor() ? b.at(0).bytes : nullptr;
  Eight other;
  other.fill(static_cast<Word>(b.operand().bits));
  for (int64_t i = 0; i < count / 8; ++i) {
    Eight chosen;
    std::memcpy(&chosen, yes + i * sizeof(Eight), sizeof(Eight));
    if (no != nullptr) std::memcpy(&other, no + i * sizeof(Eight), sizeof(Eight));
    const Word bits = mask[i];
#pragma GCC unroll 1
    for (size_t k = 0; k < 8; ++k) {
      const Word pick = (bits & kBit[k]) != 0 ? static_cast<Word>(~0U) : 0;
      chosen[k] = (chosen[k] & pick) | (other[k] & ~pick);
    }
    std::memcpy(out + i * sizeof(Eight), &chosen, sizeof(Eight));
  }
  mark(dst.at(0), count * sizeof(Word), 0);
}

// Gives the number of lanes that are done: it stops at an offset or an entry that needs a closer look.
template <class Word>
int64_t gather_packed(Cells table, int64_t bytes, const Placed& offsets, const Placed& dst, int64_t count) {
  const uint8_t* from = offsets.at(0).bytes;
  const Cells to = dst.at(0);
  int64_t lane = 0;
  for (; lane < count; ++lane) {
    uint32_t offset = 0;
    Word unknown = 0;
    std::memcpy(&offset, from + lane * sizeof offset, sizeof offset);
    if (offset % sizeof(Word) != 0 || offset + int64_t{sizeof(Word)} > bytes) break;
    std::memcpy(&unknown, table.unknown + offset, sizeof unknown);
    if (unknown != 0) break;
    std::memmove(to.bytes + lane * sizeof(Word), table.bytes + offset, sizeof(Word));
  }
  mark(to, lane * sizeof(Word), 0);
  return lane;
}

template <class Word>
void fill_packed(const Placed& dst, int64_t count, Word value) {
  uint8_t* out = dst.at(0).bytes;
  for (int64_t i = 0; i < count; ++i) std::memcpy(out + i * sizeof value, &value, sizeof value);
  mark(dst.at(0), count * sizeof value, 0);
}

}  // namespace

void duplicate_or_copy(Parts& parts, const Call& call, const device::Vector& vector) {
  const Meaning& meaning = parts.instructions.find(call, vector.opcode, 0, vector.dst.type, vector.dst.type);
  const Lanes lanes(parts, call, vector.extent, size_of(vector.dst.type));
  if (lanes.end() == 0) return;
  const Placed source(parts, call, lanes, vector.a, "source");
  const Placed dst(parts, call, lanes, vector.dst, "destination");
  check_overlap(parts, call, lanes, dst, source);
  const bool by_lane = !lanes.dense() || !dst.packed() || !source.packed() || dst.size() == 1;
  if (by_lane && source.is_tensor()) parts.follow(&Follower::give_up);
  if (!source.is_tensor())
    parts.follow(&Follower::compute, meaning.key, lanes, std::array<const Placed*, 3>{&source}, dst);
  if (by_lane) {
    for (int64_t lane = 0; lane < lanes.end(); ++lane) {
      if (lanes.active(lane)) move_element(parts, call, dst.at(lane), source.at(lane), dst.size());
    }
  } else if (source.is_tensor()) {
    parts.readers.move(dst.at(0), source.at(0), lanes.end() * dst.size(), call);
  } else if (dst.size() == 4) {
    fill_packed<uint32_t>(dst, lanes.end(), vector.a.bits);
  } else {
    fill_packed<uint16_t>(dst, lanes.end(), vector.a.bits);
  }
  if (parts.timeline != nullptr) finish(parts, vector_action(parts, call, meaning, lanes, {&source}), dst);
}

void select(Parts& parts, const Call& call, const device::Vector& vector, const Local& mask) {
  select_by(parts, call, vector, mask, nullptr);
}

void select_by(Parts& parts, const Call& call, const device::Vector& vector, const Local& mask_at,
               const Choice* held) {
  const Meaning& meaning = parts.instructions.find(call, Opcode::select, 0, vector.dst.type, vector.dst.type);
  const auto mode = static_cast<device::SelectMode>(vector.mode);
  if (vector.b.is_scalar != (mode == device::SelectMode::scalar))
    parts.findings.add(Mistake::unsupported, call,
                       [] { return "Select takes a scalar with VSEL_TENSOR_SCALAR_MODE, and only then"; });
  const Lanes lanes(parts, call, vector.extent, size_of(vector.dst.type));
  if (lanes.end() == 0) return;
  // In this mode every repeat takes the first repeat's bits.
  const bool same_mask = mode == device::SelectMode::same_mask || held != nullptr;
  if (!same_mask) parts.memory(vector.dst.at.space).need_scratch(call);
  const int64_t bits = same_mask ? std::min<int64_t>(lanes.end(), lanes.per_repeat()) : lanes.end();
  const int64_t mask_bytes = (bits + 7) / 8;
  const Cells mask = held != nullptr ? held->cells : parts.access(call, mask_at, mask_bytes, "mask");
  const Placed a(parts, call, lanes, vector.a, "source");
  const Placed b(parts, call, lanes, vector.b, "second source");
  const Placed dst(parts, call, lanes, vector.dst, "destination");
  const Bits first_of_mask = *mask.bytes;
  const bool mask_apart = held != nullptr || !dst.range().meets(local_range(mask_at, mask_bytes));
  // Whether unwritten bytes are passed on depends on the data, so only launches can tell.
  if (parts.readers.follower != nullptr && !(is_known(mask, mask_bytes) && a.known() && b.known()))
    parts.follow(&Follower::give_up);
  // The moves of single elements below would be followed a second time.
  parts.follow(&Follower::select, lanes, mask.bytes, bits, a, b, dst);
  Follower* const follower = std::exchange(parts.readers.follower, nullptr);
  if (bits == lanes.end() && bits % 8 == 0 && lanes.dense() && a.packed() && b.packed() && dst.packed() &&
      dst.size() > 1 && mask_apart && is_known(mask, mask_bytes) && a.known() && b.known()) {
    (dst.size() == 4 ? select_packed<uint32_t> : select_packed<uint16_t>)(mask.bytes, a, b, dst, lanes.end());
  } else {
    // The destination may be the mask's own memory.
    std::vector<uint8_t> copy(3 * mask_bytes);
    const Cells kept{copy.data(), copy.data() + mask_bytes, copy.data() + 2 * mask_bytes};
    parts.readers.move(kept, mask, mask_bytes, call);
    for (int64_t lane = 0; lane < lanes.end(); ++lane) {
      if (!lanes.active(lane)) continue;
      const int64_t bit = lane % bits;
      const Cells cell = kept + bit / 8;
      const Cells chosen = ((*cell.bytes >> (bit % 8) & 1U) != 0 ? a : b).at(lane);
      // A register is selected whole, with what lies past a tensor's end, so that only changes places.
      if (vector.dst.at.space == device::Space::registers) {
        for (uint8_t* Cells::*plane : {&Cells::bytes, &Cells::unknown, &Cells::origin})
          std::memmove(dst.at(lane).*plane, chosen.*plane, dst.size());
      } else {
        move_element(parts, call, dst.at(lane), chosen, dst.size());
      }
      if ((*cell.unknown >> (bit % 8) & 1U) != 0) mark(dst.at(lane), dst.size(), *cell.origin);
    }
  }
  parts.readers.follower = follower;
  if (parts.timeline == nullptr) return;
  Action action = vector_action(parts, call, meaning, lanes, {&a, &b});
  Range read = held != nullptr ? held->range : local_range(mask_at, 0);
  read.end = read.begin + mask_bytes;
  action.reads.insert(action.reads.begin(), read);
  auto& operands = action.computation.operands;
  for (OperandRead& operand : operands) operand.read += operand.read >= 0 ? 1 : 0;
  operands = {OperandRead{0, first_of_mask}, operands[0], operands[1]};
  finish(parts, std::move(action), dst);
}

void gather(Parts& parts, const Call& call, const device::Vector& vector) {
  const Meaning& meaning = parts.instructions.find(call, Opcode::gather, 0, vector.dst.type, vector.dst.type);
  const int size = size_of(vector.dst.type);
  const Lanes lanes(parts, call, vector.extent, size);
  if (lanes.end() == 0) return;
  const Local& table = vector.a.at;
  parts.access(call, table, 0, "source");
  const Placed offsets(parts, call, lanes, vector.b, "offsets");
  const Placed dst(parts, call, lanes, vector.dst, "destination");
  const int64_t base = table.offset + static_cast<uint32_t>(vector.mode);
  Range gathered{-1, table.end, table.begin};
  const bool plain = parts.timeline == nullptr && size > 1 && lanes.dense() && offsets.packed() &&
                     dst.packed() && offsets.known();
  const auto quickly = size == 4 ? gather_packed<uint32_t> : gather_packed<uint16_t>;
  const std::optional<Cells> entries =
      plain && base < table.end ? parts.buffer.peek(base, table.end - base) : std::nullopt;
  for (int64_t lane =
           entries && base % size == 0 ? quickly(*entries, table.end - base, offsets, dst, lanes.end()) : 0;
       lane < lanes.end(); ++lane) {
    if (!lanes.active(lane)) continue;
    Bits offset = 0;
    offsets.load(lane, 1, &offset);
    const uint8_t origin = parts.readers.origin_of(offsets.at(lane), sizeof offset, call);
    const int64_t address = base + offset;
    if (address + size <= table.end)
      gathered = {-1, std::min(gathered.begin, address), std::max(gathered.end, address + size)};
    if (origin == 0 && (address + size > table.end || address % size != 0)) {
      const bool outside = address + size > table.end;
      parts.findings.add(outside ? Mistake::out_of_bounds : Mistake::misaligned, call, [&] {
        return fmt::format("Gather reads {} at byte {} of a tensor of {} bytes; its offsets count bytes",
                           name_of(vector.dst.type), address - table.begin, table.end - table.begin);
      });
    }
    const std::optional<Cells> from = parts.buffer.peek(address, size);
    if (from) move_element(parts, call, dst.at(lane), *from, size);
    if (!from || origin != 0) mark(dst.at(lane), size, origin != 0 ? origin : parts.readers.number_of(call));
  }
  if (parts.timeline == nullptr) return;
  Action action = vector_action(parts, call, meaning, lanes, {&offsets});
  if (gathered.begin < gathered.end) action.reads.push_back(gathered);
  // The first element of the output is made early in a launch, so later calls need not keep their tables.
  constexpr int64_t kMostTableBytes = 16384;
  constexpr size_t kEarlyCalls = 4096;
  const int64_t kept = std::min(table.end - base, kMostTableBytes);
  if (parts.timeline->keeps() && parts.timeline->actions().size() < kEarlyCalls && kept > 0) {
    if (const std::optional<Cells> cells = parts.buffer.peek(base, kept))
      action.table.assign(cells->bytes, cells->bytes + kept);
  }
  finish(parts, std::move(action), dst);
}

void broadcast(Parts& parts, const Call& call, const device::Vector& vector) {
  const Meaning& meaning =
      parts.instructions.find(call, Opcode::duplicate, 0, vector.dst.type, vector.dst.type);
  const int size = size_of(vector.dst.type);
  const Lanes lanes(parts, call, vector.extent, size);
  if (lanes.end() == 0) return;
  const int64_t source_bytes = lanes.end() * size / kBlockBytes * size;
  const Cells source = parts.access(call, vector.a.at, source_bytes, "source");
  const Placed dst(parts, call, lanes, vector.dst, "destination");
  for (int64_t lane = 0; lane < lanes.end(); ++lane)
    move_element(parts, call, dst.at(lane), source + lane * size / kBlockBytes * size, size);
  if (parts.timeline == nullptr) return;
  Action action = vector_action(parts, call, meaning, lanes, {});
  action.reads = {local_range(vector.a.at, source_bytes)};
  if (parts.timeline->follows_row()) {
    std::vector<Range>& pieces = action.read_pieces.emplace_back();
    for (int64_t lane = 0; lane < lanes.end(); ++lane) {
      pieces.push_back(local_range(vector.a.at + lane * size / kBlockBytes * size, size));
    }
  }
  finish(parts, std::move(action), dst);
}

}  // namespace ulplab::ascendc
