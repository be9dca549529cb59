// The built-ins over rows. A row's statistics are computed in the wider of `compute` and `accumulator`, and
// the terms of a sum are rounded to the accumulator.

#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/number/value_text.h"

namespace ulplab::kernels {
namespace {

using ir::Op;

Type accumulator_of(Setting& setting) {
  return parse_float_type(setting.word("accumulator", name_of(setting.compute())));
}

Value for_statistics(Setting& setting, Value x) {
  return accumulator_of(setting) == Type::fp32 ? cast(x, Type::fp32) : x;
}

Value summed(Setting& setting, Op op, Value terms) {
  const ir::SumOrder order = ir::parse_sum_order(setting.word("sum", "target"));
  return cast(reduce(op, cast(terms, accumulator_of(setting)), order), terms.type());
}

// x / sqrt(mean_square + eps)
Value normalised_by(Setting& setting, Value x, Value mean_square) {
  const Value v = mean_square + parse_real(kFp32, setting.word("eps", kDefaultEps));
  if (setting.native("newton")) return x / cast(sqrt(v), x.type());
  return x * cast(iterate(setting, Op::rsq, v, false), x.type());
}

// The target's Exp, with the guard that keeps it from flushing a subnormal result.
Value exp_of_gap(const Setting& setting, Value gap) {
  const Parameters parameters = {{"compute", std::string(name_of(gap.type()))},
                                 {"method", "native"},
                                 {"domain", "-inf..0"},
                                 {"guard", "on"}};
  return splice(build_recipe(*find_named(recipes(), "exp"), parameters, setting.target(), gap.type()).program,
                {&gap, 1});
}

Value build_softmax(Setting& setting, Inputs inputs) {
  const Value e = exp_of_gap(setting, inputs[0] - reduce(Op::row_max, inputs[0]));
  const Value sum = summed(setting, Op::row_sum, for_statistics(setting, e));
  if (setting.native("newton")) return e / cast(sum, e.type());
  return e * cast(iterate(setting, Op::rec, sum, false), e.type());
}

Value build_log_softmax(Setting& setting, Inputs inputs) {
  const Value gap = inputs[0] - reduce(Op::row_max, inputs[0]);
  return gap - cast(ln(summed(setting, Op::row_sum, for_statistics(setting, exp(gap)))), gap.type());
}

Value build_rmsnorm(Setting& setting, Inputs inputs) {
  const Value x = for_statistics(setting, inputs[0]);
  return normalised_by(setting, inputs[0], summed(setting, Op::row_mean, x * x));
}

Value build_layernorm(Setting& setting, Inputs inputs) {
  const Value x = for_statistics(setting, inputs[0]);
  const Value mean = summed(setting, Op::row_mean, x);
  const Value centred = x - mean;
  const std::string way = setting.word("variance", "two_pass");
  const Value variance = way == "welford"    ? summed(setting, Op::row_variance, x)
                         : way == "one_pass" ? summed(setting, Op::row_mean, x * x) - mean * mean
                                             : summed(setting, Op::row_mean, centred * centred);
  return normalised_by(setting, cast(centred, setting.compute()), variance);
}

Value build_dot(Setting& setting, Inputs inputs) {
  // The matrix unit has an accumulator and an order of its own.
  const bool by_vectors =
      setting.is_given("accumulator") || setting.is_given("sum") || setting.target().any("Mmad") == nullptr;
  if (setting.word("method", by_vectors ? "vector" : "matrix") == "matrix") return dot(inputs[0], inputs[1]);
  return summed(setting, Op::row_sum,
                for_statistics(setting, inputs[0]) * for_statistics(setting, inputs[1]));
}

Recipe row_recipe(std::string_view name, int arity, Value (*build)(Setting&, Inputs),
                  std::initializer_list<std::vector<Parameter>> groups) {
  Recipe recipe{name,
                arity,
                build,
                {{"compute", Parameter::Kind::dtype, type_names(float_types())},
                 {"accumulator", Parameter::Kind::dtype, type_names(float_types())},
                 {"sum", Parameter::Kind::word, {ir::kSumOrderNames.begin(), ir::kSumOrderNames.end()}}}};
  for (const std::vector<Parameter>& group : groups)
    recipe.parameters.insert(recipe.parameters.end(), group.begin(), group.end());
  return recipe;
}

}  // namespace

std::span<const Recipe> built_ins() {
  static const std::vector<Recipe> all = [] {
    const Parameter method{"method", Parameter::Kind::word, {"newton", "native"}};
    const Parameter variance{"variance", Parameter::Kind::word, {"two_pass", "one_pass", "welford"}};
    const Parameter eps{"eps", Parameter::Kind::number, {"E"}};
    std::vector<Recipe> list(recipes().begin(), recipes().end());
    list.insert(
        list.end(),
        {row_recipe("softmax", 1, build_softmax, {{method}, newton_parameters()}),
         row_recipe("log_softmax", 1, build_log_softmax, {}),
         row_recipe("rmsnorm", 1, build_rmsnorm, {{method}, newton_parameters(), {eps}}),
         row_recipe("layernorm", 1, build_layernorm, {{variance, method}, newton_parameters(), {eps}}),
         row_recipe("dot", 2, build_dot, {{{"method", Parameter::Kind::word, {"matrix", "vector"}}}})});
    return list;
  }();
  return all;
}

}  // namespace ulplab::kernels
