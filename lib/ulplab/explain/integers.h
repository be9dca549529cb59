#pragma once

#include "ulplab/explain/runs.h"

namespace ulplab::explain {

constexpr bool unbounds_integers(const Change& change) { return change.kind >= Change::Kind::unwrapped; }

// An integer that never overflows. A float's sign bit is kept apart from it.
struct Unbounded {
  double value = 0;
  bool negative = false;
  bool lifted = false;  // a change has made it differ from what the target holds
  int step = -1;        // the arithmetic that gave it, if any
  // For the bits of a float: the bit position at which its exponent field ends. Otherwise 0.
  int field_end = 0;
  std::optional<double> count{};  // for the bits of n + 1.5 * 2^23: that n
};

// Follows the integers of a run, to say what a kernel's tricks with bits would give if they had room.
class UnboundedIntegers {
 public:
  explicit UnboundedIntegers(const ExactMachine& machine)
      : machine_(machine), values_(machine.program().steps.size()) {}

  // Call this for each step in turn, once `run` holds its value. `lifts` says that a change takes this step's
  // limit away. Returns the value that the step has instead, if that differs.
  std::optional<ir::Ideal> follow(int index, const Run& run, bool lifts);

  const Unbounded& operator[](int step) const { return values_[step]; }

 private:
  Unbounded integer(int index, const Run& run, bool lifts) const;
  Unbounded read_from_float(int index, const Run& run, bool lifts) const;

  const ExactMachine& machine_;
  std::vector<Unbounded> values_;
};

// The places where the target's run meets such a limit. Some are on purpose, such as a field of 0 for a zero.
std::vector<Loss> limits_met(const Runs& runs);

}  // namespace ulplab::explain
