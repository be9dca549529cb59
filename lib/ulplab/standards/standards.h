#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/score/sweep.h"

namespace ulplab {

// The accuracy rules that operators are accepted by. docs/standards.md defines each.
enum class Standard : uint8_t { ascend_sample, cann, torch, opencl };

struct StandardInfo {
  Standard standard;
  std::string_view name;
  std::string_view description;
};

std::span<const StandardInfo> standards();
std::string_view name_of(Standard standard);
Standard parse_standard(std::string_view name);

// Throws if the standard has no rule for this function in this dtype.
void check_standard_applies(Standard standard, Type dtype, const Expression& function);

struct StandardFigure {
  std::string_view name;
  std::optional<double> value;  // none if no input has a finite result
  double limit = 0;
  bool met = true;
};

struct StandardVerdict {
  Standard standard = Standard::torch;
  bool passed = true;
  bool by_value = false;  // shares and means weigh inputs uniformly by value, and not equally
  std::vector<StandardFigure> figures{};
  uint64_t faults = 0;  // nan and inf, which fail every standard
  // If it failed: the first input with such a fault, or else the one that is worst by this standard.
  std::optional<Input> failing_input{};
};

class StandardWatcher : public Watcher {
 public:
  // On all that it has seen.
  virtual StandardVerdict verdict() const = 0;
};

// Both throw as check_standard_applies() does.

// For a dump, whose elements count equally.
std::unique_ptr<StandardWatcher> watch_dump(Standard standard, const Scoring& scoring);

// For a sweep of `inputs`, which were made from `ranges`: none, or one for each of `arity` inputs.
std::unique_ptr<StandardWatcher> watch_sweep(Standard standard, const Scoring& scoring,
                                             const InputSet& inputs, int arity,
                                             const std::vector<std::string>& ranges);

}  // namespace ulplab
