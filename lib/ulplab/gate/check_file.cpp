#include "ulplab/gate/check_file.h"

#include <algorithm>
#include <map>

#include "ulplab/ascendc/core/finding.h"
#include "ulplab/base/error.h"
#include "ulplab/base/file.h"
#include "ulplab/base/text.h"
#include "ulplab/base/toml_file.h"
#include "ulplab/request/launch_keys.h"

namespace ulplab {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestFile = size_t{1024} * 1024;
constexpr size_t kMostChecks = 10000;

const std::vector<std::string> kKeys = {"name",
                                        "kernel",
                                        "input",
                                        "got",
                                        "dtype",
                                        "target",
                                        "function",
                                        "range",
                                        "sample",
                                        "exhaustive",
                                        "ignore_subnormals",
                                        "ftz",
                                        "saturate",
                                        "at_bounds",
                                        "tile",
                                        "threads",
                                        "oracle",
                                        "format",
                                        "standard",
                                        "max_ulp",
                                        "max_rel",
                                        "max_abs",
                                        "max_cycles",
                                        "monotonic",
                                        "allow",
                                        "tiling",
                                        "blocks",
                                        "length",
                                        "tiling_key",
                                        "attr",
                                        "args",
                                        "bind",
                                        "define",
                                        "include",
                                        "row",
                                        "eps"};

// One [[check]]. A key may be spelt as its option is, with dashes.
class Entry {
 public:
  explicit Entry(const toml::table& table) : table_(table) {
    for (const auto& [key, node] : table) {
      std::string name(key.str());
      std::ranges::replace(name, '-', '_');
      if (std::ranges::count(kKeys, name) == 0) fail_at(node, unknown_name("key", key.str(), kKeys));
      if (!nodes_.emplace(name, &node).second) fail_at(node, fmt::format("{} is given twice", name));
    }
  }

  const toml::table& table() const { return table_; }

  const toml::node* find(std::string_view key) const {
    const auto found = nodes_.find(key);
    return found == nodes_.end() ? nullptr : found->second;
  }

  // The key's value, or else the entry: where an error points.
  const toml::node& place(std::string_view key = "") const {
    return find(key) != nullptr ? *find(key) : table_;
  }

  bool flag(std::string_view key, bool fallback = false) const {
    return find(key) != nullptr ? as_bool(*find(key), key) : fallback;
  }

  std::optional<std::string> text(std::string_view key) const {
    return find(key) != nullptr ? std::optional(as_string(*find(key), key)) : std::nullopt;
  }

  std::optional<int64_t> whole(std::string_view key, int64_t least, int64_t most) const {
    return find(key) != nullptr ? std::optional(as_integer(*find(key), key, least, most)) : std::nullopt;
  }

  std::vector<std::string> list(std::string_view key) const {
    if (find(key) == nullptr) return {};
    std::vector<std::string> items = as_strings(*find(key), key);
    if (items.empty() && key != "allow")
      fail_at(*find(key), fmt::format("{} is an empty list, which checks nothing", key));
    return items;
  }

 private:
  const toml::table& table_;
  std::map<std::string, const toml::node*, std::less<>> nodes_;
};

// A list, or as on the command line, names with commas between them.
std::vector<std::string> names_in(const Entry& entry, std::string_view key, const fs::path& folder) {
  std::vector<std::string> names;
  for (const std::string& item : entry.list(key)) {
    std::error_code ignored;
    const std::vector<std::string> parts =
        fs::is_regular_file(folder / item, ignored) ? std::vector{item} : split(item, ",");
    names.insert(names.end(), parts.begin(), parts.end());
  }
  return names;
}

Coverage coverage_of(const Entry& entry) {
  Coverage coverage{entry.list("range"),
                    {},
                    entry.flag("exhaustive"),
                    entry.flag("ignore_subnormals"),
                    entry.flag("at_bounds", true)};
  if (const auto sample = entry.whole("sample", 0, kMostInputs)) coverage.sample = *sample;
  const std::string oracle = entry.text("oracle").value_or("screen");
  if (oracle != "screen" && oracle != "mpfr")
    fail_at(entry.place("oracle"), unknown_name("oracle", oracle, {"screen", "mpfr"}));
  coverage.mpfr_only = oracle == "mpfr";
  for (const Metric metric : kMetrics) {
    const toml::node* limit = entry.find(kLimitKeys.at(metric));
    if (limit != nullptr)
      coverage.budgets.push_back({metric, as_number(*limit, kLimitKeys.at(metric), 0, 1e100)});
  }
  if (const auto standard = entry.text("standard")) {
    coverage.standard = at_node(entry.place("standard"), [&] { return parse_standard(*standard); });
  }
  return coverage;
}

// What all of an entry's checks share.
Check common_part(const Entry& entry, const fs::path& file) {
  Check check{entry.text("name").value_or(""),
              fmt::format("{}:{}", file.string(), entry.place().source().begin.line), "", "",
              coverage_of(entry)};
  check.max_cycles = entry.whole("max_cycles", 0, int64_t{1} << 50);
  check.coverage.survey = check.monotonic = entry.flag("monotonic");
  check.allowed = entry.list("allow");
  for (const std::string& name : check.allowed) at_node(entry.place("allow"), [&] { check_allowance(name); });
  check.threads = static_cast<int>(entry.whole("threads", 1, kMostThreads).value_or(0));
  if (check.coverage.budgets.empty() && !check.max_cycles && !check.monotonic && !check.coverage.standard) {
    fail_at(entry.place(),
            "this entry checks nothing; give it max_ulp, max_rel, max_abs, max_cycles, standard or monotonic "
            "= true");
  }
  return check;
}

std::string label_of(const std::string& typed, const Kernel& kernel) {
  Kernel shown{kernel.source, {}, {}, {}};
  for (const std::string& piece :
       split(trim(typed).substr(std::min(kernel.source.size() + 1, trim(typed).size())), ",")) {
    const std::string name = split(piece, "=")[0];
    if (!kernel.parameter(name).empty()) shown.parameters.emplace_back(name, kernel.parameter(name));
  }
  return shown.name();
}

void add_kernel(const Entry& entry, Check check, const std::string& kernel, const KernelOptions& options,
                std::vector<Check>& checks) {
  for (Candidate& candidate : at_node(entry.place("kernel"), [&] { return prepare(kernel, options); })) {
    if (check.max_cycles && !candidate.cost)
      fail_at(entry.place("max_cycles"), "a compiled function has no cycles to check");
    at_node(entry.place(), [&] {
      check.work = work_of(candidate, check.coverage);
      const Scoring scoring{candidate.options.dtype, candidate.kernel.function,
                            check.coverage.ignore_subnormals};
      if (check.monotonic && !MonotonicWatcher::make(scoring, inputs_for(candidate, check.coverage).axes())) {
        fail(
            "monotonic needs a function of one input that only rises or only falls, and here {} is not one; "
            "narrow the range",
            in_quotes(candidate.kernel.function.text));
      }
    });
    check.label = label_of(kernel, candidate.kernel);
    check.candidate = std::move(candidate);
    checks.push_back(check);
  }
}

void add_dump(const Entry& entry, Check check, const std::optional<std::string>& kernel, const KernelOptions& options,
              std::vector<Check>& checks) {
  for (const char* key : {"max_cycles", "sample"}) {
    if (entry.find(key) != nullptr)
      fail_at(entry.place(key), fmt::format("{} does not apply to a dump", key));
  }
  if (check.monotonic) fail_at(entry.place("monotonic"), "monotonic does not apply to a dump");
  if (!kernel && !options.function)
    fail_at(entry.place(), "a dump needs function = \"...\", or the kernel that the device ran");
  check.label = entry.text("got").value_or("");
  check.coverage.at_bounds = false;
  CompareRequest request{{}, parse_dump_name(check.label, options.folder), {}, kernel, options, check.coverage};
  for (const std::string& input : entry.list("input"))
    request.inputs.push_back(parse_dump_name(input, options.folder));
  if (entry.find("dtype") != nullptr) request.dtype = options.dtype;
  check.work = at_node(entry.place(), [&] { return open_dumps(request).size().value_or(0); });
  check.dump = std::move(request);
  checks.push_back(std::move(check));
}

void read_entry(const Entry& entry, const WarningSink& warn, CheckFile& file) {
  const bool dump = entry.find("input") != nullptr || entry.find("got") != nullptr;
  if (dump ? entry.find("input") == nullptr || entry.find("got") == nullptr
           : entry.find("kernel") == nullptr) {
    fail_at(entry.place(), "an entry needs kernel = \"...\", or both input and got for a dump");
  }
  const fs::path folder = file.path.parent_path();
  Check check = common_part(entry, file.path);
  if (!file.format) file.format = entry.text("format");
  const auto or_default = [](std::vector<std::string> names, std::string_view fallback) {
    if (names.empty()) names.emplace_back(fallback);
    return names;
  };
  KernelOptions options{Type::fp32,
              {},
              entry.text("function"),
              {entry.flag("ftz"), entry.flag("saturate")},
              entry.whole("tile", 1, kLargestTile).value_or(kDefaultTile),
              folder,
              read_launch(entry.table()),
              entry.find("dtype") == nullptr,
              entry.find("target") == nullptr,
              true,
              warn};
  for (const std::string& kernel : or_default(entry.list("kernel"), "")) {
    if (options.launch != LaunchOptions() && !is_operator(kernel, folder))
      fail_at(entry.place("kernel"),
              "this entry has keys that launch an Ascend C operator, and its kernel is none");
    for (const std::string& dtype : or_default(names_in(entry, "dtype", folder), "fp32")) {
      options.dtype = at_node(entry.place("dtype"), [&] { return parse_dtype(dtype); });
      for (const std::string& target : or_default(names_in(entry, "target", folder), kDefaultTarget)) {
        options.target = std::make_shared<Target>(
            at_node(entry.place("target"), [&] { return load_target(target, folder); }));
        check.target = std::ranges::count(builtin_target_names(), lower_case(target)) > 0
                           ? target
                           : (folder / target).string();
        if (dump) {
          add_dump(entry, check, kernel.empty() ? std::nullopt : std::optional(kernel), options, file.checks);
        } else {
          add_kernel(entry, check, kernel, options, file.checks);
        }
        if (file.checks.size() > kMostChecks)
          fail_at(entry.place(), fmt::format("the file makes more than {} checks", kMostChecks));
      }
    }
  }
}

}  // namespace

void check_allowance(std::string_view name) {
  std::vector<std::string> known(kFaults.size());
  std::ranges::transform(kFaults, known.begin(), [](Fault fault) { return name_of(fault); });
  known.insert(known.end(), ascendc::kMistakeNames.begin(), ascendc::kMistakeNames.end());
  if (std::ranges::count(known, name) == 0) throw Error(unknown_name("fault class", name, known));
}

CheckFile read_check_file(const fs::path& path, const WarningSink& warn) {
  const toml::table top = parse_toml(read_text_file(path, "check file", kLargestFile), path.string());
  check_keys(top, "key", {"schema", "check"});
  const toml::node* entries = top.get("check");
  if (entries != nullptr && !entries->is_array())
    fail_at(*entries, "each entry starts with [[check]], in double brackets");
  if (entries == nullptr || entries->as_array()->empty()) {
    fail("{} checks nothing; add an entry that starts with [[check]]", in_quotes(path.string()));
  }
  CheckFile file{path};
  for (const toml::node& entry : *entries->as_array())
    read_entry(Entry(as_table(entry, "check")), warn, file);
  return file;
}

}  // namespace ulplab
