#include "ulplab/evolve/palette.h"

#include "ulplab/evolve/in_order_cost.h"
#include "ulplab/ir/builder.h"
#include "ulplab/kernels/kernel.h"

namespace ulplab::evolve {
namespace {

// The same bits as another type. It undoes an earlier reinterpretation where it can.
ir::Value viewed(ir::Value value, Type type) {
  while (value.type() != type && value.program->instructions[value.index].op == Op::bitcast)
    value.index = value.program->instructions[value.index].operands[0];
  if (value.type() == type) return value;
  const ir::Instruction source = value.program->instructions[value.index];
  if (source.op == Op::constant) return constant_bits(*value.program, type, source.immediate);
  if (is_float(value.type())) value = bits(value);
  return is_float(type) ? from_bits(value, type) : value;
}

ir::Value written(const Node& node, const Form& form, std::vector<ir::Value> v) {
  const auto is_negative_constant = [](ir::Value value) {
    const ir::Instruction& it = value.program->instructions[value.index];
    return it.op == Op::constant && is_float(it.type) && ir::value_of(it.type, it.immediate) < 0;
  };
  const auto constant_of = [](ir::Value value) {
    return ir::value_of(value.type(), value.program->instructions[value.index].immediate);
  };
  // These two lower to the same instructions, and read better.
  if (node.op == Op::add && is_negative_constant(v[1])) return v[0] - -constant_of(v[1]);
  if (node.op == Op::mul && is_negative_constant(v[1]) && constant_of(v[1]) == -1) return -v[0];
  if (node.op == Op::bit_or && is_float(node.type)) {
    const Type whole = integer_like(node.type);
    const ir::Value sign = viewed(v[1], whole) & format_of(node.type).sign_bit();
    return from_bits(sign | viewed(v[0], whole), node.type);
  }
  // The search takes a minimum to pass NaN on, which one that gives its second operand does this way round.
  if (form.semantics.nan_rule == ir::NanRule::second && node.origin < 0 &&
      v[1].program->instructions[v[1].index].op == Op::constant)
    std::swap(v[0], v[1]);
  if (node.negate_product) v[0] = -v[0];
  if (node.negate_addend) v[2] = -v[2];
  ir::Operation operation = form.special ? ir::Operation(form.semantics) : ir::Operation{node.op, node.type};
  if (is_shift(node.op)) operation.immediate = static_cast<Bits>(node.value);
  std::vector<ir::Operand> operands;
  operands.reserve(v.size());
  for (const ir::Value value : v) operands.emplace_back(form.as_fp16 ? viewed(value, Type::fp16) : value);
  const ir::Value result = append(operation, operands);
  return form.as_fp16 && node.op == Op::abs ? viewed(result, node.type) : result;
}

// A magic seed and one Newton step are about as good as a table.
ir::Program routine_for(Op op, Type type, const target::Target& target) {
  if (is_estimate(op)) {
    const kernels::KernelString seed{
        op == Op::rec ? "recip" : "rsqrt",
        {{"compute", std::string(name_of(type))}, {"steps", "1"}, {"guard", "off"}}};
    return build_builtins(seed, target, type).at(0).program;
  }
  ir::Program program;
  program.result = call(op, {input(program, type)}).index;
  return program;
}

}  // namespace

Palette::Palette(const meter::KernelOptions& options)
    : options_(options), index_(position(Op::count, {}, {}), -1) {
  for (const ir::OpInfo& row : ir::operations()) {
    const ir::TypeRule rule = row.meaning.rule;
    // A target with no instruction for these two has their expansions, which are made of other forms.
    const bool is_expanded =
        (row.op == Op::copysign || row.op == Op::bit_xor) && options.target->any(row.instruction) == nullptr;
    if (rule == ir::TypeRule::leaf || rule == ir::TypeRule::lookup || row.op == Op::neg ||
        row.op == Op::flip_sign || is_reduction(row.op) || is_piecewise(row.op) || is_expanded)
      continue;
    const bool converts = rule == ir::TypeRule::conversion || rule == ir::TypeRule::reinterpretation;
    for (const Type from : number_types()) {
      const Type result = is_comparison(row.op)              ? Type::mask
                          : rule == ir::TypeRule::to_integer ? integer_like(from)
                          : rule == ir::TypeRule::to_float   ? ir::float_like(from)
                                                             : from;
      if (!converts) probe(row.op, result, from);
      for (const Type to : number_types()) {
        if (converts && to != from && (row.op == Op::cast || is_float(to) != is_float(from)))
          probe(row.op, to, from);
      }
    }
  }
  for (const Type type : float_types()) {
    for (const int scalar : {0, 1}) {
      if (!has(Op::mul, type) || !has(Op::add, type) || fuses(type)) continue;
      ir::Program program;
      const ir::Value a = input(program, type);
      const ir::Value b = scalar != 0 ? constant_like(a, 3) : input(program, type);
      const ir::Value c = input(program, type);
      program.result = (a * b + c).index;
      merged_[static_cast<size_t>(type)][scalar] = forms_[find({Op::mul, type, type})].cycles[2 * scalar] +
                                                   forms_[find({Op::add, type, type})].cycles[0] -
                                                   cycles_after(lowered(program), 0);
    }
    for (const Op op : {Op::exp, Op::ln, Op::rec, Op::rsq}) {
      const bool is_wanted = is_estimate(op) ? options.target->is_scheduled() : options.target->has(op, type);
      if (has(op, type) || !is_wanted) continue;
      try {
        if (const auto sketch = sketch_of(lowered(routine_for(op, type, *options.target))))
          routines_[{op, type}] = loosened(*sketch, *this);
      } catch (const Error&) {
        continue;  // the target lacks something that the routine needs, so the search does without it
      }
    }
  }
  const Type wide = has(Op::mul, Type::fp32) ? Type::fp32 : options.dtype;
  if (has(Op::mul, wide)) unit_ = std::max(forms_[find({Op::mul, wide, wide})].cycles[2], 1);
}

void Palette::probe(Op op, Type type, Type operand_type) {
  const target::InstructionSpec* spec = options_.target->find(info(op).instruction, operand_type);
  if ((spec != nullptr && spec->expand.value) || (op == Op::mad && !options_.target->fuses(type))) return;
  const Node node{op, type, operand_type};
  std::optional<Form> form = probed(node, {});
  if (operand_type == Type::bf16 && (op == Op::abs || op == Op::lt || op == Op::le)) {
    const std::optional<Form> other = probed(node, {.as_fp16 = true});
    if (other && (!form || other->cycles[0] < form->cycles[0])) form = other;
  }
  if (!form) return;
  index_[position(op, type, operand_type)] = static_cast<int16_t>(forms_.size());
  forms_.push_back(std::move(*form));
}

std::optional<Form> Palette::probed(Node node, Form form) {
  const int operands = info(node.op).operands;
  node.value = 1;
  try {
    for (unsigned constants = 0; constants < 1U << operands; ++constants) {
      ir::Program program;
      std::vector<ir::Value> values;
      for (int i = 0; i < operands; ++i) {
        const bool is_mask = node.op == Op::select && i == 0;
        const Type type = !is_mask                  ? operand_type_at(node.op, node.operand_type, i)
                          : has(Op::lt, Type::fp32) ? Type::fp32
                                                    : options_.dtype;
        values.push_back((constants >> i) % 2 == 1 && !is_mask ? constant(program, type, 3)
                                                               : input(program, type));
        if (is_mask) values[0] = values[0] < 3;
      }
      const auto first = static_cast<int>(program.instructions.size());
      program.result = written(node, form, values).index;
      const lower::Lowered steps = lowered(program);
      form.cycles.at(constants) = cycles_after(steps, first);
      if (constants != 0) continue;
      for (const lower::Step& step : steps.steps) form.latency = std::max(form.latency, step.latency);
      const auto step = std::ranges::find(steps.steps, node.op, &lower::Step::op);
      if (step != steps.steps.end()) form.semantics = *step;
      // Tenstorrent's conversions flush as a part of their meaning.
      if (form.semantics.dialect == ir::Dialect::tensix && node.op == Op::cast) form.semantics.flush = true;
      form.assumed = step != steps.steps.end() && step->assumed;
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return form;
}

int Palette::cycles_after(const lower::Lowered& program, int origin) const {
  int64_t cycles = 0;
  for (const lower::Step& step : program.steps)
    cycles += step.origin >= origin ? cycles_of(step, *options_.target, options_.tile) : 0;
  return static_cast<int>(cycles);
}

lower::Lowered Palette::lowered(const ir::Program& program) const {
  return lower::lower(program, *options_.target, options_.modes, kernels::software_routine);
}

const Sketch* Palette::routine(Op op, Type type) const {
  const auto found = routines_.find({op, type});
  return found == routines_.end() ? nullptr : &found->second;
}

int Palette::cycles(const Sketch& sketch) const {
  if (pays_for_constants())
    return static_cast<int>(options_.target->kernel_cycles.value) +
           unit_ * cycles_in_order(sketch, *this, *options_.target);
  std::array<int16_t, kMostNodes> uses;
  std::array<int16_t, kMostNodes> last_use;
  auto total = static_cast<int>(options_.target->kernel_cycles.value);
  for (int i = 0; i < sketch.size(); ++i) {
    const Node& node = sketch[i];
    uses[i] = 0;
    unsigned constants = 0;
    for (unsigned k = 0; k < 3 && node.operands[k] >= 0; ++k) {
      ++uses[node.operands[k]];
      last_use[node.operands[k]] = i;
      if (sketch.is_constant(node.operands[k])) constants |= 1U << k;
    }
    if (node.form >= 0) total += forms_[node.form].cycles[constants];
  }
  for (int i = 0; i < sketch.size(); ++i) {
    const Node& sum = sketch[i];
    for (int side = 1; side >= (sum.op == Op::add ? 0 : sum.op == Op::sub ? 1 : 2); --side) {
      const Node& product = sketch[sum.operands[side]];
      const int addend = sum.operands[1 - side];
      if (product.op != Op::mul || uses[sum.operands[side]] != 1 || sketch.is_constant(addend) ||
          last_use[addend] != i)
        continue;
      const int saved =
          merged_[static_cast<size_t>(sum.type)][sketch.is_constant(product.operands[1]) ? 1 : 0];
      total -= saved;
      if (saved > 0) break;
    }
  }
  return total;
}

std::optional<Sketch> Palette::sketch_of(const lower::Lowered& program) {
  Sketch sketch;
  std::vector<int16_t> moved(program.steps.size(), -1);
  const auto operand = [&](int index) -> int16_t {
    if (index < 0) return -1;
    const lower::Step& step = program.steps[index];
    return step.op == Op::constant ? sketch.constant(ir::value_of(step.type, step.immediate), step.type)
                                   : moved[index];
  };
  const auto add = [&](Node node) {
    if (node.form < 0) node.form = find(node);
    return sketch.add(node);
  };
  for (size_t i = 0; i < moved.size(); ++i) {
    const lower::Step& step = program.steps[i];
    if (step.op == Op::input)
      moved[i] =
          sketch.add({.op = Op::input, .type = step.type, .value = static_cast<double>(step.immediate)});
  }
  for (size_t i = 0; i < moved.size() && sketch.size() <= kMostNodes; ++i) {
    const lower::Step& step = program.steps[i];
    if (step.op == Op::input || step.op == Op::constant) continue;
    Node node{step.op, step.type, step.operand_type, step.negate_product, step.negate_addend};
    node.origin = step.origin;
    auto& [a, b, c] = node.operands;
    node.operands = {operand(step.operands[0]), operand(step.operands[1]), operand(step.operands[2])};
    if (is_shift(step.op)) node.value = step.immediate;
    if (step.op == Op::bitcast && step.type == step.operand_type) {
      moved[i] = a;
      continue;
    }
    if (step.op == Op::flip_sign) {
      node.op = Op::mul;
      b = static_cast<int16_t>(sketch.constant(-1, step.type));
    }
    if (step.op == Op::mad && !fuses(step.type)) {
      if (step.negate_product) sketch[b].value = -sketch[b].value;
      node.negate_product = false;
      node.op = Op::add;
      node.operands = {static_cast<int16_t>(add(node_of(Op::mul, step.type, a, b))), c, -1};
    }
    const int usual = find(node);
    if (usual < 0 || step.mode != Rounding::rint || step.table != forms_[usual].semantics.table) {
      node.form = static_cast<int16_t>(forms_.size());
      forms_.push_back({step, step.assumed, true});
      forms_.back().cycles.fill(static_cast<int>(cycles_of(step, *options_.target, options_.tile)));
    }
    moved[i] = add(node);
  }
  sketch.result = operand(program.result);
  return sketch.size() <= kMostNodes ? std::optional(std::move(sketch)) : std::nullopt;
}

ir::Program Palette::program_of(const Sketch& sketch, std::vector<int>* origins) const {
  ir::Program program;
  std::vector<ir::Value> values;
  for (const Node& node : sketch.nodes) {
    const auto operands = mapped(std::span(node.operands).first(info(node.op).operands),
                                 [&](int operand) { return values[operand]; });
    values.push_back(node.op == Op::input      ? input(program, node.type)
                     : node.op == Op::constant ? constant(program, node.type, node.value)
                                               : written(node, forms_[node.form], operands));
    if (origins == nullptr) continue;
    origins->resize(program.instructions.size(), -1);
    (*origins)[values.back().index] = node.origin;
  }
  program.result = values[sketch.result].index;
  return program;
}

}  // namespace ulplab::evolve
