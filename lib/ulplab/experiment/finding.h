#pragma once

#include "ulplab/experiment/answered.h"

namespace ulplab::experiment {

// Throws on a brace that is not closed, and on a number that is typed into the sentence.
std::vector<Finding::Piece> parse_finding(std::string_view sentence);

// Whether it is `limit`, `met` or `cases`, which are no fields of a result. Throws if the question lacks it.
bool is_question_figure(const std::string& name, const Question& question);

// The sentence with its figures. It is empty if the results lack one of them, as they do where a group has no
// winner.
std::string finding_text(const Finding& finding, const Answered& question);

}  // namespace ulplab::experiment
