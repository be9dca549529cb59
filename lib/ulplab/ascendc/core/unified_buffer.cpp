#include "ulplab/ascendc/core/unified_buffer.h"

#include <fmt/core.h>

#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

constexpr int64_t kSimulatedBytes = int64_t{64} << 20;

int64_t capacity_of(const target::Target& target) {
  const auto bytes = static_cast<int64_t>(target.buffer_bytes.value);
  return bytes == 0 ? kSimulatedBytes : std::min(bytes, kSimulatedBytes);
}

}  // namespace

UnifiedBuffer::UnifiedBuffer(const target::Target& target, Findings& findings)
    : target_(target),
      findings_(findings),
      memory_(kSimulatedBytes, Memory::Starts::unknown),
      capacity_(capacity_of(target)) {}

void UnifiedBuffer::begin_block(uint8_t fill) {
  memory_.forget(fill);
  reserved_ = touched_ = 0;
  overflowing_.reset();
  scratch_user_.reset();
}

void UnifiedBuffer::reserve(const Call& call, int64_t top) {
  reserved_ = std::max(reserved_, top);
  if (top > capacity_ && !overflowing_) overflowing_ = call;
}

void UnifiedBuffer::end_block() {
  const int64_t scratch = scratch_user_ ? static_cast<int64_t>(target_.select_scratch_bytes.value) : 0;
  const int64_t taken = std::max(reserved_, touched_);
  peak_ = std::max(peak_, taken + scratch);
  peak_touched_ = std::max(peak_touched_, touched_);
  if (overflowing_ && touched_ <= capacity_) {
    findings_.warn(Mistake::buffer_overflow, *overflowing_, [&] {
      return fmt::format(
          "InitBuffer reserves {} bytes, and the Unified Buffer of {} has {}; none past that is touched at "
          "this length",
          with_commas(reserved_), printable(target_.name), with_commas(capacity_));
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

std::optional<Cells> UnifiedBuffer::peek(int64_t offset, int64_t count) {
  return offset >= 0 && offset + count <= memory_.size() ? std::optional(memory_.at(offset, count))
                                                         : std::nullopt;
}

void UnifiedBuffer::object(const Call& call, const Local& at, int64_t count, const char* operand,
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
    return fmt::format("{} bytes are reserved, and the Unified Buffer of {} has {}; {} at {} goes to byte {}",
                       with_commas(std::max(reserved_, at.end)), printable(target_.name),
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
