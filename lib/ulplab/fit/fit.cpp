#include "ulplab/fit/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ulplab/base/error.h"
#include "ulplab/fit/rounded.h"
#include "ulplab/fit/stages.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::fit {
namespace {

constexpr double kLargestEnd = 0x1p128;
constexpr double kLeastWidth = 0x1p-128;
constexpr double kLeastShareOfEnd = 0x1p-36;

// The search gives up after this many degrees in a row whose gain is lost in rounding the coefficients.
constexpr int kPatience = 4;

SampledCurve checked_curve(const FitProblem& problem) {
  const auto& [function, lo, hi] = std::tie(problem.function, problem.lo, problem.hi);
  const std::string name = in_quotes(function.text);
  if (function.arity != 1) fail("{} has two inputs; fit takes a function of x", name);
  if (lo > hi) fail("the range {:.9g}:{:.9g} is reversed; LO must be below HI", lo, hi);
  const double reach = std::max(-lo, hi);
  if (!(reach <= kLargestEnd))
    fail("the range {:.9g}:{:.9g} is too wide; its ends must be within 2^128", lo, hi);
  if (hi - lo < std::max(kLeastWidth, reach * kLeastShareOfEnd))
    fail("the range {}:{} is too narrow to fit; widen it", lo, hi);
  if (const auto found = find_singularity(function, lo, hi))
    fail("{} {} {:.9g}, and no polynomial can follow it there; narrow {}", name,
         found->is_pole ? "has a pole at" : "oscillates too fast near", found->x, option_text("range"));
  SampledCurve curve(function, lo, hi, problem.relative);
  if (const auto zero = problem.relative ? find_zero(function, lo, hi) : std::nullopt)
    fail(
        "{} has a zero at {:.9g}, where relative error has no bound; use {}, or shift x so that the zero is "
        "at 0",
        name, *zero, option_text("error", "abs"));
  return curve;
}

class Fitter {
 public:
  explicit Fitter(const FitProblem& problem)
      : problem_(problem),
        name_(in_quotes(problem.function.text)),
        curve_(checked_curve(problem)),
        form_{problem.function, problem.lo, problem.hi} {
    form_.relative = problem.relative;
    if (problem.coefficients) form_.coefficients = format_of(*problem.coefficients);
    form_.first = problem.terms == Terms::odd ? 1 : 0;
    form_.stride = problem.terms == Terms::all ? 1 : 2;
    least_degree_ = form_.first;
    if (problem.about && problem.method != FitMethod::taylor)
      fail("{} is for {}; leave it out", option_text("about"), option_text("method", "taylor"));
    check_symmetry();
    for (const double value : problem.pinned) pin(rounded(value, form_.coefficients));
    if (problem.relative) absorb_zero();
  }

  int least_degree() const { return least_degree_; }

  // The step from one term's power to the next.
  int stride() const { return form_.stride; }

  // Returns nothing if it is certain that no polynomial of this degree has an error within `useful`.
  std::optional<Fit> fit(int degree, double useful = exact::kInfinity) {
    if (degree < least_degree_)
      fail("degree {} is too low for these terms of {}; it takes at least {}", degree, name_, least_degree_);
    if (degree > kLargestDegree) fail("degree {} is above the limit of {}", degree, kLargestDegree);
    form_.degree = degree;
    if (problem_.method == FitMethod::taylor || free_terms(form_) == 0) {
      const Reals free = free_terms(form_) == 0 ? Reals() : taylor_terms();
      return finish(free, curve_.worst(with_pinned(form_, free)).error);
    }
    const Minimax best = minimax(curve_, form_);
    if (best.lower_bound > useful) return std::nullopt;
    if (!best.converged)
      fail(
          "the fit of {} does not converge at degree {}: its error is {:.4e} and its lower bound {:.4e}; "
          "lower the degree, or change the range or the pinned terms",
          name_, degree, best.error, best.lower_bound);
    return finish(search_rounded(points_of(curve_, form_), {best.free}, form_.coefficients).p, best.error);
  }

  // Like fit(), but returns nothing where fit() would throw.
  std::optional<Fit> attempt(int degree, double useful) {
    try {
      return fit(degree, useful);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

 private:
  std::string_view parity() const { return problem_.terms == Terms::odd ? "odd" : "even"; }

  void pin(double value) {
    form_.pinned.resize(form_.first);
    form_.pinned.push_back(value);
    least_degree_ = form_.first;
    form_.first += form_.stride;
  }

  void check_symmetry() const {
    if (problem_.terms == Terms::all) return;
    for (const auto& [x, f] : curve_.values()) {
      if (-x < problem_.lo || -x > problem_.hi) continue;
      const Real mirrored = problem_.terms == Terms::odd ? -curve_.at(-x) : curve_.at(-x);
      if (abs(f - mirrored) > abs(f) * 1e-30)
        fail("{} is not {}; use {}, or a range on one side of 0", name_, parity(), use_all_);
    }
  }

  // If f behaves like x^m at 0, relative error is bounded only if the terms below x^m are 0. This pins them.
  void absorb_zero() {
    const std::optional<int> order = order_at_zero(problem_.function, problem_.lo, problem_.hi);
    const bool has_term = order && *order <= kLargestDegree && (*order - form_.first) % form_.stride == 0;
    if (order == 0 && problem_.terms == Terms::odd)
      fail("odd terms are zero at 0, and {} is not; use {} or {}", name_, use_all_, use_abs_);
    if (!has_term)
      fail("{} has a zero at 0 that no polynomial of these terms can follow in relative error; use {}", name_,
           use_abs_);
    for (int power = 0; power < std::min<int>(*order, form_.pinned.size()); ++power) {
      if (form_.pinned[power] != 0)
        fail("{} has a zero at 0, so relative error needs 0 as the coefficient of x^{}; pin that, or use {}",
             name_, power, use_abs_);
    }
    while (form_.first < *order) pin(0);
    least_degree_ = std::max(least_degree_, *order);
    zero_order_ = *order;
  }

  Reals taylor_terms() const {
    const bool at_zero = (problem_.lo <= 0 && problem_.hi >= 0) || problem_.terms != Terms::all;
    const double about = problem_.about.value_or(at_zero ? 0 : std::midpoint(problem_.lo, problem_.hi));
    const Reals all = taylor(problem_.function, about, form_.degree);
    Reals free;
    for (int power = 0; power <= form_.degree; ++power) {
      const bool in_form = (power - form_.first) % form_.stride == 0;
      if (!in_form && all[power] != 0)
        fail("the Taylor series of {} about {:.9g} is not {}; use {}", name_, about, parity(), use_all_);
      if (power < zero_order_ && all[power] != 0)
        fail("{} has a zero at 0, and its series about {:.9g} has none; use {} or {}", name_, about,
             option_text("about", "0"), use_abs_);
      if (in_form && power >= form_.first) free.push_back(all[power]);
    }
    return free;
  }

  Fit finish(const Reals& free, double unrounded_error) {
    Fit fit;
    for (const Real& c : with_pinned(form_, free)) {
      fit.coefficients.push_back(rounded(c, form_.coefficients) + 0.0);
      if (std::isfinite(fit.coefficients.back())) continue;
      fail("the coefficient of x^{} for {} overflows {}; scale x or the function, or use wider {}",
           fit.degree(), name_, problem_.coefficients ? name_of(*problem_.coefficients) : "a double",
           option_text("coefficients"));
    }
    const SampledCurve::Peak worst = curve_.worst({fit.coefficients.begin(), fit.coefficients.end()});
    if (!std::isfinite(worst.error))
      fail("the error for {} overflows at {:.9g}; narrow {}", name_, worst.x, option_text("range"));
    fit.max_error = worst.error;
    fit.worst_x = worst.x;
    fit.has_no_bit = worst.error > 0.49 * curve_.scale();
    fit.unrounded_error =
        problem_.method == FitMethod::remez ? std::min(unrounded_error, worst.error) : unrounded_error;
    return fit;
  }

  const FitProblem& problem_;
  std::string name_;
  std::string use_all_ = option_text("terms", "all");  // advice that several messages give
  std::string use_abs_ = option_text("error", "abs");
  SampledCurve curve_;
  FitRequest form_;
  int least_degree_ = 0;
  int zero_order_ = 0;
};

}  // namespace

Fit fit_of_degree(const FitProblem& problem, int degree) {
  const DefaultFloatEnvironment environment;
  Fitter fitter(problem);
  Fit best = fitter.fit(degree).value();
  // Far from 0 the terms of a high degree cancel, so a lower degree may be more accurate after rounding.
  const bool searched = problem.method == FitMethod::remez;
  for (int lower = degree - fitter.stride(), idle = 0;
       searched && lower >= fitter.least_degree() && idle < 2 && best.max_error > 2 * best.unrounded_error;
       lower -= fitter.stride(), ++idle) {
    std::optional<Fit> fit = fitter.attempt(lower, best.max_error);
    if (!fit || fit->max_error >= best.max_error) continue;
    fit->coefficients.resize(degree + 1);
    fit->unrounded_error = best.unrounded_error;
    best = *fit;
    idle = -1;
  }
  return best;
}

Fit fit_within(const FitProblem& problem, double max_error) {
  const DefaultFloatEnvironment environment;
  Fitter fitter(problem);
  std::optional<Fit> best;
  int idle = 0;
  for (int degree = fitter.least_degree();; degree += fitter.stride()) {
    const bool last = degree + fitter.stride() > kLargestDegree;
    const double useful = last ? exact::kInfinity : max_error;
    const std::optional<Fit> fit = best ? fitter.attempt(degree, useful) : fitter.fit(degree, useful);
    if (!fit && best) return *best;
    if (!fit) continue;
    const bool gains = !best || fit->max_error < best->max_error;
    idle = gains || fit->unrounded_error > fit->max_error / 100 ? 0 : idle + 1;
    if (gains) best = fit;
    if (best->max_error <= max_error || last || idle == kPatience) return *best;
  }
}

double constant_of(std::string_view what, std::string_view text) {
  const std::string lower = lower_case(text);
  double value = exact::kInfinity;
  if (lower.find("inf") == std::string::npos && lower.find("nan") == std::string::npos) {
    try {
      const exact::Expression expression = exact::parse_expression(text, {});
      value = approximate(expression, 0, kFunctionBits).to_double() + 0.0;
    } catch (const Error&) {
      fail("{} {} is not a constant; write a number, or an expression such as -ln2/2", what, in_quotes(text));
    }
  }
  if (!std::isfinite(value)) fail("{} {} is not a finite number", what, in_quotes(text));
  return value;
}

}  // namespace ulplab::fit
