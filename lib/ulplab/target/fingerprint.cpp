#include "ulplab/target/fingerprint.h"

#include <cmath>

#include "ulplab/base/mix.h"

namespace ulplab {
namespace {

class Digest {
 public:
  template <class... Numbers>
  void add(Numbers... numbers) {
    for (const double number : {static_cast<double>(numbers)...}) {
      state_ = mix(state_ ^ (std::isnan(number) ? 1 : std::bit_cast<uint64_t>(number)));
    }
  }

  template <class Range>
  void add_all(const Range& items) {
    add(std::size(items));
    for (const auto item : items) add(item);
  }

  uint64_t value() const { return state_; }

 private:
  uint64_t state_ = 0;
};

// The order of a list means nothing.
template <class Enum>
uint64_t as_set(const std::vector<Enum>& items) {
  uint64_t set = 0;
  for (const Enum item : items) set |= uint64_t{1} << static_cast<unsigned>(item);
  return set;
}

}  // namespace

uint64_t fingerprint(const Target& target) {
  Digest digest;
  digest.add(target.repeat_bytes.value, target.kernel_cycles.value, target.fused_multiply_add.value,
             target.nan_is_unequal.value, target.integral_keeps_negative_zero.value);
  for (const auto& [name, spec] : target.instructions) {
    digest.add_all(name);
    digest.add(as_set(spec.types.value), as_set(spec.equality_types.value), spec.fixed.value,
               spec.flush.value, spec.assumed.value, spec.slack.value, spec.in_place.value,
               spec.table.value.index_bits, spec.table.value.output_bits, spec.expand.value);
    digest.add_all(spec.per_repeat.value);
    digest.add_all(spec.steps.value);
    for (const auto& [ends, modes] : spec.conversions.value)
      digest.add(ends.first, ends.second, as_set(modes));
    for (const auto& [type, dump] : spec.dumps.value) {
      digest.add(type);
      digest.add_all(*dump.outputs);
    }
  }
  return digest.value();
}

}  // namespace ulplab
