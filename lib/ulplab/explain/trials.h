#pragma once

#include "ulplab/explain/runs.h"

namespace ulplab::explain {

// Whether an error has gone: it has fallen this many times, or by half to an ordinary size.
constexpr bool has_gone(double before, double after, double times) {
  return after <= std::max(std::min(kOrdinaryError, before / 2), before / times);
}

// Runs experiments on a program: at the input that is explained, and at others that test a cause.
class Trials {
 public:
  Trials(const meter::Candidate& candidate, ir::AssumedRounding rounding, const Runs& here,
         std::span<const score::Axis> swept);

  const Runs& here() const { return here_; }

  // Whether a cause must hold for the neighbours too.
  bool is_swept() const { return is_swept_; }

  // The nearest inputs on both sides. A zero, an infinity and a NaN have none.
  std::span<const Runs> neighbours() const { return neighbours_; }

  // Inputs far from this one, and then some that come nearer and nearer to it.
  std::span<const Runs> far() const { return far_; }
  std::span<const Runs> near() const { return near_; }

  // Whether the changes make the error fall this many times. With `nearby`, they must also mend as many of
  // the neighbours that are lost in the same way as they leave lost or spoil.
  bool mends(std::span<const Change> changes, double times, bool nearby) const;

  Experiment experiment(std::vector<Change> changes, bool confirms) const;

 private:
  const Runs& here_;
  bool is_swept_;
  std::vector<Runs> neighbours_;
  std::vector<Runs> far_;
  std::vector<Runs> near_;
};

}  // namespace ulplab::explain
