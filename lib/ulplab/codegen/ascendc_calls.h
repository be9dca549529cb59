#pragma once

#include <string>
#include <vector>

#include "ulplab/lower/lower.h"

namespace ulplab::codegen {

// A lowered program as Ascend C calls on tensors that have no memory yet.

struct TileTensor {
  enum class Kind : uint8_t { input, value, constant, table };

  Kind kind;
  Type type;
  std::vector<Bits> bits{};  // a constant's, or a table's entries
  bool one_repeat = false;   // a constant that is read with a stride of 0
};

struct CallArgument {
  std::string text;  // the argument itself, or for a tensor the C++ type that the call sees it as
  int tensor = -1;
};

struct VectorCall {
  std::string name;
  std::vector<CallArgument> arguments;  // the destination first
  int step = -1;                        // that it computes; -1 if it is an extra one
  bool may_overlap = true;              // whether its destination may be a source of the same width
  int64_t cycles = 0;
  std::string_view purpose = "a copy or a sign";  // of an extra one
  bool counts = false;                            // it needs the mask to be a count of elements
  std::pair<Type, Type> conversion{};             // of a Cast: from and to
};

struct CallList {
  std::vector<TileTensor> tensors;  // the inputs first
  std::vector<VectorCall> calls;
  int result = -1;
  Type result_type = Type::fp32;           // which its tensor may hold as bits
  bool whole_repeats = false;              // the count must be whole repeats
  int lane_bits = 0;                       // of the widest value, where the calls are on registers
  int64_t set_up_cycles = 0;               // that a function takes to fill its constants
  std::vector<std::string> differences{};  // from the listing's cycles, other than extra calls
};

struct CallStyle {
  int64_t tile;
  bool is_function;  // so its inputs are kept, and its constants are filled at each call
};

inline constexpr int kRepeatBits = 2048;

// The most repeats that one call in the repeat form takes.
inline constexpr int64_t kMostRepeats = 255;

CallList calls_of(const lower::Lowered& program, const target::Target& target, const CallStyle& style);

// "half", "int32_t"; for a mask or a bool, "uint8_t".
std::string cpp_type(Type type);

// A C++ expression of that type with exactly these bits.
std::string cpp_literal(Type type, Bits bits);

}  // namespace ulplab::codegen
