// What `check` prints of the changes since a baseline.

#include <numeric>

#include "ulplab/report/check_report.h"
#include "ulplab/report/result_table.h"

namespace ulplab::report {
namespace {

using gate::Record;

constexpr size_t kMostDiffLines = 40;

const Record& latest(const gate::Change& change) {
  return change.after ? *change.after : change.before.value();
}

bool is_news(const gate::Change& change) {
  return verdict_on(change) != "same" || change.bits_changed || change.target_changed;
}

// "1197", or "1197 -> 1807 ROSE" for a figure that fails the check. `text_of` is asked for more detail where
// a rise does not show without it.
std::string figure_cell(const gate::Change& change, const Words& figures,
                        const std::function<std::string(const Record&, bool in_detail)>& text_of) {
  if (!change.before || !change.after) return text_of(latest(change), false);
  const auto among = [&](const Words& list) {
    return std::ranges::find_first_of(list, figures) != list.end();
  };
  const std::string mark = among(change.rose) ? " ROSE" : among(change.tolerated) ? " (rose, tolerated)" : "";
  const bool in_detail = !mark.empty() && text_of(*change.before, false) == text_of(*change.after, false);
  const std::string from = text_of(*change.before, in_detail);
  const std::string to = text_of(*change.after, in_detail);
  return (from == to ? to : from + " -> " + to) + mark;
}

Table change_table(std::span<const Checked> all, std::span<const gate::Change> changes) {
  std::vector<gate::Change> news;
  std::ranges::copy_if(changes, std::back_inserter(news), is_news);
  std::ranges::stable_sort(news, {}, [](const gate::Change& change) { return change.rose.empty(); });
  Table table{"Against the baseline", {}};
  if (news.empty()) return {"", {}, {}, {"Nothing has changed since the baseline."}, false};
  const auto add = [&](const char* heading, auto cell) { table.add_column(heading, news, cell); };
  const auto add_if_varied = [&](const char* heading, auto text_of) {
    const auto cell = [&](const gate::Change& change) { return std::invoke(text_of, latest(change)); };
    if (std::ranges::any_of(changes, [&](const gate::Change& one) { return cell(one) != cell(changes[0]); }))
      add(heading, cell);
  };
  const auto add_figure = [&](const char* heading, const Words& figures, auto text_of) {
    add(heading, [&](const gate::Change& change) { return figure_cell(change, figures, text_of); });
  };
  const auto error_of = [](score::Metric metric) {
    return [=](const Record& record, bool in_detail) {
      const double error = record.errors.at(metric);
      return in_detail ? fmt::format("{:.7g}", error) : error_text(metric, error);
    };
  };
  add("change", verdict_on);
  add("check",
      [](const gate::Change& change) { return check_label(latest(change).name, latest(change).kernel); });
  add_if_varied("dtype", &Record::types_text);
  add_if_varied("target", &Record::target);
  add_figure("max ULP", {"max_ulp"}, error_of(score::kUlp));
  for (const auto& [metric, heading] :
       {std::pair{score::kRelative, "max relative"}, {score::kAbsolute, "max absolute"}}) {
    const std::string key(request::kLimitKeys.at(metric));
    const auto has_risen = [&](const gate::Change& one) {
      return has_item(one.rose, key) || has_item(one.tolerated, key);
    };
    if (std::ranges::any_of(news, has_risen)) add_figure(heading, {key}, error_of(metric));
  }
  add_figure("faults", mapped(score::kFaults, [](score::Fault fault) { return std::string(name_of(fault)); }),
             [](const Record& r, bool in_detail) {
               return in_detail ? faults_text(r.faults)
                                : with_commas(std::reduce(r.faults.begin(), r.faults.end()));
             });
  add_figure("cycles", {"cycles"},
             [](const Record& r, bool /*in_detail*/) { return r.cycles ? std::to_string(*r.cycles) : "-"; });
  const bool bits = std::ranges::any_of(news, &gate::Change::bits_changed);
  const bool target = std::ranges::any_of(news, &gate::Change::target_changed);
  if (bits || target) {
    add("also changed", [](const gate::Change& change) {
      return change.bits_changed && change.target_changed ? "bits, target"
             : change.bits_changed                        ? "bits"
             : change.target_changed                      ? "target"
                                                          : "";
    });
  }
  cut_labels(table, 1, mapped(table.rows, [](const Words& row) { return row[1]; }));
  if (const size_t same = changes.size() - news.size(); same > 0)
    table.notes.push_back(fmt::format("Nothing has changed in {}.", count_text(same, "other check")));
  if (std::ranges::any_of(all, is_launched, &Checked::result))
    table.notes.emplace_back(
        "A baseline holds the cycles of an operator's whole launch, and not those of its tile.");
  if (bits) table.notes.emplace_back("Changed output bits alone do not fail a check.");
  if (target)
    table.notes.emplace_back("Where the model of the target changed, a difference may not be the kernel's.");
  return table;
}

std::string diff_text(const Checked& checked, const gate::Change& change, OutputFormat format) {
  const std::string lead = fmt::format("The cycles of {} rose from {} to {}.", check_title(checked),
                                       *change.before->cycles, *change.after->cycles);
  const auto sentence = [&](const std::string& more) {
    return (format == OutputFormat::md ? render::markdown_text : printable)(lead + " " + more) + "\n";
  };
  if (change.after->instructions.empty()) return "";
  if (change.before->instructions.empty())
    return sentence("The baseline has no instructions to compare; --update-baseline records them.");
  if (change.diff.empty())
    return sentence(
        "Its instructions are the same, so the cause is their operands, the launch or the target.");
  Words lines = mapped(change.diff, printable);
  if (lines.size() > kMostDiffLines) {
    const size_t more = lines.size() - kMostDiffLines;
    lines.resize(kMostDiffLines);
    lines.push_back(fmt::format("... and {}, which the JSON has", count_text(more, "more line")));
  }
  // No line can close the fence, because one that starts with spaces ends in its cycles.
  return sentence("These instructions changed:") +
         fmt::format(fmt::runtime(format == OutputFormat::md ? "\n```diff\n{}\n```\n" : "\n{}\n"),
                     join(lines, "\n"));
}

}  // namespace

std::string verdict_on(const gate::Change& change) {
  return !change.before              ? "new"
         : !change.after             ? "removed"
         : !change.rose.empty()      ? "WORSE"
         : !change.tolerated.empty() ? "tolerated"
         : change.better             ? "better"
                                     : "same";
}

std::string report_changes(std::span<const Checked> all, std::span<const gate::Change> changes,
                           const Style& style) {
  std::string out = style.rendered({change_table(all, changes)}) + "\n";
  for (size_t i = 0; i < all.size(); ++i) {
    if (!has_item(changes[i].rose, "cycles")) continue;
    const std::string text = diff_text(all[i], changes[i], style.format);
    if (!text.empty()) out += text + "\n";
  }
  return out;
}

}  // namespace ulplab::report
