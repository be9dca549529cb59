// Single rows, as `eval` and `explain` take them.

#include "ulplab/dump/dump_set.h"
#include "ulplab/meter/rows.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/value_text.h"

namespace ulplab::meter {
namespace {

constexpr uint64_t kMostRowsOfAFile = 16;

bool names_a_file(std::string_view text, const KernelOptions& options) {
  std::error_code ignored;
  return std::filesystem::exists(dump::parse_dump_name(std::string(text), options.folder).path, ignored);
}

NamedRow row_from(const RowSet& set, const score::RowPlace& place, bool has_element) {
  NamedRow row{place, has_element};
  set.fill(set.find(place.row).value(), row.inputs);
  return row;
}

std::vector<NamedRow> rows_of_files(const Candidate& candidate, const Words& files) {
  const RowSet set(candidate, {.values = files});
  if (set.rows() > kMostRowsOfAFile)
    fail(
        "{} holds {} rows, and at most {} are shown at once; give it with {}, and name a row as in {} or "
        "worst",
        in_quotes(files[0]), with_commas(set.rows()), kMostRowsOfAFile, option_text("values"),
        row_name(kValuesFamily, 0));
  std::vector<NamedRow> rows;
  for (uint64_t i = 0; i < set.rows(); ++i)
    rows.push_back(row_from(set, {row_name(kValuesFamily, i)}, false));
  return rows;
}

NamedRow row_of_numbers(const Candidate& candidate, std::string_view text, const Words& lists) {
  NamedRow row{{std::string(text)}};
  const uint64_t length = candidate.rows->length;
  for (size_t i = 0; i < lists.size(); ++i) {
    const std::vector<Bits> values = mapped(split(lists[i], ","), [&](const std::string& number) {
      try {
        return parse_value(format_of(candidate.options.dtype), number);
      } catch (const Error& error) {
        fail("{}; a row is numbers such as 1,2,3,4, an array file, a name such as constant:0, or worst",
             error.what());
      }
    });
    if (length % values.size() != 0)
      fail("{} has {}, which cannot be repeated to fill a row of {}", in_quotes(lists[i]),
           count_text(values.size(), "value"), with_commas(length));
    for (uint64_t k = 0; k < length; ++k) row.inputs.columns.at(i).push_back(values[k % values.size()]);
  }
  return row;
}

}  // namespace

std::optional<int64_t> row_length_in(std::string_view text, const KernelOptions& options) {
  const std::string first = split(text, ";").front();
  if (names_a_file(first, options)) {
    const dump::DumpSet file({dump::parse_dump_name(first, options.folder)}, std::nullopt, options.dtype,
                             nullptr, true);
    return file.last_dimension();
  }
  const auto count = std::ssize(split(first, ","));
  return count > 1 ? std::optional(count) : std::nullopt;
}

std::vector<NamedRow> parse_rows(const Candidate& candidate, std::string_view text, const Coverage& coverage,
                                 const score::Execution& execution) {
  const DefaultFloatEnvironment environment;
  const RowSet set(candidate, coverage);
  if (lower_case(trim(text)) == "worst") {
    const std::vector<score::RowPlace> places =
        worst_places(measure_rows(candidate, set, coverage, execution));
    if (places.empty())
      fail("{} has no worst row here, since no output has an error or a fault; give a row",
           in_quotes(candidate.kernel.name()));
    return mapped(places, [&](const score::RowPlace& place) { return row_from(set, place, true); });
  }
  if (const auto part = set.find(text)) return {row_from(set, {row_name(part->family, part->first)}, false)};
  const Words inputs = split(text, ";");
  if (std::ssize(inputs) != candidate.arity)
    fail("{} has {}, and {} gives {}; put ; between the rows of different inputs",
         printable(candidate.kernel.source), count_text(candidate.arity, "input"), in_quotes(text),
         inputs.size());
  if (names_a_file(inputs[0], candidate.options)) return rows_of_files(candidate, inputs);
  return {row_of_numbers(candidate, trim(text), inputs)};
}

RowEvaluation evaluate_row(const Candidate& candidate, const NamedRow& row, std::optional<double> atol) {
  const DefaultFloatEnvironment environment;
  std::vector<Bits> got(candidate.rows.value().outputs());
  candidate.runners(row.place.rounding)()(row.inputs.view(), got);
  const score::Scoring scoring = candidate.scoring({.atol = atol});
  score::RowScorer scorer(scoring, candidate.row_function());
  scorer.set_row(row.inputs.view(), got.size());
  score::RowTally tally;
  scorer.score(got, row.place, tally);
  RowEvaluation evaluation{row.place, {}, tally.accuracy};
  if (!row.has_element)
    evaluation.place.element = (tally.first_fault() ? tally.first_fault() : tally.largest_error()).element;
  for (size_t i = 0; i < got.size(); ++i)
    evaluation.outputs.push_back({row.inputs.input(i), got[i], scorer.judge(i, got[i])});
  return evaluation;
}

}  // namespace ulplab::meter
