#include "support/lab.h"

#include "ulplab/base/simd.h"
// After the header that configures it.
#include <hwy/targets.h>

#include "ulplab/base/error.h"
#include "ulplab/report/reports.h"

namespace ulplab::test {

meter::KernelOptions options_for(Type dtype, std::string_view target) {
  return {dtype, std::make_shared<target::Target>(target::load_target(target))};
}

meter::Candidate candidate_of(std::string_view kernel, Type dtype, std::string_view target) {
  return request::prepare(kernel, options_for(dtype, target)).at(0);
}

meter::Candidate altered(meter::Candidate candidate, const score::Runner& alter) {
  struct Altered : score::Subject {
    Altered(score::RunnerFactory runners, score::Runner change)
        : right(std::move(runners)), alter(std::move(change)) {}
    score::Runner runner(ir::AssumedRounding /*rounding*/, bool /*mpfr_only*/) const override {
      return [run = right(), change = alter](const Columns& inputs, auto got) {
        run(inputs, got);
        change(inputs, got);
      };
    }
    score::Description description() const override { return {"an altered kernel", "use measure"}; }
    score::RunnerFactory right;
    score::Runner alter;
  };
  candidate.subject = std::make_shared<Altered>(candidate.runners(), alter);
  return candidate;
}

std::string error_from(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

void on_every_simd_target(const std::function<void()>& action) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    action();
  }
  hwy::SetSupportedTargetsForTest(0);
}

testing::AssertionResult stays_within(double max_ulp, const meter::Candidate& candidate,
                                      meter::Coverage coverage) {
  coverage.budgets = {{score::kUlp, max_ulp}};
  const meter::Result result = measure(candidate, coverage);
  if (result.accuracy.inputs() > 0 && result.worst().fault_count() == 0 && !result.worst().over_budget[0]) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the bound is " << max_ulp << " ULP\n"
                                     << report::report_measure({&result, 1}, {});
}

}  // namespace ulplab::test
