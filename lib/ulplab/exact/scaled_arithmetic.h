#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "ulplab/base/text.h"
#include "ulplab/exact/interval_arithmetic.h"

namespace ulplab::exact {

// Whether a function in the expression grows or levels off exponentially. If none does, a ScaledEvaluator
// finds nothing more than its plain arithmetic.
inline bool has_exponentials(const Expression& expression) {
  return std::ranges::any_of(expression.nodes, [](const Expression::Node& node) {
    constexpr std::array kExponential = {mpfr_exp,  mpfr_exp2, mpfr_exp10, mpfr_expm1, mpfr_sinh,
                                         mpfr_cosh, mpfr_tanh, mpfr_erf,   mpfr_erfc,  mpfr_gamma};
    if (node.function2 != nullptr) return node.function2->mpfr == mpfr_pow;
    return node.function != nullptr && std::ranges::count(kExponential, node.function->mpfr) > 0;
  });
}

// The numbers that both of two bounds allow.
template <class T>
Interval<T> intersection(const Interval<T>& a, const Interval<T>& b) {
  if (a.is_point() || b.is_unknown()) return a;
  if (b.is_point() || a.is_unknown()) return b;
  return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)};
}

// The plain arithmetic of a ScaledEvaluator at single inputs.
template <class Numbers>
struct Points : IntervalArithmetic<Numbers> {
  using Value = Interval<typename Numbers::Number>;

  explicit Points(Numbers numbers) : IntervalArithmetic<Numbers>(numbers) {}

  static Value constant(Interval<double> value) {
    return {typename Numbers::Number(value.lo), typename Numbers::Number(value.hi)};
  }
  static const Value& bounds(const Value& value) { return value; }
  static Value meet(const Value& a, const Value& b) { return intersection(a, b); }
};

// Evaluates an expression with the exponents of huge and tiny values carried apart. Beside its plain value, a
// node may be known as a short sum a e^A + b e^B + ..., where a, A, b and B are plain values. So cosh(1e30)
// does not overflow, and tanh(1e30) is exactly 1 plus a tiny term, which is still there once the 1 has
// cancelled.
//
// Every rule below is an identity of real numbers, or states its remainder. Zeros, infinities and NaN are
// left to the plain arithmetic, which has apply(), constant(), bounds() and meet() as Points does.
template <class Plain>
class ScaledEvaluator {
 public:
  using V = typename Plain::Value;

  // A function is taken to be linear where its argument is below 2^-bits.
  ScaledEvaluator(const Expression& expression, Plain plain, int bits)
      : nodes_(expression.nodes), plain_(plain), tiny_(std::ldexp(1.0, -std::min(bits, 900))) {
    for (const Node& node : nodes_) {
      varies_.push_back(node.kind == Kind::input || (node.a >= 0 && varies_[node.a]) ||
                        (node.b >= 0 && varies_[node.b]));
      values_.push_back(varies_.back() ? Scaled{zero_} : evaluate(node));
    }
  }

  // `input` gives the value of the input at a position.
  template <class Input>
  const V& at(const Input& input) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Node& node = nodes_[i];
      if (varies_[i]) values_[i] = node.kind == Kind::input ? Scaled{input(node.a)} : evaluate(node);
    }
    return values_.back().plain;
  }

 private:
  using Node = Expression::Node;
  using Kind = Expression::Kind;

  struct Term {
    V factor;
    V exponent;
  };

  // A sum of terms, by falling exponent. With none it is exactly 0. The last takes in any beyond kMostTerms,
  // so the two before it can still cancel exactly.
  using Terms = std::vector<Term>;
  static constexpr size_t kMostTerms = 3;

  struct Scaled {
    V plain;
    Terms terms{};  // none if they would say no more than `plain`
  };

  // Exponents this far apart stay in separate terms, and an argument this far from 0 is taken apart.
  static constexpr double kApart = 2;

  Scaled evaluate(const Node& node) const {
    const Scaled& a = node.a >= 0 ? values_[node.a] : absent_;
    const Scaled& b = node.b >= 0 ? values_[node.b] : absent_;
    V plain = plain_.apply(node, a.plain, b.plain);
    if (node.is_branch() && Plain::bounds(plain).is_open()) return b;
    const auto usable = [&](const Scaled& operand) {
      const auto& bounds = Plain::bounds(operand.plain);
      return !bounds.is_unknown() && (!bounds.is_special() || (bounds.lo == 0.0 && takes_zero(node)));
    };
    if (Plain::bounds(plain).is_point() || !usable(a) || !usable(b)) return {std::move(plain)};
    if (node.compares()) return {plain_.apply(node, flatten(sum(terms_of(a), negated(terms_of(b)))), zero_)};
    if (node.is_stairs()) return {std::move(plain)};
    std::optional<Terms> terms = node.kind == Kind::call ? call(*node.function, a) : arithmetic(node, a, b);
    if (!terms) return {std::move(plain)};
    if (node.function == &exp_) return {std::move(plain), std::move(*terms)};
    const V flat = flatten(*terms);
    plain = Plain::meet(plain, flat);
    const bool telling = Plain::bounds(flat).is_open() && Plain::bounds(plain).is_open() &&
                         (terms->size() > 1 || !is_zero(terms->front().exponent));
    return {std::move(plain), telling ? std::move(*terms) : Terms()};
  }

  static bool takes_zero(const Node& node) {
    return node.kind == Kind::add || node.kind == Kind::min || node.kind == Kind::max || node.compares();
  }

  std::optional<Terms> arithmetic(const Node& node, const Scaled& a, const Scaled& b) const {
    if (node.function2 != nullptr && node.function2->mpfr == mpfr_pow && is_positive(a.plain))
      return Terms{{one_, mul(b.plain, flatten(logarithm(terms_of(a))))}};
    if (a.terms.empty() && b.terms.empty()) return std::nullopt;
    const Terms u = terms_of(a);
    const Terms v = terms_of(b);
    switch (node.kind) {
      case Kind::negate: return negated(u);
      case Kind::add: return sum(u, v);
      case Kind::multiply:
      case Kind::damp: return product(u, v);
      case Kind::divide: return quotient(u, v);
      case Kind::abs:
        if (Plain::bounds(a.plain).straddles_zero()) break;
        return is_positive(a.plain) ? u : negated(u);
      case Kind::min:
      case Kind::max: {
        const V gap = flatten(sum(u, negated(v)));
        if (!Plain::bounds(gap).is_open() || Plain::bounds(gap).straddles_zero()) break;
        const Terms& chosen = is_positive(gap) == (node.kind == Kind::max) ? u : v;
        if (!chosen.empty()) return chosen;
        break;
      }
      case Kind::call2:
        if (node.function2->mpfr == mpfr_hypot) return root(sqrt_, 2, sum(product(u, u), product(v, v)));
        break;
      case Kind::wrap:
      case Kind::fmod:
      case Kind::less:
      case Kind::less_equal:
      case Kind::equal:
      case Kind::when:
      case Kind::unless:
      case Kind::row_sum:
      case Kind::row_mean:
      case Kind::row_max:
      case Kind::row_eps:
      case Kind::input:
      case Kind::literal:
      case Kind::pi:
      case Kind::call: break;
    }
    return std::nullopt;
  }

  std::optional<Terms> call(const RealFunction& f, const Scaled& a) const {
    const V& x = a.plain;
    if (f.mpfr == mpfr_exp) return Terms{{one_, x}};
    if (f.mpfr == mpfr_exp2) return Terms{{one_, mul(x, apply(log_, number(2)))}};
    if (f.mpfr == mpfr_exp10) return Terms{{one_, mul(x, apply(log_, number(10)))}};
    if (!a.terms.empty()) {
      if (auto terms = of_scaled(f, a)) return terms;
    }
    if (Plain::bounds(x).lo > kApart) return far_out(f, x, false);
    if (Plain::bounds(x).hi < -kApart) return far_out(f, neg(x), true);
    return std::nullopt;
  }

  // f(x) or f(-x) for a large x, where f is made of exponentials.
  std::optional<Terms> far_out(const RealFunction& f, const V& x, bool negative) const {
    const auto odd = [&](const Terms& terms) { return negative ? negated(terms) : terms; };
    if (f.mpfr == mpfr_expm1) return sum({{one_, negative ? neg(x) : x}}, plain(-1));
    if (f.mpfr == mpfr_cosh) return Terms{{number(0.5), x}, {number(0.5), neg(x)}};
    if (f.mpfr == mpfr_sinh) return odd({{number(0.5), x}, {number(-0.5), neg(x)}});
    if (f.mpfr == mpfr_tanh) {
      const V exponent = mul(number(-2), x);
      return odd({{one_, zero_}, {div(number(-2), add(one_, apply(exp_, exponent))), exponent}});
    }
    if (f.mpfr == mpfr_erf) return odd(sum(plain(1), negated(erfc(x))));
    if (f.mpfr == mpfr_erfc) return negative ? sum(plain(2), negated(erfc(x))) : erfc(x);
    if (f.mpfr == mpfr_gamma && !negative) return Terms{{one_, apply(named("lngamma"), x)}};
    return std::nullopt;
  }

  // erfc(x) = e^(-x^2) / (x sqrt(pi)) * (1 - w + 3 w^2 - 15 w^3 + ...), with w = 1 / (2 x^2). What the series
  // leaves out is between 0 and its next term.
  Terms erfc(const V& x) const {
    const V square = mul(x, x);
    if (!(Plain::bounds(x).lo > 16.0))
      return {{mul(apply(named("erfc"), x), apply(exp_, square)), neg(square)}};
    const V minus_w = div(number(-0.5), square);
    V series = Plain::constant({0, 1});
    for (int n = Plain::bounds(x).lo > 0x1p20 ? 3 : 12; n > 0; --n)
      series = add(one_, mul(mul(number(2 * n - 1), minus_w), series));
    return {{div(series, mul(x, apply(sqrt_, plain_.apply({Kind::pi}, zero_, zero_)))), neg(square)}};
  }

  // f of a value that has terms.
  std::optional<Terms> of_scaled(const RealFunction& f, const Scaled& a) const {
    const Terms& u = a.terms;
    const auto& bounds = Plain::bounds(a.plain);
    if (f.mpfr == mpfr_cbrt) return root(f, 3, u);
    if (f.mpfr == mpfr_sqrt) return root(f, 2, u);
    if (is_tiny(a.plain) && is_zero(apply(f, zero_))) return near_zero(f, u);
    if (f.mpfr == mpfr_log1p) return logarithm(sum(plain(1), u));
    if (f.mpfr == mpfr_log) return logarithm(u);
    if (f.mpfr == mpfr_log2 || f.mpfr == mpfr_log10)
      return quotient(logarithm(u), {{apply(log_, number(f.mpfr == mpfr_log2 ? 2 : 10)), zero_}});
    if (f.mpfr == mpfr_atanh && bounds.lo >= -1.0 && bounds.hi <= 1.0)
      return product(plain(0.5), logarithm(quotient(sum(plain(1), u), sum(plain(1), negated(u)))));
    if ((f.mpfr == mpfr_asinh || f.mpfr == mpfr_acosh) && (bounds.lo > kApart || bounds.hi < -kApart)) {
      const Terms side = root(sqrt_, 2, sum(product(u, u), plain(f.mpfr == mpfr_asinh ? 1 : -1)));
      return is_positive(a.plain) ? logarithm(sum(u, side)) : negated(logarithm(sum(negated(u), side)));
    }
    return std::nullopt;
  }

  // f(u) for a tiny u, where f is smooth and f(0) = 0. For each such function of the table, f(u) / u moves by
  // less than 4 tiny_ of itself from -tiny_ to tiny_.
  Terms near_zero(const RealFunction& f, const Terms& u) const {
    const V slope = div(apply(f, number(tiny_)), number(tiny_));
    return product(u, {{mul(slope, add(one_, Plain::constant({-4 * tiny_, 4 * tiny_}))), zero_}});
  }

  // log(a e^A + rest) = A + log(a) + log1p(rest / (a e^A))
  Terms logarithm(const Terms& u) const {
    if (u.empty()) return unknown();
    if (u.size() > 1) {
      const Terms ratio = over(rest_of(u), u[0]);
      const V flat = flatten(ratio);
      if (is_within(flat, 0.5) && is_positive(u[0].factor))
        return sum({{add(u[0].exponent, apply(log_, u[0].factor)), zero_}},
                   is_tiny(flat) ? near_zero(log1p_, ratio) : Terms{{apply(log1p_, flat), zero_}});
    }
    return {{add(u[0].exponent, apply(log_, joined(u))), zero_}};
  }

  Terms root(const RealFunction& f, double order, const Terms& u) const {
    return u.empty() ? unknown() : Terms{{apply(f, joined(u)), div(u[0].exponent, number(order))}};
  }

  // Long division, for as long as the divisor's first term outweighs its others.
  Terms quotient(Terms u, const Terms& v) const {
    if (v.empty()) return unknown();
    const Term whole{joined(v), v[0].exponent};
    Terms result;
    if (v.size() > 1 && is_within(sub(div(whole.factor, v[0].factor), one_), 0.5)) {
      while (!u.empty() && result.size() + 1 < kMostTerms) {
        const Terms step = over({u[0]}, v[0]);
        result.push_back(step[0]);
        u = sum(rest_of(u), negated(product(step, rest_of(v))));
      }
    }
    return sum(result, over(u, whole));
  }

  Terms over(Terms u, const Term& divisor) const {
    for (Term& term : u) term = {div(term.factor, divisor.factor), sub(term.exponent, divisor.exponent)};
    return u;
  }

  static Terms rest_of(const Terms& u) { return {u.begin() + 1, u.end()}; }

  Terms product(const Terms& u, const Terms& v) const {
    Terms all;
    for (const Term& p : u) {
      for (const Term& q : v) all.push_back({mul(p.factor, q.factor), add(p.exponent, q.exponent)});
    }
    return sum({}, all);
  }

  Terms sum(Terms u, const Terms& v) const {
    for (const Term& term : v) insert(u, term);
    std::erase_if(u, [](const Term& term) { return is_zero(term.factor); });
    for (; u.size() > kMostTerms; u.pop_back()) u[u.size() - 2].factor = joined(u[u.size() - 2], u.back());
    return u;
  }

  // A term joins one whose exponent is near its own. Of the two exponents, one that is exactly 0 stays.
  void insert(Terms& u, const Term& term) const {
    for (auto place = u.begin(); place != u.end(); ++place) {
      const V gap = sub(term.exponent, place->exponent);
      if (Plain::bounds(gap).hi < -kApart) continue;
      if (Plain::bounds(gap).lo > kApart) {
        u.insert(place, term);
      } else if (is_zero(term.exponent)) {
        *place = {joined(term, *place), zero_};
      } else {
        place->factor = add(place->factor, mul(term.factor, apply(exp_, gap)));
      }
      return;
    }
    u.push_back(term);
  }

  Terms negated(Terms u) const {
    for (Term& term : u) term.factor = neg(term.factor);
    return u;
  }

  // The factor that the first term would have if it held the sum of all.
  V joined(const Term& p, const Term& q) const {
    return add(p.factor, mul(q.factor, apply(exp_, sub(q.exponent, p.exponent))));
  }
  V joined(const Terms& u) const {
    Term tail = u.back();
    for (size_t i = u.size() - 1; i-- > 0;) tail = {joined(u[i], tail), u[i].exponent};
    return tail.factor;
  }

  V flatten(const Terms& u) const { return u.empty() ? zero_ : mul(joined(u), apply(exp_, u[0].exponent)); }

  Terms terms_of(const Scaled& a) const {
    return !a.terms.empty() || is_zero(a.plain) ? a.terms : Terms{{a.plain, zero_}};
  }
  Terms plain(double value) const { return {{number(value), zero_}}; }
  Terms unknown() const { return {{Plain::constant(Interval<double>::unknown()), zero_}}; }

  static V number(double value) { return Plain::constant(Interval<double>::point(value)); }
  static bool is(const V& a, double value) {
    return Plain::bounds(a).is_point() && Plain::bounds(a).lo == value;
  }
  static bool is_zero(const V& a) { return is(a, 0); }
  static bool is_positive(const V& a) { return Plain::bounds(a).lo >= 0.0 && Plain::bounds(a).hi > 0.0; }
  static bool is_within(const V& a, double size) {
    return !Plain::bounds(a).is_unknown() && Plain::bounds(a).lo > -size && Plain::bounds(a).hi < size;
  }
  bool is_tiny(const V& a) const { return is_within(a, tiny_); }

  V neg(const V& a) const { return plain_.apply(negate_, a, a); }
  V add(const V& a, const V& b) const { return is_zero(a) ? b : is_zero(b) ? a : plain_.apply(add_, a, b); }
  V sub(const V& a, const V& b) const { return is_zero(b) ? a : add(a, neg(b)); }
  V mul(const V& a, const V& b) const { return is(a, 1) ? b : is(b, 1) ? a : plain_.apply(multiply_, a, b); }
  V div(const V& a, const V& b) const { return is(b, 1) ? a : plain_.apply(divide_, a, b); }
  V apply(const RealFunction& f, const V& a) const { return plain_.apply({Kind::call, 0, -1, &f}, a, a); }

  static const RealFunction& named(std::string_view name) { return *find_named(real_functions(), name); }

  std::span<const Node> nodes_;
  Plain plain_;
  double tiny_;
  V zero_ = number(0);
  V one_ = number(1);
  Scaled absent_{one_};
  Node negate_{Kind::negate};
  Node add_{Kind::add};
  Node multiply_{Kind::multiply};
  Node divide_{Kind::divide};
  const RealFunction& exp_ = named("exp");
  const RealFunction& log_ = named("log");
  const RealFunction& log1p_ = named("log1p");
  const RealFunction& sqrt_ = named("sqrt");
  std::vector<bool> varies_;
  std::vector<Scaled> values_;
};

}  // namespace ulplab::exact
