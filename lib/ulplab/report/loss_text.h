#pragma once

#include <functional>
#include <string>

#include "ulplab/explain/explain.h"

namespace ulplab::report {

// What happens at the step that loses the result, and the way out. `name` says how to refer to a step.
std::string loss_text(const lower::Lowered& program, const explain::Explanation& explanation,
                      const std::function<std::string(int)>& name);

// Why no step is named.
std::string no_loss_text(const explain::Explanation& explanation);

// A step's value: a float, a whole number, or true or false.
std::string step_value_text(Type type, Bits bits);

}  // namespace ulplab::report
