#pragma once

#include <string>
#include <vector>

#include "ulplab/ascendc/core/findings.h"
#include "ulplab/ascendc/core/outcome.h"

namespace ulplab::ascendc {

using device::Pipe;

inline Range local_range(const device::Local& at, int64_t bytes) {
  return {kInBuffer - static_cast<int>(at.space), at.offset, at.offset + bytes};
}

// What one call did. One that writes nothing hands a value to the scalar unit.
struct Action {
  Call call;
  Pipe pipe = Pipe::vector;
  int64_t cycles = 0;
  int64_t elements = 0;
  std::vector<Range> reads{};
  Range write{};
  bool in_step = false;  // each part of `write` comes from the like part of each read
  Element type = Element::other;
  std::string result{};
  std::string scalar{};
  std::vector<Range> pieces{};  // where a mask or a stride leaves some of `write` as it was
  Computation computation{};
  std::string table{};  // the first entries of a Gather
  // These are set only where a row is followed. See Event.
  std::vector<std::vector<Range>> read_pieces{};
  int64_t terms = 0;
  int64_t group = 0;
  int64_t lanes = 0;
  int64_t bus_bytes = 0;  // that it moves to or from global memory

  // Filled in by the timeline.
  int64_t block = 0;
  int64_t core = 0;
  int64_t start = 0;
};

}  // namespace ulplab::ascendc
