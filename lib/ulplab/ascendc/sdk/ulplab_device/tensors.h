// LocalTensor and GlobalTensor.
#pragma once

#include "system.h"

namespace AscendC {

enum class TPosition : int32_t {
  // clang-format off
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX,
  // clang-format on
};
using QuePosition = TPosition;
using TTagType = int32_t;

template <class T>
using PrimT = T;

template <class T>
class LocalTensor;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };

// Only the SoftMax family reads a tensor's shape, and takes it as rows.
struct ShapeInfo {
  ShapeInfo() {}
  ShapeInfo(uint8_t axes, const uint32_t* sizes, DataFormat format = DataFormat::ND)
      : ShapeInfo(axes, sizes, axes, sizes, format) {}
  ShapeInfo(uint8_t axes, const uint32_t* sizes, uint8_t originalAxes, const uint32_t* original, DataFormat)
      : shapeDim(axes), originalShapeDim(originalAxes) {
    for (int i = 0; i < 8; ++i) {
      shape[i] = i < axes ? sizes[i] : 0;
      originalShape[i] = i < originalAxes ? original[i] : 0;
    }
  }

  // ulplab's own: the elements from one row to the next, those that count, and the rows.
  uint32_t pitch() const { return shapeDim > 0 ? shape[shapeDim - 1] : 0; }
  uint32_t length() const { return originalShapeDim > 0 ? originalShape[originalShapeDim - 1] : pitch(); }
  uint32_t rows() const {
    uint32_t count = 1;
    for (int i = 0; i + 1 < shapeDim; ++i) count *= shape[i];
    return shapeDim > 0 ? count : 0;
  }

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[8] = {};
  uint32_t originalShape[8] = {};
};

}  // namespace AscendC

namespace ulplab::device {

constexpr Space space_of(AscendC::TPosition position) {
  using At = AscendC::TPosition;
  return position == At::A1 || position == At::B1 || position == At::C1 || position == At::TSCM ? Space::l1
         : position == At::A2                                                                   ? Space::l0a
         : position == At::B2                                                                   ? Space::l0b
         : position == At::C2                                                                   ? Space::bias
         : position == At::CO1                                                                  ? Space::l0c
                               : Space::buffer;
}

// An operator such as + has no default arguments, so its operand carries the place of the call.
template <class T>
struct Located {
  template <class U, class = std::enable_if_t<std::is_convertible_v<const U&, T>>>
  Located(const U& given, Site place = {}) : value(given), site(place) {}

  T value;
  Site site;
};

// `a + b`, until it is assigned.
struct Pending {
  Call call;
  Vector vector;
};

}  // namespace ulplab::device

namespace AscendC {

template <class T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() {}
  LocalTensor(TPosition position, uint32_t address, uint32_t count)
      : at_{address, address, address + dev_::bytes_of<T>(count), -1, dev_::space_of(position)},
        bytes_(dev_::bytes_of<T>(count)),
        position_(position) {}
  LocalTensor(const dev_::Local& at, int64_t bytes, TPosition position)
      : at_(at), bytes_(bytes), position_(position) {}

  T GetValue(uint32_t index, dev_::Site site = {}) const {
    T value{};
    dev_::core().get_local({"GetValue", site}, moved(index), dev_::element_of<T>(), &value);
    return value;
  }

  template <class Number = T>
  void SetValue(uint32_t index, Number number, dev_::Site site = {}) const {
    const T value = static_cast<T>(number);
    dev_::core().set_local({"SetValue", site}, moved(index), dev_::element_of<T>(), &value);
  }

  T& operator()(uint32_t index, dev_::Site site = {}) const {
    return *static_cast<T*>(dev_::core().expose({"operator()", site}, moved(index), sizeof(T)));
  }

  LocalTensor operator[](uint32_t index) const {
    const int64_t left = bytes_ - dev_::bytes_of<T>(index);
    return {moved(index), left > 0 ? left : 0, position_};
  }

  template <class U>
  LocalTensor<U> ReinterpretCast() const {
    return {at_, bytes_, position_};
  }

  T* GetPhyAddr(uint32_t index = 0, dev_::Site site = {}) const {
    // Loads and stores of registers are followed, and other uses of a pointer are not.
    dev_::registers.has_loaded = false;
    const dev_::Call call{"GetPhyAddr", site};
    const int64_t bytes = at_.end - at_.offset;
    return static_cast<T*>(dev_::has_register_code ? dev_::core().pointer_to(call, at_, bytes)
                                                   : dev_::core().expose(call, at_, bytes)) +
           index;
  }

  uint32_t GetSize() const { return bytes_ * 2 / dev_::bytes_of<T>(2); }
  uint32_t GetLength() const { return bytes_; }
  void SetSize(uint32_t count) { bytes_ = dev_::bytes_of<T>(count); }
  void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
  const ShapeInfo& GetShapeInfo() const { return shape_; }
  void SetBufferLen(uint32_t bytes) { bytes_ = bytes; }
  int32_t GetPosition() const { return static_cast<int32_t>(position_); }

  template <class U>
  void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t index) {
    *this = source[index].template ReinterpretCast<T>();
  }

  template <class... Arguments>
  void Print(Arguments...) const {}

  dev_::Operand operand(uint32_t block_stride = 1, uint32_t repeat_stride = 8) const {
    return {at_, dev_::element_of<T>(), block_stride, repeat_stride};
  }
  const dev_::Local& at() const { return at_; }

  // The operator form works on the whole tensor: the sources of a comparison, and otherwise the destination.
  void operator=(dev_::Pending pending) const {
    pending.vector.dst = operand();
    if (pending.vector.opcode == dev_::Opcode::compare)
      return dev_::core().compare(pending.call, pending.vector);
    pending.vector.extent.count = GetSize();
    dev_::core().compute(pending.call, pending.vector);
  }

#define ULPLAB_OPERATOR(op, name, opcode, mode)                                                          \
  dev_::Pending operator op(const dev_::Located<LocalTensor>& other) const {                             \
    return {{name, other.site},                                                                          \
            {dev_::Opcode::opcode, int(mode), {}, operand(), other.value.operand(), {GetSize(), true}}}; \
  }
  ULPLAB_OPERATOR(+, "Add", add, 0)
  ULPLAB_OPERATOR(-, "Sub", sub, 0)
  ULPLAB_OPERATOR(*, "Mul", mul, 0)
  ULPLAB_OPERATOR(/, "Div", div, 0)
  ULPLAB_OPERATOR(&, "And", bit_and, 0)
  ULPLAB_OPERATOR(|, "Or", bit_or, 0)
  ULPLAB_OPERATOR(<, "Compare", compare, dev_::Comparison::lt)
  ULPLAB_OPERATOR(>, "Compare", compare, dev_::Comparison::gt)
  ULPLAB_OPERATOR(==, "Compare", compare, dev_::Comparison::eq)
  ULPLAB_OPERATOR(<=, "Compare", compare, dev_::Comparison::le)
  ULPLAB_OPERATOR(>=, "Compare", compare, dev_::Comparison::ge)
  ULPLAB_OPERATOR(!=, "Compare", compare, dev_::Comparison::ne)
#undef ULPLAB_OPERATOR

 private:
  dev_::Local moved(uint32_t index) const { return at_ + dev_::bytes_of<T>(index); }

  dev_::Local at_;
  int64_t bytes_ = 0;
  TPosition position_ = TPosition::VECCALC;
  ShapeInfo shape_;
};

template <class T>
class GlobalTensor {
 public:
  using PrimType = T;

  GlobalTensor() {}

  void SetGlobalBuffer(const T* address, uint64_t count = 0) {
    address_ = const_cast<T*>(address);
    count_ = count;
    dev_::core().declare_global(address, dev_::element_of<T>(), dev_::bytes_of<T>(count));
  }

  T GetValue(uint64_t index, dev_::Site site = {}) const {
    std::remove_cv_t<T> value{};
    dev_::core().get_global({"GetValue", site}, GetPhyAddr(index), dev_::element_of<T>(), &value);
    return value;
  }

  void SetValue(uint64_t index, T value, dev_::Site site = {}) const {
    dev_::core().set_global({"SetValue", site}, GetPhyAddr(index), dev_::element_of<T>(), &value);
  }

  T& operator()(uint64_t index) const { return *GetPhyAddr(index); }

  GlobalTensor operator[](uint64_t index) const {
    GlobalTensor rest;
    rest.address_ = GetPhyAddr(index);
    rest.count_ = count_ > index ? count_ - index : 0;
    return rest;
  }

  template <class U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> other;
    other.SetGlobalBuffer(reinterpret_cast<U*>(address_), count_ * sizeof(T) / sizeof(U));
    return other;
  }

  // A tensor that was never set stays null, which the core reports.
  T* GetPhyAddr(uint64_t index = 0) const {
    return address_ == nullptr
               ? nullptr
               : reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address_) + dev_::bytes_of<T>(index));
  }

  uint64_t GetSize() const { return count_; }
  void SetShapeInfo(const ShapeInfo&) {}

  template <CacheRwMode rwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode) {}

 private:
  T* address_ = nullptr;
  uint64_t count_ = 0;
};

// The form for chips with no synchronisation in hardware.
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>&, int32_t = 0, dev_::Site site = {}) {
  SyncAll(site);
}

}  // namespace AscendC
