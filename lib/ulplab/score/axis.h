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

  std::vector<Run> runs;  // one run, or one of positive and then one of negative values

  uint64_t size() const { return runs[0].size() + (runs.size() > 1 ? runs[1].size() : 0); }

  Bits at(uint64_t index) const {
    return static_cast<Bits>(index < runs[0].size() ? runs[0].first + index
                                                    : runs[1].first + index - runs[0].size());
  }

  std::optional<uint64_t> index_of(Bits bits) const;
};

Axis every_pattern(Format format);

// The values from the ordinal `first` to `last`, with both zeros if 0 is among them.
Axis axis_between(Format format, int64_t first, int64_t last);

// "LO:HI": the values with LO <= v <= HI, both zeros if it holds 0, and never NaN.
Axis parse_range(Type dtype, std::string_view text);

// One axis for each input: its range, or every bit pattern if no ranges are given.
std::vector<Axis> parse_axes(Type dtype, int arity, std::span<const std::string> ranges);

}  // namespace ulplab::score
