#include "ulplab/kernels/reduction.h"

#include <cmath>
#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/polynomial.h"

namespace ulplab {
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

Reduced reduce_by_ln2(const Setting& setting, Value x) {
  const Value n = nearest_integer(x * log2e);
  // x * log2e is rounded, so n can be the second nearest integer.
  const double reach = ln2 * (0.5 + largest_exponent(setting) * power_of_two(-setting.format().precision));
  if (const auto split = split_ln2(setting)) {
    const Value head = mad(n, -split->hi, x);
    const Value tail = n * -split->lo;
    return {n, head + tail, head, tail, reach};
  }
  Value r = mad(n, -ln2, x);
  if (!setting.widened()) r = mad(n, setting.format().to_double(round_to(setting.format(), ln2)) - ln2, r);
  return {n, r, r, std::nullopt, reach};
}

std::optional<Value> small_terms(Setting& setting, std::optional<Value> tail, Value factor, Value x,
                                 std::span<const double> c) {
  if (tail) return add_terms(setting, *tail, factor, x, c);
  if (c.empty()) return std::nullopt;
  return polynomial(setting, x, c) * factor;
}

}  // namespace ulplab
