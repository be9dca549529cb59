// As its nodes move together, an interpolating polynomial tends to the Taylor polynomial. With enough digits
// this needs no rules of differentiation, so it works for every function.

#include "ulplab/fit/stages.h"

#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/base/lists.h"
#include "ulplab/fit/correction.h"

namespace ulplab::fit {
namespace {

using Wide = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<620>,
                                           boost::multiprecision::et_off>;

constexpr mpfr_prec_t kWideBits = 2048;

// Each node beyond those that the degree needs gains one more factor of the spacing in accuracy.
constexpr int kSparePoints = 10;

// A sum below this share of its terms is zero, as far as the series' digits can tell.
constexpr double kCancelled = 0x1p-160;

// The coefficients of c[0] + (t - z[0]) (c[1] + (t - z[1]) (...)) in powers of t.
std::vector<Wide> multiplied_out(std::vector<Wide> c, const std::vector<Wide>& z) {
  for (size_t i = c.size() - 1; i-- > 0;) {
    for (size_t k = i; k + 1 < c.size(); ++k) c[k] -= z[i] * c[k + 1];
  }
  return c;
}

// Returns coefficients in powers of x - about. The centre is not a node, since the function may be 0/0 there.
std::vector<Wide> interpolate(const exact::Expression& function, double about, double spacing, int count) {
  std::vector<Wide> offsets;
  std::vector<Wide> c;
  for (int i = 0; i < count; ++i) {
    const int step = i % 2 == 0 ? i + 1 : -(i + 1);
    const double x = about + step * spacing;
    offsets.push_back(Wide(x) - about);
    c.push_back(real_at<Wide>(function, x, kWideBits));
  }
  for (int order = 1; order < count; ++order) {
    for (int i = count - 1; i >= order; --i) c[i] = (c[i] - c[i - 1]) / (offsets[i] - offsets[i - order]);
  }
  return multiplied_out(std::move(c), offsets);
}

// The series up to the degree, in powers of x - about.
std::vector<Wide> series_of(const exact::Expression& function, double about, int degree) {
  const double scale = about == 0 ? 1 : power_of_two(exponent_of(about));
  const int count = degree + 1 + kSparePoints;
  const std::vector<Wide> coarse = interpolate(function, about, scale * 0x1p-36, count);
  std::vector<Wide> fine = interpolate(function, about, scale * 0x1p-44, count);
  // As the nodes move together, a coefficient converges, tends to 0, or grows if f has no such derivative.
  Wide size = 0;
  for (int k = 0; k <= degree + 2; ++k) {
    const Wide term = abs(fine[k]) * pow(Wide(scale), k);
    if (abs(fine[k] - coarse[k]) <= abs(fine[k]) * 0x1p-100) {
      size = std::max(size, term);
    } else if (abs(fine[k]) < abs(coarse[k]) * 0x1p-40 || term < size * 0x1p-600) {
      fine[k] = 0;
    } else {
      fail("{} has no Taylor series about {:.9g}; give another {}, or use {}", in_quotes(function.text),
           about, option_text("about"), option_text("method", "remez"));
    }
  }
  fine.resize(degree + 1);
  return fine;
}

// a -= factor * t^shift * b. Leading zeros are removed.
void take_multiple(std::vector<Wide>& a, const Wide& factor, size_t shift, const std::vector<Wide>& b) {
  a.resize(std::max(a.size(), b.size() + shift));
  for (size_t k = 0; k < b.size(); ++k) {
    const Wide rest = a[k + shift] - factor * b[k];
    a[k + shift] = abs(rest) > abs(a[k + shift]) * kCancelled ? rest : 0;
  }
  while (!a.empty() && a.back() == 0) a.pop_back();
}

// Euclid's algorithm on t^(size of the series) and the series keeps p = q * series, up to that power. The
// first p of the numerator's degree is Padé's, also where the usual linear equations are singular.
std::pair<std::vector<Wide>, std::vector<Wide>> pade(std::vector<Wide> p, size_t p_terms) {
  std::vector<Wide> q = {1};
  std::vector<Wide> earlier_p(p.size() + 1);
  std::vector<Wide> earlier_q;
  earlier_p.back() = 1;
  while (!p.empty() && p.back() == 0) p.pop_back();
  while (p.size() > p_terms) {
    while (earlier_p.size() >= p.size()) {
      const Wide factor = earlier_p.back() / p.back();
      const size_t shift = earlier_p.size() - p.size();
      take_multiple(earlier_p, factor, shift, p);
      take_multiple(earlier_q, factor, shift, q);
    }
    std::swap(p, earlier_p);
    std::swap(q, earlier_q);
  }
  if (p.empty()) return {{0}, {1}};
  const auto common = std::ranges::find_if(q, [](const Wide& c) { return c != 0; }) - q.begin();
  return {{p.begin() + std::min(common, std::ssize(p) - 1), p.end()}, {q.begin() + common, q.end()}};
}

}  // namespace

Ratio taylor(const exact::Expression& function, double about, Degree degree) {
  const auto [p, q] =
      pade(series_of(function, about, degree.numerator + degree.denominator), degree.numerator + 1);
  const bool divides = q.size() > 1;
  const auto in_x = [&](const std::vector<Wide>& in_t, int highest) {
    const std::vector<Wide> c = multiplied_out(in_t, std::vector<Wide>(in_t.size(), about));
    const std::vector<Wide> sizes =
        multiplied_out(mapped(in_t, [](const Wide& one) { return Wide(abs(one)); }),
                       std::vector<Wide>(in_t.size(), -std::abs(about)));
    Reals coefficients(highest + 1);
    // Noise in place of a 0 would become the 1 that a denominator starts with.
    for (size_t k = 0; k < c.size(); ++k) {
      if (!divides || abs(c[k]) > sizes[k] * kCancelled) coefficients[k] = Real(c[k]);
    }
    return coefficients;
  };
  return normalised({in_x(p, degree.numerator), in_x(q, degree.denominator)});
}

}  // namespace ulplab::fit
