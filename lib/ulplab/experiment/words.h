#pragma once

#include "ulplab/base/text.h"

namespace ulplab::experiment {

// Appends a word, unless it is empty or in the list already.
inline void add_new(Words& words, const std::string& word) {
  if (!word.empty() && !has_item(words, word)) words.push_back(word);
}

// "a, b and c"
inline std::string listed(const Words& words) {
  if (words.size() < 2) return join(words, "");
  return join({words.begin(), words.end() - 1}, ", ") + " and " + words.back();
}

}  // namespace ulplab::experiment
