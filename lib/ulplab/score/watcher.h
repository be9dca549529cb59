#pragma once

#include <memory>
#include <span>

#include "ulplab/score/input_set.h"

namespace ulplab::score {

// What outputs are judged against, and how.
struct Scoring {
  Type dtype = Type::fp32;
  exact::Expression function;
  bool ignore_subnormals = false;
  bool mpfr_only = false;
  std::vector<Budget> budgets{};
  std::optional<double> atol{};
};

// Finds something more in a sweep's outputs. Each part of the sweep is seen by a watcher of its own, on any
// thread, and the parts are then joined in order.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // A watcher of the same kind that has seen nothing.
  virtual std::unique_ptr<Watcher> fresh() const = 0;

  virtual void see(const Chunk& chunk, std::span<const Bits> got) = 0;

  // Takes in a watcher that fresh() made, and that saw the inputs after this one's.
  virtual void append(const Watcher& next) = 0;
};

}  // namespace ulplab::score
