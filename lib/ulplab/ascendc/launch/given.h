#pragma once

#include <string>
#include <vector>

#include "ulplab/score/launch_options.h"

namespace ulplab::ascendc {

// NAME=VALUE, from one of the options.
struct Assignment {
  std::string_view key;  // of the option: "args", "tiling", "attr" or "bind"
  std::string name;      // empty for an item of args that has only a role
  std::string value;
  bool used = false;
};

// The items of the launch options, and which of them have been used.
class Given {
 public:
  // Throws on an item that is malformed or is given twice.
  explicit Given(const score::LaunchOptions& launch);

  // All the items of one option, in order.
  std::vector<Assignment*> of(std::string_view key);

  // Finds the item with this name and marks it as used. An empty key stands for any option.
  const Assignment* take(std::string_view name, std::string_view key);

  // Throws if the option has an item that nothing has used.
  void require_used(std::string_view key, std::string_view kind, const std::vector<std::string>& known) const;

 private:
  std::vector<Assignment> all_;
};

}  // namespace ulplab::ascendc
