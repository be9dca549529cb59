#pragma once

// The exact function of a kernel file, which sees the file's inputs and params.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/exact/expression.h"
#include "ulplab/language/source.h"

namespace ulplab::language {

// Reads `text` over these inputs. The result's own text has each param's value in place of its name. So it
// stands alone, and it differs wherever the function does.
exact::Expression reference_of(std::string_view text, const std::vector<std::string>& inputs,
                               const exact::Constants& parameters);

// The functions that an expression calls, as parts of its text.
std::vector<std::string_view> names_called_in(std::string_view text);

// A function that the user gives in place of the header's.
struct GivenReference {
  exact::Expression function;
  bool by_position;  // whether its text calls the inputs x and y, and not by the file's names
};

// The text may use the file's names for the inputs, or x, y, z and w.
GivenReference given_reference(std::string_view text, const std::vector<std::string>& inputs,
                               const exact::Constants& parameters);

// A warning for each name in the text that the file declares, but that means something else there.
std::vector<std::string> misleading_names(std::string_view text, const std::vector<std::string>& inputs,
                                          const exact::Constants& parameters, bool by_position);

}  // namespace ulplab::language
