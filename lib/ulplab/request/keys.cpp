#include "ulplab/request/keys.h"

#include <fmt/format.h>

namespace ulplab::request {
namespace {

// A value as it would be typed on the command line.
std::string as_typed(const toml::node& node, std::string_view key) {
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{:#}", number->get());
  if (const auto* truth = node.as_boolean()) return fmt::to_string(truth->get());
  if (!node.is_array()) return as_string(node, key);
  return join(mapped(*node.as_array(), [&](const toml::node& item) { return as_typed(item, key); }), ",");
}

// A string, a list of them, or a table of names and values.
std::vector<std::string> as_assignments(const toml::node& node, std::string_view key) {
  if (node.is_number()) return {as_typed(node, key)};
  if (!node.is_table()) return as_strings(node, key);
  std::vector<std::string> items;
  for (const auto& [name, item] : *node.as_table())
    items.push_back(fmt::format("{}={}", name.str(), as_typed(item, key)));
  return items;
}

}  // namespace

Keys::Keys(const toml::table& table, Use use, std::vector<std::string> own, const Keys* outer)
    : table_(table), use_(use), own_(std::move(own)), outer_(outer) {
  std::vector<std::string> known = own_;
  known.insert(known.end(), {"kernel", "input", "got"});
  if (use == kExperimentFile) known.insert(known.end(), {"against", "search"});
  for (const Option& option : options_of(use)) known.emplace_back(option.name);
  for (const auto& [key, node] : table) {
    const std::string name = join(split(key.str(), "-"), "_");
    if (!has_item(known, name)) fail_at(key.source(), unknown_name("key", key.str(), known));
    if (!nodes_.emplace(name, &node).second) fail_at(node, fmt::format("{} is given twice", name));
  }
}

const toml::node* Keys::find(std::string_view key) const {
  if (sets(key)) return nodes_.find(key)->second;
  return outer_ == nullptr || has_item(own_, key) ? nullptr : outer_->find(key);
}

bool Keys::is_outside(std::string_view key, std::string_view other) const {
  if (sets(key) || outer_ == nullptr) return false;
  return sets(other) ? has(key) : outer_->is_outside(key, other);
}

const toml::node& Keys::place(std::string_view key) const { return has(key) ? *find(key) : table_; }

const toml::node& Keys::place(std::string_view key, std::string_view part) const {
  const toml::node* found = &place(key);
  const toml::array* items = found->as_array();
  if (items == nullptr) return *found;
  // Of the items that hold the text, the shortest is the best match.
  size_t shortest = std::string::npos;
  for (const toml::node& item : *items) {
    const std::string all = item.value_or("");
    if (all.size() >= shortest || all.find(part) == std::string::npos) continue;
    shortest = all.size();
    found = &item;
  }
  return *found;
}

bool Keys::flag(std::string_view key) const { return has(key) && as_bool(place(key), key); }

std::optional<std::string> Keys::text(std::string_view key) const {
  return has(key) ? std::optional(as_string(place(key), key)) : std::nullopt;
}

std::vector<std::string> Keys::list(std::string_view key) const {
  if (!has(key)) return {};
  std::vector<std::string> items = as_strings(place(key), key);
  if (items.empty() && key != "per" && key != "allow")
    fail_at(place(key), fmt::format("{} is an empty list; fill it or leave it out", key));
  return items;
}

std::vector<const toml::table*> Keys::tables(std::string_view key) const {
  std::vector<const toml::table*> found;
  if (!has(key)) return found;
  if (!place(key).is_array_of_tables())
    fail_at(place(key),
            key == "question"
                ? "each question starts with [[question]], in double brackets"
                : fmt::format("{0} must be a list of tables, as in {0} = [{{ kernel = \"exp\" }}]", key));
  for (const toml::node& node : *place(key).as_array()) found.push_back(node.as_table());
  return found;
}

std::vector<std::string> Keys::texts_of(const Option& option) const {
  const std::string_view key = option.name;
  if (const toml::array* array = place(key).as_array();
      option.value_name == "LO:HI" && array != nullptr && !array->empty() && array->front().is_number())
    fail_at(place(key), fmt::format("a range is a string with its two ends, as in {} = \"1:2\"", key));
  const auto whole = [&](const toml::node& node) {
    return std::to_string(as_integer(node, key, option.least, option.most));
  };
  // An experiment runs each length of a row in a list.
  if (const toml::array* array = place(key).as_array();
      key == "row" && use_ == kExperimentFile && array != nullptr && !array->empty())
    return mapped(*array, whole);
  switch (option.kind) {
    case Option::Kind::flag: return {fmt::to_string(flag(key))};
    case Option::Kind::word:
    case Option::Kind::text: return {as_string(place(key), key)};
    case Option::Kind::value: return {as_typed(place(key), key)};
    case Option::Kind::whole: return {whole(place(key))};
    case Option::Kind::limit: return {fmt::to_string(as_number(place(key), key, 0, 1e100))};
    case Option::Kind::assignments: return as_assignments(place(key), key);
    case Option::Kind::names:
    case Option::Kind::list: break;
  }
  return list(key);
}

Request Keys::request(Request defaults) const {
  // An outer table's launch options are meant for the operators among its kernels, so only our own are
  // checked.
  Request own = defaults;
  for (const Option& option : options_of(use_)) {
    if (!has(option.name)) continue;
    for (const std::string& typed : texts_of(option)) {
      at_node(place(option.name, typed), [&] { option.store(typed, defaults); });
      if (sets(option.name) && option.kind != Option::Kind::names) option.store(typed, own);
    }
  }
  std::vector<std::string> named = kernels();
  if (has("against")) named.push_back(*text("against"));
  at_node(place(), [&] { own.check_launch(named); });
  return defaults;
}

bool Keys::is_dump() const {
  const bool dump = has("input") || has("got");
  if (dump ? !has("input") || !has("got") : !has("kernel"))
    fail_at(place(),
            "this names nothing to measure; give kernel = \"...\", or both input and got for a dump");
  return dump;
}

std::vector<std::string> Keys::kernels() const {
  return has("kernel") ? list("kernel") : std::vector<std::string>{""};
}

CompareRequest Keys::dump(const std::string& kernel, const meter::KernelOptions& options,
                          const meter::Coverage& coverage) const {
  CompareRequest asked{
      {{}, dump::parse_dump_name(text("got").value(), options.folder)}, {}, options, coverage};
  for (const std::string& input : list("input"))
    asked.files.inputs.push_back(dump::parse_dump_name(input, options.folder));
  if (!kernel.empty()) asked.kernel = kernel;
  asked.coverage.at_bounds = false;
  return asked;
}

}  // namespace ulplab::request
