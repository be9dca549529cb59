#pragma once

#include <memory>

#include "ulplab/evolve/island.h"

namespace ulplab::evolve {

// The islands of one search. Many start, and the less promising half is dropped after each round.
class Archipelago {
 public:
  Archipelago(const Problem& problem, uint64_t seed, int threads, std::function<bool()> stopped)
      : problem_(problem), random_(seed), threads_(threads), stopped_(std::move(stopped)) {}

  void found(const Aim& aim, std::span<const Sketch> sketches);
  // Draws new programs with this much work, and founds up to `count` islands on the most promising.
  void prospect(const Aim& aim, uint64_t work, size_t count);
  // Shares the work among the islands.
  void evolve(uint64_t work);
  void keep_best(size_t count);

  // The most promising first.
  std::span<const std::unique_ptr<Island>> islands() const { return islands_; }
  // The programs with no fault on their samples, dropped islands' included, each better than all cheaper
  // ones.
  std::vector<Trial> front() const;
  uint64_t candidates() const;

 private:
  void rank();

  const Problem& problem_;
  Random random_;
  int threads_;
  std::function<bool()> stopped_;
  std::vector<std::unique_ptr<Island>> islands_;
  std::vector<Trial> dropped_front_;
  uint64_t dropped_candidates_ = 0;
};

}  // namespace ulplab::evolve
