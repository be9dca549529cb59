#include "ulplab/bound.h"

#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/measure/host_function.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/check_report.h"

namespace ulplab {
namespace {

BoundVerdict verdict_on(const std::vector<Candidate>& candidates, double max_ulp, const Sweep& sweep,
                        int threads) {
  if (!(max_ulp >= 0) || std::isinf(max_ulp))
    fail("a bound of {} ULP checks nothing; give a number from 0", max_ulp);
  if (threads < 0 || threads > kMostThreads) fail("threads takes 0 to {}, not {}", kMostThreads, threads);
  Coverage coverage{sweep.range,     {},    sweep.exhaustive, sweep.ignore_subnormals,
                    sweep.at_bounds, false, {{kUlp, max_ulp}}};
  if (sweep.sample > 0) coverage.sample = sweep.sample;
  std::vector<Fault> allowed;
  for (const std::string& name : sweep.allow) allowed.push_back(parse_fault(name));
  BoundVerdict verdict{true, ""};
  std::vector<std::string> lines;
  for (const Candidate& candidate : candidates) {
    const Result result = measure(candidate, coverage, {threads});
    if (result.accuracy.inputs() == 0) fail("the sweep checks nothing: every input is skipped");
    lines.push_back(fmt::format("{}: max ULP {}, faults: {}, inputs: {}", heading(candidate),
                                ulp_text(result.worst().peaks[kUlp].error), faults_text(result.worst()),
                                inputs_text(result)));
    for (const Breach& breach : breaches_of(result, allowed)) {
      verdict.holds = false;
      lines.push_back(breach_text(result, breach));
    }
  }
  verdict.explanation = join(lines, "\n");
  return verdict;
}

template <class Function>
BoundVerdict verdict_on_host(const Function& function, int arity, double max_ulp, const Sweep& sweep) {
  if (sweep.function.empty())
    fail("say what the C++ function should compute, as in {{.function = \"sinh\"}}");
  if (sweep.ftz || sweep.saturate)
    fail("ftz and saturate are modes of the simulated unit, and a C++ function runs on the host");
  Candidate candidate{
      {"the function", {}, {}, parse_expression(sweep.function)}, {parse_dtype(sweep.dtype), nullptr}, arity};
  if (candidate.kernel.function.arity > arity)
    fail("function {} has two inputs, and the C++ function has one", in_quotes(sweep.function));
  candidate.outside = on_host(function, candidate.build.dtype);
  return verdict_on({candidate}, max_ulp, sweep, sweep.threads == 0 ? 1 : sweep.threads);
}

}  // namespace

BoundVerdict check_bound(std::string_view kernel, double max_ulp, const Sweep& sweep) {
  Build build{parse_dtype(sweep.dtype),
              std::make_shared<Target>(load_target(sweep.target)),
              {},
              {sweep.ftz, sweep.saturate}};
  if (!sweep.function.empty()) build.function = sweep.function;
  return verdict_on(prepare(kernel, build), max_ulp, sweep, sweep.threads);
}

BoundVerdict check_bound(const std::function<float(float)>& function, double max_ulp, const Sweep& sweep) {
  return verdict_on_host([&](float x, float) { return function(x); }, 1, max_ulp, sweep);
}

BoundVerdict check_bound(const std::function<float(float, float)>& function, double max_ulp,
                         const Sweep& sweep) {
  return verdict_on_host(function, 2, max_ulp, sweep);
}

}  // namespace ulplab
