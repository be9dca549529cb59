#include "ulplab/search/standard_tables.h"

#include "ulplab/request/prepare.h"

namespace ulplab::search {
namespace {

constexpr int kLastStep = 3;

}  // namespace

StandardTables plan_standard_tables(const meter::KernelOptions& options, bool full, bool mpfr_only) {
  StandardTables tables;
  const auto add = [&](std::vector<StandardTables::Row>& rows, const std::string& kernel, Type dtype,
                       meter::Coverage coverage) {
    meter::KernelOptions row_options = options;
    row_options.dtype = dtype;
    if (!full && dtype == Type::fp32) coverage.sample = kTableSample;
    coverage.mpfr_only = mpfr_only;
    try {
      for (meter::Candidate& candidate : request::prepare(kernel, row_options))
        rows.push_back({{std::move(candidate), coverage, true, {}}});
    } catch (const lower::Unsupported& error) {
      add_new(tables.left_out, error.what());
    }
  };
  meter::Coverage marked;
  for (const int ulps : kMarkedUlps) marked.budgets.push_back({score::kUlp, static_cast<double>(ulps)});
  for (const char* function : {"recip", "rsqrt"}) {
    for (const auto& [dtype, compute] :
         {std::pair{Type::fp16, Type::fp16}, std::pair{Type::fp16, Type::fp32},
          std::pair{Type::bf16, Type::fp32}, std::pair{Type::fp32, Type::fp32}}) {
      add(tables.newton, fmt::format("{}:compute={},steps=0..{}", function, name_of(compute), kLastStep),
          dtype, marked);
    }
  }
  for (const char* function : {"recip", "rsqrt", "sqrt", "exp", "log", "sinh"}) {
    for (const Type dtype : {Type::fp16, Type::bf16, Type::fp32}) {
      add(tables.accuracy, function, dtype, {});
      add(tables.accuracy, fmt::format("{}:method=native", function), dtype, {});
    }
  }
  return tables;
}

uint64_t work_of(const StandardTables& tables) {
  uint64_t work = 0;
  for (const auto* rows : {&tables.newton, &tables.accuracy}) {
    for (const StandardTables::Row& row : *rows) work += work_of(row.result.candidate, row.result.coverage);
  }
  return work;
}

void measure(StandardTables& tables, const score::Execution& execution) {
  for (auto* rows : {&tables.newton, &tables.accuracy}) {
    for (StandardTables::Row& row : *rows)
      row.result = measure(row.result.candidate, row.result.coverage, execution);
  }
  std::array<bool, kMarkedUlps.size()> reached{};
  for (StandardTables::Row& row : tables.newton) {
    if (row.result.candidate.kernel.parameter("steps") == "0") reached = {};
    const score::Accuracy& accuracy = row.result.accuracy;
    for (size_t i = 0; i < kMarkedUlps.size(); ++i) {
      if (reached.at(i) || accuracy.over_budget[i] || accuracy.fault_count() > 0) continue;
      reached.at(i) = true;
      row.fewest_for.push_back(kMarkedUlps.at(i));
    }
  }
}

}  // namespace ulplab::search
