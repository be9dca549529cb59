// The tiling functions of the library's calls over rows, and the scratch space that those take. The simulated
// calls read only the shapes, so how a tiling splits its rows is worked out for the host's own use.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "ulplab_host/scratch.h"

namespace ulplab_host {

struct Rows {
  explicit Rows(const ge::Shape& shape)
      : length(shape.GetDim(shape.GetDimNum() - 1)), count(length > 0 ? shape.GetShapeSize() / length : 0) {}

  // A row in float, a block for its total, and one repeat.
  uint32_t softmax_bytes(uint32_t type_size) const { return (32 / type_size + length + 64) * 4; }
  // The rows of `each` bytes that fit, and at least one.
  uint32_t within(uint32_t bytes, uint32_t each) const {
    return std::max(1U, std::min(count, bytes / std::max(each, 1U)));
  }

  uint32_t length;
  uint32_t count;
};

inline uint32_t whole_blocks(uint32_t bytes) { return (bytes + 31) / 32 * 32; }

template <class Tiling>
void tile_softmax(const ge::Shape& shape, uint32_t type_size, uint32_t bytes, Tiling& tiling) {
  const Rows rows(shape);
  tiling.srcM = tiling.outMaxM = rows.count;
  tiling.srcK = tiling.splitK = rows.length;
  tiling.outMaxK = tiling.reduceK = 32 / type_size;
  tiling.splitM = tiling.reduceM = rows.within(bytes, rows.softmax_bytes(type_size));
  tiling.rangeM = rows.count / tiling.splitM;
  tiling.tailM = rows.count % tiling.splitM;
  tiling.srcSize = rows.count * rows.length;
  tiling.outMaxSize = rows.count * tiling.outMaxK;
  tiling.splitSize = tiling.splitM * rows.length;
  tiling.reduceSize = tiling.splitM * tiling.reduceK;
  tiling.tailSplitSize = tiling.tailM * rows.length;
  tiling.tailReduceSize = tiling.tailM * tiling.reduceK;
}

}  // namespace ulplab_host

namespace AscendC {

// What follows the first element size only chooses among forms that ulplab gives the same space.
#define ULPLAB_SOFTMAX_SIZES(Name)                                                            \
  template <class... Rest>                                                                    \
  uint32_t Get##Name##MinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, Rest...) { \
    return ulplab_host::Rows(srcShape).softmax_bytes(dataTypeSize);                           \
  }                                                                                           \
  template <class... Rest>                                                                    \
  uint32_t Get##Name##MaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, Rest...) { \
    return ulplab_host::Rows(srcShape).count * Get##Name##MinTmpSize(srcShape, dataTypeSize); \
  }
ULPLAB_SOFTMAX_SIZES(SoftMax)
ULPLAB_SOFTMAX_SIZES(LogSoftMax)
ULPLAB_SOFTMAX_SIZES(SoftMaxGrad)
ULPLAB_SOFTMAX_SIZES(SoftMaxFlashV2)
#undef ULPLAB_SOFTMAX_SIZES

inline constexpr auto SoftMaxTilingFunc = ulplab_host::tile_softmax<SoftMaxTiling>;
inline constexpr auto LogSoftMaxTilingFunc = ulplab_host::tile_softmax<LogSoftMaxTiling>;
inline void SoftMaxGradTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                  uint32_t localWorkSpaceSize, SoftMaxTiling& tiling,
                                  bool /*isFront*/ = false) {
  SoftMaxTilingFunc(srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}
inline void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t, uint32_t dataTypeSize2,
                                     uint32_t localWorkSpaceSize, SoftMaxTiling& tiling, bool /*isUpdate*/,
                                     bool = false, bool = false) {
  SoftMaxTilingFunc(srcShape, dataTypeSize2, localWorkSpaceSize, tiling);
}
inline bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t /*dataTypeSize*/ = 2) {
  return tiling.splitM % 8 == 0 && tiling.tailM == 0 && tiling.splitK % 64 == 0 && tiling.splitK < 2048;
}

// The shape is B, S, H and the H before padding. The space is three copies of the rows in float, and their
// means and variances.
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/,
                                      bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
  const uint32_t rows = srcShape.GetDim(0) * srcShape.GetDim(1);
  const uint32_t row = ulplab_host::whole_blocks(4 * srcShape.GetDim(2));
  minValue = 3 * row + 2 * ulplab_host::whole_blocks(4 * rows);
  maxValue = minValue + 3 * row * (rows - 1);
}
inline void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                     uint32_t /*typeSize*/, bool /*isReuseSource*/, LayerNormTiling& tiling) {
  tiling.bLength = srcShape.GetDim(0);
  tiling.sLength = srcShape.GetDim(1);
  tiling.hLength = srcShape.GetDim(2);
  tiling.originalHLength = srcShape.GetDim(srcShape.GetDimNum() > 3 ? 3 : 2);
  tiling.meanVarSize = tiling.bLength * tiling.sLength;
  tiling.inputXSize = tiling.meanVarSize * tiling.hLength;
  tiling.tmpBufSize = stackBufferSize / 4;
  tiling.lastDimValueBack = 1.0f / tiling.originalHLength;
}
inline void GetLayerNormNDTillingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool isReuseSource, LayerNormTiling& tiling) {
  GetLayerNormNDTilingInfo(srcShape, stackBufferSize, typeSize, isReuseSource, tiling);
}

// The form that gives the reciprocal deviation takes the shape A, R.
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource,
                                      bool /*isComputeRstd*/, bool /*isOnlyOutput*/, uint32_t& maxValue,
                                      uint32_t& minValue) {
  GetLayerNormMaxMinTmpSize(ge::Shape({1, srcShape.GetDim(0), srcShape.GetDim(1)}), typeSize, isReuseSource,
                            maxValue, minValue);
}
inline void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                     uint32_t /*typeSize*/, bool /*isReuseSource*/, bool /*isComputeRstd*/,
                                     LayerNormSeparateTiling& tiling) {
  tiling.aLength = tiling.meanVarSize = srcShape.GetDim(0);
  tiling.rLength = srcShape.GetDim(1);
  tiling.inputXSize = tiling.aLength * tiling.rLength;
  tiling.tmpBufSize = stackBufferSize / 4;
  tiling.rValueBack = 1.0f / tiling.rLength;
}

// The three calls of Welford's method each work in a few copies of one row in float.
inline void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/,
                                            bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
  maxValue = minValue = 3 * ulplab_host::whole_blocks(4 * ulplab_host::Rows(srcShape).length);
}
inline void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeT, uint32_t,
                                          bool isReuseSource, bool /*isInplace*/, uint32_t& maxValue,
                                          uint32_t& minValue) {
  GetWelfordFinalizeMaxMinTmpSize(srcShape, typeSizeT, isReuseSource, maxValue, minValue);
}
inline void GetNormalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t, uint32_t typeSizeT,
                                      bool isReuseSource, bool, bool, uint32_t& maxValue,
                                      uint32_t& minValue) {
  GetWelfordFinalizeMaxMinTmpSize(srcShape, typeSizeT, isReuseSource, maxValue, minValue);
}

// The space is the squares, a copy in float of 16-bit rows, and the totals.
inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                    uint32_t& minValue, bool /*isBasicBlock*/ = false) {
  const ulplab_host::Rows rows(srcShape);
  const uint32_t row = (typeSize == 4 ? 4 : 8) * rows.length;
  minValue = row + 32;
  maxValue = row * rows.count + ulplab_host::whole_blocks(4 * rows.count);
  return true;
}
inline bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                 uint32_t stackBufferByteSize, uint32_t typeSize, RmsNormTiling& tiling,
                                 bool /*isBasicBlock*/ = false) {
  uint32_t most = 0;
  uint32_t least = 0;
  GetRmsNormMaxMinTmpSize(srcShape, typeSize, most, least);
  tiling.bLength = srcShape.GetDim(0);
  tiling.sLength = srcShape.GetDim(1);
  tiling.hLength = srcShape.GetDim(2);
  tiling.originalHLength = originSrcShape.GetDim(2);
  tiling.reciprocalOfHLength = 1.0f / tiling.originalHLength;
  return stackBufferByteSize >= least;
}

// A sum keeps one partial sum for each repeat of a row.
inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxSize,
                                uint32_t& minSize) {
  maxSize = minSize = ulplab_host::whole_blocks((n * typeSize + 255) / 256 * typeSize);
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool isReuseSource,
                                 uint32_t& maxSize, uint32_t& minSize) {
  GetSumMaxMinTmpSize(n, accTypeSize, isReuseSource, maxSize, minSize);
  if (accTypeSize != srcTypeSize) maxSize = minSize += ulplab_host::whole_blocks(n * accTypeSize);
}

// A reduction by pattern works in a copy of its source, unless it may reuse that.
enum class ReducePattern : uint32_t { AR, RA };
inline void GetReduceSumMaxMinTmpSize(const ge::Shape& srcShape, ge::DataType dataType, ReducePattern,
                                      bool /*isSrcInnerPad*/, bool isReuseSource, uint32_t& maxValue,
                                      uint32_t& minValue) {
  const ulplab_host::Rows rows(srcShape);
  maxValue = minValue =
      isReuseSource ? 0
                    : rows.count * ulplab_host::whole_blocks(rows.length * ge::GetSizeByDataType(dataType));
}
inline constexpr auto GetReduceMeanMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto GetReduceMaxMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto GetReduceMinMaxMinTmpSize = GetReduceSumMaxMinTmpSize;

}  // namespace AscendC
