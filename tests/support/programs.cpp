#include "support/programs.h"

#include "support/operands.h"
#include "ulplab/exec/machine.h"

namespace ulplab::test {

bool takes(const ir::OpInfo& row, Type type) {
  const ir::TypeRule rule = row.meaning.rule;
  if (is_piecewise(row.op)) return false;
  return rule == ir::TypeRule::numbers || rule == ir::TypeRule::comparison ||
         rule == (is_float(type) ? ir::TypeRule::floats : ir::TypeRule::integers);
}

namespace {

// Any operation of the table, on the floats or on their bits. It gives the first operand back if the target
// would not compute it as written: in one instruction that does not flush.
ir::Value any_operation(const target::Target& target, std::vector<ir::Value> values, std::mt19937& random) {
  const ir::OpInfo& row = ir::operations()[random() % ir::operations().size()];
  const ir::Value first = values[0];
  const bool on_bits = !takes(row, first.type());
  const Type type = on_bits ? integer_like(first.type()) : first.type();
  const target::InstructionSpec* spec = target.find(row.instruction, type);
  if (!takes(row, type) || spec == nullptr || spec->expand.value || spec->flush.value) return first;
  std::vector<ir::Operand> operands;
  operands.reserve(row.operands);
  for (int k = 0; k < row.operands; ++k) operands.emplace_back(on_bits ? bits(values[k]) : values[k]);
  const ir::TableShape table = is_estimate(row.op) ? ir::TableShape{7, 8} : ir::TableShape{};
  const ir::Value result =
      append({.op = row.op, .immediate = is_shift(row.op) ? 3U : 0U, .table = table}, operands);
  if (is_comparison(row.op)) return select(result, values[1], values[2]);
  return on_bits ? from_bits(result, first.type()) : result;
}

}  // namespace

ir::Program random_program(Type dtype, const target::Target& target, std::mt19937& random) {
  ir::Program program;
  std::vector<ir::Value> values = {input(program, dtype), input(program, dtype)};
  // Recent values are the likeliest operands, so that most of the program is live.
  const auto value = [&] {
    return values[values.size() - 1 - random() % std::min<size_t>(values.size(), 4)];
  };
  const auto operand = [&]() -> ir::Operand {
    constexpr std::array kNumbers = {0.0, -0.0, 1.0, -1.0, 2.0, 0.3, -7.5, 0x1p-20, 0x1p-130};
    const size_t choice = random() % 8;
    if (choice < 2) return kNumbers[random() % kNumbers.size()];
    return choice < 4 ? -value() : value();
  };
  for (int length = 2 + static_cast<int>(random() % 8); length > 0; --length) {
    const ir::Value a = random() % 4 == 0 ? -value() : value();
    const ir::Operand b = operand();
    const ir::Operand c = operand();
    switch (random() % 22) {
      case 0: values.push_back(a + b); break;
      case 1: values.push_back(a - b); break;
      case 2: values.push_back(b - a); break;
      case 3: values.push_back(a * b); break;
      case 4: values.push_back(mad(a, b, c)); break;
      case 5: values.push_back(mad(b, c, a)); break;
      case 6: values.push_back(c - a * b); break;
      case 7: values.push_back(a * b + c); break;
      case 8: values.push_back(-a); break;
      case 9: values.push_back(random() % 2 == 0 ? min(a, b) : max(b, a)); break;
      case 10: values.push_back(select(random() % 2 == 0 ? a < b : equal(a, b), value(), c)); break;
      case 11: values.push_back(abs(a)); break;
      case 12: values.push_back(from_bits((bits(a) >> 1) - bits(value()), dtype)); break;
      case 13: values.push_back(from_bits((bits(a) & 0x7ff0) | ((bits(value()) - 3) << 2), dtype)); break;
      case 14: values.push_back(random() % 2 == 0 ? rec(a, {8, 8}) : rsq(a, {7, 8})); break;
      case 15: values.push_back(cast(cast(a, dtype == Type::fp32 ? Type::fp16 : Type::fp32), dtype)); break;
      default: values.push_back(any_operation(target, {a, value(), value()}, random));
    }
  }
  program.result = values.back().index;
  return program;
}

std::vector<Bits> run_instruction(const ir::Semantics& semantics, const std::vector<Bits>& a,
                                  const std::vector<Bits>& b, Bits c) {
  const Type type = semantics.operand_type;
  lower::Step step{semantics, {0, 1, 2}};
  std::fill(step.operands.begin() + info(semantics.op).operands, step.operands.end(), -1);
  const lower::Lowered program{{{{{ir::Op::input, type, type, 0}}},
                                {{{ir::Op::input, type, type, 1}}},
                                {{{ir::Op::constant, type, type, c}}},
                                step},
                               3};
  std::vector<Bits> result(a.size());
  exec::Machine(program).run({a, b}, result);
  return result;
}

std::array<std::vector<Bits>, 2> operand_pairs(Type type, size_t count, std::mt19937& random) {
  std::array<std::vector<Bits>, 2> pairs;
  for (const Bits a : edge_operands(type)) {
    for (const Bits b : edge_operands(type)) {
      pairs[0].push_back(a);
      pairs[1].push_back(b);
    }
  }
  for (std::vector<Bits>& operands : pairs) {
    while (operands.size() < count) operands.push_back(random_operand(type, random));
  }
  return pairs;
}

}  // namespace ulplab::test
