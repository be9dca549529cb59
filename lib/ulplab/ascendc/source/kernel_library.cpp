// A kernel's preprocessed text, edited and compiled into a library that ulplab can launch.

#include <algorithm>
#include <cctype>

#include "ulplab/ascendc/source/kernel_source.h"
#include "ulplab/ascendc/source/passed_calls.h"
#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

constexpr std::string_view kTilingType = "ULPLAB_TILING_TYPE";

// An entry point with C linkage cannot share a name with the C library, whose names have no underscore.
std::string linked_name(const std::string& name) {
  return name.find('_') == std::string::npos && name == lower_case(name) ? "ulplab_" + name : name;
}

}  // namespace

bool KernelSource::lacks_namespace() const {
  bool bare = false;
  for (size_t i = 1; i < tokens_.size(); ++i) {
    if (reads(tokens_, i, {"namespace", "AscendC"}) || reads(tokens_, i, {"namespace", "tik2"})) return false;
    const std::string_view text = tokens_[i].text;
    bare = bare || (tokens_[i - 1].text != "::" &&
                    (text == "TPipe" || text == "GlobalTensor" || text == "GetBlockIdx"));
  }
  return bare;
}

// The constants and classes of the file that our header has too, which would be ambiguous. The vendor's
// releases differ in which they have.
std::set<std::string_view> KernelSource::clashing_names() const {
  std::set<std::string_view> names;
  const auto is_ours = [&](std::string_view before, std::string_view name, std::string_view after) {
    return headers().find(fmt::format("{}{}{}", before, name, after)) != std::string_view::npos;
  };
  for (const std::string_view name : found_.globals) {
    if (std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; }) &&
        is_ours("_t ", name, " ="))
      names.insert(name);
  }
  for (const std::string_view name : found_.classes) {
    if (is_ours(" ", name, "(const LocalTensor<") || is_ours("struct ", name, " {")) names.insert(name);
  }
  return names;
}

std::string KernelSource::own_name(std::string_view name) const {
  return std::string(name) + (clashing_.contains(name) ? "_" : "");
}

// A file may define one name twice, as a template and as a plain function.
std::string KernelSource::entry_name(size_t at, const EntryPoint& chosen) const {
  const std::string name(tokens_[at].text);
  const bool is_twin = name == chosen.name && at != chosen.at && tokens_[at + 1].text == "(" &&
                       std::ranges::count(found_.entries, at, &EntryPoint::at) > 0;
  return is_twin ? fmt::format("ulplab_other_{}", at) : linked_name(name);
}

std::string KernelSource::edited(const LibraryOptions& options) const {
  const std::vector<PassedCall> passed = passed_calls(tokens_, headers());
  std::string stand_ins =
      options.default_tiling == nullptr ? fmt::format("struct {} {{}};", kInventedTiling) : "";
  std::string definitions;
  for (const PassedCall& call : passed) {
    stand_ins += call.declaration;
    definitions += call.definition;
  }
  std::string out;
  const char* copied = text_.data();
  const auto replace = [&](size_t first, size_t last, std::string_view by) {
    const std::string_view old(tokens_[first].text.begin(), tokens_[last].text.end());
    out.append(copied, old.data()).append(by).append(std::ranges::count(old, '\n'), '\n');
    copied = old.data() + old.size();
  };
  // The vendor builds each key apart, so there it is a constant.
  const auto tests_key = [&](size_t open) {
    const auto end = tokens_.begin() + static_cast<ptrdiff_t>(closing(tokens_, open));
    return std::ranges::find(tokens_.begin() + static_cast<ptrdiff_t>(open), end, "tiling_key_is",
                             &Token::text) != end;
  };
  bool declaring = false;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    const std::string_view text = tokens_[i].text;
    if (text == kStart) {
      replace(i, i, stand_ins + (lacks_namespace() ? "using namespace AscendC" : ""));
    } else if (text == kEntryMark) {
      replace(i, i, "");
      declaring = true;
    } else if (text == kTilingType) {
      const Record* tiling = options.default_tiling;
      replace(
          i, i,
          tiling != nullptr ? " " + tiling->scope + own_name(tiling->name) : std::string(kInventedTiling));
    } else if (reads(tokens_, i, {"[", "aicore", "]"})) {
      replace(i, i + 2, "");
    } else if (const auto call = std::ranges::find(passed, i, &PassedCall::first); call != passed.end()) {
      replace(i, call->last, call->stand_in);
      i = call->last;
    } else if (declaring && find_named(found_.entries, text) != nullptr &&
               (reads(tokens_, i + 1, {"("}) || reads(tokens_, i + 1, {"<"}))) {
      replace(i, i, entry_name(i, options.entry));
      declaring = false;
    } else if (found_.launchers.contains(i) && closing(tokens_, i) < tokens_.size()) {
      replace(i, closing(tokens_, i), "{ __builtin_trap(); }");
      i = closing(tokens_, i);
    } else if (reads(tokens_, i, {"<", "<", "<"}) && closing(tokens_, i) < tokens_.size()) {
      // In a member function, which nothing calls, the launch is left out.
      size_t first = i;
      while (first > 1 && std::string_view(";{})").find(tokens_[first - 1].text) == std::string_view::npos)
        --first;
      while (i + 1 < tokens_.size() && tokens_[i + 1].text != ";") ++i;
      if (tokens_[first].text.data() >= copied) replace(first, i, "");
    } else if (clashing_.contains(text) && !reads(tokens_, i - 2, {"AscendC", "::"})) {
      replace(i, i, own_name(text));
    } else if (reads(tokens_, i, {"constexpr", "("}) && tests_key(i + 1)) {
      replace(i, i, "");
    }
  }
  return out.append(copied, text_.data() + text_.size()) + definitions;
}

std::string KernelSource::field_lines(const Record& whole, const std::string& path, int depth) const {
  constexpr int kDeepest = 8;
  std::string lines;
  for (const Variable& member : whole.members) {
    const Record* inner = record(member.type);
    lines += inner != nullptr && !member.array && depth < kDeepest
                 ? field_lines(*inner, path + member.name + ".", depth + 1)
                 : fmt::format("describe_field(describer, \"{0}{1}\", &value, &value.{0}{1});\n", path,
                               member.name);
  }
  return lines;
}

std::filesystem::path KernelSource::library(const LibraryOptions& options) const {
  const EntryPoint& entry = options.entry;
  std::string described;
  std::string from_site;
  const auto site_value = [&](const std::string& expression) {
    const std::string name = fmt::format("ulplab_site_{}()", from_site.size());
    from_site +=
        fmt::format("static auto {} {{\n{}return {}; }}\n", name, options.site.statements, expression);
    return "::" + name;
  };
  if (!options.site.blocks.empty())
    described = fmt::format("{{ int64_t blocks = {}; describer.value(-1, &blocks, sizeof blocks); }}\n",
                            site_value(options.site.blocks));
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const Variable& parameter = entry.parameters[i];
    const bool is_tiling = static_cast<int>(i) == options.tiling_argument && options.tiling != nullptr;
    if (parameter.pointer && !is_tiling) continue;
    const Record* fields = parameter.pointer ? options.tiling : record(parameter.type);
    described += fmt::format(
        "{{ static {} value{};\ndescriber.value({}, &value, sizeof value);\n{}}}\n",
        parameter.pointer ? options.tiling->scope + own_name(options.tiling->name)
                          : fmt::format("ParameterOf<{}, decltype(+kEntry)>::Type", i),
        options.site.gives(i) ? " = " + site_value(options.site.arguments[i]) : "{}", i,
        fields != nullptr
            ? field_lines(*fields, "", 0)
            : fmt::format("describe_field(describer, \"{}\", &value, &value);\n", parameter.name));
  }
  host::Compilation step = settings_;
  step.product = host::Compilation::Product::library;
  step.definitions.clear();
  const std::string address =
      site_value("+&" + entry.scope + linked_name(entry.name) + options.template_arguments);
  step.text = edited(options) + "\n" + from_site +
              fmt::format(R"(
namespace ulplab::device {{
static const auto kEntry = {};
static void describe_entry(Describer& describer) {{
{}}}
static void run_entry(Core& core, void* const* arguments) {{ run_block(kEntry, core, arguments); }}
extern "C" __attribute__((visibility("default"))) const Entry ulplab_entry = {{describe_entry, run_entry}};
}}
)",
                          address, described);
  return compile_ascendc(step);
}

}  // namespace ulplab::ascendc
