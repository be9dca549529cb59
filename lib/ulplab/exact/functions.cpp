#include "ulplab/exact/functions.h"

#include <cmath>
#include <numbers>

namespace ulplab::exact {
namespace {

using Model = TaylorModel;
using std::numbers::inv_sqrtpi;
using std::numbers::ln10;
using std::numbers::ln2;
using std::numbers::log10e;
using std::numbers::log2e;

template <double (*kLibrary)(double), Model (*kDerivative)(const Model&)>
Model integral(const Model& u) {
  return integrate(u, kLibrary, kDerivative);
}

Model exp2_model(const Model& u) { return exp(scaled(u, ln2)); }
Model exp10_model(const Model& u) { return exp(scaled(u, ln10)); }
Model cosh_model(const Model& u) { return scaled(exp(u) + exp(-u), 0.5); }
Model tan_model(const Model& u) { return sin(u) * reciprocal(cos(u)); }

Model log2_slope(const Model& u) { return scaled(reciprocal(u), log2e); }
Model log10_slope(const Model& u) { return scaled(reciprocal(u), log10e); }
Model log1p_slope(const Model& u) { return reciprocal(1 + u); }
Model erf_slope(const Model& u) { return scaled(exp(-(u * u)), 2 * inv_sqrtpi); }
Model erfc_slope(const Model& u) { return -erf_slope(u); }
Model atan_slope(const Model& u) { return reciprocal(1 + u * u); }
Model atanh_slope(const Model& u) { return reciprocal((1 + u) * (1 + -u)); }
Model asin_slope(const Model& u) { return sqrt(atanh_slope(u)); }
Model acos_slope(const Model& u) { return -asin_slope(u); }
Model asinh_slope(const Model& u) { return sqrt(atan_slope(u)); }
Model acosh_slope(const Model& u) { return sqrt(-atanh_slope(u)); }

Model tanh_slope(const Model& u) {
  const Model sech = reciprocal(cosh_model(u));
  return sech * sech;
}

Model cbrt_model(const Model& u) {
  if (u.c[0] < 0) return -cbrt_model(-u);
  return exp(scaled(integral<std::log, reciprocal>(u), 1.0 / 3));
}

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

const auto kFunctions = std::to_array<RealFunction>({
    {"sqrt", mpfr_sqrt, std::sqrt, sqrt, kUp, 1, 1, kPositive, kPositive},
    {"cbrt", mpfr_cbrt, std::cbrt, cbrt_model, kUp},
    {"exp", mpfr_exp, std::exp, exp, kUp, 0, 1, kAll, kPositive},
    {"exp2", mpfr_exp2, std::exp2, exp2_model, kUp, 0, 1, kAll, kPositive},
    {"exp10", mpfr_exp10, [](double x) { return std::pow(10.0, x); }, exp10_model, kUp, 0, 1, kAll,
     kPositive},
    {"expm1", mpfr_expm1, std::expm1, integral<std::expm1, exp>, kUp, 0, 0, kAll, kFromMinusOne},
    {"log", mpfr_log, std::log, integral<std::log, reciprocal>, kUp, 1, 0, kPositive},
    {"log2", mpfr_log2, std::log2, integral<std::log2, log2_slope>, kUp, 1, 0, kPositive},
    {"log10", mpfr_log10, std::log10, integral<std::log10, log10_slope>, kUp, 1, 0, kPositive},
    {"log1p", mpfr_log1p, std::log1p, integral<std::log1p, log1p_slope>, kUp, 0, 0, kFromMinusOne},
    {"sinh", mpfr_sinh, std::sinh, integral<std::sinh, cosh_model>, kUp},
    {"cosh", mpfr_cosh, std::cosh, cosh_model, Shape::even, 0, 1, kAll, kFromOne},
    {"tanh", mpfr_tanh, std::tanh, integral<std::tanh, tanh_slope>, kUp, 0, 0, kAll, kUnit},
    {"asinh", mpfr_asinh, std::asinh, integral<std::asinh, asinh_slope>, kUp},
    {"acosh", mpfr_acosh, std::acosh, integral<std::acosh, acosh_slope>, kUp, 1, 0, kFromOne, kPositive},
    {"atanh", mpfr_atanh, std::atanh, integral<std::atanh, atanh_slope>, kUp, 0, 0, kUnit},
    {"erf", mpfr_erf, std::erf, integral<std::erf, erf_slope>, kUp, 0, 0, kAll, kUnit},
    {"erfc", mpfr_erfc, std::erfc, integral<std::erfc, erfc_slope>, kDown, 0, 1, kAll, {0, 2}},
    {"sin", mpfr_sin, std::sin, sin, Shape::wave, 0, 0, kAll, kUnit},
    {"cos", mpfr_cos, std::cos, cos, Shape::wave, 0, 1, kAll, kUnit},
    {"tan", mpfr_tan, std::tan, tan_model, Shape::branches},
    {"asin", mpfr_asin, std::asin, integral<std::asin, asin_slope>, kUp, 0, 0, kUnit},
    {"acos", mpfr_acos, std::acos, integral<std::acos, acos_slope>, kDown, 1, 0, kUnit, kPositive},
    {"atan", mpfr_atan, std::atan, integral<std::atan, atan_slope>, kUp},
    {"gamma", mpfr_gamma},
    {"lgamma", mpfr_log_abs_gamma},
    {"lngamma", mpfr_lngamma},
    {"digamma", mpfr_digamma},
    {"zeta", mpfr_zeta},
    {"eint", mpfr_eint},
    {"li2", mpfr_li2},
    {"j0", mpfr_j0},
    {"j1", mpfr_j1},
    {"y0", mpfr_y0},
    {"y1", mpfr_y1},
});

const auto kFunctions2 = std::to_array<RealFunction2>({
    {"pow", mpfr_pow, std::pow},
    {"atan2", mpfr_atan2, std::atan2},
    {"hypot", mpfr_hypot, std::hypot},
});

}  // namespace

std::span<const RealFunction> real_functions() { return kFunctions; }
std::span<const RealFunction2> real_functions2() { return kFunctions2; }

}  // namespace ulplab::exact
