#include "ulplab/ir/tensix.h"

#include <algorithm>
#include <cmath>

namespace ulplab::ir {
namespace {

constexpr Bits kSignBit = kFp32.sign_bit();

int field_of(Bits x) { return static_cast<int>(kFp32.magnitude(x) >> 23U); }

// A subnormal counts as zero. Infinities and NaNs have a hidden bit.
uint64_t significand_of(Bits x) { return field_of(x) == 0 ? 0 : x % kFp32.min_normal() + kFp32.min_normal(); }

// Shifts right, and sets the lowest bit if a 1 was lost.
uint64_t jammed(uint64_t x, int count) { return x >> count | (x % (uint64_t{1} << count) != 0 ? 1 : 0); }

// One of the adder's operands, with three bits below the last place of a significand.
struct Addend {
  Bits sign;
  int exponent;
  uint64_t size;

  // A term that is shifted out entirely leaves no trace.
  int64_t aligned_to(int larger) const {
    const int count = std::min(larger - exponent, 32);
    const auto kept = static_cast<int64_t>(size >> count == 0 ? 0 : jammed(size, count));
    return sign != 0 ? -kept : kept;
  }
};

Bits rounded_sum(bool wormhole, const Addend& product, const Addend& addend) {
  constexpr uint64_t kEnd = uint64_t{1} << 27U;
  int exponent = std::max(product.exponent, addend.exponent);
  const int64_t sum = product.aligned_to(exponent) + addend.aligned_to(exponent);
  if (sum == 0) return 0;
  const Bits sign = sum < 0 ? kSignBit : 0;
  uint64_t size = std::abs(sum);
  const int excess = static_cast<int>(std::bit_width(size)) - 27;
  exponent += excess;
  if (exponent >= 255) return sign | kFp32.infinity();
  // Wormhole takes only the lowest bit into the sticky one.
  if (wormhole && excess == 2) size &= ~uint64_t{2};
  size = excess > 0 ? jammed(size, excess) : size << -excess;
  if (exponent >= 1)
    return sign | ((exponent - 1) * kFp32.min_normal() + static_cast<Bits>((size + 3 + size / 8 % 2) / 8));
  if (wormhole) return exponent == 0 && size >= kEnd - 4 ? sign | kFp32.min_normal() : 0;
  return sign | (size >= kEnd - 8 ? kFp32.min_normal() : 0);
}

// SFPSTORE truncates and flushes. Its fp16 has no infinity: the last exponent is an ordinary one.
Bits stored_as(Type type, Bits x) {
  const Bits sign = kFp32.sign(x) >> 16U;
  if (type == Type::bf16) return field_of(x) == 0 ? sign : x >> 16U;
  if (field_of(x) <= 112) return sign;
  return sign | (field_of(x) >= 144 ? 0x7fff : (kFp32.magnitude(x) >> 13U) - (112U << 10U));
}

// SFPLOAD leaves an exponent field of 0 as it is.
Bits loaded_from(Type type, Bits x) {
  if (type == Type::bf16) return x << 16U;
  const Bits size = kFp16.magnitude(x);
  return kFp16.sign(x) << 16U | ((size << 13U) + (size >= kFp16.min_normal() ? 112U << 23U : 0));
}

// A routine that gives IEEE 754's result, unless that is subnormal.
Bits stored_nearest(Type type, Bits x) {
  const Format format = format_of(type);
  const Bits nearest = round_to(format, kFp32.to_double(x));
  return format.is_subnormal(nearest) ? format.sign(nearest) : nearest;
}

size_t piece_of(Op op, double size) {
  return std::ranges::count_if(piece_ends(op), [&](double end) { return !(size < end); });
}

}  // namespace

Bits tensix_multiply_add(MultiplyAdd chip, Bits a, Bits b, Bits c) {
  const bool wormhole = chip == MultiplyAdd::wormhole;
  Addend product{kFp32.sign(a ^ b), field_of(a) + field_of(b) - 127,
                 jammed(significand_of(a) * significand_of(b), 20)};
  const Addend addend{kFp32.sign(c), field_of(c), 8 * significand_of(c)};
  const bool infinite = kFp32.is_inf(a) || kFp32.is_inf(b);
  const bool too_large = product.exponent >= 255;
  const bool vanishes = product.size == 0 || product.exponent < 0;
  const bool invalid =
      kFp32.is_nan(a) || kFp32.is_nan(b) || (infinite && product.size == 0) ||
      (kFp32.is_inf(c) && product.sign != addend.sign && (infinite || (wormhole && too_large)));
  if (invalid || kFp32.is_nan(c)) {
    if (!wormhole) return kFp32.quiet_nan();
    // Wormhole goes on with the sum, whose bits show through.
    if (vanishes) product = {product.sign, 0, 0};
    product.exponent = std::min(product.exponent, 255);
    return (invalid ? product : addend).sign | kFp32.infinity() | 1 |
           kFp32.magnitude(rounded_sum(true, product, addend));
  }
  if (kFp32.is_inf(c)) return c;
  if (infinite || too_large) return product.sign | kFp32.infinity();
  if (vanishes) return addend.size != 0 ? c : wormhole ? 0 : product.sign & addend.sign;
  return rounded_sum(wormhole, product, addend);
}

Bits tensix_arithmetic(const Semantics& s, Bits a, Bits b, Bits c) {
  if (s.op == Op::mad)
    return tensix_multiply_add(s.multiply_add, s.negate_product ? a ^ kSignBit : a, b,
                               s.negate_addend ? c ^ kSignBit : c);
  if (s.op == Op::mul) return tensix_multiply_add(s.multiply_add, a, b, 0);
  if (s.op == Op::sub) return tensix_multiply_add(s.multiply_add, kFp32.one() | kSignBit, b, a);
  return tensix_multiply_add(s.multiply_add, kFp32.one(), a, b);
}

std::optional<Bits> tensix_conversion(const Semantics& s, Bits x) {
  const auto is_half = [](Type type) { return type == Type::fp16 || type == Type::bf16; };
  if (s.type == Type::fp32 && is_half(s.operand_type)) {
    const bool restores = s.mode == Rounding::rint && !format_of(s.operand_type).is_finite(x);
    return loaded_from(s.operand_type, x) | (restores ? kFp32.infinity() : 0);
  }
  if (s.operand_type != Type::fp32 || !is_half(s.type)) return std::nullopt;
  if (s.mode == Rounding::trunc) return stored_as(s.type, x);
  if (s.mode == Rounding::rint) return stored_nearest(s.type, x);
  if (s.mode != Rounding::round || s.type != Type::bf16) return std::nullopt;
  if (field_of(x) == 0) return 0;
  return (field_of(x) == 255 ? kFp32.sign(x) | kFp32.infinity() : x + 0x8000) >> 16U;
}

std::span<const double> piece_ends(Op op) {
  static constexpr std::array<double, 2> kThreePieces = {1, 2};
  static constexpr std::array<double, 5> kSixPieces = {0.5, 1, 1.5, 2, 3};
  return op == Op::lut8 ? std::span<const double>(kThreePieces) : kSixPieces;
}

// Neither format has subnormals. In 8 bits, the code of -31/2048 stands for zero.
double nearest_coefficient(Op op, double value) {
  const bool narrow = op == Op::lut8;
  const double least = narrow ? 0x1p-7 : 0x1p-15;
  if (!(std::abs(value) >= least / 2)) return narrow ? 0 : std::copysign(0.0, value);
  const double size = std::clamp(std::abs(value), least, narrow ? 0x1.fp0 : 0x1.ffcp15);
  const double step = power_of_two(exponent_of(size) - (narrow ? 4 : 10));
  const double nearest = std::copysign(round_to_integral(size / step, Rounding::rint) * step, value);
  return narrow && nearest == -0x1.fp-7 ? -0x1p-6 : nearest;
}

Bits piecewise_bits(Operands<Bits> v) {
  const Format format = format_of(v.s.type);
  const Bits size = format.magnitude(v.a);
  const size_t at = 2 * piece_of(v.s.op, format.to_double(size));
  Semantics line{{Op::mad, v.s.type, v.s.type}};
  line.fused = v.s.fused;
  line.multiply_add = v.s.multiply_add;
  return apply(line, v.s.entries.at(at), size, v.s.entries.at(at + 1));
}

Ideal piecewise_ideal(Operands<const Ideal&> v) {
  const BigFloat size = abs(v.a.real);
  const size_t at = 2 * piece_of(v.s.op, size.to_double(MPFR_RNDZ));
  const auto entry = [&](size_t k) { return BigFloat(value_of(v.s.type, v.s.entries.at(k))); };
  const BigFloat line = entry(at) * size + entry(at + 1);
  return {line, round_to(format_of(v.s.type), line.odd_double())};
}

}  // namespace ulplab::ir
