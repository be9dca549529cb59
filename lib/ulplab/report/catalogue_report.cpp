#include <fmt/format.h>

#include <cmath>
#include <set>

#include "ulplab/base/text.h"
#include "ulplab/report/json.h"
#include "ulplab/report/reports.h"

namespace ulplab {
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

std::string text_of(double value) { return fmt::format("{}", value); }
std::string text_of(bool value) { return value ? "true" : "false"; }
std::string text_of(TableShape shape) { return name_of(shape); }

template <class T>
std::string text_of(const std::vector<T>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const T item : items) names.emplace_back(name_of(item));
  return join(names, " ");
}

std::string by_type_text(const ByType& numbers, const InstructionSpec& spec) {
  std::vector<Type> types = spec.types.value;
  if (types.empty()) types = {Type::fp16, Type::bf16, Type::fp32, Type::i16, Type::i32};
  std::set<double> distinct;
  std::vector<std::string> parts;
  for (const Type type : types) {
    distinct.insert(numbers.at(static_cast<size_t>(type)));
    parts.push_back(fmt::format("{} {}", name_of(type), numbers.at(static_cast<size_t>(type))));
  }
  return distinct.size() == 1 ? text_of(*distinct.begin()) : join(parts, ", ");
}

Table figures_of(const Target& target) {
  Table table{fmt::format("{}: {}", target.name, target.description),
              {{"of"}, {"figure"}, {"value"}, {"mark"}, {"source"}}};
  std::string owner = "chip";
  const auto row = [&](std::string_view name, const auto& figure, const std::string& value) {
    table.rows.push_back({owner, std::string(name), value, std::string(name_of(figure.provenance)), figure.source});
  };
  const auto stated = [&](std::string_view name, const auto& figure) {
    if (figure.value != decltype(figure.value){} || figure.provenance != Provenance::unstated)
      row(name, figure, text_of(figure.value));
  };
  stated("repeat_bytes", target.repeat_bytes);
  stated("kernel_cycles", target.kernel_cycles);
  stated("buffer_bytes", target.buffer_bytes);
  stated("select_scratch_bytes", target.select_scratch_bytes);
  stated("cores", target.cores);
  stated("clock_mhz", target.clock_mhz);
  stated("fused_multiply_add", target.fused_multiply_add);
  stated("nan_is_unequal", target.nan_is_unequal);
  stated("integral_keeps_negative_zero", target.integral_keeps_negative_zero);
  stated("values_in_registers", target.values_in_registers);
  stated("aicore", target.aicore);
  stated("copy_in_gb_per_s", target.copy_in_gb_per_s);
  stated("copy_out_gb_per_s", target.copy_out_gb_per_s);
  stated("padded_copies", target.padded_copies);
  stated("compares_whole_repeats", target.compares_whole_repeats);
  stated("sums_repeats_in_order", target.sums_repeats_in_order);
  for (const auto& [name, spec] : target.instructions) {
    owner = name;
    stated("types", spec.types);
    if (!spec.equality_types.value.empty()) stated("equality_types", spec.equality_types);
    for (const auto& [ends, modes] : spec.conversions.value) {
      row(fmt::format("{}:{}", name_of(ends.first), name_of(ends.second)), spec.conversions, text_of(modes));
    }
    for (const auto& [type, dump] : spec.dumps.value) {
      row(fmt::format("dump.{}", name_of(type)), spec.dumps,
          dump.file + ", which gives its bits in this type");
    }
    stated("expand", spec.expand);
    if (spec.expand.value) {
      if (name == "Div" || name == "Sqrt") row("steps", spec.steps, by_type_text(spec.steps.value, spec));
      continue;
    }
    row("per_repeat", spec.per_repeat, by_type_text(spec.per_repeat.value, spec));
    row("fixed", spec.fixed, text_of(spec.fixed.value));
    stated("table", spec.table);
    stated("flush", spec.flush);
    stated("assumed", spec.assumed);
    stated("slack", spec.slack);
    stated("in_place", spec.in_place);
  }
  for (const auto& [key, source] : target.sources) table.notes.push_back(fmt::format("{}: {}", key, source));
  return table;
}

}  // namespace

std::string report_catalogue(const Style& style) {
  Json json = json_document();
  Table kernels{"Kernels", {{"kernel"}, {"inputs", true}, {"parameters"}}};
  Table targets{"Targets", {{"target"}, {"description"}}};
  Table flat{"", {{"kind"}, {"name"}, {"description"}}};
  for (const Recipe& recipe : recipes()) {
    Json parameters;
    std::vector<std::string> words;
    for (const Parameter& parameter : recipe.parameters) {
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
                  TableShape::kMostIndexBits, TableShape::kMostOutputBits)};
  for (const std::string& name : builtin_target_names()) {
    const std::string description = load_target(name).description;
    json["targets"].push_back({{"name", name}, {"description", description}});
    targets.rows.push_back({name, description});
    flat.rows.push_back({"target", name, description});
  }
  targets.notes = {"ulplab list --target NAME gives each figure of one, with its mark and source."};
  Table named{"Standards", {{"standard"}, {"rule"}}};
  for (const StandardInfo& standard : standards()) {
    json["standards"].push_back({{"name", standard.name}, {"description", standard.description}});
    named.rows.push_back({std::string(standard.name), std::string(standard.description)});
    flat.rows.push_back({"standard", std::string(standard.name), std::string(standard.description)});
  }
  json["functions"] = function_names();
  for (const std::string& name : function_names()) flat.rows.push_back({"function", name, ""});
  if (style.format == OutputFormat::json) return json_text(json);
  if (style.format == OutputFormat::csv) return render({flat}, style.format);
  Table functions{"Functions for --function, alone or in an expression", {{"functions"}}};
  functions.header = false;
  for (const std::string& line : wrapped(function_names())) functions.rows.push_back({line});
  return render({kernels, targets, named, functions}, style.format);
}

std::string report_target(const Target& target, const Style& style) {
  const Table table = figures_of(target);
  if (style.format != OutputFormat::json) return render({table}, style.format);
  Json json = json_document();
  json.update({{"name", target.name}, {"description", target.description}, {"sources", target.sources}});
  for (const std::vector<std::string>& row : table.rows) {
    Json& figure = json["figures"].emplace_back();
    for (size_t c = 0; c < row.size(); ++c) figure[table.columns[c].name] = row[c];
  }
  return json_text(json);
}

}  // namespace ulplab
