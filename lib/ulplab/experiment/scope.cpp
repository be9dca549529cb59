// The sentences that say what an answer rests on.

#include "ulplab/experiment/sentences.h"
#include "ulplab/experiment/words.h"

namespace ulplab::experiment {
namespace {

constexpr size_t kMostRanges = 3;

Words distinct(const Rows& rows, const std::string& field) {
  Words values;
  for (const ResultRow* row : rows) add_new(values, row->text(field));
  return values;
}

// "every input", "a sample" or "33 recorded outputs"
Words input_kinds(const Rows& rows) {
  Words kinds;
  double outputs = 0;
  for (const Rows& same : grouped_by(rows, {"got", "range"}))
    outputs += same[0]->text("got").empty() ? 0 : *same[0]->number("inputs");
  for (const ResultRow* row : rows) {
    const std::string values = row->text("values");
    add_new(kinds, !row->text("got").empty() ? count_text(static_cast<uint64_t>(outputs), "recorded output")
                   : !values.empty()         ? "values from " + values
                   : row->sampled()          ? "a sample"
                                             : "every input");
  }
  return kinds;
}

Words input_sentences(const Rows& rows) {
  const Words kinds = input_kinds(rows);
  const std::string inputs = kinds.size() == 2
                                 ? fmt::format("on {} in some cases and on {} in others", kinds[0], kinds[1])
                                 : "on " + joined_with_or(kinds);
  const Rows ranged = those_of(rows, [](const ResultRow* row) { return !row->text("range").empty(); });
  Words ranges;
  for (const ResultRow* row : ranged) add_new(ranges, range_words(*row));
  if (ranges.empty()) return {"measured " + inputs};
  const std::string range =
      ranges.size() > kMostRanges ? fmt::format("{} ranges", ranges.size()) : joined_with_or(ranges);
  if (ranged.size() < rows.size()) return {"measured " + inputs, "some cases are limited to " + range};
  return {fmt::format("measured for {}, {}", range, inputs)};
}

Words assumption_sentences(const Rows& rows) {
  Words sentences;
  for (const bool at_bounds : {false, true}) {
    Words names;
    for (const ResultRow* row : rows) {
      if (!row->assumes() || row->at_bounds != at_bounds) continue;
      for (const std::string& name : split(row->text("assumed"), ",")) add_new(names, name);
    }
    if (std::erase(names, "ReduceSum") > 0) add_new(sentences, "the order of summation is assumed");
    if (std::erase(names, "Mmad") > 0) add_new(sentences, "the way that Mmad accumulates is assumed");
    if (names.empty()) continue;
    std::ranges::sort(names);
    sentences.push_back(at_bounds ? fmt::format("the error is the worst of three rounding directions for {}",
                                                joined_with_and(names))
                                  : fmt::format("{} {} assumed to round correctly", joined_with_and(names),
                                                names.size() == 1 ? "is" : "are"));
  }
  return sentences;
}

}  // namespace

Words scope_sentences(const Rows& rows) {
  Words sentences = input_sentences(rows);
  if (const Words tolerances = distinct(rows, "atol"); !tolerances.empty())
    sentences.push_back(
        fmt::format("outputs within {} of the exact value are excused", joined_with_or(tolerances)));
  std::ranges::copy(assumption_sentences(rows), std::back_inserter(sentences));
  return mapped(sentences, as_sentence);
}

Words scope_sentences(const Answered& question) {
  Words used = fields_in(question.want);
  add_new(used, question.least);
  if (used.empty()) used = question.show.empty() ? Words{"max_ulp"} : question.show;
  const auto is_cost = [](const std::string& field) {
    return field.starts_with("cycles") || field == "buffer_bytes" || field == "assumed";
  };
  const auto is_error_ratio = [](const std::string& field) {
    return field.ends_with("_ratio") && is_error(field);
  };
  Rows rows = question.deciding();
  if (std::ranges::any_of(used, is_error_ratio))
    rows.insert(rows.end(), question.baselines.begin(), question.baselines.end());
  Words parts = std::ranges::all_of(used, is_cost) ? Words() : scope_sentences(rows);
  if (question.left_out > 0)
    parts.push_back(
        fmt::format("This leaves out {} that a target cannot run.", count_text(question.left_out, "case")));
  return parts;
}

}  // namespace ulplab::experiment
