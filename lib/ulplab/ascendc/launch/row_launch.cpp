#include "ulplab/ascendc/launch/row_launch.h"

#include <algorithm>
#include <span>

#include "ulplab/ascendc/launch/given.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

bool mentions_any(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

bool is_statistic(std::string_view name) { return mentions_any(name, {"mean", "rstd", "var"}); }

}  // namespace

bool names_eps(std::string_view name) { return is_one_of(letters_of(name), {"eps", "epsilon"}); }

std::optional<Affine> affine_named(std::string_view name) {
  if (mentions_any(name, {"gamma", "weight", "scale"}) || is_one_of(letters_of(name), {"g", "w"}))
    return Affine::gamma;
  if (mentions_any(name, {"beta", "bias", "offset"}) || is_one_of(letters_of(name), {"b"}))
    return Affine::beta;
  return std::nullopt;
}

std::string eps_of(const score::LaunchOptions& launch) { return launch.eps.value_or("1e-5"); }

score::LaunchOptions with_row_defaults(score::LaunchOptions launch, const FunctionForm& form,
                                       const EntryPoint& entry, const Host& host) {
  Given given(launch);
  std::vector<std::string> tensors;
  std::vector<std::string> statistics;
  std::vector<std::string> affine;  // those that would be swept if they were not bound
  int64_t unbound = 0;
  const auto bind = [&](const std::string& name) {
    launch.bindings.push_back(name + (affine_named(name) == Affine::gamma ? "=1" : "=0"));
  };
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const std::string& name = entry.parameters[i].name;
    if (!entry.parameters[i].pointer || mentions_any(name, {"workspace", "tiling"})) continue;
    const bool has_port = i < host.inputs.size();
    const bool bound =
        given.take(name, "") != nullptr || (has_port && given.take(host.inputs[i].name, "") != nullptr);
    (is_statistic(name) ? statistics : tensors).push_back(name);
    const bool is_optional = has_port && host.inputs[i].optional;
    if (bound || (!has_port && !host.outputs.empty())) continue;
    if (letters_of(name) == "normalizedshape") {
      launch.bindings.push_back(fmt::format("{}={}", name, launch.row.value()));
    } else if (affine_named(name) && (is_optional || (form.is_norm && form.arity == 1))) {
      bind(name);
    } else if (!is_optional && !is_statistic(name)) {
      ++unbound;
      if (affine_named(name)) affine.push_back(name);
    }
  }
  // A function that has one value a row may itself be the mean or the variance.
  const bool has_output = std::ssize(tensors) > (form.one_output ? form.arity : 0);
  if (host.outputs.empty() && has_output) {
    --unbound;
    if (launch.arguments.empty()) std::erase(affine, tensors.back());
  }
  for (const std::string& name :
       std::span(affine).last(std::clamp<int64_t>(unbound - form.arity, 0, std::ssize(affine))))
    bind(name);
  if (launch.arguments.empty() && !statistics.empty() && has_output && host.outputs.empty()) {
    for (const std::string& name : statistics) launch.arguments.push_back(name + "=unscored");
    launch.arguments.push_back(tensors.back() + "=output");
  }
  const auto result =
      std::ranges::find_if(host.outputs, [](const Port& port) { return !is_statistic(port.name); });
  if (launch.arguments.empty() && !form.one_output && result != host.outputs.begin() &&
      result != host.outputs.end())
    launch.arguments.push_back(result->name + "=output");
  for (const Attribute& attribute : host.tiles ? host.attributes : std::vector<Attribute>()) {
    if (names_eps(attribute.name) && given.take(attribute.name, "attr") == nullptr)
      launch.attributes.push_back(attribute.name + "=" + eps_of(launch));
    const bool is_axis = is_one_of(letters_of(attribute.name),
                                   {"dim", "dims", "axis", "axes", "beginnormaxis", "beginparamsaxis"});
    if (is_axis && attribute.default_value != "-1" && given.take(attribute.name, "attr") == nullptr)
      launch.attributes.push_back(attribute.name + "=-1");
    if (letters_of(attribute.name) == "normalizedshape" && given.take(attribute.name, "attr") == nullptr)
      launch.attributes.push_back(fmt::format("{}={}", attribute.name, launch.row.value()));
  }
  return launch;
}

std::optional<std::string> row_value(std::string_view name, const score::LaunchOptions& launch,
                                     int64_t length) {
  if (!launch.row) return std::nullopt;
  if (names_eps(name)) return eps_of(launch);
  if (is_one_of(letters_of(name), {"row", "rowlength", "rowlen", "rowsize", "cols", "columns", "colnum",
                                   "numcols", "numcol", "hidden", "hiddensize", "n", "d", "h", "k"}))
    return std::to_string(*launch.row);
  if (is_one_of(letters_of(name), {"rows", "rownum", "rowcount", "numrows", "numrow", "totalrows", "m"}))
    return std::to_string(length / *launch.row);
  return std::nullopt;
}

}  // namespace ulplab::ascendc
