#pragma once

#include <functional>
#include <vector>

#include "cli/command.h"
#include "ulplab/base/warning_sink.h"
#include "ulplab/report/reports.h"

namespace ulplab::cli {

// The options that commands share.

Option kernel_argument(Option::Takes takes = Option::Takes::one);
Option dtype_option();
Option function_option();
Option target_option();
Option format_option();
Options unit_options();       // --target, --ftz, --saturate, --tile
Options build_options();      // those, --dtype and --function
Options launch_options();     // --tiling, --blocks and the others of an Ascend C operator
Options execution_options();  // --threads, --oracle
Options coverage_options();   // those, --range, --sample and the like

// What they mean. Each throws on a value that it cannot take.

// 4096, or 1e6.
int64_t whole_number(std::string_view option, const std::string& text, int64_t least, int64_t most);

// A bound on an error: a finite number that is not negative, as a decimal or a hex float.
double error_limit(std::string_view option, const std::string& text);

Style style_of(const Arguments& arguments);

// One for each dtype and target, the targets varying fastest.
std::vector<KernelOptions> builds_of(const Arguments& arguments);

// Prints each distinct message that it is given once.
WarningSink new_teller();

// Those of a kernel file, and a tile that does not fit.
void tell_warnings(const Candidate& candidate, const WarningSink& warn);

// Each kernel's variants for each build. Warns of those that do not fit in the buffer.
std::vector<Candidate> candidates_of(const Arguments& arguments);

Coverage coverage_of(const Arguments& arguments);

int threads_of(const Arguments& arguments);

// Runs `work`, which sweeps `total` inputs, under a progress bar that is gone when it returns.
void with_progress(const Arguments& arguments, uint64_t total,
                   const std::function<void(const Execution&)>& work);

// Makes a crash name the candidate, if that runs a user's code.
void about_to_run(const Candidate& candidate);

}  // namespace ulplab::cli
