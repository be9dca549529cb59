#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/number/format.h"

namespace ulplab::score {

// The values that one input takes, in the order of their bit patterns.
struct Axis {
  struct Run {
    Bits first;
    Bits last;

    uint64_t size() const { return uint64_t{last} - first + 1; }
  };

  std::vector<Run> runs;  // in rising order; a binary format has one for each sign at most

  uint64_t size() const {
    uint64_t count = 0;
    for (const Run& run : runs) count += run.size();
    return count;
  }

  Bits at(uint64_t index) const {
    const Run* run = runs.data();
    for (; index >= run->size(); ++run) index -= run->size();
    return static_cast<Bits>(run->first + index);
  }

  std::optional<uint64_t> index_of(Bits bits) const;
};

Axis every_pattern(Format format);

// Patterns of the axis among which are the least and the greatest magnitude of each sign, NaN aside.
std::vector<Bits> ends_of(Format format, const Axis& axis);

// The values from the ordinal `first` to `last`, with every zero if 0 is among them.
Axis axis_between(Format format, int64_t first, int64_t last);

// "LO:HI": the values with LO <= v <= HI, both zeros if it holds 0, and never NaN.
Axis parse_range(Type dtype, std::string_view text);

// One axis for each input: its range, or every bit pattern if no ranges are given.
std::vector<Axis> parse_axes(Type dtype, int arity, std::span<const std::string> ranges);

}  // namespace ulplab::score
