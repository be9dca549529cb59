#include "ulplab/ascendc/source/tokens.h"

#include <algorithm>
#include <cctype>
#include <span>

#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

// The length of the token at the start of a line's rest.
size_t token_length(std::string_view rest) {
  size_t end = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < rest.size() && rest[end] != rest[0]) end += rest[end] == '\\' ? 2 : 1;
    return std::min(end + 1, rest.size());
  }
  if (!is_in_word(rest[0])) return rest.starts_with("::") || rest.starts_with("->") ? 2 : 1;
  const bool number = is_digit(rest[0]);
  while (end < rest.size() && (is_in_word(rest[end]) || (number && (rest[end] == '.' || rest[end] == '\''))))
    ++end;
  return end;
}

}  // namespace

bool Token::is_word() const { return is_in_word(text[0]) && !is_digit(text[0]); }

std::vector<Token> tokens_after(std::string_view text, std::string_view start) {
  std::vector<Token> tokens;
  Token place;
  bool system = false;
  const size_t first = text.find(start);
  for (size_t at = 0; at < text.size(); ++place.line) {
    const size_t end = std::min(text.find('\n', at), text.size());
    std::string_view rest = text.substr(at, end - at);
    at = end + 1;
    // # LINE "FILE" FLAGS, where flag 3 marks a system header.
    if (rest.starts_with("# ") && rest.find('"') != rest.rfind('"')) {
      const size_t open = rest.find('"');
      place.line = static_cast<int>(parse_integer(trim(rest.substr(2, open - 2))).value_or(1)) - 1;
      place.file = rest.substr(open + 1, rest.rfind('"') - open - 1);
      system = rest.find('3', rest.rfind('"')) != std::string_view::npos;
    }
    if (rest.starts_with('#') || system || end < first) continue;
    while (!(rest = trim(rest)).empty()) {
      place.text = rest.substr(0, token_length(rest));
      rest.remove_prefix(place.text.size());
      tokens.push_back(place);
    }
  }
  return tokens;
}

std::string path_of(const Token& token) {
  std::string path;
  for (size_t i = 0; i < token.file.size(); ++i) {
    if (token.file[i] != '\\' || i + 1 == token.file.size()) {
      path += token.file[i];
    } else if (is_digit(token.file[i + 1])) {
      path += static_cast<char>(std::stoi(std::string(token.file.substr(i + 1, 3)), nullptr, 8));
      i += 3;
    } else {
      path += token.file[++i];
    }
  }
  return path;
}

std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase(letters, '_');
  return letters;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return has_item(words, word);
}

bool reads(const std::vector<Token>& tokens, size_t at, std::initializer_list<std::string_view> words) {
  return at + words.size() <= tokens.size() &&
         std::ranges::equal(words, std::span(tokens).subspan(at, words.size()), {}, {}, &Token::text);
}

size_t closing(const std::vector<Token>& tokens, size_t open) {
  const std::string_view opener = tokens[open].text;
  const std::string_view closer = opener == "(" ? ")" : opener == "[" ? "]" : opener == "<" ? ">" : "}";
  int depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    depth += tokens[i].text == opener ? 1 : tokens[i].text == closer ? -1 : 0;
    if (depth == 0) return i;
  }
  return tokens.size();
}

}  // namespace ulplab::ascendc
