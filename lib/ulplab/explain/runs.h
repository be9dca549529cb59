#pragma once

#include "ulplab/exact/oracle.h"
#include "ulplab/explain/exact_machine.h"
#include "ulplab/explain/explain.h"

namespace ulplab::explain {

// A program at one input: as the target runs it, in exact arithmetic, and anywhere between.
class Runs {
 public:
  Runs(const ExactMachine& machine, const exact::Expression& function, Format input_format,
       score::Input input);

  const ExactMachine& machine() const { return *machine_; }
  const lower::Lowered& program() const { return machine_->program(); }
  const lower::Step& step(int index) const { return program().steps[index]; }
  int size() const { return static_cast<int>(real_.size()); }
  Format format() const { return format_; }  // of the result
  Format input_format() const { return input_format_; }
  score::Input input() const { return input_; }
  Bits want() const { return exact_.want; }

  const Run& real() const { return real_; }

  // The first `count` steps as the target runs them, and the rest exact but for the patch.
  Run real_until(int count, const Patch& patch = {}) const;

  // The target's run, but for the changes.
  Run changed(std::span<const Change> changes) const;

  // For each step, whether the result comes from it. The side that a select drops does not count.
  std::vector<bool> live() const;

  // Where the type has no infinity, it is held within the range, as want is.
  BigFloat result(const Run& run) const;

  // a - b in ULP of the exact function, or NaN if that is not finite.
  double ulps(const BigFloat& a, const BigFloat& b) const;
  double error(const Run& run) const { return ulps(result(run), exact_.f.lo); }

  // A run's result, rounded to its type.
  Output output(const Run& run) const;

  // How far off the result is: its error in ULP, or infinity for a fault that no ULP can express.
  double badness(const Run& run) const;

  // The error at which an output has no correct bit.
  double gross() const { return std::max(power_of_two(format_.fraction_bits()), 4 * kOrdinaryError); }

  // The error of the rounded result, up to gross(). A fault or a wrong bool is gross, except that a zero of
  // the wrong sign is only just lost.
  double severity(const Run& run) const;

 private:
  const ExactMachine* machine_;
  score::Input input_;
  Format input_format_;
  Format format_;
  exact::Exact exact_;
  Run real_;
};

}  // namespace ulplab::explain
