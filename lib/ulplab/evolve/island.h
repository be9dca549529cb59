#pragma once

#include <map>
#include <set>

#include "ulplab/evolve/editor.h"

namespace ulplab::evolve {

// What an island works toward.
struct Aim {
  // With this set, the island lowers the error within `most_cycles`. Otherwise it lowers the cycles within
  // the budget.
  bool accuracy = false;
  bool constants_only = false;
  int most_cycles = 1 << 30;
  int most_assumed = 6;  // each doubles the sweeps that verify a kernel
};

// A family of programs that evolves on its own, with its own random numbers and its own sample. So what it
// finds does not depend on the threads.
//
// For each level of cost it keeps the best program, and a *wanderer* that may be somewhat worse, which lets
// it cross from one form of a formula to another. A program that passes the sample is run on the whole pool,
// and the worst input there joins the sample.
class Island {
 public:
  Island(const Problem& problem, const Aim& aim, uint64_t seed);

  // Fits a sketch, and keeps it if it has a place.
  void settle(const Sketch& sketch);
  // Draws new programs and grows their series. Returns the most promising stage of each.
  std::vector<Trial> prospect(uint64_t amount, const std::function<bool()>& stopped);
  // Edits programs until it has done this much more work, or `stopped` says so.
  void evolve(uint64_t amount, const std::function<bool()>& stopped);

  // An estimate of the cycles that the trial will cost once it is right. Lower is better.
  double promise(const Trial& trial) const;
  double promise() const;

  // The best program that has passed the pool, if any.
  const Trial* champion() const { return champions_.empty() ? nullptr : &champions_.back(); }
  // The champion has failed a real run at this point, or for another reason if there is none.
  void refute(const std::optional<Point>& point);
  // Adds a point to the sample.
  void learn(const Point& point);
  // Gives the champion's constants as few digits as they need.
  std::optional<Sketch> shortened();

  // For each level of cost, the most accurate program that has no fault on the sample.
  std::vector<Trial> front() const;
  std::vector<Trial> elites() const;

  uint64_t work() { return tuner_.run().work + editor_.work() + second_editor_.work(); }
  uint64_t candidates() const { return candidates_; }

 private:
  struct Level {
    Trial best, wanderer;
    Trial faultless, unguarded;  // the most accurate with no fault, and with a few
  };

  std::optional<Trial> tried(Sketch sketch, int steps);
  void keep(Trial trial);
  std::optional<Trial> grown(const Trial& trial);
  void challenge(Trial trial);
  void aim_below_champion(double stride);
  bool passes_pool(Trial& trial, int attempts);
  double worst_in_pool(const Sketch& sketch, double enough, std::pair<const Sample*, size_t>& where);
  size_t free_place();
  void score_again();
  const Trial& parent();
  Sketch shaken(Sketch sketch);
  Sketch cheapened(Sketch sketch);
  int ceiling() const;

  const Problem& problem_;
  Aim aim_;
  Random random_;
  Sample sample_;
  Standard standard_;
  Tuner tuner_;
  Editor editor_, second_editor_;
  std::map<int, Level> levels_;
  std::vector<Trial> champions_;  // each better than the one before; score.worst is that on the pool
  std::set<uint64_t> refuted_;    // shapes whose failure the evaluator cannot see
  std::array<uint64_t, 4096> seen_{};
  double doubt_ = 1;     // a near miss that stays one is worth less and less
  double stride_ = 0.3;  // the share by which the next champion must be more accurate
  int ceiling_ = 1 << 30;
  uint64_t candidates_ = 0;
};

}  // namespace ulplab::evolve
