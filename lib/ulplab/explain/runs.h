#pragma once

#include "ulplab/exact/oracle.h"
#include "ulplab/explain/exact_machine.h"
#include "ulplab/score/verdict.h"

namespace ulplab::explain {

// A program at one input: as the target runs it, in exact arithmetic, and anywhere between.
class Runs {
 public:
  Runs(const lower::Lowered& program, const exact::Expression& function, score::Input input);

  const lower::Lowered& program() const { return program_; }
  const ExactMachine& machine() const { return machine_; }
  int size() const { return static_cast<int>(real_.size()); }

  const Run& real() const { return real_; }
  const Run& method() const { return method_; }

  // The first `count` steps as the target runs them, and the rest exact.
  Run real_until(int count) const;

  // The method, with some steps' values replaced.
  Run patched(const Patch& patch) const;

  const BigFloat& result(const Run& run) const { return run[program_.result].real; }

  // a - b in ULP of the exact function, or NaN if that is not finite.
  double ulps(const BigFloat& a, const BigFloat& b) const;
  double error(const Run& run) const { return ulps(result(run), exact_.f.lo); }

  // The fault of a run's result, once that is rounded to the dtype.
  score::Fault fault(const Run& run) const;

  // How far off the result is: its error in ULP, or infinity for a fault that no ULP can express.
  double badness(const Run& run) const;

 private:
  const lower::Lowered& program_;
  ExactMachine machine_;
  Format format_;
  exact::Exact exact_;
  Run real_;
  Run method_;
};

}  // namespace ulplab::explain
