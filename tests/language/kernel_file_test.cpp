#include "ulplab/language/kernel_file.h"

#include <gmock/gmock.h>

#include <cmath>

#include "language/kernel_text.h"
#include "support/json.h"
#include "ulplab/base/error.h"

namespace ulplab::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr std::string_view kRecip = R"(# Newton's iteration on the table estimate.
kernel my_recip(x) ~ 1 / x
param steps = 2
y = rec(x)
repeat steps {
  y = y * (2 - x * y)
}
return y
)";

Bits bits_at(const std::string& body, std::string_view x, Type dtype = Type::fp32,
             std::string_view target = "textbook") {
  const meter::Candidate candidate = kernel_with(body, dtype, target);
  return evaluate(candidate, parse_input(candidate, x)).got;
}

double value_at(const std::string& body, std::string_view x, Type dtype = Type::fp32) {
  return format_of(dtype).to_double(bits_at(body, x, dtype));
}

std::string refusal(const std::string& body, Type dtype = Type::fp32,
                    std::string_view target = target::kDefaultTarget) {
  return error_from([&] { kernel_with(body, dtype, target); });
}

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

TEST(KernelFile, MatchesTheIndependentNewtonModel) {
  int compared = 0;
  for (auto row : csv_rows("data/expected/newton.csv")) {
    if (row["function"] != "recip" || row["form"] != "classic" || row["target"] != "ascend-910b" ||
        row["dtype"] == "fp32") {
      continue;
    }
    const auto candidates = prepare_text(kRecip, options_for(parse_dtype(row["dtype"])),
                                         fmt::format(":steps={},compute={}", row["steps"], row["compute"]));
    const score::Accuracy accuracy = measure(candidates.at(0), {{row["range"]}}).accuracy;
    EXPECT_EQ(fmt::format("{:.4f}", accuracy.peaks[score::kUlp].error), row["max_ulp"]);
    EXPECT_EQ(std::to_string(accuracy.misrounded()), row["misrounded"]);
    ++compared;
  }
  EXPECT_GE(compared, 6);
}

TEST(KernelFile, EveryOperation) {
  struct Row {
    std::string expression;
    std::string x;
    double want;
  };
  const std::vector<Row> rows = {
      {"1 + x * 2 - x / 4", "4", 8},
      {"10 - x - 3", "2", 5},
      {"-x * -(+3)", "2", 6},
      {"abs(x) + min(x, 1) * max(x, 5)", "-2", -8},
      {"copysign(x, -1) + copysign(4, x) * copysign(10, -0.0)", "2", -42},
      {"fp32(xor(i32(x), 6)) + fp32(i32(x) ^ 1 | 8) + xor(5, -1)", "3", 5 + 10 - 6},
      {"x > 0", "3", 1},
      {"x > 0", "-0", 0},
      {"mad(x, 3, 1)", "2", 7},
      {"poly(x, 1, 2, 3)", "10", 321},
      {"poly(x, x, 2) + poly(x, 5)", "10", 35},
      {"rec(x)", "1", 0.998046875},
      {"rsq(x)", "1", 0.998046875},
      {"rec(x, 1x4)", "1", 0.8125},  // 1/1.25 to a 32nd
      {"newton(x, 0.25)", "3", 1.25},
      {"exp(x) + ln(x + 1)", "0", 1},
      {"fp16(x)", "2049.5", 2050},
      {"fp16(x, trunc)", "2049.5", 2048},
      {"bf16(x)", "257", 256},
      {"bf16(x, round)", "257", 258},
      {"fp32(i32(x)) + fp32(i16(x, ceil))", "2.5", 5},
      {"rint(x) * 100 + floor(x) * 10 + rint(x, trunc)", "-3.5", -443},
      {"from_bits(bits(x) + (3 << 23))", "1.5", 12},
      {"from_bits(bits(x) & 0xff800000 | 0x400000)", "-5", -6},
      {"fp32(i32(x) >> 1)", "-8", -4},
      {"fp32(shr(i32(x), 28))", "-8", 15},
      {"fp32(i32(x) << 1 + 1)", "-8", -32},
      {"fp32(i16(x) * 4 + 1)", "16384", 1},
      {"from_bits(bits(bf16(x)) + 0x80)", "3", 6},
      {"from_bits(i16(x), fp16)", "15360", 1},
      {"select(x < 2, 1, 0) + select(x <= 2, 2, 0) + select(x == 2, 4, 0)", "2", 6},
      {"select(x > 2, 1, 0) + select(x >= 3, 2, 0) + select(x != 2, 4, 0)", "3", 7},
      {"fp32(i32(x) + select(x < 0, 1, 2))", "5", 7},
      {"lookup(i32(x), 10, 1/4, -3)", "1", 0.25},
      {"fp32(i32(x) + lookup(i16(x), 10, 20, -30))", "2", -28},
      {"x * lookup(2, 5, 6, 7)", "2", 14},
      {"select(1 < 2, x, 0)", "3", 3},
      {"0.5", "3", 0.5},
      {"x", "3", 3},
  };
  for (const Row& row : rows)
    EXPECT_EQ(value_at("return " + row.expression, row.x), row.want) << row.expression;
  EXPECT_EQ(bits_at("return sqrt(x)", "9", Type::fp32, "ascend-910b"), 0x40400000);
  EXPECT_TRUE(std::isnan(value_at("return lookup(i32(x), 1, 2)", "2")));
}

TEST(KernelFile, OnlyMadIsFusedAndOnlyWhereTheTargetFuses) {
  // (1 + 2^-12)^2 = 1 + 2^-11 + 2^-24, and fp32 has no room for the last term.
  const std::string x = "0x1.001p0";
  EXPECT_EQ(bits_at("return mad(x, x, -(1 + 0x1p-11))", x), 0x33800000);
  EXPECT_EQ(bits_at("return x * x - (1 + 0x1p-11)", x), 0);
  EXPECT_EQ(bits_at("return mad(x, x, -(1 + 0x1p-11))", x, Type::fp32, "ascend-910b"), 0);
}

TEST(KernelFile, AnExpressionOfLiteralsIsExactAndRoundedOnce) {
  EXPECT_EQ(value_at("return x * (0.1 + 0.2 - 0.3)", "1"), 0);
  EXPECT_EQ(value_at("return x * (1e30 + 1 - 1e30)", "1"), 1);
  EXPECT_EQ(value_at("tenth = 1 / 10\nreturn x * (tenth * 1e400 / 1e399)", "1", Type::fp16), 1);
  // Just above a tie of fp16, by less than a double holds.
  EXPECT_EQ(bits_at("return x * (1 + 0x1p-11 + 1e-40)", "1", Type::fp16), 0x3c01);
  EXPECT_EQ(bits_at("return x * (1 + 0x1p-11)", "1", Type::fp16), 0x3c00);
  EXPECT_EQ(bits_at("return x * (1 / ln(2))", "1"), 0x3fb8aa3b);
  EXPECT_EQ(bits_at("return x * pi", "1"), 0x40490fdb);
  EXPECT_EQ(bits_at("return x * sqrt(2)", "1"), 0x3fb504f3);
  EXPECT_EQ(bits_at("return fp16(0.3, trunc)", "1", Type::fp16), 0x34cc);
  EXPECT_EQ(bits_at("return x * -0.0", "1"), 0x80000000);
  EXPECT_EQ(bits_at("return x * (1 / -0)", "1"), 0xff800000);
  EXPECT_EQ(value_at("return x * (floor(-2.5) + min(3, abs(-1)) + mad(2, 3, 4) + poly(2, 1, 1))", "1"), 11);
}

TEST(KernelFile, WarnsOfALiteralOutsideItsType) {
  EXPECT_THAT(kernel_with("repeat 3 {\n  x = x + 1e-10\n}\nreturn min(x, 70000) + 1e-6", Type::fp16).warnings,
              ElementsAre(StartsWith("k.ulp:3:11: the literal 1e-10 underflows in fp16 and becomes 0;"),
                          StartsWith("k.ulp:5:15: the literal 70000 overflows in fp16 and becomes inf;"),
                          StartsWith("k.ulp:5:24: the literal 1e-06 underflows in fp16 and becomes 1.01")));
  EXPECT_THAT(kernel_with("return x * 1e-400").warnings, ElementsAre(HasSubstr("1e-400 underflows in fp32")));
  EXPECT_THAT(kernel_with("return min(x * 0x1p-24, inf) + 65519 + 0 + 1e9 / 1e8", Type::fp16).warnings,
              IsEmpty());
}

TEST(KernelFile, TheCommandLinePrintsEachWarningOnce) {
  const Folder folder;
  folder.write("k.ulp", "kernel k(x) ~ x\nparam n = 1\nreturn x + 1e-10 + n");
  const Outcome outcome = run_ulplab({"eval", "k.ulp:n=1..3", "1", "--dtype", "fp16"}, folder.path());
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, StartsWith("ulplab: warning: k.ulp:3:12: the literal 1e-10 underflows"));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
}

TEST(KernelFile, LocalNamesShadowOperations) {
  EXPECT_EQ(value_at("min = max(x, 3); pi = 2; lib = 1\nreturn min * pi + lib", "1"), 7);
  EXPECT_THAT(refusal("exp = exp(x)\nreturn exp(exp)"),
              AllOf(StartsWith("k.ulp:3:8: "), HasSubstr("rename")));
}

TEST(KernelFile, TwoInputsKeepTheirOrder) {
  const meter::Candidate candidate =
      prepare_text("kernel k(y, x) ~ y / x\nreturn y / x", options_for(Type::fp16)).at(0);
  const meter::Evaluation evaluation = evaluate(candidate, parse_input(candidate, "1,4"));
  EXPECT_EQ(evaluation.got, 0x3400);
  EXPECT_EQ(evaluation.verdict.want, 0x3400);
}

TEST(KernelFile, ParametersAndTheirAlternatives) {
  const auto names = [](std::string_view text, Type dtype, const std::string& parameters) {
    std::vector<std::string> all;
    for (const meter::Candidate& candidate : prepare_text(text, options_for(dtype), parameters))
      all.push_back(candidate.kernel.name());
    return all;
  };
  EXPECT_THAT(names(kRecip, Type::fp16, ""), ElementsAre("k.ulp:compute=fp16,steps=2"));
  EXPECT_THAT(
      names(kRecip, Type::bf16, ":steps=0..1+01+7"),
      ElementsAre("k.ulp:compute=fp32,steps=0", "k.ulp:compute=fp32,steps=1", "k.ulp:compute=fp32,steps=7"));
  EXPECT_THAT(
      names("kernel k(x) ~ x\nparam compute = float\nparam c = -1e+3\nreturn x * c", Type::fp16,
            ":c=1e+2+0x1e+0x1p+1"),
      ElementsAre("k.ulp:compute=fp32,c=1e2", "k.ulp:compute=fp32,c=0x1e", "k.ulp:compute=fp32,c=0x1p1"));
  const auto refused = [&](const std::string& parameters) {
    return error_from([&] { names(kRecip, Type::fp32, parameters); });
  };
  EXPECT_THAT(refused(":step=1"), HasSubstr("did you mean 'steps'?"));
  EXPECT_THAT(refused(":steps=two"), StartsWith("steps of k.ulp: 'two' is not a number"));
  EXPECT_THAT(refused(":steps=3..1"), HasSubstr("reversed"));
  EXPECT_THAT(refused(":steps=-1"), StartsWith("k.ulp:5:1: a repeat's count is a whole number"));
  EXPECT_THAT(refused(":steps=0..999999999999"), HasSubstr("more than 1000 kernels"));
  EXPECT_THAT(refused(":compute=fp16"), HasSubstr("needs dtype = \"fp16\""));
}

TEST(KernelFile, TheLibraryIsTheBuiltIns) {
  for (const Type dtype : {Type::fp16, Type::fp32}) {
    const meter::Candidate file =
        kernel_with("param n = 3\nreturn lib.exp(x, degree=n + 1, domain=-5..5, fit=taylor)", dtype);
    const meter::Candidate builtin = candidate_of("exp:degree=4,domain=-5..5,fit=taylor", dtype);
    EXPECT_EQ(outputs_of(file), outputs_of(builtin));
    EXPECT_EQ(file.cost()->cycles, builtin.cost()->cycles);
  }
  EXPECT_EQ(value_at("return lib.div(3, x, seed=6x7)", "4"), 0.75);
}

TEST(KernelFile, AFileAsPeopleSaveItIsTheSameKernel) {
  const std::vector<Bits> want = outputs_of(prepare_text(kRecip, options_for(Type::fp16)).at(0));
  for (const std::string_view text : {
           "\xef\xbb\xbfkernel r(x) ~ 1/x\r\n\r\ny\t=\trec(x) # caf\xe9\r\nrepeat 2\r\n{\r\n\ty = y*(2 - "
           "x*y)\r\n}\r\nreturn y",
           "kernel r(x) ~ recip\ry = rec(x)\rrepeat 2 { y = y * (2 - x * y) }\rreturn y\r\x1a",
           "kernel r( x )\n  ~ 1/x; y = rec(x);; repeat 1 { repeat 2 { y =\u00a0y *\n (2. -\n\n x * y); } }; "
           "return y;",
       }) {
    EXPECT_EQ(outputs_of(prepare_text(text, options_for(Type::fp16)).at(0)), want) << text;
  }
}

TEST(KernelFile, ErrorsGiveThePlaceAndTheWayOut) {
  struct Row {
    std::string body;
    std::string place;
    std::string advice;
  };
  const std::vector<Row> rows = {
      {"value = x\nreturn valeu", "3:8", "did you mean 'value'?"},
      {"return sqtr(x)", "2:8", "did you mean 'sqrt'?"},
      {"return sinh(x)", "2:8", "lib.sinh"},
      {"return lib.exq(x)", "2:12", "did you mean 'exp'?"},
      {"return lib.exp(x, degre=3)", "2:19", "did you mean 'degree'?"},
      {"return lib.exp(x, degree=99)", "2:8", "degree takes a whole number"},
      {"return lib.exp(x, fit=taylor+remez)", "2:8", "takes one value"},
      {"return lib.div(x)", "2:8", "two inputs"},
      {"return lib.exp(bits(x))", "2:8", "takes floats"},
      {"return x + fp16(x)", "2:10", "mixes fp32 and fp16; convert"},
      {"return from_bits(bits(x) + 0.5)", "2:28", "0.5 is not an i32"},
      {"return from_bits(i16(x))", "2:8", "from_bits(i, bf16)"},
      {"return bits(x)", "2:1", "from_bits"},
      {"return x * (x < 1)", "2:10", "select"},
      {"return x & 1", "2:10", "bits(x)"},
      {"return from_bits(bits(x) << 32)", "2:26", "0 to 31"},
      {"return from_bits(bits(x) << bits(x))", "2:26", "a number or a param"},
      {"return select(x, 1, 2)", "2:8", "comparison"},
      {"return lookup(x, 1, 2)", "2:8", "i32(x)"},
      {"return lookup(i32(x), x, 2)", "2:8", "entries are numbers"},
      {"return mad(x, 1)", "2:8", "mad(a, b, c)"},
      {"return fp16(x, down)", "2:8", "known: rint"},
      {"return rec(x, 99x1)", "2:8", "IxO"},
      {"return x * 1.0f", "2:12", "no suffix"},
      {"return x ^ 2", "2:10", "x * x"},
      {"return from_bits(bits(x) + 2^23)", "2:29", "1 << 23"},
      {"param p = 2\nreturn x * (p ^ 3)", "3:15", "no power"},
      {"return xor(x, x)", "2:8", "use bits(x)"},
      {"return copysign(bits(x), 1)", "2:8", "floating-point operand"},
      {"return int8(x)", "2:1", "int8"},
      {"return x \u2212 2", "2:10", "plain -"},
      {"return x $ 2", "2:10", "unexpected character '$'"},
      {"y = (x + 1\nreturn y", "2:5", "never closed"},
      {"y = x +\nreturn y", "2:8", "not the end of the line"},
      {"repeat 2 {\nx = x + 1", "2:10", "never closed"},
      {"repeat 2 {\nreturn x\n}", "3:1", "inside a repeat"},
      {"repeat 1.5 { }\nreturn x", "2:1", "whole number"},
      {"float y = x\nreturn y", "2:1", "NAME = VALUE"},
      {"param x = 1\nreturn x", "2:7", "declared twice"},
      {"y = x", "2:6", "return VALUE"},
      {"return x\ny = x", "3:1", "nothing may follow"},
      {"y = bf16(x)\nreturn  y * y", "3:11", "ascend-910b has no bf16 multiply (Mul); widen with fp32(x)"},
      {"return newton(x, x)", "2:8", "has no fp32 Newton step"},
  };
  for (const Row& row : rows)
    EXPECT_THAT(refusal(row.body), AllOf(StartsWith("k.ulp:" + row.place + ": "), HasSubstr(row.advice)));
  const auto header = [](std::string_view text) {
    return error_from([&] { prepare_text(text, options_for(Type::fp32)); });
  };
  EXPECT_THAT(header(""), StartsWith("k.ulp:1:1: expected the kernel's header"));
  EXPECT_THAT(header("kernel k(x) ~ 1 + sinhh(x)\nreturn x"),
              AllOf(StartsWith("k.ulp:1:19: "), HasSubstr("'sinh'")));
  EXPECT_THAT(header("kernel k(a, b, c, d, f) ~ a\nreturn a"),
              StartsWith("k.ulp:1:22: a kernel has one to four inputs"));
  EXPECT_THAT(header("kernel k(x)\nreturn x"),
              AllOf(StartsWith("k.ulp:1:1: "), HasSubstr("pass 'function'")));
}

TEST(KernelFile, Limits) {
  const auto nested = [](size_t depth) {
    return "return " + repeated("(", depth) + "x" + repeated(")", depth);
  };
  EXPECT_EQ(refusal(nested(64)), "");
  EXPECT_THAT(refusal(nested(65)), HasSubstr("limit of 64"));
  EXPECT_THAT(refusal("return " + repeated("-", 100000) + "x"), HasSubstr("limit of 64"));
  EXPECT_THAT(refusal(repeated("repeat 1 {", 10000)), HasSubstr("limit of 64"));
  EXPECT_EQ(value_at("repeat 10000 { x = x + 1 }\nreturn x", "0"), 10000);
  EXPECT_THAT(refusal("repeat 10001 { x = x + 1 }\nreturn x"), HasSubstr("limit of 10,000 operations"));
  EXPECT_THAT(refusal("return x" + repeated("+x", 100000)), HasSubstr("limit of 10,000 operations"));
  EXPECT_THAT(refusal("repeat 1e9 { repeat 1e9 { } }\nreturn x"), HasSubstr("limit of 500,000"));
  EXPECT_THAT(refusal("c = 3\nrepeat 99 { c = c * c }\nreturn x"), HasSubstr("limit of 8192 bits"));
  EXPECT_THAT(refusal("return x * 1e99999999999999999999"), HasSubstr("limit of 8192 bits"));
  EXPECT_THAT(refusal(std::string(201, 'a') + " = x\nreturn x"), HasSubstr("limit of 200 characters"));
  EXPECT_THAT(refusal("return x #" + std::string(language::kLargestKernelFile, '.')),
              HasSubstr("limit of 1024 KiB"));
}

TEST(KernelFile, PathsAreTakenAsTheyAreTyped) {
  const Folder folder;
  const std::string path = folder.write("a:b #1, c.ULP", kRecip);
  const std::string name = json_from({"measure", path + ":steps=1", "--dtype", "fp16"})["kernel"];
  EXPECT_EQ(name, path + ":compute=fp16,steps=1");
  EXPECT_EQ(json_from({"measure", name, "--dtype", "fp16"})["params"]["steps"], 1);
  EXPECT_TRUE(is_refused({"measure", folder.path("none.ulp")}, "cannot read kernel file"));
  EXPECT_TRUE(is_refused({"measure", folder.write("k.txt", kRecip)}, "ends in .ulp"));
}

}  // namespace
}  // namespace ulplab::test
