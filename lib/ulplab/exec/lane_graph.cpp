#include "ulplab/exec/lane_graph.h"

#include <cmath>

#include "ulplab/ir/tensix.h"

namespace ulplab::exec {
namespace {

using Kind = LaneNode::Kind;

Bits float_bits(double value) { return round_to(kFp32, value); }

// The types that lanes can hold between operations. Any other type stays a pattern, which only a
// conversion has a SIMD form for.
bool has_simd_form(Type type) {
  return type == Type::fp16 || type == Type::bf16 || type == Type::fp32 || type == Type::i16 ||
         type == Type::i32 || type == Type::mask;
}

// A step's result has two forms, each made when it is first asked for. `pattern` is its bits. `held` is what
// arithmetic works on, and a NaN there has any payload: it is made the quiet NaN only if its bits are seen.
struct Forms {
  int pattern = -1;
  int held = -1;
  int flushed = -1;
};

class Translator {
 public:
  Translator(const lower::Lowered& program, Host host) : program_(program), host_(host) {}

  LaneGraph run() {
    for (const lower::Step& step : program_.steps) forms_.push_back(translate(step));
    graph_.result = pattern(program_.result);
    return std::move(graph_);
  }

 private:
  int add(LaneNode node) {
    graph_.nodes.push_back(std::move(node));
    return static_cast<int>(graph_.nodes.size()) - 1;
  }
  int constant(Bits bits) { return add({.kind = Kind::constant, .constant = bits}); }
  int micro_op(Code code, int a, int p = -1, int q = -1) { return add({Kind::micro_op, code, {a, p, q}}); }
  int with(Code code, int a, Bits bits) { return micro_op(code, a, constant(bits)); }
  int block_op(BlockOp::Kind kind, const ir::Semantics& semantics, std::array<int, 3> operands,
               std::vector<Bits> table = {}) {
    return add({Kind::block_op, Code::load, operands, 0,
                std::make_shared<BlockOp>(BlockOp{kind, semantics, std::move(table)})});
  }

  int sign_extend(int value) { return with(Code::sar, with(Code::shl, value, 16), 16); }

  int pack(int value, Type type) {
    if (type == Type::i16) return with(Code::bit_and, value, 0xffff);
    if (!is_float(type)) return value;
    if (type == Type::fp16) return micro_op(Code::pack_fp16, value);
    const int quiet = with(Code::quiet, value, kFp32.quiet_nan());
    return type == Type::bf16 ? with(Code::shr, quiet, 16) : quiet;
  }

  int unpack(int value, Type type) {
    if (type == Type::i16) return sign_extend(value);
    if (type == Type::fp16) return micro_op(Code::unpack_fp16, value);
    return type == Type::bf16 ? with(Code::shl, value, 16) : value;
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
  int operand(const lower::Step& step, size_t i) {
    const int index = step.operands.at(i);
    if (index < 0) return -1;
    if (!step.flush || !is_float(step.operand_type)) return held(index);
    if (forms_[index].flushed < 0) forms_[index].flushed = flush(held(index), step.operand_type);
    return forms_[index].flushed;
  }

  // fp32 has more than twice the precision of either 16-bit format, so rounding twice does no harm.
  int narrow(int value, Type type) {
    if (type == Type::fp16) return micro_op(Code::round_fp16, value);
    return type == Type::bf16 ? micro_op(Code::round_bf16, value) : value;
  }

  int finish(const lower::Step& step, int value) {
    const Format format = format_of(step.type);
    if (step.saturate && format.width == 16) {
      const double most = format.to_double(format.max_finite());
      value = with(Code::at_least, with(Code::at_most, with(Code::quiet, value, 0), float_bits(most)),
                   float_bits(-most));
    }
    return step.flush ? flush(value, step.type) : value;
  }

  Forms translate(const lower::Step& step) {
    if (step.op == Op::input) return {add({.kind = Kind::input, .constant = step.immediate})};
    if (step.op == Op::constant) return constant_forms(step);
    const Forms forms = needs_scalar(step) ? Forms{} : simd_form(step);
    if (forms.pattern >= 0 || forms.held >= 0) return forms;
    std::array<int, 3> operands = step.operands;
    for (int& index : operands) index = index >= 0 ? pattern(index) : -1;
    return {block_op(BlockOp::Kind::scalar, step, operands)};
  }

  // This function and those that it calls give -1 for an operation that has no SIMD form.
  Forms simd_form(const lower::Step& step) {
    const Op op = step.op;
    const auto [a, b, c] = step.operands;
    if (op == Op::bitcast) return {pattern(a)};
    if (is_byte(step.type) || is_byte(step.operand_type)) return {byte_conversion(step)};
    if (step.has_own_nan() || op > Op::dot) {
      if (const int bits = on_patterns(step); bits >= 0) return {bits};
    }
    if (op == Op::copysign) return {blend(format_of(step.type).sign_bit(), pattern(a), pattern(b))};
    if (op == Op::abs) return {with(Code::bit_and, pattern(a), format_of(step.type).sign_bit() - 1)};
    if (op == Op::bit_and) return {micro_op(Code::bit_and, pattern(a), pattern(b))};
    if (op == Op::bit_or) return {micro_op(Code::bit_or, pattern(a), pattern(b))};
    if (op == Op::bit_xor) return {micro_op(Code::bit_xor, pattern(a), pattern(b))};
    if (op == Op::shl) return {pack(with(Code::shl, pattern(a), step.immediate), step.type)};
    if (op == Op::sar) return {.held = with(Code::sar, held(a), step.immediate)};
    if (op == Op::shr) return {with(Code::shr, pattern(a), step.immediate)};
    if (op == Op::select) return selection(step);
    if (op == Op::lookup) return {block_op(BlockOp::Kind::lookup, step, {pattern(a), -1, -1})};
    if (step.dump) return {tabulated(step, pattern(a), step.dump->size())};
    if (is_comparison(op)) return {comparison(step)};
    if (!is_arithmetic(op)) return {};
    if (is_integer(step.type)) return {.held = integer_arithmetic(step)};
    const int rounded = float_arithmetic(step);
    const int value = rounded >= 0 ? finish(step, rounded) : -1;
    return {-1, value, step.flush ? value : -1};
  }

  // `a`, with the bits of the mask taken from `b`.
  int blend(Bits mask, int a, int b) {
    return micro_op(Code::bit_or, with(Code::bit_and, a, ~mask), with(Code::bit_and, b, mask));
  }
  int magnitude(int bits, Format format) { return with(Code::bit_and, bits, format.sign_bit() - 1); }
  int is_nan(int bits, Format format) {
    return with(Code::int_gt, magnitude(bits, format), format.infinity());
  }

  // An int32 that rises with the place of an fp32 pattern in NanRule::ordered.
  int place_in_order(int bits) {
    return micro_op(Code::bit_xor, bits, with(Code::shr, with(Code::sar, bits, 31), 1));
  }

  // The operations whose every bit is known, NaN's included. needs_scalar() leaves only those in fp32.
  int on_patterns(const lower::Step& step) {
    const Op op = step.op;
    const auto bits_of = [&](size_t k) {
      return step.operands.at(k) < 0 ? -1 : pattern(step.operands.at(k));
    };
    if (op == Op::flip_sign) return with(Code::bit_xor, bits_of(0), format_of(step.type).sign_bit());
    if (op == Op::fexpa) return tabulated(step, with(Code::bit_and, bits_of(0), 0x3fff), 0x4000);
    if (!step.has_own_nan() && (is_arithmetic(op) || width_of(step.operand_type) != 32)) return -1;
    const int a = bits_of(0);
    const int b = bits_of(1);
    if (is_piecewise(op)) return piecewise(step, magnitude(a, kFp32));
    if (step.multiply_add != ir::MultiplyAdd::ieee)
      return block_op(BlockOp::Kind::tensix, step, {a, b, bits_of(2)});
    if (op == Op::eq || op == Op::ne)
      return with(Code::bit_xor, micro_op(Code::int_eq, a, b), op == Op::ne ? ir::kTrue : 0);
    if (step.nan_rule == ir::NanRule::ordered) {
      const int less =
          micro_op(op == Op::le ? Code::int_gt : Code::int_lt, place_in_order(a), place_in_order(b));
      if (is_comparison(op)) return op == Op::le ? with(Code::bit_xor, less, ir::kTrue) : less;
      return micro_op(Code::select, less, op == Op::min ? a : b, op == Op::min ? b : a);
    }
    if (op == Op::abs) return micro_op(Code::select, is_nan(a, kFp32), a, magnitude(a, kFp32));
    if (op == Op::rec)
      return micro_op(Code::select, is_nan(a, kFp32), with(Code::bit_and, a, kFp32.sign_bit()),
                      finish(step, table_estimate(step, operand(step, 0))));
    return on_fields(step, a, b);
  }

  int on_fields(const lower::Step& step, int a, int b) {
    const Op op = step.op;
    const Bits fraction = kFp32.min_normal() - 1;
    const int size = magnitude(a, kFp32);
    if (op == Op::exexp) return with(Code::int_sub, with(Code::shr, size, 23), kFp32.bias);
    if (op == Op::exman) return blend(~fraction, a, constant(kFp32.min_normal()));
    if (op == Op::setman) return blend(fraction, a, b);
    if (op == Op::setexp) return blend(kFp32.infinity(), a, with(Code::shl, b, 23));
    if (op == Op::addexp)
      return micro_op(Code::select, with(Code::int_lt, size, kFp32.infinity()),
                      blend(kFp32.infinity(), a, micro_op(Code::int_add, a, with(Code::shl, b, 23))), a);
    if (op == Op::from_sign_magnitude) return blend(kFp32.sign_bit(), micro_op(Code::int_to_float, size), a);
    if (op < Op::to_u8 || op > Op::to_s16) return -1;
    const Bits lowest = apply(step, kFp32.sign_bit() | kFp32.infinity());
    const int held = with(Code::int_min, size, float_bits(kFp32.magnitude(lowest)));
    const int whole = block_op(BlockOp::Kind::through_double,
                               {{Op::cast, Type::i32, Type::fp32, 0, Rounding::round}}, {held, -1, -1});
    return micro_op(Code::select, with(Code::int_gt, whole, 0), blend(kFp32.sign(lowest), whole, a), whole);
  }

  int piecewise(const lower::Step& step, int size) {
    if (step.multiply_add == ir::MultiplyAdd::ieee) return -1;
    const std::span<const double> ends = ir::piece_ends(step.op);
    std::array line = {constant(step.entries.at(2 * ends.size())), constant(step.entries.back())};
    for (size_t piece = ends.size(); piece-- > 0;) {
      const int inside = with(Code::int_lt, size, float_bits(ends[piece]));
      for (const size_t k : {0, 1})
        line.at(k) = micro_op(Code::select, inside, constant(step.entries[2 * piece + k]), line.at(k));
    }
    ir::Semantics sum = step;
    sum.op = Op::mad;
    return block_op(BlockOp::Kind::tensix, sum, {line[0], size, line[1]});
  }

  // Looks the step's result up in a table of this size, whose entry i is the result for the operand i <<
  // shift.
  int tabulated(const ir::Semantics& step, int index, Bits size, int shift = 0) {
    ir::Semantics lookup{{Op::lookup, step.type}};
    for (Bits i = 0; i < size; ++i) lookup.entries.push_back(apply(step, i << shift));
    return block_op(BlockOp::Kind::lookup, lookup, {index, -1, -1});
  }

  int byte_conversion(const lower::Step& step) {
    if (is_byte(step.operand_type)) return tabulated(step, pattern(step.operands[0]), 256);
    const int a = operand(step, 0);
    if (step.type == Type::i8 || step.type == Type::u8)
      return with(Code::bit_and, block_op(BlockOp::Kind::through_double, step, {a, -1, -1}), 0xff);
    // An fp32 that is rounded to odd at its fifth fraction bit still rounds to an 8-bit float as it would
    // have.
    constexpr int kDropped = 18;
    constexpr Bits kRest = (1U << kDropped) - 1;
    const int x = is_float(step.operand_type) ? a : micro_op(Code::int_to_float, a);
    const int sticky = with(Code::int_add, with(Code::bit_and, x, kRest), kRest);
    ir::Semantics from_fp32 = step;
    from_fp32.operand_type = Type::fp32;
    return tabulated(from_fp32, with(Code::shr, micro_op(Code::bit_or, sticky, x), kDropped),
                     1U << (32 - kDropped), kDropped);
  }

  bool needs_scalar(const lower::Step& step) const {
    if (step.op == Op::bitcast) return false;
    // Flushing is no part of an ordered minimum or comparison, unless the mode asks for it.
    if (step.has_own_nan() &&
        (step.op == Op::cast || step.operand_type != Type::fp32 || step.dump || step.op == Op::rsq ||
         step.op == Op::newton || (step.flush && step.nan_rule == ir::NanRule::ordered)))
      return true;
    if (step.op == Op::cast && (is_byte(step.type) || is_byte(step.operand_type))) return false;
    if (!has_simd_form(step.type) || !has_simd_form(step.operand_type)) return true;
    if (step.dump) return false;
    if (step.rounding != ir::AssumedRounding::nearest && step.slack > 0) return true;
    return (step.op == Op::exp || step.op == Op::ln) && host_.mpfr_only;
  }

  Forms constant_forms(const lower::Step& step) {
    const double value = ir::value_of(step.type, step.immediate);
    if (!is_float(step.type))
      return {constant(step.immediate), constant(static_cast<Bits>(static_cast<int32_t>(value)))};
    const bool subnormal = format_of(step.type).is_subnormal(step.immediate);
    return {constant(step.immediate), constant(float_bits(value)),
            constant(float_bits(subnormal ? std::copysign(0.0, value) : value))};
  }

  // Whether packing the held form gives the pattern.
  bool packs_exactly(int index) const {
    const lower::Step& step = program_.steps[index];
    if (step.op == Op::constant)
      return !format_of(step.type).is_nan(step.immediate) ||
             step.immediate == format_of(step.type).quiet_nan();
    return forms_[index].pattern < 0 || (is_arithmetic(step.op) && !step.has_own_nan());
  }

  Forms selection(const lower::Step& step) {
    const auto [mask, a, b] = step.operands;
    if (is_float(step.type) && packs_exactly(a) && packs_exactly(b))
      return {.held = micro_op(Code::select, pattern(mask), held(a), held(b))};
    return {micro_op(Code::select, pattern(mask), pattern(a), pattern(b))};
  }

  int comparison(const lower::Step& step) {
    const int a = operand(step, 0);
    const int b = operand(step, 1);
    const bool integer = is_integer(step.operand_type);
    const Code equal = integer ? Code::int_eq : Code::eq;
    if (step.op == Op::lt) return micro_op(integer ? Code::int_lt : Code::lt, a, b);
    if (step.op == Op::le)
      return integer ? with(Code::bit_xor, micro_op(Code::int_gt, a, b), ir::kTrue)
                     : micro_op(Code::le, a, b);
    if (step.op == Op::eq) return micro_op(equal, a, b);
    if (step.op != Op::ne) return -1;
    if (integer || step.nan_is_unequal) return with(Code::bit_xor, micro_op(equal, a, b), ir::kTrue);
    return micro_op(Code::bit_or, micro_op(Code::lt, a, b), micro_op(Code::gt, a, b));
  }

  int integer_arithmetic(const lower::Step& step) {
    const int a = operand(step, 0);
    const int b = operand(step, 1);
    const auto wrap = [&](int value) { return step.type == Type::i16 ? sign_extend(value) : value; };
    if (step.op == Op::add && !step.saturate) return wrap(micro_op(Code::int_add, a, b));
    if (step.op == Op::sub) return wrap(micro_op(Code::int_sub, a, b));
    if (step.op == Op::mul) return wrap(micro_op(Code::int_mul, a, b));
    if (step.op == Op::neg) return wrap(with(Code::int_mul, a, ir::kTrue));
    if (step.op == Op::min) return micro_op(Code::int_min, a, b);
    if (step.op == Op::max) return micro_op(Code::int_max, a, b);
    return step.op == Op::cast ? block_op(BlockOp::Kind::through_double, step, {a, -1, -1}) : -1;
  }

  int float_arithmetic(const lower::Step& step) {
    const int a = operand(step, 0);
    const int b = operand(step, 1);
    const int c = operand(step, 2);
    const Type type = step.type;
    const bool nearest = step.rounding == ir::AssumedRounding::nearest && step.mode == Rounding::rint;
    const Op op = step.op;
    if (op == Op::add) return narrow(micro_op(Code::add, a, b), type);
    if (op == Op::sub) return narrow(micro_op(Code::sub, a, b), type);
    if (op == Op::mul) return narrow(micro_op(Code::mul, a, b), type);
    if (op == Op::neg) return with(Code::bit_xor, a, kFp32.sign_bit());
    if (op == Op::min || op == Op::max || op == Op::fmin || op == Op::fmax) return extreme(step, a, b);
    if (op == Op::mad) return multiply_add(step, a, b, c);
    if (op == Op::newton && step.dialect != ir::Dialect::arm) {
      lower::Step fused = step;
      fused.op = Op::mad;
      fused.fused = fused.negate_product = true;
      return multiply_add(fused, a, b, constant(float_bits(2)));
    }
    if (is_estimate(op)) return table_estimate(step, a);
    if (op == Op::div && nearest) return narrow(micro_op(Code::div, a, b), type);
    if (op == Op::sqrt && nearest) return narrow(micro_op(Code::sqrt, a), type);
    if (op == Op::cast && is_float(step.operand_type) && (nearest || type == Type::fp32))
      return narrow(a, type);
    if (op == Op::cast && nearest && (type == Type::fp32 || step.operand_type == Type::i16))
      return narrow(micro_op(Code::int_to_float, a), type);
    constexpr std::array kInDouble = {Op::div,   Op::sqrt,     Op::exp,    Op::ln,
                                      Op::cast,  Op::integral, Op::newton, Op::newton_rsq,
                                      Op::ldexp, Op::scalef,   Op::getexp, Op::getmant};
    if (!has_item(kInDouble, op)) return -1;
    const int value =
        block_op(BlockOp::Kind::through_double, step, {a, op == Op::ldexp ? held(step.operands[1]) : b, c});
    return op == Op::scalef && step.dialect == ir::Dialect::x86 ? unless_it_signals(step, 0, value) : value;
  }

  // The value, or NaN where this operand is a signalling one.
  int unless_it_signals(const lower::Step& step, size_t k, int value) {
    const Format format = format_of(step.type);
    const int toggled =
        with(Code::bit_xor, magnitude(pattern(step.operands.at(k)), format), format.min_normal() / 2);
    return micro_op(Code::select, with(Code::int_gt, toggled, format.quiet_nan()),
                    constant(kFp32.quiet_nan()), value);
  }

  int extreme(const lower::Step& step, int a, int b) {
    const bool least = step.op == Op::min || step.op == Op::fmin;
    if (step.nan_rule == ir::NanRule::second)
      return micro_op(Code::select, micro_op(least ? Code::lt : Code::gt, a, b), a, b);
    const bool of_numbers =
        step.op == Op::fmin || step.op == Op::fmax || step.nan_rule == ir::NanRule::number;
    if (!of_numbers && is_plain_constant(b)) return micro_op(least ? Code::at_most : Code::at_least, a, b);
    if (!of_numbers) return micro_op(least ? Code::min : Code::max, a, b);
    const int value =
        micro_op(least ? Code::min : Code::max, micro_op(Code::select, micro_op(Code::eq, a, a), a, b),
                 micro_op(Code::select, micro_op(Code::eq, b, b), b, a));
    return step.dialect == ir::Dialect::arm ? unless_it_signals(step, 0, unless_it_signals(step, 1, value))
                                            : value;
  }

  bool is_plain_constant(int node) const {
    const LaneNode& n = graph_.nodes[node];
    return n.kind == Kind::constant && !kFp32.is_zero(n.constant) && !kFp32.is_nan(n.constant);
  }

  int multiply_add(const lower::Step& step, int a, int b, int c) {
    if (step.negate_addend) c = with(Code::bit_xor, c, kFp32.sign_bit());
    if (!step.fused) {
      const int product = finish(step, narrow(micro_op(Code::mul, a, b), step.type));
      return narrow(micro_op(step.negate_product ? Code::sub_from : Code::add, product, c), step.type);
    }
    if (step.type == Type::fp32 && host_.fused_multiply_add)
      return micro_op(step.negate_product ? Code::neg_mad : Code::mad, a, b, c);
    return block_op(BlockOp::Kind::through_double, step, {a, b, c});
  }

  int table_estimate(const lower::Step& step, int a) {
    const Format format = format_of(step.type);
    const int index_bits = std::min(step.table.index_bits, format.fraction_bits());
    std::vector<Bits> table(size_t{step.op == Op::rsq ? 2U : 1U} << index_bits);
    // The last input of a cell is no power of two, unless it is the only one.
    for (Bits cell = 0; cell < table.size(); ++cell)
      table[cell] = estimate(step.op, step.table, format,
                             format.one() + ((cell + 1) << (format.fraction_bits() - index_bits)) - 1,
                             step.segments.get());
    const int x = step.type == Type::fp32 ? a : pack(a, step.type);
    return unpack(block_op(BlockOp::Kind::estimate, step, {x, -1, -1}, std::move(table)), step.type);
  }

  const lower::Lowered& program_;
  Host host_;
  LaneGraph graph_;
  std::vector<Forms> forms_;
};

}  // namespace

LaneGraph to_lanes(const lower::Lowered& program, Host host) { return Translator(program, host).run(); }

}  // namespace ulplab::exec
