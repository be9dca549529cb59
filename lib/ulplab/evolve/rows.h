// Vector arithmetic on rows, which Highway includes once for each instruction set.
//
// Every value is held as a double. Only operations that IEEE 754 defines are used, and sums have a fixed
// order, so the results are the same with any vector width.

#include "ulplab/base/simd.h"
#include "ulplab/evolve/evaluator.h"

#if defined(ULPLAB_EVOLVE_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef ULPLAB_EVOLVE_ROWS
#undef ULPLAB_EVOLVE_ROWS
#else
#define ULPLAB_EVOLVE_ROWS
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::evolve::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kSumLanes = 8;
constexpr hn::CappedTag<double, kSumLanes> kD;
constexpr hn::RebindToSigned<decltype(kD)> kI;
constexpr hn::RebindToUnsigned<decltype(kD)> kU;
using V = hn::Vec<decltype(kD)>;
using M = hn::Mask<decltype(kD)>;
constexpr double kInf = exact::kInfinity;
constexpr double kWhole = 0x1.8p52;  // adding it rounds to a whole number, which is then in the low bits

HWY_INLINE V all(double value) { return hn::Set(kD, value); }
HWY_INLINE V pattern(uint64_t bits) { return hn::BitCast(kD, hn::Set(kU, bits)); }
HWY_INLINE V at(const Row& row, size_t i) { return hn::Load(kD, row.data() + i); }
HWY_INLINE void put(Row& row, size_t i, V value) { hn::Store(value, kD, row.data() + i); }
HWY_INLINE V when(M mask, V yes, V no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE V only(M mask, V yes) { return hn::IfThenElseZero(mask, yes); }
HWY_INLINE M finite(V v) { return hn::Abs(v) < all(kInf); }
HWY_INLINE M number(V v) { return hn::Eq(v, v); }
HWY_INLINE M nonzero(V v) { return hn::Abs(v) > all(0); }
HWY_INLINE V nearest(V v) { return (v + all(kWhole)) - all(kWhole); }
HWY_INLINE V floor_of(V v) { return nearest(v) - only(nearest(v) > v, all(1)); }
HWY_INLINE V two_to(V n) {
  return hn::BitCast(kD, hn::ShiftLeft<52>(hn::BitCast(kU, n + all(kWhole + 1023))));
}
HWY_INLINE V exponent(V size) {
  return hn::Or(hn::BitCast(kD, hn::ShiftRight<52>(hn::BitCast(kU, size))), all(0x1p52)) - all(0x1p52 + 1023);
}
HWY_INLINE V significand(V v) { return hn::Or(hn::And(v, pattern((uint64_t{1} << 52U) - 1)), all(1)); }
HWY_INLINE V binade(V v, double least) {
  return hn::Min(hn::Max(hn::And(v, all(kInf)), all(least)), all(0x1p300));
}

// The last bit of a product that Tenstorrent's multiplier keeps.
HWY_INLINE V product_step(V a, V b) { return binade(a, 0x1p-300) * binade(b, 0x1p-300) * all(0x1p-26); }

template <class F>
HWY_INLINE void each(F f) {
  for (size_t i = 0; i < kPoints; i += hn::Lanes(kD)) f(i);
}

template <class F>
HWY_INLINE double sum_of(F f) {
  alignas(64) std::array<double, kSumLanes> parts{};
  for (size_t lane = 0; lane < kSumLanes; lane += hn::Lanes(kD)) {
    V even = all(0);
    V odd = all(0);
    for (size_t i = lane; i < kPoints; i += 2 * kSumLanes) {
      even += f(i);
      odd += f(i + kSumLanes);
    }
    hn::Store(even + odd, kD, parts.data() + lane);
  }
  return ((parts[0] + parts[1]) + (parts[2] + parts[3])) + ((parts[4] + parts[5]) + (parts[6] + parts[7]));
}

HWY_INLINE V log_of(V x) {
  const M high = significand(x) > all(1.4142135623730951);
  const V m = significand(x) * when(high, all(0.5), all(1));
  const V z = (m - all(1)) / (m + all(1));
  V sum = all(2.0 / 17);
  for (int k = 15; k > 0; k -= 2) sum = sum * (z * z) + all(2.0 / k);
  const V y = (exponent(hn::Abs(x)) + only(high, all(1))) * all(0.6931471805599453) + z * sum;
  return when(x > all(0), when(finite(x), y, x), when(x == all(0), all(-kInf), all(NAN)));
}

struct Grid {
  explicit Grid(Type type)
      : format(format_of(type)),
        least(power_of_two(format.emin())),
        spacing(power_of_two(-format.fraction_bits())),
        span(power_of_two(width_of(type))) {}

  Format format;
  double least, spacing, span;
};

HWY_INLINE V ulp_of(const Grid& grid, V v) { return binade(v, grid.least) * all(grid.spacing); }
// Whether the operation can round.
inline bool slips(const Node& node) {
  if (!is_float(node.type)) return false;
  if (node.op == Op::cast) return node.type != Type::fp32 || node.operand_type == Type::i32;
  return node.op != Op::min && node.op != Op::max && node.op != Op::integral && is_arithmetic(node.op);
}

}  // namespace ulplab::evolve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
