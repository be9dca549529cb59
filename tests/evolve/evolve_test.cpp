#include <gtest/gtest.h>

#include <random>

#include "support/lab.h"
#include "support/operands.h"
#include "support/programs.h"
#include "ulplab/evolve/island.h"

namespace ulplab::evolve {
namespace {

// A pool and a palette for the function of a kernel, and the kernel as a sketch.
struct Workbench {
  explicit Workbench(const meter::Candidate& candidate, const std::string& range = "")
      : function(candidate.kernel.function),
        palette(candidate.options),
        pool(candidate,
             {{.ranges = range.empty() ? Words() : Words{range},
               .sample = 4000,
               .budgets = {{score::kUlp, 1}}}},
             1),
        problem{palette, pool, function, candidate.options.dtype, candidate.arity},
        sketch(palette.sketch_of(candidate.lowered()).value()) {}

  exact::Expression function;
  Palette palette;
  Pool pool;
  Problem problem;
  Sketch sketch;
  Random random{1};
  Sample sample = pool.first_sample(random);
  Standard standard{.cap = pool.cap()};
};

meter::Candidate kernel_from(const std::string& text, Type dtype,
                             std::string_view target = target::kDefaultTarget) {
  return request::prepare_source(text, {"k.ulp", {}}, test::options_for(dtype, target)).at(0);
}

// Compares the evaluator with the scalar semantics, and returns the number of points compared. Where a NaN
// appears they may differ, since the evaluator scrambles its sign on purpose.
size_t expect_bits_of(const lower::Lowered& program, const Sketch& sketch, const Palette& palette, Type dtype,
                      const std::array<std::vector<Bits>, 2>& inputs) {
  const Format format = format_of(dtype);
  Sample sample;
  for (size_t i = 0; i < kPoints; ++i) sample.set(i, format, {{inputs[0][i], inputs[1][i]}});
  evolve::Run run;
  run_forward(sketch, palette, sample, run);
  size_t compared = 0;
  for (size_t i = 0; i < kPoints; ++i) {
    const std::vector<Bits> trace = program.trace(sample.inputs[i]);
    bool reads_nan = false;
    for (const lower::Step& step : program.steps) {
      reads_nan = reads_nan || (step.op == Op::bitcast && is_float(step.operand_type) &&
                                format_of(step.operand_type).is_nan(trace[step.operands[0]]));
    }
    if (reads_nan) continue;
    ++compared;
    const Bits got = round_to(format, run.values[sketch.result][i]);
    EXPECT_TRUE(format.same_or_both_nan(got, trace[program.result]))
        << std::hex << got << " for " << trace[program.result] << " at " << inputs[0][i] << ", "
        << inputs[1][i];
  }
  return compared;
}

std::array<std::vector<Bits>, 2> random_inputs(Type dtype, std::mt19937& random) {
  const std::vector<Bits> edges = test::edge_operands(dtype);
  std::array<std::vector<Bits>, 2> inputs;
  for (std::vector<Bits>& values : inputs) {
    for (size_t i = 0; i < kPoints; ++i)
      values.push_back(random() % 4 == 0 ? edges[random() % edges.size()]
                                         : test::random_operand(dtype, random));
  }
  return inputs;
}

TEST(Evaluator, GivesTheBitsOfTheScalarSemanticsOnRandomPrograms) {
  std::mt19937 random(5);
  size_t compared = 0;
  for (const char* target : {"ascend-910b", "ascend-950", "textbook"}) {
    for (const Type dtype : {Type::fp16, Type::fp32}) {
      for (const lower::Modes modes : {lower::Modes{}, {.ftz = true}, {.saturate = true}}) {
        meter::KernelOptions options = test::options_for(dtype, target);
        options.modes = modes;
        Palette palette(options);
        for (int i = 0; i < 12; ++i) {
          SCOPED_TRACE(fmt::format("{} {} ftz {} saturate {} program {}", target, name_of(dtype), modes.ftz,
                                   modes.saturate, i));
          const lower::Lowered program =
              palette.lowered(test::random_program(dtype, *options.target, random));
          const Sketch sketch = palette.sketch_of(program).value();
          compared += expect_bits_of(program, sketch, palette, dtype, random_inputs(dtype, random));
        }
      }
    }
  }
  EXPECT_GT(compared, 20000);
}

TEST(Evaluator, ScoresTheSameWithEveryVectorWidth) {
  Workbench bench(test::candidate_of("gelu", Type::bf16));
  std::set<std::pair<double, uint64_t>> outcomes;
  test::on_every_simd_target([&] {
    Island island(bench.problem, {}, 7);
    for (const Trial& trial : island.prospect(20000, [] { return false; })) island.settle(trial.sketch);
    island.settle(bench.sketch);
    island.evolve(30000, [] { return false; });
    uint64_t hash = island.candidates();
    for (const Trial& trial : island.elites()) hash = mix(hash) + trial.sketch.fingerprint();
    outcomes.emplace(island.promise(), hash);
  });
  EXPECT_EQ(outcomes.size(), 1);
}

TEST(Evaluator, BoundsTheRoundingsThatASampleWouldMiss) {
  Workbench bench(kernel_from("kernel k(x) ~ exp(x) - 1\nreturn exp(x) - 1", Type::fp32), "0.7:0.9");
  bench.standard.caution = 1;
  evolve::Run run;
  // Here exp(x) is in [2, 4), and the result in [1, 2). The subtraction is exact, so the bound is 2 ULP.
  EXPECT_NEAR(run_and_score(bench.sketch, bench.palette, bench.sample, bench.standard, run).worst, 2, 1e-3);
}

// The minimax line for e^x on [0, 1] has the slope e - 1, and the error (2 - e + (e - 1) ln(e - 1)) / 2.
TEST(Tuner, LevelsTheErrorAsMinimaxDoes) {
  const meter::Candidate line = kernel_from("kernel k(x) ~ exp(x)\nreturn x * 3.1 + 0.3", Type::fp32);
  Palette palette(line.options);
  Sample sample;
  for (size_t i = 0; i < kPoints; ++i) {
    const Bits x = round_to(kFp32, static_cast<double>(i) / (kPoints - 1));
    sample.set(i, kFp32, {.input = {x, 0}, .f = std::exp(kFp32.to_double(x)), .limit = 1});
  }
  Random random(0);
  const Standard standard;
  Trial trial{palette.sketch_of(line.lowered()).value()};
  Tuner(palette, sample, standard, random).level(trial);
  const double slope = std::numbers::e - 1;
  EXPECT_NEAR(trial.score.worst, (1 - slope + slope * std::log(slope)) / 2, 0.004);
}

TEST(Editor, MakesProgramsThatTheTargetRunsWithTheBitsAndCyclesExpected) {
  std::mt19937 inputs(3);
  for (const auto& [target, dtype] :
       {std::pair{"ascend-910b", Type::bf16}, {"ascend-950", Type::fp16}, {"textbook", Type::fp32}}) {
    Workbench bench(test::candidate_of("tanh:method=native", dtype, target));
    Editor editor(bench.problem, bench.sample, bench.standard, bench.random);
    int made = 0;
    int costed_rightly = 0;
    for (Sketch sketch = bench.sketch; made < 300;) {
      editor.open(sketch);
      Derivation derivation;
      const std::optional<Sketch> next =
          bench.random.chance(0.1) ? editor.started(derivation) : editor.edited();
      if (!next) continue;
      sketch = *next;
      ++made;
      const lower::Lowered program = bench.palette.lowered(bench.palette.program_of(sketch));
      expect_bits_of(program, sketch, bench.palette, dtype, random_inputs(dtype, inputs));
      costed_rightly +=
          bench.palette.cycles(sketch) == cost_of(program, *test::options_for(dtype, target).target).cycles
              ? 1
              : 0;
    }
    // Lowering also folds signs and finds repeats, which the estimate leaves out.
    EXPECT_GT(costed_rightly, 210) << target;
  }
}

TEST(Pool, AllowsAClassOfFaultOnlyAtTheEdges) {
  const meter::Candidate exp = test::candidate_of("exp", Type::fp16);
  Pool pool(exp, {{.budgets = {{score::kUlp, 1}}}, {}, {score::Fault::inf}}, 1);
  const auto error_of_infinity = [&](double x) {
    return pool.add({round_to(kFp16, x), 0})->error_of(kFp16, kFp16.infinity());
  };
  EXPECT_EQ(error_of_infinity(11), 0);
  EXPECT_EQ(error_of_infinity(1), exact::kInfinity);
}

}  // namespace
}  // namespace ulplab::evolve
