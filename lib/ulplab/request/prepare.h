#pragma once

#include "ulplab/meter/candidate.h"

namespace ulplab::request {

// The candidates that a kernel string names. Every mistake in it is found here, before any sweep.
std::vector<meter::Candidate> prepare(std::string_view kernel_string, const meter::KernelOptions& options);

// The same for a string that must name exactly one.
meter::Candidate prepare_one(std::string_view kernel_string, const meter::KernelOptions& options);

// The same for the text of a kernel file. `kernel` has its name and parameters.
std::vector<meter::Candidate> prepare_source(const std::string& text, const kernels::KernelString& kernel,
                                             const meter::KernelOptions& options);

// An Ascend C operator, compiled and launched once. The candidate has the dtype, target and tile that it runs
// with.
meter::Candidate prepare_operator(std::string_view kernel_string, const meter::KernelOptions& given);

// Whether the string names an Ascend C file or folder. A built-in's name never does.
bool is_operator(std::string_view kernel_string, const std::filesystem::path& folder = {});

// Gives options.warn the candidate's warnings, and one for a tile that does not fit in the buffer.
void give_warnings(const meter::Candidate& candidate);

// The option `eps` sets the parameter of that name, if it is among a kernel's.
kernels::KernelString with_eps(kernels::KernelString kernel, const Words& parameters,
                               const meter::KernelOptions& options);

}  // namespace ulplab::request
