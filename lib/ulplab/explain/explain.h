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
  absorption,
  estimate,
  literal,
  constant,
  branch,
  wrap,
  exponent_field,
  rounding_constant,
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
  int64_t terms = 0;  // of a reduction
};

// What an experiment does to one step. Every other step runs as the target runs it.
struct Change {
  enum class Kind : uint8_t {
    exact,      // it does not round, and its range has no limits
    table,      // its seed is the exact function, or is followed by `value` exact Newton steps
    constant,   // its `operand` is `value`
    result,     // it gives `value`; a comparison gives true unless that is 0
    unclamped,  // it passes its `operand` on
    // In these the integers that follow have no limits. See integers.h.
    unwrapped,   // it reads an integer as a float, whatever the size of the exponent field
    unmasked,    // it is a mask that no longer cuts an exponent field down to `value`
    normalised,  // it reads the bits of a float that is not normal as if it were
    whole,       // it adds a constant that rounds to an integer, and does so at any size
  };

  Kind kind = Kind::exact;
  int step = -1;
  double value = 0;
  int operand = -1;
};

std::string_view name_of(Change::Kind kind);

// An output, judged.
struct Output {
  Bits got = 0;
  score::Fault fault = score::Fault::none;
  double ulp = -1;  // negative if it has no error in ULP
  bool misrounded = false;
};

// The outputs at the inputs next to the one that is explained.
struct Tally {
  double max_ulp = -1;
  int faults = 0;
  int misrounded = 0;
};

// The program, run again with some changes.
struct Experiment {
  std::vector<Change> changes;
  Output output{};
  bool confirms = false;  // whether the error goes
  int neighbours = 0;
  Tally before{};
  Tally after{};
};

// A step, and what it does to the result.
struct Loss {
  Mishap kind = Mishap::none;
  int step = -1;
  int after = -1;  // an earlier step whose error this one brings out
  // For a cancellation the bits that cancel, for a rounding how many times it is magnified, for an absorption
  // how many sums lose their addend, for an estimate its relative error, for a wrap or an exponent field the
  // field that was meant, and for a rounding constant that constant.
  double amount = 0;
  // The change that undoes it. For a reduction that absorbs terms, its value is the sum that loses the first.
  Change cause{};
  double share = 0;      // of the error, in ULP; NaN where that has no finite value
  int newton_steps = 0;  // for an estimate: how many are as good as an exact table, or 0 if none are
  // For a wrong constant, another step whose constant could be changed instead. For an estimate, a sum that
  // cancels and so magnifies it. For a NaN that comes of a cancellation, the step whose error that magnifies.
  int also = -1;
  std::optional<Experiment> experiment{};
};

struct Explanation {
  meter::Evaluation evaluation;
  ir::AssumedRounding assumed_rounding = ir::AssumedRounding::nearest;
  std::optional<score::CallTrace> calls{};  // for a subject that makes calls
  // Empty if the calls cannot be followed as a program. Then nothing below is set.
  lower::Lowered program{};
  std::vector<TracedStep> steps{};
  double method_result = 0;  // of the program in exact arithmetic
  // total = method + rounding, in ULP of the exact function.
  double total = 0;
  double method = 0;
  double rounding = 0;
  std::optional<Loss> loss{};     // the step that loses the result
  std::optional<Loss> largest{};  // if none does, the step that adds the most to the error
};

// With `at_bounds`, assumed instructions are rounded the way that is worst for this input. `swept` is given
// for an input that a sweep has picked: a cause must then hold for its neighbours within these axes too.
// Throws for a compiled function.
Explanation explain(const meter::Candidate& candidate, score::Input input, bool at_bounds = false,
                    std::span<const score::Axis> swept = {});

// Whether the output is a fault, a wrong bool, or further off than kOrdinaryError.
bool is_lost(const Explanation& explanation);

}  // namespace ulplab::explain
