#pragma once

#include <initializer_list>

#include "ulplab/ascendc/core/units.h"

namespace ulplab::ascendc {

// The elements that a vector call works on. A lane is numbered repeat * per_repeat() + its place in the
// repeat.
class Lanes {
 public:
  // `widest` is the size of the call's widest element.
  Lanes(Parts& parts, const Call& call, const device::Extent& extent, int widest)
      : extent_(extent), per_repeat_(device::kRepeatBytes / std::max(widest, 2)), end_(extent.count) {
    if (extent.count < 0 || (extent.unset && parts.plan.target->count_form_obeys_mask.value))
      apply_mask(parts, call);
  }

  int per_repeat() const { return per_repeat_; }

  // One past the last lane that is active.
  int64_t end() const { return end_; }

  // Whether all below end() are active.
  bool dense() const { return dense_; }

  bool active(int64_t lane) const {
    const int64_t place = lane & (per_repeat_ - 1);
    return dense_ || (extent_.mask[place / 64] >> (place % 64) & 1U) != 0;
  }

  // Whether the operand's lanes follow one another in memory.
  bool packed(const device::Operand& operand) const {
    return extent_.packed ||
           (operand.block_stride == 1 &&
            (end_ <= per_repeat_ || operand.repeat_stride * device::kBlockBytes ==
                                        static_cast<uint32_t>(per_repeat_ * size_of(operand.type))));
  }

  int64_t offset(const device::Operand& operand, int64_t lane) const;

  // From the operand's start to the end of its furthest lane.
  int64_t strided_bytes(const device::Operand& operand) const;

 private:
  void apply_mask(Parts& parts, const Call& call);

  device::Extent extent_;
  int per_repeat_;
  int64_t end_;
  bool dense_ = true;
};

// One operand of a call, checked and found in the Unified Buffer. A scalar is the same known value in each
// lane.
class Placed {
 public:
  Placed(Parts& parts, const Call& call, const Lanes& lanes, const device::Operand& operand, const char* name)
      : lanes_(lanes),
        operand_(operand),
        size_(size_of(operand.type)),
        scalar_(operand.bits),
        first_(operand.bits) {
    auto* const known = reinterpret_cast<uint8_t*>(&nothing_unknown_);
    cells_ = {reinterpret_cast<uint8_t*>(&scalar_), known, known};
    if (operand.is_scalar || operand.type == Element::other) return;
    packed_ = lanes.packed(operand);
    bytes_ = packed_ ? lanes.end() * size_ : lanes.strided_bytes(operand);
    cells_ = parts.access(call, operand.at, bytes_, name);
    if (parts.timeline != nullptr)
      std::memcpy(&first_, cells_.bytes, std::min<int64_t>(bytes_, sizeof first_));
  }
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;

  const device::Operand& operand() const { return operand_; }
  bool is_tensor() const { return bytes_ > 0; }
  bool packed() const { return packed_; }
  int size() const { return size_; }
  Range range() const { return local_range(operand_.at, bytes_); }
  std::vector<Range> pieces() const;     // of that range; none where it has no gap
  Bits first() const { return first_; }  // in a timed launch, its first bytes from before the call
  bool known() const { return is_known(cells_, bytes_); }

  Cells at(int64_t lane) const {
    return !is_tensor() ? cells_ : cells_ + (packed_ ? lane * size_ : lanes_.offset(operand_, lane));
  }

  // Lanes as the simulator holds them, from `first` on. With more than one they must be packed.
  void load(int64_t first, int64_t count, Bits* values) const;
  void store(int64_t first, int64_t count, const Bits* values) const;

 private:
  const Lanes& lanes_;
  const device::Operand& operand_;
  int size_;
  bool packed_ = true;
  int64_t bytes_ = 0;
  Bits scalar_;
  Bits first_;
  Bits nothing_unknown_ = 0;
  Cells cells_;
};

// Reports a source that is partly the destination within one repeat, which the chip does not allow.
void check_overlap(Parts& parts, const Call& call, const Lanes& lanes, const Placed& dst,
                   const Placed& source);

// An action of the vector pipeline, for a timed launch. A source may be null.
Action vector_action(const Parts& parts, const Call& call, const Meaning& meaning, const Lanes& lanes,
                     std::initializer_list<const Placed*> sources);

// The same, with its result, onto the timeline.
void finish(Parts& parts, Action action, const Placed& dst);

}  // namespace ulplab::ascendc
