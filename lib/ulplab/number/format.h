#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab::inline number {

// A value's bit pattern. 16-bit values are zero-extended.
using Bits = uint32_t;

// 2^exponent, for a normal double.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52U);
}

// floor(log2 |x|), for a normal double. Zero gives -1023.
constexpr int exponent_of(double x) {
  return static_cast<int>((std::bit_cast<uint64_t>(x) >> 52U) & 0x7ffU) - 1023;
}

// A binary floating-point format: a sign, a biased exponent and a fraction, with subnormals as in IEEE 754.
struct Format {
  int width;
  int precision;  // significand bits, the hidden one included
  int emax;
  int16_t bias = static_cast<int16_t>(emax);
  // Without infinities, as in OCP's e4m3, the only NaN is the magnitude with every bit set, and infinity()
  // is the largest finite value, so that an overflow saturates.
  bool has_infinity = true;

  constexpr int emin() const { return 1 - bias; }
  constexpr int fraction_bits() const { return precision - 1; }

  constexpr Bits sign_bit() const { return Bits{1} << (width - 1); }
  constexpr Bits min_normal() const { return Bits{1} << fraction_bits(); }
  constexpr Bits one() const { return static_cast<Bits>(bias) << fraction_bits(); }
  constexpr Bits infinity() const { return sign_bit() - (has_infinity ? min_normal() : 2); }
  constexpr Bits max_finite() const { return infinity() - (has_infinity ? 1 : 0); }
  constexpr Bits quiet_nan() const { return infinity() | (has_infinity ? min_normal() >> 1U : 1); }

  constexpr Bits magnitude(Bits x) const { return x & (sign_bit() - 1); }
  constexpr Bits sign(Bits x) const { return x & sign_bit(); }
  constexpr bool is_nan(Bits x) const { return magnitude(x) > infinity(); }
  constexpr bool is_inf(Bits x) const { return has_infinity && magnitude(x) == infinity(); }
  constexpr bool is_finite(Bits x) const { return magnitude(x) <= max_finite(); }
  constexpr bool is_zero(Bits x) const { return magnitude(x) == 0; }
  constexpr bool same_or_both_nan(Bits a, Bits b) const { return a == b || (is_nan(a) && is_nan(b)); }
  constexpr bool is_subnormal(Bits x) const { return !is_zero(x) && magnitude(x) < min_normal(); }
  constexpr bool is_normal(Bits x) const { return is_finite(x) && magnitude(x) >= min_normal(); }

  // The position among the representable values. Both zeros are at 0.
  constexpr int64_t ordinal(Bits x) const { return sign(x) != 0 ? -int64_t{magnitude(x)} : int64_t{x}; }

  // The spacing of values in [2^binade, 2^(binade+1)).
  constexpr int ulp_exponent(int binade) const {
    return (binade > emin() ? binade : emin()) - fraction_bits();
  }

  // The exact value. It is built from integers, so the host's flush-to-zero flags do not matter.
  constexpr double to_double(Bits x) const {
    const uint64_t negative = uint64_t{sign(x) != 0 ? 1U : 0U} << 63U;
    const uint64_t m = magnitude(x);
    if (m > max_finite())
      return std::bit_cast<double>(m > infinity() ? 0x7ff8ULL << 48U : negative | 0x7ffULL << 52U);
    if (m < min_normal()) {
      const double value = static_cast<int32_t>(m) * power_of_two(ulp_exponent(emin()));
      return std::bit_cast<double>(negative | std::bit_cast<uint64_t>(value));
    }
    return std::bit_cast<double>(negative |
                                 ((m << (53 - precision)) + (static_cast<uint64_t>(1023 - bias) << 52U)));
  }

  constexpr bool operator==(const Format&) const = default;
};

inline constexpr Format kFp16{16, 11, 15};
inline constexpr Format kBf16{16, 8, 127};
inline constexpr Format kFp32{32, 24, 127};

// A mask is the result of a comparison: all ones or all zeros. It stays the last enumerator.
enum class Type : uint8_t { fp16, bf16, fp32, i16, i32, mask };

enum class TypeClass : uint8_t { floating, integer, mask };

struct TypeInfo {
  Type type;
  std::string_view name;
  TypeClass kind;
  int width;  // in bits
  std::string_view numpy;
  std::string_view descr;    // in a .npy header, after the byte order
  std::string_view cpp;      // in Ascend C
  std::string_view aliases;  // further names that a user may write, between spaces
  Format format = kFp32;     // has a meaning only for a float
};

// The type table. NumPy has no bf16, and saves that of ml_dtypes as two opaque bytes.
inline constexpr std::array<TypeInfo, static_cast<size_t>(Type::mask) + 1> kTypes = {{
    {Type::fp16, "fp16", TypeClass::floating, 16, "float16", "f2", "half", "f16 binary16", kFp16},
    {Type::bf16, "bf16", TypeClass::floating, 16, "bfloat16", "V2", "bfloat16_t", "bfloat", kBf16},
    {Type::fp32, "fp32", TypeClass::floating, 32, "float32", "f4", "float", "f32 single binary32", kFp32},
    {Type::i16, "i16", TypeClass::integer, 16, "int16", "i2", "int16_t", ""},
    {Type::i32, "i32", TypeClass::integer, 32, "int32", "i4", "int32_t", ""},
    {Type::mask, "mask", TypeClass::mask, 1, "", "", "uint8_t", ""},
}};

constexpr const TypeInfo& info(Type type) { return kTypes[static_cast<size_t>(type)]; }
constexpr std::string_view name_of(Type type) { return info(type).name; }
constexpr bool is_float(Type type) { return info(type).kind == TypeClass::floating; }
constexpr bool is_integer(Type type) { return info(type).kind == TypeClass::integer; }
constexpr int width_of(Type type) { return info(type).width; }
constexpr Format format_of(Type type) { return info(type).format; }
constexpr Type integer_like(Type type) { return width_of(type) > 16 ? Type::i32 : Type::i16; }

// The dtypes, and every type but mask, in the table's order.
std::vector<Type> float_types();
std::vector<Type> number_types();

// The names of these types, as a list or as "fp16, bf16 or fp32".
std::vector<std::string> type_names(const std::vector<Type>& types);
std::string type_choices(const std::vector<Type>& types);

// Reads any name of a type but mask, in any case (half, float16, FP16). parse_dtype takes only floats.
Type parse_type(std::string_view name);
Type parse_dtype(std::string_view name);

}  // namespace ulplab::inline number
