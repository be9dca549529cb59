#pragma once

#include <span>

#include "ulplab/meter/candidate.h"

namespace ulplab {

// An Ascend C operator, compiled and launched once. Its build has the dtype, target and tile that it runs
// with.
Candidate prepare_operator(std::string_view kernel_string, const KernelOptions& given);

// Throws if its function is one of rows.
void refuse_rows(const Candidate& candidate);

// Throws if the candidate is an operator whose output is no function of its own element's inputs.
void require_elementwise(const Candidate& candidate);

// An operator over rows takes their length from the launch's shape, which the shape of its input does not
// set.
void warn_of_other_rows(const Candidate& candidate, std::span<const uint64_t> shape);

// The elements of one launch: 1 for anything but an operator.
size_t launch_length(const Candidate& candidate);

}  // namespace ulplab
