// The vector form of ir::tensix_arithmetic().

#include "ulplab/base/simd.h"
#include "ulplab/exec/machine_code.h"
#include "ulplab/ir/tensix.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/exec/tensix_ops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::exec::HWY_NAMESPACE::tensix {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<int32_t, kWidestVector> kI;
constexpr hn::RebindToUnsigned<decltype(kI)> kU;
constexpr hn::RebindToFloat<decltype(kI)> kF;
using I = hn::Vec<decltype(kI)>;
using M = hn::Mask<decltype(kI)>;

HWY_INLINE I all(Bits bits) { return hn::Set(kI, static_cast<int32_t>(bits)); }
HWY_INLINE I load(const Bits* at) { return hn::BitCast(kI, hn::LoadU(kU, at)); }
HWY_INLINE auto floats(I v) { return hn::BitCast(kF, v); }
// Unsigned lanes wrap on every target.
HWY_INLINE auto wrapping(auto v) { return hn::BitCast(kU, v); }
HWY_INLINE I ints(auto v) { return hn::BitCast(kI, v); }
HWY_INLINE I size_of(I v) { return hn::And(v, all(kFp32.sign_bit() - 1)); }
HWY_INLINE I sign_of(I v) { return hn::And(v, all(kFp32.sign_bit())); }
HWY_INLINE I field_of(I v) { return hn::ShiftRight<23>(size_of(v)); }
HWY_INLINE I fraction_with(I v, Bits above) {
  return hn::Or(hn::And(v, all(kFp32.min_normal() - 1)), all(above));
}
HWY_INLINE M is_nan(I v) { return size_of(v) > all(kFp32.infinity()); }
HWY_INLINE M is_inf(I v) { return size_of(v) == all(kFp32.infinity()); }
HWY_INLINE I flushed(I v) { return hn::IfThenElse(size_of(v) < all(kFp32.min_normal()), sign_of(v), v); }

HWY_INLINE void store(I v, Bits* at) { hn::StoreU(wrapping(v), kU, at); }

// The product of the significands, less 20 bits that leave a sticky one. A float's product has its leading
// bits, nearly, and an integer's has the last 32. Adding 2^31 puts the float's at a known place.
HWY_INLINE I jammed_product(I a, I b) {
  const auto rough = floats(fraction_with(a, kFp32.one())) * floats(fraction_with(b, 153U << 23U));
  const auto leading = hn::ShiftLeft<8>(wrapping(rough + hn::Set(kF, 0x1p31F)));
  const auto last =
      wrapping(fraction_with(a, kFp32.min_normal())) * wrapping(fraction_with(b, kFp32.min_normal()));
  const I product = ints(leading) + hn::ShiftRight<20>(ints(last - hn::ShiftLeft<20>(leading)));
  return hn::Or(product, hn::Min(hn::And(ints(last), all(0xfffff)), all(1)));
}

// A multiply-add goes over a block in several short loops, which keep far more of a processor busy than one
// long chain does. Each is free of branches.
template <bool kWormhole>
class MultiplyAdds {
 public:
  // The values at an address, with the bits of a mask flipped.
  struct Operand {
    const Bits* at;
    Bits flip = 0;

    HWY_INLINE I operator[](size_t i) const { return hn::Xor(load(at + i), all(flip)); }
  };

  MultiplyAdds(Operand a, Operand b, Operand c, size_t lanes) : a_(a), b_(b), c_(c), lanes_(lanes) {}

  void run(ir::MultiplyAdd chip, Bits* result) {
    if (keeps_addends(result)) return;
    const bool has_specials = multiply();
    add();
    const bool has_tiny_sums = round(result);
    if (has_specials) mend_specials(result);
    // A sum that is too small for a normal number is rare enough to be done a lane at a time.
    for (size_t i = 0; has_tiny_sums && i < lanes_; ++i) {
      if (static_cast<int32_t>(exponents_[i]) < 1)
        result[i] = tensix_multiply_add(chip, a_.at[i] ^ a_.flip, b_.at[i] ^ b_.flip, c_.at[i] ^ c_.flip);
    }
  }

 private:
  // Near zero, a series is its first term: each product is shifted out entirely. Returns false at the first
  // vector where that is not so.
  bool keeps_addends(Bits* result) const {
    for (size_t i = 0; i < lanes_; i += hn::Lanes(kI)) {
      const I a = field_of(a_[i]);
      const I b = field_of(b_[i]);
      const I c = field_of(c_[i]);
      const I reach = hn::IfThenZeroElse(hn::Min(a, b) == hn::Zero(kI), a + b - all(127 - 27));
      if (!hn::AllTrue(kI, hn::And(hn::Max(reach, hn::Zero(kI)) < c, hn::Max(hn::Max(a, b), c) < all(255))))
        return false;
      store(c_[i], result + i);
    }
    return true;
  }

  // Returns whether an operand is not finite, or a product overflows.
  bool multiply() {
    const Operand a = a_;
    const Operand b = b_;
    const Operand c = c_;
    I largest = hn::Zero(kI);
    for (size_t i = 0, lanes = lanes_; i < lanes; i += hn::Lanes(kI)) {
      const I exponent = field_of(a[i]) + field_of(b[i]) - all(127);
      const M stays = hn::Min(hn::Min(field_of(a[i]), field_of(b[i])), exponent + all(1)) > hn::Zero(kI);
      largest = hn::Max(largest,
                        hn::Max(hn::Max(field_of(a[i]), field_of(b[i])), hn::Max(field_of(c[i]), exponent)));
      store(hn::IfThenElseZero(stays, hn::Min(exponent, all(255))), &exponents_[i]);
      store(hn::IfThenElseZero(stays, jammed_product(a[i], b[i])), &sizes_[i]);
    }
    return !hn::AllFalse(kI, largest > all(254));
  }

  // Leaves the larger exponent, and the sum's sign and magnitude.
  void add() {
    const Operand a = a_;
    const Operand b = b_;
    const Operand c = c_;
    for (size_t i = 0, lanes = lanes_; i < lanes; i += hn::Lanes(kI)) {
      const I product = load(&sizes_[i]);
      const I field = field_of(c[i]);
      const I addend = hn::IfThenZeroElse(field == hn::Zero(kI),
                                          hn::ShiftLeft<3>(fraction_with(c[i], kFp32.min_normal())));
      const I gap = load(&exponents_[i]) - field;
      const M addend_leads = gap < hn::Zero(kI);
      const I smaller = hn::IfThenElse(addend_leads, product, addend);
      const auto count = wrapping(hn::Min(hn::Abs(gap), all(31)));
      const auto kept = wrapping(smaller) >> count;
      const I aligned =
          hn::Or(ints(kept), hn::Min(hn::Min(smaller - ints(kept << count), ints(kept)), all(1)));
      const I product_sign = hn::Xor(a[i], b[i]);
      const I opposite = hn::BroadcastSignBit(hn::Xor(product_sign, c[i]));
      const I sum = hn::IfThenElse(addend_leads, addend, product) + (hn::Xor(aligned, opposite) - opposite);
      const I sign = hn::IfThenElse(sum == hn::Zero(kI), kWormhole ? sum : hn::And(product_sign, c[i]),
                                    hn::Xor(hn::IfThenElse(addend_leads, c[i], product_sign), sum));
      store(hn::Max(load(&exponents_[i]), field), &exponents_[i]);
      store(hn::Or(sign_of(sign), hn::Abs(sum)), &sizes_[i]);
    }
  }

  // The conversion normalises a sum and rounds it. Leaves each result's exponent field, and returns whether
  // any is too low.
  bool round(Bits* result) {
    I least = all(1);
    for (size_t i = 0, lanes = lanes_; i < lanes; i += hn::Lanes(kI)) {
      const I sum = load(&sizes_[i]);
      const I size =
          kWormhole ? hn::AndNot(hn::And(hn::ShiftRight<27>(sum), all(2)), size_of(sum)) : size_of(sum);
      const I rounded = ints(hn::ConvertTo(kF, size));
      const M cancels = size == hn::Zero(kI);
      const I field =
          hn::IfThenElse(cancels, all(1), hn::ShiftRight<23>(rounded) + load(&exponents_[i]) - all(153));
      const I magnitude =
          hn::IfThenElse(field > all(254), all(kFp32.infinity()),
                         hn::Or(ints(hn::ShiftLeft<23>(wrapping(field))), fraction_with(rounded, 0)));
      least = hn::Min(least, field);
      store(field, &exponents_[i]);
      store(hn::Or(sign_of(sum), hn::IfThenZeroElse(cancels, magnitude)), result + i);
    }
    return !hn::AllFalse(kI, least < all(1));
  }

  void mend_specials(Bits* result) const {
    for (size_t i = 0; i < lanes_; i += hn::Lanes(kI)) {
      const I a = a_[i];
      const I b = b_[i];
      const I c = c_[i];
      const I product_sign = hn::Xor(a, b);
      const M infinite = hn::Or(is_inf(a), is_inf(b));
      const M overflows = hn::Or(infinite, field_of(a) + field_of(b) > all(127 + 254));
      const M has_zero = hn::Min(field_of(a), field_of(b)) == hn::Zero(kI);
      const M opposed = hn::And(is_inf(c), hn::Xor(product_sign, c) < hn::Zero(kI));
      const M invalid = hn::Or(hn::Or(hn::Or(is_nan(a), is_nan(b)), hn::And(infinite, has_zero)),
                               hn::And(opposed, kWormhole ? overflows : infinite));
      const I sum = load(result + i);
      const I nan = kWormhole
                        ? hn::Or(hn::Or(sign_of(hn::IfThenElse(invalid, product_sign, c)), size_of(sum)),
                                 all(kFp32.infinity() | 1))
                        : all(kFp32.quiet_nan());
      const I number = hn::IfThenElse(overflows, hn::Or(sign_of(product_sign), all(kFp32.infinity())), sum);
      store(hn::IfThenElse(hn::Or(invalid, is_nan(c)), nan, hn::IfThenElse(is_inf(c), c, number)),
            result + i);
    }
  }

  Operand a_, b_, c_;
  size_t lanes_;
  alignas(64) std::array<Bits, kBlockLanes> exponents_, sizes_;
};

// A sum is IEEE 754's, but for flushing and NaN. Returns false if there is a NaN.
template <bool kWormhole>
bool plain_sums(const Bits* a, const Bits* b, Bits flip, Bits* result, size_t lanes) {
  I largest = hn::Zero(kI);
  for (size_t i = 0; i < lanes; i += hn::Lanes(kI)) {
    const I sum = ints(floats(flushed(load(a + i))) + floats(flushed(hn::Xor(load(b + i), all(flip)))));
    largest = hn::Max(largest, size_of(sum));
    store(kWormhole ? hn::IfThenZeroElse(size_of(sum) < all(kFp32.min_normal()), sum) : flushed(sum),
          result + i);
  }
  return hn::AllFalse(kI, largest > all(kFp32.infinity()));
}

// So is a product, but for those two and where the exponents add up to the least. Returns false if an operand
// is not finite, or for such exponents.
bool plain_products(const Bits* a, const Bits* b, Bits* result, size_t lanes) {
  I margin = all(1);
  for (size_t i = 0; i < lanes; i += hn::Lanes(kI)) {
    const I x = load(a + i);
    const I y = load(b + i);
    const I exponent = field_of(x) + field_of(y) - all(127);
    const M stays = hn::Min(hn::Min(field_of(x), field_of(y)), exponent) > hn::Zero(kI);
    const I is_least =
        hn::IfThenElse(hn::Min(field_of(x), field_of(y)) == hn::Zero(kI), all(1), hn::Abs(exponent));
    margin = hn::Min(margin, hn::Min(is_least, all(255) - hn::Max(field_of(x), field_of(y))));
    store(ints(floats(hn::IfThenElseZero(stays, x)) * floats(hn::IfThenElseZero(stays, y))), result + i);
  }
  return hn::AllFalse(kI, margin < all(1));
}

// After a clamp, or a rounding to an integer, a block of neighbouring inputs often holds one value.
bool is_uniform(const Bits* at, size_t lanes) {
  if (at[0] != at[lanes - 1]) return false;
  I differing = hn::Zero(kI);
  for (size_t i = 0; i < lanes; i += hn::Lanes(kI))
    differing = hn::Or(differing, hn::Xor(load(at + i), all(at[0])));
  return hn::AllTrue(kI, differing == hn::Zero(kI));
}

template <bool kWormhole>
void run_on(const ir::Semantics& s, const Bits* a, const Bits* b, const Bits* c, Bits* result, size_t lanes) {
  if (is_uniform(a, lanes) && is_uniform(b, lanes) && (s.op != Op::mad || is_uniform(c, lanes))) {
    std::fill_n(result, lanes, tensix_arithmetic(s, a[0], b[0], c[0]));
    return;
  }
  static constexpr auto kZeros = std::array<Bits, kBlockLanes>{};
  const Bits minus = s.negate_product || s.op == Op::sub ? kFp32.sign_bit() : 0;
  if (s.op == Op::mul ? plain_products(a, b, result, lanes)
                      : s.op != Op::mad && plain_sums<kWormhole>(a, b, minus, result, lanes))
    return;
  using Operand = typename MultiplyAdds<kWormhole>::Operand;
  const Operand one{kZeros.data(), kFp32.one() | minus};
  const std::array<Operand, 3> operands =
      s.op == Op::mad
          ? std::array{Operand{a, minus}, Operand{b}, Operand{c, s.negate_addend ? kFp32.sign_bit() : 0}}
      : s.op == Op::mul ? std::array{Operand{a}, Operand{b}, Operand{kZeros.data()}}
      : s.op == Op::add ? std::array{one, Operand{a}, Operand{b}}
                        : std::array{one, Operand{b}, Operand{a}};
  MultiplyAdds<kWormhole>(operands[0], operands[1], operands[2], lanes).run(s.multiply_add, result);
}

}  // namespace
}  // namespace ulplab::exec::HWY_NAMESPACE::tensix

namespace ulplab::exec::HWY_NAMESPACE {

void tensix_lanes(const ir::Semantics& s, const Bits* a, const Bits* b, const Bits* c, Bits* result,
                  size_t lanes) {
  if (s.multiply_add == ir::MultiplyAdd::wormhole) return tensix::run_on<true>(s, a, b, c, result, lanes);
  tensix::run_on<false>(s, a, b, c, result, lanes);
}

}  // namespace ulplab::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::exec {

HWY_EXPORT(tensix_lanes);

void run_tensix(const ir::Semantics& s, const Bits* a, const Bits* b, const Bits* c, Bits* result,
                size_t lanes) {
  HWY_DYNAMIC_DISPATCH(tensix_lanes)(s, a, b, c, result, lanes);
}

}  // namespace ulplab::exec
#endif
