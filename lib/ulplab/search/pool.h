#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "ulplab/search/probe.h"
#include "ulplab/search/space.h"

namespace ulplab::search {

// One distinct program, and what is known of it so far.
struct Trial {
  Candidate candidate;
  Evidence evidence{};
  size_t probed = 0;                      // inputs of the probe
  size_t hunts = 0;                       // see Examiner
  std::vector<Bits> slices{};             // those that its hunts have swept
  std::optional<meter::Result> result{};  // on a sample, or in full
  bool settled = false;                   // the result is in full

  int64_t cycles() const { return candidate.cost()->cycles; }
};

// Whether its method calls the target's Div, Sqrt, Exp or Ln, as the library formulas do too.
bool has_native_method(const Candidate& candidate);

// The variants that have been built and probed. Ladders are climbed lazily, because a high degree is slow to
// fit and seldom helps.
class Pool {
 public:
  // Raises each integer parameter, from its least value and from its default, while any metric improves.
  // A frugal pool leaves that to climb_to(), which then raises no variant that already costs too much.
  Pool(std::vector<Family> families, const Probe& probe, std::vector<score::Metric> metrics, int threads,
       bool frugal);

  // Raises each family's only integer parameter until the variant costs more than this many cycles, even if
  // the error has stopped falling. Returns whether it found a new variant.
  bool climb_to(int64_t cycles);

  // References to trials stay valid as more are added.
  std::deque<Trial>& trials() { return trials_; }

 private:
  using Place = std::pair<size_t, std::vector<int>>;  // a family, and a value for each of its ladders
  using Steps = std::vector<std::pair<ir::Operation, std::array<int, 3>>>;

  struct Rung {
    const Trial* trial = nullptr;
    Evidence best{};  // of it and all below it
    int idle = 0;     // rungs since that last improved
  };

  std::vector<Place> next_places(int64_t cycles) const;
  void build(const std::vector<Place>& places);
  Rung rung_at(const Place& place, const Trial* trial) const;
  void in_parallel(size_t count, const std::function<void(size_t)>& work) const;

  std::vector<Family> families_;
  const Probe& probe_;
  std::vector<score::Metric> metrics_;
  int threads_;
  bool frugal_;
  std::deque<Trial> trials_;
  std::map<Steps, Trial*> programs_;
  std::map<Place, Rung> rungs_;
};

}  // namespace ulplab::search
