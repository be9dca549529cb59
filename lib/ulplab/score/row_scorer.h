#pragma once

#include "ulplab/exact/row_reference.h"
#include "ulplab/ir/semantics.h"
#include "ulplab/score/accuracy.h"
#include "ulplab/score/watcher.h"

namespace ulplab::score {

// One output of a row.
struct RowPlace {
  std::string row{};  // such as "constant:3", or empty for no place
  uint64_t element = 0;
  ir::AssumedRounding rounding = ir::AssumedRounding::nearest;

  explicit operator bool() const { return !row.empty(); }
  bool operator==(const RowPlace&) const = default;
};

// The accuracy of some rows, with the place of each peak and of the first fault of each class.
struct RowTally {
  Accuracy accuracy{};
  std::array<RowPlace, kMetrics.size()> peaks{};
  std::array<RowPlace, kFaults.size() + 1> faults{};  // the last is of an undecided output

  // Adds the rows that follow these.
  void append(const RowTally& next);
  // Takes the places where `other` is worse. Call it before its accuracy is taken in.
  void take_places(const RowTally& other);

  const RowPlace& first_fault(std::span<const Fault> allowed = {}) const;
  // By ULP, or else by relative error.
  const RowPlace& largest_error() const;
};

// Judges the outputs of one row at a time. A relative error is the absolute error over the row's largest
// exact output. Where the function cancels, there is no ULP, and an output of zero is no fault.
// A scorer holds scratch space: use one for each thread.
class RowScorer {
 public:
  RowScorer(const Scoring& scoring, exact::RowFunction function);

  // The columns must last until the next call.
  void set_row(const Columns& row, size_t outputs);

  Verdict judge(size_t element, Bits got);

  // Adds the row's outputs to `tally`. `place` gives the row's name and the rounding.
  void score(std::span<const Bits> got, RowPlace place, RowTally& tally);

  // MPFR's value of an absolute or a relative error.
  double confirmed(Metric metric, size_t element, Bits got);

 private:
  std::optional<Verdict> judge_within_bounds(exact::Interval<double> f, Bits got) const;

  const Scoring& scoring_;
  Format format_;
  bool cancels_;
  int first_level_;
  exact::RowReference reference_;
  Columns row_{};
  std::vector<exact::Interval<double>> bounds_;
  size_t largest_at_ = 0;
  double largest_ = 0;
};

}  // namespace ulplab::score
