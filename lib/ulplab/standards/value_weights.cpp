#include "ulplab/standards/value_weights.h"

#include <algorithm>

namespace ulplab::standards {

ValueWeights::ValueWeights(Format format, const score::InputSet& inputs) : format_(format) {
  for (const score::Axis& axis : inputs.axes()) {
    Ends& ends = ends_.emplace_back();
    for (const score::Axis::Run& run : axis.runs) {
      for (const size_t side : {0, 1}) {
        const Bits sign = side == 0 ? 0 : format.sign_bit();
        const Bits first = std::max(run.first, sign);
        const Bits last = std::min(run.last, sign | format.max_finite());
        if (first > last) continue;
        ends.least.at(side) = format.magnitude(first);
        ends.greatest.at(side) = format.magnitude(last);
      }
    }
  }
  if (inputs.exhaustive()) return;
  edges_ = inputs.edges();
  const uint64_t drawn = std::max<uint64_t>(inputs.about() - edges_.size(), 1);
  edge_share_ = static_cast<double>(drawn) / static_cast<double>(count_combinations(inputs.axes()));
}

// Twice the length of the part of the range that rounds to x.
double ValueWeights::width_at(const Ends& ends, Bits x) const {
  if (ends.least == ends.greatest) return 1;  // a range of one value
  if (!format_.is_finite(x)) return 0;
  const size_t side = format_.sign(x) != 0 ? 1 : 0;
  const Bits size = format_.magnitude(x);
  return format_.to_double(std::min(size + 1, ends.greatest.at(side))) -
         format_.to_double(size > ends.least.at(side) ? size - 1 : size);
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
    weights[i] = width_at(ends_[0], input[0]) * (ends_.size() > 1 ? width_at(ends_[1], input[1]) : 1);
    if (edge == edges_.end() || *edge != input) continue;
    weights[i] *= edge_share_;
    ++edge;
  }
}

}  // namespace ulplab::standards
