#pragma once

#include <fmt/core.h>

#include <array>
#include <string>

#include "support/lab.h"
#include "support/operands.h"
#include "ulplab/base/error.h"

namespace ulplab::test {

// The targets on which the defaults have stated bounds.
inline constexpr std::array kMainTargets = {"ascend-910b", "ascend-950", "textbook"};

// sin and cos have no native method, and are NaN past the limit of their reduction.
inline bool is_circular(std::string_view name) { return name == "sin" || name == "cos"; }

// Every input of a 16-bit function of one input, and otherwise the edges and a small sample. A chip that
// flushes is not held to subnormals.
inline meter::Coverage quick_coverage(const meter::Candidate& candidate, const std::string& range = "") {
  meter::Coverage coverage{.ignore_subnormals = candidate.options.target->partly_fuses(Type::fp32)};
  if (!range.empty()) coverage.ranges.assign(candidate.arity, range);
  if (candidate.arity == 2 || candidate.options.dtype == Type::fp32) coverage.sample = 20000;
  return coverage;
}

inline score::Accuracy accuracy_of(const std::string& kernel, Type dtype, const std::string& range = "") {
  const meter::Candidate candidate = candidate_of(kernel, dtype);
  return measure(candidate, quick_coverage(candidate, range)).accuracy;
}

inline double max_ulp_of(const std::string& kernel, Type dtype, const std::string& range = "") {
  return accuracy_of(kernel, dtype, range).peaks[score::kUlp].error;
}

inline testing::AssertionResult quickly_within(double max_ulp, const meter::Candidate& candidate,
                                               const std::string& range = "") {
  return stays_within(max_ulp, candidate, quick_coverage(candidate, range));
}

}  // namespace ulplab::test
