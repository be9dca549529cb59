// The structs that the host's tiling functions fill in for the library. ulplab reads only the shapes.
#pragma once

#include <cstdint>

// clang-format off
#define ULPLAB_SOFTMAX_FIELDS(U, F) \
  U(srcM) U(srcK) U(srcSize) U(outMaxM) U(outMaxK) U(outMaxSize) U(splitM) U(splitK) U(splitSize) U(reduceM) \
  U(reduceK) U(reduceSize) U(rangeM) U(tailM) U(tailSplitSize) U(tailReduceSize)
#define ULPLAB_NORM_SCRATCH_FIELDS(U) \
  U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) \
  U(inputRoundSize) U(inputTailSize) U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) U(meanVarTailPos)
#define ULPLAB_LAYERNORM_FIELDS(U, F) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) U(numberOfTmpBuf) \
  U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) U(varianceTmpTensorSize) \
  ULPLAB_NORM_SCRATCH_FIELDS(U) U(bshCurLength) U(bsCurLength) F(lastDimValueBack)
#define ULPLAB_SEPARATE_FIELDS(U, F) \
  U(aLength) U(rLength) U(halfAddRepeatTimes) U(rHeadLength) F(k2Rec) F(k2RRec) U(inputXSize) U(meanVarSize) \
  U(numberOfTmpBuf) U(varianceTmpTensorPos) U(varianceTmpTensorSize) ULPLAB_NORM_SCRATCH_FIELDS(U) \
  U(arCurLength) U(aCurLength) F(rValueBack)
#define ULPLAB_RMSNORM_FIELDS(U, F) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) F(reciprocalOfHLength) U(mainBshLength) U(mainBsLength) \
  U(mainBsLengthAlign) U(loopRound) U(inputTailPos) U(tailBshLength) U(tailBsLength)
// clang-format on

#define ULPLAB_FIELD(Type, name)                \
  Type name = 0;                                \
  void set_##name(Type value) { name = value; } \
  Type get_##name() const { return name; }
#define ULPLAB_COUNT_FIELD(name) ULPLAB_FIELD(uint32_t, name)
#define ULPLAB_FLOAT_FIELD(name) ULPLAB_FIELD(float, name)
#define ULPLAB_VISIT(name) visit(#name, &name);

#define ULPLAB_TILING(Name, FIELDS)                   \
  struct Name {                                       \
    static constexpr const char* ulplab_name = #Name; \
    FIELDS(ULPLAB_COUNT_FIELD, ULPLAB_FLOAT_FIELD)    \
    template <class Visit>                            \
    void ulplab_fields(Visit visit) const {           \
      FIELDS(ULPLAB_VISIT, ULPLAB_VISIT)              \
    }                                                 \
  };                                                  \
  namespace AscendC::tiling {                         \
  using ::Name;                                       \
  }                                                   \
  namespace optiling {                                \
  using ::Name;                                       \
  }

ULPLAB_TILING(SoftMaxTiling, ULPLAB_SOFTMAX_FIELDS)
ULPLAB_TILING(LogSoftMaxTiling, ULPLAB_SOFTMAX_FIELDS)
ULPLAB_TILING(LayerNormTiling, ULPLAB_LAYERNORM_FIELDS)
ULPLAB_TILING(LayerNormSeparateTiling, ULPLAB_SEPARATE_FIELDS)
ULPLAB_TILING(RmsNormTiling, ULPLAB_RMSNORM_FIELDS)

#undef ULPLAB_TILING
#undef ULPLAB_VISIT
#undef ULPLAB_FLOAT_FIELD
#undef ULPLAB_COUNT_FIELD
#undef ULPLAB_FIELD
