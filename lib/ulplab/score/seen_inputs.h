#pragma once

#include <vector>

#include "ulplab/score/input_set.h"

namespace ulplab::score {

// Finds whether a dump holds every combination of the axes' values. To bound its memory, it gives up and
// answers no once partly seen pages cover more than 2^28 combinations.
class SeenInputs {
 public:
  // `elements` is the length of the dump, if that is known.
  SeenInputs(std::vector<Axis> axes, std::optional<uint64_t> elements);

  // The chunk's inputs must be on the axes.
  void see(const Chunk& chunk);

  bool all() const { return !pages_.empty() && full_pages_ == pages_.size(); }

 private:
  static constexpr uint64_t kPageInputs = uint64_t{1} << 16U;
  static constexpr size_t kMostOpenPages = 4096;

  // `seen` is allocated only while the page is partly seen.
  struct Page {
    std::vector<bool> seen;
    size_t count = 0;
  };

  void see_position(uint64_t position);

  std::vector<Axis> axes_;
  uint64_t combinations_ = count_combinations(axes_);
  std::vector<Page> pages_;  // empty once the answer is known to be no
  size_t open_pages_ = 0;
  size_t full_pages_ = 0;
};

}  // namespace ulplab::score
