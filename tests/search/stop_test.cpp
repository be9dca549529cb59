#include "ulplab/base/stop.h"

#include <gtest/gtest.h>

#include "support/lab.h"
#include "ulplab/fit/fit.h"
#include "ulplab/search/choose.h"

namespace ulplab {
namespace {

TEST(Stop, EndsASearchBetweenItsSweepsAndLeavesTheNextOneWhole) {
  const meter::KernelOptions options = test::options_for(Type::fp16, "ascend-910b");
  const search::Constraints constraints{{.budgets = {{score::kUlp, 1}}}};
  {
    std::stop_source source;
    const StopScope scope(source.get_token());
    int sweeps = 0;
    const auto stop_after = [&](uint64_t /*inputs*/,
                                const std::function<void(const score::Execution&)>& sweep) {
      sweep({});
      ++sweeps;
      source.request_stop();
    };
    EXPECT_THROW(choose("exp:method=poly", options, constraints, {0, stop_after}), Stopped);
    EXPECT_EQ(sweeps, 1);
    EXPECT_THROW(choose("exp2:method=poly", options, constraints), Stopped);
  }
  EXPECT_TRUE(choose("exp2:method=poly", options, constraints).best);
}

TEST(Stop, EndsAFit) {
  const fit::FitProblem problem{exact::parse_expression("exp"), -1, 1};
  {
    std::stop_source source;
    const StopScope scope(source.get_token());
    source.request_stop();
    EXPECT_THROW(fit_of_degree(problem, 3), Stopped);
    EXPECT_THROW(fit_within(problem, 1e-3), Stopped);
  }
  EXPECT_EQ(fit_of_degree(problem, 3).degree(), 3);
}

}  // namespace
}  // namespace ulplab
