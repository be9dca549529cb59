#pragma once

#include <cctype>

#include "ulplab/base/text.h"
#include "ulplab/report/figure_words.h"

namespace ulplab::experiment {

// "a", "a or b", or "a, b or c".
inline std::string joined_with_or(const Words& words) {
  return words.size() < 2 ? join(words, "")
                          : join({words.begin(), words.end() - 1}, ", ") + " or " + words.back();
}

// Appends a word, unless it is empty or in the list already.
inline void add_new(Words& words, const std::string& word) {
  if (!word.empty() && !has_item(words, word)) words.push_back(word);
}

// With a capital letter and a full stop.
inline std::string as_sentence(std::string clause) {
  clause[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(clause[0])));
  return clause + ".";
}

}  // namespace ulplab::experiment
