#pragma once

#include <span>
#include <string>
#include <vector>

#include "ulplab/meter/result.h"

namespace ulplab::report {

// The figures of a result as text and Markdown print them. A figure with no value is "-".

// Four decimals, or five digits for a very large error.
std::string ulp_text(double error);

// "1.2345e-03"
std::string scientific_text(double error);

// "1.5", or "1,3" for two inputs.
std::string input_text(Type dtype, int arity, score::Input input);
std::string input_text(const meter::Candidate& candidate, score::Input input);
std::string input_bits_text(const meter::Candidate& candidate, score::Input input);

// "1.5 (0x3e00)"
std::string value_and_bits(Type dtype, Bits bits);

// "0", or "178 inf, 2 nan".
std::string faults_text(const std::array<uint64_t, score::kFaults.size()>& faults);
std::string faults_text(const score::Accuracy& accuracy);

// The share of inputs that are correctly rounded. It reads 100% only if all are.
std::string correct_share_text(const score::Accuracy& accuracy);

// "all 65,536" or "sample of 4,195,000"
std::string inputs_text(const meter::Result& result);

// "the output falls at 1.5 (0x3e00): 2 after 2.5 at 1.25"
std::string reversal_text(const meter::Candidate& candidate, const score::Reversal& reversal);

std::string cycles_text(const meter::Candidate& candidate);
// Both are "-" for a subject that is not launched.
std::string launch_cycles_text(const meter::Candidate& candidate);
std::string mistakes_text(const meter::Candidate& candidate);

std::string target_name(const meter::Candidate& candidate);
std::string worst_input_text(const meter::Result& result);

// "KERNEL in fp32 on ascend-910b"
std::string heading(const meter::Candidate& candidate);

// "*" if it rests on an assumed instruction.
std::string assumed_mark(const meter::Candidate& candidate);

// -log2 of the largest relative error.
std::optional<double> correct_bits(const score::Accuracy& accuracy);

std::string_view name_of(ir::AssumedRounding rounding);

// What a reader must know to trust these rows: samples, assumptions, modes and the cost model.
std::vector<std::string> caveats(std::span<const meter::Result> results);
std::vector<std::string> caveats(std::span<const meter::Candidate> candidates);

}  // namespace ulplab::report
