// The small helpers that the vendor's operator libraries share.
#pragma once

#include "ulplab_host/logging.h"

namespace Ops::Base {

// A divisor of zero leaves the value as it is.
template <class T, class U>
T FloorDiv(T value, U divisor) {
  return divisor == 0 ? value : value / divisor;
}
template <class T, class U>
T CeilDiv(T value, U divisor) {
  return divisor == 0 ? value : value / divisor + (value % divisor != 0 && (value < 0) == (divisor < 0));
}
template <class T, class U>
T FloorAlign(T value, U alignment) {
  return FloorDiv(value, alignment) * alignment;
}
template <class T, class U>
T CeilAlign(T value, U alignment) {
  return CeilDiv(value, alignment) * alignment;
}

inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetAivCoreNum(const void*) { return ulplab_host::chip.vector_cores; }
inline uint32_t GetUbSize(const void*) { return ulplab_host::chip.buffer_bytes; }

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape one{1};
  return shape.IsScalar() ? one : shape;
}

inline bool IsRegbaseSocVersion(const void*) { return ulplab_host::chip.architecture == NpuArch::DAV_3510; }

}  // namespace Ops::Base

#define ULPLAB_LIBRARY(Name)       \
  namespace Ops::Name::OpTiling {  \
  using Base::EnsureNotScalar;     \
  using Base::IsRegbaseSocVersion; \
  }
ULPLAB_LIBRARY(Math)
ULPLAB_LIBRARY(NN)
ULPLAB_LIBRARY(Cv)
ULPLAB_LIBRARY(Transformer)
#undef ULPLAB_LIBRARY
