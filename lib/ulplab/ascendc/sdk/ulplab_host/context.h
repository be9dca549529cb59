// What the functions of an operator's host side are called with.
#pragma once

#include "ulplab_host/platform.h"

namespace ulplab_host {

constexpr size_t kMostPorts = 256;
constexpr size_t kMostWorkspaces = 16;
constexpr size_t kTilingCapacity = 1 << 20;

// An attribute as ulplab passes it, already checked. The items of a list have commas between them.
struct Argument {
  const char* type;  // empty where it has no value
  const char* text;
};

// The one call that this process makes.
struct Call {
  gert::Tensor* inputs[kMostPorts];  // null for one that is left out
  gert::Tensor* outputs[kMostPorts];
  Argument attributes[kMostPorts];
  size_t attribute_count;
  const char* name;
  void* compile_info;
  uint32_t blocks;
  uint64_t key;
  bool needs_atomic;
  size_t workspaces[kMostWorkspaces];
  size_t tiling_bytes;
  alignas(64) unsigned char tiling[kTilingCapacity];
};

inline Call call;

inline gert::Tensor* declared(gert::Tensor* const* ports, size_t i) {
  return i < kMostPorts ? ports[i] : nullptr;
}

// Counting only those that are there.
inline gert::Tensor* present(gert::Tensor* const* ports, size_t i) {
  for (size_t port = 0; port < kMostPorts; ++port) {
    if (ports[port] != nullptr && i-- == 0) return ports[port];
  }
  return nullptr;
}

inline size_t count_present(gert::Tensor* const* ports) {
  size_t count = 0;
  while (present(ports, count) != nullptr) ++count;
  return count;
}

template <class T>
T next_number(const char*& text) {
  char* end = nullptr;
  const T value = std::is_floating_point_v<T> ? T(std::strtof(text, &end)) : T(std::strtoll(text, &end, 10));
  text = *end == '\0' ? end : end + 1;
  return value;
}

}  // namespace ulplab_host

namespace gert {

class ContinuousVector {
 public:
  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return size_; }
  const void* GetData() const { return data_; }

  template <class T>
  void ulplab_read(const char* text) {
    T* items = new T[std::strlen(text) + 1]();
    while (*text != '\0') items[size_++] = ulplab_host::next_number<T>(text);
    data_ = items;
  }

 private:
  size_t size_ = 0;
  const void* data_ = nullptr;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

class RuntimeAttrs {
 public:
  size_t GetAttrNum() const { return ulplab_host::call.attribute_count; }

  template <class T>
  const T* GetAttrPointer(size_t i) const {
    if (i >= GetAttrNum()) return nullptr;
    auto [type, text] = ulplab_host::call.attributes[i];
    if (*type == '\0') {
      ulplab_host::tell("unset", std::to_string(i));
      std::_Exit(0);
    }
    if constexpr (std::is_base_of_v<ContinuousVector, T>) {
      T* list = new T;
      if (std::strcmp(type, "list_float") == 0) {
        list->template ulplab_read<float>(text);
      } else if (std::strcmp(type, "list_bool") == 0) {
        list->template ulplab_read<bool>(text);
      } else {
        list->template ulplab_read<int64_t>(text);
      }
      return list;
    } else if constexpr (std::is_same_v<std::remove_cv_t<T>, char>) {
      return text;
    } else {
      static_assert(std::is_scalar_v<T>, "GetAttrPointer gives a list only as a gert::ContinuousVector");
      return new T(ulplab_host::next_number<T>(text));
    }
  }

  const int64_t* GetInt(size_t i) const { return GetAttrPointer<int64_t>(i); }
  const float* GetFloat(size_t i) const { return GetAttrPointer<float>(i); }
  const bool* GetBool(size_t i) const { return GetAttrPointer<bool>(i); }
  const char* GetStr(size_t i) const { return GetAttrPointer<char>(i); }
  auto GetListInt(size_t i) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(i); }
  auto GetListFloat(size_t i) const { return GetAttrPointer<TypedContinuousVector<float>>(i); }
};

class TilingData {
 public:
  void* GetData() const { return ulplab_host::call.tiling; }
  size_t GetCapacity() const { return ulplab_host::kTilingCapacity; }
  size_t GetDataSize() const { return ulplab_host::call.tiling_bytes; }
  void SetDataSize(size_t bytes) { ulplab_host::call.tiling_bytes = bytes; }

  template <class T>
  ge::graphStatus Append(const T* items, size_t count) {
    const size_t used = GetDataSize();
    if (memcpy_s(ulplab_host::call.tiling + used, GetCapacity() - used, items, count * sizeof(T)) != EOK)
      return ge::GRAPH_FAILED;
    SetDataSize(used + count * sizeof(T));
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& item) {
    return Append(&item, 1);
  }
};

// The four ways to ask for something of an input. No input is a list of tensors.
#define ULPLAB_OF_INPUT(Result, What, from)                                                                 \
  Result GetInput##What(size_t i) const { return from(ulplab_host::present(ulplab_host::call.inputs, i)); } \
  Result GetOptionalInput##What(size_t i) const {                                                           \
    return from(ulplab_host::declared(ulplab_host::call.inputs, i));                                        \
  }                                                                                                         \
  Result GetRequiredInput##What(size_t i) const { return GetOptionalInput##What(i); }                       \
  Result GetDynamicInput##What(size_t i, size_t item) const {                                               \
    return GetOptionalInput##What(item == 0 ? i : SIZE_MAX);                                                \
  }

class ExtendedKernelContext {
 public:
  ULPLAB_OF_INPUT(const CompileTimeTensorDesc*, Desc, )
  ULPLAB_OF_INPUT(const Tensor*, Tensor, )
  const CompileTimeTensorDesc* GetOutputDesc(size_t i) const { return output(i); }
  size_t GetComputeNodeInputNum() const { return ulplab_host::count_present(ulplab_host::call.inputs); }
  size_t GetComputeNodeOutputNum() const { return ulplab_host::count_present(ulplab_host::call.outputs); }
  const char* GetNodeName() const { return ulplab_host::call.name; }
  const char* GetNodeType() const { return ulplab_host::call.name; }
  const RuntimeAttrs* GetAttrs() const { return &attributes_; }
  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }

  const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
  size_t GetInputsNum() const { return GetComputeNodeInputNum(); }
  size_t GetOutputsNum() const { return GetComputeNodeOutputNum(); }

 protected:
  static Tensor* output(size_t i) { return ulplab_host::present(ulplab_host::call.outputs, i); }
  static StorageShape* storage_of(Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }
  static Shape* shape_of(Tensor* tensor) { return tensor ? &tensor->GetShape().MutableShape() : nullptr; }
  static ge::DataType type_of(Tensor* tensor) { return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED; }

 private:
  RuntimeAttrs attributes_;
  mutable fe::PlatFormInfos platform_;
};

class TilingContext : public ExtendedKernelContext {
 public:
  ULPLAB_OF_INPUT(const StorageShape*, Shape, storage_of)
  const StorageShape* GetOutputShape(size_t i) const { return storage_of(output(i)); }

  template <class T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(ulplab_host::call.compile_info);
  }

  TilingData* GetRawTilingData() { return &raw_; }
  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > raw_.GetCapacity()) return nullptr;
    raw_.SetDataSize(sizeof(T));
    return static_cast<T*>(raw_.GetData());
  }

  size_t* GetWorkspaceSizes(size_t count) {
    if (count > ulplab_host::kMostWorkspaces) return nullptr;
    workspaces_ = count;
    return ulplab_host::call.workspaces;
  }
  size_t GetWorkspaceNum() const { return workspaces_; }

  uint32_t GetBlockDim() const { return ulplab_host::call.blocks; }
  ge::graphStatus SetBlockDim(uint32_t blocks) {
    ulplab_host::call.blocks = blocks;
    return ge::GRAPH_SUCCESS;
  }
  uint32_t GetSimdNumBlocks() const { return GetBlockDim(); }
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }

  uint64_t GetTilingKey() const { return ulplab_host::call.key; }
  ge::graphStatus SetTilingKey(uint64_t key) {
    ulplab_host::call.key = key;
    return ge::GRAPH_SUCCESS;
  }

  ge::graphStatus SetNeedAtomic(bool needs) {
    ulplab_host::call.needs_atomic = needs;
    return ge::GRAPH_SUCCESS;
  }

  // These steer the runtime's scheduling, which is not modelled.
  int32_t GetDeterministic() const { return 0; }
  int32_t GetDeterministicLevel() const { return 0; }
  ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetTilingCond(int32_t) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetLocalMemorySize(uint32_t) { return ge::GRAPH_SUCCESS; }

 private:
  TilingData raw_;
  size_t workspaces_ = 0;
};

struct TilingParseContext : ExtendedKernelContext {
  template <class T>
  T* GetCompiledInfo() {
    return static_cast<T*>(ulplab_host::call.compile_info);
  }
  const char* GetCompiledJson() const { return "{}"; }
};

struct InferShapeContext : ExtendedKernelContext {
  ULPLAB_OF_INPUT(const Shape*, Shape, shape_of)
  Shape* GetOutputShape(size_t i) { return shape_of(output(i)); }
};

// The definition gives the types, and no shape is a range, so functions that take these are only compiled.

struct InferDataTypeContext : ExtendedKernelContext {
  ULPLAB_OF_INPUT(ge::DataType, DataType, type_of)
  ge::DataType GetOutputDataType(size_t i) const { return type_of(output(i)); }
  ge::graphStatus SetOutputDataType(size_t i, ge::DataType type) {
    if (output(i) != nullptr) output(i)->SetDataType(type);
    return output(i) != nullptr ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
  }
};

template <class T>
class Range {
 public:
  T* GetMin() const { return min_; }
  T* GetMax() const { return max_; }
  void SetMin(const T* min) { min_ = const_cast<T*>(min); }
  void SetMax(const T* max) { max_ = const_cast<T*>(max); }

 private:
  T* min_ = nullptr;
  T* max_ = nullptr;
};

struct InferShapeRangeContext : ExtendedKernelContext {
  ULPLAB_OF_INPUT(const Range<Shape>*, ShapeRange, range_of)
  Range<Shape>* GetOutputShapeRange(size_t i) { return range_of(output(i)); }

 private:
  static Range<Shape>* range_of(Tensor*) { return nullptr; }
};

#undef ULPLAB_OF_INPUT

}  // namespace gert
