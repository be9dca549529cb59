#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulplab::ascendc {

// A word, a number, a literal, "::", "->", or any other one character.
struct Token {
  std::string_view text;  // within the preprocessed text
  std::string_view file;  // as its line marker has it, with escapes
  int line = 0;

  bool is_word() const;
};

// The tokens of preprocessed C++ that follow the word `start`, but for those of system headers.
std::vector<Token> tokens_after(std::string_view text, std::string_view start);

std::string path_of(const Token& token);

// The name in lower case and without underscores, so that totalLength and total_length compare equal.
std::string letters_of(std::string_view name);

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

// Whether the tokens from `at` on are these.
bool reads(const std::vector<Token>& tokens, size_t at, std::initializer_list<std::string_view> words);

// The position of the bracket that closes the one at `open`, or else the number of tokens.
size_t closing(const std::vector<Token>& tokens, size_t open);

}  // namespace ulplab::ascendc
