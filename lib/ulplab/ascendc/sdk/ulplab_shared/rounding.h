// Integer rounding, which both sides of an operator take from the vendor's operator libraries.
#pragma once

namespace Ops::Base {

// A divisor of zero leaves the value as it is.
template <class T, class U>
constexpr T FloorDiv(T value, U divisor) {
  return divisor == 0 ? value : value / divisor;
}
template <class T, class U>
constexpr T CeilDiv(T value, U divisor) {
  return divisor == 0 ? value : value / divisor + (value % divisor != 0 && (value < 0) == (divisor < 0));
}
template <class T, class U>
constexpr T FloorAlign(T value, U alignment) {
  return FloorDiv(value, alignment) * alignment;
}
template <class T, class U>
constexpr T CeilAlign(T value, U alignment) {
  return CeilDiv(value, alignment) * alignment;
}

}  // namespace Ops::Base
