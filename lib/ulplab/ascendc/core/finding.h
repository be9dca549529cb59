#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab::ascendc {

// The classes of mistake that hardware hides. docs/ascendc.md describes each.
enum class Mistake : uint8_t {
  misaligned,
  out_of_bounds,
  buffer_overflow,
  unwritten,
  hang,
  never_freed,
  dropped_tail,
  never_written,
  race,
  unsupported,
  overlap,
  wrong_product,
};

inline constexpr std::array<std::string_view, 12> kMistakeNames = {
    "misaligned", "out_of_bounds", "buffer_overflow", "unwritten",
    "hang",       "never_freed",   "dropped_tail",    "never_written",
    "race",       "unsupported",   "overlap",         "wrong_product"};

constexpr std::string_view name_of(Mistake mistake) { return kMistakeNames.at(static_cast<size_t>(mistake)); }

struct Finding {
  Mistake kind = Mistake::misaligned;
  bool warning = false;  // it does no harm here, and fails no check
  std::string file;
  int line = 0;
  std::string message;

  // "FILE:LINE: CLASS: MESSAGE", or "FILE:LINE: warning: MESSAGE".
  std::string text() const;
};

// Keeps one finding for each class and line, or for each thing there that is unsupported, and lets a mistake
// replace a warning. Returns whether this one was added.
bool add_finding(std::vector<Finding>& findings, const Finding& finding);

}  // namespace ulplab::ascendc
