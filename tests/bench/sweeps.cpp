#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <nlohmann/json.hpp>

#include "bench/bench.h"
#include "support/files.h"
#include "support/process.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/meter/measure.h"
#include "ulplab/number/value_text.h"
#include "ulplab/request/prepare.h"
#include "ulplab/score/scorer.h"

namespace ulplab::bench {
namespace {

const score::Axis kRange{{{kFirst, kLast}}};

struct Case {
  std::string kernel;
  std::optional<std::string> function{};
  std::string_view chip = target::kDefaultTarget;

  std::string name() const { return function ? fmt::format("{}~{}", kernel, *function) : kernel; }
  meter::Candidate build() const {
    return request::prepare(
               kernel, {Type::fp32, std::make_shared<target::Target>(target::load_target(chip)), function})
        .at(0);
  }
};

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

// What `measure` does, with every statistic on.
void run_sweep(const meter::Candidate& candidate, const score::Axis& axis, int threads) {
  meter::Coverage coverage;
  coverage.survey = true;
  benchmark::DoNotOptimize(measure(candidate, score::InputSet({axis}), coverage, {threads}));
}

void whole(benchmark::State& state, const Case& subject, const score::Axis& axis, int threads) {
  const meter::Candidate candidate = subject.build();
  for ([[maybe_unused]] auto iteration : state) run_sweep(candidate, axis, threads);
  state.SetItemsProcessed(static_cast<int64_t>(axis.size()) * state.iterations());
}

// A whole command. `measure` has one thread and is timed by the CPU time of all its processes, and an input
// counts once, however often it is swept. Any other has two threads and is timed by the clock.
void command(benchmark::State& state, std::vector<std::string> words) {
  const auto cpu_seconds = [] {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
  };
  const bool sweeps = words[0] == "measure";
  words.insert(words.end(), {"--threads", sweeps ? "1" : "2", "--format", "json"});
  for ([[maybe_unused]] auto iteration : state) {
    const double start = cpu_seconds();
    const auto ran = test::run_ulplab(words);
    if (ran.status != 0) return state.SkipWithError(ran.err.c_str());
    if (!sweeps) continue;
    state.SetIterationTime(cpu_seconds() - start);
    state.SetItemsProcessed(nlohmann::json::parse(ran.out).at("inputs").get<int64_t>());
  }
}

// All of fp32 to another type, on the chip that has the conversions.
void to_other_type(benchmark::State& state, const std::string& function, const std::string& body,
                   Type result) {
  const meter::KernelOptions options{
      .target = std::make_shared<target::Target>(target::load_target("ascend-950")), .out_dtype = result};
  const meter::Candidate candidate =
      request::prepare_source(fmt::format("kernel k(x) ~ {}\nreturn {}\n", function, body), {"k.ulp", {}},
                              options)
          .at(0);
  const score::Axis all = score::every_pattern(kFp32);
  for ([[maybe_unused]] auto iteration : state) run_sweep(candidate, all, 1);
  state.SetItemsProcessed(static_cast<int64_t>(all.size()) * state.iterations());
}

// Every family of rows of 4096, in fp32.
void over_rows(benchmark::State& state, const std::string& kernel) {
  const meter::KernelOptions options{
      .target = std::make_shared<target::Target>(target::load_target(target::kDefaultTarget)),
      .launch = {.row = 4096}};
  const meter::Candidate candidate = request::prepare_one(kernel, options);
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(measure(candidate, {}, {1}));
  state.SetItemsProcessed(static_cast<int64_t>(work_of(candidate, {})) * state.iterations());
}

// One half of the work on each chunk, with the clock stopped for the other.
void half(benchmark::State& state, bool scoring_half) {
  const meter::Candidate candidate = Case{"exp"}.build();
  const score::InputSet inputs({kRange});
  const score::Scoring scoring{Type::fp32, candidate.kernel.function};
  const score::Runner run = candidate.runners()();
  score::Chunk chunk;
  AlignedVector<Bits> got;
  for ([[maybe_unused]] auto iteration : state) {
    score::Records records;
    score::Scorer scorer(scoring, records, 4);
    score::Accuracy total;
    std::chrono::duration<double> spent{};
    for (size_t i = 0; i < inputs.chunks(); ++i) {
      inputs.fill(i * 1109 % inputs.chunks(), chunk);  // scattered, as a sweep takes them
      got.resize(chunk.size());
      const auto start = std::chrono::steady_clock::now();
      run(chunk.view(), got);
      const auto middle = std::chrono::steady_clock::now();
      scorer.score(chunk, got, total);
      spent += scoring_half ? std::chrono::steady_clock::now() - middle : middle - start;
    }
    state.SetIterationTime(spent.count());
  }
  state.SetItemsProcessed(static_cast<int64_t>(kRange.size()) * state.iterations());
}

// The first 2^22 inputs of each sign and exponent field, which include the subnormals and the NaNs.
void slowest_region(benchmark::State& state, const Case& subject) {
  constexpr Bits kSlice = 1U << 22U;
  const meter::Candidate candidate = subject.build();
  const auto seconds_at = [&](Bits first) {
    const double start = thread_seconds();
    run_sweep(candidate, {{{first, first + kSlice - 1}}}, 1);
    return thread_seconds() - start;
  };
  for ([[maybe_unused]] auto iteration : state) {
    std::pair<double, Bits> slowest;
    for (Bits field = 0; field < 512; ++field) {
      // A slice that seems the slowest so far must be so twice.
      const double seconds = seconds_at(field << 23U);
      if (seconds > slowest.first)
        slowest = std::max(slowest, {std::min(seconds, seconds_at(field << 23U)), field << 23U});
    }
    state.SetIterationTime(slowest.first);
    state.SetLabel("from " + hex_float_text(kFp32, slowest.second));
  }
  state.SetItemsProcessed(kSlice * state.iterations());
}

void process(benchmark::State& state, const std::string& kernel) {
  for ([[maybe_unused]] auto iteration : state) {
    if (test::run_ulplab({"measure", kernel, "--dtype", "fp16"}).status != 0)
      state.SkipWithError("ulplab failed");
  }
}

}  // namespace

void register_sweeps() {
  const auto add = [](const std::string& name, auto... arguments) {
    return benchmark::RegisterBenchmark(name.c_str(), arguments...);
  };
  const score::Axis all = score::every_pattern(kFp32);
  add("range/exp", whole, Case{"exp"}, kRange, 1);
  add("range/exp/simulation", half, false)->UseManualTime()->Iterations(2);
  add("range/exp/scoring", half, true)->UseManualTime()->Iterations(2);
  add("threads/1", whole, Case{"exp"}, all, 1)->UseRealTime();
  add("threads/2", whole, Case{"exp"}, all, 2)->UseRealTime();
  const auto add_command = [&](const std::string& name, std::vector<std::string> words) {
    words.insert(words.begin(), "measure");
    add("commands/" + name, command, words)->UseManualTime()->Iterations(1);
  };
  add_command("at-bounds", {"tanh:method=native,guard=on", "--at-bounds"});
  add_command("pairs", {"div", "--dtype", "fp16", "--exhaustive"});
  add_command("sinf", {"libm.so.6#sinf", "--function", "sin", "--range", "1e8:1e9"});
  add_command("operator",
              {test::source_path("examples/ascendc/SinhCustom"), "--function", "sinh", "--dtype", "fp32"});
  add_command("lgamma", {"log", "--function", "lgamma"});
  for (const char* function : {"1-tanh(x)^2", "sigmoid(x)*(1-sigmoid(x))", "exp(x)-1-x", "1/tanh(x)-1/x",
                               "log(x+1)-log(x)", "1-cos(x)^2"})
    add_command(fmt::format("cancels/{}", function), {"exp", "--function", function});
  add("choose/silu", command, Words{"choose", "silu", "--max-abs", "1e-3"})->UseRealTime()->Iterations(1);
  add("choose/div", command, Words{"choose", "div", "--dtype", "fp16", "--max-ulp", "1"})
      ->UseRealTime()
      ->Iterations(1);
  for (const char* chip : {"ascend-910b", "tt-wormhole", "tt-blackhole", "arm-neoverse-v2", "x86-avx512"})
    add(fmt::format("chips/{}", chip), whole, Case{"exp", {}, chip}, all, 1);
  for (const Type result : {Type::e4m3, Type::hif8, Type::i8, Type::i32})
    add(fmt::format("types/cast/{}", dtype_name(result)), to_other_type, "x", "x", result);
  for (const std::string name : {"exp2", "sin"})
    add("types/" + name + "/bf16", to_other_type, name + "(x)", "lib." + name + "(x)", Type::bf16);
  for (const kernels::Recipe& recipe : kernels::built_ins().subspan(kernels::recipes().size()))
    add(fmt::format("rows/{}", recipe.name), over_rows, std::string(recipe.name));
  std::vector<Case> cases;
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    add(fmt::format("process/{}", recipe.name), process, std::string(recipe.name))
        ->UseRealTime()
        ->Iterations(10);
    // Past its limit a sine is NaN, so all of fp32 would only time the reference at huge angles.
    if (recipe.name == "sin" || recipe.name == "cos") {
      add(fmt::format("angles/{}", recipe.name), whole, Case{std::string(recipe.name)},
          score::parse_range(Type::fp32, "-131072:131072"), 1);
    } else if (recipe.arity == 1) {
      cases.push_back({std::string(recipe.name)});
    }
  }
  for (const char* name : {"recip", "sqrt", "exp", "log", "sinh"})
    cases.push_back({fmt::format("{}:method=native", name)});
  // A reference that the kernel is nowhere near is the scorer's worst case.
  cases.push_back({"exp", "x/(1+exp(-x))"});
  for (const Case& subject : cases) {
    add("all/" + subject.name(), whole, subject, all, 1);
    add("slowest/" + subject.name(), slowest_region, subject)->UseManualTime()->Iterations(1);
  }
}

}  // namespace ulplab::bench
