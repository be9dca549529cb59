#include <cmath>
#include <map>
#include <optional>

#include "ulplab/base/text.h"
#include "ulplab/ir/builder.h"
#include "ulplab/lower/conversion.h"
#include "ulplab/lower/passes.h"

namespace ulplab::lower {
namespace {

// Rsqrt expands to Div, which expands to Reciprocal and multiply-adds, and so on. More rounds than this
// mean that two expansions use each other.
constexpr int kMostRounds = 8;

ir::Value refined(const Target& target, Op op, ir::Value x, double steps) {
  ir::Value y = op == Op::rec ? rec(x) : rsq(x);
  const bool has_step = op == Op::rec && target.has(Op::newton, x.type());
  for (int i = 0; i < static_cast<int>(steps); ++i)
    y = has_step ? y * newton(x, y) : newton_step(op, ir::Form::classic, x, y);
  return y;
}

// The sign of a constant is dealt with here, at no cost, and that of an absolute value is clear already.
ir::Value with_sign(ir::Value a, ir::Value b) {
  const Format format = a.format();
  const ir::Instruction first = a.program->instructions[a.index];
  const ir::Instruction second = b.program->instructions[b.index];
  const ir::Value size = first.op == Op::constant
                             ? constant_bits(*a.program, a.type(), format.magnitude(first.immediate))
                         : first.op == Op::abs ? a
                                               : abs(a);
  if (second.op != Op::constant) return from_bits((bits(b) & format.sign_bit()) | bits(size), a.type());
  return format.sign(second.immediate) == 0 ? size : from_bits(bits(size) | format.sign_bit(), a.type());
}

// A routine fits its polynomial as it is built, so each is built once, however often a program needs it.
struct Routines {
  SoftwareRoutine build;
  std::map<std::pair<Op, Type>, Program> built{};
};

std::optional<ir::Value> expansion(const ir::Instruction& instruction, std::span<const ir::Value> v,
                                   const Target& target, Routines& routines) {
  const Op op = instruction.op;
  const Type type = instruction.type;
  if (op == Op::mad && !target.fuses(type)) return v[0] * v[1] + v[2];
  if (op == Op::cast && (type == Type::boolean || instruction.operand_type == Type::boolean) &&
      !target.converts(instruction.operand_type, type, instruction.mode))
    return through_bytes(target, v[0], type);
  if (const auto simpler = from_simpler(instruction, v, target)) return simpler;
  if (op == Op::copysign && !target.has(op, type)) return with_sign(v[0], v[1]);
  // The second term's bits are among the first's, so nothing borrows. Ascend's library Xor takes four calls.
  if (op == Op::bit_xor && target.any("Xor") == nullptr) {
    const ir::Value either = v[0] | v[1];
    return either - (v[0] & v[1]);
  }
  const target::InstructionSpec* spec = target.find(info(op).instruction, type);
  if (spec == nullptr && op == Op::abs && target.any("And") != nullptr)
    return from_bits(bits(v[0]) & (format_of(type).sign_bit() - 1), type);
  if (spec == nullptr || !spec->expand.value || instruction.table) return std::nullopt;
  const double steps = spec->steps.value.at(static_cast<size_t>(type));
  if (op == Op::rec) return 1 / v[0];
  if (op == Op::rsq) return 1 / sqrt(v[0]);
  if (op == Op::div && !std::isnan(steps)) return v[0] * refined(target, Op::rec, v[1], steps);
  if (op == Op::sqrt && !std::isnan(steps)) return v[0] * refined(target, Op::rsq, v[0], steps);
  const ir::Instruction first = v[0].program->instructions[v[0].index];
  const bool inverts = op == Op::div && first.op == Op::constant && first.immediate == format_of(type).one();
  const auto [entry, is_new] = routines.built.try_emplace({inverts ? Op::rec : op, type});
  if (is_new) entry->second = routines.build(target, entry->first.first, type);
  return splice(entry->second, inverts ? v.subspan(1) : v);
}

// Returns an instruction that it expanded, if there was one.
std::optional<ir::Instruction> expand_once(Program& program, const Target& target, Routines& routines) {
  Program result;
  std::vector<int> moved;
  std::optional<ir::Instruction> last;
  for (ir::Instruction instruction : program.instructions) {
    std::vector<ir::Value> operands;
    for (int& operand : instruction.operands) {
      if (operand < 0) continue;
      operand = moved[operand];
      operands.push_back({&result, operand});
    }
    const size_t first_new = result.instructions.size();
    if (const auto value = expansion(instruction, operands, target, routines)) {
      if (instruction.op != Op::mad || !last) last = instruction;
      moved.push_back(value->index);
      for (size_t i = first_new; i < result.instructions.size(); ++i)
        result.instructions[i].origin = instruction.origin;
    } else {
      moved.push_back(static_cast<int>(first_new));
      result.instructions.push_back(std::move(instruction));
    }
  }
  result.result = moved[program.result];
  program = std::move(result);
  return last;
}

}  // namespace

Program expand(const Program& program, const Target& target, SoftwareRoutine routine) {
  Routines routines{routine};
  Program result = program;
  for (size_t i = 0; i < result.instructions.size(); ++i) result.instructions[i].origin = static_cast<int>(i);
  result = without_dead_code(result);
  for (int round = 0;; ++round) {
    const auto expanded = expand_once(result, target, routines);
    if (!expanded) return result;
    if (round == kMostRounds)
      throw Unsupported(
          fmt::format("{} expands {} into instructions that expand back into it; give one of them "
                      "a circuit or a table",
                      printable(target.name), info(expanded->op).instruction),
          expanded->origin);
  }
}

}  // namespace ulplab::lower
