// LayerNorm in three calls, for rows that do not fit at once. They follow the reference's formulas, and the
// order of their sums is inferred.
#pragma once

#include "norms.h"

namespace AscendC {

struct WelfordUpdateConfig {
  bool isInplace = false;
};
constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;
struct WelfordUpdateParam {
  uint32_t rnLength, abLength, abComputeLength;
  float nRec;
};

struct WelfordFinalizeConfig {
  bool isCorrection = false;
};
constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG;
struct WelfordFinalizePara {
  uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
  float abRec, rRec, rRecWithCorrection;
};

enum class ReducePattern : uint32_t { AR, RA };
struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};
constexpr NormalizeConfig NLCFG_NORM;
using NormalizePara = LayerNormPara;

}  // namespace AscendC

namespace ulplab::device {

// Each lane has a mean, and a sum of squares about it.
struct Moments {
  Grid mean;
  Grid squares;
};

inline void welford_update(const Call& call, const Moments& next, const Moments& last, const Operand& src,
                           const AscendC::WelfordUpdateParam& para, bool keeps_rest) {
  core().has(call, "LayerNorm");
  Rows lanes(call, 1, para.abComputeLength);
  const Grid x = lanes.in_fp32(src);
  const Grid before = lanes.made(Opcode::sub, x, last.mean);
  lanes.apply(Opcode::add, next.mean, last.mean, lanes.made(Opcode::muls, before, para.nRec));
  lanes.apply(Opcode::add, next.squares, last.squares,
              lanes.made(Opcode::mul, before, lanes.made(Opcode::sub, x, next.mean)));
  const int64_t done = para.abComputeLength * sizeof(float);
  for (const Grid Moments::*part : {&Moments::mean, &Moments::squares}) {
    if (keeps_rest)
      core().move(call, {(next.*part).first.at + done, (last.*part).first.at + done, Element::fp32,
                         para.abLength * int64_t{sizeof(float)} - done});
  }
}

// `given` has the number of terms in each lane. Without it, the head and the tail of `para` say.
inline void welford_finalize(const Call& call, const Moments& whole, const Moments& parts,
                             const Operand& given, const AscendC::WelfordFinalizePara& para, bool corrects) {
  core().has(call, "LayerNorm");
  Rows lanes(call, 1, para.abLength);
  const Grid counts = lanes.fresh();
  const bool is_even =
      given.type == Element::other && (para.headCountLength == 0 || para.tailCountLength == 0);
  if (given.type != Element::other) {
    lanes.apply(Opcode::cast, counts, given, {}, int(CastMode::rint));
  } else {
    lanes.apply(Opcode::duplicate, counts, float(is_even ? para.rnLength : para.tailCount));
    if (!is_even) Rows(call, 1, para.headCountLength).apply(Opcode::duplicate, counts, float(para.headCount));
  }
  const auto sum_times = [&](const Grid& terms, float factor) {
    return lanes.total(Opcode::reduce_sum, lanes.made(Opcode::muls, terms, factor), Summing::by_lane);
  };
  const Grid mean = is_even ? sum_times(parts.mean, para.abRec)
                            : sum_times(lanes.made(Opcode::mul, parts.mean, counts), para.rRec);
  const Grid apart = lanes.made(Opcode::sub, parts.mean, lanes.spread(mean));
  const Grid between = lanes.made(Opcode::mul, lanes.made(Opcode::mul, apart, apart), counts);
  const Grid variance = sum_times(lanes.made(Opcode::add, parts.squares, between),
                                  corrects ? para.rRecWithCorrection : para.rRec);
  // The results may lie anywhere, as one row's follows another's.
  core().move(call, {whole.mean.first.at, mean.first.at, Element::fp32, sizeof(float)});
  core().move(call, {whole.squares.first.at, variance.first.at, Element::fp32, sizeof(float)});
}

inline void normalize(const Call& call, const RowShape& shape, const Operand& dst, const Operand& scale,
                      const Operand& mean, const Operand& variance, const Operand& src, const Operand& gamma,
                      const Operand& beta, float epsilon) {
  check_shape(call, "LayerNorm", shape, src);
  Rows rows(call, shape.rows, shape.length);
  Rows totals(call, 1, shape.rows);
  const int64_t bytes = shape.rows * sizeof(float);
  const auto aligned = [&](const Operand& values) {
    const Grid copy = totals.fresh();
    core().move(call, {copy.first.at, values.at, Element::fp32, bytes});
    return copy;
  };
  const Grid centred = rows.made(Opcode::sub, rows.in_fp32({src, shape.pitch}), rows.spread(aligned(mean)));
  const Grid scales = totals.made(
      Opcode::div, 1, totals.made(Opcode::sqrt, totals.made(Opcode::adds, aligned(variance), epsilon)));
  rows.apply(Opcode::mul, centred, centred, rows.spread(scales));
  if (scale.type != Element::other) core().move(call, {scale.at, scales.first.at, Element::fp32, bytes});
  finish_norm(call, rows, shape, dst, centred, gamma, beta);
}

}  // namespace ulplab::device

namespace AscendC {

#define ULPLAB_MOMENTS \
  const LocalTensor<float>&squares, const LocalTensor<float>&inputMean, const LocalTensor<float>&inputSquares
#define ULPLAB_OF_MOMENTS \
  {dst.operand(), squares.operand()}, { inputMean.operand(), inputSquares.operand() }

#define ULPLAB_WELFORD(...)                                                                                  \
  template <class T, class U, bool isReuseSource = false,                                                    \
            const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                                        \
  void WelfordUpdate(const LocalTensor<U>& dst, ULPLAB_MOMENTS, const LocalTensor<T>& src,                   \
                     __VA_ARGS__ const WelfordUpdateParam& para, dev_::Site site = {}) {                     \
    dev_::welford_update({"WelfordUpdate", site}, ULPLAB_OF_MOMENTS, src.operand(), para, config.isInplace); \
  }                                                                                                          \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>        \
  void WelfordFinalize(const LocalTensor<float>& dst, ULPLAB_MOMENTS,                                        \
                       __VA_ARGS__ const WelfordFinalizePara& para, dev_::Site site = {}) {                  \
    dev_::welford_finalize({"WelfordFinalize", site}, ULPLAB_OF_MOMENTS, {}, para, config.isCorrection);     \
  }                                                                                                          \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>        \
  void WelfordFinalize(const LocalTensor<float>& dst, ULPLAB_MOMENTS, const LocalTensor<int32_t>& counts,    \
                       __VA_ARGS__ const WelfordFinalizePara& para, dev_::Site site = {}) {                  \
    dev_::welford_finalize({"WelfordFinalize", site}, ULPLAB_OF_MOMENTS, counts.operand(), para,             \
                           config.isCorrection);                                                             \
  }                                                                                                          \
  template <class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>        \
  void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& scale, const LocalTensor<float>& mean, \
                 const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma, \
                 const LocalTensor<U>& beta, __VA_ARGS__ float epsilon, const NormalizePara& para,           \
                 dev_::Site site = {}) {                                                                     \
    dev_::normalize(                                                                                         \
        {"Normalize", site},                                                                                 \
        {config.aLength > 0 ? config.aLength : para.aLength, para.rLength, para.rLengthWithPadding},         \
        dst.operand(), config.isOnlyOutput ? dev_::Operand() : scale.operand(), mean.operand(),              \
        variance.operand(), src.operand(), config.isNoGamma ? dev_::Operand() : gamma.operand(),             \
        config.isNoBeta ? dev_::Operand() : beta.operand(), epsilon);                                        \
  }
ULPLAB_WELFORD()
ULPLAB_WELFORD(const LocalTensor<uint8_t>&, )
#undef ULPLAB_WELFORD

}  // namespace AscendC
