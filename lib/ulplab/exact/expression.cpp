#include "ulplab/exact/expression.h"

#include <algorithm>
#include <cctype>

#include "ulplab/base/error.h"
#include "ulplab/exact/expression_builder.h"
#include "ulplab/number/big_float.h"

namespace ulplab::exact {
namespace {

using Kind = Expression::Kind;

constexpr size_t kLongestExpression = 2000;  // characters
constexpr int kDeepestExpression = 64;

// A function or a constant that is defined by an expression. Only these bodies may call `damp`.
struct Definition {
  std::string_view name;
  int arity;
  std::string_view body;
};

constexpr auto kDefinitions = std::to_array<Definition>({
    {"recip", 1, "1/x"},
    {"rsqrt", 1, "1/sqrt(x)"},
    {"div", 2, "x/y"},
    {"ln", 1, "log(x)"},
    {"sigmoid", 1, "1/(1+exp(-x))"},
    {"silu", 1, "damp(x, sigmoid(x))"},
    {"gelu", 1, "damp(x, erfc(-x/sqrt(2))/2)"},
    {"gelu_tanh", 1, "damp(x, sigmoid(2*sqrt(2/pi)*(x+0.044715*x^3)))"},
    {"softplus", 1, "log(1+exp(x))"},
    {"mish", 1, "damp(x, tanh(softplus(x)))"},
    {"elu", 1, "select(x > 0, x, expm1(x))"},
    {"logsigmoid", 1, "-softplus(-x)"},
    {"logaddexp", 2, "select(abs(max(x, y)) < inf, max(x, y) + softplus(-abs(x - y)), max(x, y))"},
    {"sign", 1, "select(x < 0, -1, select(x > 0, 1, abs(x)))"},
    {"copysign", 2, "abs(x) * sign(y + 1/y)"},  // 1/y has the sign of a zero
    {"sec", 1, "1/cos(x)"},
    {"csc", 1, "1/sin(x)"},
    {"cot", 1, "1/tan(x)"},
    {"sech", 1, "1/cosh(x)"},
    {"csch", 1, "1/sinh(x)"},
    {"coth", 1, "1/tanh(x)"},
    {"softmax", 1, "exp(x-row_max(x))/row_sum(exp(x-row_max(x)))"},
    // The sum is at least 1, and RowReference keeps the digits of what it has above that.
    {"log_softmax", 1, "x-row_max(x)-log1p(row_sum(exp(x-row_max(x)))-1)"},
    {"logsumexp", 1, "row_max(x)+log1p(row_sum(exp(x-row_max(x)))-1)"},
    {"rmsnorm", 1, "x/sqrt(row_mean(x^2)+eps)"},
    // Taking the maximum away first changes no value, and leaves no large mean to cancel.
    {"layernorm", 1, "rmsnorm(x-row_max(x)-row_mean(x-row_max(x)))"},
    {"dot", 2, "row_sum(x*y)"},
    {"matmul", 2, "dot(x,y)"},
    {"e", 0, "exp(1)"},
    {"ln2", 0, "log(2)"},
    {"inf", 0, "1/0"},
    {"nan", 0, "0/0"},
});

struct Primitive {
  std::string_view name;
  int arity;
  Kind kind;
};

constexpr auto kPrimitives = std::to_array<Primitive>({
    {"abs", 1, Kind::abs},
    {"min", 2, Kind::min},
    {"max", 2, Kind::max},
    {"fmod", 2, Kind::fmod},
    {"select", 3, Kind::when},
    {"pi", 0, Kind::pi},
    {"row_sum", 1, Kind::row_sum},
    {"row_mean", 1, Kind::row_mean},
    {"row_max", 1, Kind::row_max},
    {"eps", 0, Kind::row_eps},
});

// Frameworks spell the functions of rows in many ways: layer_norm, LayerNorm, RMSNorm.
std::string usual_spelling(const std::string& name) {
  std::string letters = lower_case(name);
  std::erase(letters, '_');
  if (letters == "logsoftmax") return "log_softmax";
  return has_item(std::array{"softmax", "logsumexp", "rmsnorm", "layernorm"}, letters) ? letters : name;
}

// The number of arguments that a name takes, or -1 if it is unknown.
int arity_of(std::string_view name) {
  if (const auto* definition = find_named(kDefinitions, name)) return definition->arity;
  if (const auto* primitive = find_named(kPrimitives, name)) return primitive->arity;
  if (find_named(real_functions(), name) != nullptr) return 1;
  return find_named(real_functions2(), name) != nullptr ? 2 : -1;
}

struct Variable {
  std::string name;
  int node;
};

class Parser {
 public:
  Parser(ExpressionBuilder& builder, std::string_view text, std::vector<Variable> variables, bool definition)
      : builder_(builder), text_(text), variables_(std::move(variables)), definition_(definition) {}

  int parse() {
    const int result = comparison();
    if (peek() != '\0' || at_ < text_.size()) error("expected an operator");
    return result;
  }

 private:
  [[noreturn]] void error(const std::string& cause) const {
    fail("function {}, column {}: {}", in_quotes(text_), at_ + 1, cause);
  }

  char peek() {
    while (at_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool accept(std::string_view token) {
    peek();
    if (!std::string_view(text_).substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  std::string_view accept_comparison() {
    for (const std::string_view symbol : {"<=", ">=", "==", "!=", "<", ">"}) {
      if (accept(symbol)) return symbol;
    }
    return "";
  }

  int comparison() {
    const int left = sum();
    const std::string_view symbol = accept_comparison();
    const int result = symbol.empty() ? left : builder_.compare(symbol, left, sum());
    const char next = peek();
    if (next == '<' || next == '>' || (!symbol.empty() && (next == '=' || next == '!')))
      error("comparisons cannot be chained; write 0 < x < 1 as (0 < x) * (x < 1)");
    if (next == '=') error("write == to compare for equality");
    if (next == '&' || next == '|' || next == '?')
      error(
          "a comparison is 1 or 0, so write * for 'and', max(a, b) for 'or', and select(c, a, b) to choose");
    return result;
  }

  int sum() {
    int left = product();
    while (true) {
      if (accept("+")) {
        left = builder_.add(left, product());
      } else if (accept("-")) {
        left = builder_.add(left, builder_.negate(product()));
      } else {
        return left;
      }
    }
  }

  int product() {
    int left = signed_power();
    while (true) {
      if (accept("*")) {
        left = builder_.multiply(left, signed_power());
      } else if (accept("/")) {
        left = builder_.divide(left, signed_power());
      } else {
        return left;
      }
    }
  }

  // -x^2 is -(x^2), and 2^-x^2 is 2^(-(x^2)).
  int signed_power() {
    if (++depth_ > kDeepestExpression) error(fmt::format("nested more than {} deep", kDeepestExpression));
    int result = 0;
    if (accept("-")) {
      result = builder_.negate(signed_power());
    } else if (accept("+")) {
      result = signed_power();
    } else {
      result = atom();
      if (accept("^") || accept("**")) result = builder_.power(result, signed_power());
    }
    --depth_;
    return result;
  }

  int atom() {
    if (accept("(")) {
      const int inner = comparison();
      if (!accept(")")) error("expected ')'");
      return inner;
    }
    if (is_decimal_digit(peek()) || peek() == '.') return number();
    if (is_name_character(peek())) return name();
    error("expected a number, a name or '('");
  }

  int number() {
    const char* start = text_.c_str() + at_;
    char* stop = nullptr;
    BigFloat value;
    mpfr_strtofr(value.get(), start, &stop, 0, MPFR_RNDN);
    if (stop == start) error("expected a number");
    const std::string_view digits(start, stop);
    at_ += digits.size();
    return builder_.literal(lower_case(digits));
  }

  int name() {
    const size_t start = at_;
    while (at_ < text_.size() && is_name_character(text_[at_])) ++at_;
    std::string word = text_.substr(start, at_ - start);
    if (const Variable* variable = find_named(variables_, word); variable != nullptr && peek() != '(')
      return variable->node;
    word = usual_spelling(word);
    const int arity = definition_ && word == "damp" ? 2 : arity_of(word);
    if (arity < 0) {
      const bool called = peek() == '(' || word == trim(text_);
      at_ = start;
      error(called ? unknown_name("function", word, function_names())
                   : unknown_name("input", word, names_of(variables_)));
    }
    std::vector<int> arguments;
    if (accept("(")) {
      do {
        arguments.push_back(comparison());
      } while (accept(","));
      if (!accept(")")) error("expected ')'");
    }
    if (static_cast<int>(arguments.size()) != arity) {
      at_ = start;
      error(fmt::format("{} takes {}", word, count_text(arity, "argument")));
    }
    if (word == "select") return builder_.select(arguments[0], arguments[1], arguments[2]);
    arguments.resize(2, -1);
    return apply(word, arguments[0], arguments[1]);
  }

  int apply(const std::string& word, int a, int b) {
    if (const auto* definition = find_named(kDefinitions, word))
      return Parser(builder_, definition->body, {{"x", a}, {"y", b}}, true).parse();
    if (word == "fmod") return builder_.fmod(a, b);
    if (const auto* primitive = find_named(kPrimitives, word)) return builder_.node({primitive->kind, a, b});
    if (word == "damp") return builder_.node({Kind::damp, a, b});
    if (word == "pow") return builder_.power(a, b);
    if (const auto* function = find_named(real_functions2(), word))
      return builder_.node({Kind::call2, a, b, nullptr, function});
    return builder_.call(word, a);
  }

  ExpressionBuilder& builder_;
  std::string text_;
  std::vector<Variable> variables_;
  bool definition_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const std::vector<std::string>& inputs,
                            const Constants& constants) {
  if (text.size() > kLongestExpression) fail("the function is longer than {} characters", kLongestExpression);
  Expression expression{std::string(trim(text)), 1, {}};
  ExpressionBuilder builder;
  std::vector<Variable> variables;
  variables.reserve(inputs.size() + constants.size());
  for (const std::string& name : inputs)
    variables.push_back({name, builder.node({Kind::input, static_cast<int>(variables.size())})});
  for (const auto& [name, number] : constants)
    variables.push_back({name, Parser(builder, number, {}, false).parse()});
  if (find_named(variables, expression.text) == nullptr) expression.text = usual_spelling(expression.text);
  // A bare name such as "sinh" means that function applied to the inputs.
  std::string source(text);
  const int arity = find_named(variables, expression.text) != nullptr ? -1 : arity_of(expression.text);
  if (arity > 0 && arity <= static_cast<int>(inputs.size()))
    source = fmt::format("{}({})", expression.text, join({inputs.begin(), inputs.begin() + arity}, ", "));
  expression.nodes = builder.finish(Parser(builder, source, variables, false).parse());
  for (const Expression::Node& node : expression.nodes) {
    if (node.kind == Kind::input) expression.arity = std::max(expression.arity, node.a + 1);
  }
  if (!expression.over_rows() &&
      has_item(mapped(expression.nodes, [](const auto& n) { return n.kind; }), Kind::row_eps))
    fail("function {}: eps has a value only in a function of rows; write the number", in_quotes(text));
  return expression;
}

bool Expression::over_rows() const {
  return std::ranges::any_of(nodes, [](const Node& node) {
    return node.kind == Kind::row_sum || node.kind == Kind::row_mean || node.kind == Kind::row_max;
  });
}

void require_elementwise(const Expression& function) {
  if (function.over_rows())
    fail("{} is a function of a whole row, and this needs a function of single values",
         in_quotes(function.text));
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const auto& group : {names_of(kDefinitions), names_of(kPrimitives), names_of(real_functions()),
                            names_of(real_functions2())}) {
    std::copy_if(group.begin(), group.end(), std::back_inserter(names),
                 [](const std::string& name) { return arity_of(name) > 0; });
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace ulplab::exact
