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
    sum += mix(inputs[1].empty() ? pair : pair ^ mix(inputs[1][i]));
  }
  sum_ += sum;
}

}  // namespace ulplab::score
