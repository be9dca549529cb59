// What each command prints.
#pragma once

#include "ulplab/codegen/ascendc.h"
#include "ulplab/fit/fit.h"
#include "ulplab/report/json.h"
#include "ulplab/search/overview.h"
#include "ulplab/search/standard_tables.h"

namespace ulplab::report {

struct Style {
  OutputFormat format = OutputFormat::text;
  std::vector<std::string> command{};  // for the footer of Markdown
  Words columns{};  // the figures that a table of results shows, or empty for its usual ones
  // If it is set, it is given the tables, and returns the text that stands in their place.
  std::function<std::string(const std::vector<Table>&)> take_tables{};

  std::string rendered(const std::vector<Table>& tables) const {
    return take_tables ? take_tables(tables) : render::render(tables, format);
  }
};

std::string report_measure(std::span<const Result> results, const Style& style);
std::string report_tables(const search::StandardTables& tables, const Style& style);

std::string report_overview(const search::Overview& overview, const Style& style);

struct Evaluations {
  Candidate candidate;
  std::vector<meter::Evaluation> points;
};

std::string report_eval(std::span<const Evaluations> evaluations, const Style& style);

// The candidate as a .ulp file. As text it is that file and nothing else.
std::string report_source(const Candidate& candidate, const Style& style);

// The error of a result in one sentence, for the heading of an export.
std::string error_sentence(const Result& result);

// An export, as report_source() gives a kernel file, with its own tile and cost.
std::string report_export(const Candidate& candidate, const codegen::Exported& exported, const Style& style);

// What `fit` prints. `measured` is the polynomial on the target, if it can run there.
std::string report_fit(const fit::FitProblem& problem, const fit::Fit& fit,
                       const std::optional<Result>& measured, const Style& style);
Json json_fit(const fit::FitProblem& problem, const fit::Fit& fit, const std::optional<Result>& measured);

// The costed listing of each.
std::string report_listing(std::span<const Candidate> candidates, const Style& style);

// The kernels, targets and functions.
std::string report_catalogue(const Style& style);

// Every figure of a target, with its mark and source.
std::string report_target(const target::Target& target, const Style& style);

// The tables, then each distinct footnote once, and in Markdown the command and the version.
std::string with_footer(std::vector<Table> tables, const Style& style, const Words& footnotes = {});

// Got, want and the error at each input.
Table points_table(const Candidate& candidate, std::span<const meter::Evaluation> points);

// What `measure` prints as text.
std::vector<Table> measure_tables(std::span<const Result> results, const Words& columns = {});

// One row for each result, with plain numbers: the CSV of `measure` as it was first released. A command adds
// its own columns to these, and then the later ones, so that no released column moves.
Table flat_table(std::span<const Result> results);
void add_later_columns(Table& table, std::span<const Result> results);

}  // namespace ulplab::report
