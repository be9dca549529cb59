#include "ulplab/explain/explain.h"

#include <gmock/gmock.h>

#include <cmath>

#include "kernels/recipe_helpers.h"
#include "language/kernel_text.h"
#include "support/json.h"
#include "support/programs.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/report/explain_report.h"

namespace ulplab::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The body starts on line 2, and "; " starts a new line.
meter::Candidate kernel_for(const std::string& function, const std::string& body,
                            const meter::KernelOptions& options) {
  return prepare_text(fmt::format("kernel k(x) ~ {}\n{}", function, join(split(body, "; "), "\n")), options)
      .at(0);
}

explain::Explanation explain_at(const meter::Candidate& candidate, std::string_view x,
                                bool at_bounds = false) {
  return explain::explain(candidate, parse_input(candidate, x), at_bounds);
}

// "overflow at 3", or "none".
std::string loss_in(const meter::Candidate& candidate, std::string_view x) {
  const explain::Explanation explanation = explain_at(candidate, x);
  EXPECT_THAT(report_explain(std::array{report::Explained{candidate, explanation}}, {}),
              HasSubstr(explanation.loss ? "The result is lost at" : "step loses the result"));
  if (!explanation.loss) return "none";
  const lower::Step& step = candidate.lowered().steps[explanation.loss->step];
  return fmt::format("{} at {}", name_of(explanation.loss->kind), candidate.source->places[step.origin].line);
}

TEST(Explain, TheMethodErrorOfNewtonIsTheSquareOfTheSeeds) {
  // The table gives 1 - 2^-9 at 1, and one exact step gives 1 - 2^-18. Above 1 a ULP is 2^-23, or 2^-10.
  const explain::Explanation wide = explain_at(candidate_of("recip:steps=1,guard=off", Type::fp32), "1");
  EXPECT_EQ(wide.method, -32);
  EXPECT_EQ(wide.rounding, 0);
  const explain::Explanation narrow = explain_at(candidate_of("recip:steps=1,guard=off", Type::fp16), "1");
  EXPECT_EQ(narrow.method, -0x1p-8);
  EXPECT_EQ(narrow.rounding, 0x1p-8);
  EXPECT_EQ(narrow.total, 0);
}

TEST(Explain, TheMethodErrorOfAPolynomialIsItsRemainder) {
  const explain::Explanation taylor =
      explain_at(kernel_for("exp", "return poly(x, 1, 1, 0.5)", options_for(Type::fp16)), "0.3");
  const double x = 1229.0 / 4096;
  EXPECT_NEAR(taylor.method, (1 + x + x * x / 2 - std::exp(x)) * 1024, 1e-9);
  EXPECT_FALSE(taylor.loss);
}

TEST(Explain, AStepsRoundingIsInUlpOfItsOwnType) {
  // 1 + 2^-12 is a quarter of the way to fp16's next value, and 2^11 steps of fp32 above 1.
  const meter::Candidate candidate = kernel_for("x", "return fp16(x)", options_for(Type::fp32));
  const explain::Explanation explanation = explain_at(candidate, "0x1.001p0");
  EXPECT_EQ(explanation.steps.at(1).rounding, -0.25);
  EXPECT_EQ(explanation.steps.at(1).effect, -2048);
}

TEST(Explain, RoundingOnPurposeIsMethodAndBitsLoseNothing) {
  const meter::KernelOptions options = options_for(Type::fp32);
  const explain::Explanation shifted =
      explain_at(kernel_for("x", "return (x + 0x1.8p23) - 0x1.8p23", options), "2.25");
  EXPECT_EQ(shifted.method_result, 2);
  EXPECT_EQ(shifted.rounding, 0);
  EXPECT_EQ(explain_at(kernel_for("x", "return (x + 1e7) - 1e7", options), "2.25").method, 0);
  const meter::Candidate scaled =
      kernel_for("-4 * x / 3", "return from_bits(bits(x / 3) + (2 << 23) | 0x80000000)", options);
  EXPECT_NEAR(explain_at(scaled, "1").method, 0, 1e-12);
  EXPECT_NEAR(explain_at(scaled, "1").rounding, -1.0 / 3, 1e-12);
}

TEST(Explain, NamesEachKindOfLoss) {
  struct Row {
    std::string function;
    std::string body;
    std::string x;
    std::string loss;
  };
  const std::vector<Row> rows = {
      {"tanh", "e = exp(2 * x); t = (e - 1) / (e + 1); return from_bits(bits(t) | bits(x) & 0x80000000)",
       "50", "nan at 3"},
      {"x", "return lookup(i32(x), 0, 1)", "2", "nan at 2"},
      {"abs(x)", "s = x * x; return sqrt(s)", "1e30", "overflow at 2"},
      {"abs(x)", "s = x * x; return sqrt(s)", "1e-30", "underflow at 2"},
      {"abs(x)", "s = x * x; return sqrt(s)", "1e-21", "underflow at 2"},
      {"sigmoid", "e = exp(-x); return 1 / (1 + e)", "-95", "overflow at 2"},
      {"x * 5e38", "y = x * 1e39; return y * 0.5", "0.1", "overflow at 2"},
      {"1 / (x + 1)", "y = 1 / x; return y * 2", "0", "pole at 2"},
      {"expm1", "e = exp(x); return e - 1", "1e-3", "cancellation at 3"},
      {"x", "y = x + 1; return y - 1", "1e-5", "cancellation at 3"},
      {"x^2 - 1", "s = x * x; return s - 1", "1.0001", "cancellation at 3"},
      {"sinh", "e = exp(x); r = rec(e); return (e - r) * 0.5", "0.01", "estimate at 3"},
      {"sinh", "e = exp(x); r = rec(e); return (e - r) * 0.5", "1e-9", "cancellation at 4"},
      {"rsqrt", "i = shr(bits(x), 1); y = from_bits(0x5f376430 - i); return y * (1.5 - 0.5 * x * y * y)", "3",
       "estimate at 3"},
      // Here 0.5 * x underflows too, so the true exponent alone does not mend the error, and an exact seed
      // does.
      {"rsqrt",
       "i = shr(bits(x), 1); y = from_bits(0x5f376430 - i); repeat 4 { y = y * (1.5 - 0.5 * x * y * y) }; "
       "return y",
       "1e-44", "exponent_field at 2"},
      {"log2",
       "e = shr(bits(x), 23) - 127; m = from_bits(bits(x) & 0x7fffff | 0x3f800000); return fp32(e) + ln(m) / "
       "ln(2)",
       "1e-40", "exponent_field at 2"},
      {"log2",
       "m = from_bits(bits(x) & 0x7fffff | 0x3f800000); e = ((bits(x) >> 23) & 255) - 127; return fp32(e) + "
       "ln(m) / ln(2)",
       "0", "exponent_field at 3"},
      {"log2",
       "e = shr(bits(x), 23) - 126; m = from_bits(bits(x) & 0x7fffff | 0x3f800000); return fp32(e) + ln(m) / "
       "ln(2)",
       "5", "constant at 2"},
      {"log", "return fp32(bits(x) - 0x3f800000) * (ln(2) / 0x1p23)", "-5", "none"},
      {"exp",
       "t = x * (1 / ln(2)); n = (t + 0x1p23) - 0x1p23; return exp(x - n * ln(2)) * from_bits((i32(n) + 127) "
       "<< 23)",
       "-1.1", "rounding_constant at 3"},
      {"x - 100 * pi", "return x - 314.159271240234375", "314.16", "literal at 2"},
      {"exp", "y = min(x, 10); return exp(y)", "11", "branch at 2"},
      {"tanh", "small = x < 0.1; return select(small, x, lib.tanh(x))", "0.05", "branch at 2"},
      {"sigmoid", "e = exp(-x); return 1 / (1.001 + e)", "2", "constant at 3"},
      {"log1p", "u = 1 + x; return ln(u)", "1e-5", "rounding at 2"},
      {"exp",
       "t = x * (1 / ln(2)); n = floor(t); f = t - n; return exp(f * ln(2)) * from_bits((i32(n) + 127) << "
       "23)",
       "81", "rounding at 2"},
      {"exp2", "i = (i32(x) + 127) << 23; return from_bits(i & 0x7fffffff)", "200", "wrap at 3"},
      {"exp2", "k = i32(x) + 127; i = k << 23; return from_bits(i)", "-140", "wrap at 3"},
      {"exp2", "t = x + (0x1.8p23 + 127); i = bits(t) << 23; return from_bits(i)", "130", "wrap at 3"},
      {"recip", "y = rec(x); return y * (2 - x * y)", "1", "estimate at 2"},
      {"log", "return fp32(bits(x) - 0x3f800000) * (ln(2) / 0x1p23)", "nan", "lost_nan at 2"},
      {"x", "y = x + 0; return y * 1", "-0", "zero_sign at 2"},
      {"x", "y = x * 2; return select(x < 1, y, 1)", "nan", "lost_nan at 3"},
      {"exp", "return 1 + x", "1", "none"},
      {"x^2", "return x * x", "1e30", "none"},
      {"x^2", "return x * x", "1e-21", "none"},
      {"x - 1", "return x - 1", "1.0000001", "none"},
      {"sqrt", "return sqrt(x)", "-1", "none"},
      {"recip", "y = rec(x); z = y * (2 - x * y); return select(z == z, z, y)", "0", "none"},
  };
  const meter::KernelOptions options = options_for(Type::fp32);
  for (const Row& row : rows)
    EXPECT_EQ(loss_in(kernel_for(row.function, row.body, options), row.x), row.loss) << row.body;

  meter::KernelOptions modes = options_for(Type::fp16);
  modes.modes = {true, true};
  EXPECT_EQ(loss_in(kernel_for("abs(x)", "s = x * x; return sqrt(s)", modes), "1000"), "saturation at 2");
  EXPECT_EQ(loss_in(kernel_for("64 * x", "return x * 64", modes), "1e-6"), "flush at 2");
}

TEST(Explain, ARoundingShowsWhatItChanges) {
  const auto text = [](const std::string& function, const std::string& body, std::string_view x, Type dtype) {
    const meter::Candidate candidate = kernel_for(function, body, options_for(dtype));
    return report_explain(std::array{report::Explained{candidate, explain_at(candidate, x)}}, {});
  };
  // 1 + 1e-5 is 83.89 steps above 1, and 84 steps are 1.00136e-5.
  EXPECT_THAT(text("log1p", "return ln(1 + x)", "1e-5", Type::fp32),
              HasSubstr("1.00001 is rounded to 1.000010014 in fp32"));
  // This target rounds a product before it adds it. 3 * 1365 = 4095 is a tie between 4094 and 4096.
  EXPECT_THAT(text("3 * x - 4092", "return mad(x, 3, (x - 1365) - 4092)", "1365", Type::fp16),
              HasSubstr("the product 1365 * 3 = 4095 is rounded to 4096"));
  EXPECT_THAT(text("1000 * x", "s = x; repeat 999 { s = s + x }; return s", "0.1", Type::fp16),
              AllOf(HasSubstr("ordinary roundings add up"), HasSubstr("other steps in exact arithmetic")));
}

TEST(Explain, ALongProgramStillHasItsStepNamed) {
  const meter::Candidate candidate = kernel_for(
      "x", "repeat 700 { x = x / 3 * 3 }; x = fp32(bf16(x)); repeat 700 { x = x / 7 * 7 }; return x",
      options_for(Type::fp32));
  EXPECT_EQ(loss_in(candidate, "1.7"), "rounding at 3");
}

// Bit tricks, tables and selects must not turn a built-in's rounding into method error, or the reverse.
TEST(Explain, TheBuiltInsHaveLittleMethodErrorAndLoseNothing) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    for (const meter::KernelOptions& options :
         {options_for(Type::fp32), options_for(Type::fp16, "ascend-310p"),
          options_for(Type::bf16, "textbook")}) {
      const meter::Candidate candidate = request::prepare(recipe.name, options).at(0);
      for (const std::string x : {"0", "-0", "inf", "-inf", "nan", "1e-40", "3e-7", "-0.013", "0.34",
                                  "0.9999", "1.7", "-2.5", "9.1", "-12.2", "88.5", "-101", "1e30"}) {
        SCOPED_TRACE(fmt::format("{} in {} at {}", recipe.name, name_of(options.dtype), x));
        const explain::Explanation explanation = explain_at(candidate, recipe.arity == 1 ? x : x + ",0.3");
        // sin and cos are NaN past their limit.
        EXPECT_EQ(explanation.loss.has_value(),
                  is_circular(recipe.name) && x == "1e30" && options.dtype != Type::fp16);
        if (explanation.evaluation.verdict.error[score::kUlp] < 0) continue;
        EXPECT_LT(std::abs(explanation.method), 1);
        EXPECT_NEAR(std::abs(explanation.total), explanation.evaluation.verdict.error[score::kUlp], 1e-9);
        double effects = 0;
        for (const explain::TracedStep& step : explanation.steps) effects += step.effect;
        EXPECT_NEAR(explanation.method + effects, explanation.total, 1e-9);
      }
    }
  }
}

// From the same operands, exact arithmetic and the scalar semantics differ by one rounding and no more.
TEST(Explain, EveryInstructionAgreesWithItsSemantics) {
  std::mt19937 random(11);
  for (int round = 0; round < 300; ++round) {
    const Type dtype = std::array{Type::fp16, Type::bf16, Type::fp32}.at(round % 3);
    const meter::Candidate candidate =
        prepare({"jumble",
                 {},
                 random_program(dtype, target::load_target("textbook"), random),
                 exact::parse_expression("x + y")},
                options_for(dtype, "textbook"));
    const auto operands = operand_pairs(dtype, 1, random);
    const size_t pick = random() % operands[0].size();
    const explain::Explanation explanation =
        explain::explain(candidate, {operands[0][pick], operands[1][pick]});
    EXPECT_EQ(explanation.steps[candidate.lowered().result].bits, explanation.evaluation.got);
    for (size_t i = 0; i < explanation.steps.size(); ++i) {
      const explain::TracedStep& step = explanation.steps[i];
      if (step.mishap == explain::Mishap::overflow) continue;
      EXPECT_LE(std::abs(step.rounding), candidate.lowered().steps[i].mode == Rounding::rint ? 0.5 : 1);
    }
    EXPECT_THAT(report_explain(std::array{report::Explained{candidate, explanation}}, {}),
                HasSubstr("the result"));
  }
}

TEST(Explain, AtBoundsTakesTheWorstRounding) {
  // sqrt(2) is 1448.15 steps of fp16.
  const meter::Candidate candidate = candidate_of("sqrt:method=native,compute=fp16", Type::fp16);
  EXPECT_NEAR(explain_at(candidate, "2").total, 1448 - 1024 * std::sqrt(2), 1e-9);
  const explain::Explanation worst = explain_at(candidate, "2", true);
  EXPECT_EQ(worst.assumed_rounding, ir::AssumedRounding::away_from_zero);
  EXPECT_NEAR(worst.total, 1449 - 1024 * std::sqrt(2), 1e-9);
}

TEST(ExplainCommand, WorstIsWhatMeasureFinds) {
  const std::string kernel = "sinh:method=native,compute=fp16";
  const auto measured =
      json_from({"measure", kernel, "--dtype", "fp16", "--range", "1:12", "--at-bounds"})["at_bounds"];
  const auto results =
      json_from({"explain", kernel, "worst", "--dtype", "fp16", "--range", "1:12", "--at-bounds"})["results"];
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(results[0]["input"], measured["ulp"]["worst"]["input"]);
  EXPECT_EQ(results[0]["ulp"], measured["ulp"]["max"]);
  EXPECT_EQ(results[1]["picked"], "fault");
  EXPECT_EQ(results[1]["loss"]["kind"], "overflow");
}

TEST(ExplainCommand, ABuiltInsLinesAreThoseOfShow) {
  const auto lines = split(run_ulplab({"show", "recip", "--as", "ulp"}).out, "\n");
  const auto explained = json_from({"explain", "recip", "3"})["results"][0];
  int64_t cycles = 0;
  for (const auto& step : explained["instructions"]) {
    EXPECT_EQ(step["source"], lines.at(step["line"].get<size_t>() - 1));
    if (step["instruction"] == "Reciprocal.8x8") {
      EXPECT_THAT(step["source"].get<std::string>(), HasSubstr("rec("));
    }
    cycles += step["cycles"].get<int64_t>();
  }
  EXPECT_EQ(cycles, json_from({"show", "recip"})["cycles"]["tile"]);
}

TEST(ExplainCommand, EveryFormatNamesTheStep) {
  const Folder folder;
  folder.write("k.ulp", "kernel k(a, b) ~ a\np = a * b  # <b>\nreturn p / b");
  const auto printed = [&](const char* format) {
    return run_ulplab({"explain", "k.ulp", "300,400", "--dtype", "fp16", "--format", format}, folder.path())
        .out;
  };
  EXPECT_THAT(printed("text"),
              AllOf(HasSubstr("at a = 300 (0x5cb0), b = 400 (0x5e40)"),
                    HasSubstr("lost at v1 (Mul, line 2), by an overflow: 300 * 400 is 120000"),
                    HasSubstr("k.ulp:2:7: p = a * b\n")));
  EXPECT_THAT(printed("md"), AllOf(HasSubstr("| LOST: overflow |"), HasSubstr("p = a \\* b")));
  EXPECT_THAT(printed("csv"),
              HasSubstr(",2,v1,Mul,fp16,\"a, b\",inf,0x7c00,89,,,overflow,overflow,,p = a * b\n"));
}

TEST(ExplainCommand, Refusals) {
  EXPECT_TRUE(is_refused({"explain", "recip", "worse"}, "not a value"));
  EXPECT_TRUE(is_refused({"explain", "div", "1"}, "two inputs"));
  EXPECT_TRUE(is_refused({"explain", "libm.so.6#expf", "1", "--function", "exp"}, "no instructions"));
  EXPECT_TRUE(
      is_refused({"explain", "sqrt", "worst", "--dtype", "fp16", "--range", "-2:-1"}, "no worst input"));
}

}  // namespace
}  // namespace ulplab::test
