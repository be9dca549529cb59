#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ulplab/ir/semantics.h"

namespace ulplab::target {

// How sure a fact is. A user's file need not say.
enum class Provenance : uint8_t { documented, measured, inferred, borrowed, illustrative, unstated };

std::string_view name_of(Provenance provenance);

// A fact about a chip, with where it comes from.
template <class T>
struct Sourced {
  T value{};
  Provenance provenance = Provenance::unstated;
  std::string source{};
};

// A number for each type but mask, by the type's position. NaN where there is none.
using ByType = std::array<double, kTypes.size() - 1>;

using Conversions = std::map<std::pair<Type, Type>, std::vector<Rounding>>;

// What a device returned for every bit pattern of a 16-bit type, by pattern.
struct InstructionDump {
  std::string file;  // as the target file names it
  std::shared_ptr<const std::vector<Bits>> outputs;
};

using Dumps = std::map<Type, InstructionDump>;

enum class CostModel : uint8_t { sum, in_order, ports };
enum class Intrinsics : uint8_t { none, sve, avx512 };

// The operands whose register an instruction writes to.
enum class Overwrites : uint8_t { none, first, second, any, both };

// The constants that the scalar form of an instruction can take.
enum class Scalars : uint8_t { any, zero, bf16, int12 };

// Whose version of the vendor's math library a chip has.
enum class Library : uint8_t { plain, of_310p, of_910b, of_950 };

// What a reduction writes for a block or a pair that is wholly masked. `finite_half` has 65504 in place of
// an infinity in fp16.
enum class MaskedGroups : uint8_t { nothing, identity, finite_half };

// One instruction of a chip. docs/targets.md describes each field.
struct InstructionSpec {
  Sourced<std::string> implements;  // empty if it is listed under that name
  Sourced<std::vector<Type>> types;
  Sourced<std::vector<Type>> equality_types;  // Compare, Compares
  Sourced<Conversions> conversions;           // Cast, as is the next
  Sourced<std::vector<std::string>> none_only;
  Sourced<ByType> per_repeat;
  Sourced<double> fixed;
  Sourced<bool> flush;
  Sourced<bool> assumed;
  Sourced<double> slack;
  Sourced<bool> in_place;
  Sourced<ir::TableShape> table;
  Sourced<bool> expand;
  Sourced<ByType> steps;
  Sourced<Dumps> dumps;
  Sourced<double> block{1};  // Mmad, as are the next two
  Sourced<double> alignment_bits;
  Sourced<Rounding> rounding;
  Sourced<ir::Segments::Lines> segments;
  Sourced<double> segment_shift;
  Sourced<ir::NanRule> nan;
  Sourced<ir::Dialect> dialect;
  Sourced<Scalars> scalars;
  Sourced<bool> logical;  // ShiftRight

  // What only a schedule meets.
  Sourced<double> latency;
  Sourced<double> length{1};
  Sourced<std::vector<std::string>> ports;
  Sourced<Overwrites> overwrites;
  Sourced<bool> sets_flags;

  // These two follow from the file.
  std::string mnemonic{};  // the name that it is listed under, if it has `implements`
  uint32_t port_set = 0;   // one bit for each of the chip's ports

  std::shared_ptr<const ir::Segments> segment_table() const;
};

struct Target {
  std::string name;
  std::string description;
  std::map<std::string, std::string> sources;

  Sourced<double> repeat_bytes{256};
  Sourced<double> kernel_cycles;
  Sourced<double> buffer_bytes;  // 0 for no limit
  Sourced<double> select_scratch_bytes;
  Sourced<double> cores{1};
  Sourced<double> clock_mhz;
  Sourced<bool> fused_multiply_add;
  Sourced<bool> nan_is_unequal{true};
  Sourced<bool> integral_keeps_negative_zero{true};
  Sourced<bool> values_in_registers;
  Sourced<ir::MultiplyAdd> multiply_add;
  Sourced<bool> negates_for_free{true};
  Sourced<Intrinsics> intrinsics;

  Sourced<CostModel> cost_model;
  Sourced<double> registers;  // 0 for no limit, as in the next three
  Sourced<double> dispatch_width;
  Sourced<double> scheduler_entries;
  Sourced<double> reorder_entries;
  Sourced<double> constant_registers;
  int vector_ports = 0;  // those that Add can use

  // What only an Ascend C operator meets.
  Sourced<double> aicore{220};
  Sourced<double> copy_in_gb_per_s;  // a core's; 0 for copies that take no time
  Sourced<double> copy_out_gb_per_s;
  Sourced<ir::Segments::Lines> copy_in_ns;  // pairs of a size in bytes and the time of such a copy
  Sourced<ir::Segments::Lines> copy_out_ns;
  Sourced<double> copy_latency_ns;
  Sourced<double> shared_gb_per_s;  // of all cores, in and out together; 0 for no limit
  Sourced<bool> padded_copies{true};
  Sourced<bool> compares_whole_repeats;
  Sourced<bool> compare_takes_mask;
  Sourced<bool> count_form_obeys_mask;
  Sourced<bool> sums_repeats_in_order;
  Sourced<bool> reduces_in_registers;
  Sourced<MaskedGroups> masked_groups;
  Sourced<bool> register_calls{true};
  Sourced<std::vector<std::string>> missing_calls;
  Sourced<Library> library;
  Sourced<double> library_slack{1000};

  // The matrix unit. A size of 0 is no limit, and a rate of 0 takes no time.
  Sourced<double> matrix_cores;  // 0 for as many as `cores`
  Sourced<double> l1_bytes;
  Sourced<double> l0a_bytes;
  Sourced<double> l0b_bytes;
  Sourced<double> l0c_bytes;
  Sourced<double> l0a_bytes_per_cycle;
  Sourced<double> l0b_bytes_per_cycle;
  Sourced<bool> l0a_by_columns;

  std::map<std::string, InstructionSpec, std::less<>> instructions;
  // An instruction as it is in the type of one of its dumps: neither assumed nor expanded.
  std::map<std::pair<std::string, Type>, InstructionSpec> dumped;

  // The instruction, if the target has it for this type.
  const InstructionSpec* find(std::string_view instruction, Type type) const;
  bool has(ir::Op op, Type type) const { return find(info(op).instruction, type) != nullptr; }

  // The instruction in fp32, or else in any type.
  const InstructionSpec* any(std::string_view instruction) const;

  // The Cast that converts so, if there is one. From a type to itself is rounding to an integral float.
  const InstructionSpec* conversion(Type from, Type to, Rounding mode = Rounding::rint) const;
  bool converts(Type from, Type to, Rounding mode = Rounding::rint) const {
    return conversion(from, to, mode) != nullptr;
  }

  // Whether a multiply-add in this type is one instruction that does not round its product to the type.
  bool fuses(Type type) const;

  // Whether sums and products in this type are Tenstorrent's, which flush and cut a product short.
  bool partly_fuses(Type type) const {
    return multiply_add.value != ir::MultiplyAdd::ieee && type == Type::fp32;
  }

  // Whether a multiply-add in this type rounds once.
  bool rounds_once(Type type) const { return fuses(type) && !partly_fuses(type); }

  // Whether Ascend C spells this conversion's rounding to nearest CAST_NONE, and has no CAST_RINT for it.
  bool takes_none_only(Type from, Type to) const;

  // Whether its kernels are written for the 950, with the register API.
  bool is_like_950() const { return library.value == Library::of_950; }

  int64_t cube_cores() const {
    return static_cast<int64_t>(matrix_cores.value > 0 ? matrix_cores.value : cores.value);
  }

  bool is_scheduled() const { return cost_model.value != CostModel::sum; }
};

inline constexpr std::string_view kDefaultTarget = "ascend-910b";

std::vector<std::string> builtin_target_names();

// A built-in target by name, or a TOML file, relative to `folder`.
Target load_target(std::string_view name_or_path, const std::filesystem::path& folder = {});

}  // namespace ulplab::target
