#pragma once

#include "ulplab/render/scale.h"
#include "ulplab/report/result_row.h"

namespace ulplab::report {

// The bins from `first` up to, but not including, `end`.
struct BinRun {
  size_t first;
  size_t end;
};

// The long runs of bins in which none of the rows has a fault or an error that matters. docs/plots.md has the
// rule. The rows have profiles of one dtype and range.
std::vector<BinRun> quiet_runs(const Rows& rows);

// Where a profile's bins lie: at their values, or at their positions among the representable values.
class ProfileRuler {
 public:
  // Each `squeezed` run gets a narrow band, which leaves the axis to the other bins.
  explicit ProfileRuler(const ResultRow& row, const std::vector<BinRun>& squeezed = {});

  // Bin i runs from edge(i) to edge(i + 1).
  double edge(size_t i) const { return after_squeezing(plain_edge(i)); }

  // `room` is the least share of the axis between two ticks.
  render::Scale scale(double room) const;

 private:
  struct Band {
    double from;
    double to;
  };

  double place(Bits x) const;
  double plain_edge(size_t i) const;
  double after_squeezing(double at) const;
  bool is_squeezed(double at) const;
  render::Scale linear_scale(double room) const;

  Format format_;
  const score::Profile& profile_;
  std::vector<Band> bands_;  // before squeezing
  double band_width_ = 0;    // after it
};

}  // namespace ulplab::report
