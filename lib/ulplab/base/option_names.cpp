#include "ulplab/base/option_names.h"

#include <fmt/core.h>

#include <utility>

#include "ulplab/base/text.h"

namespace ulplab {
namespace {

thread_local Spelling thread_spelling = Spelling::keys;

}  // namespace

SpellingScope::SpellingScope(Spelling spelling) : outer_(std::exchange(thread_spelling, spelling)) {}

SpellingScope::~SpellingScope() { thread_spelling = outer_; }

std::string flag_of(std::string_view key) { return "--" + join(split(key, "_"), "-"); }

std::string option_text(std::string_view key) {
  return thread_spelling == Spelling::flags ? flag_of(key) : std::string(key);
}

std::string option_text(std::string_view key, std::string_view value) {
  if (thread_spelling == Spelling::flags) return fmt::format("{} {}", flag_of(key), value);
  return fmt::format("{0} = {1}{2}{1}", key, parse_integer(value) ? "" : "\"", value);
}

}  // namespace ulplab
