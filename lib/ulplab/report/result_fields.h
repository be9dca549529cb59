#pragma once

#include "ulplab/report/json.h"

// The table of result fields. The JSON and the CSV of `measure`, and the fields that experiments and plots
// show and compare, all follow from it.

namespace ulplab::report {

// A figure of a result that can be shown, compared and plotted. docs/experiments.md lists them.
struct Field {
  enum class Kind {
    text,  // a word that the user wrote
    word,
    number,
    error,  // a number that says little of a result with faults
  };
  std::string_view name{};
  std::string_view heading{};
  Kind kind = Kind::word;

  bool is_number() const { return kind == Kind::number || kind == Kind::error; }
};

// In the order of a report's CSV.
std::span<const Field> fields();

// A parameter's heading is its name.
std::string heading_of(std::string_view field);

struct Cell {
  std::string name;
  std::string text{};  // empty where there is no value
  std::optional<double> number{};
};

// Each field of a result, from its JSON. With `at_bounds`, errors and faults are those at the bounds.
std::vector<Cell> cells_of(const Json& result, bool at_bounds);

}  // namespace ulplab::report
