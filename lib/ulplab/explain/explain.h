#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ulplab/meter/measure.h"

namespace ulplab::explain {

// Why one output is what it is. docs/explain.md has the definitions.

// Up to this error in ULP, which a few ordinary roundings reach, no step is said to lose the result.
inline constexpr double kOrdinaryError = 2;

enum class Mishap : uint8_t {
  none,
  // These show in a single step.
  nan,
  overflow,
  pole,
  underflow,
  flush,
  saturation,
  // These show only in a step's effect on the result.
  cancellation,
  rounding,
  wrap,
  estimate,
  zero_sign,
  lost_nan,
};

std::string_view name_of(Mishap mishap);

// One step of the lowered program. Errors are signed, and NaN where they have no finite value.
struct TracedStep {
  Bits bits = 0;
  double exact = 0;     // from the same operands
  double rounding = 0;  // in ULP of the step's own type
  double effect = 0;    // on the result, in its ULP
  Mishap mishap = Mishap::none;
  bool rounds_to_integer = false;
};

// The step that loses the result.
struct Loss {
  Mishap kind = Mishap::none;
  int step = -1;
  int after = -1;  // an earlier step whose error this one brings out
  // For a cancellation the bits that cancel, for a rounding how many times it is magnified, for a wrap the
  // exponent field that was meant, and for an estimate its relative error.
  double amount = 0;
};

struct Explanation {
  meter::Evaluation evaluation;
  ir::AssumedRounding assumed_rounding = ir::AssumedRounding::nearest;
  std::vector<TracedStep> steps{};
  double method_result = 0;  // of the program in exact arithmetic
  // total = method + rounding, in ULP of the exact function.
  double total = 0;
  double method = 0;
  double rounding = 0;
  std::optional<Loss> loss{};
  std::optional<score::CallTrace> calls{};  // in place of the steps, for a subject that makes calls
};

// With `at_bounds`, assumed instructions are rounded the way that is worst for this input. An operator
// has no steps. Throws for a compiled function.
Explanation explain(const meter::Candidate& candidate, score::Input input, bool at_bounds = false);

// Whether the output is a fault, or further off than kOrdinaryError.
bool is_lost(const score::Verdict& verdict);

}  // namespace ulplab::explain
