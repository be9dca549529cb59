#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab::inline number {

// A value's bit pattern. Narrower values are zero-extended.
using Bits = uint32_t;

// 2^exponent, for a normal double.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52U);
}

// floor(log2 |x|), for a normal double. Zero gives -1023.
constexpr int exponent_of(double x) {
  return static_cast<int>((std::bit_cast<uint64_t>(x) >> 52U) & 0x7ffU) - 1023;
}

// HiFloat8. After the sign, a prefix code says how many bits the exponent takes, and the fraction has the
// rest. So the codes are not in the order of their values.
namespace hifloat {

constexpr int fraction_bits(int binade) {
  const int size = binade < 0 ? -binade : binade;
  return binade < -15 ? 0 : size > 7 ? 1 : size > 3 ? 2 : 3;
}

// The code of 2^binade, for a binade from -22 to 15.
constexpr Bits power(int binade) {
  if (binade < -15) return static_cast<Bits>(binade + 23);
  if (binade == 0) return 8;
  // The exponent is a sign and a magnitude whose leading bit is left out.
  constexpr std::array<Bits, 4> kPrefixes = {0x10, 0x20, 0x40, 0x60};
  const auto size = static_cast<Bits>(binade < 0 ? -binade : binade);
  const Bits lead = std::bit_floor(size);
  return kPrefixes[std::countr_zero(lead)] | (binade < 0 ? size : size - lead) << fraction_bits(binade);
}

struct Tables {
  std::array<double, 128> value{};  // by code
  std::array<uint8_t, 128> rank{};  // by code: the position among the magnitudes
  std::array<uint8_t, 128> code{};  // by rank
};

inline constexpr Tables kTables = [] {
  Tables tables;
  uint8_t rank = 0;
  for (int binade = -22; binade <= 15; ++binade) {
    const Bits steps = Bits{1} << fraction_bits(binade);
    for (Bits step = 0; step < steps; ++step) {
      const Bits code = power(binade) + step;
      tables.value[code] = power_of_two(binade - fraction_bits(binade)) * (steps + step);
      tables.rank[code] = ++rank;
      tables.code[rank] = static_cast<uint8_t>(code);
    }
  }
  tables.value[tables.code[rank]] = std::numeric_limits<double>::infinity();
  return tables;
}();

}  // namespace hifloat

enum class Coding : uint8_t {
  binary,   // a sign, a biased exponent and a fraction, with subnormals as in IEEE 754
  tapered,  // HiFloat8, which has one zero. Its NaN stands where -0 would.
  signed_integer,
  unsigned_integer,
  truth,  // 0, or 1 for any other pattern
};

// How the patterns of a type stand for values. Every member function holds for every coding. Only in a binary
// format, though, are magnitudes in the order of their patterns, so step through others with ordinal().
struct Format {
  int width;
  int precision;  // significand bits, the hidden one included; the most, if they vary
  int emax;
  int16_t bias = static_cast<int16_t>(emax);
  // Without infinities, infinity() is the largest finite value, so that an overflow saturates. The only NaN
  // of such a float, as in OCP's e4m3, is the magnitude with every bit set.
  bool has_infinity = true;
  Coding coding = Coding::binary;

  constexpr bool is_binary() const { return coding == Coding::binary; }
  constexpr bool is_tapered() const { return coding == Coding::tapered; }
  // An integer, or a bool. It has no NaN, no infinity, no subnormal and one zero.
  constexpr bool is_whole() const { return coding > Coding::tapered; }

  // At and below this binade, the spacing of values is the same.
  constexpr int emin() const { return 1 - bias; }
  constexpr int fraction_bits() const { return precision - 1; }

  // 0 if no value is negative.
  constexpr Bits sign_bit() const { return coding > Coding::signed_integer ? 0 : Bits{1} << (width - 1); }
  constexpr Bits min_normal() const {
    return is_binary() ? Bits{1} << fraction_bits() : is_whole() ? 1 : hifloat::power(-15);
  }
  constexpr Bits one() const {
    return is_binary() ? static_cast<Bits>(bias) << fraction_bits() : is_whole() ? 1 : hifloat::power(0);
  }
  constexpr Bits infinity() const {
    if (is_binary()) return sign_bit() - (has_infinity ? min_normal() : 2);
    return is_whole() ? ~Bits{0} >> (32 - precision) : hifloat::power(15) + 1;
  }
  constexpr Bits max_finite() const { return infinity() - (has_infinity ? 1 : 0); }
  // The finite pattern with the least value.
  constexpr Bits lowest() const { return sign_bit() | (is_whole() ? 0 : max_finite()); }
  // 0 in a whole format, which is what a cast makes of NaN.
  constexpr Bits quiet_nan() const {
    if (is_binary()) return infinity() | (has_infinity ? min_normal() >> 1U : 1);
    return is_whole() ? 0 : sign_bit();
  }

  // The pattern of |x|.
  constexpr Bits magnitude(Bits x) const {
    if (is_binary()) return x & (sign_bit() - 1);
    if (is_tapered()) return x == sign_bit() ? x : x & (sign_bit() - 1);
    return sign(x) != 0 ? 2 * sign_bit() - x : x;
  }
  constexpr Bits sign(Bits x) const { return x & sign_bit(); }
  constexpr bool is_nan(Bits x) const {
    return is_binary() ? magnitude(x) > infinity() : is_tapered() && x == sign_bit();
  }
  constexpr bool is_inf(Bits x) const { return has_infinity && magnitude(x) == infinity(); }
  constexpr bool is_finite(Bits x) const {
    return is_binary() ? magnitude(x) <= max_finite() : !is_nan(x) && !is_inf(x);
  }
  constexpr bool is_zero(Bits x) const { return magnitude(x) == 0; }
  constexpr bool same_or_both_nan(Bits a, Bits b) const { return a == b || (is_nan(a) && is_nan(b)); }
  constexpr bool is_subnormal(Bits x) const {
    return !is_zero(x) && magnitude(x) < (is_tapered() ? one() : min_normal());
  }
  constexpr bool is_normal(Bits x) const { return is_finite(x) && !is_zero(x) && !is_subnormal(x); }

  // The position among the representable values. Both zeros are at 0, and a NaN is beyond the infinities.
  constexpr int64_t ordinal(Bits x) const {
    int64_t size = magnitude(x);
    if (is_tapered()) size = is_nan(x) ? size : hifloat::kTables.rank[size];
    if (coding == Coding::truth) size = x != 0 ? 1 : 0;
    return sign(x) != 0 ? -size : size;
  }

  // The pattern at a position that the format has. Position 0 is +0.
  constexpr Bits from_ordinal(int64_t position) const {
    if (is_whole()) return static_cast<Bits>(position) & (~Bits{0} >> (32 - width));
    auto size = static_cast<Bits>(position < 0 ? -position : position);
    if (is_tapered() && size < sign_bit()) size = hifloat::kTables.code[size];
    return position < 0 ? sign_bit() | size : size;
  }

  // log2 of the spacing of values in [2^binade, 2^(binade+1)), which is one ULP there.
  constexpr int ulp_exponent(int binade) const {
    const int held = binade > emin() ? binade : emin();
    return is_binary() ? held - fraction_bits() : is_whole() ? 0 : held - hifloat::fraction_bits(held);
  }

  // One ULP at a finite value.
  constexpr double ulp_at(double value) const { return power_of_two(ulp_exponent(exponent_of(value))); }

  // The exact value. It is built from integers, so the host's flush-to-zero flags do not matter.
  constexpr double to_double(Bits x) const {
    const uint64_t negative = uint64_t{sign(x) != 0 ? 1U : 0U} << 63U;
    const uint64_t m = magnitude(x);
    if (!is_binary()) [[unlikely]] {
      if (is_whole()) return static_cast<double>(ordinal(x));
      if (is_nan(x)) return std::numeric_limits<double>::quiet_NaN();
      return std::bit_cast<double>(negative | std::bit_cast<uint64_t>(hifloat::kTables.value[m]));
    }
    if (m > max_finite())
      return std::bit_cast<double>(m > infinity() ? 0x7ff8ULL << 48U : negative | 0x7ffULL << 52U);
    if (m < min_normal()) {
      const double value = static_cast<int32_t>(m) * power_of_two(ulp_exponent(emin()));
      return std::bit_cast<double>(negative | std::bit_cast<uint64_t>(value));
    }
    return std::bit_cast<double>(negative |
                                 ((m << (53 - precision)) + (static_cast<uint64_t>(1023 - bias) << 52U)));
  }

  constexpr double largest() const { return to_double(max_finite()); }

  constexpr bool operator==(const Format&) const = default;
};

inline constexpr Format kFp16{16, 11, 15};
inline constexpr Format kBf16{16, 8, 127};
inline constexpr Format kFp32{32, 24, 127};
inline constexpr Format kE4m3{8, 4, 8, 7, false};
inline constexpr Format kE5m2{8, 3, 15};
inline constexpr Format kHif8{8, 4, 15, 23, true, Coding::tapered};

// Its precision is the bits of its largest value, and all of its values are in or below the binade emin().
constexpr Format whole_format(int width, Coding coding) {
  const int digits = coding == Coding::truth ? 1 : coding == Coding::signed_integer ? width - 1 : width;
  return {width, digits, digits - 1, static_cast<int16_t>(1 - digits), false, coding};
}

// A mask is the result of a comparison: all ones or all zeros. It stays the last enumerator.
enum class Type : uint8_t { fp16, bf16, fp32, i16, i32, e4m3, e5m2, hif8, i8, u8, boolean, mask };

enum class TypeClass : uint8_t { floating, integer, mask };

struct TypeInfo {
  Type type;
  std::string_view name;
  TypeClass kind;
  int width;                 // in bits
  std::string_view numpy;    // which is PyTorch's name too
  std::string_view descr;    // in a .npy header, after the byte order
  std::string_view cpp;      // in Ascend C
  std::string_view aliases;  // further names that a user may write, between spaces
  Format format = kFp32;     // has no meaning for a mask
};

// The type table. NumPy has no bf16 or 8-bit floats, and saves most of those of ml_dtypes as opaque bytes.
// clang-format off
inline constexpr std::array<TypeInfo, static_cast<size_t>(Type::mask) + 1> kTypes = {{
    {Type::fp16, "fp16", TypeClass::floating, 16, "float16", "f2", "half", "f16 binary16", kFp16},
    {Type::bf16, "bf16", TypeClass::floating, 16, "bfloat16", "V2", "bfloat16_t", "bfloat", kBf16},
    {Type::fp32, "fp32", TypeClass::floating, 32, "float32", "f4", "float", "f32 single binary32", kFp32},
    {Type::i16, "i16", TypeClass::integer, 16, "int16", "i2", "int16_t", "", whole_format(16, Coding::signed_integer)},
    {Type::i32, "i32", TypeClass::integer, 32, "int32", "i4", "int32_t", "", whole_format(32, Coding::signed_integer)},
    {Type::e4m3, "e4m3", TypeClass::floating, 8, "float8_e4m3fn", "V1", "fp8_e4m3fn_t", "e4m3fn fp8_e4m3 f8_e4m3", kE4m3},
    {Type::e5m2, "e5m2", TypeClass::floating, 8, "float8_e5m2", "f1", "fp8_e5m2_t", "f8_e5m2", kE5m2},
    {Type::hif8, "hif8", TypeClass::floating, 8, "hifloat8", "V1", "hifloat8_t", "", kHif8},
    {Type::i8, "int8", TypeClass::integer, 8, "int8", "i1", "int8_t", "i8", whole_format(8, Coding::signed_integer)},
    {Type::u8, "uint8", TypeClass::integer, 8, "uint8", "u1", "uint8_t", "u8", whole_format(8, Coding::unsigned_integer)},
    {Type::boolean, "bool", TypeClass::integer, 8, "bool", "b1", "bool", "bool_", whole_format(8, Coding::truth)},
    {Type::mask, "mask", TypeClass::mask, 1, "", "", "uint8_t", ""},
}};
// clang-format on

constexpr const TypeInfo& info(Type type) { return kTypes[static_cast<size_t>(type)]; }
constexpr std::string_view name_of(Type type) { return info(type).name; }
constexpr bool is_float(Type type) { return info(type).kind == TypeClass::floating; }
constexpr bool is_integer(Type type) { return info(type).kind == TypeClass::integer; }  // a bool is one
constexpr int width_of(Type type) { return info(type).width; }
constexpr Format format_of(Type type) { return info(type).format; }

// A kernel converts to and from an 8-bit type, and computes in none.
constexpr bool is_byte(Type type) { return width_of(type) == 8; }
constexpr Type integer_like(Type type) {
  return is_byte(type) ? Type::u8 : width_of(type) > 16 ? Type::i32 : Type::i16;
}

// The name of a type as that of an input, a result or a file. It is int32 where name_of() gives a kernel's
// i32.
constexpr std::string_view dtype_name(Type type) {
  return is_integer(type) ? info(type).numpy : name_of(type);
}

// Sets of types, in the table's order.
std::vector<Type> float_types();   // the floats that a kernel computes in: fp16, bf16 and fp32
std::vector<Type> number_types();  // those, i16 and i32
std::vector<Type> input_types();   // the dtypes: every float
std::vector<Type> result_types();  // those, int32, int8, uint8 and bool
std::vector<Type> stored_types();  // every type but mask

// The names of these types: as a list of name_of(), or as "fp16, bf16 or int32".
std::vector<std::string> type_names(const std::vector<Type>& types);
std::string type_choices(const std::vector<Type>& types);

// The type with this name, in any case and spelling (half, FP16, torch.float16), if there is one.
std::optional<Type> find_type(std::string_view name);

// The same, or an error. Each takes the types of one of the sets above.
Type parse_type(std::string_view name);  // stored_types()
Type parse_float_type(std::string_view name);
Type parse_dtype(std::string_view name);  // input_types()
Type parse_result_type(std::string_view name);

}  // namespace ulplab::inline number
