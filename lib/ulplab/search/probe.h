#pragma once

#include <optional>
#include <vector>

#include "ulplab/exact/screen.h"
#include "ulplab/meter/measure.h"

namespace ulplab::search {

using meter::Candidate;

// What some inputs show of a variant, at the bounds of its assumed instructions. Each error is a lower bound.
struct Evidence {
  score::Errors error = score::kNoErrors;
  std::array<score::Input, score::kMetrics.size()> worst{};
  // These two count the probe's first look, so that variants can be compared. No allowed fault counts here.
  uint64_t faults = 0;
  uint64_t misses = 0;  // the faults, and the outputs that are over a budget
  std::optional<score::Input> faulty{};
  std::optional<score::Input> over_budget{};
  std::optional<score::Input> undecided{};  // no budget is proven while there is one

  bool fails() const { return faulty || over_budget || undecided; }

  // The inputs named above.
  std::vector<score::Input> inputs() const;

  void take(const score::Accuracy& accuracy, std::span<const score::Fault> allow = {});
};

// The ways of rounding that a candidate is judged under.
std::vector<ir::AssumedRounding> roundings_of(const Candidate& candidate);

// Inputs whose exact values are worked out once, so that a variant is tried on them in a millisecond: every
// input of a 16-bit dtype, or else the edges and a sample, or a part of the coverage's values. Inputs on
// which any variant did badly join them.
class Probe {
 public:
  Probe(const Candidate& example, const meter::Coverage& coverage, std::vector<score::Fault> allow = {});

  size_t size() const { return inputs_.size(); }
  score::Input input(size_t index) const { return inputs_.input(index); }

  // The first this many are the edges and a small sample, which tell most variants apart.
  size_t first_look() const { return first_look_; }

  void add(score::Input input);

  // Adds what the inputs from `first` up to `end` show. It may run on several threads at once.
  void test(const Candidate& candidate, size_t first, size_t end, Evidence& evidence) const;

  // The error at each input.
  std::vector<double> errors(const Candidate& candidate, score::Metric metric) const;

 private:
  struct Reference {
    Bits want = 0;
    exact::Interval<double> f{};
    score::Errors unit = score::kNoErrors;  // turns a difference into an error
    bool undecided = false;
    exact::Want::Kind kind = exact::Want::Kind::rounded;
    exact::Interval<double> unreplaced = exact::Interval<double>::unknown();  // f, where want replaces it
  };

  Reference reference_at(score::Input input);

  // Calls visit(index, fault, errors), with errors that are never too large. It passes over an allowed fault,
  // and an output that may be excused.
  template <class Visit>
  void run(const Candidate& candidate, ir::AssumedRounding rounding, size_t first, size_t end,
           Visit visit) const;

  exact::Expression function_;
  Format input_;
  Format format_;  // of the result
  int arity_;
  meter::Coverage coverage_;
  std::vector<score::Fault> allow_;
  exact::Screen screen_;
  exact::Patience patience_;
  score::Chunk inputs_;
  std::vector<Reference> references_;
  std::optional<score::Input> undecided_;
  size_t first_look_ = 0;
};

}  // namespace ulplab::search
