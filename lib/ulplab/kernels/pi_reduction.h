#pragma once

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

enum class Circular { sin, cos };

// The largest |x| that a kernel reduces if it is given no domain.
inline constexpr double kDefaultAngleLimit = 0x1p17;

// Whether a few roundings in the compute type are nothing beside the goal, as in fp32 for a 16-bit result.
bool has_spare_bits(const Setting& setting);

// x = n step + r, where the step is pi or pi/2 (Cody and Waite). The step is cut into pieces whose products
// with n are exact. There are as many as it takes to get r right at the input nearest to a zero of the
// function.
class PiReduction {
 public:
  struct Angle {
    Value count;  // a shifted integer, for is_even() and negated_by_bit()
    Value r;
  };

  // Reads `multiple`. Throws if the domain is wider than the compute type can reduce.
  PiReduction(Setting& setting, Circular function);

  // With a step of pi, the function is (-1)^count sin r. With pi/2 it is sin(r + count pi/2).
  bool by_pi() const { return by_pi_; }

  // The largest |x| that it is right for.
  double limit() const { return limit_; }

  // The largest |r|.
  double reach() const { return step() * (0.5 + drift(limit_)); }

  // r keeps up with the kernel's polynomial, so fit that first. It is -0 for the sine of -0.
  Angle reduce(Value x) const;

 private:
  struct Piece {
    double value;
    double grid;  // its lowest bit
    double rest;  // what it and the earlier pieces leave of the step
  };

  double step() const;
  // The zeros of the cosine are at odd multiples of pi/2, so with a step of pi its n is an integer and a
  // half.
  bool has_half() const { return by_pi_ && function_ == Circular::cos; }
  double drift(double limit) const;
  std::vector<Piece> pieces(double limit, double tolerance) const;
  bool can_reduce(double limit) const;
  double power_of_two_within(double most) const;

  Setting& setting_;
  Circular function_;
  bool by_pi_;
  double limit_;
};

}  // namespace ulplab::kernels
