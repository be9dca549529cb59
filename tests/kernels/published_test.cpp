// Figures that others worked out or printed.

#include <fmt/core.h>

#include "support/files.h"
#include "support/lab.h"
#include "ulplab/number/value_text.h"

namespace ulplab::test {
namespace {

TEST(Published, EveryRowOfTheIndependentNewtonModel) {
  const auto rows = csv_rows("data/expected/newton.csv");
  ASSERT_EQ(rows.size(), 128);
  for (auto row : rows) {
    const std::string kernel = fmt::format("{}:compute={},form={},steps={},guard=off", row["function"],
                                           row["compute"], row["form"], row["steps"]);
    SCOPED_TRACE(fmt::format("{} {} {}", kernel, row["dtype"], row["target"]));
    const meter::Result result =
        measure(candidate_of(kernel, parse_dtype(row["dtype"]), row["target"]), {{row["range"]}});
    EXPECT_EQ(fmt::format("{:.4f}", result.accuracy.peaks[score::kUlp].error), row["max_ulp"]);
    EXPECT_EQ(std::to_string(result.accuracy.misrounded()), row["misrounded"]);
    EXPECT_EQ(result.accuracy.fault_count(), 0);
  }
}

TEST(Published, EveryOutputInHuaweisReferences) {
  const auto rows = csv_rows("data/expected/ascend_published.csv");
  ASSERT_EQ(rows.size(), 33);
  for (auto row : rows) {
    const std::map<std::string, std::string> kernels = {
        {"rec", "recip:guard=off,steps=0,compute=" + row["dtype"]},
        {"rsq", "rsqrt:guard=off,steps=0,compute=" + row["dtype"]},
        {"rec+2 classic steps in fp32", "recip:guard=off,steps=2,form=classic,compute=fp32"}};
    const Type dtype = parse_dtype(row["dtype"]);
    const meter::Candidate candidate = candidate_of(kernels.at(row["operation"]), dtype);
    const meter::Evaluation evaluation = evaluate(candidate, parse_input(candidate, "bits:" + row["input"]));
    EXPECT_EQ(bits_text(dtype, evaluation.got), row["output"]) << row["operation"] << " " << row["input"];
  }
}

}  // namespace
}  // namespace ulplab::test
