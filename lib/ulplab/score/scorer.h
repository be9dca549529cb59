#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "ulplab/score/memo.h"
#include "ulplab/score/pace.h"
#include "ulplab/score/stretch.h"
#include "ulplab/score/tolerance.h"
#include "ulplab/score/watcher.h"

namespace ulplab::score {

// The most inputs of a chunk that MPFR is shown when they tie for the largest error. A short sweep can afford
// more.
inline constexpr int kTiesAmongFew = 600;
inline constexpr int kTiesAmongMany = 4;

// The largest errors that any thread has confirmed. A chunk whose bounds are below them need not find its
// own.
class Records {
 public:
  double at(Metric metric) const { return errors_.at(metric).load(std::memory_order_relaxed); }
  void raise(Metric metric, double error);

  // The peaks of the sweep's two ends, set before the rest is scored. On a plateau every input ties with
  // them to within the tolerance, and no chunk between has to search.
  std::array<Peak, kMetrics.size()> ends{};

 private:
  std::array<std::atomic<double>, kMetrics.size()> errors_{-1, -1, -1};
};

// Judges outputs a chunk at a time. Each block takes the cheapest way that decides all of it: a cubic in
// floats, a comparison of bit patterns, one verdict on equal outputs, bounds in doubles, and for single lanes
// the screen and then MPFR. A scorer holds scratch space: use one for each thread.
class Scorer {
 public:
  // Of the inputs that tie for a chunk's largest error to within the tolerance, MPFR sees `ties` at most.
  Scorer(const Scoring& scoring, Records& records, int ties, Pace::Task* task = nullptr);
  void set_ties(int ties) { ties_ = ties; }

  // Adds the chunk to `total`, which holds the inputs before it.
  void score(const Chunk& chunk, std::span<const Bits> got, Accuracy& total);

 private:
  struct Block {
    size_t offset;
    size_t count;
    const Stretch* stretch;
    Errors bound = kNoErrors;
  };

  // In scorer.cpp: the counts and the sum, and bounds on each block's errors.
  void score_stretch(const Stretch& stretch, Accuracy& total);
  bool is_all_excused(const Block& block) const;
  std::optional<bool> along_line(const Block& block, Tolerance& tolerance) const;
  std::optional<size_t> excuse_by_curve(const Block& block, const BlockCurve& curve, double& ulp_sum);
  bool score_by_curve(Block& block, const BlockCurve& curve, Accuracy& total);
  bool score_by_patterns(const Block& block, exact::Interval<double> f, Accuracy& total);
  bool score_as_one(Block& block, Accuracy& total);
  bool count_as_faults(const Block& block, exact::Interval<double> f, Accuracy& total);
  void score_by_lanes(Block& block, Accuracy& total);
  void bound_lanes(const Block& block);
  size_t count_faults_from(const Block& block, size_t lane, Accuracy& total);
  Errors score_one(size_t index, exact::Interval<double> f, bool screened, Accuracy& total);
  const Verdict& ask_mpfr(size_t index);
  void tell(size_t index, Pace::Work work) const;
  bool skips_input(size_t index) const;
  exact::Interval<double> screen_at(size_t index);

  // In peaks.cpp: MPFR's value of the largest errors, and the verdict on each budget.
  void find_peak(Metric metric, Accuracy& total);
  void check_budget(size_t which, Accuracy& total);
  std::span<const double> lane_bounds(const Block& block, Metric metric);
  Peak confirm(Metric metric, size_t index);

  struct Scratch {
    LaneBounds f;
    alignas(64) LaneErrors errors;
    alignas(64) std::array<float, kLongestBlock> distances;
    alignas(64) std::array<Bits, kLongestBlock> values;
  };

  const Scoring& scoring_;
  Records& records_;
  int ties_;
  Pace::Task* task_;  // may be null
  Pace::Work scattered_work_;
  Format input_;
  Format format_;  // of the result
  WantKinds kinds_;
  exact::Screen screen_;
  std::optional<Tolerance> tolerance_;
  std::vector<std::optional<Tolerance>> absolute_budgets_;  // each asks what a tolerance does
  std::unique_ptr<Scratch> scratch_;
  std::vector<Stretch> stretches_;
  std::vector<std::optional<BlockCurve>> curves_;  // of the blocks of one stretch
  std::vector<Block> blocks_;
  std::unordered_map<size_t, Verdict> asked_;  // MPFR's verdicts in this chunk, as blocks are scored again
  Memo memo_;
  exact::Patience patience_;
  const Chunk* chunk_ = nullptr;
  std::span<const Bits> got_;
  uint64_t position_ = 0;  // of the chunk in the sweep
};

}  // namespace ulplab::score
