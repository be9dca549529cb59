#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ulplab::language {

// Both count from 1. Zero is "not known".
struct Place {
  int line = 0;
  int column = 0;
};

// The text that a program was written as.
struct Source {
  std::string file;                                       // as the user typed it
  std::shared_ptr<const std::vector<std::string>> lines;  // which all variants of a file share
  std::vector<std::string> inputs{};                      // their names
  // For each instruction of the program: where it is written, and the name it is given, if any.
  std::vector<Place> places{};
  std::vector<std::string> names{};
  // For each constant that its type cannot hold exactly: the number that is written, to the bits of a double.
  std::map<int, double> rounded_literals{};

  // "my.ulp:4:9"
  std::string where(Place place) const;
};

}  // namespace ulplab::language
