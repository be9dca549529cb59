#include "ulplab/ascendc/core/local_memory.h"

#include <fmt/core.h>

#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

constexpr int64_t kSimulatedBytes = int64_t{64} << 20;

}  // namespace

std::deque<LocalMemory> local_memories(const target::Target& target, Findings& findings) {
  std::deque<LocalMemory> all;
  all.emplace_back(target, findings, "Unified Buffer", target.buffer_bytes.value);
  all.emplace_back(target, findings, "L1 buffer", target.l1_bytes.value);
  all.emplace_back(target, findings, "L0A buffer", target.l0a_bytes.value);
  all.emplace_back(target, findings, "L0B buffer", target.l0b_bytes.value);
  all.emplace_back(target, findings, "L0C buffer", target.l0c_bytes.value);
  all.emplace_back(target, findings, "bias table", 0);
  all.emplace_back(target, findings, "register file", 0);
  all.emplace_back(target, findings, "library's scratch space", 0, Memory::Starts::known);
  return all;
}

LocalMemory::LocalMemory(const target::Target& target, Findings& findings, const char* name, double bytes,
                         Memory::Starts starts)
    : target_(target),
      findings_(findings),
      name_(name),
      memory_(kSimulatedBytes, starts),
      capacity_(bytes == 0 ? kSimulatedBytes : std::min(static_cast<int64_t>(bytes), kSimulatedBytes)) {}

std::optional<int64_t> LocalMemory::offset_of(const void* pointer) const {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(memory_.data());
  return offset < static_cast<uintptr_t>(memory_.size()) ? std::optional<int64_t>(offset) : std::nullopt;
}

void LocalMemory::spoil(Cells cells, int64_t count, uint8_t reader) const {
  std::memset(cells.bytes, fill_, count);
  mark(cells, count, reader);
}

void LocalMemory::begin_block(uint8_t fill) {
  memory_.forget(fill_ = fill);
  reserved_ = touched_ = 0;
  overflowing_.reset();
  scratch_user_.reset();
}

void LocalMemory::reserve(const Call& call, int64_t top) {
  reserved_ = std::max(reserved_, top);
  if (top > capacity_ && !overflowing_) overflowing_ = call;
}

void LocalMemory::end_block() {
  const int64_t scratch = scratch_user_ ? static_cast<int64_t>(target_.select_scratch_bytes.value) : 0;
  const int64_t taken = std::max(reserved_, touched_);
  peak_ = std::max(peak_, taken + scratch);
  peak_touched_ = std::max(peak_touched_, touched_);
  if (overflowing_ && touched_ <= capacity_) {
    findings_.warn(Mistake::buffer_overflow, *overflowing_, [&] {
      return fmt::format(
          "InitBuffer reserves {} bytes, and the {} of {} has {}; none past that is touched at "
          "this length",
          with_commas(reserved_), name_, printable(target_.name), with_commas(capacity_));
    });
  }
  if (!scratch_user_ || scratch == 0 || taken + scratch <= capacity_) return;
  const auto describe = [&] {
    return fmt::format(
        "Select needs {} free bytes of the Unified Buffer on {}, and {} of its {} are reserved",
        with_commas(scratch), printable(target_.name), with_commas(taken), with_commas(capacity_));
  };
  if (touched_ + scratch > capacity_) {
    findings_.add(Mistake::buffer_overflow, *scratch_user_, describe);
  } else {
    findings_.warn(Mistake::buffer_overflow, *scratch_user_, describe);
  }
}

std::optional<Cells> LocalMemory::peek(int64_t offset, int64_t count) {
  return offset >= 0 && offset + count <= memory_.size() ? std::optional(memory_.at(offset, count))
                                                         : std::nullopt;
}

void LocalMemory::object(const Call& call, const Local& at, int64_t count, const char* operand,
                         int alignment) {
  if (at.begin < 0)
    findings_.stop(
        Mistake::out_of_bounds, call,
        fmt::format(
            "the {} of {} has no memory; it must come from a queue or a TBuf that InitBuffer has set up",
            operand, call.name));
  const int64_t end = at.offset + count;
  const auto past_tensor = [&] {
    return fmt::format("the {} of {} is bytes {} to {} of a local tensor of {} bytes", operand, call.name,
                       with_commas(at.offset - at.begin), with_commas(end - at.begin),
                       with_commas(at.end - at.begin));
  };
  const auto past_chip = [&] {
    return fmt::format("{} bytes are reserved, and the {} of {} has {}; {} at {} goes to byte {}",
                       with_commas(std::max(reserved_, at.end)), name_, printable(target_.name),
                       with_commas(capacity_), call.name, place_of(call), with_commas(end));
  };
  if (end > memory_.size()) {
    if (end > at.end) findings_.stop(Mistake::out_of_bounds, call, past_tensor());
    findings_.stop(Mistake::buffer_overflow, overflowing_.value_or(call), past_chip());
  }
  if (at.offset % alignment != 0) {
    findings_.add(Mistake::misaligned, call, [&] {
      return fmt::format("the {} of {} starts {} bytes into its tensor, which is not on a {}-byte boundary",
                         operand, call.name, at.offset - at.begin, alignment);
    });
  }
  if (end > at.end) findings_.add(Mistake::out_of_bounds, call, past_tensor);
  if (std::min(end, at.end) > capacity_)
    findings_.add(Mistake::buffer_overflow, overflowing_.value_or(call), past_chip);
}

}  // namespace ulplab::ascendc
