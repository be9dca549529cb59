#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "ulplab/number/big_float.h"
#include "ulplab/lower/lower.h"

namespace ulplab {

// What stands for "exact". It outlasts the cancellation of the square of any fp32 value against 1.
inline constexpr mpfr_prec_t kIdealBits = 1024;

// A value in exact arithmetic. A float is `real`, and `bits` is its nearest pattern. An integer or a mask is
// `bits`. The bits of a float that lies between two patterns are the lower one, and `real` is the share of
// the way to the next, so taking a float apart and putting it together loses nothing.
struct Ideal {
  BigFloat real;
  Bits bits = 0;

  static Ideal of(Type type, Bits bits);
  bool same_as(const Ideal& other) const;
};

// The value of each step.
using Run = std::vector<Ideal>;
using IdealOperands = std::array<const Ideal*, 3>;

// Gives a step another value than its own, or nothing.
using Patch = std::function<std::optional<Ideal>(int step, const Run&)>;

// Runs a lowered program with no rounding, no limits to the range and no flushing. What a method does on
// purpose stays: its constants, its tables, its integer arithmetic and its rounding to integers.
class ExactMachine {
 public:
  explicit ExactMachine(const Lowered& program);

  IdealOperands operands(int step, const Run& run) const;
  Ideal value(int step, const IdealOperands& operands) const;

  // Works out the steps from `first` on, but for the inputs.
  void finish(Run& run, int first, const Patch& patch = {}) const;

  // Whether it is a conversion, or the addition of a constant such as 1.5 * 2^23, that rounds to an integer.
  bool rounds_to_integer(int step) const;

 private:
  const Lowered& program_;
  std::vector<bool> shifts_out_fraction_;
};

constexpr bool is_sum(Op op) { return op == Op::add || op == Op::sub || op == Op::mad || op == Op::newton; }

// The function that a table of Op::rec or Op::rsq estimates.
BigFloat estimated(Op op, const BigFloat& x);

BigFloat operator-(const BigFloat& a, const BigFloat& b);
BigFloat times_power_of_two(BigFloat x, int64_t exponent);

// |a - b| / max(|a|, |b|), or 1 if they differ and one is not finite.
double relative_difference(const BigFloat& a, const BigFloat& b);

}  // namespace ulplab
