// Element types, formats and shapes.
#pragma once

// Tiling functions rely on the vendor's headers to include these.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "graph/c_types.h"
#include "securec.h"

namespace ulplab_host {

struct Dtype {
  const char* name;
  int number;
  int bytes;
  const char* kernel_type;
};

#define ULPLAB_ROW(name, number, bytes, type) {#name, number, bytes, #type},
inline constexpr Dtype kDtypes[] = {ULPLAB_HOST_DTYPES(ULPLAB_ROW)};
#undef ULPLAB_ROW

inline const Dtype& dtype(int number) {
  for (const Dtype& row : kDtypes) {
    if (row.number == number) return row;
  }
  return dtype(C_DT_UNDEFINED);
}

// One record of the answer to ulplab.
void tell(const char* kind, const std::string& first, const std::string& second = "",
          const std::string& third = "");

}  // namespace ulplab_host

namespace ge {

using char_t = char;
using float32_t = float;
using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xffffffff;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NULL_PTR = 1343225857;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;

#define ULPLAB_ROW(name, number, ...) name = number,
enum DataType { ULPLAB_HOST_DTYPES(ULPLAB_ROW) };
enum Format { ULPLAB_HOST_FORMATS(ULPLAB_ROW) };
#undef ULPLAB_ROW

inline int GetSizeByDataType(DataType type) { return ulplab_host::dtype(type).bytes; }
inline int64_t GetSizeInBytes(int64_t count, DataType type) { return count * GetSizeByDataType(type); }
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }

class AscendString {
 public:
  AscendString(const char* text = "") : text_(text) {}
  const char* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }

 private:
  std::string text_;
};

struct TypeUtils {
  static bool GetDataTypeLength(DataType type, uint32_t& bytes) {
    if (GetSizeByDataType(type) > 0) bytes = GetSizeByDataType(type);
    return GetSizeByDataType(type) > 0;
  }
  static std::string DataTypeToSerialString(DataType type) { return ulplab_host::dtype(type).name; }
  static AscendString DataTypeToAscendString(DataType type) { return ulplab_host::dtype(type).name; }
  static std::string FormatToSerialString(Format format) {
    return format == FORMAT_ND ? "ND" : std::to_string(format);
  }
  static AscendString FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }
};

}  // namespace ge

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(std::initializer_list<int64_t> dims) {
    for (const int64_t dim : dims) AppendDim(dim);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }
  int64_t GetDim(size_t i) const { return i < kMaxDimNum ? dims_[i] : kInvalidDimValue; }
  void SetDim(size_t i, int64_t dim) {
    if (i >= kMaxDimNum) return;
    dims_[i] = dim;
    if (i >= rank_) rank_ = i + 1;
  }
  Shape& AppendDim(int64_t dim) {
    SetDim(rank_, dim);
    return *this;
  }
  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (size_t i = 0; i < rank_; ++i) size *= dims_[i];
    return size;
  }
  const int64_t& operator[](size_t i) const { return dims_[i]; }
  int64_t& operator[](size_t i) { return dims_[i]; }
  bool operator==(const Shape& other) const {
    return rank_ == other.rank_ && std::memcmp(dims_, other.dims_, rank_ * sizeof(int64_t)) == 0;
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

// Every tensor is dense, so its original and stored shapes are one.
class StorageShape {
 public:
  const Shape& GetShape() const { return shape_; }
  const Shape& GetOriginShape() const { return shape_; }
  const Shape& GetStorageShape() const { return shape_; }
  Shape& MutableShape() { return shape_; }
  Shape& MutableOriginShape() { return shape_; }
  Shape& MutableStorageShape() { return shape_; }
  bool operator==(const StorageShape& other) const { return shape_ == other.shape_; }
  bool operator!=(const StorageShape& other) const { return shape_ != other.shape_; }

 private:
  Shape shape_;
};

struct StorageFormat {
  ge::Format GetOriginFormat() const { return ge::FORMAT_ND; }
  ge::Format GetStorageFormat() const { return ge::FORMAT_ND; }
};

class CompileTimeTensorDesc : public StorageFormat {
 public:
  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  const StorageFormat& GetFormat() const { return *this; }

 private:
  ge::DataType type_ = ge::DT_UNDEFINED;
};

class Tensor : public CompileTimeTensorDesc {
 public:
  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetShape(); }
  const Shape& GetStorageShape() const { return shape_.GetShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }
  const void* GetAddr() const { return GetData<void>(); }
  template <class T>
  const T* GetData() const {
    ulplab_host::tell("note", "it asked for a tensor's values, which ulplab does not give to the host");
    return nullptr;
  }

 private:
  StorageShape shape_;
};

}  // namespace gert

namespace ge {

class Shape {
 public:
  Shape() = default;
  Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t i) const { return i < dims_.size() ? dims_[i] : 0; }
  graphStatus SetDim(size_t i, int64_t dim) {
    if (i < dims_.size()) dims_[i] = dim;
    return i < dims_.size() ? GRAPH_SUCCESS : GRAPH_FAILED;
  }
  std::vector<int64_t> GetDims() const { return dims_; }
  int64_t GetShapeSize() const {
    int64_t size = dims_.empty() ? 0 : 1;
    for (const int64_t dim : dims_) size *= dim;
    return size;
  }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge

// Host files say "using namespace" of these.
namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}
namespace matmul_tiling {}
namespace optiling {
using std::map;
using std::string;
using std::vector;
}
