#pragma once

#include <span>
#include <string_view>

#include "ulplab/ir/program.h"

namespace ulplab {

// An operator or a named operation of the kernel language.
struct Signature {
  static constexpr int kAny = -1;  // two or more

  std::string_view name;
  Op op;
  int values;
  std::string_view usage{};  // empty for an operator
  bool takes_word = false;   // a mode, a table or a type, after its value
};

// Of several for one Op, the first is its plain spelling.
std::span<const Signature> signatures();

}  // namespace ulplab
