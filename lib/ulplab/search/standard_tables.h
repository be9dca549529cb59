#pragma once

#include <array>
#include <string>
#include <vector>

#include "ulplab/meter/measure.h"

namespace ulplab::search {

// The ULP errors for which the Newton table marks the fewest steps.
inline constexpr std::array kMarkedUlps = {1, 2};

// The fp32 inputs of a row. A much smaller sample would pass a silu that is 2.4 ULP off as within 2.
inline constexpr uint64_t kTableSample = uint64_t{1} << 22U;

// The two tables of `ulplab table`.
struct StandardTables {
  struct Row {
    meter::Result result;
    std::vector<int> fewest_for{};  // of kMarkedUlps: those that no fewer steps reach, and these do
  };

  std::vector<Row> newton;
  std::vector<Row> accuracy;          // each built-in, then its native variant
  std::vector<std::string> left_out;  // why the target cannot run some rows
};

// The rows, built but not yet swept. fp32 is sampled unless `full`.
StandardTables plan_standard_tables(const meter::KernelOptions& options, bool full, bool mpfr_only);

uint64_t work_of(const StandardTables& tables);

void measure(StandardTables& tables, const score::Execution& execution);

}  // namespace ulplab::search
