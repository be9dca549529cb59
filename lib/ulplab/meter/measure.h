#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ulplab/meter/candidate.h"
#include "ulplab/score/monotonic.h"
#include "ulplab/score/profile.h"
#include "ulplab/standards/standards.h"
#include "ulplab/score/sweep.h"

namespace ulplab {

// Which inputs, and how they are judged.
struct Coverage {
  std::vector<std::string> ranges{};  // none, or one for each input
  std::optional<uint64_t> sample{};
  bool exhaustive = false;
  bool ignore_subnormals = false;
  bool at_bounds = false;
  bool mpfr_only = false;
  std::vector<Budget> budgets{};
  std::optional<Standard> standard{};
  bool survey = false;  // also find monotonicity and the special values
  bool digest = false;
  bool profile = false;  // also find the error along the first input, which scores each output twice
};

// The worst of three sweeps, figure by figure: with assumed instructions rounding to nearest, toward zero
// and away from zero. `accuracy` is that of the sweep with the largest ULP error, with the others' faults,
// peaks and budgets taken in where they are worse.
struct AtBounds {
  AssumedRounding rounding = AssumedRounding::nearest;
  Accuracy accuracy;
};

struct Evaluation {
  Input input{};
  Bits got = 0;
  Verdict verdict;
};

struct Result {
  Candidate candidate;
  Coverage coverage;
  bool exhaustive = true;
  Accuracy accuracy;
  std::optional<AtBounds> at_bounds{};
  // At bounds, these two are those of the first sweep that fails them.
  std::optional<StandardVerdict> standard{};
  std::optional<Monotonicity> monotonicity{};  // nothing if the function has no one direction
  std::vector<Evaluation> special_values{};    // those in the range
  uint64_t digest = 0;
  std::optional<Profile> profile{};  // at bounds, the worst of the three sweeps

  // What a budget is judged by.
  const Accuracy& worst() const { return at_bounds ? at_bounds->accuracy : accuracy; }
};

// Throws if the coverage does not suit the candidate.
InputSet inputs_for(const Candidate& candidate, const Coverage& coverage);

// About how many inputs measure() will report to Execution::progress.
uint64_t work_of(const Candidate& candidate, const Coverage& coverage);

Result measure(const Candidate& candidate, const Coverage& coverage, const Execution& execution = {});

// The same over any inputs, in place of those that the coverage names.
Result measure(const Candidate& candidate, const InputSet& inputs, const Coverage& coverage,
               const Execution& execution);

// "1.5", or "1,3" for two inputs.
Input parse_input(const Candidate& candidate, std::string_view text);

Evaluation evaluate(const Candidate& candidate, Input input, AssumedRounding rounding = AssumedRounding::nearest);

}  // namespace ulplab
