#pragma once

#include "ulplab/evolve/least_squares.h"

namespace ulplab::evolve {

// A tight sketch, and how it does on an island's sample.
struct Trial {
  Sketch sketch;
  int cycles = 0;
  Score score{};
};

// Fits the constants of sketches to one sample. It holds scratch space, so each thread needs its own.
class Tuner {
 public:
  Tuner(const Palette& palette, const Sample& sample, const Standard& standard, Random& random)
      : palette_(palette), sample_(sample), standard_(standard), random_(random) {}

  Score score(const Sketch& sketch) { return run_and_score(sketch, palette_, sample_, standard_, run_); }
  // Of the sketch that was scored last.
  Run& run() { return run_; }

  // Scores the trial, and takes up to `steps` Levenberg-Marquardt steps that pay little heed to outliers. It
  // gives up early unless the loss is on its way below `rival`.
  void fit(Trial& trial, int steps, double rival = 1e9);

  // Lowers the largest error, by Lawson's iteration. The nodes in `pinned` keep their values.
  void level(Trial& trial, std::span<const int> pinned = {});

  // Moves each constant that is compared with to where the two branches are equally good.
  void move_thresholds(Trial& trial);

 private:
  void find_constants(const Sketch& sketch, bool pins_short, std::span<const int> pinned = {});
  // Solves the normal equations. Given a sketch, it rounds each step to what its constant can take, lets the
  // others make up for that, and applies them.
  void solve(double damping, Sketch* sketch);

  const Palette& palette_;
  const Sample& sample_;
  const Standard& standard_;
  Random& random_;
  Run run_;
  Linearized problem_;
  std::vector<int> constants_;
  std::vector<double> matrix_, factor_, steps_;
};

// Where a comparison of `key` should switch, given each point's loss on either side.
struct Threshold {
  double value = 0;
  double loss = 1e9;  // summed over the points
};
Threshold best_threshold(const Row& key, const Row& below, const Row& otherwise);

}  // namespace ulplab::evolve
