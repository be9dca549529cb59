#include "ulplab/experiment/answer.h"

#include <cctype>

#include "ulplab/experiment/group_namer.h"

namespace ulplab::experiment {
namespace {

using RowSet = std::set<const ResultRow*>;

// With more outcomes than this, the answer gives only the extremes, and the table has the rest.
constexpr size_t kMostOutcomes = 9;

// " in 2 of 6", or nothing if it is all.
std::string share_text(const Rows& some, const Rows& all) {
  return some.size() == all.size() ? "" : fmt::format(" in {} of {}", some.size(), all.size());
}

// "max ULP 0.5018 to 1.2466", or nothing if no row has the field.
std::string span_text(const Rows& rows, const std::string& field) {
  Rows sorted = those_of(rows, [&](const ResultRow* row) { return !row->text(field).empty(); });
  if (sorted.empty()) return "";
  std::ranges::stable_sort(sorted, {}, [&](const ResultRow* row) { return row->number(field); });
  const bool numeric = sorted[0]->number(field).has_value();
  Words values;
  for (const ResultRow* row : numeric ? Rows{sorted.front(), sorted.back()} : sorted)
    add_new(values,
            field == "faults" ? with_commas(static_cast<uint64_t>(*row->number(field))) : row->text(field));
  if (values.size() > kMostNames)
    return fmt::format("{}: {} values", report::heading_of(field), values.size());
  return fmt::format("{}{} {}", report::heading_of(field), numeric ? "" : ":",
                     join(values, numeric ? " to " : " / "));
}

Words wanted_fields(const Question& question) {
  Words names;
  for (const Condition& condition : question.want) add_new(names, condition.field);
  return names;
}

// Adds the faults, mistakes and skipped inputs, since an error without them would mislead.
void add_flaws(Words& parts, const Rows& rows, const Words& shown) {
  const auto faulty = std::ranges::count_if(rows, &ResultRow::faulty);
  if (faulty > 0 && std::ranges::any_of(shown, is_error) && !has_item(shown, "faults"))
    parts.push_back(rows.size() == 1 ? "faults: " + rows[0]->text("faults")
                                     : fmt::format("faults in {} of {} results", faulty, rows.size()));
  if (std::ranges::any_of(rows, [](const ResultRow* row) { return row->number("mistakes") > 0; }))
    add_new(parts, span_text(rows, "mistakes"));
  const Rows empty = those_of(rows, [](const ResultRow* row) { return row->number("inputs") == 0; });
  if (!empty.empty()) parts.push_back("every input is skipped" + share_text(empty, rows));
}

Words evidence(const Rows& rows, const Words& shown) {
  Words parts;
  for (const std::string& field : shown) add_new(parts, span_text(rows, field));
  add_flaws(parts, rows, shown);
  return parts;
}

// Why these rows are not what is wanted: the figures that break each condition, and no others.
Words objections(const Question& question, const Rows& rows) {
  Words parts;
  for (const std::string& field : wanted_fields(question)) {
    const Rows against = those_of(rows, [&](const ResultRow* row) {
      return std::ranges::any_of(question.want, [&](const Condition& condition) {
        return condition.field == field && !condition.holds_for(*row);
      });
    });
    if (against.empty()) continue;
    const std::string span = span_text(against, field);
    parts.push_back((span.empty() ? "no " + report::heading_of(field) : span) + share_text(against, rows));
  }
  // An error can be over its limit by less than its digits show.
  if (parts.empty()) return evidence(rows, wanted_fields(question));
  add_flaws(parts, rows, wanted_fields(question));
  return parts;
}

// " (max ULP 0.5; cycles 88)". An answer about one group has room for the fields of `show` too.
std::string in_brackets(Words parts, const Question& question, const Rows& rows, size_t groups) {
  for (const std::string& field : groups == 1 ? question.show : Words()) {
    if (field != "faults") add_new(parts, span_text(rows, field));
  }
  return parts.empty() ? "" : fmt::format(" ({})", join(parts, "; "));
}

// "fails (1.79, 0.5000)": a word, and the row's figure for each field that is wanted.
std::string cell_text(std::string_view word, const ResultRow& row, const Question& question) {
  const Words shown = wanted_fields(question);
  Words figures;
  for (const std::string& field : shown) figures.push_back(row.text(field).empty() ? "-" : row.text(field));
  if (row.faulty() && std::ranges::any_of(shown, is_error)) figures.emplace_back("faults");
  return figures.empty() ? std::string(word) : fmt::format("{} ({})", word, join(figures, ", "));
}

// The limits of an answer, as in " Over 1:2; sampled; Exp assumed correctly rounded."
std::string limits_text(const Rows& all, const Rows& deciding, const Words& used) {
  const auto is_cost = [](const std::string& field) {
    return field.starts_with("cycles") || field == "buffer_bytes" || field == "assumed";
  };
  if (std::ranges::all_of(used, is_cost)) return "";
  Words ranges;
  Words assumed;
  for (const ResultRow* row : all) add_new(ranges, row->text("range"));
  for (const ResultRow* row : deciding) {
    for (const std::string& name : row->assumes() ? split(row->text("assumed"), ",") : Words())
      add_new(assumed, name);
  }
  Words parts;
  if (!ranges.empty())
    parts.push_back(ranges.size() > 3 ? fmt::format("over {} ranges", ranges.size())
                                      : "over " + join(ranges, ", "));
  const Rows dumps = those_of(all, [](const ResultRow* row) { return !row->text("got").empty(); });
  double outputs = 0;
  for (const Rows& dump : grouped_by(dumps, {"got", "range"})) outputs += *dump[0]->number("inputs");
  if (!dumps.empty()) parts.push_back("on " + count_text(static_cast<uint64_t>(outputs), "recorded output"));
  const auto sampled = std::ranges::count_if(deciding, &ResultRow::sampled);
  if (sampled > 0) parts.emplace_back(sampled == std::ssize(deciding) ? "sampled" : "partly sampled");
  Words values;
  Words tolerances;
  for (const ResultRow* row : all) {
    add_new(values, row->text("values"));
    add_new(tolerances, row->text("atol"));
  }
  if (!values.empty()) parts.push_back("on the values of " + listed(values));
  if (!tolerances.empty())
    parts.push_back(fmt::format("outputs within {} excused", join(tolerances, " or ")));
  if (std::erase(assumed, "ReduceSum") > 0) parts.emplace_back("the order of summation assumed");
  if (!assumed.empty())
    parts.push_back(listed(assumed) + (std::ranges::any_of(deciding, &ResultRow::at_bounds)
                                           ? " at the worst assumed rounding"
                                           : " assumed correctly rounded"));
  if (parts.empty()) return "";
  parts[0][0] = static_cast<char>(std::toupper(parts[0][0]));
  return fmt::format(" {}.", join(parts, "; "));
}

const ResultRow* hardest(const Rows& rows, const Condition& condition) {
  const double sign = condition.relation.starts_with('>') ? -1 : 1;
  return std::ranges::max(
      rows, {}, [&](const ResultRow* row) { return sign * row->number(condition.field).value_or(0); });
}

Answer verdict_on(const Question& question, const Rows& rows, const RowSet& meeting) {
  struct Side {
    bool holds;
    Rows groups{};
    Rows evidence{};
  };
  std::array<Side, 2> sides = {{{true}, {false}}};
  Answer answer;
  Rows standing;
  for (const Rows& group : grouped_by(rows, question.per)) {
    const Rows failing = those_of(group, [&](const ResultRow* row) { return !meeting.contains(row); });
    const bool holds = failing.empty();
    const Rows& deciding = holds ? group : failing;
    const ResultRow* row = hardest(deciding, question.want[0]);
    answer.groups.push_back({holds, row, cell_text(holds ? "holds" : "fails", *row, question)});
    Side& side = sides.at(holds ? 0 : 1);
    side.groups.push_back(standing.emplace_back(group[0]));
    side.evidence.insert(side.evidence.end(), deciding.begin(), deciding.end());
  }
  answer.verdict = sides[1].groups.empty() ? "holds" : sides[0].groups.empty() ? "fails" : "mixed";
  const GroupNamer namer(question.per, standing);
  if (answer.verdict == "mixed" && namer.is_wordy(sides[0].groups)) std::swap(sides[0], sides[1]);
  Words sentences;
  for (const Side& side : sides) {
    if (side.groups.empty()) continue;
    const Words figures =
        side.holds ? evidence(side.evidence, wanted_fields(question)) : objections(question, side.evidence);
    sentences.push_back(fmt::format("{}{}{}.", side.holds ? "Holds" : "Fails",
                                    namer.for_text(side.groups, !sentences.empty()),
                                    in_brackets(figures, question, side.evidence, standing.size())));
  }
  answer.text = join(sentences, " ");
  return answer;
}

Answer::Group winner_in(const Rows& group, const std::string& least, const RowSet& meeting) {
  const auto figure = [](const ResultRow* row, std::string_view field) {
    return row->number(field).value_or(exact::kInfinity);
  };
  const Rows open = those_of(group, [&](const ResultRow* row) {
    return meeting.contains(row) && row->number(least) && !(is_error(least) && row->barred_by_faults);
  });
  if (open.empty()) {
    return {false, std::ranges::min(group, {}, [&](const ResultRow* row) {
              return std::tuple(figure(row, "faults"), figure(row, "max_ulp"), figure(row, "max_rel"),
                                figure(row, "cycles"));
            })};
  }
  return {true, std::ranges::min(open, {}, [&](const ResultRow* row) {
            return std::tuple(figure(row, least), figure(row, "cycles_per_element"), figure(row, "max_ulp"));
          })};
}

Answer least_of(const Question& question, const Rows& rows, const RowSet& meeting) {
  const std::vector<Rows> groups = grouped_by(rows, question.per);
  // An operator's cycles are for a tile of its own.
  const auto mixes_tiles = [](const Rows& group) { return grouped_by(group, {"tile"}).size() > 1; };
  const bool per_element = question.least == "cycles" && std::ranges::any_of(groups, mixes_tiles);
  const std::string least = per_element ? "cycles_per_element" : question.least;
  Answer answer;
  Rows standing;
  Rows winners;
  for (const Rows& group : groups) {
    const Answer::Group& found = answer.groups.emplace_back(winner_in(group, least, meeting));
    standing.push_back(found.row);
    if (found.met) winners.push_back(found.row);
  }

  // A parameter's value is an answer by itself. A figure needs the kernel that has it.
  const bool parameter = find_named(report::fields(), least) == nullptr;
  struct Outcome {
    bool met;
    std::string label;
    Rows rows{};
  };
  std::vector<Outcome> found;
  for (size_t i = 0; i < groups.size(); ++i) {
    Answer::Group& group = answer.groups[i];
    const Words keys = parameter            ? Words{least}
                       : groups.size() == 1 ? Words{"kernel"}
                                            : telling_fields(groups[i]);
    const std::string label = group.met ? label_of(*group.row, keys) : "none";
    const std::string figure = group.row->text(least);
    group.text = !group.met                   ? cell_text(label, *group.row, question)
                 : parameter || label.empty() ? figure
                                              : fmt::format("{} ({})", label, figure);
    if (std::ranges::count(found, label, &Outcome::label) == 0) found.push_back({group.met, label});
    std::ranges::find(found, label, &Outcome::label)->rows.push_back(group.row);
  }

  const GroupNamer namer(question.per, standing);
  Words parts;
  if (found.size() > kMostOutcomes) {
    parts.push_back(span_text(winners, least) + namer.for_text(winners));
    if (winners.size() < groups.size()) parts.emplace_back("none for the rest");
  } else {
    // Outcomes are sorted by value. One with too many groups to name goes last, as "the other N".
    std::ranges::stable_sort(found, {}, [&](const Outcome& outcome) {
      return std::tuple(namer.is_wordy(outcome.rows), !outcome.met,
                        parameter ? outcome.rows[0]->number(least) : std::nullopt);
    });
    for (const Outcome& outcome : found) {
      Words figures = outcome.met ? Words() : objections(question, outcome.rows);
      if (!figures.empty()) figures[0] = "closest: " + figures[0];
      std::string label = winners.empty() ? "None has what is wanted" : outcome.label;
      if (label.empty()) {
        label = span_text(outcome.rows, least);
      } else if (outcome.met && !parameter) {
        figures.push_back(span_text(outcome.rows, least));
      }
      if (outcome.met && question.want.empty()) add_flaws(figures, outcome.rows, {"max_ulp"});
      parts.push_back(label + namer.for_text(outcome.rows, &outcome == &found.back()) +
                      in_brackets(figures, question, outcome.rows, groups.size()));
    }
  }
  answer.text = join(parts, "; ") + ".";
  if (per_element) answer.text += " The tiles differ in size, so cycles are compared per element.";
  return answer;
}

}  // namespace

Answer answer_of(const Question& question, const Rows& rows, const RowSet& meeting, const Rows& baselines) {
  Words used = wanted_fields(question);
  add_new(used, question.least);
  Answer answer;
  Rows deciding = rows;
  if (!question.least.empty()) {
    answer = least_of(question, rows, meeting);
    deciding.clear();
    for (const Answer::Group& group : answer.groups) deciding.push_back(group.row);
  } else if (!question.want.empty()) {
    answer = verdict_on(question, rows, meeting);
  } else {
    used = question.show.empty() ? Words{"max_ulp", "cycles"} : question.show;
    answer.text = fmt::format("{}: {}.", count_text(rows.size(), "result"), join(evidence(rows, used), "; "));
  }
  if (std::ranges::any_of(
          used, [](const std::string& field) { return field.ends_with("_ratio") && is_error(field); }))
    deciding.insert(deciding.end(), baselines.begin(), baselines.end());
  answer.text += limits_text(rows, deciding, used);
  if (const size_t count = question.left_out.size(); count > 0)
    answer.text += fmt::format(" Left out: {} that a target cannot run.", count_text(count, "case"));
  return answer;
}

}  // namespace ulplab::experiment
