#include "ulplab/ascendc/launch/given.h"

#include <boost/algorithm/string/split.hpp>

#include "ulplab/base/error.h"

namespace ulplab::ascendc {

Given::Given(const score::LaunchOptions& launch) {
  for (const auto& [key, texts] :
       {std::pair{"args", &launch.arguments}, std::pair{"tiling", &launch.tiling},
        std::pair{"attr", &launch.attributes}, std::pair{"bind", &launch.bindings}}) {
    const bool roles = texts == &launch.arguments;
    for (const std::string& text : *texts) {
      const size_t first = all_.size();
      std::vector<std::string> pieces;
      boost::split(pieces, text, [](char c) { return c == ','; });
      for (const std::string& typed : pieces) {
        const std::string piece(trim(typed));
        const size_t equals = piece.find_first_of(roles ? "=:" : "=");
        if (piece.empty()) continue;
        if (equals == std::string::npos && roles) {
          all_.push_back({key, "", piece});
        } else if (equals == std::string::npos && all_.size() > first) {
          all_.back().value += "," + typed;  // a list, or a path with a comma
        } else if (equals == std::string::npos || equals == 0) {
          fail("{} takes NAME=VALUE, not {}", option_text(key), in_quotes(piece));
        } else {
          const std::string name(trim(piece.substr(0, equals)));
          for (const Assignment& other : all_) {
            if (other.name == name && other.key == key)
              fail("{} gives {} twice", option_text(key), in_quotes(name));
          }
          all_.push_back({key, name, std::string(trim(piece.substr(equals + 1)))});
        }
      }
    }
  }
}

std::vector<Assignment*> Given::of(std::string_view key) {
  std::vector<Assignment*> some;
  for (Assignment& one : all_) {
    if (one.key == key) some.push_back(&one);
  }
  return some;
}

const Assignment* Given::take(std::string_view name, std::string_view key) {
  for (Assignment& one : all_) {
    if (one.name != name || name.empty() || (!key.empty() && one.key != key)) continue;
    one.used = true;
    return &one;
  }
  return nullptr;
}

void Given::require_used(std::string_view key, std::string_view kind,
                         const std::vector<std::string>& known) const {
  for (const Assignment& one : all_) {
    if (one.key != key || one.used) continue;
    if (known.empty())
      fail("{} gives {}, and the operator has no {}", option_text(key), in_quotes(one.name), kind);
    fail("{}: {}", option_text(key), unknown_name(kind, one.name, known));
  }
}

}  // namespace ulplab::ascendc
