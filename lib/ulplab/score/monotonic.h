#pragma once

#include <array>
#include <memory>
#include <optional>

#include "ulplab/score/watcher.h"

namespace ulplab::score {

// Two inputs of a sweep, with only NaN outputs between them, at which the output moves against the function.
struct Reversal {
  std::array<Bits, 2> input;  // in the order of their bit patterns
  std::array<Bits, 2> got;
};

struct Monotonicity {
  bool increasing = true;
  std::optional<Reversal> first{};  // at the lowest bit pattern
};

// Looks for the first reversal. NaN outputs are passed over, and a pole at zero, as in 1/x, is not a
// reversal.
class MonotonicWatcher : public Watcher {
 public:
  // Returns null unless the function has one input and is monotonic over the axis. That is judged at the
  // edges and at a few hundred inputs between them.
  static std::unique_ptr<MonotonicWatcher> make(const Scoring& scoring, const std::vector<Axis>& axes);

  std::unique_ptr<Watcher> fresh() const override;
  void see(const Chunk& chunk, std::span<const Bits> got) override;
  void append(const Watcher& next) override;

  // Returns nothing if MPFR finds that the function itself changes direction at the reversal.
  std::optional<Monotonicity> result() const;

 private:
  struct Point {
    Bits x;
    Bits got;
  };

  // The inputs of one sign at which the function is not NaN.
  struct Side {
    Axis::Run span{1, 0};
    std::optional<Point> first{};
    std::optional<Point> last{};
    std::optional<Reversal> reversal{};
  };

  explicit MonotonicWatcher(const Scoring& scoring) : scoring_(&scoring), format_(format_of(scoring.dtype)) {}

  std::optional<Reversal> reversal_between(Point a, Point b) const;
  bool function_agrees(Bits a, Bits b) const;
  void join(Side& side, const Side& next) const;

  const Scoring* scoring_;
  Format format_;
  bool increasing_ = true;
  std::array<Side, 2> sides_{};  // positive, negative
};

}  // namespace ulplab::score
