#include "ulplab/standards/value_weights.h"

#include <algorithm>
#include <utility>

namespace ulplab::standards {

ValueWeights::ValueWeights(Format format, const score::InputSet& inputs) : format_(format) {
  for (const score::Axis& axis : inputs.axes()) {
    Ends& ends = ends_.emplace_back();
    std::array<bool, 2> seen{};
    for (const Bits end : score::ends_of(format, axis)) {
      if (!format.is_finite(end)) continue;
      const size_t side = format.sign(end) != 0 ? 1 : 0;
      const int64_t size = std::abs(format.ordinal(end));
      ends.least.at(side) = std::exchange(seen.at(side), true) ? std::min(ends.least.at(side), size) : size;
      ends.greatest.at(side) = std::max(ends.greatest.at(side), size);
    }
  }
  if (inputs.exhaustive()) return;
  edges_ = inputs.edges();
  const uint64_t drawn = std::max<uint64_t>(inputs.about() - edges_.size(), 1);
  edge_share_ = static_cast<double>(drawn) / about_combinations(inputs.axes());
}

// Twice the length of the part of the range that rounds to x.
double ValueWeights::width_at(const Ends& ends, Bits x) const {
  if (ends.least == ends.greatest) return 1;  // a range of one value
  if (!format_.is_finite(x)) return 0;
  const size_t side = format_.sign(x) != 0 ? 1 : 0;
  const int64_t size = std::abs(format_.ordinal(x));
  const auto value_at = [&](int64_t position) { return format_.to_double(format_.from_ordinal(position)); };
  return value_at(std::min(size + 1, ends.greatest.at(side))) -
         value_at(size > ends.least.at(side) ? size - 1 : size);
}

void ValueWeights::fill(const score::Chunk& chunk, size_t offset, std::span<double> weights) const {
  const std::span<const Bits> x = std::span(chunk.x()).subspan(offset, weights.size());
  if (chunk.consecutive && format_ == kFp32) {
    // The inputs share an exponent, so only the first and the last can have another weight.
    std::ranges::fill(weights, width_at(ends_[0], x[x.size() / 2]));
    weights.front() = width_at(ends_[0], x.front());
    weights.back() = width_at(ends_[0], x.back());
    return;
  }
  auto edge = std::ranges::lower_bound(edges_, chunk.input(offset));
  for (size_t i = 0; i < weights.size(); ++i) {
    const score::Input input = chunk.input(offset + i);
    weights[i] = 1;
    for (size_t k = 0; k < ends_.size(); ++k) weights[i] *= width_at(ends_[k], input[k]);
    if (edge == edges_.end() || *edge != input) continue;
    weights[i] *= edge_share_;
    ++edge;
  }
}

}  // namespace ulplab::standards
