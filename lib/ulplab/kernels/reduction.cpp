#include "ulplab/kernels/reduction.h"

#include <cmath>
#include <numbers>

#include "ulplab/kernels/float_parts.h"

namespace ulplab::kernels {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

// The largest |n| at which 2^n matters to the dtype.
unsigned largest_exponent(const Setting& setting) {
  const Format format = format_of(setting.dtype());
  return format.emax + format.precision;
}

}  // namespace

std::optional<SplitLn2> split_ln2(const Setting& setting) {
  const int room = setting.format().precision - static_cast<int>(std::bit_width(largest_exponent(setting)));
  if (setting.widened() || room < 4) return std::nullopt;
  const double hi = std::round(ln2 * power_of_two(room)) * power_of_two(-room);
  return SplitLn2{hi, ln2 - hi};
}

Remainder remainder_of(Value r, double lo, double hi) { return {r, {r}, lo, hi}; }

double unreduced_share(const Setting& setting) { return setting.widened() ? 1 : 0.4; }

Reduced reduce_by_ln2(const Setting& setting, const Sum& x) {
  const Format format = setting.format();
  const Value wide = with_room(x.head);
  const Value n = cast(nearest_integer(setting.target(), wide, log2e), setting.compute());
  // log2(e) and its product with x are rounded, so n can be the second nearest integer.
  const double drift =
      2 * power_of_two(-wide.format().precision) + (x.rest ? power_of_two(-format.precision) : 0);
  const double reach = ln2 * (0.5 + largest_exponent(setting) * drift) + power_of_two(1 - format.precision);
  if (setting.widened()) return {n, remainder_of(mad(n, -ln2, x.head), -reach, reach)};

  // With no split, a fused multiply-add still keeps the head exact.
  const double rounded = format.to_double(round_to(format, ln2));
  const SplitLn2 split = split_ln2(setting).value_or(SplitLn2{rounded, ln2 - rounded});
  const Value head = mad(n, -split.hi, x.head);
  const Value tail = x.rest ? mad(n, -split.lo, *x.rest) : n * -split.lo;
  return {n, {head + tail, {head, tail}, -reach, reach}};
}

}  // namespace ulplab::kernels
