#pragma once

#include <optional>

#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/core/plan.h"

namespace ulplab::ascendc {

// What one launch on very large tensors shows.
struct Probe {
  Type dtype;
  Type out_dtype;
  std::vector<Element> types;  // by argument
  int64_t length = 0;          // the elements that the blocks cover
};

// Throws if a tensor's type contradicts `dtype` or `out_dtype`. With `finds_length`, it also throws if the
// launch shows no length, or one that is too long.
Probe probe_launch(const Plan& plan, std::optional<Type> dtype, std::optional<Type> out_dtype,
                   bool finds_length);

// The type of the result in an output of this type. Throws, naming `place`, if it contradicts `asked` or can
// be none.
Type result_in(const Argument& output, Element type, std::optional<Type> asked, const std::string& place);

// Throws if the launch wrote no output and no branch on the tiling key was taken.
void require_key(const Plan& plan, const Outcome& outcome);

// Throws if the operator takes a swept tensor or the output as another type than the plan's.
void require_dtype(const Plan& plan, const std::vector<Use>& uses);

}  // namespace ulplab::ascendc
