#include "ulplab/experiment/condition.h"

#include <charconv>

#include "ulplab/request/options.h"

namespace ulplab::experiment {

bool is_error(std::string_view field) {
  const report::Field* found = find_named(report::fields(), field);
  return found != nullptr && found->kind == report::Field::Kind::error;
}

std::string Condition::text() const { return fmt::format("{} {} {}", field, relation, value); }

bool Condition::holds_for(const ResultRow& row) const {
  if (is_error(field) && (row.barred_by_faults || row.barred_by_mistakes)) return false;
  // Outputs that are all excused, or rightly NaN or infinite, have no error, and are within any budget.
  if (row.text(field).empty())
    return budget() && row.number("inputs") > 0 && (field == "max_rel" || !row.number("max_abs"));
  const std::optional<double> figure = row.number(field);
  if (!figure || !number) return !orders() && (row.text(field) == value) == (relation == "==");
  if (*figure == *number) return relation != "!=" && relation.ends_with('=');
  return relation == "!=" || relation.starts_with(*figure < *number ? '<' : '>');
}

std::optional<score::Budget> Condition::budget() const {
  const auto* key = std::ranges::find(request::kLimitKeys, field);
  if (key == request::kLimitKeys.end() || relation != "<=" || !number || *number < 0) return std::nullopt;
  return score::Budget{score::kMetrics.at(key - request::kLimitKeys.begin()), *number};
}

Condition parse_condition(std::string_view text) {
  constexpr std::string_view kSigns = "<>=!";
  const size_t start = std::min(text.find_first_of(kSigns), text.size());
  const size_t end = std::min(text.find_first_not_of(kSigns, start), text.size());
  Condition condition{std::string(trim(text.substr(0, start))), std::string(text.substr(start, end - start)),
                      std::string(trim(text.substr(end)))};
  constexpr std::array<std::string_view, 6> kRelations = {"<", "<=", "==", "!=", ">=", ">"};
  if (condition.field.empty() || condition.value.empty() || !has_item(kRelations, condition.relation))
    fail("{} is no condition; write a field, one of < <= == != >= >, and a value, as in 'max_ulp <= 1'",
         in_quotes(text));
  double number = 0;
  const char* last = condition.value.data() + condition.value.size();
  const auto [stop, error] = std::from_chars(condition.value.data(), last, number);
  if (error == std::errc() && stop == last && std::isfinite(number)) condition.number = number;

  const report::Field* field = find_named(report::fields(), condition.field);
  const bool word = field != nullptr && !field->is_number();
  if (word && condition.orders()) fail("{} is a word, so compare it with == or !=", condition.field);
  if (!condition.number && (condition.orders() || (field != nullptr && !word)))
    fail("in {}, {} is not a number; for several conditions write a list", in_quotes(text),
         in_quotes(condition.value));
  if (condition.field == "dtype") condition.value = name_of(parse_dtype(condition.value));
  if (condition.field == "out_dtype") condition.value = dtype_name(parse_result_type(condition.value));
  if (condition.field == "standard" && condition.value != "passes" && condition.value != "fails")
    throw Error(unknown_name("verdict of a standard", condition.value, {"passes", "fails"}));
  return condition;
}

}  // namespace ulplab::experiment
