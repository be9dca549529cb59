#pragma once

#include <map>

#include "ulplab/fit/fit.h"
#include "ulplab/fit/real.h"

namespace ulplab::fit {

// Samples of a function over a range, denser where it bends. Fits are measured against them.
class SampledCurve {
 public:
  // Sampled in place of 0, where a function may be 0/0.
  static constexpr double kNearZero = 0x1p-400;

  struct Sample {
    Real f;
    Real unit;  // the difference from f that counts as an error of 1: f, 1 or a ULP, over the weight
  };

  struct Peak {
    double x = 0;
    double error = 0;
  };

  // Throws where the function or the weight has no real value. The problem must outlive this object.
  explicit SampledCurve(const FitProblem& problem);

  const std::map<double, Sample>& values() const { return values_; }

  // The sample at x, or where the function or the weight is 0/0, its limit.
  Sample at(double x) const;

  // Adds points at every scale of x. A quotient can change over a stretch that is tiny beside the range.
  void add_octaves();

  bool is_weighted() const { return problem_.weight.has_value(); }

  // The function's largest size.
  double reach() const { return largest_; }

  // The error of the polynomial 0.
  double scale() const { return scale_; }

  // The size of error that the working precision cannot tell from zero.
  double noise() const { return scale() * 1e-36; }

  // The fit's largest error, also between the points, and infinite at a pole. The peaks that it finds are
  // added as points.
  Peak worst(const Ratio& fit);

 private:
  double off_zero(double x) const;
  Real value_of(const exact::Expression& expression, double x, bool is_divisor) const;
  int binade_at(double x, const Real& f) const;
  void add(double x);
  void add_bends(const exact::Expression& expression, double least_size);
  void add_steps();
  double error(const Ratio& fit, double x, const Sample& sample) const;

  const FitProblem& problem_;
  double largest_ = 0;
  double scale_ = 0;
  std::map<double, Sample> values_;
  mutable exact::Patience patience_;
};

}  // namespace ulplab::fit
