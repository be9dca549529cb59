#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>

#include "ulplab/score/watcher.h"

namespace ulplab::score {

// Two inputs of a sweep, with only NaN outputs between them, at which the output moves against the function.
struct Reversal {
  std::array<Bits, 2> input;  // in the order of their magnitudes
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
    Bits x;  // as key_of() gives it
    Bits got;
  };

  // The inputs of one sign at which the function is not NaN.
  struct Side {
    Axis::Run span{1, 0};
    std::optional<Point> first{};
    std::optional<Point> last{};
    std::optional<Reversal> reversal{};
  };

  explicit MonotonicWatcher(const Scoring& scoring)
      : scoring_(&scoring), input_(format_of(scoring.dtype)), format_(format_of(scoring.result_type())) {}

  // A sign, and a magnitude that rises with |x|. In a binary format that is the bit pattern.
  Bits key_of(Bits x) const { return input_.sign(x) | static_cast<Bits>(std::abs(input_.ordinal(x))); }
  Bits input_at(Bits key) const;
  void follow(std::span<const Bits> keys, std::span<const Bits> got);

  std::optional<Reversal> reversal_between(Point a, Point b) const;
  bool function_agrees(Bits a, Bits b) const;
  void join(Side& side, const Side& next) const;

  const Scoring* scoring_;
  Format input_;
  Format format_;  // of the result
  bool increasing_ = true;
  std::array<Side, 2> sides_{};  // positive, negative
  // The outputs by key, where a sweep does not come in that order. They are followed at the end.
  std::map<Bits, Bits> unordered_;
};

}  // namespace ulplab::score
