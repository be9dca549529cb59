#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/bound.h"

// The measure, choose and optimize commands as functions. They throw std::runtime_error on bad input.
namespace ulplab {

struct FaultCounts {
  uint64_t nan = 0;
  uint64_t inf = 0;
  uint64_t zero = 0;
  uint64_t zero_sign = 0;

  uint64_t total() const { return nan + inf + zero + zero_sign; }
};

// A figure is empty where the command's JSON has null.
struct Measurement {
  std::string kernel;  // the full string, which reproduces the figures
  uint64_t inputs = 0;
  bool exhaustive = false;
  uint64_t misrounded = 0;
  FaultCounts faults{};  // these inputs are left out of the errors
  std::optional<double> max_ulp{};
  std::optional<double> mean_ulp{};
  std::optional<double> max_rel{};
  std::optional<double> max_abs{};
  std::vector<double> worst_input{};  // where max_ulp is reached: a value for each input
  std::vector<std::string> assumed{};
  std::optional<double> max_ulp_at_bounds{};  // an estimate
  std::optional<int64_t> cycles{};            // an estimate, for the tile
  std::vector<std::string> mistakes{};        // in an Ascend C operator: "FILE:LINE: CLASS: MESSAGE"
  std::vector<std::string> warnings{};
  std::string json{};      // everything, as `ulplab measure --format json` prints it
  uint64_t undecided = 0;  // inputs whose correctly rounded value no precision finds; they are in no error
  uint64_t excused = 0;    // outputs within Sweep::atol of the exact value; they are in no error or fault
  std::string source{};    // from optimize(): the kernel as a .ulp file
};

// The string names one kernel, with no alternatives. A C++ function is as in check_bound().
Measurement measure(std::string_view kernel, const Sweep& sweep = {});
Measurement measure(const VectorKernel& kernel, const Sweep& sweep = {});
Measurement measure(const std::function<float(float)>& function, const Sweep& sweep);
Measurement measure(const std::function<float(float, float)>& function, const Sweep& sweep);
Measurement measure(const std::function<float(float, float, float)>& function, const Sweep& sweep);
Measurement measure(const std::function<float(float, float, float, float)>& function, const Sweep& sweep);

// At least one is needed. With max_cycles alone, the most accurate kernel within it wins.
struct Limits {
  std::optional<double> max_ulp{};
  std::optional<double> max_rel{};
  std::optional<double> max_abs{};
  std::optional<int64_t> max_cycles{};
};

struct Selection {
  std::optional<Measurement> best{};
  std::optional<Measurement> closest{};  // where nothing meets the limits
  std::vector<Measurement> front{};      // by rising cycles, each that is more accurate than all before it
  std::string json{};                    // as `ulplab choose --format json` prints it
};

// The cheapest variant that meets the limits with no fault but those that the sweep allows, judged at the
// bounds of assumed instructions.
Selection choose(std::string_view kernel, const Limits& limits, const Sweep& sweep = {});

struct Search {
  std::optional<int> effort{};
  uint64_t seed = 0;
  bool constants_only = false;
};

struct Optimization : Selection {
  std::optional<Measurement> start{};
};

// Invents the cheapest kernel that meets the limits. `subject` is a function's name, an expression, or a
// built-in or a .ulp file to start from.
Optimization optimize(std::string_view subject, const Limits& limits, const Sweep& sweep = {},
                      const Search& search = {});

}  // namespace ulplab
