#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ulplab/exact/functions.h"

namespace ulplab::exact {

// An exact real function of one or two inputs. Nodes come after their operands, and the last is the result.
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
    min,
    max,
    call,
    call2,
  };

  struct Node {
    Kind kind = Kind::literal;
    int a = -1;  // the index of an operand; for an input, which input it is
    int b = -1;
    const RealFunction* function = nullptr;
    const RealFunction2* function2 = nullptr;
    std::string literal{};

    auto operator<=>(const Node&) const = default;
  };

  std::string text;
  int arity = 1;
  std::vector<Node> nodes;
};

// Reads a function's name ("sinh") or an expression ("x/(1+exp(-x))") over the named inputs.
Expression parse_expression(std::string_view text, const std::vector<std::string>& inputs = {"x", "y"});

// Every function that an expression may call.
std::vector<std::string> function_names();

}  // namespace ulplab::exact
