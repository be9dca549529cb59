#pragma once

#include <variant>

#include "ulplab/target/target.h"

namespace ulplab::target {

enum class FieldRole : uint8_t {
  general,
  cost,       // borrowed_cycles marks it as borrowed; an expanded instruction has no use for it
  circuit,    // an expanded instruction has no use for it
  expansion,  // only an expanded instruction has a use for it
};

// A key of a target file. Reading, listing and the fingerprint follow from the two tables below.
template <class Owner>
struct TargetField {
  template <class... Kinds>
  using MemberOf = std::variant<Sourced<Kinds> Owner::*...>;

  std::string_view name;
  MemberOf<bool, double, ByType, ir::TableShape, Rounding, std::vector<Type>, Conversions, Dumps> member;
  FieldRole role = FieldRole::general;
  std::string_view instructions{};  // those that have this field, between spaces; empty for all
  double least = 0;
  double most = 0;
  bool whole = true;
};

inline constexpr auto kChipFields = std::to_array<TargetField<Target>>({
    {.name = "repeat_bytes", .member = &Target::repeat_bytes, .least = 4, .most = 0x1p20},
    {.name = "kernel_cycles", .member = &Target::kernel_cycles, .role = FieldRole::cost, .most = 1e6},
    {.name = "buffer_bytes", .member = &Target::buffer_bytes, .most = 0x1p40},
    {.name = "select_scratch_bytes", .member = &Target::select_scratch_bytes, .most = 0x1p30},
    {.name = "cores", .member = &Target::cores, .least = 1, .most = 0x1p16},
    {.name = "clock_mhz", .member = &Target::clock_mhz, .most = 1e5},
    {"fused_multiply_add", &Target::fused_multiply_add},
    {"nan_is_unequal", &Target::nan_is_unequal},
    {"integral_keeps_negative_zero", &Target::integral_keeps_negative_zero},
    {"values_in_registers", &Target::values_in_registers},
    {.name = "aicore", .member = &Target::aicore, .least = 1, .most = 9999},
    {"copy_in_gb_per_s", &Target::copy_in_gb_per_s, FieldRole::cost, "", 0, 1e6, false},
    {"copy_out_gb_per_s", &Target::copy_out_gb_per_s, FieldRole::cost, "", 0, 1e6, false},
    {"padded_copies", &Target::padded_copies},
    {"compares_whole_repeats", &Target::compares_whole_repeats},
    {"sums_repeats_in_order", &Target::sums_repeats_in_order},
});

// Cast has conversions in place of types.
inline constexpr auto kInstructionFields = std::to_array<TargetField<InstructionSpec>>({
    {"types", &InstructionSpec::types},
    {"equality_types", &InstructionSpec::equality_types, FieldRole::general, "Compare Compares"},
    {"conversions", &InstructionSpec::conversions, FieldRole::general, "Cast"},
    {"dump", &InstructionSpec::dumps, FieldRole::general, "Reciprocal Rsqrt Sqrt Exp Ln"},
    {"expand", &InstructionSpec::expand, FieldRole::general, "Reciprocal Rsqrt Div Sqrt Exp Ln"},
    {"steps", &InstructionSpec::steps, FieldRole::expansion, "Div Sqrt", 0, 8},
    {"per_repeat", &InstructionSpec::per_repeat, FieldRole::cost, "", 0, 1e6, false},
    {"fixed", &InstructionSpec::fixed, FieldRole::cost, "", 0, 1e6},
    {"table", &InstructionSpec::table, FieldRole::circuit, "Reciprocal Rsqrt"},
    {"flush", &InstructionSpec::flush, FieldRole::circuit},
    {"assumed", &InstructionSpec::assumed, FieldRole::circuit, "Div Sqrt Exp Ln Mmad"},
    {"slack", &InstructionSpec::slack, FieldRole::circuit, "Div Sqrt Exp Ln", 0, 1000},
    {"in_place", &InstructionSpec::in_place, FieldRole::circuit, "Axpy MulAddDst FusedMulAdd"},
    {"block", &InstructionSpec::block, FieldRole::circuit, "Mmad", 1, 1024},
    {"alignment_bits", &InstructionSpec::alignment_bits, FieldRole::circuit, "Mmad", 0, 40},
    {"rounding", &InstructionSpec::rounding, FieldRole::circuit, "Mmad"},
});

// Calls action(field, member) for each row of a table, with the member of `owner` that the row names.
void for_each_field(const auto& fields, auto& owner, const auto& action) {
  for (const auto& field : fields)
    std::visit([&](auto member) { action(field, owner.*member); }, field.member);
}

// Whether a target file may give this instruction a field of this name.
bool has_field(std::string_view instruction, std::string_view name);

}  // namespace ulplab::target
