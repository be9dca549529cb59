#pragma once

#include <set>
#include <vector>

#include "ulplab/search/choose.h"
#include "ulplab/search/pool.h"

namespace ulplab::search {

// Gathers evidence on a trial, the cheapest kind first: the hard inputs that other trials have met, then
// hunts, then a whole sweep. A hunt sweeps the slices of the inputs (binades, for fp32) where the probe saw
// the trial's largest errors, and each hunt doubles their number.
class Examiner {
 public:
  Examiner(const Candidate& example, const Constraints& constraints, SearchExecution execution);

  const Probe& probe() const { return probe_; }

  // Takes the next of those steps. After the last, the trial is settled.
  void toward_verdict(Trial& trial);

  // The same for a trial that needs only a sampled result. Returns false if no step was left.
  bool toward_figures(Trial& trial);

  // The trial's result. A sample is made to include the inputs on which the trial is known to do worst.
  meter::Result figures(Trial& trial);

 private:
  bool catch_up(Trial& trial);
  bool hunt(Trial& trial, size_t most_hunts);
  void measure(Trial& trial, bool in_full);
  void watched(uint64_t inputs, const std::function<void(const score::Execution&)>& run) const;
  void share(const Trial& trial);

  meter::Coverage full_;
  meter::Coverage sampled_;
  std::vector<score::Fault> allow_;
  std::optional<score::InputSet> list_;  // the coverage's values, which are read once
  SearchExecution execution_;
  Probe probe_;
  std::set<score::Input> hard_;
  std::vector<score::Axis> axes_;
  Bits slice_patterns_ = 0;  // of the first input
  size_t most_hunts_ = 0;
  bool small_ = false;  // a whole sweep is as quick as a sample
};

// The coverage that a winner is judged on.
meter::Coverage full_coverage(const Candidate& candidate, meter::Coverage coverage);

}  // namespace ulplab::search
