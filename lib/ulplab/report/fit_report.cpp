#include <cmath>
#include <numeric>

#include "ulplab/meter/fitted.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {
namespace {

std::string_view type_name(const fit::FitProblem& problem) {
  return problem.coefficients ? name_of(*problem.coefficients) : "double";
}

struct ErrorNames {
  std::string_view key;
  std::string words;
};

ErrorNames error_names(const fit::FitProblem& problem) {
  if (problem.error == fit::ErrorKind::ulp)
    return {"ulp", fmt::format("ULP error in {}", name_of(problem.dtype))};
  if (problem.error == fit::ErrorKind::absolute) return {"abs", "absolute error"};
  return {"rel", "relative error"};
}

// A row for each power. A denominator's coefficients stand beside the numerator's.
Table coefficient_table(const fit::Fit& fit) {
  std::vector<size_t> powers(std::max(fit.coefficients.size(), fit.denominator.size()));
  std::iota(powers.begin(), powers.end(), 0);
  Table table;
  table.add_column(numeric("power"), powers, [](size_t power) { return std::to_string(power); });
  const auto add = [&](const char* hex, const char* decimal, const std::vector<double>& c) {
    table.add_column(numeric(hex), powers,
                     [&](size_t k) { return k < c.size() ? fmt::format("{:a}", c[k]) : ""; });
    table.add_column(numeric(decimal), powers,
                     [&](size_t k) { return k < c.size() ? fmt::format("{}", c[k]) : ""; });
  };
  add("coefficient", "decimal", fit.coefficients);
  if (fit.denominator.size() > 1) add("denominator", "denominator_decimal", fit.denominator);
  return table;
}

Table fit_card(const fit::FitProblem& problem, const fit::Fit& fit) {
  const bool rational = fit.denominator.size() > 1;
  const char* const best = rational ? "differential correction" : "Remez";
  const char* const series = rational ? "Padé" : "Taylor";
  Table card =
      render::card(fmt::format("{} on [{:.9g}, {:.9g}]: degree {} by {}, with {} coefficients",
                               problem.function.text, problem.lo, problem.hi, fit.degree().text(),
                               problem.method == fit::FitMethod::remez ? best : series, type_name(problem)),
                   "figure", "value");
  const bool has_bits =
      problem.error == fit::ErrorKind::relative && !problem.weight && fit.max_error > 0 && fit.max_error < 1;
  if (problem.weight) card.rows.push_back({"weight", problem.weight->text});
  card.rows.push_back(
      {fmt::format("max {}{}", problem.weight ? "weighted " : "", error_names(problem).words),
       fmt::format("{:.6e}{} at {:.9g}", fit.max_error,
                   has_bits ? fmt::format(" ({:.1f} bits)", -std::log2(fit.max_error)) : "", fit.worst_x)});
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
    table.columns.push_back(numeric(name));
    for (std::vector<std::string>& row : table.rows) row.push_back(cell);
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
  json["degree"] = fit.degree().numerator;
  json["coefficient_type"] = type_name(problem);
  for (const double c : fit.coefficients) json["coefficients"].push_back(fmt::format("{:a}", c));
  json["denominator_degree"] = fit.degree().denominator;
  for (const double c : fit.denominator) json["denominator"].push_back(fmt::format("{:a}", c));
  json["error"] = error_names(problem).key;
  json["ulp_dtype"] = problem.error == fit::ErrorKind::ulp ? Json(name_of(problem.dtype)) : Json();
  json["weight"] = problem.weight ? Json(problem.weight->text) : Json();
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
