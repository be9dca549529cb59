#include "ulplab/report/check_report.h"

#include <numeric>

#include "ulplab/gate/reproduce.h"
#include "ulplab/report/rows_report.h"

namespace ulplab::report {
namespace {

bool passed(const Checked& checked) { return checked.breaches.empty(); }

std::string named(const std::string& name, const std::string& label) {
  return name.empty() ? label : fmt::format("{}: {}", name, label);
}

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

Table verdict_table(std::span<const Checked> all) {
  Table table{"",
              {"result", "check", "dtype", "target", numeric("max ULP"), "faults", numeric("cycles"),
               "limits", "inputs"}};
  for (const Checked& checked : all) {
    const gate::Record record = record_of(checked);
    const Result& result = checked.result;

    table.rows.push_back(
        {passed(checked) ? "pass" : "FAIL",
         named(record.name, record.kernel) + (checked.check.dump ? "" : assumed_mark(result.candidate)),
         record.types_text(), record.target.empty() ? "-" : record.target,
         ulp_text(record.errors[score::kUlp]), faults_text(result.worst()),
         record.cycles ? cycles_text(result.candidate) : "-", limits_text(checked.check.request),
         (checked.check.dump
              ? "dump of " + with_commas(result.accuracy.inputs()) + undecided_text(result.accuracy.undecided)
              : inputs_text(result)) +
             ranges_text("in", result.coverage)});
  }
  return table;
}

std::string verdict_on(const gate::Change& change) {
  return !change.before  ? "new"
         : !change.after ? "removed"
         : change.worse  ? "WORSE"
         : change.better ? "better"
                         : "same";
}

std::string fault_total(const gate::Record& record) {
  return with_commas(std::reduce(record.faults.begin(), record.faults.end()));
}

Table change_table(std::span<const gate::Change> changes) {
  Table table{"Against the baseline",
              {"change", "check", "dtype", "target", numeric("max ULP before"), numeric("after"),
               numeric("faults before"), numeric("after"), numeric("cycles before"), numeric("after"), "bits",
               "target model"}};
  for (const gate::Change& change : changes) {
    const gate::Record& record = change.after ? *change.after : change.before.value();
    std::vector<std::string> row = {verdict_on(change), named(record.name, record.kernel),
                                    record.types_text(), record.target};
    const auto both = [&](auto cell) {
      for (const auto& side : {change.before, change.after}) row.push_back(side ? cell(*side) : "-");
    };
    both([](const gate::Record& r) { return ulp_text(r.errors[score::kUlp]); });
    both(fault_total);
    both([](const gate::Record& r) { return r.cycles ? std::to_string(*r.cycles) : "-"; });
    for (const bool changed : {change.bits_changed, change.target_changed})
      row.emplace_back(!change.before || !change.after ? "-" : changed ? "changed" : "same");
    table.rows.push_back(row);
  }
  const auto count = [&](bool gate::Change::*what) { return std::ranges::count(changes, true, what); };
  if (count(&gate::Change::bits_changed) > 0)
    table.notes.push_back(fmt::format("The output bits changed in {} of these, which alone fails nothing.",
                                      count(&gate::Change::bits_changed)));
  if (count(&gate::Change::target_changed) > 0)
    table.notes.push_back(
        fmt::format("The target model changed in {} of these: there a difference may not be the kernel's.",
                    count(&gate::Change::target_changed)));
  return table;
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
                                {"before", change.before ? json_record(*change.before) : Json()},
                                {"after", change.after ? json_record(*change.after) : Json()}});
  return json_text(json);
}

Table flat(std::span<const Checked> all, std::span<const gate::Change> changes) {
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
  return table;
}

Table notes_only(std::vector<std::string> notes) { return {"", {}, {}, std::move(notes), false}; }

// Each breach, with its command below it.
std::string failures(std::span<const Checked> all, OutputFormat format) {
  std::string out;
  for (const Checked& checked : all) {
    for (const gate::Breach& breach : checked.breaches) {
      out += render::render({notes_only({fmt::format("{}: {}: {}", checked.check.place, check_title(checked),
                                                     breach_text(checked.result, breach))})},
                            format);
      const std::string command = render::command_line(reproducing_words(checked, breach));
      out +=
          fmt::format("  {}\n", format == OutputFormat::md ? render::code_span(command) : printable(command));
    }
  }
  return out.empty() ? out : out + "\n";
}

}  // namespace

std::string check_title(const Checked& checked) {
  const gate::Record record = record_of(checked);

  return fmt::format("{} in {}{}{}", named(record.name, record.kernel), record.types_text(),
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
  if (style.format == OutputFormat::csv) return render::render({flat(all, changes)}, style.format);
  std::vector<Result> swept;
  std::vector<Table> tables = {verdict_table(all)};
  std::vector<std::string>& notes = tables[0].notes;
  for (const Checked& checked : all) {
    if (checked.model_mismatches)
      notes.push_back(fmt::format("{}: {} outputs differ from the simulation.", check_title(checked),
                                  with_commas(*checked.model_mismatches)));
    if (checked.check.dump) continue;
    swept.push_back(checked.result);
    if (swept.back().candidate.assumed().empty()) swept.back().at_bounds.reset();
  }
  for (const std::string& note : caveats(swept)) notes.push_back(note);
  if (!changes.empty()) tables.push_back(change_table(changes));
  const auto passes = static_cast<size_t>(std::ranges::count_if(all, passed));
  return render::render(tables, style.format) + "\n" + failures(all, style.format) +
         with_footer({notes_only({fmt::format("{} passed, {} failed", passes, all.size() - passes)})}, style);
}

}  // namespace ulplab::report
