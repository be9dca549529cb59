#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ulplab/lower/cost.h"
#include "ulplab/number/operands.h"
#include "ulplab/score/description.h"

namespace ulplab::score {

// Maps a block of input patterns to output patterns.
using Runner = std::function<void(const Columns& inputs, std::span<Bits> got)>;

// Makes the runner of one thread. Call it before the threads start, since a runner may be a forked process.
using RunnerFactory = std::function<Runner()>;

// Anything that maps inputs to outputs: a program, an Ascend C operator, a C function or a dump. The defaults
// suit a subject that ulplab can only run.
class Subject {
 public:
  virtual ~Subject() = default;

  // With `mpfr_only`, a simulated Exp or Ln comes from MPFR in every lane.
  virtual Runner runner(ir::AssumedRounding rounding, bool mpfr_only) const = 0;
  // The number of inputs that it computes at once, however few it is given.
  virtual size_t launch_length() const { return 1; }
  // Throws if an output depends on its position or on other elements.
  virtual void require_elementwise() const {}
  // The shape of its output for an input of this shape, if that is its own and not its function's. Throws if
  // it takes no such input.
  virtual std::optional<std::vector<uint64_t>> output_shape(std::span<const uint64_t> /*shape*/) const {
    return std::nullopt;
  }
  // Warns if an array of this shape would not be computed row by row as its shape suggests.
  virtual void warn_of_shape(std::span<const uint64_t> /*shape*/) const {}

  virtual std::optional<lower::Cost> cost() const { return std::nullopt; }

  // The instructions whose bits are not known, and the mistakes that its runs have shown so far.
  virtual std::vector<std::string> assumed() const { return {}; }
  virtual std::vector<Finding> findings() const { return {}; }

  // A text that changes whenever the subject's own code or data does. Without one, no result is cached.
  virtual std::optional<std::string> identity() const { return std::nullopt; }

  virtual Description description() const = 0;
  // Adds its own keys to the JSON of a result.
  virtual void add_keys(nlohmann::ordered_json& /*result*/) const {}
  // Its instructions, if it is a program.
  virtual const lower::Lowered* program() const { return nullptr; }
  // The calls that compute one input, and the timeline of one launch in the Trace Event format.
  virtual std::optional<CallTrace> calls(std::span<const Bits> /*input*/,
                                         ir::AssumedRounding /*rounding*/) const {
    return std::nullopt;
  }
  virtual std::optional<std::string> timeline() const { return std::nullopt; }
};

}  // namespace ulplab::score
