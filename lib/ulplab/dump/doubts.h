#pragma once

#include "ulplab/base/text.h"

namespace ulplab::dump {

// What may be wrong in the reading of a text file, although every cell is a value.
struct Doubts {
  Words warnings{};  // each is to follow the file's name
  bool too_few_digits = false;
  // Where the first line of values may be a header, such as the 0 that pandas writes: its place and its text.
  std::string header{};
  bool header_stands_out = false;  // no other value is written as an integer
};

}  // namespace ulplab::dump
