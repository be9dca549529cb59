#pragma once

#include <span>

#include "ulplab/ir/program.h"

namespace ulplab::ir {

// The result of an instruction. Each operator and function below appends one instruction to its program,
// which must outlive it and stay where it is.
struct Value {
  Program* program = nullptr;
  int index = -1;

  Type type() const { return program->instructions[index].type; }
  Format format() const { return format_of(type()); }
};

// A value, or a number that is rounded to the type of the other operand.
struct Operand {
  Operand(Value v) : value(v) {}
  Operand(double v) : number(v) {}

  Value value;
  double number = 0;
};

// The program's next input.
Value input(Program& program, Type type);

// An integer must fit its type, as signed or as unsigned.
Value constant(Program& program, Type type, double number);
Value constant_like(Value like, double number);
Value constant_bits(Program& program, Type type, Bits bits);

// Appends a copy of `callee` that reads these values as its inputs, and gives its result.
Value splice(const Program& callee, std::span<const Value> inputs);

// Appends any operation, once its operands have passed its type rule. The rule also gives the result's type,
// except that a cast, a bitcast and a lookup take it from `operation`.
Value append(Operation operation, std::span<const Operand> operands);

// An operation that needs nothing but its operands, such as those that only one chip has.
Value call(Op op, std::initializer_list<Operand> operands);

// The float that a literal beside this integer has, in an operation on both.
constexpr Type float_like(Type integer) { return width_of(integer) == 32 ? Type::fp32 : Type::fp16; }

Value operator+(Operand a, Operand b);
Value operator-(Operand a, Operand b);
Value operator*(Operand a, Operand b);
Value operator/(Operand a, Operand b);
Value operator-(Value a);
Value abs(Value a);
Value copysign(Operand a, Operand b);
Value min(Operand a, Operand b);
Value max(Operand a, Operand b);
Value mad(Operand a, Operand b, Operand c);  // fused only where the target's is

Value rec(Value a, TableShape table = {});
Value rsq(Value a, TableShape table = {});
Value newton(Operand a, Operand y);
Value sqrt(Value a);
Value exp(Value a);
Value ln(Value a);

Value cast(Value a, Type type, Rounding mode = Rounding::rint);  // a itself if it has that type
Value integral(Value a, Rounding mode);

Value bits(Value a);
Value from_bits(Value a, Type type);
Value operator&(Operand a, Operand b);
Value operator|(Operand a, Operand b);
Value operator^(Operand a, Operand b);
Value operator<<(Value a, int count);
Value operator>>(Value a, int count);  // arithmetic
Value shr(Value a, int count);         // logical

Value operator<(Operand a, Operand b);
Value operator<=(Operand a, Operand b);
Value operator>(Operand a, Operand b);
Value operator>=(Operand a, Operand b);
Value equal(Operand a, Operand b);
Value select(Value condition, Operand if_true, Operand if_false);

// entries[index], or NaN where there is none.
Value lookup(Value index, Type type, std::span<const double> entries);

// One value for a row: Op::row_sum, row_mean, row_max or row_variance.
Value reduce(Op op, Value a, SumOrder order = SumOrder::target);
Value dot(Value a, Value b);  // on the matrix unit, which gives fp32

enum class Form { classic, residual };

// One Newton step toward 1/x (Op::rec) or 1/sqrt(x) (Op::rsq).
Value newton_step(Op op, Form form, Value x, Value y);

}  // namespace ulplab::ir
