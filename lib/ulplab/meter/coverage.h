#pragma once

#include "ulplab/standards/standards.h"

namespace ulplab::meter {

// Which inputs are swept, and how they are judged.
struct Coverage {
  std::vector<std::string> ranges{};  // none, or one for each input
  std::optional<uint64_t> sample{};   // 0 for the edges alone
  bool exhaustive = false;
  bool ignore_subnormals = false;
  bool at_bounds = false;
  bool mpfr_only = false;
  std::vector<score::Budget> budgets{};
  std::optional<standards::Standard> standard{};
  bool survey = false;  // also find monotonicity and the special values
  bool digest = false;
  bool profile = false;  // also find the error along the first input, which scores each output twice
  std::optional<std::string> output_range{};  // "LO:HI", which no output may leave
  std::optional<double> atol{};               // an output this close to f is excused
  // None, or for each input an array file, normal:MEAN,SD or uniform:LO,HI. Paths start from the kernel's
  // folder.
  std::vector<std::string> values{};
  std::vector<std::string> families{};  // of rows: names with commas between, or "all"
};

}  // namespace ulplab::meter
