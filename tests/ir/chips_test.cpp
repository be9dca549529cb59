// The instructions of Tenstorrent, Arm and x86, against their vendors' models, a processor and published
// results.

#include "support/chips.h"

#include <gmock/gmock.h>

#include <cstring>

#include "support/files.h"
#include "support/operands.h"
#include "support/programs.h"
#include "ulplab/exec/machine.h"

namespace ulplab::test {
namespace {

using Column = std::vector<Bits>;

Column column_of(const std::vector<std::map<std::string, std::string>>& rows, const std::string& name) {
  return mapped(rows,
                [&](const auto& row) { return static_cast<Bits>(std::stoul(row.at(name), nullptr, 16)); });
}

// The scalar semantics and each vector width must give `wanted`. With `any_nan`, a NaN may have any bits.
void expect_outputs(const meter::Candidate& candidate, const std::vector<Column>& inputs,
                    const Column& wanted, bool any_nan = false) {
  const auto expect_same = [&](const Column& got, std::string_view path) {
    const auto same = [&](Bits a, Bits b) { return any_nan ? kFp32.same_or_both_nan(a, b) : a == b; };
    const size_t i = std::ranges::mismatch(got, wanted, same).in1 - got.begin();
    if (i < got.size())
      FAIL() << path << std::hex << " at " << inputs[0][i] << ", " << inputs[1][i] << ": " << got[i]
             << ", not " << wanted[i];
  };
  Columns columns{};
  std::ranges::copy(inputs, columns.begin());
  Column got(wanted.size());
  for (size_t i = 0; i < got.size(); ++i)
    got[i] = output_at(candidate, {inputs[0][i], inputs[1][i], inputs.back()[i]});
  expect_same(got, "scalar");
  on_every_simd_target([&] {
    exec::Machine(candidate.lowered()).run(columns, got);
    expect_same(got, "vector");
  });
}

TEST(Tenstorrent, TheMultiplyAddIsThatOfTheVendorsModel) {
  const std::string bytes = contents_of(source_path("data/vectors/tt_sfpmad.bin"));
  std::vector<Column> columns(5, Column(bytes.size() / 20));
  ASSERT_EQ(columns[0].size(), 18690);
  for (size_t i = 0; i < bytes.size() / 4; ++i) std::memcpy(&columns[i % 5][i / 5], &bytes[4 * i], 4);
  for (const size_t chip : {0, 1}) {
    SCOPED_TRACE(kTenstorrent.at(chip));
    expect_outputs(written_for(kTenstorrent.at(chip), "kernel k(a, b, c) ~ a * b + c\nreturn mad(a, b, c)\n"),
                   {columns[0], columns[1], columns[2]}, columns[3 + chip]);
  }
}

TEST(Tenstorrent, EveryOtherOperationIsThatOfTheVendorsSimulator) {
  const std::map<std::string, std::string> spelled = {
      {"round_bf16", "fp32(bf16(x, round))"},
      {"to_u8", "from_bits(to_u8(x))"},
      {"to_s8", "from_bits(to_s8(x))"},
      {"to_u16", "from_bits(to_u16(x))"},
      {"to_s16", "from_bits(to_s16(x))"},
      {"cast_to_fp32", "from_sign_magnitude(bits(x))"},
      {"abs", "abs(x)"},
      {"exexp", "from_bits(exexp(x))"},
      {"exman", "from_bits(exman(x))"},
      {"setexp", "setexp(x, bits(y))"},
      {"min", "min(x, y)"},
      {"max", "max(x, y)"},
      {"lut8", "copysign(lut8(x, 0x1.dp-1, 0x1.8p0, 0x1.8p-4, 0x1.ap-1, 0, 1), x)"},
      {"lut16",
       "lut16(x, 0x1.ec8p-1, 0, 0x1.27p-1, 0x1.8bp-3, 0x1.26p-2, 0x1.ed8p-2, 0x1.8bp-4, 0x1.894p-1, "
       "0x1.4p-5, 0x1.c4p-1, 0, 1)"},
      {"arecip", "rec(x)"}};
  for (const std::string chip : {"wormhole", "blackhole"}) {
    const auto rows = csv_rows("data/vectors/tt_ops_" + chip + ".csv");
    const std::vector<Column> inputs = {column_of(rows, "x"), column_of(rows, "y")};
    for (const auto& [name, first] : rows.at(0)) {
      if (name == "x" || name == "y") continue;
      SCOPED_TRACE(fmt::format("{} on {}", name, chip));
      const Column wanted = column_of(rows, name);
      if (name == "addexp") {
        for (size_t i = 0; i < wanted.size(); ++i)
          ASSERT_EQ(
              output_at(of_two_inputs("tt-" + chip, fmt::format("return addexp(x, {})", inputs[1][i] % 256)),
                        {inputs[0][i]}),
              wanted[i]);
      } else if (name.starts_with("store_")) {
        meter::KernelOptions options = options_for(Type::fp32, "tt-" + chip);
        options.out_dtype = parse_type(name.substr(6));
        const std::string text = fmt::format("kernel k(x, y) ~ x\nreturn {}(x, trunc)\n", name.substr(6));
        expect_outputs(request::prepare_source(text, {"k.ulp", {}}, options).at(0), inputs, wanted);
      } else {
        expect_outputs(of_two_inputs("tt-" + chip, "return " + spelled.at(name)), inputs, wanted);
      }
    }
  }
}

constexpr const char* kWormholeReciprocal = R"(kernel k(x) ~ 1 / x
y = mad(mad(0.3232325017452239990234375, -x, 1.4545459747314453125), -x, 2.121212482452392578125)
repeat 2 { y = mad(y, mad(-x, y, 1), y) }
return y
)";

constexpr const char* kBlackholeReciprocal = R"(kernel k(x) ~ 1 / x
y = rec(x)
e = mad(-x, y, 1)
t = min(mad(mad(e, e, e), e, e), 1)
return mad(t, y, y)
)";

score::Peak worst_of(std::string_view target, const std::string& text, const std::string& range) {
  return measure(written_for(target, text), {.ranges = {range}}, {}).accuracy.peaks[score::kUlp];
}

TEST(Tenstorrent, GivesThePublishedErrors) {
  const score::Peak wormhole = worst_of("tt-wormhole", kWormholeReciprocal, "1:2");
  EXPECT_NEAR(wormhole.error, 0.8917, 5e-5);
  EXPECT_EQ(wormhole.input[0], 0x3f802a47);
  const score::Peak flushing = worst_of("tt-blackhole", kBlackholeReciprocal, "0x1p119:0x1.fffffep119");
  EXPECT_NEAR(flushing.error, 90173.6, 0.05);
  EXPECT_EQ(flushing.input[0], 0x7b050000);
  EXPECT_NEAR(worst_of("tt-blackhole", kBlackholeReciprocal, "1:2").error, 0.7427, 5e-5);
  EXPECT_NEAR(worst_of("arm-neoverse-v2", kWormholeReciprocal, "1:2").error, 0.6720, 5e-5);
}

TEST(Tenstorrent, ComparesPatternsOrADifference) {
  const auto holds = [](const char* chip, const std::string& test, Bits x, Bits y = 0) {
    return output_at(of_two_inputs(chip, "return select(" + test + ", 1, 0)"), {x, y}) != 0;
  };
  for (const char* chip : kTenstorrent) {
    EXPECT_TRUE(holds(chip, "x < 0", 0x80000000));
    EXPECT_TRUE(holds(chip, "x < 0", 0xffc00000));
    EXPECT_FALSE(holds(chip, "x == 0", 0x80000000));
    EXPECT_TRUE(holds(chip, "x == y", 0x7fc00000, 0x7fc00000));
    EXPECT_TRUE(holds(chip, "x <= y", 0x40000000, 0x40000000));
  }
  // The difference of these two is subnormal.
  EXPECT_FALSE(holds("tt-wormhole", "x < y", 0x00800000, 0x00800001));
  EXPECT_TRUE(holds("tt-blackhole", "x < y", 0x00800000, 0x00800001));
}

TEST(Tenstorrent, WhatItMakesOfSimplerInstructionsHasIeeeBits) {
  std::mt19937 random(3);
  auto [x, y] = operand_pairs(Type::fp32, 6000, random);
  for (size_t i = 3000; i < x.size(); ++i)
    x[i] = round_to(kFp32, (static_cast<double>(random() % 4096) - 2048) / 8);
  std::ranges::replace_if(
      x, [](Bits bits) { return kFp32.is_subnormal(bits); }, 0);
  for (const char* chip : kTenstorrent) {
    for (const std::string value :
         {"rint(x)", "floor(x)", "rint(x, ceil)", "rint(x, trunc)", "rint(x, round)", "fp32(bits(x))",
          "from_bits(bits(x) >> 7)", "from_bits(-bits(x))"}) {
      SCOPED_TRACE(fmt::format("{} on {}", value, chip));
      const meter::Candidate ieee = of_two_inputs("arm-neoverse-v2", "return " + value);
      expect_outputs(of_two_inputs(chip, "return " + value), {x, y},
                     mapped(x, [&](Bits bits) { return output_at(ieee, {bits}); }), true);
    }
  }
}

// The target file gives the conversion's cycles as a count, which this holds to a routine that does the
// work.
TEST(Tenstorrent, RoundingToBf16CostsWhatARoutineDoes) {
  const meter::Candidate routine = written_for("tt-wormhole", R"(kernel k(x) ~ x
rounded = from_bits(bits(x) + 0x7fff + (shr(bits(x), 16) & 1))
return fp32(bf16(select(bits(copysign(x, 0)) > 0x7f800000, nan, rounded), trunc))
)");
  const meter::Candidate listed = written_for("tt-wormhole", "kernel k(x) ~ x\nreturn fp32(bf16(x))\n");
  std::mt19937 random(4);
  const auto pairs = operand_pairs(Type::fp32, 4000, random);
  for (const Bits x : pairs[0]) ASSERT_EQ(output_at(routine, {x}), output_at(listed, {x})) << std::hex << x;
  EXPECT_EQ(listed.cost()->iteration->cycles, routine.cost()->iteration->cycles);
}

TEST(X86, GivesWhatAZen5Gave) {
  const std::map<std::string, std::string> spelled = {
      {"rec", "rec(x)"},          {"rsq", "rsq(x)"},
      {"scalef", "scalef(x, y)"}, {"getexp", "getexp(x)"},
      {"getmant", "getmant(x)"},  {"min", "min(x, y)"},
      {"max", "max(x, y)"},       {"to_i32", "from_bits(i32(x))"}};
  const auto rows = csv_rows("data/vectors/x86_ops.csv");
  ASSERT_EQ(rows.at(0).size(), spelled.size() + 2);
  for (const auto& [name, value] : spelled) {
    SCOPED_TRACE(name);
    expect_outputs(of_two_inputs("x86-avx512", "return " + value),
                   {column_of(rows, "x"), column_of(rows, "y")}, column_of(rows, name), name != "to_i32");
  }
}

TEST(Arm, HasItsOwnSpecialCases) {
  const auto at = [](const std::string& value, double x, double y) {
    return kFp32.to_double(output_at(of_two_inputs("arm-neoverse-v2", "return " + value),
                                     {round_to(kFp32, x), round_to(kFp32, y)}));
  };
  EXPECT_EQ(at("newton(x, y)", 0, exact::kInfinity), 2);
  EXPECT_EQ(at("newton_rsq(x, y)", exact::kInfinity, 0), 1.5);
  EXPECT_EQ(at("newton_rsq(x, y)", -0x1p127, 2), 0x1p127);
  EXPECT_EQ(at("fexpa(i32(x))", 130 * 64 + 32, 0), 8 * double{1.41421356F});
  EXPECT_EQ(at("ldexp(x, i32(y))", 0x1.8p127, -276), 0x1p-148);
  EXPECT_EQ(at("fmin(x, y)", NAN, 3), 3);
  EXPECT_THAT(at("min(x, y)", NAN, 3), testing::IsNan());
}

// Each instruction of each chip, in each type and mode that it lists.
TEST(Chips, TheVectorPathGivesTheScalarBits) {
  std::mt19937 random(5);
  const Words values = split(
      "x + y;x - y;x * y;x / y;mad(x, y, x * -y);mad(-x, y, 1);mad(x, 0x1p-100, -y);-x;abs(x);copysign(x, "
      "y);min(x, y);"
      "max(x, y);min(x, 2);max(-0.0, x);fmin(x, y);fmax(x, y);rec(x);rsq(x);newton(x, y);newton_rsq(x, "
      "y);sqrt(x);exp(x);"
      "ln(x);fexpa(bits(x));ldexp(x, bits(y));ldexp(x, bits(y) >> 9);scalef(x, y);getexp(x);getmant(x);"
      "setman(x, bits(y));addexp(x, -3);floor(x);from_bits(i32(x, floor));select(x < y, x, y);select(x >= y, "
      "x, y);"
      "select(x != y, x, 1);select(bits(x) < bits(y), x, y);fp32(fp16(x));fp32(bf16(x));fp32(fp16(x, trunc), "
      "trunc)",
      ";");
  int tried = 0;
  for (const char* chip : kScheduledChips) {
    for (const Type dtype : {Type::fp32, Type::fp16}) {
      const auto [x, y] = operand_pairs(dtype, 3000, random);
      for (const std::string& value : values) {
        SCOPED_TRACE(fmt::format("{} in {} on {}", value, name_of(dtype), chip));
        std::optional<meter::Candidate> candidate;
        if (!error_from([&] { candidate = of_two_inputs(chip, "return " + value, dtype); }).empty()) continue;
        ++tried;
        Column wanted(x.size());
        for (size_t i = 0; i < x.size(); ++i) wanted[i] = output_at(*candidate, {x[i], y[i]});
        expect_outputs(*candidate, {x, y}, wanted);
      }
    }
  }
  EXPECT_GT(tried, 200);
}

// Whole blocks of neighbouring inputs take short cuts that a jumble of operands never does.
TEST(Tenstorrent, NeighbouringInputsGiveTheScalarBits) {
  for (const char* chip : kTenstorrent) {
    const meter::Candidate candidate =
        of_two_inputs(chip, "return from_bits(bits(mad(x, 0x1.fffffep0, y)) + bits(min(x, 8) * 3))");
    std::vector<Column> inputs(2);
    for (Bits field = 1; field <= 512; field += field > 90 && field < 110 ? 1 : 13) {
      for (Bits i = 0; i < exec::kBlockLanes; ++i) {
        inputs[0].push_back((field << 23U) - 1 - i);
        inputs[1].push_back(kFp32.sign_bit() | (kFp32.one() + i % 2));
      }
    }
    Column wanted(inputs[0].size());
    for (size_t i = 0; i < wanted.size(); ++i) wanted[i] = output_at(candidate, {inputs[0][i], inputs[1][i]});
    expect_outputs(candidate, inputs, wanted);
  }
}

TEST(Chips, WhatOneLacksIsRefusedByName) {
  const auto error = [](const char* chip, const std::string& value) {
    return error_from([&] { of_two_inputs(chip, "return " + value); });
  };
  using testing::HasSubstr;
  EXPECT_THAT(error("tt-wormhole", "rec(x)"),
              HasSubstr("tt-wormhole has no fp32 reciprocal (Reciprocal); lib.recip(x)"));
  EXPECT_THAT(error("tt-blackhole", "fp32(i32(x))"), HasSubstr("has no Cast from fp32 to i32"));
  EXPECT_THAT(error("tt-blackhole", "from_bits(bits(x) * bits(y))"), HasSubstr("has no i32 multiply"));
  EXPECT_THAT(error("x86-avx512", "fexpa(bits(x))"),
              HasSubstr("x86-avx512 has no i32 table of powers of two"));
  EXPECT_THAT(error("ascend-910b", "scalef(x, y)"), HasSubstr("ascend-910b has no fp32 scaling by a float"));
  EXPECT_THAT(error("arm-neoverse-v2", "ldexp(x, y)"),
              HasSubstr("the second argument of ldexp is an i32, not fp32"));
  EXPECT_THAT(error("tt-wormhole", "lut8(x, 0.3, 0, 0, 0, 0, 1)"),
              HasSubstr("the nearest that it can is 0.296875"));
  EXPECT_THAT(error("tt-wormhole", "lut16(x, 1, 0)"), HasSubstr("for each of its 6 pieces"));
}

}  // namespace
}  // namespace ulplab::test
