#pragma once

#include "ulplab/meter/candidate.h"
#include "ulplab/score/accuracy.h"
#include "ulplab/score/monotonic.h"
#include "ulplab/score/output_range.h"
#include "ulplab/score/profile.h"
#include "ulplab/score/row_scorer.h"

namespace ulplab::meter {

// The worst of three sweeps, with assumed instructions rounding to nearest, toward zero and away from zero.
// `accuracy` is that of the sweep with the largest ULP error. Its faults, peaks and budgets are replaced by
// another sweep's where those are worse.
struct AtBounds {
  ir::AssumedRounding rounding = ir::AssumedRounding::nearest;
  score::Accuracy accuracy;
};

// Takes in another of those sweeps.
void take_worse(AtBounds& worst, AtBounds other);

// One family of rows.
struct FamilyResult {
  std::string name;
  uint64_t rows = 0;
  bool counted = true;  // whether the result's own figures include it
  score::RowTally nominal;
  score::RowTally worst;  // at bounds, where the coverage asks for them
};

struct Evaluation {
  score::Input input{};
  Bits got = 0;
  score::Verdict verdict;
};

struct Result {
  Candidate candidate;
  Coverage coverage;
  bool exhaustive = true;
  score::Accuracy accuracy;
  std::optional<AtBounds> at_bounds{};
  // At bounds, each of these two comes from the first sweep that fails it.
  std::optional<standards::StandardVerdict> standard{};
  std::optional<score::Monotonicity> monotonicity{};  // empty if the function both rises and falls
  std::vector<Evaluation> special_values{};           // those in the range
  uint64_t digest = 0;
  std::optional<score::Profile> profile{};  // at bounds, the worst of the three sweeps
  // The outputs that leave the coverage's output range, in the first sweep that has any.
  score::Strays strays{};
  bool strays_at_bounds = false;
  uint64_t values_digest = 0;  // of the inputs, where the coverage has values
  // For a function of rows: its families, and the places of worst().
  std::vector<FamilyResult> families{};
  score::RowTally row_places{};

  // The accuracy that a budget is judged by.
  const score::Accuracy& worst() const { return at_bounds ? at_bounds->accuracy : accuracy; }
};

}  // namespace ulplab::meter
