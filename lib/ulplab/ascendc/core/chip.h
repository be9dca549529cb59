#pragma once

#include <memory>
#include <span>

#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/core/plan.h"
#include "ulplab/host/forked.h"
#include "ulplab/number/operands.h"

namespace ulplab::ascendc {

// What a launch records besides its outputs and mistakes.
enum class Watch : uint8_t {
  nothing,
  timing,
  timeline,  // the timing, and every call
  history,   // the timing, and the calls that the first output comes from
  row,       // the calls up to the last that writes the outputs of the first row
  elements,  // what a Follower finds
};

// A compiled operator on a simulated chip.
class Chip {
 public:
  virtual ~Chip() = default;

  // Inputs shorter than the launch are repeated. Local memory that was never written reads as `fill`.
  virtual void launch(const Columns& inputs, std::span<Bits> got, Watch watch, uint8_t fill) = 0;

  // Whether take_outcome() would report a new mistake or instruction.
  virtual bool has_news() const = 0;

  // The outcome has only the findings since the last call.
  virtual Outcome take_outcome() = 0;
};

// These two load and run a user's code, so call them only in a Forked process.
std::unique_ptr<Chip> load_chip(const Plan& plan, ir::AssumedRounding rounding, bool mpfr_only,
                                host::Guard& guard);
std::vector<Layout> load_layouts(const Plan& plan, host::Guard& guard);

}  // namespace ulplab::ascendc
