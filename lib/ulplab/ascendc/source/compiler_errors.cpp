#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <set>

#include "ulplab/ascendc/source/toolchain.h"
#include "ulplab/base/option_names.h"
#include "ulplab/base/text.h"
#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

// The text between the first `before` and the next `after`. It is empty if there is no `before`.
std::string between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == kNowhere) return "";
  text.remove_prefix(start + before.size());
  return std::string(text.substr(0, text.find(after)));
}

std::string shortened(std::string text) {
  constexpr size_t kMost = 240;
  boost::replace_all(text, "AscendC::", "");
  boost::replace_all(text, " [-fpermissive]", "");
  text = text.substr(0, text.find("; did you mean 'ulplab"));
  return printable(text.size() > kMost ? text.substr(0, kMost) + "..." : text);
}

struct Place {
  std::string file;
  int64_t line = 0;

  std::string text() const { return host::file_and_line(file, line); }
};

// FILE:LINE or FILE:LINE:COLUMN.
Place place_from(std::string_view text) {
  Place place;
  for (int i = 0; i < 2 && contains(text, ":"); ++i) {
    const std::optional<int64_t> number = parse_integer(text.substr(text.rfind(':') + 1));
    if (!number) break;
    place.line = *number;
    text = text.substr(0, text.rfind(':'));
  }
  place.file = text;
  return place;
}

struct Diagnostic {
  Place place;
  std::string message;
  std::vector<Place> callers;    // the macros, templates and includes that led there, innermost first
  std::vector<Place> related{};  // candidates and declarations
  size_t noted_callers = 0;
};

// GCC prints what led to an error before it and Clang after it.
std::vector<Diagnostic> diagnostics_in(std::string_view output) {
  std::vector<Diagnostic> found;
  std::vector<Place> templates;
  std::vector<Place> includes;
  for (const std::string& line : split(output, "\n")) {
    const auto split_at = [&](std::string_view mark) {
      const size_t at = line.find(mark);
      const bool placed = at != kNowhere && (line.starts_with('/') || line.starts_with('<'));
      return placed ? std::optional(
                          Diagnostic{place_from(line.substr(0, at)), line.substr(at + mark.size()), {}})
                    : std::nullopt;
    };
    if (auto error =
            contains(line, ": fatal error: ") ? split_at(": fatal error: ") : split_at(": error: ")) {
      if (error->place.line == 0 && !error->place.file.starts_with('<')) continue;
      error->callers = templates;
      error->callers.insert(error->callers.end(), includes.begin(), includes.end());
      found.push_back(*error);
    } else if (const auto note = split_at(": note: "); note && !found.empty()) {
      Diagnostic& last = found.back();
      if (contains_any(note->message, {"in expansion of macro", "requested here"})) {
        last.callers.insert(last.callers.begin() + last.noted_callers++, note->place);
      } else {
        last.related.push_back(note->place);
      }
    } else if (const auto step = split_at(":   ")) {
      templates.push_back(step->place);
    } else if (line.starts_with("In file included from ") || line.starts_with("from ")) {
      if (line.starts_with("In")) includes.clear();
      const std::string place = between(line, "from ", "\n");
      includes.push_back(place_from(place.substr(0, place.size() - 1)));
    } else if (contains_any(line, {": In ", ": At global scope"})) {
      templates.clear();
    }
  }
  return found;
}

// A name that the compiler does not know, and the namespace or class that it was looked for in.
struct Unknown {
  std::string name;
  std::string owner;
};

std::optional<Unknown> unknown_in(const std::string& message) {
  const std::string first = between(message, "'", "'");
  if (contains(message, "has no member named '")) return Unknown{between(message, "named '", "'"), first};
  if (message.starts_with("no ") && contains(message, " named '"))
    return Unknown{first, between(between(message, "' in ", "\n"), "'", "'")};
  if (contains(message, "' is not a member of '"))
    return Unknown{first, between(message, "member of '", "'")};
  if (contains_any(message, {"was not declared", "has not been declared", "does not name a",
                             "undeclared identifier", "unknown type name", "there are no arguments to"})) {
    if (const size_t last = first.rfind("::"); last != kNowhere)
      return Unknown{first.substr(last + 2), first.substr(0, last)};
    return Unknown{first, between(between(message, "' in ", "\n"), "'", "'")};
  }
  return {};
}

// Shortens "const class AscendC::LocalTensor<half>" to "AscendC::LocalTensor".
std::string bare_type(const std::string& type) {
  const std::string name = type.substr(0, type.find('<'));
  return name.substr(name.rfind(' ') + 1);
}

bool is_vendors(const std::string& owner) {
  constexpr std::string_view kSpaces[] = {"AscendC", "ge", "gert", "ops", "platform_ascendc", "fe"};
  const std::string type = bare_type(owner);
  const std::string space = type.substr(0, type.find(':'));
  return space.starts_with("ulplab") || has_item(kSpaces, space);
}

bool is_build_macro(std::string_view name) {
  return name.starts_with("DTYPE_") || name.starts_with("ORIG_DTYPE_") || name.starts_with("FORMAT_");
}

// The vendor's names start with a capital, and users' variables seldom do.
bool may_be_api(const Unknown& unknown) {
  if (!unknown.owner.empty()) return is_vendors(unknown.owner);
  return !is_build_macro(unknown.name) && std::isupper(static_cast<unsigned char>(unknown.name[0])) != 0;
}

std::string full_name(const Unknown& unknown) {
  return printable(unknown.owner.empty() ? unknown.name : bare_type(unknown.owner) + "::" + unknown.name);
}

std::string source_line(const Place& place) {
  const std::vector<std::string> lines = split(host::bytes_of(place.file).value_or(""), "\n");
  return place.line >= 1 && place.line <= std::ssize(lines) ? lines[place.line - 1] : "";
}

// What ulplab does not simulate, and the words that show it in an error or in the line of one.
constexpr std::pair<std::string_view, std::string_view> kRefused[] = {
    {"the atvoss framework", "atvoss"},
    {"the Matmul object (it takes Mmad)",
     "Matmul< MatmulImpl MatmulType MatmulApi MatmulTiling TCubeTiling MATMUL_OBJ matmul_tiling"},
    {"SIMT code", "Simt simt_ threadIdx"},
};

class Summary {
 public:
  Summary(std::string_view output, const std::filesystem::path& headers)
      : errors_(diagnostics_in(output)), headers_(headers.string()) {}

  bool empty() const { return errors_.empty(); }

  [[noreturn]] void raise(std::string_view subject) const {
    for (const Diagnostic& error : errors_) {
      const std::optional<Place> place = users_place(error);
      const std::string seen = place ? error.message + source_line(*place) : "";
      for (const auto& [what, words] : kRefused) {
        if (std::ranges::any_of(split(words, " "),
                                [&](const std::string& word) { return contains(seen, word); }))
          throw Refused(fmt::format("{}: ulplab does not simulate {}", place->text(), what));
      }
    }
    const Diagnostic& first = errors_.front();
    const std::optional<Place> place = users_place(first);
    const std::string text = fmt::format("{}: {}", place ? place->text() : printable(subject), cause(first));
    if (!is_ours(first.place) && first.message.starts_with("explicit specialization in non-namespace scope"))
      throw NeedsClang(text + "; only Clang takes this, so install clang++ or set CXX to it");
    throw SourceError(text);
  }

 private:
  bool is_ours(const Place& place) const { return place.file.starts_with(headers_); }

  bool is_users(const Place& place) const {
    return place.file.starts_with('/') && !is_ours(place) && !host::is_system_file(place.file);
  }

  std::optional<Place> users_place(const Diagnostic& error) const {
    if (is_users(error.place)) return error.place;
    for (const Place& caller : error.callers) {
      if (is_users(caller)) return caller;
    }
    return {};
  }

  // Lists the other missing APIs, so that the user need not find them one run at a time.
  std::string others_missing(const Unknown& first) const {
    constexpr size_t kMost = 5;
    std::set<std::string> seen{first.name};
    std::vector<std::string> others;
    for (const Diagnostic& error : errors_) {
      const std::optional<Unknown> unknown = unknown_in(error.message);
      const std::optional<Place> place = users_place(error);
      if (!unknown || !place || !may_be_api(*unknown) || !seen.insert(unknown->name).second) continue;
      const std::string file = std::filesystem::path(place->file).filename();
      if (others.size() < kMost)
        others.push_back(fmt::format("{} ({})", full_name(*unknown), Place{file, place->line}.text()));
    }
    return others.empty() ? "" : "; also missing: " + join(others, ", ");
  }

  std::string lacking(const Unknown& unknown, const std::string& message) const {
    const std::string near = between(message, "did you mean '", "'");
    const std::string name = full_name(unknown);
    std::string text = fmt::format("ulplab does not have the Ascend C API {}", name);
    if (unknown.owner.empty()) {
      text = fmt::format("{} is not declared, and is no Ascend C API that ulplab has", name);
      if (std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; }))
        text += "; if the operator's build defines it, pass " + option_text("define", name + "=VALUE");
    }
    if (!near.empty()) text += fmt::format(" (the nearest name is {})", printable(near));
    return text + others_missing(unknown);
  }

  std::string cause(const Diagnostic& error) const {
    const std::string& message = error.message;
    if (message.ends_with(": No such file or directory") || message.ends_with("' file not found")) {
      const std::string header = message.ends_with("found") ? between(message, "'", "' file not found")
                                                            : message.substr(0, message.rfind(": "));
      return fmt::format(
          "cannot find {}, which is no Ascend C header that ulplab has; if it is yours, pass its folder with "
          "{}",
          in_quotes(header), option_text("include"));
    }
    if (is_users(error.place)) {
      const std::string start = host::bytes_of(error.place.file).value_or("").substr(0, 2);
      if (start == "\xff\xfe" || start == "\xfe\xff")
        return "the compiler cannot read UTF-16; save it as UTF-8";
      if (contains(source_line(error.place), "<<<"))
        return "only the vendor's compiler takes a launch with <<<...>>>, and ulplab launches the kernel "
               "itself; put this code between #ifndef ASCENDC_CPU_DEBUG and #endif";
    }
    if (const std::optional<Unknown> unknown = unknown_in(message)) {
      const std::string name = printable(unknown->name);
      if (is_build_macro(name) && unknown->owner.empty()) {
        const char* example = name.starts_with("DTYPE_")  ? "half"
                              : name.starts_with("ORIG_") ? "DT_FLOAT16"
                                                          : "FORMAT_ND";
        return fmt::format("{} is not defined, as the vendor's build would define it; pass {} or the like",
                           name, option_text("define", name + "=" + example));
      }
      if (bare_type(unknown->owner) == kInventedTiling)
        return fmt::format("no file declares the tiling field {}; pass {}", name,
                           option_text("tiling", name + "=VALUE"));
      if (may_be_api(*unknown)) return lacking(*unknown, message);
    }
    const bool of_ours =
        std::ranges::any_of(error.related, [&](const Place& place) { return is_ours(place); });
    if (of_ours && message.starts_with("no matching ") && contains(message, "'"))
      return fmt::format("ulplab has no form of this Ascend C call: {}",
                         shortened(between(message, "'", "'")));
    if (is_ours(error.place))
      return fmt::format("ulplab's {} cannot compile this use: {}",
                         error.place.file.substr(headers_.size() + 1), shortened(message));
    return shortened(message);
  }

  std::vector<Diagnostic> errors_;
  std::string headers_;
};

// The cause of a failure that has no place in the source, such as a linker's.
std::string unplaced_cause(std::string_view output) {
  if (const std::string symbol = between(output, "undefined reference to `", "'"); !symbol.empty())
    return shortened(symbol) + " is used and defined nowhere; include the file that defines it";
  if (const std::string twice = between(output, "multiple definition of `", "'"); !twice.empty())
    return shortened(twice) + " is defined twice";
  const std::string said = split(trim(output), "\n").front();
  return "the compiler failed: " + (said.empty() ? "it gave no reason" : shortened(said));
}

}  // namespace

void throw_source_error(std::string_view output, const std::filesystem::path& headers,
                        std::string_view subject) {
  if (const Summary summary(output, headers); !summary.empty()) summary.raise(subject);
  throw SourceError(fmt::format("{}: {}", printable(subject), unplaced_cause(output)));
}

}  // namespace ulplab::ascendc
