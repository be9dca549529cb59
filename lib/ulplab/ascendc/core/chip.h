#pragma once

#include <memory>
#include <span>

#include "ulplab/ascendc/forked.h"
#include "ulplab/ascendc/outcome.h"
#include "ulplab/ascendc/plan.h"

namespace ulplab::ascendc {

// These load and run a user's code, so they belong in a Forked process.

// The layouts of the operator's tiling struct and of its arguments that are passed by value.
std::vector<Layout> describe(const std::filesystem::path& library, Guard& guard);

// What a launch finds besides its outputs and mistakes.
enum class Watch : uint8_t {
  nothing,
  timing,
  timeline,  // and every call
  history,   // and the calls that the first output comes from
};

// A compiled operator on a simulated chip.
class Chip {
 public:
  Chip(const Plan& plan, AssumedRounding rounding, bool mpfr_only, Guard& guard);
  ~Chip();

  // Inputs shorter than the launch are repeated. Local memory that was never written reads as `fill`.
  void launch(std::span<const Bits> x, std::span<const Bits> y, std::span<Bits> got,
              Watch watch = Watch::nothing, uint8_t fill = 0);

  // Whether take_outcome() would tell of a new mistake or instruction.
  bool has_news() const;

  // With the findings since the last time.
  Outcome take_outcome();

 private:
  class Running;
  std::unique_ptr<Running> core_;
};

}  // namespace ulplab::ascendc
