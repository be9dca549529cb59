// Single elements. The scalar unit waits for its data, and takes no time of its own.

#include <array>

#include "ulplab/ascendc/core/units.h"

namespace ulplab::ascendc {
namespace {

// One element outside any memory.
class Register {
 public:
  Cells cells() { return {bytes_.data(), unknown_.data(), origin_.data()}; }

 private:
  std::array<uint8_t, 8> bytes_{};
  std::array<uint8_t, 8> unknown_{};
  std::array<uint8_t, 8> origin_{};
};

int checked_size(Parts& parts, const Call& call, Element type) {
  if (type == Element::other)
    parts.findings.stop(Mistake::unsupported, call,
                        std::string("ulplab has ") + call.name + " only for tensors of numbers");
  return size_of(type);
}

void hand_over(Parts& parts, const Call& call, Cells from, Range range, Element type, void* value) {
  const int size = size_of(type);
  parts.follow(&Follower::show_to_scalar_unit, from.bytes, size);
  std::memcpy(value, from.bytes, size);
  if (const uint8_t reader = parts.readers.origin_of(from, size, call)) parts.tainted_reads.insert(reader);
  if (parts.timeline != nullptr)
    parts.timeline->add({call, Pipe::scalar, 0, 1, {range}, {}, false, type, first_bytes(from, size)});
}

void record_write(Parts& parts, const Call& call, Cells written, Range range, Element type) {
  if (parts.timeline == nullptr) return;
  const std::string bytes = first_bytes(written, size_of(type));
  parts.timeline->add({call, Pipe::scalar, 0, 1, {}, range, false, type, bytes, decode(type, bytes)});
}

}  // namespace

void get_local(Parts& parts, const Call& call, const Local& at, Element type, void* value) {
  const int size = checked_size(parts, call, type);
  hand_over(parts, call, parts.access(call, at, size, "element", 1), local_range(at, size), type, value);
}

void set_local(Parts& parts, const Call& call, const Local& at, Element type, const void* value) {
  const int size = checked_size(parts, call, type);
  const Cells to = parts.access(call, at, size, "element", 1);
  parts.follow(&Follower::set_constant, to.bytes, size);
  std::memcpy(to.bytes, value, size);
  mark(to, size, 0);
  record_write(parts, call, to, local_range(at, size), type);
}

void get_global(Parts& parts, const Call& call, const void* at, Element type, void* value) {
  const int size = checked_size(parts, call, type);
  const GlobalMemory::Span span = parts.global.access(call, at, size, type, false);
  Register held;
  parts.global.read(call, span, held.cells());
  hand_over(parts, call, held.cells(),
            span.argument < 0 ? Range() : Range{span.argument, span.offset, span.offset + size}, type, value);
}

void set_global(Parts& parts, const Call& call, void* at, Element type, const void* value) {
  const int size = checked_size(parts, call, type);
  const GlobalMemory::Span span = parts.global.access(call, at, size, type, false);
  Register held;
  std::memcpy(held.cells().bytes, value, size);
  parts.global.write(call, span, held.cells());
  record_write(parts, call, held.cells(), {span.argument, span.offset, span.offset + size}, type);
}

void* expose(Parts& parts, const Call& call, const Local& at, int64_t bytes) {
  const Cells cells = parts.access(call, at, std::max<int64_t>(bytes, 0), "element", 1);
  mark(cells, std::max<int64_t>(bytes, 0), 0);
  if (parts.timeline != nullptr) parts.timeline->hold(Pipe::scalar, parts.timeline->end_of(Pipe::all));
  return cells.bytes;
}

}  // namespace ulplab::ascendc
