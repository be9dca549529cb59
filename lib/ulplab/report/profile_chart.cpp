#include "ulplab/report/plots.h"

#include <algorithm>
#include <cmath>

#include "ulplab/number/value_text.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/figure_words.h"
#include "ulplab/report/profile_ruler.h"

namespace ulplab::report {
namespace {

constexpr double kCorrectRounding = 0.5;
constexpr double kLeastShownUlp = 0.1;

std::string fault_tip(const ResultRow& row, const score::ProfileBin& bin) {
  return fmt::format("faults: {}, such as at {}", faults_text(bin.faults),
                     input_text(row.dtype, row.arity, bin.first_fault));
}

std::string peak_tip(const ResultRow& row, const score::ProfileBin& bin) {
  return fmt::format("{} ULP at {}", ulp_text(bin.peak.error),
                     input_text(row.dtype, row.arity, bin.peak.input));
}

// The bin past the last is that of NaN.
const score::ProfileBin& bin_at(const ResultRow& row, size_t i) {
  return i < row.profile->bins.size() ? row.profile->bins[i] : row.profile->nan;
}

std::string bin_tip(const Rows& rows, const std::vector<std::string>& names, size_t i) {
  const Format format = format_of(rows[0]->dtype);
  const score::ProfileBin& ends = bin_at(*rows[0], i);
  std::string tip = "x = " + value_text(format, ends.first);
  if (ends.last != ends.first) tip += " to " + value_text(format, ends.last);
  for (size_t k = 0; k < rows.size(); ++k) {
    const score::ProfileBin& bin = bin_at(*rows[k], i);
    std::vector<std::string> parts;
    if (bin.peak) parts.push_back(peak_tip(*rows[k], bin));
    if (bin.fault_count() > 0) parts.push_back(fault_tip(*rows[k], bin));
    if (parts.empty()) parts.emplace_back(bin.inputs == 0 ? "no input scored" : "rightly NaN or infinite");
    tip += fmt::format("\n{}{}", names[k].empty() ? "" : printable(names[k]) + ": ", join(parts, "; "));
  }
  return tip;
}

// What lies in the squeezed runs.
std::string bands_note(const Rows& rows, const std::vector<BinRun>& runs) {
  if (runs.empty()) return "";
  const Format format = format_of(rows[0]->dtype);
  const std::vector<score::ProfileBin>& bins = rows[0]->profile->bins;
  Words intervals;
  double most = -1;
  for (const auto& [first, end] : runs) {
    intervals.push_back(fmt::format("[{}, {}]", render::rounded_text(format.to_double(bins[first].first)),
                                    render::rounded_text(format.to_double(bins[end - 1].last))));
    for (const ResultRow* row : rows) {
      for (size_t i = first; i < end; ++i) most = std::max(most, row->profile->bins[i].peak.error);
    }
  }
  return fmt::format(
      "The axis is squeezed where it is grey, for x in {}. There is no fault there, and {}.",
      joined_with_and(intervals),
      most <= 0 ? "no error" : fmt::format("the largest error is {} ULP", render::rounded_text(most)));
}

render::Scale error_scale(double most) {
  constexpr double kMostOnLinear = 12;
  if (most > kMostOnLinear) return render::log_scale("max ULP in each bin", kLeastShownUlp, most);
  return render::scale_for("max ULP in each bin", std::array{std::max(most, kCorrectRounding)}, false);
}

constexpr size_t kColumns = 64;
constexpr size_t kGutter = 10;

// `height` lines of bars, and one of faults if there are any.
std::string bars_of(const ResultRow& row, int height) {
  static constexpr std::array<std::string_view, 9> kBlocks = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const ProfileRuler ruler(row);
  const render::Scale x = ruler.scale(1);
  std::vector<double> errors(kColumns, -1);
  std::string faults(kColumns, ' ');
  for (size_t i = 0; i < row.profile->bins.size(); ++i) {
    const score::ProfileBin& bin = row.profile->bins[i];
    const size_t first = std::min(static_cast<size_t>(x.share(ruler.edge(i)) * kColumns), kColumns - 1);
    const auto end = std::max(first + 1, static_cast<size_t>(x.share(ruler.edge(i + 1)) * kColumns));
    for (size_t column = first; column < end; ++column) {
      errors[column] = std::max(errors[column], bin.peak.error);
      if (bin.fault_count() > 0) faults[column] = 'x';
    }
  }
  const double most = std::ranges::max(errors);
  render::Scale y = error_scale(most);
  y.hi = std::max(most, kCorrectRounding);
  std::string out;
  for (int line = height - 1; line >= 0; --line) {
    const std::string label = line == height - 1 ? fmt::format("{:.3g}", y.hi)
                              : line == 0        ? render::tick_text(y.lo)
                                                 : "";
    out += fmt::format("{:>{}} │", label, kGutter - 2);
    for (const double error : errors) {
      const int eighths =
          error < 0 ? 0 : std::max(1, static_cast<int>(std::lround(y.share(error) * height * 8)));
      out += kBlocks.at(std::clamp(eighths - 8 * line, 0, 8));
    }
    out += line == 0 && y.log ? "│ log\n" : "│\n";
  }
  const bool at_nan = row.profile->nan.fault_count() > 0;
  if (at_nan || faults.find('x') != std::string::npos)
    out += fmt::format("{:>{}} │{}│{}\n", "faults", kGutter - 2, faults, at_nan ? " NaN" : "");
  return out;
}

std::string tick_line(const ResultRow& row) {
  const render::Scale x = ProfileRuler(row).scale(0.11);
  std::string line = fmt::format("{:>{}}", "x", kGutter - 2);
  for (const render::Tick& tick : x.ticks) {
    const size_t start = kGutter + std::min(static_cast<size_t>(x.share(tick.at) * kColumns), kColumns - 1) -
                         (tick.at == x.lo ? 0 : tick.text.size() / 2);
    if (start > line.size()) line += std::string(start - line.size(), ' ') + tick.text;
  }
  return line + "\n";
}

}  // namespace

render::Chart profile_chart(std::string title, const Rows& rows, const std::vector<std::string>& names) {
  const std::vector<BinRun> quiet = quiet_runs(rows);
  const ProfileRuler ruler(*rows[0], quiet);
  render::Chart chart{std::move(title), ruler.scale(0.06)};
  const size_t bins = rows[0]->profile->bins.size();
  std::vector<std::array<double, 2>> places;
  for (size_t i = 0; i < bins; ++i) places.push_back({ruler.edge(i), ruler.edge(i + 1)});
  if (rows[0]->profile->nan.inputs > 0) {
    const double width = chart.x.hi - chart.x.lo;
    chart.x.hi += 0.055 * width;
    places.push_back({chart.x.hi - 0.02 * width, chart.x.hi});
    chart.x.ticks.push_back({chart.x.hi - 0.01 * width, "NaN"});
  }
  double most = 0;
  for (size_t k = 0; k < rows.size(); ++k) {
    const ResultRow& row = *rows[k];
    render::Series series{render::Series::Kind::bins, names[k], k};
    if (rows.size() > 1 && row.number("max_ulp"))
      series.suffix = fmt::format(" (up to {} ULP)", short_figure(row, "max_ulp"));
    score::Peak peak;
    for (const score::ProfileBin& bin : row.profile->bins) peak.consider(bin.peak);
    for (size_t i = 0; i < places.size(); ++i) {
      const score::ProfileBin& bin = bin_at(row, i);
      const auto [from, to] = places[i];
      if (bin.peak) {
        const bool worst = bin.peak.input == peak.input;
        series.dots.push_back({from, bin.peak.error, "", worst && rows.size() == 1 ? peak_tip(row, bin) : "",
                               false, worst, to});
        most = std::max(most, bin.peak.error);
      }
      if (bin.fault_count() == 0) continue;
      if (series.faults.empty() || series.faults.back().x_end != from) series.faults.push_back({from});
      series.faults.back().x_end = to;
    }
    chart.series.push_back(std::move(series));
  }
  for (size_t i = 0; i < places.size(); ++i)
    chart.tips.push_back({places[i][0], 0, bin_tip(rows, names, i), "", false, false, places[i][1]});
  for (const auto& [first, end] : quiet)
    chart.bands.push_back({.x = ruler.edge(first), .x_end = ruler.edge(end)});
  chart.note = bands_note(rows, quiet);
  chart.y = error_scale(most);
  chart.rules.push_back({kCorrectRounding, "0.5 ULP, correct rounding"});
  return chart;
}

std::string terminal_profiles(const Rows& rows) {
  const Rows drawn = those_of(rows, &ResultRow::has_profile);
  if (drawn.empty()) return "";
  const bool at_bounds = std::ranges::any_of(drawn, &ResultRow::at_bounds);
  const std::vector<std::string> keys = telling_fields(drawn);
  std::string out = fmt::format("\nMax ULP along x{}\n", at_bounds ? ", at bounds" : "");
  for (const Rows& group : grouped_by(drawn, {"dtype", "range", "values"})) {
    out += "\n";
    for (const ResultRow* row : group) {
      if (drawn.size() > 1) out += fmt::format("{:{}}{}\n", "", kGutter, printable(label_of(*row, keys)));
      out += bars_of(*row, drawn.size() == 1 ? 4 : 1);
    }
    out += tick_line(*group[0]);
  }
  return out;
}

}  // namespace ulplab::report
