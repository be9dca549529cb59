#pragma once

#include <set>
#include <string>
#include <vector>

#include "ulplab/ascendc/source/tokens.h"

namespace ulplab::ascendc {

// What __global__ is defined as.
inline constexpr std::string_view kEntryMark = "ulplab_global_";

// A parameter or a data member.
struct Variable {
  std::string name;
  std::string type;  // the last word of it: uint8_t, AddTilingData
  bool pointer = false;
  bool array = false;
  bool initialised = false;
  bool of_record = false;  // of an entry point's parameter: its type is a struct
};

struct EntryPoint {
  std::string name;
  std::string scope;  // "::" or "::ns::"
  std::vector<Variable> parameters;
  std::vector<Variable> template_parameters;  // the type of one that is a type is "typename"
  std::string file;
  int line = 0;
  size_t at = 0;  // the token of its name
};

struct Record {
  std::string name;
  std::string scope;
  std::vector<Variable> members;  // those that are public
  bool has_constructor = false;   // with parameters
};

// What a kernel file declares outside its classes and functions. It is no full parser: the compiler checks
// all that is made from it.
struct Declarations {
  std::vector<EntryPoint> entries;  // those that are defined
  std::vector<Record> records;
  std::set<std::string_view> globals;  // variables outside every namespace
  std::set<std::string_view> classes;  // that are defined, templates included
  std::set<size_t> launchers;          // where the body opens of each function that only a host could run
};

Declarations declarations_in(const std::vector<Token>& tokens);

}  // namespace ulplab::ascendc
