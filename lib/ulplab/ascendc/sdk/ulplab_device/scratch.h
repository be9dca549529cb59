// What calls that are made of other calls need: memory of their own, and a say in what those cost.
#pragma once

#include "masks.h"

namespace ulplab::device {

using Bytes = AscendC::LocalTensor<uint8_t>;

// Memory outside the Unified Buffer, which is given back when this goes out of scope.
class Scratch {
 public:
  Scratch() : first_(registers.scratch_top) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() { registers.scratch_top = first_; }

  // A whole repeat may be read past the end.
  Local take(int64_t bytes) {
    const int64_t begin = registers.scratch_top;
    registers.scratch_top += AscendC::AlignUp(bytes, kBlockBytes) + kRepeatBytes;
    return {begin, begin, registers.scratch_top, -1, Space::scratch};
  }

  template <class T>
  AscendC::LocalTensor<T> tensor(int64_t count) {
    return {take(count * sizeof(T)), count * int64_t{sizeof(T)}, AscendC::TPosition::VECCALC};
  }

 private:
  int64_t first_;
};

// While this lives, calls go to another pipeline, and vector calls cost nothing.
class Diverted {
 public:
  explicit Diverted(Pipe pipe = Pipe::vector) : before_(std::exchange(registers.diverted, pipe)) {
    core().divert(pipe);
  }
  Diverted(const Diverted&) = delete;
  ~Diverted() { core().divert(registers.diverted = before_); }

 private:
  Pipe before_;
};

// The first `count` elements, whatever the operator has done to the mask.
inline Extent first_elements(int64_t count) { return {count, true}; }

}  // namespace ulplab::device
