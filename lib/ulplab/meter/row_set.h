#pragma once

#include "ulplab/dump/dump_set.h"
#include "ulplab/meter/candidate.h"

namespace ulplab::meter {

// The family of the rows that Coverage::values names, and of a dump's.
inline constexpr std::string_view kValuesFamily = "values";
inline constexpr std::string_view kPlainRange = "-4:4";

// The seeded rows of a sweep. A row is named FAMILY:INDEX, and its values do not depend on how many are
// drawn.
class RowSet {
 public:
  struct Part {
    std::string family;
    uint64_t first = 0;
    uint64_t count = 0;
    bool counted = true;  // whether the result's own figures include it

    bool operator==(const Part&) const = default;
  };

  // Throws if the coverage does not suit the candidate's rows.
  RowSet(const Candidate& candidate, const Coverage& coverage);

  const std::vector<Part>& parts() const { return parts_; }
  uint64_t rows() const;

  // The one row of that name, or nothing if the text does not start with a family and a colon.
  std::optional<Part> find(std::string_view name) const;

  // The same set with only these rows.
  RowSet only(std::vector<Part> parts) const;

  void fill(const Part& part, score::Chunk& chunk) const;

 private:
  Format format_;
  int arity_;
  uint64_t length_;
  std::vector<exact::Interval<double>> ends_;  // of the plain rows, for each input
  std::shared_ptr<const score::InputList> values_;
  std::vector<Part> parts_;
};

std::string row_name(std::string_view family, uint64_t index);

// Throws unless this many elements are whole rows. `what` names their file or array.
void require_whole_rows(std::string_view what, uint64_t elements, uint64_t length);

// With one output a row, the last dimension is dropped, or else the outputs are a list.
// Both throw, naming `what`, if the inputs do not fit.
dump::ArrayShape shape_of_outputs(std::string_view what, dump::ArrayShape inputs,
                                  const std::optional<RowSetting>& rows);
dump::ArrayShape shape_of_outputs(std::string_view what, const dump::ArrayShape& inputs,
                                  const Candidate& candidate);

// Throws if the files are known not to be whole rows of the candidate's, and warns if their shape has others.
void check_rows_of(const dump::DumpSet& dumps, const Candidate& candidate);

}  // namespace ulplab::meter
