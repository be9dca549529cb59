#include "ulplab/score/digest.h"

#include "ulplab/base/mix.h"

namespace ulplab::score {

void DigestWatcher::see(const Chunk& chunk, std::span<const Bits> got) {
  const Format format = format_of(dtype_);
  const Columns inputs = chunk.view();
  uint64_t sum = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const uint64_t pair =
        uint64_t{inputs[0][i]} << 32U | (format.is_nan(got[i]) ? format.quiet_nan() : got[i]);
    uint64_t others = inputs[1].empty() ? 0 : mix(inputs[1][i]);
    for (size_t k = 2; k < inputs.size() && !inputs[k].empty(); ++k) others = mix(others + inputs[k][i]);
    sum += mix(pair ^ others);
  }
  sum_ += sum;
}

}  // namespace ulplab::score
