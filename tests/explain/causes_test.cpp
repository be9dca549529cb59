// Kernels and operators with one known defect each.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/base/text.h"
#include "ulplab/number/rounding.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

std::string cause_case(const std::string& name) { return source_path("tests/explain/cases/" + name); }

// `command` is a file of cases/ and its arguments, between spaces.
std::vector<std::string> explain_case(const std::string& command) {
  std::vector<std::string> words = split("explain " + command, " ");
  words[1] = cause_case(words[1]);
  return words;
}

json first_result(const std::vector<std::string>& command) { return json_from(command)["results"].at(0); }

TEST(Causes, EachIsNamedAtItsLineAndConfirmed) {
  struct Row {
    std::string command;
    std::string kind;
    int line;
    std::string words;
  };
  for (const Row& row : std::vector<Row>{
           {"table_cell.ulp worst --range 0.5:1", "estimate", 3, "Add 2 Newton steps"},
           {"guard_sign.ulp 0", "constant", 3, "writes inf, where -inf is right"},
           {"guard_nan.ulp 0,0.5", "constant", 3, "writes nan, where 0 is right"},
           {"sign_flip.ulp 3.1415927 --target textbook", "literal", 4, "3.14159265359 is held as 3.1415927"},
           {"unnamed_overflow.ulp 256 --dtype fp16", "nan", 3, "an overflow: 256 * 256 is 65536"},
           {"absorbed.ulp 1e-15", "absorption", 2, "1e-15 + 1 gives 1"},
           {"constant_rounded.ulp 314.16", "literal", 3, "314.159265359 is held as 314.15927"},
           {"constant_underflow.ulp 7 --dtype fp16", "literal", 3, "2.08767569879e-09 becomes 0"},  // 1/12!
           {"masked_wrap.ulp 256", "wrap", 2, "cuts the field 383 to 127"},
           {"magic_range.ulp -13000001 --target textbook", "rounding_constant", 3, "from -2^22 to 2^22"},
           {"stalled_sum.ulp 1,1 --dtype bf16 --target textbook", "absorption", 3, "256 + 1 * 1 gives 256"},
       }) {
    SCOPED_TRACE(row.command);
    const json loss = first_result(explain_case(row.command)).at("loss");
    EXPECT_EQ(loss.at("kind"), row.kind);
    EXPECT_EQ(loss.at("line"), row.line);
    EXPECT_THAT(loss.at("message").get<std::string>(), HasSubstr(row.words));
    EXPECT_EQ(loss.at("experiment").at("confirms"), true);
    EXPECT_EQ(loss.at("experiment").at("fault"), nullptr);
  }
}

// The first experiment is what Div computes, and the advice is what the second kernel does.
TEST(Causes, TheExperimentPredictsTheMendedKernel) {
  const json table = first_result(explain_case("table_cell.ulp worst --range 0.5:1"));
  const json& experiment = table["loss"]["experiment"];
  EXPECT_GT(experiment["neighbours"]["before"]["max_ulp"], 30000);
  EXPECT_LT(experiment["neighbours"]["after"]["max_ulp"], 2);
  const Folder folder;
  const auto at_that_input = [&](const std::string& body) {
    const std::string file = folder.write("k.ulp", "kernel s(x) ~ sigmoid(x)\nd = 1 + exp(-x)\n" + body);
    return first_result({"explain", file, "bits:" + table["input"][0].get<std::string>()});
  };
  EXPECT_EQ(at_that_input("return 1 / d")["got"], experiment["got"]);
  const auto refined = [&](int steps) {
    return at_that_input(
        fmt::format("y = rec(d)\nrepeat {} {{ y = y + y * (1 - d * y) }}\nreturn y", steps))["ulp"];
  };
  EXPECT_GT(refined(1), 10);
  EXPECT_LT(refined(2), 2);
}

// The table has 8 bits and each step doubles them, so fp32 needs two in all.
TEST(Causes, TheAdviceCountsTheNewtonStepsThatAreThere) {
  const Folder folder;
  const std::string file = folder.write(
      "k.ulp", "kernel k(x) ~ silu(x)\nd = exp(-x) + 1\nr = rec(d)\nreturn x * (r * (2 - d * r))");
  EXPECT_THAT(
      first_result({"explain", file, "worst", "--range", "1:2"})["loss"]["message"].get<std::string>(),
      HasSubstr("Add a Newton step"));
}

TEST(Causes, AnOverflowIsFoundWhereTheChipHidesIt) {
  // This chip's fp16 Ln gives 0 for inf.
  const Folder folder;
  std::string outputs;
  for (Bits x = 0; x <= 0xffff; ++x) {
    const Bits y = x == kFp16.infinity() ? 0 : round_to(kFp16, std::log(kFp16.to_double(x)));
    outputs += {static_cast<char>(y & 0xffU), static_cast<char>(y >> 8U)};
  }
  folder.write("ln.bin", outputs);
  const std::string chip = folder.write(
      "chip.toml", "schema = 1\nextends = \"ascend-910b\"\n[instructions.Ln]\ndump.fp16 = \"ln.bin\"\n");
  const json result =
      first_result({"explain", cause_case("softplus.ulp"), "12", "--dtype", "fp16", "--target", chip});
  EXPECT_EQ(result["got"], "0x0000");
  EXPECT_EQ(result["loss"]["kind"], "overflow");
  EXPECT_EQ(result["loss"]["instruction"], "Exp");
  EXPECT_THAT(result["loss"]["message"].get<std::string>(), HasSubstr("exponential stays in range"));
}

TEST(Causes, WithinTwoUlpTheLargestShareIsNamed) {
  const auto command = explain_case("double_rounding.ulp 0.12109375,0.228515625 --dtype bf16");
  const json result = first_result(command);
  EXPECT_EQ(result.at("loss"), nullptr);
  const json& largest = result.at("largest");
  EXPECT_EQ(largest["instruction"], "Cast.rint");
  EXPECT_EQ(largest["column"], 13);
  // silu(g) is rounded down to 131/2048, and a ULP of the product is 2^-14.
  const double silu = 0.12109375 / (1 + std::exp(-0.12109375));
  EXPECT_NEAR(largest["share"], (131.0 / 2048 - silu) * 0.228515625 * 0x1p14, 1e-3);
  EXPECT_EQ(largest["experiment"]["got"], result["want"]);
  EXPECT_THAT(run_ulplab(command).out,
              AllOf(HasSubstr("adds the most is"), HasSubstr("Keep this value in more bits")));
}

TEST(Causes, ALowDegreeIsNotBlamedOnAStep) {
  for (const char* function : {"exp", "log", "sinh", "tanh", "erf"}) {
    const json results = json_from({"explain", std::string(function) + ":degree=2..4,fit=remez+taylor",
                                    "worst", "--sample", "500"})["results"];
    EXPECT_GE(results.size(), 6);
    for (const json& result : results) EXPECT_EQ(result.at("loss"), nullptr) << result["kernel"];
  }
}

TEST(Causes, AnOperatorsAreNamedAtItsOwnLines) {
  const auto command = explain_case("operators.cc#swiglu 1.5,2 --function silu(x)*y");
  const json result = first_result(command);
  EXPECT_EQ(result["loss"]["kind"], "estimate");
  EXPECT_EQ(result["loss"]["source"], "Reciprocal(t, t, N);");
  EXPECT_LT(result["loss"]["experiment"]["ulp"], 2);
  EXPECT_THAT(run_ulplab(command).out,
              AllOf(HasSubstr("LOST: estimate"), HasSubstr("operators.cc:32: Reciprocal")));
  EXPECT_EQ(first_result(explain_case("operators.cc#swiglu -95,2 --function silu(x)*y"))["loss"]["source"],
            "Exp(t, t, N);");
}

TEST(Causes, NoneIsGuessedForAnOperatorsScalarArithmetic) {
  const auto command = explain_case("operators.cc#scalar_hypot 3,4 --function sqrt(x^2+y^2)");
  EXPECT_EQ(first_result(command).at("error"), nullptr);
  EXPECT_THAT(run_ulplab(command).out, HasSubstr("No cause is named"));
}

// Between them these use Gather, Select, bit tricks on halves, and casts.
TEST(Causes, AnExportedKernelGetsTheDiagnosisOfItsProgram) {
  const Folder folder;
  for (const auto& [kernel, input, kind] :
       std::vector<std::array<std::string, 3>>{{"exp:method=table,guard=off", "-100", "wrap"},
                                               {"log:guard=off", "1e-40", "exponent_field"},
                                               {"tanh:steps=1", "0.74", "estimate"}}) {
    const std::string file =
        folder.write("exported.cpp", run_ulplab({"show", kernel, "--as", "ascendc"}).out);
    const json program = first_result({"explain", kernel, input});
    const json exported = first_result({"explain", file, input, "--function", split(kernel, ":")[0]});
    EXPECT_EQ(exported["loss"]["kind"], kind);
    EXPECT_EQ(exported["error"], program["error"]);
    EXPECT_EQ(exported["loss"]["experiment"]["got"], program["loss"]["experiment"]["got"]);
  }
}

}  // namespace
}  // namespace ulplab::test
