// Copies between global memory and a core's memories, and among those.

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "ulplab/ascendc/core/units.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

using device::kBlockBytes;
using device::Transfer;

int64_t whole_blocks(int64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

// From the start of the first row to the end of the last. A negative gap makes rows overlap or repeat.
int64_t extent_of(int64_t rows, int64_t row_bytes, int64_t gap) {
  return std::max(rows * (row_bytes + gap) - gap, row_bytes);
}

// Whether there is anything to move.
bool check(Parts& parts, const Call& call, const Transfer& transfer) {
  const target::Target& target = *parts.plan.target;
  if (transfer.padded && !target.padded_copies.value)
    parts.findings.stop(
        Mistake::unsupported, call,
        fmt::format("{} has no DataCopyPad; copy whole blocks with DataCopy", printable(target.name)));
  constexpr int64_t kMostRows = 4095;
  if (transfer.rows > kMostRows && !transfer.of_matrix) {
    parts.findings.add(Mistake::unsupported, call, [&] {
      return fmt::format("the blockCount of {} is {}, and may be at most {}; make several copies", call.name,
                         with_commas(transfer.rows), with_commas(kMostRows));
    });
  }
  if (const int padding = std::max(transfer.left_bytes, transfer.right_bytes); padding > kBlockBytes) {
    parts.findings.add(Mistake::unsupported, call, [&] {
      return fmt::format("{} pads with {} bytes on one side, and may pad with at most {}", call.name, padding,
                         kBlockBytes);
    });
  }
  if (transfer.dropped_bytes > 0) {
    parts.findings.add(Mistake::dropped_tail, call, [&] {
      const int64_t size = size_of(transfer.type);
      return fmt::format(
          "DataCopy rounds its size down to a multiple of 32 bytes, so it drops the last {} of these {} "
          "elements; use DataCopyPad, or round the count up",
          transfer.dropped_bytes / size, (transfer.row_bytes + transfer.dropped_bytes) / size);
    });
  }
  return transfer.rows > 0 && transfer.row_bytes > 0;
}

void record(Parts& parts, const Call& call, Pipe pipe, const Transfer& transfer, Range read, Range write,
            Cells local) {
  const int64_t bytes = transfer.rows * transfer.row_bytes;
  const int64_t cycles =
      pipe != Pipe::vector
          ? parts.timeline->copy_cycles(pipe, bytes)
          : parts.instructions.cycles_of(
                parts.instructions.find(call, Opcode::copy, 0, Element::u16, Element::u16), bytes / 2);
  Action action{call,
                pipe,
                cycles,
                std::max<int64_t>(bytes / size_of(transfer.type), 1),
                {read},
                write,
                transfer.rows == 1,
                transfer.type,
                first_bytes(local, transfer.row_bytes)};
  action.bus_bytes = pipe != Pipe::vector ? bytes : 0;
  if (parts.timeline->follows_row()) {
    // Rows in the Unified Buffer start on whole blocks.
    const int64_t left = pipe == Pipe::copy_in ? transfer.left_bytes : 0;
    const int64_t local_row =
        whole_blocks(left + transfer.row_bytes + (pipe == Pipe::copy_in ? transfer.right_bytes : 0));
    const auto rows_of = [&](const Range& all, int64_t gap, int64_t skipped) {
      std::vector<Range> rows;
      rows.reserve(transfer.rows);
      for (int64_t row = 0; row < transfer.rows; ++row) {
        const int64_t at =
            all.begin + skipped + row * ((all.argument < 0 ? local_row : transfer.row_bytes) + gap);
        rows.push_back({all.argument, at, at + transfer.row_bytes});
      }
      return rows;
    };
    action.read_pieces = {rows_of(read, transfer.src_gap, 0)};
    action.pieces = rows_of(write, transfer.dst_gap, left);
  }
  parts.timeline->add(std::move(action));
}

// A constant in the operator's own code is no memory that the timeline follows.
Range range_of(const GlobalMemory::Span& first, int64_t bytes) {
  return first.argument < 0 ? Range() : Range{first.argument, first.offset, first.offset + bytes};
}

// With no padding asked for, the rest of the last block is the row's first element.
void pad(Parts& parts, const Call& call, const Transfer& transfer, Cells row, int64_t bytes) {
  const int size = size_of(transfer.type);
  const bool asked = transfer.left_bytes > 0 || transfer.right_bytes > 0;
  for (int64_t at = 0; at + size <= bytes; at += size) {
    if (at == transfer.left_bytes) at += (transfer.row_bytes + size - 1) / size * size;
    if (at + size > bytes) break;
    if (!asked) {
      parts.readers.move(row + at, row, size, call);
    } else {
      parts.follow(&Follower::set_constant, row.bytes + at, size);
      std::memcpy(row.bytes + at, &transfer.pad_value, size);
      mark(row + at, size, transfer.has_pad_value ? 0 : parts.readers.number_of(call));
    }
  }
}

void add_atomically(Parts& parts, const Call& call, const GlobalMemory::Span& span, Cells from,
                    Element type) {
  parts.follow(&Follower::give_up);
  // The copy engine adds, and it takes a float that the vector unit may not.
  const std::optional<Type> dtype = dtype_of(type);
  if (size_of(type) == 1 || (!dtype && type != Element::i16 && type != Element::i32))
    parts.findings.stop(Mistake::unsupported, call,
                        fmt::format("ulplab does not simulate an atomic add of {}", name_of(type)));
  const Type lane = dtype.value_or(type == Element::i16 ? Type::i16 : Type::i32);
  const ir::Semantics addition{{ir::Op::add, lane, lane}};
  std::vector<uint8_t> held(3 * span.bytes);
  const Cells sum{held.data(), held.data() + span.bytes, held.data() + 2 * span.bytes};
  parts.global.read(call, span, sum);
  const int size = size_of(type);
  for (int64_t at = 0; at + size <= span.bytes; at += size) {
    const uint8_t old_origin = parts.readers.origin_of(sum + at, size, call);
    Bits old = 0;
    Bits added = 0;
    if (old_origin == 0) std::memcpy(&old, sum.bytes + at, size);
    std::memcpy(&added, from.bytes + at, size);
    const Bits result = apply(addition, old, added);
    std::memcpy(sum.bytes + at, &result, size);
    mark(sum + at, size, old_origin != 0 ? old_origin : parts.readers.origin_of(from + at, size, call));
  }
  parts.global.write(call, span, sum, false);
}

}  // namespace

void copy_in(Parts& parts, const Call& call, const Local& dst, const void* src, const Transfer& transfer) {
  if (!check(parts, call, transfer)) return;
  const int64_t local_row = whole_blocks(transfer.left_bytes + transfer.row_bytes + transfer.right_bytes);
  const int64_t local_bytes = extent_of(transfer.rows, local_row, transfer.dst_gap);
  const Cells to = parts.access(call, dst, local_bytes, "destination");
  GlobalMemory::Span first;
  for (int64_t row = 0; row < transfer.rows; ++row) {
    const void* from = static_cast<const uint8_t*>(src) + row * (transfer.row_bytes + transfer.src_gap);
    const GlobalMemory::Span span = parts.global.access(call, from, transfer.row_bytes, transfer.type,
                                                        !transfer.padded && !transfer.of_matrix);
    if (row == 0) first = span;
    const Cells cells = to + row * (local_row + transfer.dst_gap);
    parts.global.read(call, span, cells + transfer.left_bytes);
    if (local_row > transfer.row_bytes) pad(parts, call, transfer, cells, local_row);
  }
  if (parts.timeline == nullptr) return;
  record(parts, call, Pipe::copy_in, transfer,
         range_of(first, extent_of(transfer.rows, transfer.row_bytes, transfer.src_gap)),
         local_range(dst, local_bytes), to + transfer.left_bytes);
}

void copy_out(Parts& parts, const Call& call, void* dst, const Local& src, const Transfer& transfer) {
  if (!check(parts, call, transfer)) return;
  const int64_t local_step = whole_blocks(transfer.row_bytes) + transfer.src_gap;
  const int64_t local_bytes = (transfer.rows - 1) * local_step + transfer.row_bytes;
  const Cells from = parts.access(call, src, local_bytes, "source");
  GlobalMemory::Span first;
  for (int64_t row = 0; row < transfer.rows; ++row) {
    const void* to = static_cast<uint8_t*>(dst) + row * (transfer.row_bytes + transfer.dst_gap);
    const GlobalMemory::Span span = parts.global.access(call, to, transfer.row_bytes, transfer.type,
                                                        !transfer.padded && !transfer.of_matrix);
    if (row == 0) first = span;
    if (transfer.adds) {
      add_atomically(parts, call, span, from + row * local_step, transfer.type);
    } else {
      parts.global.write(call, span, from + row * local_step);
    }
  }
  if (parts.timeline == nullptr) return;
  record(parts, call, Pipe::copy_out, transfer, local_range(src, local_bytes),
         range_of(first, extent_of(transfer.rows, transfer.row_bytes, transfer.dst_gap)), from);
}

void copy_local(Parts& parts, const Call& call, const Local& dst, const Local& src,
                const Transfer& transfer) {
  if (!check(parts, call, transfer)) return;
  const int64_t read = extent_of(transfer.rows, transfer.row_bytes, transfer.src_gap);
  const int64_t written = extent_of(transfer.rows, transfer.row_bytes, transfer.dst_gap);
  const Cells from = parts.access(call, src, read, "source");
  const Cells to = parts.access(call, dst, written, "destination");
  for (int64_t row = 0; row < transfer.rows; ++row)
    parts.readers.move(to + row * (transfer.row_bytes + transfer.dst_gap),
                       from + row * (transfer.row_bytes + transfer.src_gap), transfer.row_bytes, call);
  if (parts.timeline != nullptr)
    record(parts, call, Pipe::vector, transfer, local_range(src, read), local_range(dst, written), to);
}

void move(Parts& parts, const Call& call, const device::Move& move) {
  const device::Steps inner = move.inner;
  const device::Steps outer = move.outer;
  if (move.bytes <= 0 || inner.count <= 0 || outer.count <= 0) return;
  const int64_t read = move.bytes + (inner.count - 1) * inner.src + (outer.count - 1) * outer.src;
  const int64_t written = move.bytes + (inner.count - 1) * inner.dst + (outer.count - 1) * outer.dst;
  if (std::min({inner.src, inner.dst, outer.src, outer.dst}) < 0)
    parts.findings.stop(call, fmt::format("ulplab does not simulate {} with a negative stride", call.name));
  Cells from = parts.access(call, move.src, move.overreads ? 1 : read, "source", move.alignment);
  if (move.overreads) from = parts.memory(move.src.space).peek(move.src.offset, read).value_or(from);
  const Cells to = parts.access(call, move.dst, written, "destination", move.alignment);
  const bool known = is_known(from, read);
  // Unwritten bytes only change places here. The call that computes with them is their reader.
  const auto copy = [&](Cells there, Cells here, int64_t bytes) {
    std::memmove(there.bytes, here.bytes, bytes);
    std::memmove(there.unknown, here.unknown, bytes);
    if (!known) std::memmove(there.origin, here.origin, bytes);
  };
  std::vector<uint8_t> held;
  if (local_range(move.src, read).meets(local_range(move.dst, written))) {
    held.resize(3 * read);
    const Cells before = std::exchange(from, {held.data(), held.data() + read, held.data() + 2 * read});
    copy(from, before, read);
  }
  const auto for_each_piece = [&](auto visit) {
    for (int64_t i = 0; i < outer.count; ++i) {
      for (int64_t k = 0; k < inner.count; ++k)
        visit(i * outer.dst + k * inner.dst, i * outer.src + k * inner.src);
    }
  };
  for_each_piece([&](int64_t there, int64_t here) { copy(to + there, from + here, move.bytes); });
  if (parts.timeline == nullptr) return;

  const target::Target& target = *parts.plan.target;
  const bool loads = move.dst.space == device::Space::l0a || move.dst.space == device::Space::l0b;
  const double rate =
      (move.dst.space == device::Space::l0a ? target.l0a_bytes_per_cycle : target.l0b_bytes_per_cycle).value;
  Action action{call, loads ? Pipe::load : Pipe::vector};
  if (loads && rate > 0)
    action.cycles = static_cast<int64_t>(std::ceil(static_cast<double>(move.charged) / rate));
  if (!loads && move.charged > 0)
    action.cycles = parts.instructions.cycles_of(
        parts.instructions.find(call, Opcode::copy, 0, Element::u16, Element::u16), move.charged / 2);
  action.elements = std::max<int64_t>(outer.count * inner.count * move.bytes / size_of(move.type), 1);
  action.reads = {local_range(move.src, read)};
  action.write = local_range(move.dst, written);
  action.in_step = outer.count == 1;
  action.type = move.type;
  action.result = first_bytes(to, move.bytes);
  if (parts.timeline->keeps()) {
    action.read_pieces.resize(parts.timeline->follows_row() ? 1 : 0);
    for_each_piece([&](int64_t there, int64_t here) {
      action.pieces.push_back(local_range(move.dst + there, move.bytes));
      for (auto& pieces : action.read_pieces) pieces.push_back(local_range(move.src + here, move.bytes));
    });
  }
  parts.timeline->add(std::move(action));
}

}  // namespace ulplab::ascendc
