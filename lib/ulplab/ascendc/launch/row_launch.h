#pragma once

#include <optional>
#include <string>

#include "ulplab/ascendc/launch/planner.h"
#include "ulplab/ascendc/source/declarations.h"
#include "ulplab/ascendc/source/host_program.h"
#include "ulplab/score/launch_options.h"

namespace ulplab::ascendc {

// What the names in an operator over rows are taken to mean, where LaunchOptions::row is given.

enum class Affine : uint8_t { gamma, beta };

std::optional<Affine> affine_named(std::string_view name);

bool names_eps(std::string_view name);

std::string eps_of(const score::LaunchOptions& launch);

// The launch with gamma bound to 1, beta to 0, outputs such as the mean left unscored, and the host's eps
// and axis set, where the user has not said otherwise and the function does not need that tensor.
score::LaunchOptions with_row_defaults(score::LaunchOptions launch, const FunctionForm& form,
                                       const EntryPoint& entry, const Host& host);

// The value of a field or an argument that is named like the row's length, the number of rows or eps.
std::optional<std::string> row_value(std::string_view name, const score::LaunchOptions& launch,
                                     int64_t length);

}  // namespace ulplab::ascendc
