#include <cmath>

#include "ulplab/meter/fitted.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {
namespace {

std::string_view type_name(const fit::FitProblem& problem) {
  return problem.coefficients ? name_of(*problem.coefficients) : "double";
}

Table coefficient_table(const fit::Fit& fit) {
  Table table{"", {numeric("power"), numeric("coefficient"), numeric("decimal")}};
  for (int power = 0; power <= fit.degree(); ++power) {
    const double c = fit.coefficients[power];
    table.rows.push_back({std::to_string(power), fmt::format("{:a}", c), fmt::format("{}", c)});
  }
  return table;
}

Table fit_card(const fit::FitProblem& problem, const fit::Fit& fit) {
  Table card = render::card(
      fmt::format("{} on [{:.9g}, {:.9g}]: degree {} by {}, with {} coefficients", problem.function.text,
                  problem.lo, problem.hi, fit.degree(),
                  problem.method == fit::FitMethod::remez ? "Remez" : "Taylor", type_name(problem)),
      "figure", "value");
  const bool has_bits = problem.relative && fit.max_error > 0 && fit.max_error < 1;
  card.rows = {
      {problem.relative ? "max relative error" : "max absolute error",
       fmt::format("{:.6e}{} at {:.9g}", fit.max_error,
                   has_bits ? fmt::format(" ({:.1f} bits)", -std::log2(fit.max_error)) : "", fit.worst_x)}};
  if (problem.coefficients || fit.max_error > fit.unrounded_error * 1.001)
    card.rows.push_back({"before rounding", fmt::format("{:.6e}", fit.unrounded_error)});
  card.rows.push_back({"to paste", "y = " + meter::source_of(problem, fit)});
  return card;
}

Table measured_table(const Result& result) {
  Table table{"On the target",
              {"dtype", "compute", "target", numeric("max ULP"), "faults", numeric("worst input"),
               numeric("cycles"), "inputs"}};
  const Candidate& candidate = result.candidate;
  table.rows.push_back({dtype_name(candidate), candidate.kernel.parameter("compute"), target_name(candidate),
                        max_ulp_text(result.accuracy), faults_text(result.accuracy), worst_input_text(result),
                        cycles_text(candidate), inputs_text(result)});
  table.notes = caveats({&result, 1});
  return table;
}

// A row for each coefficient, with the fit's figures beside each.
Table coefficient_table(const fit::Fit& fit, const std::optional<Result>& measured) {
  Table table = coefficient_table(fit);
  const auto add = [&](const char* name, const std::string& cell) {
    table.add_column(numeric(name), fit.coefficients, [&](double) { return cell; });
  };
  add("max_error", fmt::format("{}", fit.max_error));
  const double ulp = !measured ? -1 : measured->accuracy.peaks[score::kUlp].error;
  add("max_ulp", ulp < 0 ? "" : fmt::format("{}", ulp));
  add("faults", !measured ? "" : std::to_string(measured->accuracy.fault_count()));
  add("exhaustive", !measured ? "" : fmt::format("{}", measured->exhaustive));
  return table;
}

}  // namespace

Json json_fit(const fit::FitProblem& problem, const fit::Fit& fit, const std::optional<Result>& measured) {
  Json json = json_document();
  json["function"] = problem.function.text;
  json["range"] = {problem.lo, problem.hi};
  json["method"] = problem.method == fit::FitMethod::remez ? "remez" : "taylor";
  json["degree"] = fit.degree();
  json["coefficient_type"] = type_name(problem);
  for (const double c : fit.coefficients) json["coefficients"].push_back(fmt::format("{:a}", c));
  json["error"] = problem.relative ? "rel" : "abs";
  json["max_error"] = fit.max_error;
  json["worst_x"] = fit.worst_x;
  json["unrounded_error"] = fit.unrounded_error;
  json["source"] = meter::source_of(problem, fit);
  json["measured"] = !measured ? Json() : json_of(*measured);
  return json;
}

std::string report_fit(const fit::FitProblem& problem, const fit::Fit& fit,
                       const std::optional<Result>& measured, const Style& style) {
  if (style.format == OutputFormat::json) return json_text(json_fit(problem, fit, measured));
  if (style.format == OutputFormat::csv)
    return render::render({coefficient_table(fit, measured)}, style.format);
  std::vector<Table> tables = {fit_card(problem, fit), coefficient_table(fit)};
  if (measured) tables.push_back(measured_table(*measured));
  if (measured && !problem.coefficients && problem.method == fit::FitMethod::remez)
    tables.back().notes.push_back(
        fmt::format("A kernel rounds each double by itself; --coefficients {} searches for better ones.",
                    measured->candidate.kernel.parameter("compute")));
  return with_footer(tables, style);
}

}  // namespace ulplab::report
