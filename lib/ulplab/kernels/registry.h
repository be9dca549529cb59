#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ulplab/kernels/recipes.h"

namespace ulplab {

inline constexpr int kMostSteps = 8;
inline constexpr int kMostTableBits = 10;

struct Parameter {
  enum class Kind { word, integer, dtype, seed, domain };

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
  std::string_view function;  // what it computes, as an expression or a function's name
  int arity;
  Value (*build)(Setting&, Inputs);
  std::vector<Parameter> parameters;  // in the order of a kernel string
  // Where set, method=vendor computes in the dtype if the target has this instruction for it.
  std::optional<Op> vendor_instruction{};
};

std::span<const Recipe> recipes();

}  // namespace ulplab
