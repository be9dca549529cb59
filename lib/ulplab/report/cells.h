#pragma once

#include "ulplab/base/text.h"
#include "ulplab/meter/result.h"
#include "ulplab/render/table.h"

namespace ulplab::report {

using meter::Candidate;
using meter::Result;
using render::numeric;
using render::OutputFormat;
using render::Table;

// The figures of a result as text and Markdown print them. A figure with no value is "-".

// Four decimals, or five digits for a very large error.
std::string ulp_text(double error);

inline std::string max_ulp_text(const score::Accuracy& of) { return ulp_text(of.peaks[score::kUlp].error); }

// "1.2345e-03"
std::string scientific_text(double error);

// The first of those for an error in ULP, and the second for any other.
std::string error_text(score::Metric metric, double error);

// "1.5", or "1,3" for two inputs, and so on.
std::string input_text(Type dtype, int arity, score::Input input);
std::string input_text(const Candidate& candidate, score::Input input);
std::string input_bits_text(const Candidate& candidate, score::Input input);

// The bit patterns with spaces between, as CSV has them.
std::string input_cell(const Candidate& candidate, score::Input input);

// Each is as in "1.5 (0x3e00)".
std::string input_and_bits(const Candidate& candidate, score::Input input);
std::string value_and_bits(Type dtype, Bits bits);

// It is empty where there is no fault.
std::string fault_name(const score::Verdict& verdict);

// "0", or "178 inf, 2 nan".
std::string faults_text(const std::array<uint64_t, score::kFaults.size()>& faults);
std::string faults_text(const score::Accuracy& accuracy);

// Where the inputs have several operands, successive faults are unrelated. These are the first few of each
// class, or of the undecided inputs.
std::vector<score::FaultInterval> examples_of(const std::vector<score::FaultInterval>& intervals);

// The share of inputs that are correctly rounded. It reads 100% only if all are.
std::string correct_share_text(const score::Accuracy& accuracy);

// "all 65,536", "sampled 4,195,000" or "4,096 values (17 excused)"
std::string inputs_text(const Result& result);

// " (3 undecided)", or nothing.
std::string undecided_text(uint64_t count);

// "the output turns back at 1.5 (0x3e00): it is 2, and 2.5 at 1.25"
std::string reversal_text(const Candidate& candidate, const score::Reversal& reversal);

// "fails opencl: max_ulp 2.25 (over the limit 2); worst at 1.5 (0x3e00)"
std::string standard_text(const Candidate& candidate, const standards::StandardVerdict& verdict);

std::string cycles_text(const Candidate& candidate);

// Whether its cost is that of a schedule.
bool is_scheduled(const Candidate& candidate);

// The cycles of an iteration: "41", "52 (spills)", or with its length "8.75 for 8".
std::string iteration_cell(const Candidate& candidate, bool with_length = false);

// "5248 cycles (41 an iteration)"
std::string cycles_with_unit(const Candidate& candidate);

inline bool is_launched(const Result& of) { return of.candidate.subject->description().launch.has_value(); }

// It is "-" for a subject that is not launched.
std::string mistakes_text(const Candidate& candidate);

inline std::string dtype_name(const Candidate& of) { return std::string(name_of(of.options.dtype)); }
inline std::string out_dtype_name(const Candidate& of) {
  return std::string(number::dtype_name(of.options.result_type()));
}
std::string target_name(const Candidate& candidate);
std::string worst_input_text(const Result& result);

// "KERNEL in fp32 on ascend-910b", or "KERNEL in fp32 to int8 on ascend-910b".
std::string heading(const Candidate& candidate);

// For a candidate that rests on an assumed instruction, these give "*", "TEXT *", "KERNEL *" and
// "* Div, Exp".
std::string assumed_mark(const Candidate& candidate);
std::string with_mark(const std::string& text, const Candidate& candidate);
std::string marked_name(const Result& result);
std::string assumed_text(const Candidate& candidate);

// " over 1:2 and 3:4", " from x.npy over 1:2", or nothing where there is no range and there are no values.
std::string ranges_text(std::string_view word, const meter::Coverage& coverage);

// -log2 of the largest relative error.
std::optional<double> correct_bits(const score::Accuracy& accuracy);

std::string_view name_of(ir::AssumedRounding rounding);

// What a reader must know to trust these rows: samples, assumptions, modes and the cost model.
// `only_at_bounds` says that the table has the figures at bounds in place of the nominal ones.
std::vector<std::string> caveats(std::span<const Result> results, bool only_at_bounds = false);
std::vector<std::string> caveats(std::span<const Candidate> candidates);

}  // namespace ulplab::report
