#include "ulplab/ascendc/given.h"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <functional>
#include <numeric>

#include "ulplab/ascendc/plan.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {

Given::Given(const LaunchOptions& launch) {
  for (const auto& [option, texts] :
       {std::pair{"--args", &launch.arguments}, std::pair{"--tiling", &launch.tiling},
        std::pair{"--attr", &launch.attributes}, std::pair{"--bind", &launch.bindings}}) {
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
          all_.push_back({option, "", piece});
        } else if (equals == std::string::npos && all_.size() > first) {
          all_.back().value += "," + typed;  // a list, or a path with a comma
        } else if (equals == std::string::npos || equals == 0) {
          fail("{} takes NAME=VALUE, not {}", option, in_quotes(piece));
        } else {
          const std::string name(trim(piece.substr(0, equals)));
          for (const Assignment& other : all_) {
            if (other.name == name && other.option == option)
              fail("{} gives {} twice", option, in_quotes(name));
          }
          all_.push_back({option, name, std::string(trim(piece.substr(equals + 1)))});
        }
      }
    }
  }
}

std::vector<Assignment*> Given::of(std::string_view option) {
  std::vector<Assignment*> some;
  for (Assignment& one : all_) {
    if (one.option == option) some.push_back(&one);
  }
  return some;
}

const Assignment* Given::take(std::string_view name, std::string_view option) {
  for (Assignment& one : all_) {
    if (one.name != name || name.empty() || (!option.empty() && one.option != option)) continue;
    one.used = true;
    return &one;
  }
  return nullptr;
}

void Given::require_used(std::string_view option, std::string_view kind,
                         const std::vector<std::string>& known) const {
  for (const Assignment& one : all_) {
    if (one.option != option || one.used) continue;
    if (known.empty()) fail("{} gives {}, and the operator has no {}", option, in_quotes(one.name), kind);
    fail("{}: {}", option, unknown_name(kind, one.name, known));
  }
}

std::vector<int64_t> parse_shape(std::string_view text) {
  constexpr int64_t kSampleRow = 2048;
  constexpr size_t kMostDimensions = 8;
  std::vector<int64_t> shape;
  for (const std::string& piece : split(lower_case(text), "x")) {
    const int64_t size = parse_integer(piece).value_or(0);
    if (size < 1 || size > kLongestLaunch / elements_in(shape) || shape.size() == kMostDimensions)
      fail("--length takes 1 to {} elements, as a number or as a shape such as 8x2048, not {}",
           with_commas(kLongestLaunch), in_quotes(text));
    shape.push_back(size);
  }
  if (shape.size() == 1 && shape[0] % kSampleRow == 0) return {shape[0] / kSampleRow, kSampleRow};
  return shape;
}

int64_t elements_in(const std::vector<int64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase(letters, '_');
  return letters;
}

bool names_the_length(std::string_view name, bool surely) {
  std::string letters = letters_of(name);
  const bool total = letters.starts_with("total");
  if (total) letters.erase(0, std::string_view("total").size());
  const std::initializer_list<std::string_view> words = {
      "length",    "len",        "size",     "num",          "count",
      "n",         "numel",      "elements", "elems",        "numelements",
      "nelements", "elementnum", "elemnum",  "elementcount", "datanum"};
  return (total && letters.empty()) || ((total || !surely) && std::ranges::count(words, letters) > 0);
}

}  // namespace ulplab::ascendc
