// Runs the benchmarks interleaved, and prints each median as a ratio to the baselines of the same run.

#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "bench/bench.h"
#include "ulplab/render/table.h"

namespace ulplab::bench {
namespace {

class RatioReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      Samples& samples = samples_[run.run_name.function_name];
      const auto rate = run.counters.find("items_per_second");
      samples.by_input = rate != run.counters.end();
      samples.seconds.push_back(samples.by_input
                                    ? 1 / rate->second.value
                                    : run.real_accumulated_time / static_cast<double>(run.iterations));
      samples.label = run.report_label;
    }
  }

  void Finalize() override {
    render::Table table{
        "", {{"benchmark"}, {"median", true}, {"x libm loop", true}, {"x MPFR loop", true}, {"note"}}};
    for (const auto& [name, samples] : samples_) {
      const double seconds = median(name);
      const auto ratio = [&](std::string_view baseline, int decimals) {
        const std::string key(baseline);
        return samples_.contains(key) ? fmt::format("{:.{}f}", median(key) / seconds, decimals) : "";
      };
      std::string note = name == "threads/2" ? ratio("threads/1", 2) + " x one thread" : samples.label;
      if (const std::string ascend = "chips/ascend-910b";
          name.starts_with("chips/") && samples_.contains(ascend))
        note = fmt::format("{:.2f} x the time on ascend-910b", seconds / median(ascend));
      table.rows.push_back(
          samples.by_input
              ? std::vector{name, fmt::format("{:.2f} ns an input", seconds * 1e9), ratio(kLibmLoop, 2),
                            ratio(kMpfrLoop, 0), note}
              : std::vector<std::string>{name, fmt::format("{:.1f} ms", seconds * 1e3), "", "", ""});
    }
    GetOutputStream() << render::render({table}, render::OutputFormat::text);
  }

 private:
  struct Samples {
    std::vector<double> seconds;
    bool by_input = false;
    std::string label;
  };

  double median(const std::string& name) const {
    std::vector<double> seconds = samples_.at(name).seconds;
    std::sort(seconds.begin(), seconds.end());
    return (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
  }

  std::map<std::string, Samples> samples_;
};

}  // namespace
}  // namespace ulplab::bench

// Takes Google Benchmark's flags, and --avx2 to leave AVX-512 unused.
int main(int argc, char** argv) {
  std::vector<std::string> words = {argv[0], "--benchmark_repetitions=3",
                                    "--benchmark_enable_random_interleaving=true"};
  words.insert(words.end(), argv + 1, argv + argc);
  if (std::erase(words, "--avx2") > 0)
    hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX2 - 1));
  std::vector<char*> arguments(words.size());
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;
  const int64_t targets = hwy::SupportedTargets();
  fmt::print(stderr, "Best vector instructions: {}\n", hwy::TargetName(targets & -targets));
  ulplab::bench::register_baselines();
  ulplab::bench::register_sweeps();
  ulplab::bench::RatioReporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) > 0 ? 0 : 2;
}
