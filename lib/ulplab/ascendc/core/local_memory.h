#pragma once

#include <deque>
#include <optional>

#include "ulplab/ascendc/core/memory.h"
#include "ulplab/target/target.h"

namespace ulplab::ascendc {

using device::Local;

// One of a core's memories. It is larger than the chip's, so that a run can go on past an overflow.
class LocalMemory {
 public:
  // `name` follows "the" in messages. With 0 `bytes`, it has no limit.
  LocalMemory(const target::Target& target, Findings& findings, const char* name, double bytes,
              Memory::Starts starts = Memory::Starts::unknown);

  int64_t capacity() const { return capacity_; }

  // Memory that was never written reads as `fill`.
  void begin_block(uint8_t fill);
  void end_block();

  // InitBuffer has handed out all below `top`.
  void reserve(const Call& call, int64_t top);

  // The call needs the chip's scratch space for Select to be free.
  void need_scratch(const Call& call) { scratch_user_ = scratch_user_.value_or(call); }

  // `count` bytes of a tensor, checked. `operand` names it in messages: "source".
  Cells access(const Call& call, const Local& at, int64_t count, const char* operand,
               int alignment = device::kBlockBytes) {
    const int64_t end = at.offset + count;
    if (at.begin < 0 || (at.offset & (alignment - 1)) != 0 || end > at.end || end > capacity_)
      object(call, at, count, operand, alignment);
    touched_ = std::max(touched_, end);
    return memory_.at(at.offset, count);
  }

  // The same with no check, or nothing for bytes that no buffer could have.
  std::optional<Cells> peek(int64_t offset, int64_t count);

  // Where a pointer into these bytes points, if it is one.
  std::optional<int64_t> offset_of(const void* pointer) const;

  // Leaves bytes with no known value, as if from this reader.
  void spoil(Cells cells, int64_t count, uint8_t reader) const;

  // Over all blocks.
  int64_t peak_bytes() const { return peak_; }
  int64_t peak_touched() const { return peak_touched_; }

 private:
  void object(const Call& call, const Local& at, int64_t count, const char* operand, int alignment);

  const target::Target& target_;
  Findings& findings_;
  const char* name_;
  Memory memory_;
  uint8_t fill_ = 0;
  int64_t capacity_;
  int64_t reserved_ = 0;
  int64_t touched_ = 0;
  int64_t peak_ = 0;
  int64_t peak_touched_ = 0;
  std::optional<Call> overflowing_;  // the first InitBuffer past the chip's size
  std::optional<Call> scratch_user_;
};

// In the order of device::Space.
std::deque<LocalMemory> local_memories(const target::Target& target, Findings& findings);

}  // namespace ulplab::ascendc
