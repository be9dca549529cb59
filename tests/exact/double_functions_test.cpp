// The screen's own functions against MPFR.

#include <cmath>
#include <random>

#include "support/lab.h"
#include "ulplab/exact/double_numbers.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/exact/special_functions.h"

namespace ulplab::test {
namespace {

const std::vector<double> kSpecialDoubles = {0.0, -0.0, 1,    -1,     2,      -2,       3,         -3,
                                             0.5, -0.5, 0.25, 5e-324, -1e308, HUGE_VAL, -HUGE_VAL, NAN};

// Of any size, of a modest size, or close to a number where the method changes or the result cancels.
double seeded_double(std::mt19937_64& random) {
  constexpr std::array kSeams = {1.0,    0.5,      0.75, 1.5,      8.0,    36.0, 0x1p28,
                                 0x1p-7, 1.0 / 64, M_PI, M_PI / 2, 709.78, 745.0};
  const double digits = std::uniform_real_distribution(1.0, 2.0)(random) * (random() % 2 == 0 ? 1 : -1);
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  switch (random() % 4) {
    case 0: return std::ldexp(digits, between(-1074, 1023));
    case 1:
      return std::copysign(kSeams.at(random() % kSeams.size()) * (1 + std::ldexp(digits, between(-53, -3))),
                           between(-1, 0));
    default: return std::ldexp(digits, between(-10, 9));
  }
}

testing::AssertionResult is_close(double value, const BigFloat& exact) {
  const double nearest = exact.to_double();
  BigFloat gap(0, 64);
  mpfr_sub_d(gap.get(), exact.get(), value, MPFR_RNDA);
  const bool close = std::isnan(nearest)
                         ? std::isnan(value)
                         : std::signbit(value) == std::signbit(nearest) &&
                               (value == nearest || abs(gap) <= exact::double_error(nearest)) &&
                               std::isinf(value) == std::isinf(nearest);
  return close ? testing::AssertionSuccess()
               : testing::AssertionFailure() << testing::PrintToString(value) << " for " << nearest;
}

TEST(DoubleFunctions, AreWithinTheirBoundOfMpfr) {
  std::mt19937_64 random(1);
  for (const exact::RealFunction& f : exact::real_functions()) {
    if (f.special != nullptr) continue;
    std::vector<double> inputs = kSpecialDoubles;
    // The double that is nearest to a multiple of pi/2.
    inputs.push_back(std::ldexp(6381956970095103.0, 797));
    while (inputs.size() < 6000) inputs.push_back(seeded_double(random));
    for (const double x : inputs) {
      BigFloat exact(0, 90);
      f.mpfr(exact.get(), BigFloat(x).get(), MPFR_RNDN);
      ASSERT_TRUE(is_close(f.in_doubles(x), exact)) << f.name << " at " << x;
    }
  }
}

TEST(DoubleFunctions, OfTwoOperandsAreToo) {
  std::mt19937_64 random(2);
  std::vector<std::pair<double, double>> inputs;
  for (const double x : kSpecialDoubles) {
    for (const double y : kSpecialDoubles) inputs.emplace_back(x, y);
  }
  while (inputs.size() < 20000) {
    const double x = seeded_double(random);
    // A power that is near the ends of the doubles needs every bit of the logarithm.
    inputs.emplace_back(
        x, inputs.size() % 2 == 0 ? seeded_double(random) : std::round(600 / std::log(std::abs(x))));
  }
  for (const exact::RealFunction2& f : exact::real_functions2()) {
    for (const auto& [x, y] : inputs) {
      BigFloat exact(0, 90);
      f.mpfr(exact.get(), BigFloat(x).get(), BigFloat(y).get(), MPFR_RNDN);
      ASSERT_TRUE(is_close(f.in_doubles(x, y), exact)) << f.name << " at " << x << ", " << y;
    }
  }
}

TEST(SpecialFunctions, TheAsymptoticSeriesHoldMpfrsValue) {
  std::mt19937_64 random(3);
  for (const exact::RealFunction& f : exact::real_functions()) {
    if (f.special == nullptr || f.special->far_out == nullptr) continue;
    int known = 0;
    for (int i = 0; i < 300; ++i) {
      const double size =
          std::ldexp(std::uniform_real_distribution(1.0, 2.0)(random), 5 + i % (i % 3 == 0 ? 120 : 12));
      const double x =
          static_cast<float>(f.name[0] == 'y' || (f.name[0] == 'j' && i % 2 == 0) ? size : -size);
      const exact::Interval<double> bounds = f.special->far_out(x);
      if (bounds.is_unknown()) continue;
      ++known;
      BigFloat exact(0, 90);
      f.mpfr(exact.get(), BigFloat(x).get(), MPFR_RNDN);
      ASSERT_TRUE(isnan(exact) ? bounds.is_nan() : exact >= bounds.lo && exact <= bounds.hi)
          << f.name << " at " << x;
    }
    EXPECT_GT(known, 100) << f.name;
  }
}

// The models are so long that their error is nearly all the bound on the derivative.
TEST(SpecialFunctions, AModelHoldsMpfrsValueAtEverySize) {
  std::mt19937_64 random(4);
  for (const exact::RealFunction& f : exact::real_functions()) {
    if (f.special == nullptr) continue;
    int known = 0;
    for (int i = 0; i < 90; ++i) {
      const int exponent =
          i % 3 == 0 ? static_cast<int>(random() % 240) - 140 : static_cast<int>(random() % 8) - 2;
      const double centre = std::ldexp(1 + random() % 1024 / 1024.0, exponent) * (i % 2 == 0 ? 1 : -1);
      const double radius = std::ldexp(1.0, exponent - 4 - i % 5);
      const exact::TaylorModel model = f.model(exact::TaylorModel::line(centre, radius));
      if (!model.known()) continue;
      ++known;
      for (const double t : {-1.0, -0.625, 0.25, 0.875, 1.0}) {
        const double exact = exact::doubles::from_mpfr(f.mpfr, centre + radius * t);
        double value = 0;
        for (int k = exact::TaylorModel::kDegree; k >= 0; --k) value = value * t + model.c.at(k);
        ASSERT_NEAR(value, exact, model.error + (std::abs(exact) + model.radius()) * 0x1p-51)
            << f.name << " around " << centre;
      }
    }
    EXPECT_GT(known, 20) << f.name;
  }
}

}  // namespace
}  // namespace ulplab::test
