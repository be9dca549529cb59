#include <limits>
#include <sstream>

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"
#include "ulplab/base/toml_file.h"
#include "ulplab/gate/baseline.h"

namespace ulplab::gate {
namespace {

constexpr size_t kLargestBaseline = size_t{64} * 1024 * 1024;
constexpr int64_t kMostCount = std::numeric_limits<int64_t>::max();

struct TextField {
  std::string_view name;
  std::string Record::*member;
  bool required;
};

constexpr auto kTextFields = std::to_array<TextField>({
    {"name", &Record::name, false},
    {"kernel", &Record::kernel, true},
    {"function", &Record::function, true},
    {"dtype", &Record::dtype, true},
    {"out_dtype", &Record::out_dtype, false},
    {"target", &Record::target, false},
    {"inputs", &Record::inputs, true},
    {"digest", &Record::digest, true},
    {"target_model", &Record::target_model, false},
});

const toml::node& required(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr)
    fail_at(table, fmt::format("{} is missing; write the baseline again with --update-baseline", key));
  return *node;
}

Record read_record(const toml::table& table) {
  std::vector<std::string> keys = names_of(kTextFields);
  keys.insert(keys.end(), request::kLimitKeys.begin(), request::kLimitKeys.end());
  keys.insert(keys.end(), {"cycles", "instructions", "faults"});
  check_keys(table, "baseline key", keys);
  Record record;
  for (const TextField& field : kTextFields) {
    if (field.required || table.contains(field.name))
      record.*field.member = as_string(required(table, field.name), field.name);
  }
  for (const score::Metric metric : score::kMetrics) {
    const std::string_view key = request::kLimitKeys.at(metric);
    if (const toml::node* node = table.get(key)) record.errors.at(metric) = as_number(*node, key, 0, 1e100);
  }
  if (const toml::node* node = table.get("cycles"))
    record.cycles = as_integer(*node, "cycles", 0, kMostCount);
  if (const toml::node* node = table.get("instructions"))
    record.instructions = as_strings(*node, "instructions");
  const toml::table& faults = as_table(required(table, "faults"), "faults");
  for (const score::Fault fault : score::kFaults)
    record.faults.at(static_cast<size_t>(fault)) =
        as_integer(required(faults, name_of(fault)), name_of(fault), 0, kMostCount);
  return record;
}

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace

std::vector<Record> read_baseline(const std::filesystem::path& path) {
  const toml::table top = parse_toml(read_text_file(path, "baseline", kLargestBaseline), path.string());
  const toml::array* results = top.get_as<toml::array>("result");
  if (results == nullptr || results->empty())
    fail("{} is not a baseline: it has no [[result]]; write one with --update-baseline",
         in_quotes(path.string()));
  check_keys(top, "baseline key", {"schema", "results", "result"});
  if (const toml::node* count = top.get("results");
      count != nullptr && count->value<int64_t>() != std::ssize(*results)) {
    fail_at(*count, fmt::format("the baseline has {} results, so it is cut short or edited; write it again "
                                "with --update-baseline",
                                results->size()));
  }
  return mapped(*results, [](const toml::node& node) { return read_record(as_table(node, "result")); });
}

// The faults come last and are required, so a file that is cut short does not read as whole.
std::string baseline_text(std::span<const Checked> all) {
  std::string text =
      fmt::format("# Written by ulplab check --update-baseline.\nschema = 1\nresults = {}\n", all.size());
  for (const Checked& checked : all) {
    const Record record = record_of(checked);
    text += "\n[[result]]\n";
    for (const TextField& field : kTextFields) {
      if (field.required || !(record.*field.member).empty())
        text += fmt::format("{} = {}\n", field.name, toml_string(record.*field.member));
    }
    for (const score::Metric metric : score::kMetrics) {
      if (record.errors.at(metric) >= 0)
        text += fmt::format("{} = {:.9e}\n", request::kLimitKeys.at(metric), record.errors.at(metric));
    }
    if (record.cycles) text += fmt::format("cycles = {}\n", *record.cycles);
    if (!record.instructions.empty())
      text += fmt::format("instructions = [{}]\n", join(mapped(record.instructions, toml_string), ", "));
    std::vector<std::string> faults;
    faults.reserve(score::kFaults.size());
    for (const score::Fault fault : score::kFaults)
      faults.push_back(fmt::format("{} = {}", name_of(fault), record.faults.at(static_cast<size_t>(fault))));
    text += fmt::format("faults = {{ {} }}\n", join(faults, ", "));
  }
  if (text.size() > kLargestBaseline)
    fail("the baseline would be over 64 MiB, which is too large to read again; split the check file");
  return text;
}

}  // namespace ulplab::gate
