#include "ulplab/exact/expression_builder.h"

#include <algorithm>
#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/number/big_float.h"

namespace ulplab::exact {

int ExpressionBuilder::node(const Expression::Node& node) {
  constexpr size_t kMostNodes = 4000;
  const auto found = std::find(nodes_.begin(), nodes_.end(), node);
  if (found != nodes_.end()) return static_cast<int>(found - nodes_.begin());
  if (nodes_.size() == kMostNodes) fail("the function has more than {} operations", kMostNodes);
  nodes_.push_back(node);
  return static_cast<int>(nodes_.size()) - 1;
}

int ExpressionBuilder::literal(std::string_view text) { return node({.literal = std::string(text)}); }

int ExpressionBuilder::negate(int a) {
  return nodes_[a].kind == Kind::negate ? nodes_[a].a : node({Kind::negate, a});
}

int ExpressionBuilder::add(int a, int b) {
  for (const auto& [constant, other] : {std::pair{a, b}, std::pair{b, a}}) {
    const double value = exact_value(constant).value_or(0);
    if (value == 1) {
      if (const auto sum = one_plus(other)) return *sum;
    } else if (value == -1) {
      // u - 1 = 0 - (1 - u), which keeps the sign of a zero result.
      if (const auto sum = one_plus(negate(other))) return node({Kind::add, literal("0"), negate(*sum)});
    }
  }
  if (const auto u = nodes_[b].kind == Kind::negate ? opposite_exponentials(a, nodes_[b].a) : std::nullopt) {
    const int half = call("sinh", *u);
    return node({Kind::add, literal("0"), multiply(literal("2"), half)});
  }
  return node({Kind::add, a, b});
}

// Returns u if a is e^u and b is e^-u.
std::optional<int> ExpressionBuilder::opposite_exponentials(int a, int b) const {
  const auto u = argument_of("exp", a);
  const auto v = argument_of("exp", b);
  const auto negates = [&](int x, int y) { return nodes_[x].kind == Kind::negate && nodes_[x].a == y; };
  return u && v && (negates(*u, *v) || negates(*v, *u)) ? u : std::nullopt;
}

// Rewrites the textbook forms of sigmoid and tanh, whose numerator and denominator both overflow. Where an
// infinite u makes the textbook form inf/inf, the added 0 * u keeps the result NaN.
std::optional<int> ExpressionBuilder::quotient_of_exponentials(int a, int b) {
  const Expression::Node bottom = nodes_[b];
  if (bottom.kind != Kind::add) return std::nullopt;
  const int zero = literal("0");
  const auto nan_if_infinite = [&](int value, int size) {
    return node({Kind::add, value, multiply(zero, size)});
  };
  for (const auto& [first, second] : {std::pair{bottom.a, bottom.b}, std::pair{bottom.b, bottom.a}}) {
    const auto u = argument_of("exp", first);
    if (!u) continue;
    if (opposite_exponentials(first, second) && a == add(first, negate(second)))
      return nan_if_infinite(call("tanh", *u), node({Kind::abs, *u}));
    if (exact_value(second) != 1) continue;
    const int positive_part = node({Kind::max, *u, zero});
    if (a == first)
      return nan_if_infinite(divide(second, add(second, call("exp", negate(*u)))), positive_part);
    if (a == add(first, negate(second)))
      return nan_if_infinite(call("tanh", divide(*u, literal("2"))), positive_part);
  }
  return std::nullopt;
}

// 1 + u in a form that does not cancel, where one is known.
std::optional<int> ExpressionBuilder::one_plus(int index) {
  const bool minus = nodes_[index].kind == Kind::negate;
  const int term = minus ? nodes_[index].a : index;
  if (const auto u = argument_of("erf", term)) return call("erfc", minus ? *u : negate(*u));
  if (const auto u = argument_of("tanh", term)) {
    const int twice = multiply(literal("2"), minus ? *u : negate(*u));
    const int denominator = node({Kind::add, literal("1"), call("exp", twice)});
    return divide(literal("2"), denominator);
  }
  if (const auto u = argument_of("cos", term); u && minus) {
    const int sine = call("sin", divide(*u, literal("2")));
    return multiply(literal("2"), multiply(sine, sine));
  }
  if (const auto u = argument_of("exp", term); u && minus)
    return node({Kind::add, literal("0"), negate(call("expm1", *u))});
  return std::nullopt;
}

// Rewrites u * 0.1 as u * 1 / 10. The constant then has no rounding error that could hide an exact tie.
int ExpressionBuilder::multiply(int a, int b) {
  for (const auto& [constant, other] : {std::pair{a, b}, std::pair{b, a}}) {
    if (const auto fraction = decimal_fraction(constant))
      return node({Kind::divide, node({Kind::multiply, other, fraction->first}), fraction->second});
  }
  return node({Kind::multiply, a, b});
}

int ExpressionBuilder::divide(int a, int b) {
  if (const auto quotient = quotient_of_exponentials(a, b)) return *quotient;
  if (const auto fraction = decimal_fraction(b))
    return node({Kind::divide, node({Kind::multiply, a, fraction->second}), fraction->first});
  return node({Kind::divide, a, b});
}

int ExpressionBuilder::power(int a, int b) {
  constexpr int kLargestUnrolledPower = 16;
  const double exponent = exact_value(b).value_or(0);
  if (exponent == 0 || exponent != std::floor(exponent) || std::abs(exponent) > kLargestUnrolledPower)
    return node({Kind::call2, a, b, nullptr, find_named(real_functions2(), "pow")});
  int result = a;
  for (int i = 1; i < std::abs(exponent); ++i) result = multiply(result, a);
  return exponent > 0 ? result : divide(literal("1"), result);
}

// fmod(u, 0.1) is fmod(10 u, 1) / 10, in which an exact multiple is seen to be one.
int ExpressionBuilder::fmod(int a, int b) {
  const auto fraction = decimal_fraction(b);
  if (!fraction) return node({Kind::fmod, a, b});
  const int rest = node({Kind::fmod, node({Kind::multiply, a, fraction->second}), fraction->first});
  return node({Kind::divide, rest, fraction->second});
}

int ExpressionBuilder::compare(std::string_view symbol, int a, int b) {
  if (symbol == "!=") {
    const int same = compare("==", a, b);
    return node({Kind::add, literal("1"), negate(same)});
  }
  // x / 10 < 0.3 is x < 3, which is decided at 3 too.
  for (int* side : {&a, &b}) {
    const auto fraction = decimal_fraction(*side);
    if (!fraction || a == b) continue;
    int& other = side == &a ? b : a;
    const auto [top, bottom] = decimal_fraction(other).value_or(as_fraction(other));
    if (exact_value(bottom) == 1) continue;
    other = times(top, fraction->second);
    *side = times(fraction->first, bottom);
  }
  if (symbol.starts_with('>')) std::swap(a, b);
  return node({symbol == "==" ? Kind::equal : symbol.ends_with('=') ? Kind::less_equal : Kind::less, a, b});
}

int ExpressionBuilder::select(int condition, int a, int b) {
  return node({Kind::add, node({Kind::when, condition, a}), node({Kind::unless, condition, b})});
}

int ExpressionBuilder::call(std::string_view function, int a) {
  const Expression::Node inner = nodes_[a];
  if (function == "log" && inner.kind == Kind::add &&
      (exact_value(inner.a) == 1 || exact_value(inner.b) == 1)) {
    const int small = call("log1p", exact_value(inner.a) == 1 ? inner.b : inner.a);
    return node({Kind::add, literal("0"), small});
  }
  if (function == "log" && inner.kind == Kind::divide && exact_value(inner.a) == 1 &&
      is_one_plus_exp(inner.b))
    return node({Kind::add, literal("0"), negate(call("log", inner.b))});
  if (const RealFunction* in_turns = find_named(real_functions(), std::string(function) + "pi")) {
    if (const auto turns = over_pi(a)) {
      auto [top, bottom] = *turns;
      // x / 180 is not exact, so whole turns are taken from x before it is divided.
      int exponent = 0;
      if (const auto size = exact_value(bottom); size > 0 && std::frexp(*size, &exponent) != 0.5)
        top = node({Kind::wrap, top, times(literal("2"), bottom)});
      return call(in_turns->name, exact_value(bottom) == 1 ? top : node({Kind::divide, top, bottom}));
    }
  }
  const RealFunction* callee = find_named(real_functions(), function);
  if (const auto u = argument_of("exp", a); u && function == "log1p") {
    // log(1 + e^u) = max(u, 0) + log(1 + e^-|u|)
    const int tail = node({Kind::call, call("exp", negate(node({Kind::abs, *u}))), -1, callee});
    return node({Kind::add, node({Kind::max, *u, literal("0")}), tail});
  }
  return node({Kind::call, a, -1, callee});
}

// If pi is a factor of u, returns u / pi as a numerator and a denominator. With the division left to the
// end, the multiple of pi in pi / 180 * x is exact wherever it can be.
std::optional<std::pair<int, int>> ExpressionBuilder::over_pi(int index) {
  if (const auto known = over_pi_.find(index); known != over_pi_.end()) return known->second;
  const Expression::Node u = nodes_[index];
  std::optional<std::pair<int, int>> turns;
  if (u.kind == Kind::pi) {
    turns = {literal("1"), literal("1")};
  } else if (u.kind == Kind::negate) {
    turns = over_pi(u.a);
    if (turns) turns->first = negate(turns->first);
  } else if (u.kind == Kind::multiply || u.kind == Kind::divide) {
    const bool second = u.kind == Kind::multiply && !over_pi(u.a);
    turns = over_pi(second ? u.b : u.a);
    auto [top, bottom] = as_fraction(second ? u.a : u.b);
    if (u.kind == Kind::divide) std::swap(top, bottom);
    if (turns) turns = {times(turns->first, top), times(turns->second, bottom)};
  } else if (u.kind == Kind::add) {
    const auto a = over_pi(u.a);
    const auto b = over_pi(u.b);
    // Only a positive constant can be moved out of a sum without changing a zero, an infinity or a NaN.
    if (a && b && exact_value(a->second) > 0 && exact_value(b->second) > 0)
      turns = {node({Kind::add, times(a->first, b->second), times(b->first, a->second)}),
               times(a->second, b->second)};
  }
  return over_pi_[index] = turns;
}

// u as a numerator and a denominator, which is 1 unless u is a quotient by a positive constant.
std::pair<int, int> ExpressionBuilder::as_fraction(int index) {
  const Expression::Node u = nodes_[index];
  return u.kind == Kind::divide && exact_value(u.b) > 0 ? std::pair{u.a, u.b}
                                                        : std::pair{index, literal("1")};
}

// a * b, without a factor of 1.
int ExpressionBuilder::times(int a, int b) {
  return exact_value(a) == 1 ? b : exact_value(b) == 1 ? a : node({Kind::multiply, a, b});
}

std::vector<Expression::Node> ExpressionBuilder::finish(int root) const {
  std::vector<bool> needed(root + 1);
  needed[root] = true;
  for (int i = root; i >= 0; --i) {
    if (!needed[i] || nodes_[i].kind == Kind::input) continue;
    if (nodes_[i].a >= 0) needed[nodes_[i].a] = true;
    if (nodes_[i].b >= 0) needed[nodes_[i].b] = true;
  }
  std::vector<int> moved(root + 1);
  std::vector<Expression::Node> kept;
  for (int i = 0; i <= root; ++i) {
    if (!needed[i]) continue;
    Expression::Node node = nodes_[i];
    if (node.a >= 0 && node.kind != Kind::input) node.a = moved[node.a];
    if (node.b >= 0) node.b = moved[node.b];
    moved[i] = static_cast<int>(kept.size());
    kept.push_back(node);
  }
  return kept;
}

// The value of a literal or a negated literal, if a double holds it exactly.
std::optional<double> ExpressionBuilder::exact_value(int index) const {
  const Expression::Node& node = nodes_[index];
  if (node.kind == Kind::negate) {
    const auto value = exact_value(node.a);
    return value ? std::optional(-*value) : std::nullopt;
  }
  BigFloat value;
  if (node.kind != Kind::literal ||
      mpfr_strtofr(value.get(), node.literal.c_str(), nullptr, 0, MPFR_RNDN) != 0) {
    return std::nullopt;
  }
  return value == value.to_double() ? std::optional(value.to_double()) : std::nullopt;
}

std::optional<int> ExpressionBuilder::argument_of(std::string_view function, int index) const {
  const Expression::Node& node = nodes_[index];
  if (node.kind != Kind::call || node.function->name != function) return std::nullopt;
  return node.a;
}

// 1 + e^u is never negative, so log(1 / (1 + e^u)) equals -log(1 + e^u) with no special case.
bool ExpressionBuilder::is_one_plus_exp(int index) const {
  const Expression::Node& sum = nodes_[index];
  return sum.kind == Kind::add && ((exact_value(sum.a) == 1 && argument_of("exp", sum.b)) ||
                                   (exact_value(sum.b) == 1 && argument_of("exp", sum.a)));
}

// Splits a short decimal literal that no double holds into two nodes: an integer, over a power of ten.
std::optional<std::pair<int, int>> ExpressionBuilder::decimal_fraction(int index) {
  if (nodes_[index].kind == Kind::negate) {
    const auto fraction = decimal_fraction(nodes_[index].a);
    if (!fraction) return std::nullopt;
    return std::pair{negate(fraction->first), fraction->second};
  }
  if (nodes_[index].kind != Kind::literal || exact_value(index)) return std::nullopt;
  const std::vector<std::string> parts = split(nodes_[index].literal, "e");
  const std::vector<std::string> digits = split(parts[0], ".");
  const auto exponent = parts.size() > 1 ? parse_integer(parts[1]) : 0;
  const auto numerator = parse_integer(join(digits, ""));
  if (!exponent || !numerator || *exponent < -22 || *exponent > 22) return std::nullopt;
  const int64_t places = static_cast<int64_t>(digits.size() > 1 ? digits[1].size() : 0) - *exponent;
  if (places < 1 || places > 22) return std::nullopt;
  const int top = literal(std::to_string(*numerator));
  return std::pair{top, literal("1e" + std::to_string(places))};
}

}  // namespace ulplab::exact
