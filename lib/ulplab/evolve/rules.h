#pragma once

#include <map>
#include <span>
#include <string>

#include "ulplab/evolve/sketch.h"

namespace ulplab::evolve {

// A rewrite in the kernel language. rule_table.cpp explains its names.
struct RuleText {
  int weight;
  std::string_view pattern;
  std::string_view replacement;
};

std::span<const RuleText> growth_rules();
std::span<const RuleText> edit_rules();
std::span<const RuleText> phrase_rules();

// The calls in a rule that look at the sketch's values, or at the function.
enum class Helper : uint8_t { f, copysign, typical, small, high, low, pole, edge, some_constant, guard };

struct Piece {
  enum class Kind : uint8_t { number, variable, operation, helper, phrase };

  Kind kind = Kind::number;
  Op op = Op::constant;
  int index = 0;  // a variable's letter, a helper or a phrase
  double value = 0;
  std::array<int, 3> operands{-1, -1, -1};
};

struct Rule {
  int weight = 1;
  std::vector<Piece> pieces{};
  int pattern = -1;
  int replacement = -1;
};

// The tables, parsed.
struct Rules {
  std::vector<Rule> growth, edits;
  std::vector<int> edit_draws;  // each edit's position, as often as its weight
  std::map<std::string, int, std::less<>> phrase_names;
  std::vector<std::vector<Rule>> phrases;  // the ways to write each
};

const Rules& rules();

}  // namespace ulplab::evolve
