#pragma once

#include <optional>
#include <span>

#include "ulplab/ascendc/core/chip.h"

namespace ulplab::ascendc {

// A process that launches an operator on the inputs that it is given. The plan must outlive it.
class Worker {
 public:
  Worker(const Plan& plan, AssumedRounding rounding, bool mpfr_only);

  // As many launches as the inputs need. The outcome is empty if nothing is watched and nothing is new.
  Outcome run(std::span<const Bits> x, std::span<const Bits> y, std::span<Bits> got,
              Watch watch = Watch::nothing, uint8_t fill = 0);

  // The most inputs that run() takes: whole launches.
  size_t capacity() const { return capacity_; }

 private:
  struct Order;

  std::span<Bits> column(size_t index, size_t count) const;
  std::string serve(Chip& chip, const Order& order) const;

  const Plan& plan_;
  size_t capacity_;
  Mapping shared_;
  Forked process_;
};

}  // namespace ulplab::ascendc
