#include "ulplab/score/sweep.h"

#include <gmock/gmock.h>

#include "support/lab.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;

struct Swept {
  score::Accuracy accuracy;
  std::vector<size_t> runs{};  // the inputs that the runner was given each time
};

Swept swept(const std::string& kernel, const meter::Coverage& coverage, size_t launch) {
  const meter::Candidate candidate = candidate_of(kernel, Type::fp32);
  Swept result;
  const score::RunnerFactory counting = [&]() -> score::Runner {
    return [&, run = candidate.runners()()](const Columns& inputs, auto got) {
      result.runs.push_back(got.size());
      run(inputs, got);
    };
  };
  result.accuracy = sweep(counting, inputs_for(candidate, coverage), {Type::fp32, candidate.kernel.function},
                          {1}, {}, launch);
  return result;
}

TEST(Sweep, FillsALongLaunch) {
  // The patterns from 0x3f800001 to 0x3f870000: seven chunks but for one input, and one more input.
  const meter::Coverage coverage{.ranges = {"0x1.000002p0:0x1.0ep0"}};
  EXPECT_THAT(swept("recip:steps=1", coverage, 200'000).runs,
              testing::UnorderedElementsAre(3 * 65536 - 1, 3 * 65536, 65536 + 1));
  EXPECT_THAT(swept("recip:steps=1", coverage, 1U << 24U).runs, ElementsAre(7 * 65536));
}

TEST(Sweep, FindsTheSameWhateverTheLaunch) {
  for (const auto& [kernel, coverage] :
       {std::pair("recip:steps=1", meter::Coverage{.ranges = {"0x1.000002p0:0x1.0ep0"}}),
        std::pair("div:steps=1,guard=off", meter::Coverage{.sample = 300'000})}) {
    const score::Accuracy apart = swept(kernel, coverage, 1).accuracy;
    const score::Accuracy together = swept(kernel, coverage, 200'000).accuracy;
    EXPECT_EQ(together.distance, apart.distance);
    EXPECT_EQ(together.faults, apart.faults);
    EXPECT_EQ(together.peaks[score::kUlp].input, apart.peaks[score::kUlp].input);
    EXPECT_NEAR(together.ulp_sum, apart.ulp_sum, 1e-9 * apart.ulp_sum);
  }
}

}  // namespace
}  // namespace ulplab::test
