#pragma once

#include "ulplab/meter/result.h"
#include "ulplab/score/execution.h"

namespace ulplab::meter {

// Null unless the coverage has an output range.
std::unique_ptr<score::OutputRangeWatcher> watch_output_range(const score::Scoring& scoring,
                                                              const Coverage& coverage);

// A standard's verdict on the decided inputs, as a verdict on all: an undecided input fails it.
standards::StandardVerdict verdict_of(standards::StandardVerdict verdict, const score::Accuracy& accuracy);

// The values that each input takes. Throws unless its ranges, and its values, are none or one for each input.
std::vector<score::Axis> axes_for(const Candidate& candidate, const Coverage& coverage);

// Throws if the coverage does not suit the candidate.
score::InputSet inputs_for(const Candidate& candidate, const Coverage& coverage);
// The same for a coverage with no values.
score::InputSet inputs_for(Type dtype, std::vector<score::Axis> axes, const exact::Expression& function,
                           const Coverage& coverage, std::optional<Type> out_dtype = {});

// Where the inputs together are wider than 16 bits and the coverage does not choose, a sample of 2^20.
Coverage sampled_if_wide(Coverage coverage, Type dtype, int arity);

// About how many inputs measure() will report to Execution::progress.
uint64_t work_of(const Candidate& candidate, const Coverage& coverage);

Result measure(const Candidate& candidate, const Coverage& coverage, const score::Execution& execution = {});

// The same over any inputs, in place of those that the coverage names.
Result measure(const Candidate& candidate, const score::InputSet& inputs, const Coverage& coverage,
               const score::Execution& execution);

// "1.5", or "1,3" for two inputs, and so on.
score::Input parse_input(const Candidate& candidate, std::string_view text);

Evaluation evaluate(const Candidate& candidate, score::Input input,
                    ir::AssumedRounding rounding = ir::AssumedRounding::nearest,
                    std::optional<double> atol = {});

}  // namespace ulplab::meter
