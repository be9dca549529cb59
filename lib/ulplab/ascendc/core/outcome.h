#pragma once

#include <array>
#include <string>
#include <vector>

#include "ulplab/ascendc/core/element.h"
#include "ulplab/ascendc/core/finding.h"
#include "ulplab/target/target.h"

namespace ulplab::ascendc {

// What the process that runs an operator tells ulplab.

// In the order of device::Pipe. Those from kMatrixPipelines on are the matrix unit's.
inline constexpr auto kPipelineNames =
    std::to_array<std::string_view>({"copy_in", "vector", "copy_out", "load", "matrix", "fixpipe"});
inline constexpr size_t kVectorPipeline = 1;
inline constexpr size_t kMatrixPipelines = 3;
inline constexpr size_t kMatrixPipeline = 4;
using ByPipeline = std::array<int64_t, kPipelineNames.size()>;

// A model's estimate for one launch.
struct Timing {
  int64_t tile_elements = 0;  // the most outputs that one copy writes
  ByPipeline tile_cycles{};   // from one such copy to the next, on average
  ByPipeline busy_cycles{};   // on the core that ends last
  int64_t total_cycles = 0;
  int64_t cores = 0;
  int64_t buffer_bytes = 0;   // the most that a block reserves or needs
  int64_t touched_bytes = 0;  // the highest address that one touches
  target::Provenance provenance = target::Provenance::documented;

  // The busiest pipeline.
  std::string_view bottleneck() const;
};

// What decides the meaning of a vector call.
struct CallKey {
  device::Opcode opcode;
  uint8_t mode;
  Element to;
  Element from;
  // These three are a library function's.
  Element second = Element::other;
  Element third = Element::other;
  uint8_t formula = 0;

  auto operator<=>(const CallKey&) const = default;
};

// An operand of a vector call.
struct OperandRead {
  static constexpr int kScalar = -1;
  static constexpr int kAbsent = -2;

  int read = kAbsent;  // its position among the tensors that the call reads
  Bits first = 0;      // its first four bytes, from before the call
};

// What is needed to work out a call's first element again.
struct Computation {
  bool computes = false;  // false for a copy, which has none of the rest
  CallKey key{};
  std::array<OperandRead, 3> operands{};
};

inline constexpr int kInBuffer = -1;  // the other memories of device::Space count down from here
inline constexpr int kInMaskRegister = kInBuffer - device::kSpaces;

// Bytes of an argument's memory, or of one of those.
struct Range {
  int argument = kInBuffer;
  int64_t begin = 0;
  int64_t end = 0;

  bool operator==(const Range&) const = default;
  bool meets(const Range& other) const {
    return argument == other.argument && begin < other.end && other.begin < end;
  }
};

// One call, for a timeline or an explanation.
struct Event {
  std::string name;
  std::string file;
  int line = 0;
  int pipeline = -1;  // negative for the scalar unit
  int64_t block = 0;
  int64_t core = 0;
  int64_t start = 0;
  int64_t cycles = 0;
  int64_t elements = 0;
  Element type = Element::other;  // of the result; `boolean` for a comparison
  std::string result;             // its first bytes
  std::string scalar;             // the scalar operand, as text
  // The rest is set only in an explanation.
  std::vector<int> sources{};  // the earlier events that it reads
  std::vector<int> read_as{};  // for each of those, the OperandRead::read that it feeds
  int argument = -1;           // that it reads, if any
  Computation computation{};
  std::string table{};  // the entries of a Gather
  // The rest is set only where a row is followed.
  std::vector<std::vector<Range>> touched{};  // by each read and then by the write, in the order of the lanes
  int64_t terms = 0;                          // that a reduction takes for each result
  int64_t group = 0;                          // as in ir::Semantics, as is the next
  int64_t lanes = 0;
};

// A call on earlier values and on constants, as a Follower finds it. A key with no types is a Select, or an
// And, an Or or a Not, on the operands' bits.
struct FollowedValue {
  CallKey key{};
  int size = 0;  // of an element in bytes, or 0 for a mask
  bool is_input = false;
  std::array<int, 3> operands{};  // negative for a constant
  std::array<Bits, 3> constants{};

  auto operator<=>(const FollowedValue&) const = default;
};

struct Field {
  std::string name;
  int64_t offset = 0;
  Element type = Element::other;
  int64_t count = 1;
};

// A tiling struct, or an argument that is passed by value.
struct Layout {
  int argument = 0;      // or -1 for the number of blocks that the file's own launch gives
  std::string defaults;  // its bytes
  std::vector<Field> fields{};
};

// What a launch did with one argument's memory. Extents count bytes.
struct Use {
  int64_t read = 0;
  int64_t written = 0;
  int64_t moved = 0;           // by all writes together, so it is less where they leave gaps
  int64_t declared = 0;        // by SetGlobalBuffer; 0 if the blocks' parts overlap or leave gaps
  bool parted = false;         // declared as several parts
  std::vector<Element> types;  // that it was accessed as, or else declared as
  std::string place;           // of the first access
};

struct Outcome {
  std::vector<Finding> findings{};
  std::vector<std::string> assumed{};
  std::vector<Layout> layouts{};
  std::vector<Use> uses{};                   // by argument
  std::vector<uint64_t> keys_asked{};        // by TILING_KEY_IS, where none was the launch's
  std::vector<std::string> tainted_reads{};  // the places of unwritten reads whose value GetValue has taken
  bool plain_writes = false;                 // outputs were written through a pointer
  Timing timing{};
  std::vector<Event> events{};
  std::vector<FollowedValue> followed{};
};

// The message that carries an outcome between processes. An empty one is an empty outcome.
std::string to_bytes(Outcome outcome);
Outcome outcome_from(std::string_view bytes);

}  // namespace ulplab::ascendc
