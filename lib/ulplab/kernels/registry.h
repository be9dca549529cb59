#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ulplab/ir/builder.h"

namespace ulplab::kernels {

class Setting;
using Inputs = std::span<const ir::Value>;

inline constexpr int kMostSteps = 8;
inline constexpr int kMostTableBits = 10;

struct Parameter {
  enum class Kind { word, integer, dtype, seed, domain, number };

  std::string name;
  Kind kind = Kind::word;
  std::vector<std::string> words{};
  int least = 0;
  int most = 0;

  // "0..8", "classic|residual"
  std::string values() const;

  // The value as a kernel string spells it. Throws if the parameter cannot take it.
  std::string normalise(std::string_view value) const;
};

struct Recipe {
  std::string_view name;
  int arity;
  ir::Value (*build)(Setting&,
                     Inputs);         // takes its inputs in the compute type; the result is cast to the dtype
  std::vector<Parameter> parameters;  // in the order of a kernel string
  // Where set, method=vendor computes in the dtype if the target has this instruction for it. The 950's
  // library always computes in fp32.
  std::optional<ir::Op> vendor_instruction{};
  std::string_view function = name;  // what it computes, as an expression or a function's name
  bool has_input_sign = false;       // f(x) has the sign of x, at the zeros too
};

inline Recipe with_input_sign(Recipe recipe) {
  recipe.has_input_sign = true;
  return recipe;
}

// One for each file recipes/NAME.cpp, which defines `Recipe NAME_recipe()`. The build writes this list.
std::span<const Recipe> recipes();

// Those, and then the recipes over rows.
std::span<const Recipe> built_ins();

// The usual lists of parameters. `division` holds those of a division that follows the polynomial.
std::vector<Parameter> newton_parameters(std::vector<std::string> forms = {"residual", "classic"});
std::vector<Parameter> by_newton(std::vector<std::string> forms = {"residual", "classic"});
std::vector<Parameter> by_polynomial(const std::vector<std::string>& more_methods,
                                     const std::vector<Parameter>& division = {});

// Those parameters, and then the named ones of the lean methods, which are rows of a table in registry.cpp.
std::vector<Parameter> with_lean(std::vector<Parameter> parameters, const std::vector<std::string>& names);

}  // namespace ulplab::kernels
