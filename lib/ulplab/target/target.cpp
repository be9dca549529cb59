#include "ulplab/target/target.h"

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

const InstructionSpec* Target::find(std::string_view instruction, Type type) const {
  const auto found = instructions.find(instruction);
  if (found == instructions.end() || !has_item(found->second.types.value, type)) return nullptr;
  return found->second.dumps.value.contains(type) ? &dumped.at({found->first, type}) : &found->second;
}

bool Target::converts(Type from, Type to, Rounding mode) const {
  const auto cast = instructions.find("Cast");
  if (cast == instructions.end()) return false;
  const Conversions& conversions = cast->second.conversions.value;
  const auto modes = conversions.find({from, to});
  return modes != conversions.end() && has_item(modes->second, mode);
}

bool Target::fuses(Type type) const {
  return fused_multiply_add.value && is_float(type) &&
         (find("MulAddDst", type) != nullptr || find("FusedMulAdd", type) != nullptr);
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
