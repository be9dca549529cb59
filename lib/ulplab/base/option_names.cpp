#include "ulplab/base/option_names.h"

#include <fmt/core.h>

#include <utility>

#include "ulplab/base/text.h"

namespace ulplab::inline base {
namespace {

thread_local Spelling thread_spelling = Spelling::keys;

// Users know these two from compilers by their short forms.
std::string usual_flag(std::string_view key) {
  return key == "define" ? "-D" : key == "include" ? "-I" : flag_of(key);
}

}  // namespace

SpellingScope::SpellingScope(Spelling spelling) : outer_(std::exchange(thread_spelling, spelling)) {}

SpellingScope::~SpellingScope() { thread_spelling = outer_; }

Spelling current_spelling() { return thread_spelling; }

std::string flag_of(std::string_view key) { return "--" + join(split(key, "_"), "-"); }

std::string option_text(std::string_view key) {
  return thread_spelling == Spelling::flags ? usual_flag(key) : in_quotes(key);
}

std::string option_text(std::string_view key, std::string_view value) {
  if (thread_spelling == Spelling::flags) return fmt::format("{} {}", usual_flag(key), value);
  return fmt::format("{0} = {1}{2}{1}", key, parse_integer(value) ? "" : "\"", value);
}

}  // namespace ulplab::inline base
