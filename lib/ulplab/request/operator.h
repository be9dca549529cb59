#pragma once

#include "ulplab/meter/candidate.h"

namespace ulplab::request {

// An Ascend C operator, compiled and launched once. The candidate has the dtype, target and tile that it runs
// with.
meter::Candidate prepare_operator(std::string_view kernel_string, const meter::KernelOptions& given);

}  // namespace ulplab::request
