#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ulplab/score/watcher.h"

namespace ulplab::standards {

// The accuracy rules by which operators are accepted. docs/standards.md defines each.
enum class Standard : uint8_t { ascend_sample, cann, torch, opencl };

struct StandardInfo {
  Standard standard;
  std::string_view name;
  std::string_view description;
};

std::span<const StandardInfo> standards();
std::string_view name_of(Standard standard);
Standard parse_standard(std::string_view name);

// Throws if the standard has no rule for this function with this type of result.
void check_standard_applies(Standard standard, Type dtype, const exact::Expression& function);

struct StandardFigure {
  std::string_view name;
  std::optional<double> value;  // none if no input has a finite result
  double limit = 0;
  bool met = true;
};

struct StandardVerdict {
  Standard standard = Standard::torch;
  bool passed = true;
  bool by_value = false;  // whether shares and means weight each input by the interval that rounds to it
  std::vector<StandardFigure> figures{};
  uint64_t faults = 0;  // the nan and inf faults that fail the standard
  // On failure: the first input with such a fault, or else the worst input by this standard.
  std::optional<score::Input> failing_input{};
};

class StandardWatcher : public score::Watcher {
 public:
  // The verdict on all outputs seen so far.
  virtual StandardVerdict verdict() const = 0;
};

// Judges a dump, whose elements count equally. Throws as check_standard_applies() does.
std::unique_ptr<StandardWatcher> watch_dump(Standard standard, const score::Scoring& scoring);

// Judges a sweep of `inputs`, weighted by value. Throws as check_standard_applies() does.
std::unique_ptr<StandardWatcher> watch_sweep(Standard standard, const score::Scoring& scoring,
                                             const score::InputSet& inputs);

}  // namespace ulplab::standards
