#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "ulplab/meter/measure.h"
#include "ulplab/request/request.h"

namespace ulplab::search {

// With budgets, the cheapest kernel that meets them all wins. With `most_cycles` alone, the most accurate
// kernel within that cost wins.
struct Constraints {
  meter::Coverage coverage;  // its budgets are the accuracy asked for; at_bounds is always taken as set
  std::optional<int64_t> most_cycles{};
  std::vector<score::Fault> allow{};  // the classes of fault that a winner may have
};

Constraints constraints_of(const request::Request& request);

// Throws unless the constraints limit an error or the cycles.
void require_budget(std::string_view command, const Constraints& constraints);

// Whether the result misses the constraints at an input that is subnormal, or whose want is, while subnormals
// are flushed and not skipped.
bool fails_by_flushing(const meter::Result& result, const Constraints& constraints);

// An input on which a variant has a fault or is over a budget.
struct Failure {
  meter::Result result;
  meter::Evaluation evaluation;
  ir::AssumedRounding rounding = ir::AssumedRounding::nearest;
  score::RowPlace place{};  // for a function of rows
};

struct Choice {
  meter::KernelOptions options;
  std::string built_in{};  // its name, if the variants are those of a built-in
  size_t variants = 0;     // the distinct programs that were tried
  bool what_if = false;    // whether any has a what-if table

  std::optional<meter::Result> best{};
  // Where there is no best: the variant that comes nearest.
  std::optional<meter::Result> closest{};
  // Where a native formula is best: the best of the other methods, or failing that the nearest.
  std::optional<meter::Result> without_native{};
  bool without_native_meets = false;
  std::optional<Failure> next_cheaper{};

  // By rising cycles, the variants that no other beats in cycles, max ULP at bounds and, with what-if tables,
  // ROM bits. It is drawn among those with no fault that is not allowed, or else with the fewest.
  std::vector<meter::Result> front{};
};

struct SearchExecution {
  int threads = 0;  // 0 for every core
  // If set, it is handed each long sweep to run, with the number of inputs in it.
  std::function<void(uint64_t, const std::function<void(const score::Execution&)>&)> run_long_sweep{};
};

// Throws on every mistake that choose() would find in the kernel string or the constraints, without
// searching.
void check_search(std::string_view kernel_string, const meter::KernelOptions& options,
                  const Constraints& constraints);

// Searches the parameters that a built-in's string leaves open, and the alternatives that any string names.
Choice choose(std::string_view kernel_string, const meter::KernelOptions& options,
              const Constraints& constraints, const SearchExecution& execution = {});

// The winner of choose() alone, for a function of single values. It is quicker, since it draws no front.
std::optional<meter::Result> cheapest_within(std::string_view kernel_string,
                                             const meter::KernelOptions& options,
                                             const Constraints& constraints,
                                             const SearchExecution& execution);

// The bits of the seed tables that the program reads, each counted once.
int64_t rom_bits(const meter::Candidate& candidate);

}  // namespace ulplab::search
