#include "ulplab/report/json.h"

namespace ulplab::report {

Json json_standard(const Candidate& candidate, const std::optional<standards::StandardVerdict>& verdict) {
  if (!verdict) return nullptr;
  Json figures = Json::object();
  for (const standards::StandardFigure& figure : verdict->figures) {
    figures[std::string(figure.name)] = {
        {"value", json_error(figure.value.value_or(-1))}, {"limit", figure.limit}, {"met", figure.met}};
  }
  return {
      {"name", name_of(verdict->standard)},
      {"passed", verdict->passed},
      {"weights", verdict->by_value ? "by_value" : "equal"},
      {"figures", figures},
      {"faults", verdict->faults},
      {"failing_input", verdict->failing_input ? json_input(candidate, *verdict->failing_input) : Json()}};
}

std::string standard_text(const Candidate& candidate, const standards::StandardVerdict& verdict) {
  std::vector<std::string> parts;
  if (verdict.faults > 0) parts.push_back(count_text(verdict.faults, "nan or inf fault"));
  for (const standards::StandardFigure& figure : verdict.figures)
    parts.push_back(fmt::format("{} {} ({}limit {:.5g})", figure.name,
                                figure.value ? fmt::format("{:.5g}", *figure.value) : "-",
                                figure.met ? "" : "over the ", figure.limit));
  std::string text = fmt::format("{} {}: {}", verdict.passed ? "passes" : "fails", name_of(verdict.standard),
                                 join(parts, ", "));
  if (verdict.passed && !std::ranges::all_of(verdict.figures, &standards::StandardFigure::met))
    text += "; this standard does not need every limit to be met";
  if (const auto& input = verdict.failing_input)
    text += fmt::format("; {} at {}", verdict.faults > 0 ? "first fault" : "worst",
                        input_and_bits(candidate, *input));
  return text;
}

}  // namespace ulplab::report
