#include "ulplab/language/tokens.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "ulplab/base/error.h"

namespace ulplab::language {
namespace {

using Kind = Token::Kind;

// Longer ones first.
constexpr auto kSymbols =
    std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "+", "-", "*", "/", "&",
                                     "^",  "|",  "<",  ">",  "=",  "(",  ")", "{", "}", ",", "."});

// What people bring from other languages and from typeset pages.
struct Habit {
  std::string_view text;
  std::string_view advice;
};

constexpr std::string_view kNoUpdate = "write the assignment out, as in y = y + 1";
constexpr std::string_view kNoLogic = "nest one select in another";
constexpr auto kHabits = std::to_array<Habit>({
    {"**", kNoPower},
    {":", kFunctionForms},
    {"->", kFunctionForms},
    {"//", "a comment starts with #"},
    {"/*", "a comment starts with #"},
    {"+=", kNoUpdate},
    {"-=", kNoUpdate},
    {"*=", kNoUpdate},
    {"/=", kNoUpdate},
    {"&&", kNoLogic},
    {"||", kNoLogic},
    {"?", "write select(condition, a, b)"},
    {"[", "write a table as lookup(i, v0, v1, ...)"},
    {"\u2212", "write a plain -"},
    {"\u2013", "write a plain -"},
    {"\u00d7", "write *"},
    {"\u00b7", "write *"},
});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t number_length(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const std::string_view exponent = hex ? "pP" : "eE";
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool sign = (c == '+' || c == '-') && exponent.find(text[length - 1]) != std::string_view::npos;
    if (!is_word(c) && c != '.' && !sign) break;
  }
  return length;
}

// The token that starts the text.
Token next_token(const Source& source, std::string_view text, Place place) {
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])))
    return {Kind::number, text.substr(0, number_length(text)), place};
  if (is_word(text[0])) return {Kind::name, {text.begin(), std::ranges::find_if_not(text, is_word)}, place};
  if (text[0] == '~') return {Kind::function, text.substr(0, text.find_first_of("#;")), place};
  if (text[0] == ';') return {Kind::end_of_statement, text.substr(0, 1), place};
  for (const Habit& habit : kHabits) {
    if (text.starts_with(habit.text))
      fail("{}: there is no '{}' in a kernel's body; {}", source.where(place), habit.text, habit.advice);
  }
  for (const std::string_view symbol : kSymbols) {
    if (text.starts_with(symbol)) return {Kind::symbol, text.substr(0, symbol.size()), place};
  }
  size_t length = 1;
  while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80) ++length;
  fail("{}: unexpected character {}; remove it, or put it in a comment after #", source.where(place),
       in_quotes(text.substr(0, length)));
}

// Other languages start a function so. As a value's name, none of these has another name after it.
void refuse_foreign_function(const Source& source, const Token& first, const Token& second) {
  if (first.kind == Kind::name && second.kind == Kind::name &&
      has_item(std::array<std::string_view, 3>{"def", "func", "function"}, first.text))
    fail("{}: a function starts with 'fn', not '{}'; {}", source.where(first.place), first.text,
         kFunctionForms);
}

}  // namespace

std::vector<std::string> lines_of(std::string_view text) {
  std::string plain(text);
  boost::replace_all(plain, "\r\n", "\n");
  for (const char* blank : {"\t", "\f", "\v", "\x1a", "\u00a0", "\u3000", "\ufeff"})
    boost::replace_all(plain, blank, " ");
  std::vector<std::string> lines(1);
  for (const char c : plain) {
    if (c == '\n' || c == '\r') {
      lines.emplace_back();
    } else {
      lines.back() += c;
    }
  }
  return lines;
}

std::vector<Token> tokens_of(const Source& source) {
  std::vector<Token> tokens;
  std::vector<Place> open;
  Place end{1, 1};  // just after the last token
  for (size_t row = 0; row < source.lines->size(); ++row) {
    const std::string_view line = source.lines->at(row);
    for (size_t at = line.find_first_not_of(' '); at < line.size() && line[at] != '#';) {
      const Place place{static_cast<int>(row) + 1, static_cast<int>(at) + 1};
      const Token& token = tokens.emplace_back(next_token(source, line.substr(at), place));
      if (tokens.size() > 1) refuse_foreign_function(source, tokens[tokens.size() - 2], token);
      if (token.text == "(") open.push_back(place);
      if (token.text == ")" && !open.empty()) open.pop_back();
      end = {place.line, place.column + static_cast<int>(token.text.size())};
      at = line.find_first_not_of(' ', at + token.text.size());
    }
    if (open.empty() && !tokens.empty() && tokens.back().kind != Kind::end_of_statement)
      tokens.push_back({Kind::end_of_statement, "", end});
  }
  if (!open.empty()) fail("{}: this '(' is never closed; add a ')'", source.where(open.back()));
  tokens.push_back({Kind::end_of_file, "", end});
  return tokens;
}

}  // namespace ulplab::language
