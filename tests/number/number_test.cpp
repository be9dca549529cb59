#include <gmock/gmock.h>

#include <cmath>

#include "support/lab.h"
#include "support/operands.h"
#include "ulplab/number/value_text.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

TEST(Format, DecodesAsTheHostDoes) {
  std::mt19937 random(1);
  for (int i = 0; i < 20000; ++i) {
    const Bits bits = random_operand(Type::fp32, random);
    if (kFp32.is_nan(bits)) continue;
    ASSERT_EQ(kFp32.to_double(bits), std::bit_cast<float>(bits));
    ASSERT_EQ(kBf16.to_double(bits >> 16U), std::bit_cast<float>(bits & 0xffff0000));
  }
  EXPECT_EQ(kFp16.to_double(0x7bff), 65504);
  EXPECT_EQ(kFp16.to_double(0x8001), -0x1p-24);
  EXPECT_EQ(kFp16.to_double(0x3555), 0.333251953125);
}

TEST(Format, TakesTheCommonNamesOfADtype) {
  for (const char* name : {"fp16", "half", "float16", "FP16", "float16_t"})
    EXPECT_EQ(parse_dtype(name), Type::fp16);
  EXPECT_EQ(parse_dtype("bfloat16"), Type::bf16);
  EXPECT_EQ(parse_dtype("float"), Type::fp32);
  EXPECT_THAT(error_from([] { parse_dtype("i32"); }), HasSubstr("unknown dtype"));
}

TEST(Rounding, AgreesWithMpfrAroundValuesAndTiesInEveryMode) {
  std::mt19937 random(2);
  for (const Type type : kDtypes) {
    const Format format = format_of(type);
    std::vector<Bits> patterns = edge_operands(type);
    while (patterns.size() < 500) patterns.push_back(random_operand(type, random));
    for (const Bits bits : patterns) {
      const double value = format.to_double(bits);
      const double ulp = power_of_two(format.ulp_exponent(std::min(exponent_of(value), format.emax)));
      for (const double offset :
           {0.0, 0x1p-25, 0.25, 0.5 - 0x1p-25, 0.5, 0.5 + 0x1p-25, -0.5, -0x1p-25, 1e9}) {
        const double x = value + offset * ulp;
        for (const Rounding mode : kRoundings) {
          ASSERT_EQ(round_to(format, x, mode), round_with_mpfr(format, BigFloat(x), mode))
              << std::hexfloat << x << name_of(mode);
        }
      }
    }
  }
}

TEST(ValueText, ReadsEveryNotation) {
  EXPECT_EQ(parse_value(kFp16, "1.5"), 0x3e00);
  EXPECT_EQ(parse_value(kFp16, "0x1.8p+1"), 0x4200);
  EXPECT_EQ(parse_value(kFp16, "-0"), 0x8000);
  EXPECT_EQ(parse_value(kFp16, "-INF"), 0xfc00);
  EXPECT_EQ(parse_value(kFp16, "nan"), 0x7e00);
  EXPECT_EQ(parse_value(kFp16, "bits:0x7D01"), 0x7d01);
  EXPECT_EQ(parse_value(kFp32, "-1e-999999999999"), 0x80000000);
  EXPECT_EQ(parse_value(kFp32, "1e999999999999"), 0x7f800000);
}

TEST(ValueText, RoundsADecimalOnce) {
  // 1 + 2^-11 is a tie. The nearest double to a little more than that is the tie itself.
  EXPECT_EQ(parse_value(kFp16, "1.00048828125"), 0x3c00);
  EXPECT_EQ(parse_value(kFp16, "1.00048828125000000000000000000001"), 0x3c01);
  EXPECT_EQ(parse_value(kFp16, "-1.00146484374999999999999999999999"), 0xbc01);
}

TEST(ValueText, RefusesWhatItCannotKnow) {
  for (const char* text : {"", "1.5x", "one", "1,5", "bits:3c00", "bits:0x", "bits:0x13c00", "0x3c00"}) {
    EXPECT_NE(error_from([&] { parse_value(kFp16, text); }), "") << text;
  }
}

TEST(ValueText, ReadsBackWhatItPrints) {
  std::mt19937 random(3);
  for (const Type type : kDtypes) {
    const Format format = format_of(type);
    for (int i = 0; i < 2000; ++i) {
      const Bits bits = random_operand(type, random);
      if (format.is_nan(bits)) continue;
      ASSERT_EQ(parse_value(format, value_text(format, bits)), bits);
      ASSERT_EQ(parse_value(format, hex_float_text(format, bits)), bits);
    }
  }
  EXPECT_EQ(value_text(kFp16, 0x3d98), "1.3984375");
}

}  // namespace
}  // namespace ulplab::test
