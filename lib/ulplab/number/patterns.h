#pragma once

#include <span>

#include "ulplab/number/format.h"

namespace ulplab::inline number {

struct PatternRange {
  Bits least;
  Bits most;

  bool operator==(const PatternRange&) const = default;
};

// There are at least kWidestVector patterns.
PatternRange range_of(std::span<const Bits> patterns);

// Writes the patterns' values: as the patterns of int32 for a whole format, and otherwise of fp32.
void widen(Format format, std::span<const Bits> patterns, Bits* values);

}  // namespace ulplab::inline number
