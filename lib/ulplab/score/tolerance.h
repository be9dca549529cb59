#pragma once

#include <map>
#include <optional>

#include "ulplab/score/verdict.h"

namespace ulplab::score {

// Whether every f within the bounds is at most `atol` from the value, or none is. It returns nothing if the
// bounds are too wide to say.
std::optional<bool> within_atol(double value, exact::Interval<double> f, double atol);

// Decides exactly which outputs are excused, being within an absolute tolerance of f. It holds scratch space:
// use one for each thread.
//
// The screen decides nearly all of them. It cannot where f is huge and almost equal to the output, as in
// silu(1e20) with a tolerance of 1e-6. There the outputs lie on a line, so f minus that line is bounded once
// for a long run of inputs. MPFR decides the rest.
class Tolerance {
 public:
  // With `mpfr_only`, the screen gives nothing but its function.
  Tolerance(double atol, exact::Screen& screen, Format input, Format result, bool mpfr_only = false)
      : atol_(atol), screen_(screen), input_(input), format_(result), mpfr_only_(mpfr_only) {}

  // Replaces the verdict on an output if it is excused. `f` is any bounds on f that the caller has.
  void excuse(Verdict& verdict, Input input, Bits got,
              exact::Interval<double> f = exact::Interval<double>::unknown(),
              exact::Patience* patience = nullptr);

  // Whether a finite output is within the tolerance, if the screen or a line shows it.
  std::optional<bool> without_mpfr(Input input, Bits got,
                                   exact::Interval<double> f = exact::Interval<double>::unknown());

  // Whether the outputs of the inputs from x[0] to x[1] are all excused, or none is, if that can be shown.
  // They must run in a straight line from got[0] to got[1].
  std::optional<bool> along_line(std::array<Bits, 2> x, std::array<Bits, 2> got);

 private:
  // The line is `factor` times x, or the constant `factor`, over the inputs from `first` to `last`.
  struct Line {
    Bits first = 1;
    Bits last = 0;
    double factor = 0;
    bool flat = false;

    auto operator<=>(const Line&) const = default;
  };

  bool is_on(const Line& line, Bits x, Bits got) const;
  std::optional<bool> decide(const Line& line);

  double atol_;
  exact::Screen& screen_;
  Format input_;
  Format format_;  // of the result
  bool mpfr_only_;
  std::map<Line, std::optional<bool>> lines_;
  Line latest_;  // that was decided, with the answer in `latest_within_`
  bool latest_within_ = false;
};

}  // namespace ulplab::score
