#include "ulplab/exact/oracle.h"

#include <fmt/format.h>

#include "ulplab/base/error.h"
#include "ulplab/exact/interval_arithmetic.h"
#include "ulplab/exact/mpfr_numbers.h"
#include "ulplab/exact/scaled_arithmetic.h"
#include "ulplab/number/rounding.h"

namespace ulplab::exact {
namespace {

using I = Interval<BigFloat>;

I enclose(const Expression& function, const Point& point, mpfr_prec_t precision) {
  const IntervalArithmetic arithmetic(MpfrNumbers{precision});
  const I absent;
  std::vector<I> values;
  values.reserve(function.nodes.size());
  for (const Expression::Node& node : function.nodes)
    values.push_back(node.kind == Expression::Kind::input
                         ? I::point(BigFloat(point.at(node.a)))
                         : arithmetic.apply(node, node.a >= 0 ? values[node.a] : absent,
                                            node.b >= 0 ? values[node.b] : absent));
  return std::move(values.back());
}

// The same with the exponents of huge and tiny values carried apart.
I enclose_scaled(const Expression& function, const Point& point, mpfr_prec_t precision) {
  ScaledEvaluator evaluator(function, Points(MpfrNumbers{precision}), static_cast<int>(precision));
  return evaluator.at([&](int input) { return I::point(BigFloat(point.at(input))); });
}

// Returns the first answer that `read` takes from bounds on f, at a rising precision.
template <class Read>
auto refine(const Expression& function, const Point& point, mpfr_prec_t first, mpfr_prec_t last, Read read) {
  const WideExponents wide;
  // Plain bounds are quicker, and decide nearly every input at once.
  if (first < last) {
    if (auto answer = read(enclose(function, point, first), first)) return answer;
    first *= 2;
  }
  const auto bounds = has_exponentials(function) ? enclose_scaled : enclose;
  for (mpfr_prec_t precision = first;; precision *= 2) {
    auto answer = read(bounds(function, point, precision), precision);
    if (answer || precision >= last) return answer;
  }
}

// Brings a value such as exp(-1e15) into the exponent range that MPFR has by default.
void limit_exponent(I& f) {
  constexpr mpfr_exp_t kLeast = -100000;
  const bool negative = f.is_negative();
  const auto too_small = [](const BigFloat& end) {
    return mpfr_regular_p(end.get()) != 0 && mpfr_get_exp(end.get()) < kLeast;
  };
  BigFloat& inner = negative ? f.hi : f.lo;
  BigFloat& outer = negative ? f.lo : f.hi;
  if (too_small(inner)) mpfr_set_zero(inner.get(), negative ? -1 : 1);
  if (too_small(outer)) mpfr_set_si_2exp(outer.get(), negative ? -1 : 1, kLeast, MPFR_RNDN);
}

BigFloat diameter(const I& f) {
  BigFloat width;
  mpfr_sub(width.get(), f.hi.get(), f.lo.get(), MPFR_RNDU);
  return width;
}

std::optional<Exact> read_off(I f, Format format, mpfr_prec_t precision, mpfr_prec_t last) {
  if (f.is_unknown()) return std::nullopt;
  const int inward = f.is_open() ? 1 : 0;
  const double lo = f.lo.odd_double(inward);
  const double hi = f.hi.odd_double(-inward);
  const std::optional<Want> found = want_between(format, lo, hi);
  if (!found) return std::nullopt;
  const Bits want = found->bits;
  if (!found->has_error()) return Exact{want, {}, 0, precision, found->kind};
  if (found->replaces_f()) {
    const double value = format.to_double(want);
    return Exact{want, I::point(BigFloat(value)), std::max(exponent_of(value), format.emin()), precision,
                 found->kind};
  }
  const int binade = std::max({exponent_of(lo), exponent_of(hi), format.emin()});
  if (!(diameter(f) < power_of_two(format.ulp_exponent(binade) - 64))) return std::nullopt;
  // If no precision can tell f from a power of two, as with exp(log(2)), f is taken to be that power.
  const bool one_binade = binade == format.emin() || exponent_of(lo) == exponent_of(hi);
  if (!one_binade && precision < last) return std::nullopt;
  limit_exponent(f);
  return Exact{want, std::move(f), binade, precision};
}

}  // namespace

std::optional<Exact> try_to_decide(const Expression& function, Format format, const Point& point,
                                   mpfr_prec_t precision, Patience* patience) {
  const mpfr_prec_t last = patience != nullptr ? patience->last_precision() : kLastPrecision;
  std::optional<Exact> exact = refine(function, point, precision, last, [&](I f, mpfr_prec_t reached) {
    return read_off(std::move(f), format, reached, last);
  });
  if (!exact && patience != nullptr) ++patience->undecided;
  return exact;
}

Exact decide(const Expression& function, Format format, const Point& point, mpfr_prec_t precision) {
  if (auto exact = try_to_decide(function, format, point, precision)) return std::move(*exact);
  fail("the correctly rounded value of {} at {} is undecided, so no output can be judged there. {}",
       in_quotes(function.text), fmt::join(std::span(point).first(function.arity), ","), undecided_advice());
}

bool is_within(const Expression& function, const Point& point, double value, double limit,
               Patience* patience) {
  // Any sum of two doubles is exact at this precision.
  const MpfrNumbers sums{2200};
  const BigFloat least = sums.add(BigFloat(value), BigFloat(-limit)).lo;
  const BigFloat most = sums.add(BigFloat(value), BigFloat(limit)).lo;
  const mpfr_prec_t last = patience != nullptr ? patience->last_precision() : kLastPrecision;
  const auto read = [&](const I& f, mpfr_prec_t precision) -> std::optional<bool> {
    if (f.is_unknown()) return std::nullopt;
    if (f.is_nan()) return false;
    if (!(f.lo < least) && !(most < f.hi)) return true;
    if (!(f.lo < most) || !(least < f.hi)) return false;
    if (precision < last) return std::nullopt;
    if (patience != nullptr) ++patience->undecided;
    return diameter(f) < 0x1p-256;
  };
  return refine(function, point, kFirstPrecision, last, read).value_or(false);
}

std::string undecided_advice() {
  return "That happens where the function's terms cancel exactly, or where it takes the sine of a huge "
         "number. "
         "Write the function in another form, or leave such inputs out.";
}

int direction_between(const Expression& function, double a, double b) {
  // The function of x, then a copy of it for y, then their difference.
  Expression difference = function;
  const int count = static_cast<int>(function.nodes.size());
  for (Expression::Node node : function.nodes) {
    if (node.a >= 0) node.a += node.kind == Expression::Kind::input ? 1 : count;
    if (node.b >= 0) node.b += count;
    difference.nodes.push_back(std::move(node));
  }
  difference.nodes.push_back({Expression::Kind::negate, 2 * count - 1});
  difference.nodes.push_back({Expression::Kind::add, count - 1, 2 * count});
  const auto sign = [](const I& f, mpfr_prec_t /*precision*/) -> std::optional<int> {
    if (f.is_unknown() || f.straddles_zero()) return std::nullopt;
    return f.hi > 0.0 ? 1 : f.lo < 0.0 ? -1 : 0;
  };
  return refine(difference, {b, a}, kFirstPrecision, kLastPrecision, sign).value_or(0);
}

BigFloat approximate(const Expression& function, double x, mpfr_prec_t bits) {
  for (mpfr_prec_t precision = bits + 32; precision <= kLastPrecision; precision *= 2) {
    I f = enclose(function, {x}, precision);
    if (f.is_point()) return std::move(f.lo);
    if (f.is_unknown() || f.straddles_zero()) continue;
    BigFloat width = diameter(f);
    mpfr_mul_2si(width.get(), width.get(), bits, MPFR_RNDU);
    if (width < f.magnitude().lo) return std::move(f.lo);
  }
  return BigFloat(std::numeric_limits<double>::quiet_NaN());
}

double odd_value(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double x) {
  BigFloat value;
  const int ternary = function(value.get(), BigFloat(x).get(), MPFR_RNDZ);
  return value.odd_double(ternary == 0 ? 0 : ternary < 0 ? 1 : -1);
}

}  // namespace ulplab::exact
