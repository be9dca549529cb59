#pragma once

#include <functional>
#include <mutex>
#include <span>

#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/launch/planner.h"
#include "ulplab/lower/cost.h"

namespace ulplab::ascendc {

// An Ascend C operator, compiled and launched once for its cost and its mistakes.
class Operator : public std::enable_shared_from_this<Operator> {
 public:
  using Runner = std::function<void(std::span<const Bits> x, std::span<const Bits> y, std::span<Bits> got)>;

  // `warn` is given each finding's text as it is found, by one thread at a time.
  Operator(const Request& request, WarningSink warn);

  const Plan& plan() const { return plan_; }
  const Setup& setup() const { return setup_; }
  const Timing& timing() const { return timing_; }

  // The names of the inputs that are swept.
  std::vector<std::string> inputs() const;

  // The vector pipeline's, at the operator's own tile.
  lower::Cost cost() const;

  // Those of all its launches so far.
  std::vector<Finding> findings() const;
  std::vector<std::string> assumed() const;

  // A hash of all that its outputs and cycles depend on, but for the target and ulplab's own code.
  std::string fingerprint() const;

  // Starts a process of its own, as Forked does. Input i is element i % length of launch i / length, and the
  // last launch is padded with copies of its own inputs.
  Runner runner(ir::AssumedRounding rounding = ir::AssumedRounding::nearest, bool mpfr_only = false) const;

  // Whether no output is seen to depend on its position, or on other elements' inputs.
  bool is_elementwise() const;

  // Throws if one does, and no mistake explains that.
  void require_elementwise() const;

  // Every call of one launch.
  std::vector<Event> timeline() const;

  // A launch in which every element has one input.
  struct History {
    std::vector<Event> calls;  // that the first output comes from
    std::vector<Bits> outputs;
  };
  History history(std::span<const Bits> input, ir::AssumedRounding rounding) const;

 private:
  void take_in(const Outcome& outcome) const;
  void survey();
  std::string find_dependence() const;

  Plan plan_;
  Setup setup_;
  Timing timing_;
  mutable std::once_flag dependence_sought_;
  mutable std::string dependence_;  // how an output depends on more than its own inputs
  WarningSink warn_;
  mutable std::mutex mutex_;
  mutable std::vector<Finding> findings_;
  mutable std::vector<std::string> assumed_;
};

}  // namespace ulplab::ascendc
