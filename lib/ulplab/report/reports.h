#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "ulplab/meter/result.h"
#include "ulplab/render/table.h"
#include "ulplab/search/standard_tables.h"

namespace ulplab::report {

// What each command prints.

struct Style {
  render::OutputFormat format = render::OutputFormat::text;
  std::vector<std::string> command{};  // for the footer of Markdown
};

std::string report_measure(std::span<const meter::Result> results, const Style& style);

nlohmann::ordered_json json_measure(std::span<const meter::Result> results);
std::string report_tables(const search::StandardTables& tables, const Style& style);

struct Evaluations {
  meter::Candidate candidate;
  std::vector<meter::Evaluation> points;
};

std::string report_eval(std::span<const Evaluations> evaluations, const Style& style);

// The costed listing of each.
std::string report_listing(std::span<const meter::Candidate> candidates, const Style& style);

// The kernels, targets and functions.
std::string report_catalogue(const Style& style);

// Every figure of a target, with its mark and source.
std::string report_target(const target::Target& target, const Style& style);

// The tables, and in Markdown the command and the version below them.
std::string with_footer(const std::vector<render::Table>& tables, const Style& style);

// Got, want and the error at each input.
render::Table points_table(const meter::Candidate& candidate, std::span<const meter::Evaluation> points);

// What `measure` prints as text.
std::vector<render::Table> measure_tables(std::span<const meter::Result> results);

// One row for each result, with plain numbers: the CSV of `measure`.
render::Table flat_table(std::span<const meter::Result> results);

}  // namespace ulplab::report
