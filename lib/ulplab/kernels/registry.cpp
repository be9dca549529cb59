#include "ulplab/kernels/registry.h"

#include <algorithm>
#include <cctype>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/fit/remez.h"

namespace ulplab {
namespace {

using Kind = Parameter::Kind;

std::vector<Parameter> between_common(std::vector<std::string> methods, const std::vector<Parameter>& own) {
  std::vector<Parameter> all = {{"compute", Kind::dtype, {"fp16", "bf16", "fp32"}},
                                {"method", Kind::word, std::move(methods)}};
  all.insert(all.end(), own.begin(), own.end());
  all.push_back({"domain", Kind::domain, {"all", "LO..HI"}});
  all.push_back({"guard", Kind::word, {"on", "off"}});
  return all;
}

std::vector<Parameter> by_newton(std::vector<std::string> forms = {"residual", "classic"}) {
  return between_common({"newton", "native"}, {{"seed", Kind::seed, {"table", "magic", "IxO"}},
                                               {"steps", Kind::integer, {}, 0, kMostSteps},
                                               {"form", Kind::word, std::move(forms)}});
}

std::vector<Parameter> by_polynomial() {
  return between_common({"poly", "native"}, {{"degree", Kind::integer, {}, 1, kLargestDegree},
                                             {"fit", Kind::word, {"remez", "taylor"}},
                                             {"scheme", Kind::word, {"horner", "estrin"}}});
}

}  // namespace

std::span<const Recipe> recipes() {
  static const std::vector<Recipe> all = {
      {"recip", "recip", 1, recip_recipe, by_newton()},
      {"rsqrt", "rsqrt", 1, rsqrt_recipe, by_newton()},
      {"sqrt", "sqrt", 1, sqrt_recipe, by_newton({"heron", "residual", "classic"})},
      {"div", "div", 2, div_recipe, by_newton()},
      {"exp", "exp", 1, exp_recipe, by_polynomial()},
      {"log", "log", 1, log_recipe, by_polynomial()},
      {"sinh", "sinh", 1, sinh_recipe, by_polynomial()},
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
