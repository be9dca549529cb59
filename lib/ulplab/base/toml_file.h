#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <vector>

namespace ulplab::inline base {

// Reading TOML with errors that give file, line and column.

// Parses the text and checks that its `schema`, if any, is one this version reads.
toml::table parse_toml(std::string_view text, const std::string& file);

[[noreturn]] void fail_at(const toml::source_region& place, std::string_view cause);
[[noreturn]] inline void fail_at(const toml::node& node, std::string_view cause) {
  fail_at(node.source(), cause);
}

// Runs `read`, and prefixes any error that it throws with the node's file, line and column.
template <class Read>
auto at_node(const toml::node& node, Read read) {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    fail_at(node, error.what());
  }
}

void check_keys(const toml::table& table, std::string_view kind, const std::vector<std::string>& known);

// Each of these throws an error that names `key` if the node has another type.
const toml::table& as_table(const toml::node& node, std::string_view key);
std::string as_string(const toml::node& node, std::string_view key);
bool as_bool(const toml::node& node, std::string_view key);
double as_number(const toml::node& node, std::string_view key, double least, double most);
int64_t as_integer(const toml::node& node, std::string_view key, int64_t least, int64_t most);

// A list of strings, or one string.
std::vector<std::string> as_strings(const toml::node& node, std::string_view key);

}  // namespace ulplab::inline base
