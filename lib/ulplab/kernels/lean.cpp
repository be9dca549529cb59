#include "ulplab/kernels/lean.h"

#include <algorithm>

#include "ulplab/fit/remez.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/quotient.h"
#include "ulplab/kernels/series.h"
#include "ulplab/kernels/special_values.h"

namespace ulplab::kernels {
namespace {

// What stands in for a formula while |x| is below `reach`, and the larger relative error of the two.
struct SmallBranch {
  Quotient quotient;
  double reach = 0;
  double error = exact::kInfinity;
};

// A formula that cancels is off by about a ULP of 1. In ULP of the result, that doubles each time the result
// falls below a power of two, so only those points are worth trying as thresholds.
SmallBranch small_branch(const Setting& setting, const Cancelling& near, bool rational, int degree) {
  SmallBranch best;
  for (int k = 1; power_of_two(k - setting.format().precision) < best.error; ++k) {
    const double reach = point_where(near.function, power_of_two(-k));
    const Quotient quotient =
        (rational ? minimax_quotient : unit_slope_polynomial)(near.function, near.odd, reach, degree);
    const double error = std::max(quotient.error, power_of_two(k - setting.format().precision));
    if (error < best.error) best = {quotient, reach, error};
  }
  return best;
}

// Whether |x| < limit. The patterns of one 16-bit type rise with those of another, so a
// target that cannot compare bf16 compares its bits as fp16. Those that are NaN there belong to large
// numbers.
Value is_below(const target::Target& target, Value x, double limit) {
  const bool direct = target.has(ir::Op::lt, x.type()) && target.has(ir::Op::abs, x.type());
  if (direct || x.type() != Type::bf16) return abs(x) < limit;
  return abs(from_bits(bits(x), Type::fp16)) < kFp16.to_double(round_to(x.format(), limit));
}

// The input before it was widened, unless `guard_type` is wide.
Value guard_input(Setting& setting, Value x) {
  // In a schedule, a narrow value takes a lane of the widest type, and gains nothing.
  if (!setting.widened() || setting.target().is_scheduled() || setting.word("guard_type", "narrow") == "wide")
    return x;
  const Value narrow{x.program, x.program->instructions[x.index].operands[0]};
  return is_byte(narrow.type()) ? x : narrow;
}

}  // namespace

Value narrow_for(Setting& setting, Value x, ir::Op op) {
  const Value narrow = guard_input(setting, x);
  return setting.target().has(op, narrow.type()) ? narrow : x;
}

Value in_compute(const Setting& setting, Value x) { return cast(x, setting.compute()); }

bool divides_in_software(const Setting& setting) {
  const target::InstructionSpec* spec = setting.target().find("Div", setting.compute());
  return spec != nullptr && spec->expand.value &&
         spec->steps.value.at(static_cast<size_t>(setting.compute())) >= 0;
}

Value over_any(const Setting& setting, ir::Operand n, Value d) {
  const Value quotient = n / d;
  if (!divides_in_software(setting)) return quotient;
  const Value estimate = rec(d);
  return select(is_positive_finite(setting.target(), estimate), quotient, n * estimate);
}

double point_where(const std::string& function, double level) {
  Bits below = round_to(kBf16, 0x1p-32);
  Bits above = round_to(kBf16, 32);
  while (below + 1 < above) {
    const Bits middle = (below + above) / 2;
    (values_at(function, {kBf16.to_double(middle)})[0] < level ? below : above) = middle;
  }
  return kBf16.to_double(above);
}

double saturation_point(const Setting& setting, const std::string& function) {
  return point_where(function, 1 - power_of_two(-1 - format_of(setting.dtype()).precision));
}

int useful_degree(Setting& setting, const std::function<double(int)>& error, double rounding) {
  const auto least_within = [&](double limit, int most) {
    int degree = 1;
    while (degree < most && error(degree) > std::max(limit, rounding)) ++degree;
    return degree;
  };
  const double half_ulp = power_of_two(-1 - format_of(setting.dtype()).precision);
  return least_within(half_ulp / 256,
                      setting.integer("degree", [&] { return least_within(half_ulp, fit::kLargestDegree); }));
}

Value with_near_zero(Setting& setting, const Cancelling& near, Value x, Value formula) {
  const std::string kind = setting.word("near_zero", "poly");
  if (kind == "off") return formula;
  const auto branch_of = [&](int degree) { return small_branch(setting, near, kind == "rational", degree); };
  const auto error = [&](int degree) { return branch_of(degree).error; };
  const SmallBranch small =
      branch_of(useful_degree(setting, error, power_of_two(1 - setting.format().precision)));
  const Value narrow = guard_input(setting, x);
  if (setting.domain().least >= small.reach) return formula;

  if (small.quotient.is_identity()) {
    const Value large = cast(formula, narrow.type());
    return select(is_below(setting.target(), narrow, small.reach), narrow, large);
  }
  // An odd function has x^2 at hand, which saves an Abs.
  const Value is_small = near.odd ? x * x < small.reach * small.reach : abs(x) < small.reach;
  return select(is_small, small.quotient.at(x), formula);
}

Value saturating_quotient(Setting& setting, const std::string& function, Value x) {
  const Domain& domain = setting.domain();
  const auto fit_to = [&](double last, int degree) {
    // A quotient has nothing to fit in a tiny range.
    return minimax_quotient(function, true, std::clamp(domain.most, 0.5, last), degree);
  };
  const double saturated = saturation_point(setting, function);
  const auto error = [&](int degree) { return fit_to(saturated, degree).error; };
  const int chosen = useful_degree(setting, error, power_of_two(-1 - setting.format().precision));
  // A degree that is off by half a ULP anyway does better on the range that ends a whole ULP short of 1.
  const double ulp = power_of_two(-format_of(setting.dtype()).precision);
  const double last = error(chosen) > ulp / 2 ? point_where(function, 1 - ulp) : saturated;
  const Quotient quotient = fit_to(last, chosen);
  if (!setting.is_on("clamp")) return quotient.at(x);
  return quotient.at(in_compute(setting, clamp(narrow_for(setting, x, ir::Op::min), domain, -last, last)));
}

}  // namespace ulplab::kernels
