// Reads target files. docs/targets.md gives the format.

#include <cmath>
#include <limits>

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"
#include "ulplab/base/toml_file.h"
#include "ulplab/dump/instruction_dump.h"
#include "ulplab/target/embedded.h"
#include "ulplab/target/fields.h"

namespace ulplab::target {
namespace {

constexpr size_t kLargestFile = size_t{256} * 1024;
constexpr int kLongestChain = 16;
constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

// The instructions that no operation names as its own, and then those that one does.
std::vector<std::string> instruction_names() {
  std::vector<std::string> names =
      split("BlockReduce Copy Duplicate FusedMulAdd LeakyRelu Load Not PairReduce ReduceMin Relu Store", " ");
  for (const ir::OpInfo& row : ir::operations())
    names.insert(names.end(), {std::string(row.instruction), std::string(row.scalar_instruction)});
  std::erase(names, "");
  return names;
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

// The mark and the source of a table. What the table leaves out, it takes from the table around it.
struct Attribution {
  Provenance provenance = Provenance::unstated;
  std::string source{};
};

Attribution attribution_of(const toml::table& table, Attribution outer) {
  if (const toml::node* mark = table.get("mark")) outer.provenance = read_provenance(*mark);
  if (const toml::node* source = table.get("source")) outer.source = as_string(*source, "source");
  return outer;
}

// "got.bin", or { input = "x.bin", got = "got.bin" }
InstructionDump read_dump(const toml::node& node, Type type, const std::filesystem::path& folder) {
  const toml::node* got = &node;
  std::optional<dump::DumpName> input;
  if (const toml::table* files = node.as_table()) {
    check_keys(*files, "dump key", {"input", "got"});
    got = files->get("got");
    if (got == nullptr) fail_at(node, "the dump needs got, the file of the device's outputs");
    if (const toml::node* name = files->get("input"))
      input = dump::parse_dump_name(as_string(*name, "input"), folder);
  }
  const std::string file = as_string(*got, "a dump's file");
  return {file, std::make_shared<std::vector<Bits>>(at_node(node, [&] {
            return read_instruction_dump(type, input, dump::parse_dump_name(file, folder));
          }))};
}

// Reads one field, with an overload for each kind. `value` starts as the inherited value.
template <class Owner>
struct FieldReader {
  const toml::node& node;
  const TargetField<Owner>& field;
  const std::filesystem::path& folder;

  double number(const toml::node& from) const {
    if (!field.whole) return as_number(from, field.name, field.least, field.most);
    return static_cast<double>(
        as_integer(from, field.name, std::llround(field.least), std::llround(field.most)));
  }

  void read(bool& value) const { value = as_bool(node, field.name); }
  void read(double& value) const { value = number(node); }

  // One number for all types, or a table that changes the types that it names.
  void read(ByType& value) const {
    if (!node.is_table()) return value.fill(number(node));
    for (const auto& entry : *node.as_table()) {
      const Type type = at_node(entry.second, [&] { return parse_type(entry.first.str()); });
      value.at(static_cast<size_t>(type)) = number(entry.second);
    }
  }

  void read(ir::TableShape& value) const {
    const std::string text = as_string(node, field.name);
    value = at_node(node, [&] { return ir::parse_table_shape(text); });
  }

  void read(Rounding& value) const {
    const std::string text = as_string(node, field.name);
    value = at_node(node, [&] { return parse_rounding(text); });
  }

  void read(std::string& value) const { value = as_string(node, field.name); }
  void read(Words& value) const { value = as_strings(node, field.name); }

  template <Worded Enum>
  void read(Enum& value) const {
    const Words known = split(words_of(value), " ");
    const auto found = std::ranges::find(known, as_string(node, field.name));
    if (found == known.end())
      fail_at(node, fmt::format("{} is one of {}, not {}", field.name, join(known, ", "),
                                in_quotes(as_string(node, field.name))));
    value = static_cast<Enum>(found - known.begin());
  }

  void read(ir::Segments::Lines& value) const {
    const std::string form =
        fmt::format("{} is a list of pairs of whole numbers, as in [[511, 2], [340, 1]]", field.name);
    if (!node.is_array()) fail_at(node, form);
    value.clear();
    for (const toml::node& line : *node.as_array()) {
      if (!line.is_array() || line.as_array()->size() != 2) fail_at(line, form);
      value.push_back(
          {std::llround(number((*line.as_array())[0])), std::llround(number((*line.as_array())[1]))});
    }
  }

  void read(std::vector<Type>& value) const {
    value.clear();
    for (const std::string& name : as_strings(node, field.name))
      value.push_back(at_node(node, [&] { return parse_type(name); }));
  }

  // "fp32:fp16" = ["rint", "odd"], with one type or several on each side. A pair replaces the inherited one,
  // and an empty list removes it.
  void read(Conversions& value) const {
    for (const auto& entry : as_table(node, field.name)) {
      const std::vector<std::string> modes = as_strings(entry.second, "a conversion's mode");
      at_node(entry.second, [&] {
        const std::vector<std::string> ends = split(entry.first.str(), ":");
        if (ends.size() != 2) fail(R"(a conversion is written "FROM:TO", as in "fp32:fp16")");
        for (const std::string& from : split(trim(ends[0]), " ")) {
          for (const std::string& to : split(trim(ends[1]), " ")) {
            const std::pair pair{parse_type(from), parse_type(to)};
            value.erase(pair);
            for (const std::string& mode : modes) value[pair].push_back(parse_rounding(mode));
          }
        }
      });
    }
  }

  // The dumps by type. They replace all that are inherited.
  void read(Dumps& value) const {
    if (!node.is_table()) fail_at(node, "a dump is given with its type, as in dump.fp16 = \"exp.bin\"");
    value.clear();
    for (const auto& entry : *node.as_table()) {
      const Type type = at_node(entry.second, [&] { return parse_dtype(entry.first.str()); });
      if (width_of(type) != 16)
        fail_at(entry.second, "a dump can define an instruction only in fp16 or bf16");
      value[type] = read_dump(entry.second, type, folder);
    }
  }
};

// Reads [chip] or one instruction. A field is a bare value or { value, mark, source }.
template <class Owner>
void read_fields(const toml::table& table, const auto& fields, const Attribution& file,
                 const std::filesystem::path& folder, Owner& owner) {
  const Attribution outer = attribution_of(table, file);
  for_each_field(fields, owner, [&](const TargetField<Owner>& field, auto& member) {
    const toml::node* node = table.get(field.name);
    if (node == nullptr) return;
    Attribution own = outer;
    if (const toml::table* full = node->as_table(); full != nullptr && full->contains("value")) {
      check_keys(*full, "key", {"value", "mark", "source"});
      own = attribution_of(*full, outer);
      node = full->get("value");
    }
    FieldReader<Owner>{*node, field, folder}.read(member.value);
    member.provenance = own.provenance;
    member.source = own.source;
  });
}

void check_field_keys(const toml::table& table, std::string_view owner, std::vector<std::string> keys) {
  keys.insert(keys.end(), {"mark", "source"});
  check_keys(table, fmt::format("{} key", owner), keys);
}

void check_segments(const toml::node& node, std::string_view name, const InstructionSpec& spec) {
  const ir::Segments::Lines& lines = spec.segments.value;
  const int64_t halves = name == "Rsqrt" ? 2 : 1;
  const int64_t cells = halves << spec.table.value.index_bits;
  if (!std::has_single_bit(lines.size()) || std::ssize(lines) < halves || std::ssize(lines) > cells)
    fail_at(node, fmt::format("{} has {}, and a table of {} takes a power of two from {} to {}", name,
                              count_text(lines.size(), "segment"), name_of(spec.table.value), halves, cells));
  const int64_t one = int64_t{2} << spec.table.value.output_bits;
  for (size_t i = 0; i < lines.size(); ++i) {
    for (const int64_t cell : {int64_t{0}, cells / std::ssize(lines) - 1}) {
      const int64_t entry = (lines[i][0] - lines[i][1] * cell) >> static_cast<int>(spec.segment_shift.value);
      if (entry < one / 2 || entry > one)
        fail_at(node,
                fmt::format("segment {} of {} reaches {}, and the entries of a table of {} go from {} to {}",
                            i, name, entry, name_of(spec.table.value), one / 2, one));
    }
  }
}

// `key` is what the file calls the instruction, and `name` is what it implements.
void check_instruction(const toml::node& node, std::string_view key, std::string_view name,
                       const InstructionSpec& spec) {
  if (spec.types.value.empty() && spec.conversions.value.empty())
    fail_at(node, fmt::format("{0} has no {1}; list them, or drop it with remove = [\"{0}\"]", printable(key),
                              name == "Cast" ? "conversions" : "types"));
  if (name.starts_with("Compare") && spec.nan.value != ir::NanRule::propagate &&
      spec.nan.value != ir::NanRule::ordered)
    fail_at(node, R"(the nan of a comparison is "ordered", or is left out)");
  if (spec.table.value && !spec.segments.value.empty()) check_segments(node, name, spec);
  for (const auto& entry : spec.dumps.value) {
    if (!has_item(spec.types.value, entry.first))
      fail_at(node, fmt::format("{} has a dump in {}; add that to its types", name, name_of(entry.first)));
  }
  for (const Type type : spec.types.value) {
    if (is_byte(type) && (name != "Mmad" || !is_float(type)))
      fail_at(node,
              fmt::format("{} only stores values; list it among the conversions of Cast", name_of(type)));
    if (spec.dumps.value.contains(type)) continue;
    if (has_field(name, "table") && !spec.table.value && !spec.expand.value)
      fail_at(node, fmt::format("{} needs a table, such as table = \"8x8\", or expand = true", name));
    const bool counts_steps = std::ranges::any_of(spec.steps.value, [](double steps) { return steps >= 0; });
    if (spec.expand.value && counts_steps && std::isnan(spec.steps.value.at(static_cast<size_t>(type)))) {
      fail_at(node,
              fmt::format("{} is expanded, so it needs its number of steps in {}", name, name_of(type)));
    }
  }
}

// The mnemonics that implement one of ulplab's own instructions.
Words implementers_of(const Target& target, std::string_view name) {
  Words mnemonics;
  for (const auto& [key, spec] : target.instructions) {
    if (!name.empty() && spec.implements.value == name) mnemonics.push_back(key);
  }
  return mnemonics;
}

// An entry that lists no types changes an inherited instruction, which may go by its mnemonic.
std::string key_meant(const Target& target, std::string_view key, const toml::table& fields) {
  const Words mnemonics = implementers_of(target, key);
  if (mnemonics.empty() || target.instructions.contains(key) || fields.contains("types") ||
      fields.contains("conversions"))
    return std::string(key);
  if (mnemonics.size() > 1)
    fail_at(fields, fmt::format("{} is several instructions here; name one of {}", key,
                                printable(join(mnemonics, ", "))));
  return mnemonics[0];
}

void read_instructions(const toml::table& table, const Attribution& file, const std::filesystem::path& folder,
                       Target& target) {
  const Words known = instruction_names();
  for (const auto& [key, node] : table) {
    const toml::table& fields = as_table(node, key.str());
    const auto [entry, is_new] = target.instructions.try_emplace(key_meant(target, key.str(), fields));
    std::string name = entry->second.implements.value.empty() ? entry->first : entry->second.implements.value;
    if (const toml::node* own = fields.get("implements")) {
      name = as_string(*own, "implements");
      if (has_item(known, entry->first))
        fail_at(*own, fmt::format("{} is a name of ulplab's own, so it takes no implements", entry->first));
      entry->second.mnemonic = entry->first;
    }
    if (!has_item(known, name)) fail_at(node, unknown_name("instruction", name, known));
    std::vector<std::string> keys = names_of(kInstructionFields);
    std::erase_if(keys, [&](const std::string& field) { return !has_field(name, field); });
    check_field_keys(fields, printable(key.str()), keys);
    InstructionSpec& spec = entry->second;
    if (is_new) {
      spec.per_repeat.value.fill(kNone);
      spec.steps.value.fill(kNone);
      spec.fixed.value = kNone;
    }
    read_fields(fields, kInstructionFields, file, folder, spec);
    if (fields.contains("table") && !fields.contains("expand")) spec.expand = {};
    if (fields.contains("table") && !fields.contains("segments")) spec.segments = {};
    check_instruction(node, key.str(), name, spec);
  }
}

void refuse_schedule_keys(const toml::table& chip) {
  for (const TargetField<Target>& field : kChipFields) {
    const toml::node* given = chip.get(field.name);
    if (given != nullptr && field.role == FieldRole::schedule && field.name != "cost_model")
      fail_at(*given, fmt::format(R"({} needs cost_model = "in_order" or "ports")", field.name));
  }
}

void mark_cycles_borrowed(Target& target) {
  const auto borrow = [&](const auto& field, auto& member) {
    if (field.role == FieldRole::cost) member = {member.value, Provenance::borrowed, target.name};
  };
  for_each_field(kChipFields, target, borrow);
  for (auto& [name, spec] : target.instructions) for_each_field(kInstructionFields, spec, borrow);
}

void remove_instructions(const toml::node& node, Target& target) {
  for (const std::string& name : as_strings(node, "remove")) {
    const Words keys = target.instructions.contains(name) ? Words{name} : implementers_of(target, name);
    if (keys.empty())
      fail_at(node, unknown_name("inherited instruction", name, keys_of(target.instructions)));
    for (const std::string& key : keys) target.instructions.erase(key);
  }
}

struct TargetText {
  std::string text;
  std::filesystem::path path;
};

TargetText find_source(std::string_view name, const std::filesystem::path& folder) {
  if (const EmbeddedTarget* builtin = find_named(embedded_targets(), lower_case(name)))
    return {std::string(builtin->text), fmt::format("{}.toml", builtin->name)};
  if (!lower_case(name).ends_with(".toml") && name.find('/') == std::string_view::npos)
    throw Error(unknown_name("target", name, builtin_target_names()));
  return {read_text_file(folder / name, "target file", kLargestFile), folder / name};
}

Target read_target(const TargetText& source, int depth) {
  const toml::table top = parse_toml(source.text, source.path.string());
  check_keys(top, "key",
             {"schema", "name", "description", "extends", "remove", "borrowed_cycles", "mark", "source",
              "sources", "chip", "instructions"});
  Target target;
  if (const toml::node* node = top.get("extends")) {
    if (depth == kLongestChain)
      fail_at(*node, fmt::format("extends goes round in a cycle, or more than {} files deep", kLongestChain));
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
  const Attribution file = attribution_of(top, {});
  if (const toml::node* node = top.get("chip")) {
    check_field_keys(as_table(*node, "chip"), "chip", names_of(kChipFields));
    read_fields(*node->as_table(), kChipFields, file, source.path.parent_path(), target);
    // A file that is extended may leave the cost model to the file that extends it.
    if (depth == 0 && !target.is_scheduled()) refuse_schedule_keys(*node->as_table());
  }
  if (const toml::node* node = top.get("instructions"))
    read_instructions(as_table(*node, "instructions"), file, source.path.parent_path(), target);
  return target;
}

// An instruction with no cost of its own is costed as Add.
void complete_costs(Target& target, const std::string& file) {
  const InstructionSpec* listed = target.any("Add");
  if (listed == nullptr)
    fail("{}: the target has no Add; list its instructions, or start from another with extends = \"{}\"",
         printable(file), kDefaultTarget);
  InstructionSpec& add = target.instructions.at(listed->mnemonic.empty() ? "Add" : listed->mnemonic);
  const double fp32_cost = add.per_repeat.value.at(static_cast<size_t>(Type::fp32));
  if (std::isnan(fp32_cost)) fail("{}: Add needs its per_repeat cost in fp32", printable(file));
  if (std::isnan(add.fixed.value)) add.fixed.value = 0;
  for (auto& [key, spec] : target.instructions) {
    const std::string& name = spec.mnemonic.empty() ? key : spec.implements.value;
    if (std::isnan(spec.fixed.value)) spec.fixed = {add.fixed.value, Provenance::inferred, "as Add"};
    bool guessed = false;
    for (size_t i = 0; i < spec.per_repeat.value.size(); ++i) {
      if (!std::isnan(spec.per_repeat.value[i])) continue;
      spec.per_repeat.value[i] = std::isnan(add.per_repeat.value[i]) ? fp32_cost : add.per_repeat.value[i];
      const auto type = static_cast<Type>(i);
      // A conversion costs what its dearer type does, so an 8-bit type needs no figure of its own.
      if (name == "Cast" && is_byte(type)) spec.per_repeat.value[i] = 0;
      guessed = guessed || (name == "Cast" && !is_byte(type)) || has_item(spec.types.value, type);
    }
    if (guessed) spec.per_repeat = {spec.per_repeat.value, Provenance::inferred, "as Add"};
  }
}

// An instruction that names no ports has those of Add.
void number_ports(Target& target, const std::string& file) {
  if (target.cost_model.value != CostModel::ports) return;
  const Words usual = target.any("Add")->ports.value;
  if (usual.empty()) fail(R"({}: with cost_model = "ports", Add needs its ports)", printable(file));
  std::map<std::string, size_t> numbers;
  for (auto& [name, spec] : target.instructions) {
    for (const std::string& port : spec.ports.value.empty() ? usual : spec.ports.value) {
      const size_t number = numbers.try_emplace(port, numbers.size()).first->second;
      if (number >= 32) fail("{}: a target has at most 32 ports", printable(file));
      spec.port_set |= 1U << number;
    }
  }
  target.vector_ports = std::popcount(target.any("Add")->port_set);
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
  const TargetText source = find_source(trim(name_or_path), folder);
  Target target = read_target(source, 0);
  complete_costs(target, source.path.string());
  number_ports(target, source.path.string());
  define_by_dumps(target);
  return target;
}

}  // namespace ulplab::target
