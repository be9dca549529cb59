// The small helpers that the vendor's operator libraries share.
#pragma once

#include "ulplab_host/logging.h"
#include "ulplab_shared/rounding.h"

#define OPBASE_API

namespace Ops::Base {

template <class T>
bool IsFloatEqual(T a, T b) {
  return std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetAivCoreNum(const void*) { return ulplab_host::chip.vector_cores; }
inline uint32_t GetAicCoreNum(const void*) { return ulplab_host::chip.cube_cores; }
inline uint32_t GetCacheLineSize(const void*) { return 256; }
inline uint32_t GetSectorCacheLineSize(const void*) { return 128; }
inline uint32_t GetWorkspaceSize(const void*) {
  return platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize();
}
inline uint32_t GetUbSize(const void*) { return ulplab_host::chip.buffer_bytes; }

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape one{1};
  return shape.IsScalar() ? one : shape;
}

// Every shape that ulplab gives is known.
inline bool IsUnknownRank(const gert::Shape&) { return false; }
inline bool IsUnknownShape(const gert::Shape&) { return false; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownShape(int64_t, gert::Shape& shape) { shape = {ge::UNKNOWN_DIM}; }

template <class T, class U>
bool CheckAxisBounds(T rank, U axis) {
  return int64_t(axis) >= -int64_t(rank) && int64_t(axis) < int64_t(rank);
}

inline bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result) {
  if (first->GetDimNum() < second->GetDimNum()) std::swap(first, second);
  gert::Shape both = *first;
  for (size_t i = 0, at = both.GetDimNum() - second->GetDimNum(); at < both.GetDimNum(); ++i, ++at) {
    if (both[at] == 1) both[at] = (*second)[i];
    if ((*second)[i] != 1 && (*second)[i] != both[at]) return false;
  }
  *result = both;
  return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  gert::Shape all;
  for (const gert::Shape* shape : shapes) {
    if (shape == nullptr || !BroadcastShape(&all, shape, &all)) return false;
  }
  *result = all;
  return true;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  std::vector<const gert::Shape*> shapes;
  for (size_t i = 0; i < inputs; ++i) shapes.push_back(context->GetInputShape(i));
  return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 2);
}
inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 1);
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
