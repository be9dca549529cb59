#include "ulplab/request/options.h"

namespace ulplab::request {
namespace {

// 4096, or 1e6.
int64_t whole_number(const Option& option, const std::string& typed) {
  std::optional<int64_t> number = parse_integer(typed);
  char* stop = nullptr;
  const double real = std::strtod(typed.c_str(), &stop);
  if (!number && !typed.empty() && typed.find_first_not_of("0123456789.e+") == std::string::npos &&
      *stop == '\0' && real == std::floor(real) && real < 0x1p53)
    number = static_cast<int64_t>(real);
  if (!number || *number < option.least || *number > option.most)
    fail("{} takes a whole number from {} to {}, not {}", option_text(option.name), option.least, option.most,
         in_quotes(typed));
  return *number;
}

// A decimal or a hex float.
std::string error_limit(const Option& option, const std::string& typed) {
  std::string number(trim(typed));
  char* stop = nullptr;
  const double bound = std::strtod(number.c_str(), &stop);
  if (number.empty() || *stop != '\0' || !std::isfinite(bound) || bound < 0)
    fail("{} takes a number from 0 up, such as 1, 0.52 or 1e-3, not {}", option_text(option.name),
         in_quotes(typed));
  return number;
}

std::string known_word(const Option& option, const std::string& typed) {
  const std::vector<std::string> words = split(option.value_name, "|");
  std::string lower = lower_case(trim(typed));
  if (!has_item(words, lower))
    throw Error(option_text(option.name) + ": " + unknown_name("value", typed, words));
  return lower;
}

// The items of what was typed, checked and in their plain form.
std::vector<std::string> items_in(const Option& option, const std::string& typed,
                                  const std::filesystem::path& folder) {
  std::error_code ignored;
  switch (option.kind) {
    case Option::Kind::word: return {known_word(option, typed)};
    case Option::Kind::whole: return {std::to_string(whole_number(option, typed))};
    case Option::Kind::limit: return {error_limit(option, typed)};
    case Option::Kind::names:
      // A file whose name holds a comma is one item.
      return std::filesystem::is_regular_file(folder / typed, ignored) ? std::vector{typed}
                                                                       : split(typed, ",");
    case Option::Kind::flag:
    case Option::Kind::text:
    case Option::Kind::value:
    case Option::Kind::list:
    case Option::Kind::assignments: break;
  }
  return {typed};
}

}  // namespace

void Option::store(const std::string& typed, Request& request) const {
  for (const std::string& item : items_in(*this, typed, request.kernel.folder)) {
    if (accessor.store != nullptr) {
      accessor.store(item, request);
    } else {
      request.others[std::string(name)].push_back(item);
    }
  }
}

std::vector<Option> options_of(uint32_t uses) {
  std::vector<Option> taken;
  std::ranges::copy_if(option_table(), std::back_inserter(taken),
                       [&](const Option& option) { return (option.uses & uses) != 0; });
  return taken;
}

Request read_request(Use use, const OptionTexts& given, WarningSink warn) {
  Request request;
  request.kernel.warn = std::move(warn);
  for (const Option& option : options_of(use)) {
    const auto found = given.find(option.name);
    if (found == given.end()) continue;
    for (const std::string& typed : found->second) option.store(typed, request);
  }
  return request;
}

std::vector<OptionValue> values_in(const Request& request, Option::Changes least) {
  std::vector<OptionValue> values;
  for (const Option& option : option_table()) {
    const auto load = option.accessor.load;
    std::vector<std::string> texts = load != nullptr ? load(request) : request.texts(option.name);
    if (option.changes < least || texts.empty() || (load != nullptr && texts == load({}))) continue;
    if (option.kind == Option::Kind::names) texts = {join(texts, ",")};
    for (const std::string& one : texts) values.push_back({&option, one});
  }
  return values;
}

std::vector<std::string> flags_for(const Request& request, Use command, Option::Changes least) {
  std::vector<std::string> words;
  for (const auto& [option, typed] : values_in(request, least)) {
    if ((option->uses & command) == 0) continue;
    words.push_back(option->short_flag.empty() ? flag_of(option->name) : std::string(option->short_flag));
    if (option->kind != Option::Kind::flag) words.push_back(typed);
  }
  return words;
}

}  // namespace ulplab::request
