#include "ulplab/kernels/series.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ulplab/base/error.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/fit/memo.h"
#include "ulplab/fit/remez.h"

namespace ulplab::kernels {
namespace {

using Vector = std::vector<double>;

// The k-th forward difference over k! h^k. With h = 2^-64 the error is beyond a double's last bit.
Vector by_differences(const exact::Expression& function) {
  constexpr int kStepBits = 64;
  constexpr mpfr_prec_t kBits = kStepBits * (fit::kLargestDegree + 2);
  std::vector<BigFloat> differences;
  for (int k = 0; k <= fit::kLargestDegree; ++k) {
    const BigFloat value = approximate(function, (k + 1) * power_of_two(-kStepBits), kBits);
    mpfr_set(differences.emplace_back(0, kBits).get(), value.get(), MPFR_RNDN);
  }
  Vector c;
  for (unsigned k = 1; !differences.empty(); ++k) {
    c.push_back(differences[0].to_double());
    for (size_t i = 0; i + 1 < differences.size(); ++i) {
      mpfr_ptr d = differences[i].get();
      mpfr_sub(d, differences[i + 1].get(), d, MPFR_RNDN);
      mpfr_div_ui(d, d, k, MPFR_RNDN);
      mpfr_mul_2si(d, d, kStepBits, MPFR_RNDN);
    }
    differences.pop_back();
  }
  return c;
}

Vector taylor_coefficients(const exact::Expression& function) {
  static fit::Memo<std::string, Vector> memo;
  return memo.find(function.text, [function] { return by_differences(function); }).get();
}

double horner(const Vector& c, double x) {
  return std::accumulate(c.rbegin(), c.rend(), 0.0, [x](double sum, double term) { return sum * x + term; });
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void project_out(Vector& v, const Vector& direction) {
  const double along = dot(v, direction) / dot(direction, direction);
  for (size_t i = 0; i < v.size(); ++i) v[i] -= along * direction[i];
}

// One series at any degree. Remez's exchange is slow, so it runs once for a degree, and only for a degree
// that has a chance.
class Fitter {
 public:
  Fitter(Setting& setting, const PowerSeries& series)
      : series_(series), format_(setting.format()), goal_(series.share * setting.goal()) {
    // A narrow domain still gets a range that a fit can see.
    const double margin = std::max(0.0, 0x1p-10 - (series.hi - series.lo)) / 2;
    request_ = {exact::parse_expression(series.function), series.lo - margin, series.hi + margin};
    request_.first = static_cast<int>(series.pinned.size());
    request_.stride = series.stride;
    request_.pinned = series.pinned;
    request_.relative = series.relative;
    if (setting.word("fit", "remez") == "taylor") taylor_ = taylor_coefficients(request_.function);
    setting.word("scheme", "horner");
  }

  // The error over the goal.
  double shortfall(int degree) { return at(degree).max_error / goal_; }

  int least_degree(double allowed_shortfall) {
    const Vector bounds = taylor_.empty() ? lower_bounds() : Vector(fit::kLargestDegree + 2);
    // The pinned terms count toward the degree.
    int degree = std::max(1, request_.first - request_.stride);
    while (degree < fit::kLargestDegree &&
           (bounds[terms(degree)] > allowed_shortfall * goal_ || shortfall(degree) > allowed_shortfall)) {
      ++degree;
    }
    return degree;
  }

  Vector coefficients(int degree) {
    Vector kept;
    for (int power = request_.first; power <= degree; power += request_.stride) {
      kept.push_back(at(degree).coefficients[power]);
      if (format_.is_finite(round_to(format_, kept.back()))) continue;
      fail("a coefficient of the polynomial of degree {} overflows the compute type; lower the degree",
           degree);
    }
    return kept;
  }

 private:
  struct Sample {
    double x;
    double f;
    double weight;
  };

  int terms(int degree) const {
    return degree < request_.first ? 0 : (degree - request_.first) / request_.stride + 1;
  }

  const fit::Polynomial& at(int degree) {
    if (!fits_.contains(terms(degree))) {
      request_.degree = degree;
      fits_[terms(degree)] = taylor_.empty() ? remez(request_) : taylor(degree);
    }
    return fits_[terms(degree)];
  }

  // They crowd toward the ends, as the extrema of a minimax polynomial's error do.
  const std::vector<Sample>& samples() {
    constexpr int kCount = 40;
    if (!samples_.empty()) return samples_;
    Vector x(kCount);
    for (int i = 0; i < kCount; ++i) {
      const double t = (i + 0.5) / kCount;
      x[i] = request_.lo + (request_.hi - request_.lo) * t * t * (3 - 2 * t);
    }
    const Vector f = values_at(series_.function, x);
    for (int i = 0; i < kCount; ++i)
      samples_.push_back({x[i], f[i], series_.relative && f[i] != 0 ? 1 / f[i] : 1});
    return samples_;
  }

  fit::Polynomial taylor(int degree) {
    fit::Polynomial p{series_.pinned};
    p.coefficients.resize(std::max(degree + 1, request_.first));
    for (int power = request_.first; power <= degree; power += request_.stride)
      p.coefficients[power] = taylor_[power];
    for (const Sample& s : samples())
      p.max_error = std::max(p.max_error, std::abs((horner(p.coefficients, s.x) - s.f) * s.weight));
    return p;
  }

  // For each number of free terms, the root-mean-square error of the least-squares fit. No polynomial's
  // largest error is below that, and the minimax one's is about sqrt(2) times it.
  Vector lower_bounds() {
    constexpr double kPeakOverMean = 1.3;
    Vector residual;
    Vector next;
    for (const Sample& s : samples()) {
      residual.push_back((s.f - horner(series_.pinned, s.x)) * s.weight);
      next.push_back(s.weight);
      for (int k = 0; k < request_.first; ++k) next.back() *= s.x;
    }
    Vector bounds;
    std::vector<Vector> basis;
    while (std::ssize(bounds) <= terms(fit::kLargestDegree)) {
      bounds.push_back(kPeakOverMean * std::sqrt(dot(residual, residual) / residual.size()));
      for (const Vector& earlier : basis) project_out(next, earlier);
      project_out(residual, basis.emplace_back(next));
      for (size_t i = 0; i < next.size(); ++i)
        next[i] *= request_.stride == 1 ? samples_[i].x : samples_[i].x * samples_[i].x;
    }
    return bounds;
  }

  PowerSeries series_;
  Format format_;
  double goal_;
  fit::FitRequest request_;
  Vector taylor_;
  std::vector<Sample> samples_;
  std::map<int, fit::Polynomial> fits_;  // by the number of free terms
};

}  // namespace

Vector fitted(Setting& setting, const PowerSeries& series) {
  Fitter fitter(setting, series);
  if (const auto allowed = setting.shortfall()) return fitter.coefficients(fitter.least_degree(*allowed));
  const int degree = setting.integer("degree", [&] { return fitter.least_degree(1); });
  setting.set_shortfall(std::max(1.0, fitter.shortfall(degree)));
  return fitter.coefficients(degree);
}

std::pair<Vector, Vector> fitted(Setting& setting, const PowerSeries& odd, const PowerSeries& even) {
  Fitter odd_fitter(setting, odd);
  Fitter even_fitter(setting, even);
  const int degree = setting.integer(
      "degree", [&] { return std::max(odd_fitter.least_degree(1), even_fitter.least_degree(1)); });
  return {odd_fitter.coefficients(degree), even_fitter.coefficients(degree)};
}

// A search builds thousands of kernels that ask for the same values.
Vector values_at(const std::string& function, const Vector& positions) {
  static fit::Memo<std::pair<std::string, Vector>, Vector> memo;
  const auto evaluate = [function, positions] {
    const exact::Expression expression = exact::parse_expression(function);
    Vector values = positions;
    for (double& value : values) value = approximate(expression, value, 64).to_double();
    return values;
  };
  return memo.find({function, positions}, evaluate).get();
}

}  // namespace ulplab::kernels
