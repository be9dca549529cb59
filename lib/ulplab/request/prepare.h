#pragma once

#include "ulplab/meter/candidate.h"

namespace ulplab {

// The candidates that a kernel string names. Every mistake in it is found here, before any sweep.
std::vector<Candidate> prepare(std::string_view kernel_string, const KernelOptions& options);

// The same for a string that must name exactly one.
Candidate prepare_one(std::string_view kernel_string, const KernelOptions& options);

// The same for the text of a kernel file. `kernel` has its name and parameters.
std::vector<Candidate> prepare_source(const std::string& text, const KernelString& kernel,
                                      const KernelOptions& options);

// Whether the string names an Ascend C file or folder. A built-in's name never does.
bool is_operator(std::string_view kernel_string, const std::filesystem::path& folder = {});

// Gives options.warn the candidate's warnings, and one for a tile that does not fit in the buffer.
void give_warnings(const Candidate& candidate);

}  // namespace ulplab
