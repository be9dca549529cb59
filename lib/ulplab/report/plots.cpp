#include "ulplab/report/plots.h"

#include <numeric>

#include "ulplab/report/choose_report.h"
#include "ulplab/report/figure_words.h"

namespace ulplab::report {
namespace {

constexpr size_t kMostCharts = 24;
constexpr size_t kMostOverlaid = 4;
constexpr size_t kMostLabelledBars = 16;
constexpr double kFarthestRule = 10;  // times the largest value

// "exp in fp16 on ascend-910b, for x in [1, 2]", as far as the rows agree.
std::string shared_text(const Rows& rows) {
  const auto shared = [&](const std::string& field, std::string_view lead) {
    const bool has = grouped_by(rows, {field}).size() == 1 && !rows[0]->text(field).empty();
    return has ? std::string(lead) + rows[0]->text(field) : "";
  };
  std::string subject;
  for (const char* field : {"kernel", "source", "function"})
    subject = subject.empty() ? shared(field, "") : subject;
  return subject + shared("dtype", " in ") +
         (rows[0]->text("out_dtype") == rows[0]->text("dtype") ? "" : shared("out_dtype", " to ")) +
         shared("target", " on ") + shared("values", " from ") +
         (shared("range", "").empty() ? "" : ", for " + range_words(*rows[0]));
}

std::string titled(std::string_view what, const Rows& rows) {
  const std::string shared = shared_text(rows);
  return fmt::format("{}{}{}", what, shared.empty() || shared[0] == ' ' || shared[0] == ',' ? "" : ": ",
                     shared);
}

std::string row_tip(const ResultRow& row, const Words& figures) {
  Words lines = {printable(shared_text({&row}))};
  Words shown = figures;
  for (const char* field : {"max_ulp", "faults", "cycles", "inputs"}) {
    if (!has_item(shown, field)) shown.emplace_back(field);
  }
  for (const std::string& field : shown) {
    if (!row.text(field).empty()) lines.push_back(fmt::format("{}: {}", heading_of(field), row.text(field)));
  }
  return join(lines, "\n");
}

Words plot_caveats(const Rows& rows, bool cycles) {
  Words caveats;
  if (std::ranges::any_of(rows, &ResultRow::sampled))
    caveats.emplace_back("A sample gives a lower bound on the error.");
  if (std::ranges::any_of(rows, &ResultRow::at_bounds)) {
    caveats.emplace_back(
        "Where an instruction's rounding is not published, this is the worst of three directions.");
  } else if (std::ranges::any_of(rows, &ResultRow::assumes)) {
    caveats.emplace_back("Where an instruction's rounding is not published, it is assumed.");
  }
  if (cycles) caveats.emplace_back("Cycles are a model's estimate.");
  return caveats;
}

// A chart for each part. `make` takes the part's rows.
template <class Make>
render::Plot plot_of(std::string title, const Rows& rows, const std::vector<Rows>& parts, bool cycles,
                     Make make) {
  render::Plot plot{std::move(title), {}, {}, plot_caveats(rows, cycles)};
  for (size_t i = 0; i < std::min(parts.size(), kMostCharts); ++i) plot.charts.push_back(make(parts[i]));
  if (parts.size() > kMostCharts)
    plot.notes.push_back(
        fmt::format("{}: only the first {} of {} charts are drawn.", plot.title, kMostCharts, parts.size()));
  if (parts.empty()) plot.notes.push_back(fmt::format("{}: no result has these figures.", plot.title));
  return plot;
}

void set_side_by_side(render::Plot& plot) {
  for (render::Chart& chart : plot.charts) chart.wide = plot.charts.size() == 1;
}

// Split by `always`, and then by function, dtype and target for as long as a part has more than `most`
// series. The rows of a series differ only in the fields `along`.
std::vector<Rows> parts_of(const Rows& rows, Words always, size_t most, const Words& along = {}) {
  const auto series_in = [&](const Rows& part) { return grouped_by(part, telling_fields(part, along)); };
  const auto crowded = [&](const Rows& part) { return series_in(part).size() > most; };
  for (const char* field : {"function", "dtype", "out_dtype", "target"}) {
    if (std::ranges::any_of(grouped_by(rows, always), crowded)) always.emplace_back(field);
  }
  std::vector<Rows> parts;
  for (const Rows& group : grouped_by(rows, always)) {
    const std::vector<Rows> series = series_in(group);
    for (size_t i = 0; i < series.size(); ++i) {
      if (i % most == 0) parts.emplace_back();
      parts.back().insert(parts.back().end(), series[i].begin(), series[i].end());
    }
  }
  return parts;
}

// The fields that name a part's series: those that tell all the rows apart and that its title lacks.
Words series_keys(const Rows& all, const Rows& part, const Words& along = {}) {
  Words keys = telling_fields(all, along);
  std::erase_if(keys, [&](const std::string& key) {
    const bool in_title = find_named(fields(), key) != nullptr || part.size() == 1;
    return in_title && grouped_by(part, {key}).size() == 1;
  });
  return keys;
}

Words names_in(const Rows& all, const Rows& part) {
  const Words keys = series_keys(all, part);
  return mapped(part, [&](const ResultRow* row) { return label_of(*row, keys); });
}

// Gives a name the same colour in every chart of a plot, for as long as colours last.
void share_colours(render::Plot& plot) {
  Words names;
  for (const render::Chart& chart : plot.charts) {
    for (const render::Series& series : chart.series) {
      if (series.kind != render::Series::Kind::front && !has_item(names, series.name))
        names.push_back(series.name);
    }
  }
  if (names.size() > render::kMostSeries) return;
  for (render::Chart& chart : plot.charts) {
    for (render::Series& series : chart.series)
      series.colour = std::ranges::find(names, series.name) - names.begin();
  }
}

render::Chart distance_chart(const Rows& rows, const Words& names) {
  render::Chart chart{titled("Distance from the correctly rounded result", rows),
                      {"distance, in representable values", 0, score::kBucketNames.size() + 1}};
  for (size_t i = 0; i <= score::kBucketNames.size(); ++i)
    chart.x.ticks.push_back({static_cast<double>(i) + 0.5, i < score::kBucketNames.size()
                                                               ? std::string(score::kBucketNames.at(i))
                                                               : "faults"});
  const double width = 0.8 / static_cast<double>(rows.size());
  double most = 1;
  for (size_t k = 0; k < rows.size(); ++k) {
    const ResultRow& row = *rows[k];
    std::vector<uint64_t> counts(row.distance.begin(), row.distance.end());
    const auto inputs = static_cast<uint64_t>(*row.number("inputs"));
    counts.push_back(inputs - std::accumulate(counts.begin(), counts.end(), uint64_t{0}));
    render::Series series{render::Series::Kind::bars, names[k], k};
    for (size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] == 0) continue;
      const auto count = static_cast<double>(counts[i]);
      const double left = static_cast<double>(i) + 0.1 + static_cast<double>(k) * width;
      const bool faults = i == score::kBucketNames.size();
      const std::string tip =
          fmt::format("{}\n{}{}: {} of {} inputs", printable(shared_text({&row})), faults ? "" : "distance ",
                      chart.x.ticks[i].text, with_commas(counts[i]), row.text("inputs"));
      series.dots.push_back({left, count, tip, rows.size() <= 2 ? with_commas(counts[i]) : "",
                             faults && rows.size() == 1, false, left + width * 0.94});
      most = std::max(most, count);
    }
    chart.series.push_back(std::move(series));
  }
  chart.y = render::log_scale("inputs", 1, std::pow(most, 1.06) * 1.2);
  chart.y.lo = 0.5;  // so that a count of one has a bar
  return chart;
}

// With the places of the rules that cross the field's axis. A rule far past every result would take the axis
// from them, so it is left to the legend.
std::vector<double> values_of(const Rows& rows, const std::string& field,
                              const std::vector<render::Rule>& rules = {}, bool upright = false) {
  std::vector<double> values = mapped(rows, [&](const ResultRow* row) { return *row->number(field); });
  const double farthest = kFarthestRule * std::ranges::max(values);
  for (const render::Rule& rule : rules) {
    if (rule.upright == upright && (rule.at <= farthest || farthest <= 0)) values.push_back(rule.at);
  }
  return values;
}

render::Scale field_scale(const std::string& field, const std::vector<double>& values) {
  // Bits are logarithms already, so zero is no natural start, and the last of them is the one that matters.
  if (field == "bits") {
    const auto [least, most] = std::ranges::minmax(values);
    const double pad = std::max(0.25, (most - least) / 20);
    return render::linear_scale(heading_of(field), std::floor(least - pad), std::ceil(most + pad));
  }
  const bool in_ulp = field.ends_with("_ulp");
  return render::scale_for(heading_of(field), values, true, in_ulp ? 0.01 : 1e-300);
}

// A parameter takes few whole values, and each gets a tick.
render::Scale parameter_scale(const std::string& field, const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  const double pad = std::max(0.25, (most - least) / 25);
  render::Scale scale = render::linear_scale(field, least - pad, most + pad, 14);
  std::erase_if(scale.ticks,
                [](const render::Tick& tick) { return std::abs(tick.at - std::round(tick.at)) > 1e-9; });
  return scale;
}

Rows with_figures(const Rows& rows, const std::string& y, const std::string& x) {
  return those_of(rows, [&](const ResultRow* row) {
    return std::isfinite(row->number(y).value_or(NAN)) && std::isfinite(row->number(x).value_or(NAN));
  });
}

render::Dot dot_of(const ResultRow& row, const std::string& y, const std::string& x) {
  return {*row.number(x), *row.number(y), row_tip(row, {x, y}), "", row.faulty()};
}

// "Max ULP against cycles"
std::string against(const std::string& y, const std::string& x, std::string_view joint = "against") {
  std::string title = fmt::format("{} {} {}", heading_of(y), joint, heading_of(x));
  title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
  return title;
}

// By rising cost, each row that is better than all cheaper ones, among those with the fewest faults.
Rows front_of(const Rows& rows, const std::string& y, const std::string& cost) {
  const auto error = [&](const ResultRow* row) { return *row->number(y) * (y == "bits" ? -1 : 1); };
  const double fewest = std::ranges::min(values_of(rows, "faults"));
  Rows sorted = those_of(rows, [&](const ResultRow* row) { return row->number("faults") == fewest; });
  std::ranges::stable_sort(sorted, {},
                           [&](const ResultRow* row) { return std::pair(*row->number(cost), error(row)); });
  Rows front;
  for (const ResultRow* row : sorted) {
    if (front.empty() || error(row) < error(front.back())) front.push_back(row);
  }
  return front;
}

render::Chart front_chart(const Rows& rows, const std::string& y, const std::string& cost, const Rows& chosen,
                          const std::vector<render::Rule>& rules) {
  const std::vector<double> xs = values_of(rows, cost, rules, true);
  render::Chart chart{titled(against(y, cost), rows),
                      field_scale(cost, xs),
                      field_scale(y, values_of(rows, y, rules)),
                      {},
                      rules};
  if (const auto [least, most] = std::ranges::minmax(xs); most > least && most < 100 * least) {
    const double pad = (most - least) / 8;
    chart.x = render::linear_scale(heading_of(cost), std::max(0.0, least - pad), most + pad, 6);
  }
  const Rows front = front_of(rows, y, cost);
  chart.series.push_back({render::Series::Kind::front, "the best at each cost"});
  for (const ResultRow* row : front) chart.series[0].dots.push_back({*row->number(cost), *row->number(y)});
  if (front.size() == 1) chart.series.clear();

  // Colours go by the first fields that tell the rows apart, and labels by the rest.
  const Words keys = telling_fields(rows);
  Words coloured;
  for (const std::string& key : keys) {
    coloured.push_back(key);
    const size_t most = coloured.size() == 1 ? render::kMostSeries : kMostOverlaid;
    if (grouped_by(rows, coloured).size() <= most && with_figures(rows, key, key).empty()) continue;
    coloured.pop_back();
    break;
  }
  const Words labelled(keys.begin() + std::ssize(coloured), keys.end());
  size_t colour = 0;
  for (const Rows& group : grouped_by(rows, coloured)) {
    render::Series series{render::Series::Kind::dots, label_of(*group[0], coloured), colour++};
    for (const ResultRow* row : group) {
      render::Dot& dot = series.dots.emplace_back(dot_of(*row, y, cost));
      dot.ringed = has_item(chosen, row);
      if (dot.ringed || rows.size() <= render::kMostSeries || has_item(front, row))
        dot.label = label_of(*row, labelled);
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

// A bar for each series at each value of `by`. The rows of a series differ in that field.
render::Chart bar_chart(const std::vector<std::pair<std::string, Rows>>& all_series, const std::string& y,
                        const std::string& by) {
  Rows rows;
  for (const auto& [name, some] : all_series) rows.insert(rows.end(), some.begin(), some.end());
  const Words values = mapped(grouped_by(rows, {by}), [&](const Rows& same) { return same[0]->text(by); });
  render::Chart chart{titled(against(y, by, "by"), rows),
                      {.title = heading_of(by), .hi = static_cast<double>(values.size()), .names = true},
                      render::scale_for(heading_of(y), values_of(rows, y), !y.starts_with("cycles"))};
  for (size_t i = 0; i < values.size(); ++i)
    chart.x.ticks.push_back({static_cast<double>(i) + 0.5, values[i]});
  const double width = 0.8 / static_cast<double>(all_series.size());
  for (const auto& [name, some] : all_series) {
    const size_t k = chart.series.size();
    render::Series& series = chart.series.emplace_back(render::Series{render::Series::Kind::bars, name, k});
    for (const ResultRow* row : some) {
      const auto place = std::ranges::find(values, row->text(by)) - values.begin();
      const double left = static_cast<double>(place) + 0.1 + static_cast<double>(k) * width;
      series.dots.push_back({left, *row->number(y), row_tip(*row, {y}),
                             rows.size() <= kMostLabelledBars ? short_figure(*row, y) : "", row->faulty(),
                             false, left + width * 0.94});
    }
  }
  return chart;
}

}  // namespace

render::Plot error_plot(const Rows& rows) {
  const Rows drawn = those_of(rows, &ResultRow::has_profile);
  render::Plot plot =
      plot_of("Max ULP against x", drawn,
              parts_of(drawn, {"function", "dtype", "out_dtype", "range", "values"}, kMostOverlaid), false,
              [&](const Rows& part) {
                return profile_chart(titled("Max ULP against x", part), part, names_in(drawn, part));
              });
  if (std::ranges::any_of(drawn, [](const ResultRow* row) { return row->arity > 1; }))
    plot.notes.emplace_back(
        std::ranges::any_of(drawn, [](const ResultRow* row) { return row->arity > 2; })
            ? "With several inputs, x is the first, and a bin holds the worst over the others."
            : "With two inputs, x is the first, and a bin holds the worst over the second.");
  share_colours(plot);
  return plot;
}

render::Plot distance_plot(const Rows& rows) {
  render::Plot plot =
      plot_of("Histogram of distances", rows,
              parts_of(rows, {"function", "dtype", "out_dtype", "range", "values"}, kMostOverlaid), false,
              [&](const Rows& part) { return distance_chart(part, names_in(rows, part)); });
  if (std::ranges::any_of(rows, &ResultRow::at_bounds))
    plot.notes.emplace_back(
        "Distances take every instruction as correctly rounded if its rounding is not published.");
  share_colours(plot);
  return plot;
}

render::Plot line_plot(const Rows& rows, const std::string& y, const std::string& x,
                       const std::vector<render::Rule>& rules) {
  const Rows drawn = with_figures(rows, y, x);
  render::Plot plot = plot_of(
      against(y, x), drawn, parts_of(drawn, {"function"}, render::kMostSeries, {x}), y.starts_with("cycles"),
      [&](const Rows& part) {
        const std::vector<double> xs = values_of(part, x, rules, true);
        render::Chart chart{titled(against(y, x), part),
                            find_named(fields(), x) != nullptr ? field_scale(x, xs) : parameter_scale(x, xs),
                            field_scale(y, values_of(part, y, rules)),
                            {},
                            rules};
        const Words keys = series_keys(drawn, part, {x});
        for (const Rows& group : grouped_by(part, keys)) {
          render::Series series{render::Series::Kind::line, label_of(*group[0], keys), chart.series.size()};
          for (const ResultRow* row : group) series.dots.push_back(dot_of(*row, y, x));
          std::ranges::stable_sort(series.dots, {}, &render::Dot::x);
          chart.series.push_back(std::move(series));
        }
        return chart;
      });
  share_colours(plot);
  set_side_by_side(plot);
  return plot;
}

render::Plot front_plot(const Rows& rows, const std::string& y, const Rows& chosen,
                        const std::vector<render::Rule>& rules, const std::string& cost) {
  const Rows drawn = with_figures(rows, y, cost);
  const bool mixes_tiles = grouped_by(drawn, {"tile"}).size() > 1;
  render::Plot plot =
      plot_of(against(y, cost), drawn,
              grouped_by(drawn, {"function", "dtype", "out_dtype", "target", "range", "values", "tile"}),
              true, [&](const Rows& part) {
                render::Chart chart = front_chart(part, y, cost, chosen, rules);
                if (mixes_tiles) chart.x.title += " for a tile of " + part[0]->text("tile");
                return chart;
              });
  if (!chosen.empty()) plot.notes.insert(plot.notes.begin(), "A ring marks the answer.");
  share_colours(plot);
  set_side_by_side(plot);
  return plot;
}

render::Plot bar_plot(const Rows& rows, const std::string& y, const std::string& by, const Rows& baselines) {
  const Rows drawn = with_figures(rows, y, y);
  const std::vector<Rows> parts = parts_of(drawn, {}, kMostOverlaid, {by});
  render::Plot plot =
      plot_of(against(y, by, "by"), drawn, parts, y.starts_with("cycles"), [&](const Rows& part) {
        // Each chart gets the baselines of its own functions, dtypes and targets.
        const Rows beside = those_of(with_figures(baselines, y, y), [&](const ResultRow* baseline) {
          return std::ranges::any_of(part, [&](const ResultRow* row) {
            return grouped_by({row, baseline}, {"function", "dtype", "target", "range", by}).size() == 1;
          });
        });
        std::vector<std::pair<std::string, Rows>> series;
        for (const auto& [role, some] : {std::pair("baseline ", beside), std::pair("", part)}) {
          const Words keys = telling_fields(some, {by});
          for (const Rows& group : grouped_by(some, keys))
            series.emplace_back(trim(role + label_of(*group[0], keys)), group);
        }
        if (!beside.empty() && series.back().first.empty()) series.back().first = "answer";
        return bar_chart(series, y, by);
      });
  if (std::ranges::any_of(drawn, &ResultRow::faulty) || std::ranges::any_of(baselines, &ResultRow::faulty))
    plot.notes.emplace_back("A red bar has faults.");
  if (y.starts_with("cycles")) plot.caveats = plot_caveats({}, true);
  share_colours(plot);
  return plot;
}

std::vector<render::Plot> measure_plots(std::span<const ResultRow> results) {
  const Rows rows = pointers_to(results);
  std::vector<render::Plot> plots = {error_plot(rows), distance_plot(rows)};
  const Words keys = telling_fields(rows);
  for (const std::string& key : keys) {
    if (with_figures(rows, "bits", key).size() > 1) plots.push_back(line_plot(rows, "bits", key));
  }
  const Rows costed = with_figures(rows, "max_ulp", "cycles");
  if (grouped_by(costed, {"function", "dtype", "out_dtype", "target", "tile"}).size() < costed.size())
    plots.push_back(front_plot(rows, "max_ulp"));
  std::erase_if(plots, [](const render::Plot& plot) { return plot.charts.empty(); });
  return plots;
}

render::Plot choose_plot(std::span<const search::Choice> choices, const search::Constraints& constraints) {
  std::vector<ResultRow> rows;
  std::vector<size_t> best;
  for (const search::Choice& choice : choices) {
    if (choice.best) best.push_back(rows.size());
    for (const Result* result : results_in(choice)) rows.push_back(row_of(json_row(*result)));
  }
  Rows chosen;
  for (const size_t i : best) chosen.push_back(&rows[i]);
  std::vector<render::Rule> rules;
  for (const score::Budget& budget : constraints.coverage.budgets) {
    if (budget.metric == score::kUlp)
      rules.push_back({budget.limit, fmt::format("budget, {} ULP", budget.limit)});
  }
  if (constraints.most_cycles)
    rules.push_back({static_cast<double>(*constraints.most_cycles),
                     fmt::format("budget, {} cycles", *constraints.most_cycles), true});
  return front_plot(pointers_to(rows), "max_ulp", chosen, rules);
}

}  // namespace ulplab::report
