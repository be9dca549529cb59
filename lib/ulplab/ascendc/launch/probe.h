#pragma once

#include <optional>

#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/launch/planner.h"

namespace ulplab::ascendc {

// What one launch on very large tensors shows.
struct Probe {
  Type dtype{};
  Type out_dtype{};
  std::vector<Element> types{};  // by argument
  std::vector<Use> uses{};
  int64_t length = 0;    // the elements that the blocks cover
  int64_t written = 0;   // the elements of the output
  bool shrinks = false;  // the kernel itself shows that its output is meant to be smaller than its input
};

// Throws if a tensor's type contradicts `dtype` or `out_dtype`. With `finds_length`, it also throws if the
// launch shows no length, or one that is too long.
Probe probe_launch(const Plan& plan, const FunctionForm& form, std::optional<Type> dtype,
                   std::optional<Type> out_dtype, bool finds_length);

// The type that an argument is used as. A float type is preferred, as its bits may also be moved as integers.
std::optional<Element> type_shown(const Use& use);

// The type of the result in an output of this type. Throws, naming `place`, if it contradicts `asked` or can
// be none.
Type result_in(const Argument& output, Element type, std::optional<Type> asked, const std::string& place);

// Throws if the launch wrote no output and no branch on the tiling key was taken.
void require_key(const Plan& plan, const Outcome& outcome);

// Throws if the operator takes a swept tensor or the output as another type than the plan's.
void require_dtype(const Plan& plan, const std::vector<Use>& uses);

}  // namespace ulplab::ascendc
