#include "ulplab/score/profile.h"

#include <algorithm>

#include "support/lab.h"
#include "ulplab/meter/host_function.h"

namespace ulplab::test {
namespace {

meter::Coverage profiled(std::vector<std::string> ranges = {}, std::optional<uint64_t> sample = {}) {
  meter::Coverage coverage{std::move(ranges), sample};
  coverage.profile = true;
  return coverage;
}

// Against MPFR at each input of the sweep, one at a time.
void expect_true_bins(const meter::Candidate& candidate, const meter::Coverage& coverage) {
  SCOPED_TRACE(candidate.kernel.name());
  const Format format = format_of(candidate.options.dtype);
  const score::Profile profile = *measure(candidate, coverage).profile;
  std::vector<score::ProfileBin> found = profile.bins;
  found.push_back(profile.nan);
  std::vector<score::ProfileBin> expected(found.size());
  const score::InputSet inputs = inputs_for(candidate, coverage);
  const score::Runner run = candidate.runners()();
  score::Chunk chunk;
  for (size_t c = 0; c < inputs.chunks(); ++c) {
    inputs.fill(c, chunk);
    std::vector<Bits> got(chunk.size());
    run(chunk.view(), got);
    for (size_t i = 0; i < got.size(); ++i) {
      const double x = format.to_double(chunk.x()[i]);
      const auto below = [&](const score::ProfileBin& bin) { return !(x <= format.to_double(bin.last)); };
      const size_t bin = std::ranges::partition_point(profile.bins, below) - profile.bins.begin();
      ASSERT_FALSE(x < format.to_double(found[bin].first));
      const score::Verdict verdict = score::judge_exactly(candidate.kernel.function, format,
                                                          exact::point_of(format, chunk.input(i)), got[i]);
      ++expected[bin].inputs;
      expected[bin].peak.consider({verdict.error[score::kUlp]});
      if (verdict.fault != score::Fault::none) ++expected[bin].faults.at(static_cast<size_t>(verdict.fault));
    }
  }
  for (size_t i = 0; i < found.size(); ++i) {
    ASSERT_EQ(found[i].inputs, expected[i].inputs) << i;
    ASSERT_EQ(found[i].faults, expected[i].faults) << i;
    ASSERT_NEAR(found[i].peak.error, expected[i].peak.error, 2e-6 * std::max(1.0, expected[i].peak.error))
        << i;
  }
}

TEST(Profile, EachBinHasItsTrueMaximumAndFaults) {
  expect_true_bins(candidate_of("log:guard=off", Type::fp16), profiled());
  expect_true_bins(candidate_of("sinh:method=native", Type::bf16), profiled({"-3:100"}));
  expect_true_bins(candidate_of("rsqrt:steps=1", Type::fp32), profiled({"0.999:1.01"}));
  expect_true_bins(candidate_of("exp:guard=off", Type::fp32), profiled({}, 5000));
  expect_true_bins(candidate_of("div:guard=off", Type::fp16), profiled({"-inf:-1", "0:inf"}, 5000));
  expect_true_bins(candidate_of("recip", Type::fp16), profiled({"0:0"}));
}

TEST(Profile, KeepsOneWrongOutputAmongMillions) {
  constexpr Bits kSpike = 0x3fa12345;
  const score::Runner spiked = [](const Columns& inputs, std::span<Bits> got) {
    std::ranges::transform(inputs[0], got.begin(),
                           [](Bits bits) { return bits == kSpike ? bits + 77 : bits; });
  };
  const meter::Candidate candidate = meter::prepare_on_host("spiked", spiked, 1, {Type::fp32, nullptr, "x"});
  const score::Profile profile = *measure(candidate, profiled({"1:2"})).profile;
  for (const score::ProfileBin& bin : profile.bins)
    EXPECT_EQ(bin.peak.error, bin.first <= kSpike && kSpike <= bin.last ? 77 : 0);
}

TEST(Profile, DoesNotDependOnTheThreads) {
  const meter::Candidate candidate = candidate_of("tanh", Type::fp32);
  const score::Profile one = *measure(candidate, profiled({"4:16"}), {1}).profile;
  const score::Profile five = *measure(candidate, profiled({"4:16"}), {5}).profile;
  ASSERT_EQ(one.bins.size(), five.bins.size());
  for (size_t i = 0; i < one.bins.size(); ++i) {
    EXPECT_EQ(one.bins[i].peak.error, five.bins[i].peak.error);
    EXPECT_EQ(one.bins[i].peak.input, five.bins[i].peak.input);
  }
}

TEST(Profile, AtBoundsHoldsTheWorstSweep) {
  meter::Coverage coverage = profiled();
  coverage.at_bounds = true;
  const meter::Result result = measure(candidate_of("exp:method=native,compute=fp16", Type::fp16), coverage);
  const auto error = [](const score::ProfileBin& bin) { return bin.peak.error; };
  EXPECT_EQ(error(std::ranges::max(result.profile->bins, {}, error)),
            result.worst().peaks[score::kUlp].error);
  EXPECT_GT(result.worst().peaks[score::kUlp].error, 0.9);
}

}  // namespace
}  // namespace ulplab::test
