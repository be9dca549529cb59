#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ulplab::cli {

// An option (--dtype), or a positional argument (KERNEL), which is always required.
struct Option {
  enum class Takes { nothing, one, several };  // an option that takes several is repeated

  std::string name;
  std::string value_name;
  std::string help;
  Takes takes = Takes::one;
};

using Options = std::vector<Option>;

inline Option flag(std::string name, std::string help) {
  return {std::move(name), "", std::move(help), Option::Takes::nothing};
}

inline Options all_of(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

// The command line, parsed but not yet understood. An option that the command lacks is never given.
struct Arguments {
  std::vector<std::string> words;  // as typed, the program's name first
  std::map<std::string, std::vector<std::string>> given;

  bool has(const std::string& name) const { return given.contains(name); }
  std::vector<std::string> values(const std::string& name) const {
    return has(name) ? given.at(name) : std::vector<std::string>();
  }
  std::optional<std::string> value(const std::string& name) const {
    return has(name) ? std::optional(given.at(name).back()) : std::nullopt;
  }
};

struct Command {
  std::string name;
  std::string description;
  Options options;
  int (*run)(const Arguments&);  // returns the exit status
};

// One for each file commands/NAME.cpp, which defines `Command NAME_command()`. The build makes the list.
std::vector<Command> commands();

// Parses the command line and does what it says. Throws on bad usage.
int run_command_line(const std::vector<std::string>& words);

}  // namespace ulplab::cli
