#include "ulplab/experiment/finding.h"

#include <regex>

#include "ulplab/base/error.h"
#include "ulplab/experiment/phrases.h"

namespace ulplab::experiment {
namespace {

// A typed figure would stay the same when the results change. Names such as fp16 and 910B are no figures.
void refuse_numbers(const std::string& text) {
  static const std::regex number(
      R"([(\[]?([-+]?[0-9][0-9.,]{0,30}?(e[-+]?[0-9]{1,3})?)(%|x|×)?[)\].,;:!?]{0,3})");
  for (const std::string& word : split(text, " ")) {
    if (std::smatch found; std::regex_match(word, found, number))
      fail("a finding takes its figures from the results, so in place of {} name a field, as in {{max_ulp}}",
           found.str(1));
  }
}

std::string figure_of(const Finding::Piece& piece, std::vector<Condition> focus, const Answered& question) {
  if (piece.field == "limit") return question.want.at(0).value;
  focus.insert(focus.end(), piece.where.begin(), piece.where.end());
  const std::vector<const Group*> groups = question.groups_in(focus);
  const auto met = std::ranges::count_if(groups, &Group::met);
  if (piece.field == "met" || piece.field == "cases")
    return groups.empty() ? "" : std::to_string(piece.field == "met" ? met : std::ssize(groups));
  if (!question.least.empty() && met < std::ssize(groups)) return "";
  const Rows rows = those_meeting(question.deciding(), focus);
  const auto lacks_it = [&](const ResultRow* row) { return row->text(piece.field).empty(); };
  return std::ranges::any_of(rows, lacks_it) ? "" : span_of(rows, piece.field, question.want);
}

}  // namespace

std::vector<Finding::Piece> parse_finding(std::string_view sentence) {
  if (sentence.empty()) fail("finding is empty; write one sentence, or leave it out");
  std::vector<Finding::Piece> pieces;
  while (true) {
    const size_t open = sentence.find_first_of("{}");
    Finding::Piece& piece = pieces.emplace_back(Finding::Piece{std::string(sentence.substr(0, open))});
    refuse_numbers(piece.text);
    if (open == std::string_view::npos) return pieces;
    const size_t close = sentence.find_first_of("{}", open + 1);
    if (sentence[open] != '{' || close == std::string_view::npos || sentence[close] != '}')
      fail("the braces in {} do not match; write a figure as {{max_ulp}}", in_quotes(sentence.substr(open)));
    const std::string_view inside = sentence.substr(open + 1, close - open - 1);
    const size_t colon = inside.find(':');
    piece.field = trim(inside.substr(0, colon));
    if (piece.field.empty()) fail("a pair of braces names no field; write a figure as {{max_ulp}}");
    if (colon != std::string_view::npos)
      piece.where = mapped(split(inside.substr(colon + 1), " and "), parse_condition);
    sentence.remove_prefix(close + 1);
  }
}

bool is_question_figure(const std::string& name, const Question& question) {
  if (name != "limit" && name != "met" && name != "cases") return false;
  if (question.want.empty()) fail("{{{}}} needs want = \"...\" in the same question", name);
  return true;
}

std::string finding_text(const Finding& finding, const Answered& question) {
  if (those_meeting(question.deciding(), finding.focus).empty()) return "";
  std::string text;
  for (const Finding::Piece& piece : finding.pieces) {
    const std::string figure = piece.field.empty() ? "" : figure_of(piece, finding.focus, question);
    if (figure.empty() != piece.field.empty()) return "";
    text += piece.text + figure;
  }
  return text;
}

}  // namespace ulplab::experiment
