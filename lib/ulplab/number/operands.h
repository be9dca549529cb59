#pragma once

#include <array>
#include <span>

#include "ulplab/number/format.h"

namespace ulplab::inline number {

// The most inputs that a kernel or a reference can have.
inline constexpr int kMostOperands = 4;

// One value of each input. It is 0 where there is no such input.
using InputBits = std::array<Bits, kMostOperands>;

// A block of values of each input, all of one length. A column is empty where there is no such input.
struct Columns : std::array<std::span<const Bits>, kMostOperands> {
  // NOLINTNEXTLINE(google-explicit-constructor): it is written as an array is, as in {x} and {x, y}.
  Columns(value_type x = {}, value_type y = {}, value_type z = {}, value_type w = {}) : array{x, y, z, w} {}

  bool consecutive = false;  // if set, the first column is known to count up by one
};

inline InputBits operands_at(const Columns& columns, size_t index) {
  InputBits operands{};
  for (size_t k = 0; k < columns.size() && !columns[k].empty(); ++k) operands[k] = columns[k][index];
  return operands;
}

// The `count` elements from `first` on.
inline Columns slice_of(Columns columns, size_t first, size_t count) {
  for (std::span<const Bits>& column : columns) {
    if (!column.empty()) column = column.subspan(first, count);
  }
  return columns;
}

}  // namespace ulplab::inline number
