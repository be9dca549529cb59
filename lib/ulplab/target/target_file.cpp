// Reads target files. docs/targets.md gives the format.

#include <algorithm>
#include <cmath>
#include <limits>

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"
#include "ulplab/base/text.h"
#include "ulplab/base/toml_file.h"
#include "ulplab/dump/instruction_dump.h"
#include "ulplab/target/embedded.h"
#include "ulplab/target/target.h"

namespace ulplab {
namespace {

constexpr size_t kLargestFile = size_t{256} * 1024;
constexpr int kLongestChain = 16;
constexpr double kMostCycles = 1e6;
constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

// Instructions that no operation names as its own.
const std::vector<std::string> kOtherInstructions = {
    "Copy", "Duplicate", "FusedMulAdd", "LeakyRelu", "Not", "ReduceMax", "ReduceMin", "ReduceSum", "Relu"};

std::vector<std::string> instruction_names() {
  std::vector<std::string> names = kOtherInstructions;
  for (size_t op = 0; op <= static_cast<size_t>(Op::lookup); ++op) {
    for (const auto name :
         {info(static_cast<Op>(op)).instruction, info(static_cast<Op>(op)).scalar_instruction}) {
      if (!name.empty()) names.emplace_back(name);
    }
  }
  return names;
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

std::vector<std::string> keys_of_instruction(std::string_view name) {
  std::vector<std::string> keys = {
      name == "Cast" ? "conversions" : "types", "per_repeat", "fixed", "flush", "mark", "source"};
  if (is_one_of(name, {"Div", "Sqrt", "Exp", "Ln"})) keys.insert(keys.end(), {"assumed", "slack", "expand"});
  if (is_one_of(name, {"Div", "Sqrt"})) keys.emplace_back("steps");
  if (is_one_of(name, {"Reciprocal", "Rsqrt"})) keys.insert(keys.end(), {"table", "expand"});
  if (is_one_of(name, {"Exp", "Ln", "Sqrt", "Reciprocal", "Rsqrt"})) keys.emplace_back("dump");
  if (is_one_of(name, {"Axpy", "MulAddDst", "FusedMulAdd"})) keys.emplace_back("in_place");
  if (is_one_of(name, {"Compare", "Compares"})) keys.emplace_back("equality_types");
  return keys;
}

Provenance read_provenance(const toml::node& node) {
  const std::string text = as_string(node, "mark");
  std::vector<std::string> known;
  for (size_t i = 0; i <= static_cast<size_t>(Provenance::unstated); ++i) {
    known.emplace_back(name_of(static_cast<Provenance>(i)));
    if (known.back() == text) return static_cast<Provenance>(i);
  }
  fail_at(node, unknown_name("mark", text, known));
}

// The figures of one table. A figure is a bare value or { value, mark, source }; what it leaves out comes
// from the table around it, and then from the top of the file.
class Figures {
 public:
  Figures(const toml::table& table, const Figures* outer) : table_(table) {
    if (outer != nullptr) {
      provenance_ = outer->provenance_;
      source_ = outer->source_;
    }
    if (const toml::node* provenance = table.get("mark")) provenance_ = read_provenance(*provenance);
    if (const toml::node* source = table.get("source")) source_ = as_string(*source, "source");
  }

  template <class T, class Read>
  void read(std::string_view key, Sourced<T>& figure, Read read_value) const {
    const toml::node* node = table_.get(key);
    if (node == nullptr) return;
    const toml::table* full = node->as_table();
    if (full == nullptr || !full->contains("value")) {
      figure = {read_value(*node, key), provenance_, source_};
      return;
    }
    check_keys(*full, "key", {"value", "mark", "source"});
    const Figures own(*full, this);
    figure = {read_value(*full->get("value"), key), own.provenance_, own.source_};
  }

  void read_whole(std::string_view key, Sourced<double>& figure, int64_t least, int64_t most) const {
    read(key, figure, [&](const toml::node& node, auto) {
      return static_cast<double>(as_integer(node, key, least, most));
    });
  }

  // One number for all types, or a table of them that changes the types it names.
  template <class Read>
  void read_by_type(std::string_view key, Sourced<ByType>& figure, Read read_number) const {
    read(key, figure, [&](const toml::node& node, auto) {
      ByType numbers = figure.value;
      if (!node.is_table()) {
        numbers.fill(read_number(node));
        return numbers;
      }
      for (const auto& entry : *node.as_table()) {
        const Type type = at_node(entry.second, [&] { return parse_type(entry.first.str()); });
        numbers.at(static_cast<size_t>(type)) = read_number(entry.second);
      }
      return numbers;
    });
  }

 private:
  const toml::table& table_;
  Provenance provenance_ = Provenance::unstated;
  std::string source_;
};

std::vector<Type> read_types(const toml::node& node, std::string_view key) {
  std::vector<Type> types;
  for (const std::string& name : as_strings(node, key))
    types.push_back(at_node(node, [&] { return parse_type(name); }));
  return types;
}

// "fp32:fp16" = ["rint", "odd"]. A pair replaces the inherited one, and an empty list removes it.
Conversions read_conversions(const toml::node& node, Conversions conversions) {
  for (const auto& entry : as_table(node, "conversions")) {
    const std::vector<std::string> modes = as_strings(entry.second, "a conversion's mode");
    at_node(entry.second, [&] {
      const std::vector<std::string> ends = split(entry.first.str(), ":");
      if (ends.size() != 2) fail(R"(a conversion is written "FROM:TO", as in "fp32:fp16")");
      const std::pair pair{parse_type(ends[0]), parse_type(ends[1])};
      conversions.erase(pair);
      for (const std::string& mode : modes) conversions[pair].push_back(parse_rounding(mode));
    });
  }
  return conversions;
}

// "got.bin", or { input = "x.bin", got = "got.bin" }
InstructionDump read_dump(const toml::node& node, Type type, const std::filesystem::path& folder) {
  const toml::node* got = &node;
  std::optional<DumpName> input;
  if (const toml::table* files = node.as_table()) {
    check_keys(*files, "dump key", {"input", "got"});
    got = files->get("got");
    if (got == nullptr) fail_at(node, "the dump needs got, the file of the device's outputs");
    if (const toml::node* name = files->get("input"))
      input = parse_dump_name(as_string(*name, "input"), folder);
  }
  const std::string file = as_string(*got, "a dump's file");
  return {file, std::make_shared<std::vector<Bits>>(at_node(node, [&] {
            return read_instruction_dump(type, input, parse_dump_name(file, folder));
          }))};
}

// The dumps by type. They replace all that are inherited.
std::map<Type, InstructionDump> read_dumps(const toml::node& node, const std::filesystem::path& folder) {
  if (!node.is_table()) fail_at(node, "a dump is given with its type, as in dump.fp16 = \"exp.bin\"");
  std::map<Type, InstructionDump> dumps;
  for (const auto& entry : *node.as_table()) {
    const Type type = at_node(entry.second, [&] { return parse_dtype(entry.first.str()); });
    if (type == Type::fp32) fail_at(entry.second, "a dump can define an instruction only in fp16 or bf16");
    dumps[type] = read_dump(entry.second, type, folder);
  }
  return dumps;
}

void read_unit(const Figures& figures, const std::filesystem::path& folder, InstructionSpec& spec) {
  figures.read("types", spec.types, read_types);
  figures.read("equality_types", spec.equality_types, read_types);
  figures.read("conversions", spec.conversions,
               [&](const toml::node& node, auto) { return read_conversions(node, spec.conversions.value); });
  figures.read_by_type("per_repeat", spec.per_repeat,
                       [](const toml::node& node) { return as_number(node, "per_repeat", 0, kMostCycles); });
  figures.read_by_type("steps", spec.steps, [](const toml::node& node) {
    return static_cast<double>(as_integer(node, "steps", 0, 8));
  });
  figures.read_whole("fixed", spec.fixed, 0, static_cast<int64_t>(kMostCycles));
  figures.read_whole("slack", spec.slack, 0, 1000);
  figures.read("flush", spec.flush, as_bool);
  figures.read("assumed", spec.assumed, as_bool);
  figures.read("in_place", spec.in_place, as_bool);
  figures.read("expand", spec.expand, as_bool);
  figures.read("dump", spec.dumps, [&](const toml::node& node, auto) { return read_dumps(node, folder); });
  figures.read("table", spec.table, [](const toml::node& node, std::string_view key) {
    const std::string text = as_string(node, key);
    return at_node(node, [&] { return parse_table_shape(text); });
  });
}

void check_unit(const toml::node& node, std::string_view name, const InstructionSpec& spec) {
  if (spec.types.value.empty() && spec.conversions.value.empty()) {
    fail_at(node, fmt::format("{} has no {}; list them, or drop it with remove = [\"{}\"]", name,
                              name == "Cast" ? "conversions" : "types", name));
  }
  for (const auto& entry : spec.dumps.value) {
    if (std::ranges::count(spec.types.value, entry.first) == 0)
      fail_at(node, fmt::format("{} has a dump in {}; add that to its types", name, name_of(entry.first)));
  }
  for (const Type type : spec.types.value) {
    if (spec.dumps.value.contains(type)) continue;
    if (is_one_of(name, {"Reciprocal", "Rsqrt"}) && !spec.table.value && !spec.expand.value) {
      fail_at(node, fmt::format("{} needs a table, such as table = \"8x8\", or expand = true", name));
    }
    if (spec.expand.value && is_one_of(name, {"Div", "Sqrt"}) &&
        std::isnan(spec.steps.value.at(static_cast<size_t>(type)))) {
      fail_at(node,
              fmt::format("{} is expanded, so it needs its number of steps in {}", name, name_of(type)));
    }
  }
}

void read_instructions(const toml::table& table, const Figures& file, const std::filesystem::path& folder,
                       Target& target) {
  check_keys(table, "instruction", instruction_names());
  for (const auto& [key, node] : table) {
    const toml::table& fields = as_table(node, key.str());
    check_keys(fields, fmt::format("{} key", key.str()), keys_of_instruction(key.str()));
    const auto [entry, is_new] = target.instructions.try_emplace(std::string(key.str()));
    InstructionSpec& spec = entry->second;
    if (is_new) {
      spec.per_repeat.value.fill(kNone);
      spec.steps.value.fill(kNone);
      spec.fixed.value = kNone;
    }
    read_unit(Figures(fields, &file), folder, spec);
    if (fields.contains("table") && !fields.contains("expand")) spec.expand = {};
    check_unit(node, key.str(), spec);
  }
}

void read_chip(const toml::table& table, const Figures& file, Target& target) {
  check_keys(table, "chip key",
             {"repeat_bytes", "kernel_cycles", "buffer_bytes", "select_scratch_bytes", "cores", "clock_mhz",
              "fused_multiply_add", "nan_is_unequal", "integral_keeps_negative_zero", "values_in_registers",
              "aicore", "copy_in_gb_per_s", "copy_out_gb_per_s", "padded_copies", "compares_whole_repeats",
              "sums_repeats_in_order", "mark", "source"});
  const Figures figures(table, &file);
  figures.read_whole("repeat_bytes", target.repeat_bytes, 4, 1 << 20);
  figures.read_whole("kernel_cycles", target.kernel_cycles, 0, static_cast<int64_t>(kMostCycles));
  figures.read_whole("buffer_bytes", target.buffer_bytes, 0, int64_t{1} << 40);
  figures.read_whole("select_scratch_bytes", target.select_scratch_bytes, 0, 1 << 30);
  figures.read_whole("cores", target.cores, 1, 1 << 16);
  figures.read_whole("clock_mhz", target.clock_mhz, 0, 100000);
  figures.read("fused_multiply_add", target.fused_multiply_add, as_bool);
  figures.read("nan_is_unequal", target.nan_is_unequal, as_bool);
  figures.read("integral_keeps_negative_zero", target.integral_keeps_negative_zero, as_bool);
  figures.read("values_in_registers", target.values_in_registers, as_bool);
  figures.read_whole("aicore", target.aicore, 1, 9999);
  const auto as_rate = [](const toml::node& node, std::string_view key) {
    return as_number(node, key, 0, 1e6);
  };
  figures.read("copy_in_gb_per_s", target.copy_in_gb_per_s, as_rate);
  figures.read("copy_out_gb_per_s", target.copy_out_gb_per_s, as_rate);
  figures.read("padded_copies", target.padded_copies, as_bool);
  figures.read("compares_whole_repeats", target.compares_whole_repeats, as_bool);
  figures.read("sums_repeats_in_order", target.sums_repeats_in_order, as_bool);
}

void mark_cycles_borrowed(Target& target) {
  const auto borrow = [&](auto& figure) {
    figure.provenance = Provenance::borrowed;
    figure.source = target.name;
  };
  borrow(target.kernel_cycles);
  borrow(target.copy_in_gb_per_s);
  borrow(target.copy_out_gb_per_s);
  for (auto& [name, spec] : target.instructions) {
    borrow(spec.per_repeat);
    borrow(spec.fixed);
  }
}

void remove_instructions(const toml::node& node, Target& target) {
  for (const std::string& name : as_strings(node, "remove")) {
    if (target.instructions.erase(name) > 0) continue;
    std::vector<std::string> known;
    for (const auto& entry : target.instructions) known.push_back(entry.first);
    fail_at(node, unknown_name("inherited instruction", name, known));
  }
}

struct Source {
  std::string text;
  std::filesystem::path path;
};

Source find_source(std::string_view name, const std::filesystem::path& folder) {
  if (const EmbeddedTarget* builtin = find_named(embedded_targets(), lower_case(name))) {
    return {std::string(builtin->text), fmt::format("{}.toml", builtin->name)};
  }
  if (!lower_case(name).ends_with(".toml") && name.find('/') == std::string_view::npos) {
    throw Error(unknown_name("target", name, builtin_target_names()));
  }
  return {read_text_file(folder / name, "target file", kLargestFile), folder / name};
}

Target read_target(const Source& source, int depth) {
  const toml::table top = parse_toml(source.text, source.path.string());
  check_keys(top, "key",
             {"schema", "name", "description", "extends", "remove", "borrowed_cycles", "mark", "source",
              "sources", "chip", "instructions"});
  Target target;
  if (const toml::node* node = top.get("extends")) {
    if (depth == kLongestChain) {
      fail_at(*node, fmt::format("extends goes round in a cycle, or more than {} files deep", kLongestChain));
    }
    const std::string base = as_string(*node, "extends");
    target =
        read_target(at_node(*node, [&] { return find_source(base, source.path.parent_path()); }), depth + 1);
  }
  if (const toml::node* node = top.get("borrowed_cycles");
      node != nullptr && as_bool(*node, "borrowed_cycles")) {
    mark_cycles_borrowed(target);
  }
  if (const toml::node* node = top.get("remove")) remove_instructions(*node, target);
  target.name = top.contains("name") ? as_string(*top.get("name"), "name") : source.path.stem().string();
  target.description = top.contains("description") ? as_string(*top.get("description"), "description") : "";
  if (const toml::node* node = top.get("sources")) {
    for (const auto& [key, text] : as_table(*node, "sources"))
      target.sources[std::string(key.str())] = as_string(text, key.str());
  }
  const Figures file(top, nullptr);
  if (const toml::node* node = top.get("chip")) read_chip(as_table(*node, "chip"), file, target);
  if (const toml::node* node = top.get("instructions"))
    read_instructions(as_table(*node, "instructions"), file, source.path.parent_path(), target);
  return target;
}

// An instruction with no cost of its own is costed as Add.
void complete_costs(Target& target, const std::string& file) {
  const auto found = target.instructions.find("Add");
  if (found == target.instructions.end()) {
    fail("{}: the target has no Add; list its instructions, or start from another with extends = \"{}\"",
         printable(file), kDefaultTarget);
  }
  InstructionSpec& add = found->second;
  const double fp32_cost = add.per_repeat.value.at(static_cast<size_t>(Type::fp32));
  if (std::isnan(fp32_cost)) fail("{}: Add needs its per_repeat cost in fp32", printable(file));
  if (std::isnan(add.fixed.value)) add.fixed.value = 0;
  for (auto& [name, spec] : target.instructions) {
    if (std::isnan(spec.fixed.value)) spec.fixed = {add.fixed.value, Provenance::inferred, "as Add"};
    bool guessed = false;
    for (size_t i = 0; i < spec.per_repeat.value.size(); ++i) {
      if (!std::isnan(spec.per_repeat.value[i])) continue;
      spec.per_repeat.value[i] = std::isnan(add.per_repeat.value[i]) ? fp32_cost : add.per_repeat.value[i];
      guessed = guessed || name == "Cast" || std::ranges::count(spec.types.value, static_cast<Type>(i)) > 0;
    }
    if (guessed) spec.per_repeat = {spec.per_repeat.value, Provenance::inferred, "as Add"};
  }
}

void define_by_dumps(Target& target) {
  for (const auto& [name, spec] : target.instructions) {
    for (const auto& entry : spec.dumps.value) {
      InstructionSpec& dumped = target.dumped[{name, entry.first}] = spec;
      dumped.assumed = {};
      dumped.expand = {};
    }
  }
}

}  // namespace

Target load_target(std::string_view name_or_path, const std::filesystem::path& folder) {
  const Source source = find_source(trim(name_or_path), folder);
  Target target = read_target(source, 0);
  complete_costs(target, source.path.string());
  define_by_dumps(target);
  return target;
}

}  // namespace ulplab
