#include "ulplab/ascendc/source/kernel_source.h"

#include <cctype>

#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {

KernelSource::KernelSource(const std::filesystem::path& file, const host::Compilation& settings,
                           const std::string& declarations)
    : file_(file), settings_(settings), declarations_(declarations) {
  host::Compilation step = settings;
  step.product = host::Compilation::Product::preprocessed;
  step.text = fmt::format("#define __global__ {}\n#include \"kernel_operator.h\"\n{};\n{}\n{}", kEntryMark,
                          kStart, declarations, host::include_line(file));
  const std::filesystem::path product = compile_ascendc(step);
  text_ = host::bytes_of(product).value_or("");
  if (text_.empty()) fail("cannot read {}", in_quotes(product.string()));
  tokens_ = tokens_after(text_, kStart);
  found_ = declarations_in(tokens_);
  clashing_ = clashing_names();
}

const EntryPoint& KernelSource::entry(const std::string& wanted, const std::string& likely) const {
  const std::vector<EntryPoint>& entries = found_.entries;
  const std::string file = printable(file_.string());
  if (entries.empty()) {
    // A mistake in the code may be what hides it.
    host::Compilation check = settings_;
    check.text = "#include \"kernel_operator.h\"\n" + host::include_line(file_);
    if (std::ranges::count(tokens_, kEntryMark, &Token::text) > 0) compile_ascendc(check);
    fail(
        "{} defines no entry point, as in extern \"C\" __global__ __aicore__ void my_op(GM_ADDR x, GM_ADDR "
        "y); name the kernel file, or the operator's folder",
        file);
  }
  if (!wanted.empty()) {
    if (const EntryPoint* named = find_named(entries, trim(wanted.substr(0, wanted.find('<')))))
      return *named;
    fail("{}: {}", file, unknown_name("entry point", wanted, names_of(entries)));
  }
  if (std::ranges::count(entries, entries[0].name, &EntryPoint::name) == std::ssize(entries))
    return entries[0];
  for (const EntryPoint& entry : entries) {
    if (letters_of(entry.name) == letters_of(likely)) return entry;
  }
  fail("{} has {} entry points ({}); name one, as in {}#{}", file, entries.size(),
       printable(join(names_of(entries), ", ")), file, printable(entries[0].name));
}

const Record* KernelSource::record(std::string_view name) const { return find_named(found_.records, name); }

std::vector<std::string> KernelSource::open_words(bool (*is_wanted)(std::string_view)) const {
  std::vector<std::string> open;
  std::set<std::string_view> declared;
  for (size_t i = 1; i < tokens_.size(); ++i) {
    const std::string_view word = tokens_[i].text;
    if (!is_wanted(word)) continue;
    size_t start = i;
    while (start > 0 && tokens_[start - 1].is_word()) --start;
    const std::string_view before = tokens_[i - 1].text;
    if (is_one_of(before, {"typename", "class", "struct", "using", "int", "bool"}) ||
        before.ends_with("_t") || record(word) != nullptr ||
        (tokens_[start].text == "typedef" && reads(tokens_, i + 1, {";"})) || reads(tokens_, i + 1, {"="}))
      declared.insert(word);
    if (!has_item(open, word)) open.emplace_back(word);
  }
  std::erase_if(open, [&](const std::string& word) { return declared.contains(word); });
  return open;
}

std::vector<std::string> KernelSource::open_dtypes() const {
  return open_words([](std::string_view word) { return word.starts_with("DTYPE_"); });
}

std::string KernelSource::open_tiling_type() const {
  for (const std::string& word : open_words([](std::string_view word) {
         return word.ends_with("TilingData") && std::isupper(static_cast<unsigned char>(word[0])) != 0;
       })) {
    const auto use = std::ranges::find(tokens_, word, &Token::text);
    if (use + 1 != tokens_.end() && use[1].text != "(" && use[-1].text != "." && use[-1].text != "::")
      return word;
  }
  return "";
}

bool KernelSource::lets_define(std::string_view macro) const {
  const std::vector<std::string> lines = split(host::bytes_of(file_).value_or(""), "\n");
  return std::ranges::any_of(lines, [&](const std::string& line) {
    return line.starts_with("#ifndef") &&
           split(line.substr(std::string_view("#ifndef").size()), "/")[0] == macro;
  });
}

bool KernelSource::is_written_for_half() const {
  bool named = false;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (reads(tokens_, i, {"if", "constexpr"}) ||
        is_one_of(tokens_[i].text, {"is_same", "is_same_v", "IsSameType", "tiling_key_is"}))
      return false;
    named = named || is_one_of(tokens_[i].text, {"half", "float16_t"});
  }
  return named;
}

bool KernelSource::mentions(std::string_view word) const {
  return std::ranges::find(tokens_, word, &Token::text) != tokens_.end();
}

bool KernelSource::reads_member(std::string_view name) const {
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (reads(tokens_, i, {".", name}) || reads(tokens_, i, {"->", name})) return true;
  }
  return false;
}

const Record* KernelSource::record_in(std::string_view mark, std::string_view name) const {
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (!reads(tokens_, i, {mark, "<"})) continue;
    const Record* named = record(tokens_[closing(tokens_, i + 1) - 1].text);
    if (named != nullptr && (name.empty() || named->name == name)) return named;
  }
  return nullptr;
}

const Record* KernelSource::registered_tiling() const { return record_in("DefaultTiling", ""); }

bool KernelSource::asks_for(const Record& tiling) const {
  return record_in("tiling_at", tiling.name) != nullptr;
}

bool KernelSource::casts_at(size_t star, std::string_view argument) const {
  return reads(tokens_, star, {"*", ")", argument}) || reads(tokens_, star, {"*", ")", "(", argument}) ||
         reads(tokens_, star, {"*", ">", "(", argument});
}

bool KernelSource::casts(std::string_view argument) const {
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (casts_at(i, argument)) return true;
  }
  return false;
}

std::string KernelSource::standard_includes() const {
  // Words that start with "::" count after std.
  constexpr std::pair<std::string_view, std::string_view> kHeaders[] = {
      {"algorithm", "::min ::max ::swap"},
      {"cmath", "INFINITY NAN M_PI ::abs ::sqrt ::exp ::log ::pow ::isnan ::isinf"},
      {"array", "::array"},
      {"string", "::string ::to_string"},
      {"tuple", "::tuple"},
      {"vector", "::vector"},
      {"cstring", "memcpy memset"},
      {"securec.h", "memcpy_s memset_s"},
      {"iostream", "::cout ::cerr"}};
  std::set<std::string> used;
  for (size_t i = 2; i < tokens_.size(); ++i) {
    used.emplace(tokens_[i].text);
    if (reads(tokens_, i - 2, {"std", "::"})) used.insert(fmt::format("::{}", tokens_[i].text));
  }
  std::string lines;
  for (const auto& [header, words] : kHeaders) {
    if (std::ranges::any_of(split(words, " "), [&](const std::string& word) { return used.contains(word); }))
      lines += fmt::format("#include <{}>\n", header);
  }
  return lines;
}

std::string KernelSource::tiling_aliases() const {
  std::string lines;
  for (const Record& one : found_.records) {
    if (one.scope == "::optiling::" && std::ranges::count(found_.records, one.name, &Record::name) == 1)
      lines += fmt::format("namespace optiling {{ struct {0}; }} using optiling::{0};\n", one.name);
  }
  return lines;
}

const Record* KernelSource::likely_tiling(std::string_view argument) const {
  if (const Record* asked = record_in("tiling_at", "")) return asked;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (const Record* cast = casts_at(i + 1, argument) ? record(tokens_[i].text) : nullptr) return cast;
  }
  // The last, as any that it holds must come before it.
  const Record* likely = nullptr;
  for (const Record& candidate : found_.records) {
    if (lower_case(candidate.scope + candidate.name).find("tiling") != std::string::npos &&
        !candidate.members.empty() && !candidate.has_constructor)
      likely = &candidate;
  }
  return likely;
}

std::vector<Variable> KernelSource::tiling_members(std::string_view type) const {
  // The macro gives: auto NAME = ::ulplab::device::tiling_at<TYPE>(...)
  constexpr size_t kNameToMark = 7;
  std::set<std::string_view> holders;
  for (size_t i = 0; i + 2 < tokens_.size(); ++i) {
    if (tokens_[i].text == "tiling_at" && i >= kNameToMark) holders.insert(tokens_[i - kNameToMark].text);
    if (tokens_[i].text != type) continue;
    size_t name = i + 1;
    while (name + 1 < tokens_.size() && (tokens_[name].text == "*" || tokens_[name].text == "&" ||
                                         tokens_[name].text.starts_with("__restrict")))
      ++name;
    holders.insert(tokens_[name].text);
  }
  // The data may be handed on as `auto` or to a template, under a name that says what it is.
  const auto is_handed_on = [&](size_t at) {
    return lower_case(tokens_[at].text).find("tiling") != std::string::npos &&
           !reads(tokens_, at + 3, {"("}) && std::ranges::none_of(found_.records, [&](const Record& other) {
             return find_named(other.members, tokens_[at + 2].text) != nullptr;
           });
  };
  std::vector<Variable> members;
  for (size_t i = 0; i + 2 < tokens_.size(); ++i) {
    const bool selects = tokens_[i + 1].text == "." || tokens_[i + 1].text == "->";
    if (selects && tokens_[i].is_word() &&
        (holders.contains(tokens_[i].text) || (!holders.empty() && is_handed_on(i))) &&
        find_named(members, tokens_[i + 2].text) == nullptr)
      members.push_back({std::string(tokens_[i + 2].text), "", false, reads(tokens_, i + 3, {"["})});
  }
  return members;
}

}  // namespace ulplab::ascendc
