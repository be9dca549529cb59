#pragma once

#include <cstdint>
#include <optional>

#include "ulplab/lower/schedule.h"

namespace ulplab::lower {

inline constexpr int64_t kDefaultTile = 4096;
inline constexpr int64_t kLargestTile = int64_t{1} << 24;

// A model's estimate for one tile, or for one row of a program with reductions.
struct Cost {
  int64_t tile_elements = 0;
  int64_t cycles = 0;
  int64_t buffer_bytes = 0;
  bool fits = true;                                                // in the target's buffer and registers
  target::Provenance provenance = target::Provenance::documented;  // of the least sure figure in it
  std::optional<Iteration> iteration{};                            // where the cost is that of a schedule
  int64_t transfers = 0;  // of the cycles: a row's loads and stores, where those take issue slots

  bool spills() const { return iteration && iteration->spills; }
  double per_element() const { return static_cast<double>(cycles) / static_cast<double>(tile_elements); }
};

// fixed + per_repeat * repeats, rounded up. In a schedule, it is the step's share of the issue cycles.
int64_t cycles_of(const Step& step, const Target& target, int64_t tile);

// The same for a step of this program. With reductions, that is for one row, taken a tile at a time.
int64_t cycles_in(const Lowered& program, const Step& step, const Target& target, int64_t tile);

// "41 cycles an iteration of 32 elements"
std::string iteration_text(const Iteration& iteration);

bool fits_buffer(const Target& target, int64_t bytes);

Cost cost_of(const Lowered& program, const Target& target, int64_t tile = kDefaultTile);

}  // namespace ulplab::lower
