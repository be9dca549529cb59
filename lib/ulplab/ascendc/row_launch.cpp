#include "ulplab/ascendc/row_launch.h"

#include <algorithm>

#include "ulplab/ascendc/given.h"
#include "ulplab/ascendc/plan.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

constexpr int64_t kDefaultRows = 64;

using NameList = std::initializer_list<std::string_view>;

bool mentions_any(std::string_view name, NameList words) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

bool is_named(std::string_view name, NameList words) { return std::ranges::count(words, letters_of(name)) > 0; }

}  // namespace

bool names_eps(std::string_view name) { return is_named(name, {"eps", "epsilon"}); }

std::optional<Affine> affine_named(std::string_view name) {
  if (mentions_any(name, {"gamma", "weight", "scale"}) || is_named(name, {"g", "w"})) return Affine::gamma;
  if (mentions_any(name, {"beta", "bias", "offset"}) || is_named(name, {"b"})) return Affine::beta;
  return std::nullopt;
}

std::string eps_of(const LaunchOptions& launch) { return launch.eps.value_or("1e-5"); }

std::vector<int64_t> row_shape(const LaunchOptions& launch, std::optional<int64_t> length) {
  const int64_t row = launch.row.value();
  if (!length) return {std::min(kDefaultRows, kLongestLaunch / row), row};
  if (*length % row != 0)
    fail("a launch has {} elements, which is no whole number of rows of {}; change --row or --length",
         *length, row);
  return {*length / row, row};
}

LaunchOptions with_row_defaults(LaunchOptions launch, const EntryPoint& entry, const Host* host) {
  Given given(launch);
  std::vector<std::string> tensors;
  std::vector<std::string> statistics;
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const std::string& name = entry.parameters[i].name;
    if (!entry.parameters[i].pointer || mentions_any(name, {"workspace", "tiling"})) continue;
    const bool has_port = host != nullptr && i < host->inputs.size();
    const bool bound =
        given.take(name, "") != nullptr || (has_port && given.take(host->inputs[i].name, "") != nullptr);
    if (const std::optional<Affine> part = affine_named(name); part && !bound)
      launch.bindings.push_back(name + (*part == Affine::gamma ? "=1" : "=0"));
    (mentions_any(name, {"mean", "rstd", "var"}) ? statistics : tensors).push_back(name);
  }
  if (launch.arguments.empty() && !statistics.empty() && !tensors.empty() &&
      (host == nullptr || host->outputs.empty())) {
    for (const std::string& name : statistics) launch.arguments.push_back(name + "=unscored");
    launch.arguments.push_back(tensors.back() + "=output");
  }
  for (const Attribute& attribute : host != nullptr ? host->attributes : std::vector<Attribute>()) {
    if (names_eps(attribute.name) && given.take(attribute.name, "--attr") == nullptr)
      launch.attributes.push_back(attribute.name + "=" + eps_of(launch));
  }
  return launch;
}

std::optional<std::string> row_value(std::string_view name, const LaunchOptions& launch, int64_t length) {
  if (!launch.row) return std::nullopt;
  if (names_eps(name)) return eps_of(launch);
  if (is_named(name, {"row", "rowlength", "rowlen", "rowsize", "cols", "columns", "colnum", "numcols",
                      "numcol", "hidden", "hiddensize", "n", "d", "h"}))
    return std::to_string(*launch.row);
  if (is_named(name, {"rows", "rownum", "rowcount", "numrows", "numrow", "totalrows", "m"}))
    return std::to_string(length / *launch.row);
  return std::nullopt;
}

}  // namespace ulplab::ascendc
