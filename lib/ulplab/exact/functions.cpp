#include "ulplab/exact/functions.h"

#include <cmath>
#include <numbers>

#include "ulplab/exact/special_functions.h"
#include "ulplab/exact/taylor_arithmetic.h"

namespace ulplab::exact {
namespace {

// Constants in the precision of a model's coefficients.
template <class T>
struct Constants {
  T pi = coefficient_of<T>(Wide::of(mpfr_const_pi));
  T ln2 = coefficient_of<T>(Wide::of(mpfr_log, Wide(2)));
  T ln10 = coefficient_of<T>(Wide::of(mpfr_log, Wide(10)));
  T log2e = coefficient_of<T>(1 / Wide::of(mpfr_log, Wide(2)));
  T log10e = coefficient_of<T>(1 / Wide::of(mpfr_log, Wide(10)));
  T erf_slope = coefficient_of<T>(2 / Wide::of(mpfr_sqrt, Wide::of(mpfr_const_pi)));
  T third = coefficient_of<T>(1 / Wide(3));
};

template <class T>
const Constants<T>& constants(const Model<T>& /*model*/) {
  static const Constants<T> all;
  return all;
}

// The Series of a formula for the function, or for its derivative.
constexpr Series formula(auto rule) { return {rule, rule, false}; }
constexpr Series slope(auto rule) { return {rule, rule, true}; }

// sin(pi u + quarters * pi/2). The nearest multiple of 1/2 leaves u exactly, so zeros lose no digits.
template <class T>
Model<T> sinpi_model(Model<T> u, int quarters) {
  if (!(size_of(u.c[0]) < 0x1p50)) return Model<T>::unknown();
  const int64_t halves = std::llrint(std::copysign(2 * size_of(u.c[0]), u.c[0] < 0 ? -1 : 1));
  u.c[0] = u.c[0] - static_cast<double>(halves) / 2;
  return sin(scaled(u, constants(u).pi), static_cast<int>(halves & 3) + quarters);
}

constexpr auto kSqrt = [](const auto& u) { return sqrt(u); };
constexpr auto kExp = [](const auto& u) { return exp(u); };
constexpr auto kExp2 = [](const auto& u) { return exp(scaled(u, constants(u).ln2)); };
constexpr auto kExp10 = [](const auto& u) { return exp(scaled(u, constants(u).ln10)); };
constexpr auto kCosh = [](const auto& u) { return scaled(exp(u) + exp(-u), 0.5); };
constexpr auto kSin = [](const auto& u) { return sin(u); };
constexpr auto kCos = [](const auto& u) { return sin(u, 1); };
constexpr auto kTan = [](const auto& u) { return quotient(sin(u), sin(u, 1)); };
constexpr auto kSinpi = [](const auto& u) { return sinpi_model(u, 0); };
constexpr auto kCospi = [](const auto& u) { return sinpi_model(u, 1); };
constexpr auto kTanpi = [](const auto& u) { return quotient(kSinpi(u), kCospi(u)); };

constexpr auto kCbrt = []<class T>(const Model<T>& u) {
  const Model<T> size = u.c[0] < 0 ? -u : u;
  const Model<T> log = integrate<T>(size, value_at(doubles::log, mpfr_log, size.c[0]), reciprocal);
  const Model<T> root = exp(scaled(log, constants(u).third));
  return u.c[0] < 0 ? -root : root;
};

constexpr auto kLogSlope = [](const auto& u) { return reciprocal(u); };
constexpr auto kLog2Slope = [](const auto& u) { return scaled(reciprocal(u), constants(u).log2e); };
constexpr auto kLog10Slope = [](const auto& u) { return scaled(reciprocal(u), constants(u).log10e); };
constexpr auto kLog1pSlope = [](const auto& u) { return reciprocal(1 + u); };
constexpr auto kErfSlope = [](const auto& u) { return scaled(exp(-(u * u)), constants(u).erf_slope); };
constexpr auto kErfcSlope = [](const auto& u) { return -kErfSlope(u); };
constexpr auto kAtanSlope = [](const auto& u) { return reciprocal(1 + u * u); };
constexpr auto kAtanhSlope = [](const auto& u) { return reciprocal((1 + u) * (1 + -u)); };
constexpr auto kAsinSlope = [](const auto& u) { return sqrt(kAtanhSlope(u)); };
constexpr auto kAcosSlope = [](const auto& u) { return -kAsinSlope(u); };
constexpr auto kAsinhSlope = [](const auto& u) { return sqrt(kAtanSlope(u)); };
constexpr auto kAcoshSlope = [](const auto& u) { return sqrt(-kAtanhSlope(u)); };

constexpr auto kTanhSlope = [](const auto& u) {
  const auto sech = reciprocal(kCosh(u));
  return sech * sech;
};

int mpfr_log_abs_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, mode);
}

constexpr Extent kAll{};
constexpr Extent kPositive{0, kInfinity};
constexpr Extent kUnit{-1, 1};
constexpr Extent kFromOne{1, kInfinity};
constexpr Extent kFromMinusOne{-1, kInfinity};
constexpr Shape kUp = Shape::increasing;
constexpr Shape kDown = Shape::decreasing;

constexpr RealFunction from_mpfr(std::string_view name, decltype(RealFunction::mpfr) mpfr,
                                 const Special& special, Extent domain = kAll) {
  return {.name = name, .mpfr = mpfr, .domain = domain, .special = &special};
}

const auto kFunctions = std::to_array<RealFunction>({
    {"sqrt", mpfr_sqrt, std::sqrt, formula(kSqrt), kUp, 1, 1, kPositive, kPositive},
    {"cbrt", mpfr_cbrt, doubles::cbrt, formula(kCbrt), kUp},
    {"exp", mpfr_exp, doubles::exp, formula(kExp), kUp, 0, 1, kAll, kPositive},
    {"exp2", mpfr_exp2, doubles::exp2, formula(kExp2), kUp, 0, 1, kAll, kPositive},
    {"exp10", mpfr_exp10, doubles::exp10, formula(kExp10), kUp, 0, 1, kAll, kPositive},
    {"expm1", mpfr_expm1, doubles::expm1, slope(kExp), kUp, 0, 0, kAll, kFromMinusOne},
    {"log", mpfr_log, doubles::log, slope(kLogSlope), kUp, 1, 0, kPositive},
    {"log2", mpfr_log2, doubles::log2, slope(kLog2Slope), kUp, 1, 0, kPositive},
    {"log10", mpfr_log10, doubles::log10, slope(kLog10Slope), kUp, 1, 0, kPositive},
    {"log1p", mpfr_log1p, doubles::log1p, slope(kLog1pSlope), kUp, 0, 0, kFromMinusOne},
    {"sinh", mpfr_sinh, doubles::sinh, slope(kCosh), kUp},
    {"cosh", mpfr_cosh, doubles::cosh, formula(kCosh), Shape::even, 0, 1, kAll, kFromOne},
    {"tanh", mpfr_tanh, doubles::tanh, slope(kTanhSlope), kUp, 0, 0, kAll, kUnit},
    {"asinh", mpfr_asinh, doubles::asinh, slope(kAsinhSlope), kUp},
    {"acosh", mpfr_acosh, doubles::acosh, slope(kAcoshSlope), kUp, 1, 0, kFromOne, kPositive},
    {"atanh", mpfr_atanh, doubles::atanh, slope(kAtanhSlope), kUp, 0, 0, kUnit},
    {"erf", mpfr_erf, doubles::erf, slope(kErfSlope), kUp, 0, 0, kAll, kUnit},
    {"erfc", mpfr_erfc, doubles::erfc, slope(kErfcSlope), kDown, 0, 1, kAll, {0, 2}},
    {"sin", mpfr_sin, doubles::sin, formula(kSin), Shape::wave, 0, 0, kAll, kUnit, false,
     doubles::sin_of_each},
    {"cos", mpfr_cos, doubles::cos, formula(kCos), Shape::wave, 0, 1, kAll, kUnit, false,
     doubles::cos_of_each},
    {"tan", mpfr_tan, doubles::tan, formula(kTan), Shape::branches, 0, 0, kAll, kAll, false,
     doubles::tan_of_each},
    {"sinpi", mpfr_sinpi, doubles::sinpi, formula(kSinpi), Shape::wave, 0, 0, kAll, kUnit, true},
    {"cospi", mpfr_cospi, doubles::cospi, formula(kCospi), Shape::wave, 0, 1, kAll, kUnit, true},
    {"tanpi", mpfr_tanpi, doubles::tanpi, formula(kTanpi), Shape::branches, 0, 0, kAll, kAll, true},
    {"asin", mpfr_asin, doubles::asin, slope(kAsinSlope), kUp, 0, 0, kUnit},
    {"acos", mpfr_acos, doubles::acos, slope(kAcosSlope), kDown, 1, 0, kUnit, kPositive},
    {"atan", mpfr_atan, doubles::atan, slope(kAtanSlope), kUp},
    {"floor", mpfr_rint_floor, std::floor, {}, Shape::stairs},
    {"ceil", mpfr_rint_ceil, std::ceil, {}, Shape::stairs},
    {"trunc", mpfr_rint_trunc, std::trunc, {}, Shape::stairs},
    {"rint", mpfr_rint_roundeven, std::rint, {}, Shape::stairs},
    {"round", mpfr_rint_round, std::round, {}, Shape::stairs},
    from_mpfr("gamma", mpfr_gamma, special::kGamma),
    from_mpfr("lgamma", mpfr_log_abs_gamma, special::kLgamma),
    from_mpfr("lngamma", mpfr_lngamma, special::kLngamma),
    from_mpfr("digamma", mpfr_digamma, special::kDigamma),
    from_mpfr("zeta", mpfr_zeta, special::kZeta),
    from_mpfr("eint", mpfr_eint, special::kEint),
    from_mpfr("li2", mpfr_li2, special::kLi2),
    from_mpfr("j0", mpfr_j0, special::kJ0),
    from_mpfr("j1", mpfr_j1, special::kJ1),
    from_mpfr("y0", mpfr_y0, special::kY0, kPositive),
    from_mpfr("y1", mpfr_y1, special::kY1, kPositive),
});

const auto kFunctions2 = std::to_array<RealFunction2>({
    {"pow", mpfr_pow, doubles::pow},
    {"atan2", mpfr_atan2, doubles::atan2},
    {"hypot", mpfr_hypot, doubles::hypot},
});

}  // namespace

template <class T>
Model<T> RealFunction::model(const Model<T>& u) const {
  const auto rule = std::get<Model<T> (*)(const Model<T>&)>(std::pair(series.in_doubles, series.wide));
  if (special != nullptr && u.known()) return interpolated(*this, u);
  if (rule == nullptr || !u.known()) return Model<T>::unknown();
  return series.is_slope ? integrate(u, value_at(in_doubles, mpfr, u.c[0]), rule) : rule(u);
}

template TaylorModel RealFunction::model(const TaylorModel&) const;
template WideModel RealFunction::model(const WideModel&) const;

// The modules that only read models do not include their arithmetic.
template double Model<double>::radius() const;

std::span<const RealFunction> real_functions() { return kFunctions; }
std::span<const RealFunction2> real_functions2() { return kFunctions2; }

}  // namespace ulplab::exact
