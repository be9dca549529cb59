#pragma once

#include <string>
#include <string_view>

namespace ulplab::inline base {

// How the user writes options: as flags on the command line, or as keys in a file, in C++ and in Python.
enum class Spelling { keys, flags };

// While it lives, this thread's messages spell options this way. Outside any scope they are keys.
class SpellingScope {
 public:
  explicit SpellingScope(Spelling spelling);
  ~SpellingScope();
  SpellingScope(const SpellingScope&) = delete;
  SpellingScope& operator=(const SpellingScope&) = delete;

 private:
  Spelling outer_;
};

// This thread's spelling. Work that goes to another thread opens a scope with it there.
Spelling current_spelling();

// An option as a message names it: --tiling-key, or 'tiling_key' with its quotes.
std::string option_text(std::string_view key);

// An option with a value: `--bind y=1`, or `bind = "y=1"`.
std::string option_text(std::string_view key, std::string_view value);

// The flag of a key, whatever the spelling.
std::string flag_of(std::string_view key);

}  // namespace ulplab::inline base
