#pragma once

#include <span>

#include "ulplab/ascendc/core/chip.h"

namespace ulplab::ascendc {

// A process that launches an operator on the inputs that it is given. The plan must outlive it.
class Worker {
 public:
  explicit Worker(const Plan& plan, ir::AssumedRounding rounding = ir::AssumedRounding::nearest,
                  bool mpfr_only = false);

  // Makes as many launches as the inputs need. The outcome is empty if nothing is watched and nothing is new.
  Outcome run(const Columns& inputs, std::span<Bits> got, Watch watch = Watch::nothing, uint8_t fill = 0);

  // The most inputs that run() takes. It is a whole number of launches.
  size_t capacity() const { return capacity_; }

 private:
  // The inputs come first, and then the outputs.
  std::span<Bits> column(size_t index, size_t count) const;
  std::string serve(Chip& chip, const std::string& request) const;

  const Plan& plan_;
  size_t capacity_;
  host::Mapping shared_;
  host::Forked process_;
};

// Makes one launch with no inputs, in a process of its own.
Outcome launch_once(const Plan& plan);

// Asks the compiled operator for the layouts of its tiling struct and of the arguments passed by value.
std::vector<Layout> layouts_of(const Plan& plan);

}  // namespace ulplab::ascendc
