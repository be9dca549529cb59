// Plants one fault in a built-in, and asks explain for the cause of the worst output. The planted step is the
// known answer.

#include <gtest/gtest.h>

#include <iostream>
#include <map>
#include <random>

#include "support/lab.h"
#include "ulplab/explain/explain.h"
#include "ulplab/ir/builder.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::test {
namespace {

using explain::Mishap;

// An instruction that a mutation may write anew, after its operands have been copied.
struct MutationSite {
  ir::Program& program;
  ir::Instruction instruction;
  std::mt19937& random;

  ir::Value operand(size_t k) const { return {&program, instruction.operands.at(k)}; }
  ir::Value copy() const {
    program.instructions.push_back(instruction);
    return {&program, static_cast<int>(program.instructions.size()) - 1};
  }
  bool computes_float() const {
    return is_float(instruction.type) && is_arithmetic(instruction.op) && instruction.op != ir::Op::cast;
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) const {
    return *(choices.begin() + random() % choices.size());
  }

  // Gives one of its constant operands another value, and leaves other uses of that constant as they are.
  std::optional<ir::Value> with_constant(const std::function<double(double)>& changed) {
    for (size_t tries = 0, k = random() % 3; tries < 3; ++tries, k = (k + 1) % 3) {
      const int index = instruction.operands.at(k);
      if (index < 0 || program.instructions[index].op != ir::Op::constant) continue;
      const Type type = program.instructions[index].type;
      const double value = changed(ir::value_of(type, program.instructions[index].immediate));
      instruction.operands.at(k) = constant(program, type, value).index;
      return copy();
    }
    return std::nullopt;
  }
};

// What a mutation writes: the value that later steps read, and the steps that are to blame.
struct Planted {
  ir::Value value;
  std::vector<int> steps;
};

using Planting = std::optional<Planted>;

Planting planted_at(std::optional<ir::Value> value) {
  return value ? Planting({*value, {value->index}}) : std::nullopt;
}

Planting scaled_and_back(const MutationSite& site, int direction) {
  if (!site.computes_float()) return std::nullopt;
  const int exponent = direction * (format_of(site.instruction.type).emax - 1);
  const ir::Value scaled = site.copy() * power_of_two(exponent);
  return Planted{scaled * power_of_two(-exponent), {scaled.index}};
}

struct Mutation {
  std::string name;
  std::vector<Mishap> kinds;  // that name it rightly
  Planting (*plant)(MutationSite&);
};

const std::vector<Mutation> kMutations = {
    {"a value held in 16 bits",
     {Mishap::rounding, Mishap::overflow, Mishap::underflow, Mishap::nan},
     [](MutationSite& site) -> Planting {
       if (!site.computes_float() || site.instruction.type != Type::fp32) return std::nullopt;
       const ir::Value narrow = cast(site.copy(), site.one_of({Type::fp16, Type::bf16}));
       return Planted{cast(narrow, Type::fp32), {narrow.index}};
     }},
    {"an unrefined table",
     {Mishap::estimate, Mishap::nan},
     [](MutationSite& site) -> Planting {
       const ir::Op op = site.instruction.op;
       if (op != ir::Op::div && op != ir::Op::sqrt) return std::nullopt;
       const ir::Value seed = op == ir::Op::div ? rec(site.operand(1), {5, 5}) : rsq(site.operand(0), {5, 5});
       // The product is NaN at a zero or an infinity.
       const ir::Value product = site.operand(0) * seed;
       return Planted{product, {seed.index, product.index}};
     }},
    {"a wrong coefficient",
     {Mishap::constant},
     [](MutationSite& site) {
       const ir::Op op = site.instruction.op;
       const bool computes = op == ir::Op::add || op == ir::Op::sub || op == ir::Op::mul ||
                             op == ir::Op::mad || op == ir::Op::div;
       const double factor = site.one_of({-1.0, 2.0, 0.9, 1.03, 0.999});
       return planted_at(computes && site.computes_float()
                             ? site.with_constant([&](double c) { return c * factor; })
                             : std::nullopt);
     }},
    {"a wrong integer",
     {Mishap::constant},
     [](MutationSite& site) {
       const bool adds = (site.instruction.op == ir::Op::add || site.instruction.op == ir::Op::sub) &&
                         site.instruction.type == Type::i32;
       const double error = site.one_of({-1.0, 1.0}) * site.one_of({1.0, 0x1p20, 0x1p23});
       return planted_at(adds ? site.with_constant([&](double c) { return c + error; }) : std::nullopt);
     }},
    {"a wrong constant in a select",
     {Mishap::constant},
     [](MutationSite& site) {
       const bool selects = site.instruction.op == ir::Op::select && is_float(site.instruction.type);
       const double other =
           site.one_of({0.0, 3.0, exact::kInfinity, std::numeric_limits<double>::quiet_NaN()});
       const bool negates = site.random() % 3 == 0;
       return planted_at(selects ? site.with_constant([&](double c) { return negates ? -c : other; })
                                 : std::nullopt);
     }},
    {"a clamp that is too tight",
     {Mishap::branch},
     [](MutationSite& site) {
       const bool clamps = (site.instruction.op == ir::Op::min || site.instruction.op == ir::Op::max) &&
                           site.computes_float();
       return planted_at(clamps ? site.with_constant([](double c) { return c / 4; }) : std::nullopt);
     }},
    {"a large offset added and taken off",
     {Mishap::absorption, Mishap::cancellation, Mishap::rounding, Mishap::zero_sign},
     [](MutationSite& site) -> Planting {
       if (!site.computes_float()) return std::nullopt;
       const double offset = site.one_of({100.0, 5000.0});
       const ir::Value sum = site.copy() + offset;
       const ir::Value difference = sum - offset;
       return Planted{difference, {sum.index, difference.index}};
     }},
    {"an overflow",
     {Mishap::overflow, Mishap::nan},
     [](MutationSite& site) { return scaled_and_back(site, 1); }},
    {"an underflow",
     {Mishap::underflow, Mishap::nan},
     [](MutationSite& site) { return scaled_and_back(site, -1); }},
};

// Plants the mutation at the first instruction from `first` on that it suits, and gives the steps to blame.
std::vector<int> mutate(ir::Program& program, const Mutation& mutation, size_t first, std::mt19937& random) {
  ir::Program out;
  std::vector<int> moved;
  std::vector<int> blamed;
  for (ir::Instruction instruction : program.instructions) {
    for (int& operand : instruction.operands) operand = operand < 0 ? -1 : moved[operand];
    MutationSite site{out, instruction, random};
    const Planting planted = blamed.empty() && moved.size() >= first ? mutation.plant(site) : std::nullopt;
    if (planted) blamed = planted->steps;
    moved.push_back(planted ? planted->value.index : site.copy().index);
  }
  out.result = moved[program.result];
  program = std::move(out);
  return blamed;
}

// A product that lowering merges into a sum has that sum's origin.
bool is_planted(const meter::Candidate& mutant, int step, std::span<const int> planted) {
  if (step < 0) return false;
  const lower::Step& lowered = mutant.lowered().steps[step];
  const ir::Instruction& written = mutant.kernel.program.instructions[lowered.origin];
  return std::ranges::any_of(planted, [&](int one) {
    return one == lowered.origin ||
           (lowered.op == ir::Op::mad && written.op != ir::Op::mad && has_item(written.operands, one));
  });
}

struct MutantScore {
  int right = 0;
  int all = 0;
};

const meter::Coverage kMutantInputs{.sample = 2000};

// The built-in, if the recipe has such a method and that has no fault and no error of 4 ULP.
std::optional<kernels::Kernel> sound_built_in(const std::string& name, Type dtype, const char* target) {
  std::optional<meter::Candidate> candidate;
  if (!error_from([&] { candidate = candidate_of(name, dtype, target); }).empty()) return std::nullopt;
  if (!stays_within(4, *candidate, kMutantInputs)) return std::nullopt;
  candidate->kernel.program = without_dead_code(candidate->kernel.program);
  return candidate->kernel;
}

// A mutant counts if it has a fault, or an error of 8 ULP or more.
std::map<std::string, MutantScore> score_mutants(unsigned seed, int count) {
  std::mt19937 random(seed);
  std::map<std::string, MutantScore> scores;
  std::map<std::string, std::optional<kernels::Kernel>> originals;
  for (int done = 0; done < count;) {
    const Mutation& mutation = kMutations[done % kMutations.size()];
    const kernels::Recipe& recipe = kernels::recipes()[random() % kernels::recipes().size()];
    const Type dtype = std::array{Type::fp32, Type::fp32, Type::fp16, Type::bf16}.at(random() % 4);
    const char* target = random() % 2 == 0 ? "textbook" : "ascend-910b";
    const std::string variant =
        std::string(recipe.name) +
        std::array{"", "", ":method=native,guard=on", ":method=table"}.at(random() % 4);
    const std::string key = fmt::format("{} in {} on {}", variant, name_of(dtype), target);
    if (!originals.contains(key)) originals.emplace(key, sound_built_in(variant, dtype, target));
    if (!originals.at(key)) continue;
    kernels::Kernel kernel = *originals.at(key);
    const std::vector<int> planted =
        mutate(kernel.program, mutation, random() % kernel.program.instructions.size(), random);
    if (planted.empty()) continue;
    const meter::Candidate mutant = meter::prepare(kernel, options_for(dtype, target));
    const score::Accuracy accuracy = measure(mutant, kMutantInputs, {.threads = 1}).accuracy;
    const bool has_error = accuracy.peaks[score::kUlp].error >= 8;
    if (!has_error && accuracy.fault_intervals.empty()) continue;
    const bool takes_fault = !has_error || (!accuracy.fault_intervals.empty() && random() % 2 == 0);
    const score::Input input =
        takes_fault ? accuracy.fault_intervals[0].first : accuracy.peaks[score::kUlp].input;
    const explain::Explanation explanation =
        explain::explain(mutant, input, false, axes_for(mutant, kMutantInputs));
    const std::optional<explain::Loss>& loss = explanation.loss;
    const bool right = loss && has_item(mutation.kinds, loss->kind) &&
                       (is_planted(mutant, loss->step, planted) || is_planted(mutant, loss->after, planted));
    for (const std::string& name : {mutation.name, std::string("all")}) {
      scores[name].right += right ? 1 : 0;
      ++scores[name].all;
    }
    ++done;
    if (!right) std::cout << fmt::format("Missed {} in {}\n", mutation.name, key);
  }
  return scores;
}

void expect_mostly_named(unsigned seed, int count) {
  const auto scores = score_mutants(seed, count);
  for (const auto& [name, score] : scores)
    std::cout << fmt::format("{:4} of {:4}  {}\n", score.right, score.all, name);
  EXPECT_EQ(scores.size(), kMutations.size() + 1);
  EXPECT_GE(scores.at("all").right, 0.95 * count);
}

TEST(Mutants, ThePlantedStepIsNamed) { expect_mostly_named(1, 270); }

TEST(FullMutants, ThePlantedStepIsNamed) { expect_mostly_named(2026, 2700); }

}  // namespace
}  // namespace ulplab::test
