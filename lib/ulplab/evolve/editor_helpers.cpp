// The calls in a rule that look at the function, or at the values that a sketch takes on the sample.

#include <cmath>
#include <numbers>

#include "ulplab/evolve/editor.h"
#include "ulplab/number/value_text.h"

namespace ulplab::evolve {

const Row& Editor::values_of(int index) {
  if (index < parent_.size()) {
    if (!std::exchange(has_run_, true)) run_forward(parent_, problem_.palette, sample_, run_);
    return run_.values[index];
  }
  const int result = std::exchange(sketch_.result, index);
  const std::optional<Sketch> part = tightened(sketch_, problem_.palette, sketch_[index].type);
  sketch_.result = result;
  failed_ = failed_ || !part;
  if (failed_) return sample_.x;
  run_forward(*part, problem_.palette, sample_, scratch_);
  return scratch_.values[part->result];
}

// The value that this share of the finite values lie below. It looks at the active points alone if it is
// asked to and there are some.
double Editor::value_at_rank(int index, double share, bool active) {
  const Row& values = values_of(index);
  std::array<double, kPoints> kept;
  size_t count = 0;
  for (size_t i = 0; i < kPoints; ++i) {
    if (std::isfinite(values[i]) && (!active || sample_.active[i])) kept[count++] = values[i] + 0.0;
  }
  if (count == 0) return active ? value_at_rank(index, share, false) : 1;
  double* at = kept.data() + std::min(static_cast<size_t>(share * static_cast<double>(count)), count - 1);
  std::nth_element(kept.data(), at, kept.data() + count);
  scratch_.work += 4;
  return *at;
}

int Editor::helper(Helper which, int a, int b) {
  const double draw = random_.fraction();
  switch (which) {
    case Helper::f: return formula(a);
    case Helper::copysign:
      return operation(problem_.palette.has(Op::copysign, Type::fp32) ? Op::copysign : Op::bit_or, a, b);
    case Helper::guard: return guarded(a, b);
    case Helper::typical: return sketch_.constant(value_at_rank(a, draw, true));
    case Helper::small: return sketch_.constant(value_at_rank(a, draw * draw * 0.6, true));
    case Helper::high:
    case Helper::low: {
      const bool active = random_.chance(0.7);
      const double inward = active ? draw * draw * draw * 0.1 : draw * 0.2;
      const double end = value_at_rank(a, which == Helper::high ? 1 - inward : inward, active);
      const double beyond = random_.fraction();
      return sketch_.constant(end + std::abs(end) * beyond * beyond * (which == Helper::high ? 1 : -1));
    }
    case Helper::pole: {
      const double size = std::abs(value_at_rank(a, 0.4 + 0.6 * draw, true));
      const double least = value_at_rank(a, 0, true);
      return sketch_.constant((size > 0 ? size : 1) * (random_.chance(0.3) ? 4 : 1) + std::max(-least, 0.0));
    }
    case Helper::edge: {
      const Row& values = values_of(a);
      int count = 0;
      double value = 0;
      for (size_t i = 0; i < problem_.pool.kept(); ++i) {
        // Of the two inputs at an edge, this takes the one with fewer digits, and it leaves the type's own
        // ends.
        const double size = std::abs(sample_.x[i]);
        const bool is_edge = size > 0x1p-10 && size < 0x1p14 && sample_.inputs[i][0] % 2 == 0;
        if (is_edge && std::isfinite(values[i]) && random_.below(++count) == 0) value = values[i];
      }
      failed_ = failed_ || count == 0;
      return sketch_.constant(value);
    }
    case Helper::some_constant: {
      double value = 2;
      for (int i = 0, count = 0; i < parent_.size(); ++i) {
        const Node& node = parent_[i];
        if (node.op == Op::mul && parent_.is_constant(node.operands[1]) && random_.below(++count) == 0)
          value = parent_[node.operands[1]].value;
      }
      return sketch_.constant(value);
    }
  }
  return 0;
}

int Editor::truth(Op comparison, int a, int b) {
  const int mask = operation(comparison, a, b);
  const int one = sketch_.constant(1);
  return operation(Op::select, mask, one, sketch_.constant(0));
}

// The mask of the elements where a value is not 0.
int Editor::condition(int value) {
  const Node node = sketch_[value];
  const auto is = [&](int index, double number) {
    return sketch_.is_constant(index) && sketch_[index].value == number;
  };
  if (node.op == Op::select && is(node.operands[1], 1) && is(node.operands[2], 0)) return node.operands[0];
  const int size = operation(Op::abs, value);
  return operation(Op::lt, sketch_.constant(0), size);
}

// A sketch rounds only to the nearest even, so the other roundings correct that.
int Editor::whole(std::string_view rounding, int a) {
  if (rounding == "rint") return operation(Op::integral, a);
  return phrase(fmt::format("by_{}", rounding), a);
}

int Editor::formula(int argument) {
  using Kind = exact::Expression::Kind;
  const std::vector<exact::Expression::Node>& nodes = problem_.function.nodes;
  std::vector<int> made(nodes.size(), -1);
  const auto make = [&](const auto& self, int index) -> int {
    const exact::Expression::Node& node = nodes[index];
    failed_ = failed_ || sketch_.size() > kMostNodes;
    if (failed_ || made[index] >= 0) return std::max(made[index], 0);
    if (node.kind == Kind::input) return node.a == 0 ? argument : node.a;
    if (node.kind == Kind::add && nodes[node.a].is_branch()) {
      const int mask = condition(self(self, nodes[node.a].a));
      const int if_true = self(self, nodes[node.a].b);
      const int if_false = self(self, nodes[node.b].b);
      return made[index] = failed_ ? 0 : operation(Op::select, mask, if_true, if_false);
    }
    const bool subtracts = node.kind == Kind::add && nodes[node.b].kind == Kind::negate;
    const int a = node.a >= 0 ? self(self, node.a) : -1;
    const int b = node.b >= 0 ? self(self, subtracts ? nodes[node.b].a : node.b) : -1;
    return made[index] = [&] {
      switch (node.kind) {
        case Kind::input:
        case Kind::wrap: return a;
        case Kind::row_sum:
        case Kind::row_mean:
        case Kind::row_max:
        case Kind::row_eps: return -1;
        case Kind::literal: return sketch_.constant(parse_real(kFp32, node.literal));
        case Kind::pi: return sketch_.constant(std::numbers::pi);
        case Kind::negate: return operation(Op::mul, a, sketch_.constant(-1));
        case Kind::abs: return operation(Op::abs, a);
        case Kind::add: return operation(subtracts ? Op::sub : Op::add, a, b);
        case Kind::multiply:
        case Kind::damp: return operation(Op::mul, a, b);
        case Kind::divide: return operation(Op::div, a, b);
        case Kind::min: return operation(Op::min, a, b);
        case Kind::max: return operation(Op::max, a, b);
        case Kind::fmod:
          return operation(Op::sub, a, operation(Op::mul, whole("trunc", operation(Op::div, a, b)), b));
        case Kind::less: return truth(Op::lt, a, b);
        case Kind::less_equal: return truth(Op::le, a, b);
        case Kind::equal: return truth(Op::eq, a, b);
        case Kind::when:
        case Kind::unless: return b;  // the sum of the two is made above
        case Kind::call2: return phrase(node.function2->name, a, b);
        case Kind::call: break;
      }
      if (sketch_.is_constant(a))
        return sketch_.constant(exact::odd_value(node.function->mpfr, sketch_[a].value));
      if (node.is_stairs()) return whole(node.function->name, a);
      const ir::OpInfo* native = find_named(ir::operations(), node.function->name);
      return native != nullptr ? operation(native->op, a) : phrase(node.function->name, a);
    }();
  };
  return make(make, static_cast<int>(nodes.size()) - 1);
}

// The whole program is scored with each of the two in the target's place. Then a few values are tried as the
// one to compare, each in the four ways that a comparison can be put.
int Editor::guarded(int usual, int other) {
  std::array<Row, 2> losses;
  for (const int side : {0, 1}) {
    const Sketch before = sketch_;
    const int value = side == 0 ? usual : other;
    std::optional<Sketch> whole = value == target_ ? tightened(sketch_, problem_.palette, problem_.dtype)
                                                   : replaced(target_, value, true);
    sketch_ = before;
    failed_ = failed_ || !whole;
    if (failed_) return 0;
    run_and_score(*whole, problem_.palette, sample_, standard_, scratch_);
    losses.at(side) = scratch_.loss;
  }
  int gains = 0;
  for (size_t i = 0; i < kPoints; ++i)
    gains += losses[0][i] > 0.2 && losses[1][i] < losses[0][i] - 0.1 ? 1 : 0;
  failed_ = gains == 0;
  Threshold best;
  int key = 0;
  int way = 0;
  for (int attempt = 0; attempt < 2 && !failed_; ++attempt) {
    int tried = random_.chance(0.4) ? random_.below(problem_.arity) : some_value();
    if (random_.chance(tried < problem_.arity ? 0.7 : 0.1)) tried = operation(Op::abs, tried);
    Row values = values_of(tried);
    for (int turn = 0; turn < 4; ++turn) {
      if (turn == 2) std::ranges::transform(values, values.begin(), std::negate());
      const Threshold found = best_threshold(values, losses.at(1 - turn % 2), losses.at(turn % 2));
      if (found.loss < best.loss - 1e-6) std::tie(best, key, way) = std::tuple(found, tried, turn);
    }
    scratch_.work += 30;
  }
  const int bound = sketch_.constant(way < 2 ? best.value : -best.value);
  const Type wanted = std::exchange(type_, sketch_[key].type);
  const int mask = way < 2 ? operation(Op::lt, key, bound) : operation(Op::lt, bound, key);
  type_ = target_ == parent_.result && random_.chance(0.9) ? problem_.dtype : wanted;
  return way % 2 == 0 ? operation(Op::select, mask, other, usual) : operation(Op::select, mask, usual, other);
}

}  // namespace ulplab::evolve
