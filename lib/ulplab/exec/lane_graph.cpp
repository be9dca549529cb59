#include "ulplab/exec/lane_graph.h"

#include <algorithm>
#include <cmath>

#include "ulplab/target/seed_table.h"

namespace ulplab {
namespace {

using Kind = LaneNode::Kind;

Bits float_bits(double value) { return round_to(kFp32, value); }

// A step's result has two forms, each made when it is first asked for. `pattern` is its bits. `held` is what
// arithmetic works on, and a NaN there has any payload: it is made the quiet NaN only if its bits are seen.
struct Forms {
  int pattern = -1;
  int held = -1;
  int flushed = -1;
};

class Translator {
 public:
  Translator(const Lowered& program, Host host) : program_(program), host_(host) {}

  LaneGraph run() {
    for (const Step& step : program_.steps) forms_.push_back(translate(step));
    graph_.result = pattern(program_.result);
    return std::move(graph_);
  }

 private:
  int add(LaneNode node) {
    graph_.nodes.push_back(std::move(node));
    return static_cast<int>(graph_.nodes.size()) - 1;
  }
  int constant(Bits bits) { return add({.kind = Kind::constant, .constant = bits}); }
  int move(Code code, int a, int p = -1, int q = -1) { return add({Kind::move, code, {a, p, q}}); }
  int with(Code code, int a, Bits bits) { return move(code, a, constant(bits)); }
  int call(Call::Kind kind, const Semantics& semantics, std::array<int, 3> operands,
           std::vector<Bits> table = {}) {
    return add({Kind::call, Code::load, operands, 0, Call{kind, semantics, std::move(table)}});
  }

  int sign_extend(int value) { return with(Code::sar, with(Code::shl, value, 16), 16); }

  int pack(int value, Type type) {
    if (type == Type::i16) return with(Code::bit_and, value, 0xffff);
    if (!is_float(type)) return value;
    if (type == Type::fp16) return move(Code::pack_fp16, value);
    const int quiet = with(Code::quiet, value, kFp32.quiet_nan());
    return type == Type::bf16 ? with(Code::shr, quiet, 16) : quiet;
  }

  int unpack(int value, Type type) {
    switch (type) {
      case Type::i16: return sign_extend(value);
      case Type::fp16: return move(Code::unpack_fp16, value);
      case Type::bf16: return with(Code::shl, value, 16);
      default: return value;
    }
  }

  int pattern(int index) {
    if (forms_[index].pattern < 0)
      forms_[index].pattern = pack(forms_[index].held, program_.steps[index].type);
    return forms_[index].pattern;
  }

  int held(int index) {
    if (forms_[index].held < 0)
      forms_[index].held = unpack(forms_[index].pattern, program_.steps[index].type);
    return forms_[index].held;
  }

  int flush(int value, Type type) {
    return with(Code::flush, value, float_bits(power_of_two(format_of(type).emin())));
  }

  // An operand of arithmetic.
  int operand(const Step& step, size_t i) {
    const int index = step.operands.at(i);
    if (index < 0) return -1;
    if (!step.flush || !is_float(step.operand_type)) return held(index);
    if (forms_[index].flushed < 0) forms_[index].flushed = flush(held(index), step.operand_type);
    return forms_[index].flushed;
  }

  // fp32 has more than twice the precision of either 16-bit format, so rounding twice does no harm.
  int narrow(int value, Type type) {
    return type == Type::fp32 ? value : move(type == Type::fp16 ? Code::round_fp16 : Code::round_bf16, value);
  }

  int finish(const Step& step, int value) {
    const Format format = format_of(step.type);
    if (step.saturate && format.width == 16) {
      const double most = format.to_double(format.max_finite());
      value = with(Code::at_least, with(Code::at_most, with(Code::quiet, value, 0), float_bits(most)),
                   float_bits(-most));
    }
    return step.flush ? flush(value, step.type) : value;
  }

  Forms translate(const Step& step) {
    const auto [a, b, c] = step.operands;
    switch (step.op) {
      case Op::input: return {add({.kind = Kind::input, .constant = step.immediate})};
      case Op::constant: return constant_forms(step);
      case Op::bitcast: return {pattern(a)};
      case Op::abs: return {with(Code::bit_and, pattern(a), format_of(step.type).sign_bit() - 1)};
      case Op::bit_and: return {move(Code::bit_and, pattern(a), pattern(b))};
      case Op::bit_or: return {move(Code::bit_or, pattern(a), pattern(b))};
      case Op::shl: return {pack(with(Code::shl, pattern(a), step.immediate), step.type)};
      case Op::sar: return {.held = with(Code::sar, held(a), step.immediate)};
      case Op::shr: return {with(Code::shr, pattern(a), step.immediate)};
      case Op::select: return selection(step);
      case Op::lookup: return {call(Call::Kind::lookup, step, {pattern(a), -1, -1})};
      default: break;
    }
    if (step.dump) return {dump_lookup(step)};
    if (needs_scalar(step)) {
      return {
          call(Call::Kind::scalar, step, {pattern(a), b >= 0 ? pattern(b) : -1, c >= 0 ? pattern(c) : -1})};
    }
    if (is_comparison(step.op)) return {comparison(step)};
    if (is_integer(step.type)) return {.held = integer_arithmetic(step)};
    const int value = finish(step, float_arithmetic(step));
    return {-1, value, step.flush ? value : -1};
  }

  // The entries have the modes applied already.
  int dump_lookup(const Step& step) {
    Semantics lookup{{Op::lookup, step.type}};
    for (Bits x = 0; x < step.dump->size(); ++x) lookup.entries.push_back(apply(step, x));
    return call(Call::Kind::lookup, lookup, {pattern(step.operands[0]), -1, -1});
  }

  bool needs_scalar(const Step& step) const {
    if (step.rounding != AssumedRounding::nearest && step.slack > 0) return true;
    if (step.op == Op::exp || step.op == Op::ln) return host_.mpfr_only;
    return is_integer(step.type) && (step.op == Op::mad || (step.op == Op::add && step.saturate));
  }

  Forms constant_forms(const Step& step) {
    const double value = value_of(step.type, step.immediate);
    if (!is_float(step.type))
      return {constant(step.immediate), constant(static_cast<Bits>(static_cast<int32_t>(value)))};
    const bool subnormal = format_of(step.type).is_subnormal(step.immediate);
    return {constant(step.immediate), constant(float_bits(value)),
            constant(float_bits(subnormal ? std::copysign(0.0, value) : value))};
  }

  // Whether packing the held form gives the pattern.
  bool packs_exactly(int index) const {
    const Step& step = program_.steps[index];
    if (step.op == Op::constant)
      return !format_of(step.type).is_nan(step.immediate) ||
             step.immediate == format_of(step.type).quiet_nan();
    return forms_[index].pattern < 0 || info(step.op).arithmetic;
  }

  Forms selection(const Step& step) {
    const auto [mask, a, b] = step.operands;
    if (is_float(step.type) && packs_exactly(a) && packs_exactly(b)) {
      return {.held = move(Code::select, pattern(mask), held(a), held(b))};
    }
    return {move(Code::select, pattern(mask), pattern(a), pattern(b))};
  }

  int comparison(const Step& step) {
    const int a = operand(step, 0);
    const int b = operand(step, 1);
    const bool integer = is_integer(step.operand_type);
    const Code equal = integer ? Code::int_eq : Code::eq;
    switch (step.op) {
      case Op::lt: return move(integer ? Code::int_lt : Code::lt, a, b);
      case Op::le:
        return integer ? with(Code::bit_xor, move(Code::int_gt, a, b), kTrue) : move(Code::le, a, b);
      case Op::eq: return move(equal, a, b);
      default:
        if (integer || step.nan_is_unequal) return with(Code::bit_xor, move(equal, a, b), kTrue);
        return move(Code::bit_or, move(Code::lt, a, b), move(Code::gt, a, b));
    }
  }

  int integer_arithmetic(const Step& step) {
    const int a = operand(step, 0);
    const int b = operand(step, 1);
    const auto wrap = [&](int value) { return step.type == Type::i16 ? sign_extend(value) : value; };
    switch (step.op) {
      case Op::add: return wrap(move(Code::int_add, a, b));
      case Op::sub: return wrap(move(Code::int_sub, a, b));
      case Op::mul: return wrap(move(Code::int_mul, a, b));
      case Op::neg: return wrap(with(Code::int_mul, a, kTrue));
      case Op::min: return move(Code::int_min, a, b);
      case Op::max: return move(Code::int_max, a, b);
      default: return call(Call::Kind::through_double, step, {a, -1, -1});  // a cast
    }
  }

  int float_arithmetic(const Step& step) {
    const int a = operand(step, 0);
    const int b = operand(step, 1);
    const int c = operand(step, 2);
    const Type type = step.type;
    const bool nearest = step.rounding == AssumedRounding::nearest && step.mode == Rounding::rint;
    switch (step.op) {
      case Op::add: return narrow(move(Code::add, a, b), type);
      case Op::sub: return narrow(move(Code::sub, a, b), type);
      case Op::mul: return narrow(move(Code::mul, a, b), type);
      case Op::neg: return with(Code::bit_xor, a, kFp32.sign_bit());
      case Op::min: return move(is_plain_constant(b) ? Code::at_most : Code::min, a, b);
      case Op::max: return move(is_plain_constant(b) ? Code::at_least : Code::max, a, b);
      case Op::mad: return multiply_add(step, a, b, c);
      case Op::newton: {
        Step fused = step;
        fused.op = Op::mad;
        fused.fused = fused.negate_product = true;
        return multiply_add(fused, a, b, constant(float_bits(2)));
      }
      case Op::rec:
      case Op::rsq: return table_estimate(step, a);
      case Op::div:
        if (nearest) return narrow(move(Code::div, a, b), type);
        break;
      case Op::sqrt:
        if (nearest) return narrow(move(Code::sqrt, a), type);
        break;
      case Op::cast:
        if (is_float(step.operand_type) && (nearest || type == Type::fp32)) return narrow(a, type);
        if (nearest && (type == Type::fp32 || step.operand_type == Type::i16))
          return narrow(move(Code::int_to_float, a), type);
        break;
      default: break;
    }
    return call(Call::Kind::through_double, step, {a, b, c});
  }

  bool is_plain_constant(int node) const {
    const LaneNode& n = graph_.nodes[node];
    return n.kind == Kind::constant && !kFp32.is_zero(n.constant) && !kFp32.is_nan(n.constant);
  }

  int multiply_add(const Step& step, int a, int b, int c) {
    if (step.negate_addend) c = with(Code::bit_xor, c, kFp32.sign_bit());
    if (!step.fused) {
      const int product = finish(step, narrow(move(Code::mul, a, b), step.type));
      return narrow(move(step.negate_product ? Code::sub_from : Code::add, product, c), step.type);
    }
    if (step.type == Type::fp32 && host_.fused_multiply_add) {
      return move(step.negate_product ? Code::neg_mad : Code::mad, a, b, c);
    }
    return call(Call::Kind::through_double, step, {a, b, c});
  }

  int table_estimate(const Step& step, int a) {
    const Format format = format_of(step.type);
    const int index_bits = std::min(step.table.index_bits, format.fraction_bits());
    std::vector<Bits> table(size_t{step.op == Op::rsq ? 2U : 1U} << index_bits);
    for (Bits cell = 0; cell < table.size(); ++cell) {
      table[cell] = estimate(step.op, step.table, format,
                             format.one() + (cell << (format.fraction_bits() - index_bits)));
    }
    const int x = step.type == Type::fp32 ? a : pack(a, step.type);
    return unpack(call(Call::Kind::estimate, step, {x, -1, -1}, std::move(table)), step.type);
  }

  const Lowered& program_;
  Host host_;
  LaneGraph graph_;
  std::vector<Forms> forms_;
};

}  // namespace

LaneGraph to_lanes(const Lowered& program, Host host) { return Translator(program, host).run(); }

}  // namespace ulplab
