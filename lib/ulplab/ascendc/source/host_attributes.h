#pragma once

#include "ulplab/ascendc/source/host_program.h"

namespace ulplab::ascendc {

// The host's attributes, with the values that the user typed in place of their defaults.
// Throws if a name is unknown or a value is of the wrong type.
std::vector<Attribute> attributes_with(const Host& host, const std::map<std::string, std::string>& typed);

// The value as the host's program reads it: numbers only, with commas between the items of a list.
std::string machine_text(const Attribute& attribute);

}  // namespace ulplab::ascendc
