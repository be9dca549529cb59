// The type table, and formats that have no fast path, against values worked out from their definitions.

#include <gmock/gmock.h>

#include <cmath>

#include "ulplab/ir/seed_table.h"
#include "ulplab/number/rounding.h"
#include "ulplab/number/value_text.h"

namespace ulplab::test {
namespace {

struct OtherFormat {
  Format format;
  double largest;
};

// OCP's e5m2 and e4m3, and a 16-bit format with six exponent bits.
constexpr std::array kOtherFormats = {OtherFormat{{8, 3, 15}, 57344}, OtherFormat{{8, 4, 8, 7, false}, 448},
                                      OtherFormat{{16, 10, 31}, 0x1.ff8p31}};

// The values from zero to the largest, by counting up in steps that double with each binade.
std::vector<double> values_of(const OtherFormat& other) {
  std::vector<double> values = {0};
  double step = std::ldexp(1, 2 - other.format.bias - other.format.precision);
  while (values.back() < other.largest) {
    if (values.back() >= std::ldexp(step, other.format.precision)) step *= 2;
    values.push_back(values.back() + step);
  }
  return values;
}

TEST(TypeTable, EveryNameOfATypeLeadsToIt) {
  for (const Type type : stored_types()) {
    for (const std::string_view name : {info(type).name, info(type).numpy, info(type).cpp})
      EXPECT_EQ(parse_type(name), type) << name;
  }
  for (const char* name : {"f32", "single", "binary32"}) EXPECT_EQ(parse_type(name), Type::fp32);
  for (const char* name : {"", "mask", "f16 binary16"}) EXPECT_ANY_THROW(parse_type(name)) << name;
  EXPECT_EQ(type_choices({Type::fp16, Type::bf16, Type::fp32}), "fp16, bf16 or fp32");
  EXPECT_EQ(type_choices({Type::fp32}), "fp32");
}

TEST(OtherFormats, DecodeAndPrintEveryPattern) {
  for (const OtherFormat& other : kOtherFormats) {
    const Format format = other.format;
    const std::vector<double> values = values_of(other);
    ASSERT_EQ(format.max_finite(), values.size() - 1);
    ASSERT_EQ(values[format.one()], 1);
    for (Bits x = 0; x < values.size(); ++x) {
      ASSERT_EQ(format.to_double(x | format.sign_bit()), -values[x]);
      ASSERT_TRUE(format.is_finite(x) && !format.is_inf(x) && !format.is_nan(x));
      ASSERT_EQ(parse_value(format, value_text(format, x)), x);
    }
    for (Bits x = values.size(); x < format.sign_bit(); ++x) {
      const bool infinite = format.has_infinity && x == values.size();
      ASSERT_TRUE(infinite ? std::isinf(format.to_double(x)) : std::isnan(format.to_double(x)));
      ASSERT_TRUE(format.is_inf(x) == infinite && format.is_nan(x) != infinite && !format.is_finite(x));
    }
  }
}

TEST(OtherFormats, RoundBetweenEveryPairOfNeighbours) {
  for (const OtherFormat& other : kOtherFormats) {
    const Format format = other.format;
    const std::vector<double> values = values_of(other);
    for (Bits x = 0; x + 1 < values.size(); ++x) {
      const double tie = (values[x] + values[x + 1]) / 2;
      ASSERT_EQ(round_to(format, std::nextafter(tie, 0)), x);
      ASSERT_EQ(round_to(format, tie), x + x % 2);
      ASSERT_EQ(round_to(format, std::nextafter(tie, 2 * tie)), x + 1);
      ASSERT_EQ(round_to(format, tie, Rounding::trunc), x);
      ASSERT_EQ(round_to(format, tie, Rounding::odd), x | 1U);
      ASSERT_EQ(round_to(format, -tie, Rounding::floor), (x + 1) | format.sign_bit());
    }
    const Bits overflow = values.size() - (format.has_infinity ? 0 : 1);
    for (const double factor : {1.07, 1.1, 4.0, HUGE_VAL})
      EXPECT_EQ(round_to(format, other.largest * factor, Rounding::ceil), overflow);
    EXPECT_TRUE(std::isnan(format.to_double(round_to(format, NAN))));
  }
}

TEST(OtherFormats, TakeAnEstimateInTheirOwnPrecision) {
  // 1/3 is 1.0101... times 2^-2.
  const std::array thirds = {0x1.4p-2, 0x1.6p-2, 0x1.558p-2};
  for (size_t i = 0; i < thirds.size(); ++i) {
    const Format format = kOtherFormats.at(i).format;
    EXPECT_EQ(format.to_double(estimate(ir::Op::rec, {16, 23}, format, round_to(format, 3))), thirds.at(i));
  }
}

}  // namespace
}  // namespace ulplab::test
