#include "ulplab/experiment/keys.h"

#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/request/launch_keys.h"

namespace ulplab {
namespace {

const std::vector<std::string> kSweepKeys = {
    "kernel", "against",  "search",     "input",  "got",        "dtype",
    "target", "function", "range",      "sample", "exhaustive", "ignore_subnormals",
    "ftz",    "saturate", "at_bounds",  "tile",   "standard",   "tiling",
    "blocks", "length",   "tiling_key", "attr",   "args",       "bind",
    "define", "include",  "row",        "eps"};

}  // namespace

Keys::Keys(const toml::table& table, std::vector<std::string> own, const Keys* outer)
    : table_(table), own_(std::move(own)), outer_(outer) {
  std::vector<std::string> known = own_;
  known.insert(known.end(), kSweepKeys.begin(), kSweepKeys.end());
  check_keys(table, "key", known);
  read_launch(table);
}

const toml::node* Keys::find(std::string_view key) const {
  const toml::node* node = table_.get(key);
  if (node != nullptr || outer_ == nullptr || std::ranges::count(own_, key) > 0) return node;
  return outer_->find(key);
}

bool Keys::is_outside(std::string_view key, std::string_view other) const {
  if (table_.contains(key) || outer_ == nullptr) return false;
  return table_.contains(other) ? has(key) : outer_->is_outside(key, other);
}

const toml::node& Keys::place(std::string_view key) const { return has(key) ? *find(key) : table_; }

const toml::node& Keys::place(std::string_view key, std::string_view text) const {
  const toml::node* found = &place(key);
  const toml::array* items = found->as_array();
  if (items == nullptr) return *found;
  // Of the items that hold it, the shortest is the one that is no more than it.
  size_t shortest = std::string::npos;
  for (const toml::node& item : *items) {
    const std::string whole = item.value_or("");
    if (whole.size() >= shortest || whole.find(text) == std::string::npos) continue;
    shortest = whole.size();
    found = &item;
  }
  return *found;
}

LaunchOptions Keys::launch() const {
  toml::table all;
  for (const std::string& key : kSweepKeys) {
    if (const toml::node* node = find(key)) node->visit([&](const auto& value) { all.insert(key, value); });
  }
  return read_launch(all);
}

bool Keys::launches() const { return read_launch(table_) != LaunchOptions(); }

bool Keys::flag(std::string_view key) const { return has(key) && as_bool(place(key), key); }

std::optional<std::string> Keys::text(std::string_view key) const {
  return has(key) ? std::optional(as_string(place(key), key)) : std::nullopt;
}

std::vector<std::string> Keys::list(std::string_view key) const {
  if (!has(key)) return {};
  const toml::array* array = place(key).as_array();
  if (key == "range" && array != nullptr && !array->empty() && array->front().is_number())
    fail_at(place(key), "a range is a string with its two ends, as in range = \"1:2\"");
  std::vector<std::string> items = as_strings(place(key), key);
  if (items.empty() && key != "per")
    fail_at(place(key), fmt::format("{} is an empty list; fill it or leave it out", key));
  return items;
}

std::vector<const toml::table*> Keys::tables(std::string_view key) const {
  std::vector<const toml::table*> found;
  if (!has(key)) return found;
  if (!place(key).is_array_of_tables()) {
    fail_at(place(key),
            key == "question"
                ? "each question starts with [[question]], in double brackets"
                : fmt::format("{0} must be a list of tables, as in {0} = [{{ kernel = \"exp\" }}]", key));
  }
  for (const toml::node& node : *place(key).as_array()) found.push_back(node.as_table());
  return found;
}

}  // namespace ulplab
