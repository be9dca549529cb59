// The vendor's math library. Each function comes with or without a count, and with or without scratch
// space, which is not touched.
#pragma once

#include "vector.h"

namespace AscendC {

// From the form that has both scratch space and a count.
#define ULPLAB_SHORTER_FORMS(Name)                                                                        \
  template <class T, bool isReuseSource = false>                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, dev_::Site site = {}) { \
    Name(dst, src, LocalTensor<uint8_t>(), count, site);                                                  \
  }                                                                                                       \
  template <class T, bool isReuseSource = false>                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp = {},   \
            dev_::Site site = {}) {                                                                       \
    Name(dst, src, tmp, src.GetSize(), site);                                                             \
  }

#define ULPLAB_LIBRARY(Name, opcode)                                                                         \
  template <class T, bool isReuseSource = false>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&,               \
            uint32_t count, dev_::Site site = {}) {                                                          \
    dev_::core().compute({#Name, site},                                                                      \
                         {dev_::Opcode::opcode, 0, dst.operand(), src.operand(), {}, dev_::counted(count)}); \
  }                                                                                                          \
  ULPLAB_SHORTER_FORMS(Name)
ULPLAB_LIBRARY(Sinh, sinh)
ULPLAB_LIBRARY(Cosh, cosh)
ULPLAB_LIBRARY(Tanh, tanh)
ULPLAB_LIBRARY(Sigmoid, sigmoid)
ULPLAB_LIBRARY(Log, ln)
ULPLAB_LIBRARY(Log2, log2)
ULPLAB_LIBRARY(Log10, log10)

// x / (1 + exp(-beta x)) in the operand's type, as the reference writes it.
template <class T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, dev_::Same<T> beta,
           dev_::Site site = {}) {
  if (count > 0 && dst.at().offset == src.at().offset)
    dev_::core().stop({"Swish or Silu", site}, "cannot work in place; give it another destination");
  Muls(dst, src, -static_cast<float>(beta), count, site);
  Exp(dst, dst, count, site);
  Adds(dst, dst, 1, count, site);
  Div(dst, src, dst, count, site);
}

template <class T, bool isReuseSource = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, dev_::Site site = {}) {
  Swish(dst, src, count, 1, site);
}

}  // namespace AscendC
