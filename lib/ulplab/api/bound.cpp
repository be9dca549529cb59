#include "ulplab/bound.h"

#include "ulplab/api/request.h"
#include "ulplab/base/error.h"
#include "ulplab/meter/measure.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/check_report.h"

namespace ulplab {
namespace {

template <class Kernel>
BoundVerdict verdict_on(const Kernel& kernel, double max_ulp, const Sweep& sweep) {
  request::Request request = api::request_of(sweep, {{"max_ulp", api::texts(max_ulp)}});
  BoundVerdict verdict{true, ""};
  std::vector<std::string> lines;
  for (const meter::Candidate& candidate : api::candidates_of(kernel, request)) {
    const meter::Result result = measure(candidate, request.coverage, {request.threads});
    if (result.accuracy.inputs() == 0) fail("the sweep checks nothing: every input is skipped");
    lines.push_back(fmt::format("{}: max ULP {}, faults: {}, inputs: {}", report::heading(candidate),
                                report::ulp_text(result.worst().peaks[score::kUlp].error),
                                report::faults_text(result.worst()), report::inputs_text(result)));
    for (const gate::Breach& breach : gate::breaches_of(result, request.allow)) {
      verdict.holds = false;
      lines.push_back(report::breach_text(result, breach));
    }
  }
  verdict.explanation = join(lines, "\n");
  return verdict;
}

}  // namespace

BoundVerdict check_bound(std::string_view kernel, double max_ulp, const Sweep& sweep) {
  return verdict_on(kernel, max_ulp, sweep);
}

BoundVerdict check_bound(const VectorKernel& kernel, double max_ulp, const Sweep& sweep) {
  return verdict_on(kernel, max_ulp, sweep);
}

BoundVerdict check_bound(const std::function<float(float)>& function, double max_ulp, const Sweep& sweep) {
  return verdict_on(function, max_ulp, sweep);
}

BoundVerdict check_bound(const std::function<float(float, float)>& function, double max_ulp,
                         const Sweep& sweep) {
  return verdict_on(function, max_ulp, sweep);
}

BoundVerdict check_bound(const std::function<float(float, float, float)>& function, double max_ulp,
                         const Sweep& sweep) {
  return verdict_on(function, max_ulp, sweep);
}

BoundVerdict check_bound(const std::function<float(float, float, float, float)>& function, double max_ulp,
                         const Sweep& sweep) {
  return verdict_on(function, max_ulp, sweep);
}

}  // namespace ulplab
