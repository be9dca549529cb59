#include "ulplab/report/check_report.h"

#include "ulplab/gate/reproduce.h"
#include "ulplab/report/rows_report.h"
#include "ulplab/report/search_report.h"

namespace ulplab::report {
namespace {

bool passed(const Checked& checked) { return checked.breaches.empty(); }

std::string limits_text(const request::Request& check) {
  std::vector<std::string> parts;
  for (const score::Budget& budget : check.coverage.budgets)
    parts.push_back(fmt::format("{}={}", request::kLimitKeys.at(budget.metric), budget.limit));
  if (check.coverage.atol) parts.push_back(fmt::format("atol={}", *check.coverage.atol));
  if (check.max_cycles) parts.push_back(fmt::format("max_cycles={}", *check.max_cycles));
  if (check.coverage.standard) parts.emplace_back(name_of(*check.coverage.standard));
  if (check.monotonic) parts.emplace_back("monotonic");
  if (check.coverage.output_range) parts.push_back("output_range=" + *check.coverage.output_range);
  if (check.max_mismatches) parts.push_back(fmt::format("max_mismatches={}", *check.max_mismatches));
  for (const std::string& name : check.allow) parts.push_back("allow=" + name);
  return join(parts, " ");
}

// The failing checks come first.
Table verdict_table(std::span<const Checked> all, const Words& columns) {
  std::vector<const Checked*> sorted = mapped(all, [](const Checked& checked) { return &checked; });
  std::ranges::stable_sort(sorted, {}, [](const Checked* one) { return passed(*one); });
  const size_t failing = all.size() - std::ranges::count_if(all, passed);
  const auto cells = [&](const std::function<std::string(const Checked&)>& cell_of) {
    return mapped(sorted, [&](const Checked* checked) { return cell_of(*checked); });
  };
  ResultTable rows(mapped(sorted, [](const Checked* checked) { return &checked->result; }), true);
  std::string title = failing > 0 ? fmt::format("{} of {} failed", failing, count_text(all.size(), "check"))
                                  : count_text(all.size(), "check") + " passed";
  rows.add_label("result", cells([](const Checked& checked) { return passed(checked) ? "pass" : "FAIL"; }));
  // A name stands alone, unless its entry has several kernels.
  const auto label_of = [&](const Checked& checked) {
    const gate::Check& check = checked.check;
    const bool shared = std::ranges::any_of(all, [&](const Checked& other) {
      return other.check.name == check.name && other.check.label != check.label;
    });
    const std::string label =
        check.name.empty() || shared ? check_label(check.name, check.label) : check.name;
    return check.dump ? label : with_mark(label, checked.result.candidate);
  };
  rows.add_names("check", cells(label_of), cells([](const Checked& checked) { return checked.check.label; }));
  title += rows.add_dtypes();
  title += rows.add_targets(cells([](const Checked& checked) {
    return checked.check.dump ? "-" : target_name(checked.result.candidate);
  }));
  rows.add("max_ulp");
  rows.add(
      "faults", "faults", [](const Result& result) { return faults_text(result.worst()); },
      rows.any([](const Result& result) { return result.worst().fault_count() > 0; })
          ? ResultTable::Need::essential
          : ResultTable::Need::detail);
  rows.add("cycles", numeric("cycles"), [&](const Result& result) {
    const auto checked = std::ranges::find(all, &result, [](const Checked& one) { return &one.result; });
    return checked->check.dump ? "-" : cycles_text(result.candidate);
  });
  title += rows.add_inputs(cells([](const Checked& checked) {
    const score::Accuracy& accuracy = checked.result.accuracy;
    return (checked.check.dump
                ? "dump of " + with_commas(accuracy.inputs()) + undecided_text(accuracy.undecided)
                : inputs_text(checked.result)) +
           ranges_text("in", checked.result.coverage);
  }));
  rows.add_label("reason", cells([](const Checked& checked) {
                   return passed(checked) ? "meets " + limits_text(checked.check.request)
                                          : reason_text(checked);
                 }));
  return rows.table(title, columns);
}

Json json_record(const gate::Record& record) {
  Json json = {{"name", or_null(record.name)},
               {"kernel", record.kernel},
               {"dtype", record.dtype},
               {"out_dtype", record.out_dtype.empty() ? record.dtype : record.out_dtype},
               {"target", or_null(record.target)}};
  for (const score::Metric metric : score::kMetrics)
    json[std::string(request::kLimitKeys.at(metric))] = json_error(record.errors.at(metric));
  for (const score::Fault fault : score::kFaults)
    json["faults"][std::string(name_of(fault))] = record.faults.at(static_cast<size_t>(fault));
  json["cycles"] = or_null(record.cycles);
  json["digest"] = record.digest;
  return json;
}

std::string as_json(std::span<const Checked> all, std::span<const gate::Change> changes) {
  Json json = json_document();
  json["passed"] = std::ranges::all_of(all, passed);
  for (const Checked& checked : all) {
    Json& result = json["results"].emplace_back(json_of(checked.result));
    result["name"] = or_null(checked.check.name);
    result["model_mismatches"] = or_null(checked.model_mismatches);
    result["passed"] = passed(checked);
    result["failures"] = Json::array();
    for (const gate::Breach& breach : checked.breaches)
      result["failures"].push_back(
          {{"limit", breach.limit},
           {"message", breach_text(checked.result, breach)},
           {"input", breach.input ? json_input(checked.result.candidate, *breach.input) : Json()},
           {"row", json_of(breach.place)},
           {"command", render::command_line(reproducing_words(checked, breach))}});
  }
  json["baseline"] = nullptr;
  for (const gate::Change& change : changes)
    json["baseline"].push_back({{"change", lower_case(verdict_on(change))},
                                {"bits_changed", change.bits_changed},
                                {"target_changed", change.target_changed},
                                {"rose", change.rose},
                                {"tolerated", change.tolerated},
                                {"instruction_diff", change.diff},
                                {"before", change.before ? json_record(*change.before) : Json()},
                                {"after", change.after ? json_record(*change.after) : Json()}});
  return json_text(json);
}

Table flat(std::span<const Checked> all, std::span<const gate::Change> changes, const Words& columns) {
  const std::vector<Result> results = mapped(all, &Checked::result);
  Table table = flat_table(results);
  table.columns.insert(table.columns.end(), {"name", "passed", "failures", "commands", "change",
                                             "bits_changed", "target_changed"});
  for (size_t i = 0; i < all.size(); ++i) {
    std::vector<std::string> causes;
    std::vector<std::string> commands;
    for (const gate::Breach& breach : all[i].breaches) {
      causes.push_back(breach_text(all[i].result, breach));
      commands.push_back(render::command_line(reproducing_words(all[i], breach)));
    }
    std::vector<std::string>& row = table.rows[i];
    row.insert(row.end(), {all[i].check.name, fmt::format("{}", passed(all[i])), join(causes, "; "),
                           join(commands, "; ")});
    if (!changes.empty())
      row.insert(row.end(), {lower_case(verdict_on(changes[i])), fmt::format("{}", changes[i].bits_changed),
                             fmt::format("{}", changes[i].target_changed)});
    row.resize(table.columns.size());
  }
  add_later_columns(table, results);
  return csv_with_columns(table, results, {"name", "passed"}, columns);
}

Table notes_only(std::vector<std::string> notes) { return {"", {}, {}, std::move(notes), false}; }

// Each command that shows a failure, once, below the breaches that it shows.
std::string failures(std::span<const Checked> all, OutputFormat format) {
  std::string out;
  for (const Checked& checked : all) {
    const Words commands = mapped(checked.breaches, [&](const gate::Breach& breach) {
      return render::command_line(reproducing_words(checked, breach));
    });
    Words distinct;
    for (const std::string& command : commands) add_new(distinct, command);
    for (const std::string& command : distinct) {
      Words causes;
      for (size_t i = 0; i < commands.size(); ++i) {
        if (commands[i] == command)
          causes.push_back(fmt::format("{}: {}: {}", checked.check.place, check_title(checked),
                                       breach_text(checked.result, checked.breaches[i])));
      }
      out +=
          render::render({notes_only(causes)}, format) +
          fmt::format("  {}\n", format == OutputFormat::md ? render::code_span(command) : printable(command));
    }
  }
  return out.empty() ? out : out + "\n";
}

}  // namespace

std::string check_label(const std::string& name, const std::string& kernel) {
  return name.empty() ? kernel : fmt::format("{}: {}", name, kernel);
}

std::string reason_text(const Checked& checked) {
  constexpr size_t kRoom = 36;
  Words briefs;
  for (const gate::Breach& breach : checked.breaches) add_new(briefs, breach.brief);
  const size_t all = briefs.size();
  while (briefs.size() > 1 && join(briefs, ", ").size() > kRoom) briefs.pop_back();
  return join(briefs, ", ") + (briefs.size() < all ? fmt::format(" and {} more", all - briefs.size()) : "");
}

std::string check_title(const Checked& checked) {
  const gate::Record record = record_of(checked);
  return fmt::format("{} in {}{}{}", check_label(record.name, record.kernel), record.types_text(),
                     record.target.empty() ? "" : " on " + record.target,
                     ranges_text("over", checked.result.coverage));
}

std::string breach_text(const Result& result, const gate::Breach& breach) {
  if (breach.limit == "standard" && result.standard)
    return "it " + standard_text(result.candidate, *result.standard);
  if (breach.place) return fmt::format("{}; see {}", breach.cause, place_text(breach.place));
  if (!breach.input) return breach.cause;
  return fmt::format("{}; see {}", breach.cause, input_and_bits(result.candidate, *breach.input));
}

std::string report_check(std::span<const Checked> all, std::span<const gate::Change> changes,
                         const Style& style) {
  if (style.format == OutputFormat::json) return as_json(all, changes);
  if (style.format == OutputFormat::csv)
    return render::render({flat(all, changes, style.columns)}, style.format);
  std::vector<Result> swept;
  Table verdicts = verdict_table(all, style.columns);
  for (const Checked& checked : all) {
    if (checked.model_mismatches)
      verdicts.notes.push_back(fmt::format("{}: {} outputs differ from the simulation.", check_title(checked),
                                           with_commas(*checked.model_mismatches)));
    if (!checked.check.dump) swept.push_back(checked.result);
  }
  std::vector<Table> last = {notes_only(search_notes(swept))};
  if (last[0].notes.empty()) last.clear();
  const auto passes = static_cast<size_t>(std::ranges::count_if(all, passed));
  last.push_back(notes_only({fmt::format("{} passed, {} failed", passes, all.size() - passes)}));
  return style.rendered({verdicts}) + "\n" + (changes.empty() ? "" : report_changes(all, changes, style)) +
         failures(all, style.format) + with_footer(last, style);
}

}  // namespace ulplab::report
