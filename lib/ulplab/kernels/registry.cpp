#include "ulplab/kernels/registry.h"

#include <algorithm>
#include <cctype>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/fit/remez.h"

namespace ulplab {
namespace {

using Kind = Parameter::Kind;
using Words = std::vector<std::string>;

std::vector<Parameter> between_common(Words methods, const std::vector<Parameter>& own) {
  std::vector<Parameter> all = {{"compute", Kind::dtype, {"fp16", "bf16", "fp32"}},
                                {"method", Kind::word, std::move(methods)}};
  all.insert(all.end(), own.begin(), own.end());
  all.push_back({"domain", Kind::domain, {"all", "LO..HI"}});
  all.push_back({"guard", Kind::word, {"on", "off"}});
  return all;
}

std::vector<Parameter> newton_parameters(Words forms = {"residual", "classic"}) {
  return {{"seed", Kind::seed, {"table", "magic", "IxO"}},
          {"steps", Kind::integer, {}, 0, kMostSteps},
          {"form", Kind::word, std::move(forms)}};
}

std::vector<Parameter> by_newton(const std::vector<Parameter>& own = newton_parameters()) {
  return between_common({"newton", "native"}, own);
}

// `division` is the parameters of a division that follows the polynomial.
std::vector<Parameter> by_polynomial(const Words& more_methods, const std::vector<Parameter>& division = {}) {
  Words methods = {"poly", "native"};
  methods.insert(methods.end(), more_methods.begin(), more_methods.end());
  std::vector<Parameter> own = {{"degree", Kind::integer, {}, 1, kLargestDegree},
                                {"fit", Kind::word, {"remez", "taylor"}},
                                {"scheme", Kind::word, {"horner", "estrin"}}};
  if (std::ranges::count(methods, "table") > 0)
    own.insert(own.begin(), {"table_bits", Kind::integer, {}, 1, kMostTableBits});
  own.insert(own.end(), division.begin(), division.end());
  return between_common(methods, own);
}

}  // namespace

std::span<const Recipe> recipes() {
  static const std::vector<Recipe> all = {
      {"recip", "recip", 1, recip_recipe, by_newton()},
      {"rsqrt", "rsqrt", 1, rsqrt_recipe, by_newton()},
      {"sqrt", "sqrt", 1, sqrt_recipe, by_newton(newton_parameters({"heron", "residual", "classic"}))},
      {"div", "div", 2, div_recipe, by_newton()},
      {"exp", "exp", 1, exp_recipe, by_polynomial({"table", "linear"})},
      {"log", "log", 1, log_recipe, by_polynomial({"table", "linear"})},
      {"sinh", "sinh", 1, sinh_recipe, by_polynomial({"vendor"})},
      {"exp2", "exp2", 1, exp2_recipe, by_polynomial({"table", "linear"})},
      {"expm1", "expm1", 1, expm1_recipe, by_polynomial({"table", "linear"})},
      {"log2", "log2", 1, log2_recipe, by_polynomial({"table", "linear", "vendor"}), Op::ln},
      {"cosh", "cosh", 1, cosh_recipe, by_polynomial({"vendor"})},
      {"tanh", "tanh", 1, tanh_recipe, by_polynomial({"table", "linear", "vendor"}, newton_parameters())},
      {"sigmoid", "sigmoid", 1, sigmoid_recipe,
       by_polynomial({"table", "linear", "vendor"}, newton_parameters()), Op::exp},
      {"silu", "silu", 1, silu_recipe, by_polynomial({"table", "linear"}, newton_parameters())},
      {"erf", "erf", 1, erf_recipe, by_polynomial({"table", "linear"})},
      {"gelu", "gelu", 1, gelu_recipe, by_polynomial({"table", "linear", "tanh"}, newton_parameters())},
  };
  return all;
}

std::string Parameter::values() const {
  return kind == Kind::integer ? fmt::format("{}..{}", least, most) : join(words, "|");
}

std::string Parameter::normalise(std::string_view value) const {
  std::string text = lower_case(trim(value));
  if (text.empty()) fail("{} has no value; it takes {}", name, values());
  switch (kind) {
    case Kind::dtype: return std::string(name_of(parse_dtype(text)));
    case Kind::domain: return text;
    case Kind::integer: {
      const auto number = parse_integer(text);
      if (!number || *number < least || *number > most) {
        fail("{} takes a whole number from {} to {}, not {}", name, least, most, in_quotes(value));
      }
      return std::to_string(*number);
    }
    case Kind::seed:
      if (std::isdigit(static_cast<unsigned char>(text[0])) != 0) return name_of(parse_table_shape(text));
      break;
    case Kind::word: break;
  }
  if (std::ranges::count(words, text) == 0) throw Error(unknown_name(name, value, words));
  return text;
}

}  // namespace ulplab
