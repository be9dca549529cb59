#include "ulplab/evolve/sketch.h"

#include <cmath>

#include "ulplab/base/mix.h"
#include "ulplab/evolve/palette.h"
#include "ulplab/exact/oracle.h"

namespace ulplab::evolve {
namespace {

bool is_plain_cast(const Node& node, const Palette& palette) {
  return node.op == Op::cast && is_float(node.type) && is_float(node.operand_type) &&
         !palette.is_special(node);
}

// Puts a loose sketch in order, and simplifies it.
class Tidier {
 public:
  explicit Tidier(const Sketch& loose) : loose_(loose) {
    std::fill_n(moved_.begin(), loose.size(), -1);
    out_.nodes.reserve(loose.size() + 4);
    for (int i = 0; i < loose.size() && loose[i].op == Op::input; ++i) moved_[i] = out_.add(loose[i]);
  }

  Sketch run() {
    out_.result = visit(loose_.result);
    return std::move(out_);
  }

 private:
  int visit(int index) {
    if (moved_[index] >= 0) return moved_[index];
    Node node = loose_[index];
    for (int16_t& operand : node.operands) operand = operand >= 0 ? visit(operand) : -1;
    return moved_[index] = node.op == Op::constant ? out_.add(node) : simplified(node);
  }

  int simplified(Node node) {
    auto& [a, b, c] = node.operands;
    if (node.op == Op::select && b == c) return b;
    if (!is_float(node.type)) return shared(node);
    if (out_.is_constant(a) && (b < 0 || out_.is_constant(b))) {
      if (const auto value = folded(node.op, out_[a].value, b < 0 ? 0 : out_[b].value))
        return out_.constant(*value);
    }
    if (commutes(node.op) && out_.is_constant(a)) std::swap(a, b);
    if ((node.op == Op::abs && out_[a].op == Op::abs) ||
        ((node.op == Op::min || node.op == Op::max) && a == b))
      return a;
    if (!out_.is_constant(b) || out_.is_constant(a)) return shared(node);
    double k = out_[b].value;
    if (node.op == Op::sub || node.op == Op::div) {
      k = node.op == Op::sub ? -k : 1 / k;
      node.op = node.op == Op::sub ? Op::add : Op::mul;
    }
    const Node inner = out_[a];
    if (commutes(node.op) && inner.op == node.op && out_.is_constant(inner.operands[1]) && merges(inner, k)) {
      k = *folded(node.op, out_[inner.operands[1]].value, k);
      a = inner.operands[0];
    }
    if (node.op == Op::mul && std::abs(k - 1) < 1e-12) return a;
    if (k != out_[b].value) b = out_.constant(k);
    return shared(node);
  }

  // Two constants stay apart where one number could not do their work.
  bool merges(const Node& inner, double k) const {
    const double first = std::abs(out_[inner.operands[1]].value);
    if (inner.op == Op::mul) return first * std::abs(k) < 0x1p120 && first * std::abs(k) > 0x1p-120;
    if (inner.op != Op::add) return true;
    return !out_.rounds_to_whole(inner) && first < 0x1p10 * std::abs(k) && std::abs(k) < 0x1p10 * first;
  }

  int shared(const Node& node) {
    const auto same = [&](int a, int b) {
      return a == b || (out_.is_constant(a) && out_.is_constant(b) &&
                        std::bit_cast<uint64_t>(out_[a].value) == std::bit_cast<uint64_t>(out_[b].value));
    };
    const auto [a, b, c] = node.operands;
    for (int i = 0; i < out_.size(); ++i) {
      const Node& other = out_[i];
      if (other.op != node.op || other.type != node.type || other.operand_type != node.operand_type ||
          other.value != node.value || (other.form != node.form && node.op >= Op::rec))
        continue;
      const auto [p, q, r] = other.operands;
      if ((same(a, p) && same(b, q) && same(c, r)) || (commutes(node.op) && a == q && b == p)) return i;
    }
    return out_.add(node);
  }

  const Sketch& loose_;
  Sketch out_;
  std::array<int16_t, 2 * kMostNodes> moved_;
};

// Gives each operand the type that its user needs, and fuses products where the target does.
class Typer {
 public:
  Typer(const Sketch& tidy, const Palette& palette) : tidy_(tidy), palette_(palette) {
    out_.nodes.reserve(tidy.size() + 6);
    for (int i = 0; i < tidy.size(); ++i) {
      moved_[i].fill(-1);
      if (tidy[i].op == Op::input) moved_[i][static_cast<size_t>(tidy[i].type)] = out_.add(tidy[i]);
    }
  }

  std::optional<Sketch> run(Type result_type) {
    out_.result = as_type(tidy_.result, result_type);
    if (failed_ || out_.size() > kMostNodes) return std::nullopt;
    return std::move(out_);
  }

 private:
  int as_type(int index, Type type) {
    const Node& node = tidy_[index];
    if (node.op == Op::constant) {
      failed_ = failed_ || type == Type::mask;
      return out_.constant(rounded_to(type, node.value), type);
    }
    int16_t& known = moved_[index][static_cast<size_t>(type)];
    if (known >= 0) return known;
    if (type == node.type) return known = emit(fused(node));
    failed_ = failed_ || !is_float(type) || !is_float(node.type);
    Node cast{Op::cast, type, node.type};
    // Two 16-bit types may have no conversion of their own.
    if (!failed_ && palette_.find(cast) < 0 && type != Type::fp32) cast.operand_type = Type::fp32;
    cast.operands[0] = index;
    return known = emit(cast);
  }

  Node fused(const Node& sum) const {
    if ((sum.op != Op::add && sum.op != Op::sub) || !palette_.fuses(sum.type)) return sum;
    for (const int side : {0, 1}) {
      const Node& product = tidy_[sum.operands.at(side)];
      if (product.op != Op::mul || product.type != sum.type) continue;
      Node mad = sum;
      mad.op = Op::mad;
      mad.operands = {product.operands[0], product.operands[1], sum.operands.at(1 - side)};
      mad.negate_product = sum.op == Op::sub && side == 1;
      mad.negate_addend = sum.op == Op::sub && side == 0;
      return mad;
    }
    return sum;
  }

  int emit(Node node) {
    for (size_t i = 0; i < node.operands.size() && node.operands[i] >= 0; ++i)
      node.operands[i] = as_type(node.operands[i], operand_type_at(node.op, node.operand_type, i));
    if (!palette_.is_special(node)) node.form = palette_.find(node);
    failed_ = failed_ || node.form < 0;
    return out_.add(node);
  }

  const Sketch& tidy_;
  const Palette& palette_;
  Sketch out_;
  std::array<std::array<int16_t, kTypes.size()>, 4 * kMostNodes> moved_;
  bool failed_ = false;
};

}  // namespace

bool Sketch::rounds_to_whole(const Node& node) const {
  const int addend = node.op == Op::add ? node.operands[1] : node.op == Op::mad ? node.operands[2] : -1;
  if (!is_constant(addend) || !is_float(node.type)) return false;
  const double share = std::abs(nodes[addend].value) * power_of_two(-format_of(node.type).fraction_bits());
  // The second rounds to 64ths, for Arm's FEXPA.
  return std::abs(share - 1.5) < 0.05 || (node.type == Type::fp32 && std::abs(64 * share - 1.5) < 0.002);
}

uint64_t Sketch::shape() const {
  uint64_t hash = result;
  for (const Node& node : nodes) {
    hash = hash * 1021 + static_cast<uint64_t>(node.form + 1);
    for (const int operand : node.operands) hash = hash * 509 + static_cast<uint64_t>(operand + 1);
    hash = mix(hash);
  }
  return hash;
}

uint64_t Sketch::fingerprint() const {
  uint64_t hash = shape();
  for (const Node& node : nodes)
    hash = hash * 1021 + (std::isnan(node.value) ? 1 : std::bit_cast<uint64_t>(node.value) >> 29U);
  return mix(hash);
}

Sketch loosened(const Sketch& tight, const Palette& palette) {
  Sketch loose;
  loose.nodes.reserve(tight.size() + 8);
  std::array<int16_t, kMostNodes> moved;
  const auto add = [&](Op op, const Node& like, int a, int b) {
    Node node = node_of(op, like.type, a, b);
    node.form = palette.find(node);
    return loose.add(node);
  };
  for (int i = 0; i < tight.size(); ++i) {
    Node node = tight[i];
    auto& [a, b, c] = node.operands;
    for (int16_t& operand : node.operands) operand = operand >= 0 ? moved[operand] : -1;
    if (node.op != Op::mad) {
      moved[i] = is_plain_cast(node, palette) ? a : loose.add(node);
      continue;
    }
    int product = add(Op::mul, node, a, b);
    if (node.negate_product && node.negate_addend) product = add(Op::mul, node, product, loose.constant(-1));
    moved[i] = node.negate_addend    ? add(Op::sub, node, product, c)
               : node.negate_product ? add(Op::sub, node, c, product)
                                     : add(Op::add, node, product, c);
    loose[moved[i]].origin = node.origin;
  }
  loose.result = moved[tight.result];
  return loose;
}

std::optional<Sketch> tightened(const Sketch& loose, const Palette& palette, Type result_type) {
  if (loose.size() > 2 * kMostNodes) return std::nullopt;
  const Sketch tidy = Tidier(loose).run();
  return Typer(tidy, palette).run(result_type);
}

double rounded_to(Type type, double value) {
  if (type == Type::fp32) return static_cast<float>(value);
  if (is_float(type)) return format_of(type).to_double(round_to(format_of(type), value));
  return std::abs(value) <= 0x1p32 ? ir::signed_value(type, static_cast<int64_t>(value)) : 0;
}

std::optional<double> folded(Op op, double a, double b) {
  if (op == Op::add || op == Op::sub) return op == Op::add ? a + b : a - b;
  if (op == Op::mul || op == Op::div) return op == Op::mul ? a * b : a / b;
  if (op == Op::min || op == Op::max) return op == Op::min ? std::min(a, b) : std::max(a, b);
  if (op == Op::abs) return std::abs(a);
  if (op == Op::rec) return 1 / a;
  if (op == Op::sqrt || op == Op::rsq) return op == Op::sqrt ? std::sqrt(a) : 1 / std::sqrt(a);
  if (op == Op::exp || op == Op::ln) return exact::odd_value(op == Op::exp ? mpfr_exp : mpfr_log, a);
  return std::nullopt;
}

}  // namespace ulplab::evolve
