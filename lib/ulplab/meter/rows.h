#pragma once

#include "ulplab/meter/result.h"
#include "ulplab/meter/row_set.h"
#include "ulplab/score/execution.h"

// Sweeping and evaluating a candidate whose function is one of whole rows. docs/rows.md has the definitions.

namespace ulplab::meter {

// Throws if the coverage has a budget or a standard that the function's figures cannot meet.
void check_row_limits(const Candidate& candidate, const Coverage& coverage);

// Scores every row of the set. The result does not depend on `execution`.
Result measure_rows(const Candidate& candidate, const RowSet& rows, const Coverage& coverage,
                    const score::Execution& execution);

// The place of the largest error, and then that of a fault in any family. Either may be missing.
std::vector<score::RowPlace> worst_places(const Result& result);

// The first input of each row, for watchers that need an input for each output.
score::Chunk inputs_of_outputs(const Candidate& candidate, const score::Chunk& rows);

// One row of inputs.
struct NamedRow {
  score::RowPlace
      place;  // its name, the rounding to run it with, and the element of interest, if one is known
  bool has_element = false;
  score::Chunk inputs{};
};

// The length of the rows that a text such as "1,2,3,4" or "x.npy" holds, if it says.
std::optional<int64_t> row_length_in(std::string_view text, const KernelOptions& options);

// The rows that a user names: `worst`, FAMILY:INDEX, an array file, or numbers that are repeated to fill a
// row. The files or numbers of several inputs have `;` between them.
std::vector<NamedRow> parse_rows(const Candidate& candidate, std::string_view text, const Coverage& coverage,
                                 const score::Execution& execution);

struct RowEvaluation {
  score::RowPlace place;  // of the element of interest: by default a fault, or else the largest error
  std::vector<Evaluation> outputs;  // in the order of the row
  score::Accuracy accuracy;
};

RowEvaluation evaluate_row(const Candidate& candidate, const NamedRow& row, std::optional<double> atol = {});

// Throws if the candidate's function is one of rows.
void refuse_rows(const Candidate& candidate);

}  // namespace ulplab::meter
