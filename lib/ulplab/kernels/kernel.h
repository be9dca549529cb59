#pragma once

#include <map>
#include <string>
#include <vector>

#include "ulplab/exact/expression.h"
#include "ulplab/target/target.h"

namespace ulplab::kernels {

// Both are in registry.h.
struct Parameter;
struct Recipe;

using Parameters = std::map<std::string, std::string, std::less<>>;

inline constexpr size_t kMostVariants = 1000;
inline constexpr std::string_view kDefaultEps = "1e-5";

// A program from the dtype to the result's type, and what it should compute.
struct Kernel {
  std::string source;
  std::vector<std::pair<std::string, std::string>> parameters;  // defaults included
  ir::Program program;
  exact::Expression function;
  // Whether its string leaves the guard out, the default is off, and guard=on would add instructions.
  bool drops_guard = false;

  // SOURCE:name=value,...
  std::string name() const;

  // A parameter's value, or nothing.
  std::string parameter(std::string_view wanted) const;
};

// SOURCE[:name=value,...], split. A value may still hold alternatives.
struct KernelString {
  std::string source;
  std::vector<std::pair<std::string, std::string>> parameters;
};

KernelString parse_kernel_string(std::string_view text);

// Every combination of the alternatives (steps=0..3, form=classic+residual), the last varying fastest.
std::vector<Parameters> combinations(const KernelString& kernel, const std::vector<Parameter>& known);

// A recipe with single, normalised values. Those that its method has no use for are ignored. The result is of
// `out_dtype`, or else of the dtype.
Kernel build_recipe(const Recipe& recipe, const Parameters& given, const target::Target& target, Type dtype,
                    std::optional<Type> out_dtype = {});

// The distinct kernels that a built-in's string names.
std::vector<Kernel> build_builtins(const KernelString& kernel, const target::Target& target, Type dtype,
                                   std::optional<Type> out_dtype = {});

// The built-in that does what the operation does, computed in `type`. It is lower()'s SoftwareRoutine.
ir::Program software_routine(const target::Target& target, ir::Op op, Type type);

}  // namespace ulplab::kernels
