// Programs and operators over rows, each with one known defect or none.

#include <gmock/gmock.h>

#include "support/files.h"
#include "support/json.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// `command` is a kernel and its arguments, between spaces. The last result of `worst` is its first fault.
json row_explained(const std::string& command) {
  Words words = split("explain " + command, " ");
  if (words[1].find('#') != std::string::npos) words[1] = source_path("tests/" + words[1]).string();
  return json_from(words)["results"].back();
}

struct RowDefect {
  std::string command;
  std::string kind;
  std::string instruction;
  int line;  // 0 for a built-in
  std::string words;
};

void expect_named(const std::vector<RowDefect>& defects) {
  for (const RowDefect& defect : defects) {
    SCOPED_TRACE(defect.command);
    const json loss = row_explained(defect.command)["loss"];
    ASSERT_FALSE(loss.is_null());
    EXPECT_EQ(loss["kind"], defect.kind);
    EXPECT_THAT(loss["instruction"], testing::StartsWith(defect.instruction));
    EXPECT_THAT(loss["message"], HasSubstr(defect.words));
    EXPECT_EQ(loss["experiment"]["confirms"], true);
    if (defect.line > 0) {
      EXPECT_EQ(loss["line"], defect.line);
    }
  }
}

TEST(RowCauses, AreNamedInOperators) {
  expect_named({
      {"meter/cases/rows.cc#layer_norm_one_pass large_mean:0 --function layernorm --row 16", "nan", "Sqrt",
       27, "(Adds, line 25), is a cancellation"},
      {"meter/cases/rows.cc#rms_norm 300 --function rmsnorm --row 1024 --dtype fp16", "overflow", "Mul", 32,
       "300 * 300 is 90000"},
      {"meter/cases/rows.cc#softmax 1 --function softmax --row 4096 --dtype fp16", "absorption", "scalar sum",
       44, "reached 2048"},
      {"explain/cases/row_operators.cc#naive_logsumexp 100 --function logsumexp --row 64", "overflow", "Exp",
       70, "exp(100)"},
  });
}

TEST(RowCauses, AreNamedInPrograms) {
  expect_named({
      {"rmsnorm:steps=0 worst --row 1024 --sample 16 --dtype fp16", "estimate", "Rsqrt", 0,
       "Add a Newton step"},
      {"rmsnorm:compute=fp16 300 --row 1024 --dtype fp16", "nan", "Mul", 0, "an overflow: 300 * 300"},
      {"softmax:accumulator=fp16,sum=serial 1 --row 4096 --dtype fp16", "absorption", "ReduceSum", 0,
       "reached 2048"},
      {"layernorm:variance=one_pass worst --row 16 --sample 64", "nan", "Rsqrt", 0, "is a cancellation"},
  });
}

TEST(RowCauses, FollowOtherShapesOfOperator) {
  struct Shape {
    std::string command;
    double exact;
  };
  for (const Shape& shape : std::vector<Shape>{
           {"dot 1,2;3,4 --function dot --row 3000", 1500 * (3 + 8)},
           {"row_mean 1,2,4 --function row_mean(x) --out-dtype fp16", 7.0 / 3},
           {"add_rms_norm 1;3 --function rmsnorm(x+y) --row 3000 --out-dtype fp16 --eps 9", 0.8},
           {"scaled_softmax 1;3 --function softmax(x+y) --row 32 --bind scale=1", 1.0 / 32}}) {
    const json result = row_explained("explain/cases/row_operators.cc#" + shape.command);
    EXPECT_TRUE(result["not_followed"].is_null() && result["loss"].is_null()) << shape.command;
    EXPECT_NEAR(std::stod(result["method_result"].get<std::string>()) / shape.exact, 1, 1e-9)
        << shape.command;
  }
}

TEST(RowCauses, AreNotGuessedPastAnUnknownScalar) {
  const json result =
      row_explained("explain/cases/row_operators.cc#odd_scalar 1,2,3 --function 1.37*row_sum(x)");
  EXPECT_THAT(result["not_followed"], HasSubstr("no usual formula"));
  EXPECT_TRUE(result["loss"].is_null() && result["largest"].is_null());
}

}  // namespace
}  // namespace ulplab::test
