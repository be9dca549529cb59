// An operation that is monotonic in each operand has its least and greatest result at corners of the
// operands' ranges, and rounding keeps that order. The corners are run by the machine's own code.

#include "ulplab/exec/folding.h"

#include <algorithm>
#include <cmath>

#include "ulplab/base/simd.h"

namespace ulplab::exec {
namespace {

// The patterns from `lo` to `hi` in the order of floats: -NaN < -inf < -0 < +0 < +inf < +NaN. Those of one
// sign are in order as integers too.
struct Span {
  Bits lo = ~Bits{0};
  Bits hi = ~Bits{0} >> 1U;

  static int32_t place(Bits x) { return static_cast<int32_t>(x ^ (kFp32.sign(x) != 0 ? ~Bits{0} >> 1U : 0)); }
  static Bits at(int32_t position) { return static_cast<Bits>(place(static_cast<Bits>(position))); }
  static Span of(Bits x) { return {x, x}; }
  Span with(Span other) const {
    return {place(other.lo) < place(lo) ? other.lo : lo, place(other.hi) > place(hi) ? other.hi : hi};
  }

  bool is_point() const { return lo == hi; }
  bool has_one_sign() const { return kFp32.sign(lo) == kFp32.sign(hi); }
  bool has_nan() const { return kFp32.is_nan(lo) || kFp32.is_nan(hi); }
  bool is_finite() const { return kFp32.is_finite(lo) && kFp32.is_finite(hi); }
  double least_size() const { return has_one_sign() ? std::min(size_of(lo), size_of(hi)) : 0; }
  double greatest_size() const { return std::max(size_of(lo), size_of(hi)); }
  // The highest bit in which two of the patterns differ, and all below it.
  Bits varying_bits() const { return is_point() ? 0 : ~Bits{0} >> std::countl_zero(lo ^ hi); }

 private:
  static double size_of(Bits x) { return std::abs(std::bit_cast<float>(x)); }
};

using Spans = std::array<Span, 3>;

// The condition under which an operation is monotonic in each operand.
enum class Monotonic : uint8_t {
  never,
  floats,         // no operand is NaN, and no zero inside a range can meet an infinity
  signed_floats,  // no operand is NaN or changes its sign
  integers,       // no operand changes its sign, or has so wide a range that a sum could wrap twice
  masks,          // one operand is constant, and treats all the bits that vary in the other alike
  left_shift,     // no bit that varies reaches the sign
};

struct Rule {
  Monotonic monotonic = Monotonic::never;
  bool gives_floats = false;
  bool picks = false;  // if it gives an operand back at every corner, it does so everywhere
};

// By Code. A micro-op that is not named here is folded only if all its operands are constant.
constexpr auto kRules = [] {
  using enum Code;
  std::array<Rule, 256> rules{};
  const auto give = [&](std::initializer_list<Code> codes, Rule rule) {
    for (const Code code : codes) rules.at(static_cast<size_t>(code)) = rule;
  };
  give({add, sub, mul, mad, neg_mad, sub_from, sqrt, round_fp16, round_bf16, flush},
       {Monotonic::floats, true});
  give({min, max, at_most, at_least}, {Monotonic::floats, true, true});
  give({div}, {Monotonic::signed_floats, true});
  give({lt, le, gt}, {Monotonic::floats});
  give({int_add, int_sub, sar, shr, int_lt, int_gt, int_to_float}, {Monotonic::integers});
  give({int_min, int_max}, {Monotonic::integers, false, true});
  give({bit_and, bit_or, bit_xor}, {Monotonic::masks, false, true});
  give({shl}, {Monotonic::left_shift});
  return rules;
}();

Rule rule_of(const BlockOp& block_op) {
  const ir::Semantics& s = block_op.semantics;
  if (block_op.kind == BlockOp::Kind::estimate && s.type == Type::fp32 && !s.segments)
    return {Monotonic::signed_floats, true};
  if (block_op.kind != BlockOp::Kind::through_double || !is_float(s.operand_type)) return {};
  // On x86, a number that is too large for an integer becomes the least one.
  if (is_integer(s.type)) return s.dialect == ir::Dialect::x86 ? Rule{} : Rule{Monotonic::floats};
  if (s.op == Op::div || s.op == Op::ln) return {Monotonic::signed_floats, true};
  return has_item(std::array{Op::exp, Op::sqrt, Op::cast, Op::integral, Op::mad}, s.op)
             ? Rule{Monotonic::floats, true}
             : Rule{};
}

bool holds(Monotonic condition, const Spans& in) {
  const auto all = [&](auto test) { return std::ranges::all_of(in, test); };
  const bool numbers = all(std::not_fn(&Span::has_nan));
  switch (condition) {
    case Monotonic::never: return false;
    case Monotonic::floats: return all(&Span::is_finite) || (numbers && all(&Span::has_one_sign));
    case Monotonic::signed_floats: return numbers && all(&Span::has_one_sign);
    case Monotonic::integers: return all([](Span span) { return span.varying_bits() < Bits{1} << 30U; });
    case Monotonic::masks: {
      const auto [fixed, other] = in[0].is_point() ? std::pair(in[0], in[1]) : std::pair(in[1], in[0]);
      const Bits met = fixed.lo & other.varying_bits();
      return fixed.is_point() && other.has_one_sign() && (met == 0 || met == other.varying_bits());
    }
    case Monotonic::left_shift: return uint64_t{in[0].varying_bits()} << in[1].lo < kFp32.sign_bit();
  }
  return false;
}

// An operation at the eight corners of its operands' ranges.
class Corners {
 public:
  Corners(const LaneNode& node, const Spans& in) {
#pragma GCC unroll 3
    for (size_t k = 0; k < in.size(); ++k) {
#pragma GCC unroll 16
      for (size_t i = 0; i < kWidestVector; ++i) lanes_[k][i] = (i >> k) % 2 == 0 ? in[k].lo : in[k].hi;
    }
    const std::array slots = {lanes_[0].data(), lanes_[1].data(), lanes_[2].data(), lanes_[3].data()};
    if (node.block_op) {
      run_block_op(*node.block_op, {slots[0], slots[1], slots[2]}, slots[3], kWidestVector);
    } else {
      const MicroOp op{node.code, 0, 3, {1, in[1].lo}, {2, in[2].lo}};
      run_micro_ops({&op, 1}, slots.data(), kWidestVector);
    }
  }

  Span results() const {
    int32_t least = INT32_MAX;
    int32_t most = INT32_MIN;
    for (size_t i = 0; i < 8; ++i) {
      least = std::min(least, Span::place(lanes_[3][i]));
      most = std::max(most, Span::place(lanes_[3][i]));
    }
    return {Span::at(least), Span::at(most)};
  }
  bool give_back(size_t operand) const { return lanes_[3] == lanes_[operand]; }

 private:
  alignas(64) std::array<std::array<Bits, kWidestVector>, 4> lanes_;
};

// Whether the result is this operand, because the other is a factor of 1, a term that is too small to change
// its rounding, or a limit that it does not reach.
bool leaves_alone(Code code, size_t operand, const Spans& in) {
  const Span kept = in[operand];
  const Span other = in[1 - operand];
  if (!kept.is_finite() || !other.is_finite()) return false;
  if (code == Code::mul) return other.is_point() && other.lo == kFp32.one();
  if (code == Code::flush) return operand == 0 && kept.least_size() >= other.greatest_size();
  return (code == Code::add || (code == Code::sub && operand == 0)) &&
         other.greatest_size() < kept.least_size() * 0x1p-25;
}

// A root or a logarithm of any negative number is the same NaN.
bool is_outside_domain(const LaneNode& node, Span operand) {
  const bool needs_positive = node.block_op
                                  ? node.block_op->kind == BlockOp::Kind::through_double &&
                                        has_item(std::array{Op::ln, Op::sqrt}, node.block_op->semantics.op)
                                  : node.code == Code::sqrt;
  return needs_positive && !operand.has_nan() && std::bit_cast<float>(operand.hi) < 0;
}

// The range of a node's result, and the position of an operand that it equals, or -1.
std::pair<Span, int> result_of(const LaneNode& node, const Spans& in) {
  const bool is_micro_op = !node.block_op;
  if (is_micro_op && node.code == Code::select) {
    const int taken = !in[0].is_point() ? -1 : in[0].lo != 0 ? 1 : 2;
    return {taken < 0 ? in[1].with(in[2]) : in[taken], taken};
  }
  if (is_micro_op && node.code == Code::quiet && !in[0].has_nan()) return {in[0], 0};
  if (std::ranges::all_of(in, &Span::is_point) || is_outside_domain(node, in[0]))
    return {Corners(node, in).results(), -1};
  const Rule rule = is_micro_op ? kRules.at(static_cast<size_t>(node.code)) : rule_of(*node.block_op);
  if (!holds(rule.monotonic, in)) return {{}, -1};
  const Corners corners(node, in);
  const Span span = corners.results();
  if (rule.gives_floats ? span.has_nan() : !span.has_one_sign()) return {{}, -1};
  for (const int k : {0, 1}) {
    if (is_micro_op && (rule.picks ? corners.give_back(k) : leaves_alone(node.code, k, in))) return {span, k};
  }
  return {span, -1};
}

}  // namespace

std::vector<Fold> find_folds(const LaneGraph& graph, const InputRanges& inputs) {
  std::vector<Span> spans(graph.nodes.size());
  std::vector<Fold> folds(spans.size());
  for (size_t i = 0; i < spans.size(); ++i) {
    const LaneNode& node = graph.nodes[i];
    if (node.kind == LaneNode::Kind::constant) {
      spans[i] = Span::of(node.constant);
    } else if (node.kind == LaneNode::Kind::input) {
      const std::optional<PatternRange>& range = inputs.at(node.constant);
      if (range && kFp32.sign(range->least) == kFp32.sign(range->most))
        spans[i] = Span::of(range->least).with(Span::of(range->most));
    } else {
      Spans in;
      std::ranges::transform(node.operands, in.begin(),
                             [&](int operand) { return operand >= 0 ? spans[operand] : Span::of(0); });
      const auto [span, same] = result_of(node, in);
      spans[i] = span;
      if (same >= 0) folds[i].same_as = node.operands.at(same);
    }
    if (spans[i].is_point()) folds[i] = {spans[i].lo};
  }
  return folds;
}

LaneGraph folded(LaneGraph graph, std::span<const Fold> folds) {
  const auto follow = [&](int& node) {
    while (node >= 0 && folds[node].same_as >= 0) node = folds[node].same_as;
  };
  for (size_t i = 0; i < folds.size(); ++i) {
    if (folds[i].constant)
      graph.nodes[i] = {.kind = LaneNode::Kind::constant, .constant = *folds[i].constant};
    std::ranges::for_each(graph.nodes[i].operands, follow);
  }
  follow(graph.result);
  return graph;
}

}  // namespace ulplab::exec
