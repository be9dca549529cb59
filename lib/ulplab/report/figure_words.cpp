#include "ulplab/report/figure_words.h"

#include <cmath>

namespace ulplab::report {

std::string short_figure(const ResultRow& row, std::string_view field) {
  const std::optional<double> number = row.number(field);
  std::string text = row.text(field);
  if (!number) return text;
  if (field == "faults" || field == "inputs") return with_commas(static_cast<uint64_t>(*number));
  const Field* known = find_named(fields(), field);
  const bool is_measured = known != nullptr && (known->kind == Field::Kind::error || field == "cycles_ratio");
  if (!is_measured || !std::isfinite(*number)) return text;
  if (*number >= 100 && *number < 1e7) return with_commas(std::llround(*number));
  if (*number >= 10 && *number < 100) return fmt::format("{:.1f}", *number);
  if (text.find('e') == std::string::npos) return text;
  const Words parts = split(fmt::format("{:.1e}", *number), "e");
  return *number == 0 ? "0" : fmt::format("{}e{}", parts[0], std::stoi(parts[1]));
}

Words intervals_of(const ResultRow& row) {
  if (row.text("range").empty()) return {};
  return mapped(split(row.text("range"), " and "), [](const std::string& range) {
    // An end may be written as bits:0x3c00.
    const size_t colon = range.find(':', lower_case(range).starts_with("bits") ? range.find(':') + 1 : 0);
    return fmt::format("[{}, {}]", trim(range.substr(0, colon)), trim(range.substr(colon + 1)));
  });
}

std::string range_words(const ResultRow& row) {
  const Words intervals = intervals_of(row);
  if (intervals.empty()) return "";
  Words names = {"x", "y", "z", "w"};
  names.resize(intervals.size());
  if (std::ranges::count(intervals, intervals[0]) == std::ssize(intervals))
    return fmt::format("{} in {}", joined_with_and(names), intervals[0]);
  for (size_t i = 0; i < names.size(); ++i) names[i] += " in " + intervals[i];
  return joined_with_and(names);
}

}  // namespace ulplab::report
