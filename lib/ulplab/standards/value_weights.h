#pragma once

#include <span>
#include <vector>

#include "ulplab/score/input_set.h"

namespace ulplab::standards {

// How likely each input of a sweep is, up to a common factor, if real numbers are drawn uniformly from the
// ranges and rounded to the format. Infinities and NaN are never drawn.
class ValueWeights {
 public:
  ValueWeights(Format format, const score::InputSet& inputs);

  // Writes the weights of the chunk's inputs, from `offset` on.
  void fill(const score::Chunk& chunk, size_t offset, std::span<double> weights) const;

 private:
  // The least and the greatest finite magnitude on an axis, for each sign, as ordinals.
  struct Ends {
    std::array<int64_t, 2> least{};
    std::array<int64_t, 2> greatest{};
  };

  double width_at(const Ends& ends, Bits x) const;

  Format format_;
  std::vector<Ends> ends_;
  // In a sample, a drawn input represents many inputs. An edge is always included, so it represents one.
  std::vector<score::Input> edges_;
  double edge_share_ = 1;
};

}  // namespace ulplab::standards
