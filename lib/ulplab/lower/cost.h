#pragma once

#include <cstdint>

#include "ulplab/lower/lower.h"

namespace ulplab::lower {

inline constexpr int64_t kDefaultTile = 4096;
inline constexpr int64_t kLargestTile = int64_t{1} << 24;

// A model's estimate for one tile, or for one row of a program with reductions.
struct Cost {
  int64_t tile_elements = 0;
  int64_t cycles = 0;
  int64_t buffer_bytes = 0;
  bool fits = true;                                                // in the target's buffer
  target::Provenance provenance = target::Provenance::documented;  // of the least sure figure in it

  double per_element() const { return static_cast<double>(cycles) / static_cast<double>(tile_elements); }
};

// fixed + per_repeat * repeats, rounded up.
int64_t cycles_of(const Step& step, const Target& target, int64_t tile);

// The same for a step of this program. With reductions, that is for one row, taken a tile at a time.
int64_t cycles_in(const Lowered& program, const Step& step, const Target& target, int64_t tile);

bool fits_buffer(const Target& target, int64_t bytes);

Cost cost_of(const Lowered& program, const Target& target, int64_t tile = kDefaultTile);

}  // namespace ulplab::lower
