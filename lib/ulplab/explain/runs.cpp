#include "ulplab/explain/runs.h"

namespace ulplab::explain {

Runs::Runs(const ExactMachine& machine, const exact::Expression& function, Format input_format,
           score::Input input)
    : machine_(&machine),
      input_(input),
      input_format_(input_format),
      format_(format_of(step(program().result).type)),
      exact_(decide(function, format_, exact::point_of(input_format, input))) {
  for (const Bits bits : program().trace(input)) real_.push_back(ir::Ideal::of(step(size()).type, bits));
}

Run Runs::real_until(int count, const Patch& patch) const {
  Run run = real_;
  machine_->finish(run, count, patch);
  return run;
}

std::vector<bool> Runs::live() const {
  std::vector<bool> live(size());
  live[program().result] = true;
  for (int i = size(); i-- > 0;) {
    const auto& operands = step(i).operands;
    const int dropped = step(i).op != Op::select ? -1 : real_[operands[0]].bits != 0 ? 2 : 1;
    for (int k = 0; k < 3; ++k) {
      if (live[i] && k != dropped && operands.at(k) >= 0) live[operands.at(k)] = true;
    }
  }
  return live;
}

BigFloat Runs::result(const Run& run) const {
  const ir::Ideal& value = run[program().result];
  if (format_.is_whole()) return BigFloat(format_.to_double(value.bits));
  const bool held = !format_.has_infinity && overflows(format_, value.real.odd_double());
  return held ? BigFloat(std::copysign(format_.largest(), value.real.to_double())) : value.real;
}

double Runs::ulps(const BigFloat& a, const BigFloat& b) const {
  const double ulps = ir::times_power_of_two(a - b, -format_.ulp_exponent(exact_.binade)).to_double();
  return exact_.has_error() && std::isfinite(ulps) ? ulps + 0.0 : std::numeric_limits<double>::quiet_NaN();
}

Output Runs::output(const Run& run) const {
  const Bits got = round_to(format_, result(run).odd_double());
  const double error = std::abs(ulps(BigFloat(format_.to_double(got)), exact_.f.lo));
  return {got, score::fault_of(format_, got, want()), std::isnan(error) ? -1 : error,
          !format_.same_or_both_nan(got, want())};
}

double Runs::badness(const Run& run) const {
  const score::Fault fault = output(run).fault;
  if (exact_.kind == exact::Want::Kind::truth && output(run).misrounded) return exact::kInfinity;
  if (fault != score::Fault::none && fault != score::Fault::zero) return exact::kInfinity;
  return exact_.has_error() ? std::abs(error(run)) : 0;
}

double Runs::severity(const Run& run) const {
  const Output it = output(run);
  if (exact_.kind == exact::Want::Kind::truth && it.misrounded) return gross();
  if (it.fault == score::Fault::none) return std::clamp(it.ulp, 0.0, gross());
  return it.fault == score::Fault::zero_sign ? 2 * kOrdinaryError : gross();
}

}  // namespace ulplab::explain
