#pragma once

#include "ulplab/evolve/points.h"

namespace ulplab::optimizer {

using evolve::Point;
using evolve::Pool;
using ir::Op;

// The ways in which a real chip may run a program where the model does not know: each assumed instruction
// rounding down or up whatever the others do, and other signs and payloads for the NaNs whose bits are read.
// The program itself comes first. With more than this many assumed instructions, it takes a seeded choice of
// their combinations.
inline constexpr int kMostIndependent = 6;
std::vector<lower::Lowered> chip_variations(const lower::Lowered& program);

int assumed_steps(const lower::Lowered& program);

// Runs programs on the ordinary simulator, with none of the search's short cuts.
class Verifier {
 public:
  Verifier(const Pool& pool, search::Constraints constraints, search::SearchExecution execution)
      : pool_(pool), constraints_(std::move(constraints)), execution_(std::move(execution)) {}

  const Pool& pool() const { return pool_; }

  // A program's results on the pool, in the worst of the variations.
  struct Survey {
    double error = 0;  // the largest among the outputs with no fault, as a share of the budget
    size_t faults = 0;
    size_t misses = 0;                     // the points with a fault, or over the budget
    std::optional<score::Input> miss{};    // the worst of those
    std::vector<score::Input> suspects{};  // the worst input of each of the worst binades
  };
  Survey survey(const lower::Lowered& program) const;

  // Sweeps a sample and the neighbourhoods of the suspects, which finds most misses in a hundredth of the
  // time of a whole sweep.
  std::optional<score::Input> hunt(const meter::Candidate& candidate, const Survey& survey) const;

  // The ordinary sweep at bounds, and then one for each variation that it does not cover.
  struct Proof {
    meter::Result result;
    std::optional<score::Input> miss{};
    double max_ulp = -1;  // in the worst variation
  };
  Proof prove(const meter::Candidate& candidate) const;

  // The figures alone: over every input if that is quick, and otherwise over a sample and the suspects.
  meter::Result figures(const meter::Candidate& candidate) const;

  // Whether a kernel meets the constraints at bounds, and misses them on the pool in another variation.
  bool is_fragile(const meter::Result& result) const;

 private:
  // The largest share of the budget that passes.
  double allowed() const { return constraints_.coverage.budgets.empty() ? 1e300 : 1; }
  std::optional<score::Input> missed(const score::Accuracy& accuracy) const;
  score::Accuracy swept(const meter::Candidate& candidate, const lower::Lowered& program,
                        const score::InputSet& inputs, const score::Execution& execution) const;

  const Pool& pool_;
  search::Constraints constraints_;
  search::SearchExecution execution_;
};

}  // namespace ulplab::optimizer
