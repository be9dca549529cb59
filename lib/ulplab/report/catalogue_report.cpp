#include <fmt/format.h>

#include <set>

#include "ulplab/kernels/registry.h"
#include "ulplab/report/reports.h"
#include "ulplab/target/fields.h"

namespace ulplab::report {
namespace {

std::vector<std::string> wrapped(const std::vector<std::string>& words) {
  constexpr size_t kWidth = 100;
  std::vector<std::string> lines(1);
  for (const std::string& word : words) {
    if (lines.back().size() + word.size() >= kWidth) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + word;
  }
  return lines;
}

// The rows of `list --target` for the chip or for one instruction, with an overload for each kind of field.
struct FieldRows {
  Table& table;
  std::string owner;
  std::vector<Type> types;
  bool always = false;  // whether to list a value that is zero and has no mark

  void row(std::string_view name, const auto& member, const std::string& value) const {
    table.rows.push_back(
        {owner, std::string(name), value, std::string(name_of(member.provenance)), member.source});
  }

  template <class T>
  void add(std::string_view name, const target::Sourced<T>& member) const {
    if (!always && member.value == T{} && member.provenance == target::Provenance::unstated) return;
    if constexpr (std::is_same_v<T, ir::TableShape> || std::is_same_v<T, Rounding>) {
      row(name, member, std::string(name_of(member.value)));
    } else if constexpr (target::Worded<T>) {
      row(name, member, target::word_for(member.value));
    } else if constexpr (std::is_same_v<T, Words>) {
      row(name, member, join(member.value, " "));
    } else if constexpr (std::is_same_v<T, ir::Segments::Lines>) {
      const auto pair = [](const auto& two) { return fmt::format("{}: {}", two[0], two[1]); };
      row(name, member,
          name == "segments" ? count_text(member.value.size(), "line")
                             : join(mapped(member.value, pair), ", "));
    } else {
      row(name, member, fmt::format("{}", member.value));
    }
  }
  void add(std::string_view name, const target::Sourced<std::vector<Type>>& member) const {
    if (!member.value.empty()) row(name, member, join(type_names(member.value), " "));
  }
  void add(std::string_view name, const target::Sourced<target::ByType>& member) const {
    std::set<double> distinct;
    std::vector<std::string> parts;
    for (const Type type : types) {
      distinct.insert(member.value.at(static_cast<size_t>(type)));
      parts.push_back(fmt::format("{} {}", name_of(type), member.value.at(static_cast<size_t>(type))));
    }
    row(name, member, distinct.size() == 1 ? fmt::format("{}", *distinct.begin()) : join(parts, ", "));
  }
  void add(std::string_view /*name*/, const target::Sourced<target::Conversions>& member) const {
    for (const auto& [ends, modes] : member.value) {
      std::string text;
      for (const Rounding mode : modes) text += fmt::format("{}{}", text.empty() ? "" : " ", name_of(mode));
      row(fmt::format("{}:{}", name_of(ends.first), name_of(ends.second)), member, text);
    }
  }
  void add(std::string_view name, const target::Sourced<target::Dumps>& member) const {
    for (const auto& [type, dump] : member.value)
      row(fmt::format("{}.{}", name, name_of(type)), member,
          dump.file + ", which gives its bits in this type");
  }
};

Table figures_of(const target::Target& target) {
  Table table{
      target.description.empty() ? target.name : fmt::format("{}: {}", target.name, target.description),
      {"of", "figure", "value", "mark", "source"}};
  for_each_field(target::kChipFields, target, [&](const auto& field, const auto& member) {
    if (field.role != target::FieldRole::schedule || target.is_scheduled())
      FieldRows{table, "chip", number_types()}.add(field.name, member);
  });
  for (const auto& entry : target.instructions) {
    const target::InstructionSpec& spec = entry.second;
    const std::vector<Type> types = spec.types.value.empty() ? number_types() : spec.types.value;
    for_each_field(target::kInstructionFields, spec, [&](const auto& field, const auto& member) {
      const bool used = field.role == target::FieldRole::general ||
                        (field.role == target::FieldRole::expansion) == spec.expand.value;
      // A schedule has latencies in place of a fixed cost.
      if (target.is_scheduled() ? field.name == "fixed" : field.role == target::FieldRole::schedule) return;
      if (used && target::has_field(spec.mnemonic.empty() ? entry.first : spec.implements.value, field.name))
        FieldRows{table, entry.first, types, field.role == target::FieldRole::cost}.add(field.name, member);
    });
  }
  for (const auto& [key, source] : target.sources) table.notes.push_back(fmt::format("{}: {}", key, source));
  return table;
}

}  // namespace

std::string report_catalogue(const Style& style) {
  Json json = json_document();
  Table kernels{"Kernels", {"kernel", numeric("inputs"), "parameters"}};
  Table targets{"Targets", {{"target"}, {"description"}}};
  Table flat{"", {"kind", "name", "description"}};
  for (const kernels::Recipe& recipe : kernels::built_ins()) {
    Json parameters;
    std::vector<std::string> words;
    for (const kernels::Parameter& parameter : recipe.parameters) {
      parameters[parameter.name] = split(parameter.values(), "|");
      words.push_back(fmt::format("{}={}", parameter.name, parameter.values()));
    }
    json["kernels"].push_back({{"name", recipe.name}, {"inputs", recipe.arity}, {"parameters", parameters}});
    const std::vector<std::string> lines =
        style.format == OutputFormat::text ? wrapped(words) : std::vector{join(words, " ")};
    kernels.rows.push_back({std::string(recipe.name), std::to_string(recipe.arity), lines[0]});
    for (size_t i = 1; i < lines.size(); ++i) kernels.rows.push_back({"", "", lines[i]});
    flat.rows.push_back({"kernel", std::string(recipe.name), join(words, " ")});
  }
  kernels.notes = {
      fmt::format("seed=IxO is a what-if table with 1 to {} index bits and 1 to {} output bits, such as 6x7.",
                  ir::TableShape::kMostIndexBits, ir::TableShape::kMostOutputBits)};
  for (const std::string& name : target::builtin_target_names()) {
    const std::string description = target::load_target(name).description;
    json["targets"].push_back({{"name", name}, {"description", description}});
    targets.rows.push_back({name, description});
    flat.rows.push_back({"target", name, description});
  }
  targets.notes = {"ulplab list --target NAME gives each figure of one, with its mark and source."};
  Table named{"Standards", {{"standard"}, {"rule"}}};
  for (const standards::StandardInfo& standard : standards::standards()) {
    json["standards"].push_back({{"name", standard.name}, {"description", standard.description}});
    named.rows.push_back({std::string(standard.name), std::string(standard.description)});
    flat.rows.push_back({"standard", std::string(standard.name), std::string(standard.description)});
  }
  json["functions"] = exact::function_names();
  for (const std::string& name : exact::function_names()) flat.rows.push_back({"function", name, ""});
  if (style.format == OutputFormat::json) return json_text(json);
  if (style.format == OutputFormat::csv) return render::render({flat}, style.format);
  Table functions{"Functions for --function, alone or in an expression", {{"functions"}}};
  functions.header = false;
  for (const std::string& line : wrapped(exact::function_names())) functions.rows.push_back({line});
  return render::render({kernels, targets, named, functions}, style.format);
}

std::string report_target(const target::Target& target, const Style& style) {
  const Table table = figures_of(target);
  if (style.format != OutputFormat::json) return render::render({table}, style.format);
  Json json = json_document();
  json.update({{"name", target.name}, {"description", target.description}, {"sources", target.sources}});
  for (const std::vector<std::string>& row : table.rows) {
    Json& figure = json["figures"].emplace_back();
    for (size_t c = 0; c < row.size(); ++c) figure[table.columns[c].name] = row[c];
  }
  return json_text(json);
}

}  // namespace ulplab::report
