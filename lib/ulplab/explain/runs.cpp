#include "ulplab/explain/runs.h"

namespace ulplab::explain {

Runs::Runs(const lower::Lowered& program, const exact::Expression& function, score::Input input)
    : program_(program),
      machine_(program),
      format_(format_of(program.steps[program.result].type)),
      exact_(decide(function, format_, format_.to_double(input[0]), format_.to_double(input[1]))) {
  for (const Bits bits : program.trace(input))
    real_.push_back(ir::Ideal::of(program.steps[real_.size()].type, bits));
  method_ = real_until(0);
}

Run Runs::real_until(int count) const {
  Run run = real_;
  machine_.finish(run, count);
  return run;
}

Run Runs::patched(const Patch& patch) const {
  Run run = real_;
  machine_.finish(run, 0, patch);
  return run;
}

double Runs::ulps(const BigFloat& a, const BigFloat& b) const {
  const double ulps = ir::times_power_of_two(a - b, -format_.ulp_exponent(exact_.binade)).to_double();
  return format_.is_finite(exact_.want) && std::isfinite(ulps) ? ulps + 0.0
                                                               : std::numeric_limits<double>::quiet_NaN();
}

score::Fault Runs::fault(const Run& run) const {
  return score::fault_of(format_, round_to(format_, result(run).odd_double()), exact_.want);
}

double Runs::badness(const Run& run) const {
  if (fault(run) != score::Fault::none && fault(run) != score::Fault::zero) return exact::kInfinity;
  return format_.is_finite(exact_.want) ? std::abs(error(run)) : 0;
}

}  // namespace ulplab::explain
