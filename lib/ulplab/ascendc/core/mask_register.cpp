#include "ulplab/ascendc/core/mask_register.h"

#include "ulplab/ascendc/core/lanes.h"

namespace ulplab::ascendc {
namespace {

void require_register(Parts& parts, const Call& call) {
  const target::Target& target = *parts.plan.target;
  if (!has_item(target.missing_calls.value, "SetCmpMask")) return;
  parts.findings.stop(
      Mistake::unsupported, call,
      fmt::format("{} has no {} through the mask register; give Compare and Select a mask tensor",
                  printable(target.name), call.name));
}

}  // namespace

void MaskRegister::compare(Parts& parts, const Call& call, const device::Vector& vector) {
  require_register(parts, call);
  Meaning& meaning = parts.instructions.find(call, vector.opcode, vector.mode, vector.a.type, vector.a.type);
  device::Extent extent = vector.extent;
  extent.count = std::min<int64_t>(extent.count, device::kRepeatBytes / size_of(vector.a.type));
  const Lanes lanes(parts, call, extent, size_of(vector.a.type));
  if (lanes.end() == 0) return;
  const Placed a(parts, call, lanes, vector.a, "source");
  const Placed b(parts, call, lanes, vector.b, "second source");
  bytes_ = unknown_ = {};
  for (int64_t lane = 0; lane < lanes.end(); ++lane) {
    if (!lanes.active(lane)) continue;
    for (const int k : {0, 1}) {
      const Placed& source = k == 0 ? a : b;
      source.load(lane, 1, meaning.machine->input(k) + lane);
      const uint8_t origin = parts.readers.origin_of(source.at(lane), source.size(), call);
      if (origin == 0) continue;
      unknown_.at(lane / 8) |= 1U << (lane % 8);
      origin_.at(lane / 8) = origin;
    }
  }
  const Bits* results = meaning.machine->run_lanes(lanes.end());
  for (int64_t lane = 0; lane < lanes.end(); ++lane) {
    if (lanes.active(lane)) bytes_.at(lane / 8) |= (results[lane] & 1U) << (lane % 8);
  }
  if (parts.timeline == nullptr) return;
  Action action = vector_action(parts, call, meaning, lanes, {&a, &b});
  action.write = {kInMaskRegister, 0, (lanes.end() + 7) / 8};
  action.type = Element::boolean;
  action.result = {static_cast<char>(bytes_[0] & 1U)};
  parts.timeline->add(std::move(action));
}

// No source gives its cost, so it is that of the shortest Duplicate.
void MaskRegister::record_move(Parts& parts, const Call& call, Range from, Range to) {
  if (parts.timeline == nullptr) return;
  const Meaning& meaning = parts.instructions.find(call, Opcode::duplicate, 0, Element::fp16, Element::fp16);
  parts.timeline->add({call,
                       Pipe::vector,
                       parts.instructions.cycles_of(meaning, 1),
                       kBytes,
                       {from},
                       to,
                       true,
                       Element::u8,
                       first_bytes(cells(), 1)});
}

void MaskRegister::load(Parts& parts, const Call& call, const Local& from) {
  require_register(parts, call);
  const Cells source = parts.access(call, from, kBytes, "source", kBytes);
  // A scalar or an address fills only a part, so this is not yet a reading of what was never written.
  std::memcpy(bytes_.data(), source.bytes, kBytes);
  std::memcpy(unknown_.data(), source.unknown, kBytes);
  std::memcpy(origin_.data(), source.origin, kBytes);
  record_move(parts, call, local_range(from, kBytes), kRange);
}

void MaskRegister::store(Parts& parts, const Call& call, const Local& to) {
  require_register(parts, call);
  parts.readers.move(parts.access(call, to, kBytes, "destination", kBytes), cells(), kBytes, call);
  record_move(parts, call, kRange, local_range(to, kBytes));
}

uint32_t MaskRegister::word(Parts& parts, const Call& call, int size) {
  if (const uint8_t reader = parts.readers.origin_of(cells(), size, call)) parts.tainted_reads.insert(reader);
  uint32_t value = 0;
  std::memcpy(&value, bytes_.data(), std::min<size_t>(size, sizeof value));
  return value;
}

void MaskRegister::select(Parts& parts, const Call& call, device::Vector vector, const Local& mask) {
  require_register(parts, call);
  if (vector.b.is_scalar) {
    vector.b.bits = word(parts, call, size_of(vector.b.type));
    return select_by(parts, call, vector, mask, nullptr);
  }
  if (static_cast<device::SelectMode>(vector.mode) != device::SelectMode::tensor) {
    const Choice held{cells(), kRange};
    return select_by(parts, call, vector, {}, &held);
  }
  // Code for the device keeps only the low half of what GetPhyAddr gives.
  const auto start =
      static_cast<uint32_t>(reinterpret_cast<uintptr_t>(parts.buffer.peek(0, 0).value().bytes));
  const int64_t offset = word(parts, call, sizeof start) - start;
  if (offset >= parts.buffer.capacity())
    parts.findings.stop(
        Mistake::out_of_bounds, call,
        "Select with VSEL_TENSOR_TENSOR_MODE takes its mask's address from the register, which "
        "holds none; give SetCmpMask a tensor that starts with the mask's GetPhyAddr()");
  select_by(parts, call, vector, {offset, offset, parts.buffer.capacity()}, nullptr);
}

}  // namespace ulplab::ascendc
