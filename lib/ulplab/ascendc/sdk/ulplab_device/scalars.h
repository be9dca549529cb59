// half, bfloat16_t, the 8-bit floats, and the scalar functions that the device's compiler has built in.
#pragma once

#include <cfloat>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <utility>

#include "abi.h"

namespace ulplab::device {

// A 16-bit float that the host's compiler lacks. Arithmetic between two of them rounds once.
template <int kPrecision, int kEmax>
class Narrow {
 public:
  Narrow() = default;
  template <class T, class = decltype(static_cast<double>(std::declval<T>()))>
  constexpr Narrow(T value) : bits_(rounded(static_cast<double>(value))) {}

  constexpr operator float() const {
    const int field = (bits_ & 0x7fff) >> kFraction;
    const int fraction = bits_ & (kOne - 1);
    const float special = fraction == 0 ? __builtin_inff() : __builtin_nanf("");
    const float size = field == 2 * kEmax + 1 ? special
                       : field == 0           ? __builtin_ldexpf(fraction, 1 - kEmax - kFraction)
                                              : __builtin_ldexpf(kOne + fraction, field - kEmax - kFraction);
    return (bits_ & 0x8000) != 0 ? -size : size;
  }

  constexpr Narrow operator-() const { return -static_cast<float>(*this); }

#define ULPLAB_NARROW_OPERATOR(op)                                                               \
  template <class T, std::enable_if_t<std::is_same_v<T, Narrow>, int> = 0>                       \
  friend constexpr Narrow operator op(T a, T b) {                                                \
    return static_cast<double>(static_cast<float>(a)) op static_cast<float>(b);                  \
  }                                                                                              \
  template <class T>                                                                             \
  constexpr Narrow& operator op##=(T other) {                                                    \
    return *this = static_cast<double>(static_cast<float>(*this)) op static_cast<double>(other); \
  }
  ULPLAB_NARROW_OPERATOR(+)
  ULPLAB_NARROW_OPERATOR(-)
  ULPLAB_NARROW_OPERATOR(*)
  ULPLAB_NARROW_OPERATOR(/)
#undef ULPLAB_NARROW_OPERATOR

 private:
  static constexpr int kFraction = kPrecision - 1;
  static constexpr int kOne = 1 << kFraction;
  static constexpr int kInfinity = (2 * kEmax + 1) << kFraction;

  static constexpr uint16_t rounded(double value) {
    if (value != value) return kInfinity | kOne / 2;
    const int sign = __builtin_signbit(value) ? 0x8000 : 0;
    const double size = __builtin_fabs(value);
    if (size >= __builtin_ldexp(1, kEmax + 1)) return sign | kInfinity;
    const int binade = size < __builtin_ldexp(1, 1 - kEmax) ? 1 - kEmax : __builtin_ilogb(size);
    // Adding 2^52 rounds to a whole number of the format's steps, ties to even.
    const auto steps = static_cast<int>((__builtin_ldexp(size, kFraction - binade) + 0x1p52) - 0x1p52);
    return sign | (((binade + kEmax - 1) << kFraction) + steps);
  }

  uint16_t bits_;
};

// An 8-bit float. The scalar unit moves one, and only the vector unit's Cast converts it.
template <Element>
struct Byte {
  struct Zero;

  Byte() = default;
  // Takes the literal 0, as a padding value is written, and no other number.
  constexpr Byte(Zero* /*zero*/) : bits(0) {}

  uint8_t bits;
};

}  // namespace ulplab::device

// The compiler's own type mixes with other numbers just as the device's does.
#if defined(__FLT16_MAX__) && (defined(__x86_64__) || defined(__clang__) || __GNUC__ >= 13)
using half = _Float16;
#else
using half = ulplab::device::Narrow<11, 15>;
#endif
using bfloat16_t = ulplab::device::Narrow<8, 127>;
#define __bf16 bfloat16_t
using fp8_e4m3fn_t = ulplab::device::Byte<ulplab::device::Element::e4m3>;
using fp8_e5m2_t = ulplab::device::Byte<ulplab::device::Element::e5m2>;
using hifloat8_t = ulplab::device::Byte<ulplab::device::Element::hif8>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
// Two share a byte, the first in its low bits.
struct int4b_t {
  uint8_t storage;
};
using float16_t = half;
using float32_t = float;
using uint = unsigned int;

namespace ulplab::device {

template <class T>
constexpr Element element_of() {
  using Plain = std::remove_cv_t<T>;
  if constexpr (std::is_enum_v<Plain>) return element_of<std::underlying_type_t<Plain>>();
  if (std::is_same_v<Plain, half>) return Element::fp16;
  if (std::is_same_v<Plain, bfloat16_t>) return Element::bf16;
  if (std::is_same_v<Plain, float>) return Element::fp32;
  if (std::is_same_v<Plain, double>) return Element::fp64;
  if (std::is_same_v<Plain, fp8_e4m3fn_t>) return Element::e4m3;
  if (std::is_same_v<Plain, fp8_e5m2_t>) return Element::e5m2;
  if (std::is_same_v<Plain, hifloat8_t>) return Element::hif8;
  if (std::is_same_v<Plain, int4b_t>) return Element::i4;
  if (std::is_same_v<Plain, bool>) return Element::boolean;
  if (!std::is_integral_v<Plain>) return Element::other;
  constexpr bool kSigned = std::is_signed_v<Plain>;
  return sizeof(T) == 1   ? (kSigned ? Element::i8 : Element::u8)
         : sizeof(T) == 2 ? (kSigned ? Element::i16 : Element::u16)
         : sizeof(T) == 4 ? (kSigned ? Element::i32 : Element::u32)
                          : (kSigned ? Element::i64 : Element::u64);
}

constexpr bool is_float(Element type) {
  return type <= Element::fp64 || (type >= Element::e4m3 && type <= Element::hif8);
}

// The bytes that this many elements take.
template <class T>
constexpr int64_t bytes_of(int64_t count) {
  return std::is_same_v<T, int4b_t> ? count / 2 : count * int64_t{sizeof(T)};
}

template <class T>
uint64_t bits_of(const T& value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value < sizeof bits ? sizeof value : sizeof bits);
  return bits;
}

// A parameter that takes no part in deduction, so that any number converts to it.
template <class T>
using Same = std::enable_if_t<true, T>;

// The empty packs rank these below any function of the same name that an operator declares or includes.
namespace builtins {

template <class A, class B, class... None>
constexpr std::common_type_t<A, B> min(A a, B b, None...) {
  return b < a ? b : a;
}

template <class A, class B, class... None>
constexpr std::common_type_t<A, B> max(A a, B b, None...) {
  return a < b ? b : a;
}

template <class T, class... None>
constexpr T abs(T value, None...) {
  return value < T(0) ? T(-value) : value == T(0) ? T(0) : value;
}

template <class T, class... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
std::conditional_t<std::is_integral_v<T>, float, T> sqrt(T value, None...) {
  return __builtin_sqrt(static_cast<double>(value));
}

}  // namespace builtins
}  // namespace ulplab::device

using namespace ulplab::device::builtins;
