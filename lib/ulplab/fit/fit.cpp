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

// The search gives up after this many degrees in a row whose gain is lost in rounding the coefficients.
constexpr int kPatience = 4;
constexpr int kQuotientPatience = 3;  // sums of the two degrees, each of which has many fits

// The sum of the two degrees. The series for Padé's approximant has too few digits beyond it.
constexpr int kLargestDegreeSum = 32;

class Fitter {
 public:
  explicit Fitter(const FitProblem& problem)
      : problem_(problem),
        name_(in_quotes(problem.function.text)),
        curve_(checked_curve(problem)),
        form_{problem.function, problem.lo, problem.hi} {
    if (problem.coefficients) form_.coefficients = format_of(*problem.coefficients);
    form_.first = problem.terms == Terms::odd ? 1 : 0;
    form_.stride = problem.terms == Terms::all ? 1 : 2;
    least_degree_ = form_.first;
    if (problem.about && problem.method != FitMethod::taylor)
      fail("{} is for {}; leave it out", option_text("about"), option_text("method", "taylor"));
    if (problem.terms != Terms::all && !has_symmetry(problem.terms))
      fail("{} is not {}; use {}, or a range on one side of 0", name_, parity(), use_all_);
    for (const double value : problem.pinned) pin(rounded(value, form_.coefficients));
    if (problem.error != ErrorKind::absolute) absorb_zero();
  }

  int least_degree() const { return least_degree_; }

  // The step from one term's power to the next.
  int stride() const { return form_.stride; }

  void check(Degree degree) const {
    if (degree.numerator < least_degree_)
      fail("degree {} is too low for these terms of {}; {} takes at least {}", degree.text(), name_,
           degree.denominator > 0 ? "the numerator" : "it", least_degree_);
    if (std::max(degree.numerator, degree.denominator) > kLargestDegree)
      fail("degree {} is above the limit of {}", degree.text(), kLargestDegree);
    if (degree.numerator + degree.denominator > kLargestDegreeSum)
      fail("degree {} is too high; the two may add up to at most {}", degree.text(), kLargestDegreeSum);
  }

  // Returns nothing if it is certain that no fit of this degree has an error within `useful`. The error of a
  // fit with a pole is infinite.
  std::optional<Fit> fit(Degree degree, double useful = exact::kInfinity) {
    check(degree);
    const FitRequest form = form_of(degree);
    const bool is_fixed = free_terms(form) == 0 && degree.denominator < form.stride;
    if (problem_.method == FitMethod::taylor || is_fixed) {
      const Ratio all = in_powers_of_x(form, is_fixed ? Ratio() : taylor_terms(degree));
      return finish(all, degree, curve_.worst(all).error);
    }
    const Minimax best = minimax(curve_, form, degree.denominator, useful);
    if (best.lower_bound > useful) return std::nullopt;
    if (!best.converged)
      fail(
          "the fit of {} does not converge at degree {}: its error is {:.4e} and its lower bound {:.4e}; "
          "lower the degree, or change the range or the pinned terms",
          name_, degree.text(), best.error, best.lower_bound);
    return finish(in_powers_of_x(form, search_rounded(points_of(curve_, form), best.free, form.coefficients)),
                  degree, best.error);
  }

  // Like fit(), but returns nothing where fit() would throw.
  std::optional<Fit> attempt(Degree degree, double useful) {
    try {
      return fit(degree, useful);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  // The degree with a term less above and below, or in the one of them that has a term to spare.
  std::optional<Degree> next_lower(Degree degree) const {
    const bool above = degree.numerator - stride() >= least_degree_;
    if (!above && degree.denominator < stride()) return std::nullopt;
    return Degree(degree.numerator - (above ? stride() : 0), std::max(degree.denominator - stride(), 0));
  }

  // Whether it is certain that no quotient of this degree has an error within `useful`. The lower degrees on
  // the way are tried first, since they are much quicker and may well reach it.
  bool rules_out(Degree degree, double useful) {
    if (problem_.method == FitMethod::taylor) return false;
    if (degree.denominator < stride()) return true;
    return rules_out(next_lower(degree).value(), useful) &&
           minimax(curve_, form_of(degree), degree.denominator, useful).lower_bound > useful;
  }

  // The fit of this degree, or of a lower one if that is more accurate after rounding. It can be, since far
  // from 0 the terms of a high degree cancel.
  Fit best_up_to(Degree degree) {
    Fit best = fit(degree).value();
    // A quotient with too many terms is worse still, as it nearly has a common factor.
    const int patience = degree.denominator > 0 ? kLargestDegree : 2;
    std::optional<Degree> lower = next_lower(degree);
    for (int idle = 0; problem_.method == FitMethod::remez && lower && idle < patience &&
                       best.max_error > 2 * best.unrounded_error;
         ++idle, lower = next_lower(*lower)) {
      std::optional<Fit> other = attempt(*lower, best.max_error);
      if (!other || other->max_error >= best.max_error) continue;
      other->coefficients.resize(degree.numerator + 1);
      other->denominator.resize(degree.denominator + 1);
      other->unrounded_error = best.unrounded_error;
      best = *other;
      idle = -1;
    }
    if (std::isfinite(best.max_error)) return best;
    if (!std::isfinite(best.unrounded_error))
      fail("the Padé approximant of degree {} for {} has a pole at {:.9g}; narrow {}, or use {}",
           degree.text(), name_, best.worst_x, option_text("range"), option_text("method", "remez"));
    fail(
        "with rounded coefficients, the fit of {} has a pole at {:.9g}; lower the degree, shift x, or use "
        "wider {}",
        name_, best.worst_x, option_text("coefficients"));
  }

 private:
  std::string_view parity() const { return problem_.terms == Terms::odd ? "odd" : "even"; }

  void pin(double value) {
    form_.pinned.resize(form_.first);
    form_.pinned.push_back(value);
    least_degree_ = form_.first;
    form_.first += form_.stride;
  }

  // Whether f is odd or even wherever the range holds both x and -x, and if asked, the error's unit is even.
  bool has_symmetry(Terms terms, bool with_unit = false) const {
    const auto differ = [](const Real& a, const Real& b) { return abs(a - b) > abs(a) * 1e-30; };
    return std::ranges::none_of(curve_.values(), [&](const auto& entry) {
      if (-entry.first < problem_.lo || -entry.first > problem_.hi) return false;
      const SampledCurve::Sample mirrored = curve_.at(-entry.first);
      return differ(entry.second.f, terms == Terms::odd ? -mirrored.f : mirrored.f) ||
             (with_unit && differ(1 / abs(entry.second.unit), 1 / abs(mirrored.unit)));
    });
  }

  FitRequest form_of(Degree degree) {
    FitRequest form =
        degree.denominator > 0 && problem_.method == FitMethod::remez ? symmetric_form() : form_;
    form.degree = degree.numerator;
    return form;
  }

  // The best quotient is unique, so it has any symmetry that the problem has. A form with only those terms
  // gives exact zeros for the others.
  const FitRequest& symmetric_form() {
    if (symmetric_form_) return *symmetric_form_;
    FitRequest& form = symmetric_form_.emplace(form_);
    if (problem_.terms != Terms::all || !problem_.pinned.empty() || problem_.lo != -problem_.hi) return form;
    const bool odd = has_symmetry(Terms::odd, true);
    if (odd) form.first |= 1;
    if (odd || has_symmetry(Terms::even, true)) form.stride = 2;
    return form;
  }

  // If f behaves like x^m at 0, relative error is bounded only if the terms below x^m are 0. This pins them.
  // Error in ULP is relative down to the subnormals, so it gets the same pins.
  void absorb_zero() {
    const std::optional<int> order = order_at_zero(problem_.function, problem_.lo, problem_.hi);
    const bool has_term = order && *order <= kLargestDegree && (*order - form_.first) % form_.stride == 0;
    if (order == 0 && problem_.terms == Terms::odd)
      fail("odd terms are zero at 0, and {} is not; use {} or {}", name_, use_all_, use_abs_);
    if (!has_term)
      fail("{} has a zero at 0 that no polynomial of these terms can follow in {}; use {}", name_,
           error_name_, use_abs_);
    for (int power = 0; power < std::min<int>(*order, form_.pinned.size()); ++power) {
      if (form_.pinned[power] != 0)
        fail("{} has a zero at 0, so {} needs 0 as the coefficient of x^{}; pin that, or use {}", name_,
             error_name_, power, use_abs_);
    }
    while (form_.first < *order) pin(0);
    least_degree_ = std::max(least_degree_, *order);
    zero_order_ = *order;
  }

  Ratio taylor_terms(Degree degree) const {
    const bool at_zero = (problem_.lo <= 0 && problem_.hi >= 0) || problem_.terms != Terms::all;
    const double about = problem_.about.value_or(at_zero ? 0 : std::midpoint(problem_.lo, problem_.hi));
    const Ratio all = taylor(problem_.function, about, degree);
    const auto terms_from = [&](const Reals& c, int first) {
      Reals terms;
      for (int power = 0; power < std::ssize(c); ++power) {
        const bool in_form = (power - first) % form_.stride == 0;
        if (!in_form && c[power] != 0)
          fail("the Taylor series of {} about {:.9g} is not {}; use {}", name_, about, parity(), use_all_);
        if (in_form && power >= first) terms.push_back(c[power]);
      }
      return terms;
    };
    Ratio free{terms_from(all.p, form_.first), terms_from(all.q, 0)};
    if (std::any_of(all.p.begin(), all.p.begin() + zero_order_, [](const Real& c) { return c != 0; }))
      fail("{} has a zero at 0, and its series about {:.9g} has none; use {} or {}", name_, about,
           option_text("about", "0"), use_abs_);
    return free;
  }

  std::vector<double> rounded_all(const Reals& real, std::string_view part) const {
    std::vector<double> all;
    for (const Real& c : real) {
      all.push_back(rounded(c, form_.coefficients) + 0.0);
      if (std::isfinite(all.back())) continue;
      fail("the coefficient of x^{}{} for {} overflows {}; scale x or the function, or use wider {}",
           all.size() - 1, part, name_, problem_.coefficients ? name_of(*problem_.coefficients) : "a double",
           option_text("coefficients"));
    }
    return all;
  }

  Fit finish(const Ratio& all, Degree degree, double unrounded_error) {
    Fit fit{rounded_all(all.p, ""), rounded_all(all.q, " in the denominator")};
    fit.denominator.resize(degree.denominator + 1);
    const SampledCurve::Peak worst = curve_.worst({{fit.coefficients.begin(), fit.coefficients.end()},
                                                   {fit.denominator.begin(), fit.denominator.end()}});
    if (!std::isfinite(worst.error) && degree.denominator == 0)
      fail("the error for {} overflows at {:.9g}; narrow {}", name_, worst.x, option_text("range"));
    fit.max_error = worst.error;
    fit.worst_x = worst.x;
    // In ULP, the polynomial 0 errs twice as much at the top of a binade as at its bottom.
    fit.has_no_bit = worst.error > (problem_.error == ErrorKind::ulp ? 0.245 : 0.49) * curve_.scale();
    fit.unrounded_error =
        problem_.method == FitMethod::remez ? std::min(unrounded_error, worst.error) : unrounded_error;
    return fit;
  }

  const FitProblem& problem_;
  std::string name_;
  std::string use_all_ = option_text("terms", "all");  // advice that several messages give
  std::string use_abs_ = option_text("error", "abs");
  std::string_view error_name_ = problem_.error == ErrorKind::ulp ? "ULP error" : "relative error";
  SampledCurve curve_;
  FitRequest form_;
  std::optional<FitRequest> symmetric_form_;
  int least_degree_ = 0;
  int zero_order_ = 0;
};

}  // namespace

std::string Degree::text() const {
  return denominator == 0 ? std::to_string(numerator) : fmt::format("{}/{}", numerator, denominator);
}

Fit fit_of_degree(const FitProblem& problem, Degree degree) {
  const DefaultFloatEnvironment environment;
  return Fitter(problem).best_up_to(degree);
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

Fit fit_within(const FitProblem& problem, double max_error, Degree most) {
  const DefaultFloatEnvironment environment;
  Fitter fitter(problem);
  fitter.check(most);
  if (most.denominator >= fitter.stride() && fitter.rules_out(most, max_error))
    return fitter.best_up_to(most);
  const int least = fitter.least_degree();
  std::optional<Fit> best;
  for (int sum = least, idle = 0; sum <= most.numerator + most.denominator && idle < kQuotientPatience;
       sum += fitter.stride()) {
    if (best && problem.method == FitMethod::remez) ++idle;
    for (int below = 0; below <= std::min(most.denominator, sum - least); below += fitter.stride()) {
      if (sum - below > most.numerator) continue;
      const std::optional<Fit> fit = fitter.attempt({sum - below, below}, max_error);
      if (!fit || fit->max_error >= (best ? best->max_error : exact::kInfinity)) continue;
      best = fit;
      idle = 0;
      // A polynomial needs no division, so it wins over the quotients with as many coefficients.
      if (below == 0 && fit->max_error <= max_error) break;
    }
    if (best && best->max_error <= max_error) break;
  }
  return best ? *best : fitter.best_up_to(most);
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
