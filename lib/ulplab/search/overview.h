#pragma once

#include "ulplab/search/choose.h"

namespace ulplab::search {

// The two questions that most people come with, each answered for every function and dtype by a search.
struct Overview {
  struct Cell {
    std::string function;
    Type dtype = Type::fp32;
    double max_ulp = 0;  // the budget
    bool sampled = false;
    std::optional<meter::Result> best{};  // empty if nothing meets it
    std::string refusal{};                // why the target cannot run the function in this dtype
  };

  meter::KernelOptions options;
  std::vector<Cell> steps{};     // the fewest Newton steps from the chip's table, computed in fp32
  std::vector<Cell> cheapest{};  // the cheapest built-in variant
};

// fp32 is sampled unless `full`.
Overview overview_of(const meter::KernelOptions& options, bool full, bool mpfr_only,
                     const SearchExecution& execution);

}  // namespace ulplab::search
