#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "ulplab/ascendc/core/element.h"
#include "ulplab/base/option_names.h"
#include "ulplab/host/source_file.h"
#include "ulplab/lower/lower.h"

namespace ulplab::ascendc {

inline constexpr int64_t kLongestLaunch = int64_t{1} << 24;
inline constexpr int64_t kMostBlocks = 65535;

enum class Role : uint8_t {
  input,     // swept
  in_place,  // swept, and the output too
  bound,
  output,
  other_output,  // not scored
  workspace,
  tiling,
  value,
  absent,  // a null pointer
};

// In the order of Role.
inline constexpr auto kRoleNames = std::to_array<std::string_view>(
    {"input", "inout", "bound", "output", "unscored", "workspace", "tiling", "value", "null"});

constexpr std::string_view name_of(Role role) { return kRoleNames.at(static_cast<size_t>(role)); }
constexpr bool is_swept(Role role) { return role == Role::input || role == Role::in_place; }
constexpr bool is_scored(Role role) { return role == Role::output || role == Role::in_place; }

struct Argument {
  std::string name;
  Role role = Role::input;
  Element type = Element::other;
  int64_t bytes = 0;       // of its global memory
  std::string contents{};  // repeated to fill that memory; for a value, its bytes
  bool optional = false;   // as the host defines it
  bool zeroed = false;     // an output that the runtime clears before the launch
  // For each element, which of a launch's inputs it holds: column * Plan::length + position. If there are
  // none, it holds the next column in order.
  std::vector<int64_t> sources{};
};

// All that is needed to launch a compiled operator.
struct Plan {
  std::filesystem::path library;
  std::shared_ptr<const target::Target> target;
  lower::Modes modes{};
  Type dtype = Type::fp32;
  Type out_dtype = Type::fp32;
  std::string file{};  // with `line`, the place of the entry point
  int line = 0;
  std::vector<Argument> arguments{};
  int64_t length = 0;
  int64_t blocks = 0;
  uint64_t key = 0;
  bool plain_writes = false;               // a first launch has written outputs through a pointer
  bool probing = false;                    // the length is not known yet, so nothing is out of bounds
  Spelling spelling = current_spelling();  // of options in findings, whichever thread starts the launch
  int64_t row = 0;                         // its length, for an operator over rows
  int64_t outputs = 0;                     // of a launch
  std::vector<int64_t> picks{};         // the element of the output tensor for each, unless they are in order
  std::vector<int64_t> output_shape{};  // empty unless it differs from what the input and the function give
  int64_t half = 0;                     // the length of x and of y in each stretch of a gate's input
  bool first_block_only = false;        // of a launch that is too long, and whose length cannot be changed
  bool multiplies = false;              // it calls Mmad, and so runs on the matrix cores

  bool is_arranged() const { return half > 0 || !picks.empty(); }
  int64_t outputs_for(int64_t inputs) const { return inputs * outputs / length; }
  int64_t inputs_for(int64_t results) const { return results * length / outputs; }
  int64_t first_row_bytes() const { return outputs_for(row) * size_of(arguments[output()].type); }

  std::string place() const { return host::file_and_line(file, line); }
  // The position of the argument that is scored.
  size_t output() const {
    return std::ranges::find_if(arguments, is_scored, &Argument::role) - arguments.begin();
  }
};

}  // namespace ulplab::ascendc
