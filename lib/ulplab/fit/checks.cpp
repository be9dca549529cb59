// What is refused before any fit is tried.

#include "ulplab/fit/stages.h"

#include <algorithm>

#include "ulplab/base/error.h"

namespace ulplab::fit {
namespace {

constexpr double kLargestEnd = 0x1p128;
constexpr double kLeastWidth = 0x1p-128;
constexpr double kLeastShareOfEnd = 0x1p-36;
constexpr int kLeastWeightedPoints = 64;

void check_weight(const exact::Expression& weight, double lo, double hi) {
  const std::string name = in_quotes(weight.text);
  if (weight.arity != 1) fail("the weight {} has two inputs or more; it must be a function of x", name);
  const auto found = find_singularity(weight, lo, hi);
  if (found && found->is_pole)
    fail("the weight {} has a pole at {:.9g}; narrow {}, or use {} to divide the error by the function", name,
         found->x, option_text("range"), option_text("error", "rel"));
  if (found)
    fail("the weight {} oscillates too fast near {:.9g}; narrow {}", name, found->x, option_text("range"));
}

// Away from x = 0 no choice of coefficients makes a fit exactly zero, so it needs some room for error there.
void check_zeros(const FitProblem& problem, const SampledCurve& curve) {
  const Format format = format_of(problem.dtype);
  const bool relative = problem.error == ErrorKind::relative;
  const bool too_fine = problem.error == ErrorKind::ulp &&
                        power_of_two(format.ulp_exponent(format.emin())) < curve.reach() * 0x1p-52;
  if (const auto zero =
          relative || too_fine ? find_zero(problem.function, problem.lo, problem.hi) : std::nullopt)
    fail("{} has a zero at {:.9g}, where {}; use {}, or shift x so that the zero is at 0",
         in_quotes(problem.function.text), *zero,
         relative ? "relative error has no bound"
                  : fmt::format("a ULP of {} is too small for any fit", name_of(problem.dtype)),
         option_text("error", "abs"));
}

}  // namespace

SampledCurve checked_curve(const FitProblem& problem) {
  const auto& [function, lo, hi] = std::tie(problem.function, problem.lo, problem.hi);
  const std::string name = in_quotes(function.text);
  if (function.arity != 1)
    fail("{} has {} inputs; fit takes a function of x", name, function.arity == 2 ? "two" : "more than two");
  if (lo > hi) fail("the range {:.9g}:{:.9g} is reversed; LO must be below HI", lo, hi);
  const double reach = std::max(-lo, hi);
  if (!(reach <= kLargestEnd))
    fail("the range {:.9g}:{:.9g} is too wide; its ends must be within 2^128", lo, hi);
  if (hi - lo < std::max(kLeastWidth, reach * kLeastShareOfEnd))
    fail("the range {}:{} is too narrow to fit; widen it", lo, hi);
  if (const auto found = find_singularity(function, lo, hi))
    fail("{} {} {:.9g}, and no fit can follow it there; narrow {}", name,
         found->is_pole ? "has a pole at" : "oscillates too fast near", found->x, option_text("range"));
  if (problem.weight) check_weight(*problem.weight, lo, hi);
  SampledCurve curve(problem);
  check_zeros(problem, curve);
  const auto counts = [](const auto& entry) { return isfinite(entry.second.unit); };
  if (problem.weight && std::ranges::count_if(curve.values(), counts) < kLeastWeightedPoints)
    fail("the weight {} is zero over all or nearly all of the range; change it, or narrow {}",
         in_quotes(problem.weight->text), option_text("range"));
  return curve;
}

}  // namespace ulplab::fit
