// The conversions at a kernel's inputs and at its result, on targets that lack some of them.

#include <gmock/gmock.h>

#include <cmath>

#include "language/kernel_text.h"
#include "ulplab/base/text.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

meter::Candidate converting(const std::string& body, Type dtype, Type result,
                            std::string_view target = target::kDefaultTarget, lower::Modes modes = {}) {
  meter::KernelOptions options = options_for(dtype, target);
  options.out_dtype = result;
  options.modes = modes;
  return prepare_text("kernel k(x) ~ x\n" + body, options).at(0);
}

std::vector<double> values_at(const meter::Candidate& candidate, const std::vector<double>& numbers) {
  const std::vector<Bits> x =
      mapped(numbers, [&](double number) { return round_to(format_of(candidate.options.dtype), number); });
  std::vector<Bits> got(x.size());
  candidate.runners()()({x}, got);
  return mapped(got, [&](Bits bits) { return format_of(candidate.options.result_type()).to_double(bits); });
}

TEST(Conversion, EveryRouteOfEveryTargetRoundsAsOneCastWould) {
  int refused = 0;
  for (const char* target : {"ascend-910b", "ascend-310p", "ascend-950", "textbook"}) {
    for (const Type dtype : input_types()) {
      for (const Type result : result_types()) {
        const bool has_fp8 =
            std::string_view(target) == "ascend-950" || std::string_view(target) == "textbook";
        const auto lacks = [&](Type type) {
          return (is_byte(type) && is_float(type) && !has_fp8) ||
                 (type == Type::bf16 && std::string_view(target) == "ascend-310p");
        };
        if (lacks(dtype) || lacks(result)) {
          if (dtype != result)
            refused += error_from([&] {
                         converting("return x", dtype, result, target);
                       }).find("has no Cast") != std::string::npos
                           ? 1
                           : 0;
          continue;
        }
        const meter::Candidate candidate = converting("return x", dtype, result, target);
        const Bits count = std::min(1U << 16U, ~Bits{0} >> (32 - width_of(dtype)));
        const std::vector<Bits> got = outputs_of(candidate, std::bit_ceil(count));
        const std::vector<Bits> x = outputs_of(kernel_with("return x", dtype, "textbook"), got.size());
        const ir::Semantics direct{{ir::Op::cast, result, dtype, 0, nearest_mode(format_of(result))}};
        for (size_t i = 0; i < x.size(); ++i) {
          if (!format_of(result).same_or_both_nan(got[i], apply(direct, x[i])))
            FAIL() << target << ": " << name_of(dtype) << " " << std::hex << x[i] << " to "
                   << name_of(result);
        }
      }
    }
  }
  // Of the 54 pairs of different types, 36 have an 8-bit float, and 8 more have bf16.
  EXPECT_EQ(refused, 36 + 36 + 8);
}

TEST(Conversion, ToAnIntegerDoesTheRoundingBeforeIt) {
  for (const char* target : {"ascend-910b", "ascend-310p", "ascend-950", "textbook"}) {
    for (const Type dtype : {Type::fp16, Type::fp32}) {
      EXPECT_THAT(values_at(converting("return rint(x, round)", dtype, Type::i8, target),
                            {2.5, -2.5, 0.499, 1e4, -INFINITY, NAN}),
                  ElementsAre(3, -3, 0, 127, -128, 0))
          << target;
    }
  }
  // Through fp16, this input would be a subnormal, and be flushed.
  EXPECT_THAT(
      values_at(converting("return floor(x)", Type::fp32, Type::i8, "ascend-910b", {.ftz = true}), {-1e-6}),
      ElementsAre(-1));
}

TEST(Conversion, AComparisonIsABoolAndSoIsAnyNumber) {
  for (const char* target : {"ascend-910b", "ascend-950", "textbook"}) {
    EXPECT_THAT(values_at(converting("return x > 0", Type::fp32, Type::boolean, target), {1e-40, 0, -1, NAN}),
                ElementsAre(1, 0, 0, 0));
    EXPECT_THAT(values_at(converting("return x", Type::fp32, Type::boolean, target), {1e-40, -0.0, 256, NAN}),
                ElementsAre(1, 0, 1, 1));
    EXPECT_THAT(values_at(converting("return fp32(bool(x)) + 1", Type::fp32, Type::fp32, target), {0, 5}),
                ElementsAre(1, 2));
  }
  EXPECT_THAT(values_at(converting("return x > 0", Type::fp32, Type::i8), {2, -2}), ElementsAre(1, 0));
}

TEST(Conversion, OfE4m3OverflowsToNanUnlessTheUnitSaturates) {
  const auto cast = [](bool saturates) {
    return values_at(converting("return x", Type::fp16, Type::e4m3, "ascend-950", {.saturate = saturates}),
                     {464, 465, -INFINITY, NAN});
  };
  EXPECT_THAT(cast(false), ElementsAre(448, testing::IsNan(), testing::IsNan(), testing::IsNan()));
  EXPECT_THAT(cast(true), ElementsAre(448, 448, -448, 0));
}

TEST(Conversion, ThatIsWrittenAndMissingIsRefusedWithTheWayOut) {
  const auto refusal = [](const std::string& body, Type dtype, Type result, const char* target) {
    return error_from([&] { converting(body, dtype, result, target); });
  };
  EXPECT_THAT(refusal("return x", Type::fp32, Type::e4m3, "ascend-910b"),
              HasSubstr("ascend-910b has no Cast from fp32 to e4m3; use other types, or a target that has "
                        "it: ascend-950, textbook"));
  EXPECT_THAT(refusal("return e4m3(x)", Type::fp16, Type::e4m3, "ascend-950"),
              HasSubstr("e4m3(fp32(x)) gives the same bits"));
  EXPECT_THAT(refusal("return int8(x, round)", Type::fp32, Type::i8, "ascend-910b"),
              HasSubstr("int8(fp16(x, odd), round) gives the same bits"));
  EXPECT_THAT(refusal("return hif8(x, rint)", Type::fp32, Type::hif8, "ascend-950"),
              HasSubstr("in mode rint; it has round"));
  EXPECT_THAT(refusal("return e4m3(x) * 2", Type::fp32, Type::e4m3, "textbook"),
              HasSubstr("there is no e4m3 multiply"));
  EXPECT_THAT(refusal("return int8(x)", Type::fp16, Type::fp16, "textbook"),
              HasSubstr(R"(out_dtype = "int8")"));
}

TEST(Conversion, APrintedKernelKeepsItsBits) {
  for (const auto& [body, result] :
       std::vector<std::pair<std::string, Type>>{{"return x * 3", Type::hif8},
                                                 {"return hif8(x, rint)", Type::hif8},
                                                 {"return x < 2", Type::boolean},
                                                 {"return from_bits(bits(e5m2(x)) & 0x7f, e5m2)", Type::e5m2},
                                                 {"return 200", Type::u8},
                                                 {"return int32(x, ceil)", Type::i32}}) {
    const meter::Candidate candidate = converting(body, Type::fp16, result, "textbook");
    const meter::Candidate again =
        prepare_text(join(*written_out(candidate).lines, "\n"), candidate.options).at(0);
    EXPECT_EQ(outputs_of(again), outputs_of(candidate)) << body;
    EXPECT_EQ(again.cost()->cycles, candidate.cost()->cycles) << body;
  }
}

// exp(12) overflows fp16, and exp(2^-10) needs more than its 11 bits.
TEST(Conversion, ABuiltInIsSizedForAResultThatIsWiderThanItsInput) {
  meter::KernelOptions options = options_for(Type::fp16);
  options.out_dtype = Type::fp32;
  const std::vector<double> got = values_at(request::prepare_one("exp", options), {12, 0x1p-10});
  EXPECT_NEAR(got[0] / std::exp(12), 1, 0x1p-22);
  EXPECT_NEAR(got[1], std::exp(0x1p-10), 0x1p-22);
  EXPECT_THAT(values_at(candidate_of("sqrt", Type::e4m3, "ascend-950"), {2, 448}), ElementsAre(1.375, 22));
}

}  // namespace
}  // namespace ulplab::test
