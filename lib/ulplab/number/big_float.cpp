#include "ulplab/number/big_float.h"

#include <cmath>

namespace ulplab::inline number {

double BigFloat::odd_double(int side) const {
  const double truncated = to_double(MPFR_RNDZ);
  if (isnan(*this)) return truncated;
  const auto bits = std::bit_cast<uint64_t>(truncated);
  if (*this != truncated) return std::bit_cast<double>(bits | 1U);
  if (side == 0) return truncated;
  if (truncated == 0) return std::copysign(std::bit_cast<double>(uint64_t{1}), side);
  const bool outward = (side > 0) == (truncated > 0);
  return std::bit_cast<double>((outward ? bits : bits - 1) | 1U);
}

}  // namespace ulplab::inline number
