#pragma once

#include "ulplab/report/json.h"
#include "ulplab/report/result_fields.h"

#include <algorithm>

namespace ulplab::report {

// One result as plots and experiments see it. Errors and faults are at bounds if it was swept so.
struct ResultRow {
  Type dtype = Type::fp32;
  int arity = 1;
  bool exhaustive = true;
  bool at_bounds = false;                 // and it has an assumed instruction
  std::vector<Cell> cells{};              // the fields, then the kernel's parameters
  std::vector<std::string> parameters{};  // their names
  std::array<uint64_t, score::kBucketNames.size()> distance{};
  std::optional<score::Profile> profile{};
  // Whether it has an undecided input or a fault, and whether it has a mistake, apart from the classes that
  // its JSON lists under `allow`.
  bool barred_by_faults = false;
  bool barred_by_mistakes = false;

  std::string text(std::string_view field) const;
  std::optional<double> number(std::string_view field) const;
  bool sampled() const { return !exhaustive && text("got").empty(); }
  bool has_profile() const { return profile.has_value(); }
  bool faulty() const { return number("faults") > 0 || number("undecided") > 0; }
  bool assumes() const { return text("assumed") != "none"; }
};

using Rows = std::vector<const ResultRow*>;

Rows pointers_to(std::span<const ResultRow> rows);

template <class Test>
Rows those_of(const Rows& rows, Test test) {
  Rows kept;
  std::ranges::copy_if(rows, std::back_inserter(kept), test);
  return kept;
}

// The object of `measure`, with `source`, `arity`, `rom_bits` and any `profile` added. A built-in's function
// goes by its name, however it was written.
Json json_row(const Result& result);

ResultRow row_of(const Json& json);
std::vector<ResultRow> rows_of(std::span<const Result> results);

// The rows that agree in all these fields, in the order in which each group first appears.
std::vector<Rows> grouped_by(const Rows& rows, const std::vector<std::string>& keys);

// Few fields that, with those `given`, tell the rows apart. A default that follows from another is left out.
std::vector<std::string> telling_fields(const Rows& rows, std::vector<std::string> given = {});

// "degree=3", or just "fp16" where the value speaks for itself.
std::string labelled(const std::string& field, const std::string& value);

// "exp fp16 degree=3"
std::string label_of(const ResultRow& row, const std::vector<std::string>& keys);

}  // namespace ulplab::report
