#pragma once

#include "ulplab/explain/explain.h"
#include "ulplab/lower/listing.h"
#include "ulplab/report/json.h"

namespace ulplab::report {

// What explain says of the cause of an error, alike for a program and for an operator.

// Where a step is listed and where it is written.
struct Site {
  std::string result;  // "v3"
  std::string instruction;
  int line = 0;
  int column = 0;     // 0 if it is not known
  std::string place;  // "my.ulp:4:9"
  std::string source;

  // "v3 (Sub, line 4)"
  std::string name() const { return fmt::format("{} ({}, line {})", result, instruction, line); }
  Json json() const;
};

// The site of an instruction of the candidate's program, whose text is `source`.
Site program_site(const Candidate& candidate, const language::Source& source, const lower::Line& line);

// A line of source that fits in a listing.
std::string shortened_source(std::string_view text, size_t longest = 60);

using Sites = std::function<Site(int step)>;

// The error, method_result, loss and largest keys.
Json json_diagnosis(const explain::Explanation& explanation, const Sites& sites);

// The total error, the method error and the rounding error, each as a label and a text.
std::vector<std::vector<std::string>> error_rows(const explain::Explanation& explanation);

// The cause, its place in the source, the experiment and the advice.
std::vector<std::string> diagnosis_notes(const explain::Explanation& explanation, const Sites& sites);

// What a listing notes beside a step.
std::string step_note(const explain::Explanation& explanation, int step);

struct LossText {
  std::string what;    // "an overflow: 300 * 400 is ..."
  std::string advice;  // empty if no experiment supports any
};

LossText loss_text(const explain::Explanation& explanation, const explain::Loss& loss, const Sites& sites);

// A step's value: a float, a whole number, or true or false.
std::string step_value_text(Type type, Bits bits);
std::string step_bits_text(Type type, Bits bits);

// A value for a step of this type, which the type may not be able to hold.
std::string constant_text(Type type, double value);

// An error in ULP with its sign, or "-" if it has no value.
std::string signed_text(double ulps);

}  // namespace ulplab::report
