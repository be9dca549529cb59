#include <map>
#include <optional>

#include "ulplab/lower/passes.h"

namespace ulplab::lower {
namespace {

// A value, or its negative, that has not been negated yet. Rounding to nearest is symmetric, so arithmetic
// may take the sign in: (-a)*b + c is c - a*b, bit for bit.
struct Signed {
  int value;
  bool negated = false;
};

class Simplifier {
 public:
  Simplifier(const Target& target, Modes modes) : target_(target), modes_(modes) {}

  Program run(const Program& program) {
    for (const ir::Instruction& instruction : program.instructions) visit(instruction);
    out_.result = plain_[program.result];
    return without_dead_code(out_);
  }

 private:
  // Each instruction is emitted as written, for uses that see its bits, and with its sign held back, for
  // arithmetic. What is not used is dropped at the end.
  void visit(const ir::Instruction& source) {
    origin_ = source.origin;
    ir::Instruction as_written = source;
    for (int& operand : as_written.operands) operand = operand >= 0 ? plain_[operand] : -1;
    if (source.op == Op::neg && flips(source.type)) {
      as_written.op = Op::flip_sign;
    } else if (source.op == Op::neg) {
      as_written.op = Op::mul;
      as_written.operands[1] =
          constant(source.type, is_float(source.type) ? round_to(format_of(source.type), -1) : ir::kTrue);
    }
    const std::optional<Signed> folded = signs_fold(source.type) ? fold(source, as_written) : std::nullopt;
    const bool same = folded && !folded->negated && (source.op != Op::neg || settled(folded->value));
    plain_.push_back(same ? folded->value : emit(as_written));
    signed_.push_back(folded.value_or(Signed{plain_.back()}));
  }

  // Whether a negation only changes the sign bit. Otherwise it is a product with -1.
  bool flips(Type type) const { return target_.has(Op::flip_sign, type); }

  // A saturating or flushing negation does more than change the sign, unless its user does the same anyway.
  bool signs_fold(Type type) const {
    if (!is_float(type) || (modes_.saturate && width_of(type) <= 16)) return false;
    if (flips(type) || target_.partly_fuses(type)) return flips(type);
    const target::InstructionSpec* multiply = target_.find("Mul", type);
    return modes_.ftz || multiply == nullptr || !multiply->flush.value;
  }

  // Whether negating it twice would leave its bits as they are.
  bool settled(int value) const {
    const ir::Instruction& it = out_.instructions[value];
    return it.op == Op::constant || is_arithmetic(it.op) || flips(it.type);
  }

  std::optional<Signed> fold(const ir::Instruction& source, const ir::Instruction& as_written) {
    const auto operand = [&](size_t i) { return signed_[source.operands.at(i)]; };
    const Type type = source.type;
    if (source.op == Op::neg) return negative(operand(0), type);
    if (source.op == Op::add) return sum(operand(0), operand(1), type);
    if (source.op == Op::sub) return sum(operand(0), negative(operand(1), type), type);
    if (source.op != Op::mul && source.op != Op::mad) return std::nullopt;
    Signed a = operand(0);
    Signed b = operand(1);
    const bool negated = take_signs(a, b);
    // A partly fused product is a*b + 0, whose zero is positive, so its sign cannot wait.
    if (source.op == Op::mul && !(negated && target_.partly_fuses(type)))
      return Signed{emit(Op::mul, type, a.value, b.value), negated};
    const Signed c = source.op == Op::mul ? Signed{constant(type, 0)} : operand(2);
    ir::Instruction fused = as_written;
    fused.op = Op::mad;
    fused.operands = {a.value, b.value, c.value};
    if (target_.negates_for_free.value) {
      fused.negate_product = negated;
      fused.negate_addend = c.negated;
    } else {
      if (negated) std::copy_n(as_written.operands.begin(), 2, fused.operands.begin());
      if (c.negated) fused.operands[2] = as_written.operands[2];
    }
    return Signed{emit(fused)};
  }

  Signed negative(Signed a, Type type) {
    if (is_constant(a.value) && !a.negated &&
        format_of(type).is_normal(out_.instructions[a.value].immediate)) {
      return {negated_constant(a.value)};
    }
    const ir::Instruction product = out_.instructions[a.value];
    if (!a.negated && product.op == Op::mul && !target_.partly_fuses(type)) {
      for (const size_t i : {0, 1}) {
        if (is_constant(product.operands.at(i)))
          return {emit(Op::mul, type, product.operands.at(1 - i), negated_constant(product.operands.at(i)))};
      }
    }
    return {a.value, !a.negated};
  }

  // Whether the product is negated, once a constant factor has taken the sign if there is one.
  bool take_signs(Signed& a, Signed& b) {
    if (a.negated == b.negated) return false;
    for (Signed* factor : {&a, &b}) {
      if (!is_constant(factor->value)) continue;
      factor->value = negated_constant(factor->value);
      return false;
    }
    return true;
  }

  // -a + -b is not -(a + b), which differs in the sign of a zero.
  std::optional<Signed> sum(Signed a, Signed b, Type type) {
    for (Signed* term : {&a, &b}) {
      if (term->negated && is_constant(term->value)) *term = {negated_constant(term->value)};
    }
    if (a.negated && b.negated) return std::nullopt;
    if (a.negated) std::swap(a, b);
    return Signed{emit(b.negated ? Op::sub : Op::add, type, a.value, b.value)};
  }

  bool is_constant(int value) const { return out_.instructions[value].op == Op::constant; }

  int constant(Type type, Bits bits) { return emit({{Op::constant, type, type, ir::wrap_to(type, bits)}}); }

  int negated_constant(int value) {
    const ir::Instruction original = out_.instructions[value];
    return constant(original.type, original.immediate ^ format_of(original.type).sign_bit());
  }

  int emit(Op op, Type type, int a, int b) { return emit({{op, type, type}, {a, b, -1}}); }

  int emit(ir::Instruction instruction) {
    auto& [a, b, c] = instruction.operands;
    if (instruction.op == Op::bitcast && is_constant(a))
      return constant(instruction.type, out_.instructions[a].immediate);
    if (instruction.op == Op::flip_sign && is_constant(a)) return negated_constant(a);
    // x - 2 is x + -2, which has a scalar form. Of integers, only Add saturates.
    if (instruction.op == Op::sub && is_constant(b) && (is_float(instruction.type) || !modes_.saturate)) {
      instruction.op = Op::add;
      b = is_float(instruction.type) ? negated_constant(b)
                                     : constant(instruction.type, -out_.instructions[b].immediate);
    }
    if (commutes(instruction.op, instruction.type) &&
        std::pair(is_constant(a), a) > std::pair(is_constant(b), b))
      std::swap(a, b);
    instruction.origin = origin_;
    const auto [entry, is_new] =
        known_.try_emplace({instruction, instruction.operands}, out_.instructions.size());
    if (is_new) out_.instructions.push_back(std::move(instruction));
    return entry->second;
  }

  bool commutes(Op op, Type type) const {
    if (op == Op::min || op == Op::max) {
      const target::InstructionSpec* spec = target_.find(info(op).instruction, type);
      return spec == nullptr || spec->nan.value != ir::NanRule::second;
    }
    return op == Op::add || op == Op::mul || op == Op::mad || op == Op::eq || op == Op::ne || is_bitwise(op);
  }

  const Target& target_;
  Modes modes_;
  Program out_;
  std::map<std::pair<ir::Operation, std::array<int, 3>>, int> known_;
  std::vector<int> plain_;
  std::vector<Signed> signed_;
  int origin_ = -1;
};

}  // namespace

Program simplify(const Program& program, const Target& target, Modes modes) {
  return Simplifier(target, modes).run(program);
}

}  // namespace ulplab::lower
