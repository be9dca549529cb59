#include "ulplab/request/launch_keys.h"

#include <fmt/format.h>

#include "ulplab/ascendc/core/plan.h"
#include "ulplab/base/text.h"

namespace ulplab {
namespace {

// A value as it would be typed in an option.
std::string typed(const toml::node& node, std::string_view key) {
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{:#}", number->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  if (!node.is_array()) return as_string(node, key);
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) items.push_back(typed(item, key));
  return join(items, ",");
}

// A string, a list of them, or a table of names and values.
std::vector<std::string> items_of(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return {};
  if (!node->is_table()) return as_strings(*node, key);
  std::vector<std::string> items;
  for (const auto& [name, value] : *node->as_table())
    items.push_back(fmt::format("{}={}", name.str(), typed(value, key)));
  return items;
}

}  // namespace

LaunchOptions read_launch(const toml::table& table) {
  LaunchOptions launch{items_of(table, "tiling"), items_of(table, "attr"),   items_of(table, "bind"),
                         items_of(table, "args"),   items_of(table, "define"), items_of(table, "include")};
  if (const toml::node* node = table.get("length")) launch.length = typed(*node, "length");
  if (const toml::node* node = table.get("blocks"))
    launch.blocks = as_integer(*node, "blocks", 1, ascendc::kMostBlocks);
  if (const toml::node* node =
          table.contains("tiling_key") ? table.get("tiling_key") : table.get("tiling-key"))
    launch.tiling_key = as_integer(*node, "tiling_key", 0, INT64_MAX);
  if (const toml::node* node = table.get("row"))
    launch.row = as_integer(*node, "row", 1, ascendc::kLongestLaunch);
  if (const toml::node* node = table.get("eps")) launch.eps = typed(*node, "eps");
  return launch;
}

}  // namespace ulplab
