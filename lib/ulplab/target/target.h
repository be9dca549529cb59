#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ulplab/ir/program.h"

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

// One instruction of a chip. docs/targets.md describes each field.
struct InstructionSpec {
  Sourced<std::vector<Type>> types;
  Sourced<std::vector<Type>> equality_types;  // Compare, Compares
  Sourced<Conversions> conversions;           // Cast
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

  // What only an Ascend C operator meets.
  Sourced<double> aicore{220};
  Sourced<double> copy_in_gb_per_s;  // a core's; 0 for copies that take no time
  Sourced<double> copy_out_gb_per_s;
  Sourced<bool> padded_copies{true};
  Sourced<bool> compares_whole_repeats;
  Sourced<bool> sums_repeats_in_order;

  std::map<std::string, InstructionSpec, std::less<>> instructions;
  // An instruction as it is in the type of one of its dumps: neither assumed nor expanded.
  std::map<std::pair<std::string, Type>, InstructionSpec> dumped;

  // The instruction, if the target has it for this type.
  const InstructionSpec* find(std::string_view instruction, Type type) const;
  bool has(ir::Op op, Type type) const { return find(info(op).instruction, type) != nullptr; }

  // Whether Cast converts so. From a type to itself is rounding to an integral float.
  bool converts(Type from, Type to, Rounding mode = Rounding::rint) const;

  // Whether a multiply-add in this type rounds once.
  bool fuses(Type type) const;
};

inline constexpr std::string_view kDefaultTarget = "ascend-910b";

std::vector<std::string> builtin_target_names();

// A built-in target by name, or a TOML file, relative to `folder`.
Target load_target(std::string_view name_or_path, const std::filesystem::path& folder = {});

}  // namespace ulplab::target
