#pragma once

#include <functional>

#include "ulplab/score/scorer.h"
#include "ulplab/score/subject.h"

namespace ulplab {

inline constexpr int kMostThreads = 256;

struct Execution {
  int threads = 0;  // 0 for every core
  // Told the number of inputs in each chunk as it is done, by one thread at a time. It may throw to stop.
  std::function<void(uint64_t)> progress{};
};

// Finds something more in a sweep's outputs. Each part of the sweep is seen by a watcher of its own, on any
// thread, and the parts are then joined in order.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // A watcher of the same kind that has seen nothing.
  virtual std::unique_ptr<Watcher> fresh() const = 0;

  virtual void see(const Chunk& chunk, std::span<const Bits> got) = 0;

  // Takes in one that fresh() made, and that saw the inputs after this one's.
  virtual void append(const Watcher& next) = 0;
};

// Runs the subject on every input of the set, and scores it. The result does not depend on `execution`.
// `launch` is the number of inputs that the subject computes at once, however few it is given.
Accuracy sweep(const Subject& subject, const InputSet& inputs, const Scoring& scoring,
               const Execution& execution = {}, std::span<Watcher* const> watchers = {}, size_t launch = 1);

}  // namespace ulplab
