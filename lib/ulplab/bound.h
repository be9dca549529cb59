#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab {

class VectorKernel;

// How to launch an Ascend C operator. Each member overrides what ulplab would find.
struct OperatorLaunch {
  std::optional<std::string> length{};  // "16384", or a shape: "8x2048"
  std::optional<int64_t> blocks{};
  std::vector<std::string> tiling{};  // each NAME=VALUE, as are attr, bind and define
  std::optional<uint64_t> tiling_key{};
  std::vector<std::string> attr{};
  std::vector<std::string> args{};
  std::vector<std::string> bind{};
  std::vector<std::string> define{};
  std::vector<std::string> include{};
  std::optional<int64_t> row{};  // with eps, for any kernel of a function of rows
  std::optional<double> eps{};
};

// What to sweep. Each member means what the key of that name does in a check file.
struct Sweep {
  std::string dtype{};               // by default an operator's own, or else fp32
  std::string target{};              // by default the one that an operator names, or else ascend-910b
  std::string function{};            // needed for a C++ function
  std::vector<std::string> range{};  // one for each input; by default every bit pattern
  uint64_t sample = 0;               // 0 for every input of a one-input subject
  bool exhaustive = false;
  bool ignore_subnormals = false;
  bool ftz = false;
  bool saturate = false;
  bool at_bounds = true;
  std::vector<std::string> allow{};
  int threads = 0;  // 0 for every core, but for one thread with a C++ function
  int64_t tile = 4096;
  OperatorLaunch launch{};
  std::optional<double> atol{};         // an output this close to the exact value is excused
  std::vector<std::string> values{};    // for each input: an array file, normal:MEAN,SD or uniform:LO,HI
  std::string out_dtype{};              // the type of the result; by default the dtype
  std::vector<std::string> families{};  // of rows
};

struct BoundVerdict {
  bool holds = false;
  std::string explanation;  // the figures, and each breach with its input
};

// Whether no input is more than `max_ulp` off or has a fault, and an operator makes no mistake, but for
// the classes that are allowed. These throw std::runtime_error on bad input. A narrower dtype is widened for
// a C++ function, and its result rounded once.
BoundVerdict check_bound(std::string_view kernel, double max_ulp, const Sweep& sweep = {});
BoundVerdict check_bound(const VectorKernel& kernel, double max_ulp, const Sweep& sweep = {});
BoundVerdict check_bound(const std::function<float(float)>& function, double max_ulp, const Sweep& sweep);
BoundVerdict check_bound(const std::function<float(float, float)>& function, double max_ulp,
                         const Sweep& sweep);
BoundVerdict check_bound(const std::function<float(float, float, float)>& function, double max_ulp,
                         const Sweep& sweep);
BoundVerdict check_bound(const std::function<float(float, float, float, float)>& function, double max_ulp,
                         const Sweep& sweep);

}  // namespace ulplab
