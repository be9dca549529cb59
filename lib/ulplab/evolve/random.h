#pragma once

#include <cstddef>

#include "ulplab/base/mix.h"

namespace ulplab::evolve {

// The standard library's distributions differ between systems, and a seed must give one kernel everywhere.
// For the same reason, no expression may draw twice: C++ leaves the order of its operands open.
class Random {
 public:
  explicit Random(uint64_t seed) : count_(mix(seed)) {}

  uint64_t next() { return mix(count_++); }
  int below(size_t end) { return static_cast<int>((next() >> 32U) * end >> 32U); }
  double fraction() { return static_cast<double>(next() >> 11U) * 0x1p-53; }
  bool chance(double share) { return fraction() < share; }

  template <class Range>
  const auto& pick(const Range& items) {
    return items[below(std::size(items))];
  }

 private:
  uint64_t count_;
};

}  // namespace ulplab::evolve
