#pragma once

#include "ulplab/experiment/answered.h"

namespace ulplab::experiment {

// The answer, with the verdict or the winner first.
Words answer_sentences(const Answered& question);

// What the answer rests on: its inputs and its assumptions. It is empty if the answer is about cost alone.
Words scope_sentences(const Answered& question);

// The same for some of its rows, whatever is said of them.
Words scope_sentences(const Rows& rows);

// How the answer follows from the results. It is empty if nothing is judged.
std::string rule_text(const Answered& question);

}  // namespace ulplab::experiment
