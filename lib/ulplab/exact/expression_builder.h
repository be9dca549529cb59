#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "ulplab/exact/expression.h"

namespace ulplab::exact {

// Builds the nodes of an expression, and shares equal ones. To keep intervals narrow, it rewrites forms that
// cancel or overflow, such as 1 + erf(u) and log(1 + exp(u)), into equivalent forms that do not.
class ExpressionBuilder {
 public:
  using Kind = Expression::Kind;

  int node(const Expression::Node& node);
  int literal(std::string_view text);
  int negate(int a);
  int add(int a, int b);
  int multiply(int a, int b);
  int divide(int a, int b);
  int power(int a, int b);
  int fmod(int a, int b);
  int compare(std::string_view symbol, int a, int b);
  int select(int condition, int a, int b);
  int call(std::string_view function, int a);

  // The nodes that `root` needs.
  std::vector<Expression::Node> finish(int root) const;

 private:
  std::optional<double> exact_value(int index) const;
  std::optional<int> argument_of(std::string_view function, int index) const;
  bool is_one_plus_exp(int index) const;
  std::optional<int> one_plus(int index);
  std::optional<int> opposite_exponentials(int a, int b) const;
  std::optional<int> quotient_of_exponentials(int a, int b);
  std::optional<std::pair<int, int>> decimal_fraction(int index);
  std::optional<std::pair<int, int>> over_pi(int index);
  std::pair<int, int> as_fraction(int index);
  int times(int a, int b);

  std::vector<Expression::Node> nodes_;
  std::map<int, std::optional<std::pair<int, int>>> over_pi_;  // a shared node is looked at once
};

}  // namespace ulplab::exact
