#include "ulplab/target/target.h"

#include <fmt/core.h>

#include <algorithm>

#include "ulplab/base/text.h"
#include "ulplab/target/embedded.h"
#include "ulplab/target/fields.h"

namespace ulplab::target {

std::string_view name_of(Provenance provenance) {
  constexpr std::array<std::string_view, 6> kNames = {"documented", "measured",     "inferred",
                                                      "borrowed",   "illustrative", "unstated"};
  return kNames.at(static_cast<size_t>(provenance));
}

namespace {

// The first that passes the test: the instruction of this name, or one that implements it.
const InstructionSpec* first_of(const Target& target, std::string_view name, const auto& test) {
  if (const auto own = target.instructions.find(name); own != target.instructions.end() && test(own->second))
    return &own->second;
  for (const auto& entry : target.instructions) {
    if (!name.empty() && entry.second.implements.value == name && test(entry.second)) return &entry.second;
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<const ir::Segments> InstructionSpec::segment_table() const {
  if (segments.value.empty()) return nullptr;
  return std::make_shared<ir::Segments>(
      ir::Segments{segments.value, static_cast<int>(segment_shift.value), dialect.value == ir::Dialect::x86});
}

const InstructionSpec* Target::find(std::string_view instruction, Type type) const {
  const InstructionSpec* spec =
      first_of(*this, instruction, [&](const InstructionSpec& it) { return has_item(it.types.value, type); });
  if (spec == nullptr || !spec->dumps.value.contains(type)) return spec;
  return &dumped.at({spec->mnemonic.empty() ? std::string(instruction) : spec->mnemonic, type});
}

const InstructionSpec* Target::any(std::string_view instruction) const {
  const InstructionSpec* wide = find(instruction, Type::fp32);
  return wide != nullptr ? wide : first_of(*this, instruction, [](const InstructionSpec&) { return true; });
}

const InstructionSpec* Target::conversion(Type from, Type to, Rounding mode) const {
  return first_of(*this, "Cast", [&](const InstructionSpec& cast) {
    const auto modes = cast.conversions.value.find({from, to});
    return modes != cast.conversions.value.end() && has_item(modes->second, mode);
  });
}

bool Target::fuses(Type type) const {
  return (fused_multiply_add.value || partly_fuses(type)) && is_float(type) &&
         (find("MulAddDst", type) != nullptr || find("FusedMulAdd", type) != nullptr);
}

bool Target::takes_none_only(Type from, Type to) const {
  const InstructionSpec* cast = conversion(from, to);
  return cast != nullptr &&
         has_item(cast->none_only.value, fmt::format("{}:{}", ulplab::name_of(from), ulplab::name_of(to)));
}

bool has_field(std::string_view instruction, std::string_view name) {
  const std::string_view only = find_named(kInstructionFields, name)->instructions;
  if (only.empty()) return instruction != "Cast" || name != "types";
  return has_item(split(only, " "), instruction);
}

std::vector<std::string> builtin_target_names() {
  std::vector<std::string> names = names_of(embedded_targets());
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace ulplab::target
