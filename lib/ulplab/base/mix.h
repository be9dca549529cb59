#pragma once

#include <cstdint>

namespace ulplab::inline base {

// The n-th number of SplitMix64's sequence: a bijection that scatters bits, with no state to share.
constexpr uint64_t mix(uint64_t n) {
  uint64_t z = (n + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
  return z ^ (z >> 31U);
}

}  // namespace ulplab::inline base
