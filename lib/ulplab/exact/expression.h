#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ulplab/exact/functions.h"

namespace ulplab::exact {

// An exact real function of up to four inputs. Nodes come after their operands, and the last is the result.
struct Expression {
  enum class Kind {
    input,
    literal,
    pi,
    negate,
    abs,
    add,
    multiply,
    damp,  // a product in which 0 * infinity is 0, as in the limit of x * sigmoid(x)
    divide,
    wrap,  // a less any multiple of b that keeps its sign, for a function whose period is b
    fmod,
    min,
    max,
    less,  // a comparison is 1 or 0
    less_equal,
    equal,
    // b where a is not 0, or for `unless` where it is, and otherwise -0, which changes no sum. So
    // select(c, u, v) is when(c, u) + unless(c, v), whatever the branch that is not taken holds.
    when,
    unless,
    call,
    call2,
    // An expression with any of these is a function of a whole row. Only RowReference evaluates it.
    row_sum,
    row_mean,
    row_max,
    row_eps,  // what a norm adds to the variance
  };

  struct Node {
    Kind kind = Kind::literal;
    int a = -1;  // the index of an operand; for an input, which input it is
    int b = -1;
    const RealFunction* function = nullptr;
    const RealFunction2* function2 = nullptr;
    std::string literal{};

    bool compares() const { return kind == Kind::less || kind == Kind::less_equal || kind == Kind::equal; }
    bool is_branch() const { return kind == Kind::when || kind == Kind::unless; }
    bool is_special() const { return function != nullptr && function->special != nullptr; }
    bool is_stairs() const { return function != nullptr && function->shape == Shape::stairs; }

    auto operator<=>(const Node&) const = default;
  };

  std::string text;
  int arity = 1;
  std::vector<Node> nodes;

  bool over_rows() const;
};

// Names that stand for numbers, each with its text.
using Constants = std::vector<std::pair<std::string, std::string>>;

// Reads a function's name ("sinh") or an expression ("x/(1+exp(-x))") over the named inputs.
Expression parse_expression(std::string_view text,
                            const std::vector<std::string>& inputs = {"x", "y", "z", "w"},
                            const Constants& constants = {});

// Throws if the function is one of a whole row.
void require_elementwise(const Expression& function);

// Every function that an expression may call.
std::vector<std::string> function_names();

}  // namespace ulplab::exact
