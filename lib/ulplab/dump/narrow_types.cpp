#include "ulplab/dump/narrow_types.h"

#include <algorithm>

#include "ulplab/number/rounding.h"

namespace ulplab::dump {

NarrowTypes::NarrowTypes(Type dtype) : format_(format_of(dtype)), types_(float_types()) {
  std::erase_if(types_, [&](Type type) { return width_of(type) >= format_.width; });
}

void NarrowTypes::see(std::span<const Bits> values) {
  for (size_t i = 0; i < values.size() && !types_.empty(); ++i) {
    if (!format_.is_finite(values[i])) continue;
    ++count_;
    any_bits_ |= values[i];
    const double value = format_.to_double(values[i]);
    std::erase_if(types_, [&](Type type) {
      return format_of(type).to_double(round_to(format_of(type), value)) != value;
    });
  }
}

std::vector<Type> NarrowTypes::likely_among(std::vector<Type> types) const {
  constexpr int kShortFraction = 4;  // bits
  constexpr uint64_t kManyValues = 16;
  const int used = format_.fraction_bits() - std::countr_zero(any_bits_);
  if (types.empty() || used <= 0) return {};
  if (used > kShortFraction)
    return {std::ranges::min(types, {}, [](Type type) { return format_of(type).precision; })};
  return count_ >= kManyValues ? std::move(types) : std::vector<Type>();
}

}  // namespace ulplab::dump
