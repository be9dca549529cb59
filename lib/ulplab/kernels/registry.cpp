#include "ulplab/kernels/registry.h"

#include <cctype>

#include "ulplab/base/error.h"
#include "ulplab/fit/remez.h"
#include "ulplab/number/value_text.h"

namespace ulplab::kernels {
namespace {

using Kind = Parameter::Kind;

std::vector<Parameter> between_common(Words methods, const std::vector<Parameter>& own,
                                      Words guards = {"on", "off"}) {
  std::vector<Parameter> all = {{"compute", Kind::dtype, type_names(float_types())},
                                {"method", Kind::word, std::move(methods)}};
  all.insert(all.end(), own.begin(), own.end());
  all.push_back({"domain", Kind::domain, {"all", "LO..HI"}});
  all.push_back({"guard", Kind::word, std::move(guards)});
  all.push_back({"convert", Kind::word, {"ieee", "chip"}});
  return all;
}

}  // namespace

std::vector<Parameter> newton_parameters(Words forms) {
  return {{"seed", Kind::seed, {"table", "magic", "IxO"}},
          {"steps", Kind::integer, {}, 0, kMostSteps},
          {"form", Kind::word, std::move(forms)}};
}

std::vector<Parameter> by_newton(Words forms) {
  forms.insert(forms.end(), {"cubic", "quartic"});
  return between_common({"newton", "native"}, newton_parameters(std::move(forms)),
                        {"on", "off", "specials", "scale"});
}

std::vector<Parameter> by_polynomial(const Words& more_methods, const std::vector<Parameter>& division) {
  Words methods = {"poly", "native"};
  methods.insert(methods.end(), more_methods.begin(), more_methods.end());
  std::vector<Parameter> own = {{"degree", Kind::integer, {}, 1, fit::kLargestDegree},
                                {"fit", Kind::word, {"remez", "taylor"}},
                                {"scheme", Kind::word, {"horner", "estrin"}}};
  if (has_item(methods, "table"))
    own.insert(own.begin(), {"table_bits", Kind::integer, {}, 1, kMostTableBits});
  own.insert(own.end(), division.begin(), division.end());
  return between_common(methods, own);
}

std::vector<Parameter> with_lean(std::vector<Parameter> parameters, const Words& names) {
  const std::vector<Parameter> lean = {{"tail", Kind::word, {"log", "rational"}},
                                       {"near_zero", Kind::word, {"poly", "rational", "off"}},
                                       {"clamp", Kind::word, {"on", "off"}},
                                       {"guard_exp", Kind::word, {"on", "off"}},
                                       {"guard_type", Kind::word, {"narrow", "wide"}}};
  for (const std::string& name : names) parameters.push_back(*find_named(lean, name));
  return parameters;
}

std::string Parameter::values() const {
  return kind == Kind::integer ? fmt::format("{}..{}", least, most) : join(words, "|");
}

std::string Parameter::normalise(std::string_view value) const {
  std::string text = lower_case(trim(value));
  if (text.empty()) fail("{} has no value; it takes {}", name, values());
  switch (kind) {
    case Kind::dtype: return std::string(name_of(parse_float_type(text)));
    case Kind::domain: return text;
    case Kind::number: parse_real(kFp32, text); return text;
    case Kind::integer: {
      const auto number = parse_integer(text);
      if (!number || *number < least || *number > most)
        fail("{} takes a whole number from {} to {}, not {}", name, least, most, in_quotes(value));
      return std::to_string(*number);
    }
    case Kind::seed:
      if (std::isdigit(static_cast<unsigned char>(text[0])) != 0) return name_of(ir::parse_table_shape(text));
      break;
    case Kind::word: break;
  }
  if (!has_item(words, text)) throw Error(unknown_name(name, value, words));
  return text;
}

}  // namespace ulplab::kernels
