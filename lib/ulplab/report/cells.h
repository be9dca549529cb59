#pragma once

#include <span>
#include <string>
#include <vector>

#include "ulplab/meter/result.h"

namespace ulplab {

// The figures of a result as text and Markdown print them. A figure with no value is "-".

// Four decimals, or five digits for a very large error.
std::string ulp_text(double error);

// "1.2345e-03"
std::string scientific_text(double error);

// "1.5", or "1,3" for two inputs.
std::string input_text(Type dtype, int arity, Input input);
std::string input_text(const Candidate& candidate, Input input);
std::string input_bits_text(const Candidate& candidate, Input input);

// "1.5 (0x3e00)"
std::string value_and_bits(Type dtype, Bits bits);

// "0", or "178 inf, 2 nan".
std::string faults_text(const std::array<uint64_t, kFaults.size()>& faults);
std::string faults_text(const Accuracy& accuracy);

// The share of inputs that are correctly rounded. It reads 100% only if all are.
std::string correct_share_text(const Accuracy& accuracy);

// "all 65,536" or "sample of 4,195,000"
std::string inputs_text(const Result& result);

// "the output falls at 1.5 (0x3e00): 2 after 2.5 at 1.25"
std::string reversal_text(const Candidate& candidate, const Reversal& reversal);

std::string cycles_text(const Candidate& candidate);
// Both are "-" for a subject that is not launched.
std::string launch_cycles_text(const Candidate& candidate);
std::string mistakes_text(const Candidate& candidate);

std::string target_name(const Candidate& candidate);
std::string worst_input_text(const Result& result);

// "KERNEL in fp32 on ascend-910b"
std::string heading(const Candidate& candidate);

// "*" if it rests on an assumed instruction.
std::string assumed_mark(const Candidate& candidate);

// -log2 of the largest relative error.
std::optional<double> correct_bits(const Accuracy& accuracy);

std::string_view name_of(AssumedRounding rounding);

// What a reader must know to trust these rows: samples, assumptions, modes and the cost model.
std::vector<std::string> caveats(std::span<const Result> results);
std::vector<std::string> caveats(std::span<const Candidate> candidates);

}  // namespace ulplab
