#include "ulplab/search/overview.h"

#include "ulplab/search/standard_tables.h"

namespace ulplab::search {
namespace {

// No wider type can hide the roundings of fp32, so it gets a larger budget.
constexpr std::array<std::pair<Type, double>, 3> kOverviewBudgets = {
    {{Type::fp16, 1}, {Type::bf16, 1}, {Type::fp32, 2}}};

}  // namespace

Overview overview_of(const meter::KernelOptions& options, bool full, bool mpfr_only,
                     const SearchExecution& execution) {
  const auto add = [&](std::vector<Overview::Cell>& cells, const std::string& function, const char* fixed) {
    for (const auto& [dtype, max_ulp] : kOverviewBudgets) {
      Constraints constraints{{.mpfr_only = mpfr_only, .budgets = {{score::kUlp, max_ulp}}}};
      if (dtype == Type::fp32 && !full) constraints.coverage.sample = kTableSample;
      meter::KernelOptions typed = options;
      typed.dtype = dtype;
      Overview::Cell& cell = cells.emplace_back(
          Overview::Cell{function, dtype, max_ulp, constraints.coverage.sample.has_value()});
      try {
        cell.best = cheapest_within(function + fixed, typed, constraints, execution);
      } catch (const Error& error) {
        // The kernel strings are ours, so the cause lies in the target.
        cell.refusal = error.what();
      }
    }
  };
  Overview overview{options};
  for (const char* function : {"recip", "rsqrt"})
    add(overview.steps, function, ":compute=fp32,method=newton,seed=table,form=residual,guard=on");
  for (const char* function :
       {"recip", "rsqrt", "sqrt", "exp", "log", "sinh", "tanh", "sigmoid", "silu", "gelu"})
    add(overview.cheapest, function, "");
  return overview;
}

}  // namespace ulplab::search
