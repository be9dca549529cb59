#include "ulplab/ir/builder.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "ulplab/base/error.h"

namespace ulplab::ir {
namespace {

Value push(Program& program, Instruction instruction) {
  program.instructions.push_back(std::move(instruction));
  return {&program, static_cast<int>(program.instructions.size()) - 1};
}

Value apply(Operation operation, std::initializer_list<Operand> operands) {
  return append(std::move(operation), {operands.begin(), operands.size()});
}

Bits encode(Type type, double number) {
  if (is_float(type)) return round_to(format_of(type), number);
  const double span = power_of_two(width_of(type));
  if (number != std::floor(number) || number < -span / 2 || number >= span)
    fail("{} is not an {} value", number, name_of(type));
  return static_cast<Bits>(number < 0 ? number + span : number);
}

// Checks the operands' type against the operation's type rule.
Type result_type(const Operation& operation) {
  const Type type = operation.operand_type;
  const std::string_view name = info(operation.op).description;
  if (type == Type::mask) fail("the result of a comparison can only be the first argument of select");
  const TypeRule rule = info(operation.op).meaning.rule;
  const bool moves_bits =
      rule == TypeRule::reinterpretation || (rule == TypeRule::integers && type == Type::u8);
  if (is_byte(type) && rule != TypeRule::conversion && !moves_bits && operation.op != Op::dot)
    fail("there is no {} {}, since an 8-bit type only stores values; convert it with {}(x)", name_of(type),
         name, is_float(type) ? "fp32" : "fp16");
  switch (rule) {
    case TypeRule::leaf:
    case TypeRule::numbers:
    case TypeRule::selection: return type;
    case TypeRule::comparison: return Type::mask;
    case TypeRule::floats:
    case TypeRule::reduction:
      if (is_float(type)) return operation.op == Op::dot ? Type::fp32 : type;
      fail("{} needs a floating-point operand, not {}; convert it with fp32(i)", name, name_of(type));
    case TypeRule::scaling:
    case TypeRule::to_integer:
      if (is_float(type)) return rule == TypeRule::scaling ? type : integer_like(type);
      fail("{} takes a float first, not {}; use from_bits(i)", info(operation.op).name, name_of(type));
    case TypeRule::to_float:
      if (is_integer(type)) return float_like(type);
      fail("{} takes an integer, not {}; use bits(x)", info(operation.op).name, name_of(type));
    case TypeRule::integers:
      if (!is_integer(type)) fail("{} needs an integer operand, not {}; use bits(x)", name, name_of(type));
      if (operation.immediate < static_cast<Bits>(width_of(type))) return type;
      fail("an {} shift takes a count from 0 to {}", name_of(type), width_of(type) - 1);
    case TypeRule::lookup:
      if (type == Type::i32) break;
      fail("a table's index is an i32, not {}; convert it with i32(x)", name_of(type));
    case TypeRule::reinterpretation:
      if (width_of(type) == width_of(operation.type)) break;
      fail("{} and {} differ in width", name_of(type), name_of(operation.type));
    case TypeRule::conversion: break;
  }
  return operation.type;
}

Value shift(Op op, Value a, int count) {
  return apply({.op = op, .immediate = static_cast<Bits>(count)}, {a});
}

}  // namespace

Value input(Program& program, Type type) {
  return push(program, {{Op::input, type, type, static_cast<Bits>(program.arity())}});
}

Value constant(Program& program, Type type, double number) {
  return constant_bits(program, type, encode(type, number));
}

Value constant_bits(Program& program, Type type, Bits bits) {
  return push(program, {{Op::constant, type, type, bits}});
}

Value splice(const Program& callee, std::span<const Value> inputs) {
  std::vector<Value> moved;
  for (Instruction instruction : callee.instructions) {
    for (int& operand : instruction.operands) operand = operand >= 0 ? moved[operand].index : -1;
    moved.push_back(instruction.op == Op::input ? inputs[instruction.immediate]
                                                : push(*inputs[0].program, std::move(instruction)));
  }
  return moved[callee.result];
}

Value constant_like(Value like, double number) { return constant(*like.program, like.type(), number); }

Value append(Operation operation, std::span<const Operand> operands) {
  const bool selects = info(operation.op).meaning.rule == TypeRule::selection;
  if (selects && (operands[0].value.program == nullptr || operands[0].value.type() != Type::mask))
    fail("the first argument of select is a comparison");
  const std::span<const Operand> data = operands.subspan(selects ? 1 : 0);
  const auto typed = std::ranges::find_if(data, [](const Operand& o) { return o.value.program != nullptr; });
  if (typed == data.end())
    fail("{} has only numbers as operands, so it has no type", info(operation.op).description);
  const Value like = typed->value;
  const bool scales = info(operation.op).meaning.rule == TypeRule::scaling;
  operation.operand_type = scales && typed != data.begin() ? float_like(like.type()) : like.type();
  operation.type = result_type(operation);
  Instruction instruction{std::move(operation)};
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const Type type = operand_type_at(instruction.op, instruction.operand_type, i);
    const Value value =
        operand.value.program != nullptr ? operand.value : constant(*like.program, type, operand.number);
    if (value.type() != type && scales)
      fail("the second argument of {} is an {}, not {}; use bits(x) or convert it", info(instruction.op).name,
           name_of(type), name_of(value.type()));
    if (value.type() != type)
      fail("{} mixes {} and {}; convert one of them", info(instruction.op).description, name_of(like.type()),
           name_of(value.type()));
    instruction.operands.at(i) = value.index;
  }
  return push(*like.program, std::move(instruction));
}

Value call(Op op, std::initializer_list<Operand> operands) { return apply({op}, operands); }

Value operator+(Operand a, Operand b) { return apply({Op::add}, {a, b}); }
Value operator-(Operand a, Operand b) { return apply({Op::sub}, {a, b}); }
Value operator*(Operand a, Operand b) { return apply({Op::mul}, {a, b}); }
Value operator/(Operand a, Operand b) { return apply({Op::div}, {a, b}); }
Value operator-(Value a) { return apply({Op::neg}, {a}); }
Value abs(Value a) { return apply({Op::abs}, {a}); }
Value copysign(Operand a, Operand b) { return apply({Op::copysign}, {a, b}); }
Value min(Operand a, Operand b) { return apply({Op::min}, {a, b}); }
Value max(Operand a, Operand b) { return apply({Op::max}, {a, b}); }
Value mad(Operand a, Operand b, Operand c) { return apply({Op::mad}, {a, b, c}); }

Value rec(Value a, TableShape table) { return apply({.op = Op::rec, .table = table}, {a}); }
Value rsq(Value a, TableShape table) { return apply({.op = Op::rsq, .table = table}, {a}); }
Value newton(Operand a, Operand y) { return apply({Op::newton}, {a, y}); }
Value sqrt(Value a) { return apply({Op::sqrt}, {a}); }
Value exp(Value a) { return apply({Op::exp}, {a}); }
Value ln(Value a) { return apply({Op::ln}, {a}); }

Value cast(Value a, Type type, Rounding mode) {
  return a.type() == type ? a : apply({.op = Op::cast, .type = type, .mode = mode}, {a});
}
Value integral(Value a, Rounding mode) { return apply({.op = Op::integral, .mode = mode}, {a}); }

Value bits(Value a) { return apply({Op::bitcast, integer_like(a.type())}, {a}); }
Value from_bits(Value a, Type type) { return apply({Op::bitcast, type}, {a}); }
Value operator&(Operand a, Operand b) { return apply({Op::bit_and}, {a, b}); }
Value operator|(Operand a, Operand b) { return apply({Op::bit_or}, {a, b}); }
Value operator^(Operand a, Operand b) { return apply({Op::bit_xor}, {a, b}); }
Value operator<<(Value a, int count) { return shift(Op::shl, a, count); }
Value operator>>(Value a, int count) { return shift(Op::sar, a, count); }
Value shr(Value a, int count) { return shift(Op::shr, a, count); }

Value operator<(Operand a, Operand b) { return apply({Op::lt}, {a, b}); }
Value operator<=(Operand a, Operand b) { return apply({Op::le}, {a, b}); }
Value operator>(Operand a, Operand b) { return b < a; }
Value operator>=(Operand a, Operand b) { return b <= a; }
Value equal(Operand a, Operand b) { return apply({Op::eq}, {a, b}); }
Value select(Value condition, Operand if_true, Operand if_false) {
  return apply({Op::select}, {condition, if_true, if_false});
}

Value lookup(Value index, Type type, std::span<const double> entries) {
  Operation operation{Op::lookup, type};
  for (const double entry : entries) operation.entries.push_back(encode(type, entry));
  return apply(std::move(operation), {index});
}

Value reduce(Op op, Value a, SumOrder order) { return apply({.op = op, .order = order}, {a}); }
Value dot(Value a, Value b) { return apply({Op::dot}, {a, b}); }

// e = 1 - x*y is the relative error of y, and adding y*e squares it. For the root, e = 1 - x*y*y is twice
// the error. The classic form multiplies that out, and so rounds a number near 1 where the residual form
// rounds a small one.
Value newton_step(Op op, Form form, Value x, Value y) {
  if (op == Op::rec) return form == Form::classic ? y * mad(-x, y, 2) : mad(y, mad(-x, y, 1), y);
  const Value root = x * y;
  if (form == Form::classic) return y * (0.5 * mad(-root, y, 3));
  const Value e = mad(-root, y, 1);
  return mad(0.5 * y, e, y);
}

}  // namespace ulplab::ir
