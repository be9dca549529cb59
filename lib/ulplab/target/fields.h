#pragma once

#include <variant>

#include "ulplab/base/text.h"
#include "ulplab/target/target.h"

namespace ulplab::target {

enum class FieldRole : uint8_t {
  general,
  cost,       // borrowed_cycles marks it as borrowed; an expanded instruction has no use for it
  schedule,   // only a cost by schedule has a use for it
  circuit,    // an expanded instruction has no use for it
  expansion,  // only an expanded instruction has a use for it
};

// How a file spells the enumerators, in their order.
constexpr std::string_view words_of(ir::MultiplyAdd /*kind*/) { return "ieee wormhole blackhole"; }
constexpr std::string_view words_of(ir::NanRule /*kind*/) { return "propagate number second ordered"; }
constexpr std::string_view words_of(ir::Dialect /*kind*/) { return "plain tensix arm x86"; }
constexpr std::string_view words_of(CostModel /*kind*/) { return "sum in_order ports"; }
constexpr std::string_view words_of(Intrinsics /*kind*/) { return "none sve avx512"; }
constexpr std::string_view words_of(Overwrites /*kind*/) { return "none first second any both"; }
constexpr std::string_view words_of(Scalars /*kind*/) { return "any zero bf16 int12"; }
constexpr std::string_view words_of(Library /*kind*/) { return "plain 310p 910b 950"; }
constexpr std::string_view words_of(MaskedGroups /*kind*/) { return "nothing identity finite_half"; }

template <class T>
concept Worded = requires(T value) {
  words_of(value);
};

std::string word_for(Worded auto value) { return split(words_of(value), " ").at(static_cast<size_t>(value)); }

// A key of a target file. Reading, listing and the fingerprint follow from the two tables below.
template <class Owner>
struct TargetField {
  template <class... Kinds>
  using MemberOf = std::variant<Sourced<Kinds> Owner::*...>;

  std::string_view name;
  MemberOf<bool, double, ByType, ir::TableShape, Rounding, std::vector<Type>, Conversions, Dumps, std::string,
           Words, ir::Segments::Lines, ir::MultiplyAdd, ir::NanRule, ir::Dialect, CostModel, Intrinsics,
           Overwrites, Scalars, Library, MaskedGroups>
      member;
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
    {"copy_in_ns", &Target::copy_in_ns, FieldRole::cost, "", 1, 0x1p40},
    {"copy_out_ns", &Target::copy_out_ns, FieldRole::cost, "", 1, 0x1p40},
    {"copy_latency_ns", &Target::copy_latency_ns, FieldRole::cost, "", 0, 1e6, false},
    {"shared_gb_per_s", &Target::shared_gb_per_s, FieldRole::cost, "", 0, 1e6, false},
    {"padded_copies", &Target::padded_copies},
    {"compares_whole_repeats", &Target::compares_whole_repeats},
    {"compare_takes_mask", &Target::compare_takes_mask},
    {"count_form_obeys_mask", &Target::count_form_obeys_mask},
    {"sums_repeats_in_order", &Target::sums_repeats_in_order},
    {"reduces_in_registers", &Target::reduces_in_registers},
    {"masked_groups", &Target::masked_groups},
    {"register_calls", &Target::register_calls},
    {"missing_calls", &Target::missing_calls},
    {"library", &Target::library},
    {.name = "library_slack", .member = &Target::library_slack, .most = 1e6},
    {.name = "matrix_cores", .member = &Target::matrix_cores, .most = 0x1p16},
    {.name = "l1_bytes", .member = &Target::l1_bytes, .most = 0x1p40},
    {.name = "l0a_bytes", .member = &Target::l0a_bytes, .most = 0x1p40},
    {.name = "l0b_bytes", .member = &Target::l0b_bytes, .most = 0x1p40},
    {.name = "l0c_bytes", .member = &Target::l0c_bytes, .most = 0x1p40},
    {"l0a_bytes_per_cycle", &Target::l0a_bytes_per_cycle, FieldRole::cost, "", 0, 1e6},
    {"l0b_bytes_per_cycle", &Target::l0b_bytes_per_cycle, FieldRole::cost, "", 0, 1e6},
    {"l0a_by_columns", &Target::l0a_by_columns},
    {"multiply_add", &Target::multiply_add},
    {"negates_for_free", &Target::negates_for_free},
    {"intrinsics", &Target::intrinsics},
    {"cost_model", &Target::cost_model, FieldRole::schedule},
    {"registers", &Target::registers, FieldRole::schedule, "", 0, 1024},
    {"constant_registers", &Target::constant_registers, FieldRole::schedule, "", 0, 1024},
    {"dispatch_width", &Target::dispatch_width, FieldRole::schedule, "", 0, 64},
    {"scheduler_entries", &Target::scheduler_entries, FieldRole::schedule, "", 0, 1024},
    {"reorder_entries", &Target::reorder_entries, FieldRole::schedule, "", 0, 1024},
});

// Cast has conversions in place of types.
inline constexpr auto kInstructionFields = std::to_array<TargetField<InstructionSpec>>({
    {"implements", &InstructionSpec::implements},
    {"types", &InstructionSpec::types},
    {"equality_types", &InstructionSpec::equality_types, FieldRole::general, "Compare Compares"},
    {"conversions", &InstructionSpec::conversions, FieldRole::general, "Cast"},
    {"none_only", &InstructionSpec::none_only, FieldRole::general, "Cast"},
    {"dump", &InstructionSpec::dumps, FieldRole::general, "Reciprocal Rsqrt Sqrt Exp Ln"},
    {"expand", &InstructionSpec::expand, FieldRole::general, "Reciprocal Rsqrt Div Sqrt Exp Ln Cast"},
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
    {"segments", &InstructionSpec::segments, FieldRole::circuit, "Reciprocal Rsqrt", -0x1p40, 0x1p40},
    {"segment_shift", &InstructionSpec::segment_shift, FieldRole::circuit, "Reciprocal Rsqrt", 0, 16},
    {"nan", &InstructionSpec::nan, FieldRole::circuit, "Min Max Mins Maxs Compare Compares"},
    {"dialect", &InstructionSpec::dialect, FieldRole::circuit,
     "Abs Cast Reciprocal Rsqrt NewtonIter RsqrtStep MinNumber MaxNumber Scale"},
    {"scalars", &InstructionSpec::scalars, FieldRole::circuit, "Adds Muls Mins Maxs Compares SetMans"},
    {"logical", &InstructionSpec::logical, FieldRole::circuit, "ShiftRight"},
    {"latency", &InstructionSpec::latency, FieldRole::schedule, "", 0, 1000},
    {"length", &InstructionSpec::length, FieldRole::schedule, "", 1, 64},
    {"ports", &InstructionSpec::ports, FieldRole::schedule},
    {"overwrites", &InstructionSpec::overwrites, FieldRole::schedule},
    {"sets_flags", &InstructionSpec::sets_flags, FieldRole::schedule},
});

// Calls action(field, member) for each row of a table, with the member of `owner` that the row names.
void for_each_field(const auto& fields, auto& owner, const auto& action) {
  for (const auto& field : fields)
    std::visit([&](auto member) { action(field, owner.*member); }, field.member);
}

// Whether a target file may give this instruction a field of this name.
bool has_field(std::string_view instruction, std::string_view name);

}  // namespace ulplab::target
