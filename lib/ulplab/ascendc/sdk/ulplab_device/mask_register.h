// Compare and Select through the 128-bit mask register.
#pragma once

#include "vector.h"

namespace AscendC {

// One repeat.
template <class T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode, const dev_::Mask& mask,
             const BinaryRepeatParams& p, dev_::Site site = {}) {
  dev_::core().compare_to_register({"Compare", site}, {dev_::Opcode::compare,
                                                       int(cmpMode),
                                                       {},
                                                       ULPLAB_STRIDED(src0),
                                                       ULPLAB_STRIDED(src1),
                                                       dev_::repeated(isSetMask, mask, 1)});
}

template <class T>
void GetCmpMask(const LocalTensor<T>& dst, dev_::Site site = {}) {
  dev_::core().store_register({"GetCmpMask", site}, dst.at());
}

template <class T>
void SetCmpMask(const LocalTensor<T>& src, dev_::Site site = {}) {
  dev_::core().load_register({"SetCmpMask", site}, src.at());
}

// The register holds the bits, or with VSEL_TENSOR_TENSOR_MODE, their address.
template <class T, SELMODE selMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            uint8_t repeatTime, const BinaryRepeatParams& p, dev_::Site site = {}) {
  dev_::core().select_by_register(
      {"Select", site},
      {dev_::Opcode::select, int(selMode), ULPLAB_STRIDED(dst), ULPLAB_STRIDED(src0), ULPLAB_STRIDED(src1),
       dev_::repeated(false, 0, repeatTime)},
      {});
}

// The register holds the scalar.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            uint8_t repeatTime, const BinaryRepeatParams& p, dev_::Site site = {}) {
  dev_::core().select_by_register(
      {"Select", site},
      {dev_::Opcode::select, int(dev_::SelectMode::scalar), ULPLAB_STRIDED(dst), ULPLAB_STRIDED(src0),
       dev_::scalar(T()), dev_::repeated(false, 0, repeatTime)},
      selMask.at());
}

}  // namespace AscendC
