#include "ulplab/experiment/phrases.h"

#include "ulplab/experiment/words.h"

namespace ulplab::experiment {
namespace {

constexpr size_t kMostValues = 6;

// In each text, {0} is the figure, {1} the baseline, and {2} the "s" of a plural.
struct Phrase {
  std::string_view name;
  std::string_view amount;
  std::string_view clause;
};

constexpr auto kPhrases = std::to_array<Phrase>({
    {"max_ulp", "{0} ULP", "the largest error is {0} ULP"},
    {"mean_ulp", "{0} ULP on average", "the mean error is {0} ULP"},
    {"max_rel", "{0} relative", "the largest relative error is {0}"},
    {"max_abs", "{0} absolute", "the largest absolute error is {0}"},
    {"bits", "{0} bits", "the result has {0} correct bits"},
    {"misrounded", "{0} misrounded", "the result is misrounded on {0} input{2}"},
    {"faults", "{0} fault{2}", "there is a fault on {0} input{2}"},
    {"inputs", "{0} input{2}", "the sweep has {0} input{2}"},
    {"mistakes", "{0} mistake{2}", "the operator has {0} mistake{2}"},
    {"mismatches", "{0} mismatched", "the model differs from the dump in {0} output{2}"},
    {"cycles", "{0} cycle{2}", "the cost is {0} cycle{2}"},
    {"cycles_per_element", "{0} cycle{2} an element", "the cost is {0} cycle{2} an element"},
    {"cycles_per_iteration", "{0} cycle{2} an iteration", "the cost is {0} cycle{2} an iteration"},
    {"buffer_bytes", "{0} byte{2}", "the buffers take {0} byte{2}"},
    {"rom_bits", "{0} ROM bit{2}", "the seed tables take {0} bit{2}"},
    {"ulp_ratio", "{0}× the error", "the error is {0} times that of {1}"},
    {"rel_ratio", "{0}× the error", "the relative error is {0} times that of {1}"},
    {"cycles_ratio", "{0}× the cost", "the cost is {0} times that of {1}"},
    {"standard", "{0} the standard", "the kernel {0} the standard"},
    {"assumed", "assumes {0}", "the result assumes the bits of {0}"},
    {"cycles_mark", "{0}", "the least sure cycle figure is {0}"},
    {"worst_input", "worst at {0}", "the worst input is {0}"},
});

std::string figure_beside(const ResultRow& row, const std::string& field,
                          const std::vector<Condition>& want) {
  std::string text = report::short_figure(row, field);
  std::string digits = text;
  std::erase(digits, ',');
  const double shown = std::strtod(digits.c_str(), nullptr);
  for (const Condition& condition : want) {
    const auto figure = row.number(field);
    if (condition.field != field || !figure || !condition.number || !breaks(row, condition)) continue;
    if (*figure != *condition.number && (shown - *condition.number) * (*figure - *condition.number) <= 0)
      return fmt::format("{:.9g}", *figure);
  }
  return text;
}

// A file's name without its folders, unless another kernel of the question has that name too.
std::string short_source(const Answered& question, const ResultRow& row) {
  const auto last_part = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  const std::string source = row.text("source");
  const auto clashes = [&](const ResultRow& other) {
    return other.text("source") != source && last_part(other.text("source")) == last_part(source);
  };
  return std::ranges::any_of(question.results, clashes) ? source : last_part(source);
}

// "divide.ulp", "exp with method=native", or "the baseline" where no few words tell it from the others.
std::string baseline_name(const Answered& question) {
  if (grouped_by(question.baselines, {"source"}).size() != 1) return "the baseline";
  const ResultRow& first = *question.baselines[0];
  Words keys = first.parameters;
  keys.insert(keys.begin(), "source");
  for (const std::string& key : keys) {
    const auto shares = [&](const ResultRow* row) { return row->text(key) == first.text(key); };
    if (std::ranges::all_of(question.baselines, shares) && std::ranges::none_of(question.judged, shares))
      return short_source(question, first) +
             (key == "source" ? "" : fmt::format(" with {}={}", key, first.text(key)));
  }
  return "the baseline";
}

std::string filled_in(std::string_view text, const Answered& question, const Rows& rows,
                      const std::string& field) {
  std::string span = span_of(rows, field, question.want);
  if (span.empty()) return "";
  if (field == "assumed" && span == "none") span = "no instruction";
  return fmt::format(fmt::runtime(text), span, field.ends_with("_ratio") ? baseline_name(question) : "",
                     span == "1" ? "" : "s", report::heading_of(field));
}

}  // namespace

bool breaks(const ResultRow& row, const Condition& condition) {
  const ResultRow unbarred{.cells = row.cells};
  return !condition.holds_for(unbarred);
}

std::string span_of(const Rows& rows, const std::string& field, const std::vector<Condition>& want) {
  const Rows having = those_of(rows, [&](const ResultRow* row) { return !row->text(field).empty(); });
  if (having.empty()) return "";
  Words values;
  if (std::ranges::all_of(having, [&](const ResultRow* row) { return row->number(field).has_value(); })) {
    const auto [least, most] =
        std::ranges::minmax(having, {}, [&](const ResultRow* row) { return row->number(field); });
    for (const ResultRow* row : {least, most}) add_new(values, figure_beside(*row, field, want));
    return join(values, " to ");
  }
  for (const ResultRow* row : having) {
    const std::string text = field == "range" ? joined_with_and(intervals_of(*row)) : row->text(field);
    for (const std::string& value : field == "assumed" ? split(text, ",") : Words{text})
      add_new(values, value);
  }
  if (field == "assumed" && values.size() > 1) std::erase(values, "none");
  if (values.size() > kMostValues) return fmt::format("one of {} values", values.size());
  return having.size() == 1 ? joined_with_and(values) : joined_with_or(values);
}

std::string amount_of(const Answered& question, const Rows& rows, const std::string& field) {
  const Phrase* phrase = find_named(kPhrases, field);
  return filled_in(phrase != nullptr ? phrase->amount : "{3}={0}", question, rows, field);
}

std::string clause_of(const Answered& question, const Rows& rows, const std::string& field) {
  const Phrase* phrase = find_named(kPhrases, field);
  return filled_in(phrase != nullptr     ? phrase->clause
                   : is_parameter(field) ? "the parameter {3} is {0}"
                                         : "the field {3} is {0}",
                   question, rows, field);
}

std::string short_name(const Answered& question, const ResultRow& row) {
  Words keys = question.telling;
  const std::string source = std::erase(keys, "source") > 0 ? short_source(question, row) : "";
  return std::string(trim(source + " " + label_of(row, keys)));
}

std::string limit_words(const Condition& condition) {
  static const std::map<std::string, std::string> words = {{"<", "less than "}, {"<=", "at most "},
                                                           {"==", ""},          {"!=", "other than "},
                                                           {">=", "at least "}, {">", "more than "}};
  return words.at(condition.relation) + condition.value;
}

}  // namespace ulplab::experiment
