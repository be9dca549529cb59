#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "ulplab/meter/measure.h"
#include "ulplab/request/prepare.h"
#include "ulplab/score/sweep.h"

namespace ulplab::test {

meter::KernelOptions options_for(Type dtype, std::string_view target = target::kDefaultTarget);

// The one variant that the string names.
meter::Candidate candidate_of(std::string_view kernel, Type dtype,
                              std::string_view target = target::kDefaultTarget);

// The candidate, with each block of its outputs passed through `alter`.
meter::Candidate altered(meter::Candidate candidate, const score::Runner& alter);

// The message of the Error that `action` throws, or nothing.
std::string error_from(const std::function<void()>& action);

// Runs `action` with each of Highway's targets that this machine has.
void on_every_simd_target(const std::function<void()>& action);

// No fault, and no error over `max_ulp`, at the bounds of assumed instructions if the coverage says so.
testing::AssertionResult stays_within(double max_ulp, const meter::Candidate& candidate,
                                      meter::Coverage coverage = {});

}  // namespace ulplab::test
