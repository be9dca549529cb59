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

}  // namespace ulplab::inline number
