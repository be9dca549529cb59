#pragma once

#include <filesystem>
#include <vector>

#include "ulplab/dump/dump_set.h"
#include "ulplab/meter/candidate.h"
#include "ulplab/score/execution.h"

namespace ulplab::meter {

// Writes the candidate's output for each element of the files. Returns their number. Of the coverage, it
// uses what output_runner() does.
uint64_t write_outputs(const Candidate& candidate, dump::DumpSet& inputs, const std::filesystem::path& output,
                       const Coverage& coverage = {}, const score::Execution& execution = {});

// The inputs that a sweep of the function would visit, except that fp32 is sampled by default. The points
// where the function overflows are among the edges only if it is given.
score::InputSet inputs_for_device(const KernelOptions& options, int arity, Coverage coverage);

// Writes one file for each input. Returns the number of elements.
uint64_t write_inputs(const score::InputSet& inputs, Type dtype,
                      const std::vector<std::filesystem::path>& outputs,
                      const score::Execution& execution = {});

}  // namespace ulplab::meter
