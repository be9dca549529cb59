// LayerNorm, RmsNorm, and the library's sums, means and extremes of rows and columns.
#pragma once

#include "library_tilings.h"
#include "rows.h"

namespace ulplab::device {

struct RowShape {
  int64_t rows;
  int64_t length;
  int64_t pitch;
};

inline void check_shape(const Call& call, const char* listed_as, const RowShape& shape, const Operand& src) {
  core().has(call, listed_as);
  if (shape.rows == 0 || shape.length == 0)
    core().stop(
        call,
        "is given no rows; the host's tiling function, or the launch's tiling fields, must give its lengths");
  if (shape.rows > 1 && shape.pitch * size_of(src.type) % kBlockBytes != 0)
    core().stop(call, "takes rows that each start on a 32-byte boundary");
}

// Multiplies by gamma and adds beta, where it has them.
inline void finish_norm(const Call& call, Rows& rows, const RowShape& shape, const Operand& dst,
                        const Grid& values, const Operand& gamma, const Operand& beta) {
  Rows one(call, 1, shape.length);
  if (gamma.type != Element::other) rows.apply(Opcode::mul, values, values, one.in_fp32(gamma).first);
  if (beta.type != Element::other) rows.apply(Opcode::add, values, values, one.in_fp32(beta).first);
  rows.assign({dst, shape.pitch}, values);
}

// `spread` gets each row's variance, or with `gives_scale`, the reciprocal of its deviation.
inline void layer_norm(const Call& call, const RowShape& shape, const Operand& dst, const Operand& src,
                       const Operand& gamma, const Operand& beta, float epsilon, const Operand& mean,
                       const Operand& spread, bool gives_scale) {
  check_shape(call, call.name, shape, src);
  Rows rows(call, shape.rows, shape.length);
  Rows totals(call, 1, shape.rows);
  const auto mean_of = [&](const Grid& terms) {
    return rows.total(Opcode::reduce_sum, rows.made(Opcode::muls, terms, 1.0f / shape.length),
                      Summing::by_lane);
  };
  const Grid x = rows.in_fp32({src, shape.pitch});
  const Grid means = mean_of(x);
  const Grid centred = rows.made(Opcode::sub, x, rows.spread(means));
  const Grid variances = mean_of(rows.made(Opcode::mul, centred, centred));
  const Grid scales =
      totals.made(Opcode::div, 1, totals.made(Opcode::sqrt, totals.made(Opcode::adds, variances, epsilon)));
  rows.apply(Opcode::mul, centred, centred, rows.spread(scales));
  if (mean.type != Element::other) totals.assign(mean, means);
  if (spread.type != Element::other) totals.assign(spread, gives_scale ? scales : variances);
  finish_norm(call, rows, shape, dst, centred, gamma, beta);
}

inline void rms_norm(const Call& call, const RowShape& shape, const Operand& dst, const Operand& src,
                     const Operand& gamma, float epsilon, Summing summing) {
  check_shape(call, call.name, shape, src);
  Rows rows(call, shape.rows, shape.length);
  Rows totals(call, 1, shape.rows);
  const Grid x = rows.in_fp32({src, shape.pitch});
  const Grid scales = rows.total(Opcode::reduce_sum, rows.made(Opcode::mul, x, x), summing);
  totals.apply(Opcode::muls, scales, scales, 1.0f / shape.length);
  totals.apply(Opcode::adds, scales, scales, epsilon);
  totals.apply(Opcode::ln, scales, scales);
  totals.apply(Opcode::muls, scales, scales, -0.5f);
  totals.apply(Opcode::exp, scales, scales);
  finish_norm(call, rows, shape, dst, rows.made(Opcode::mul, x, rows.spread(scales)), gamma, {});
}

// The sum of each row in the type `Sum`, or its mean.
template <class Sum>
void sum_rows(const Call& call, const RowShape& shape, const Operand& dst, const Operand& src, bool is_mean) {
  check_shape(call, call.name, shape, src);
  Rows rows(call, shape.rows, shape.length);
  Rows totals(call, 1, shape.rows);
  const Grid x(src, shape.pitch);
  const Grid sums = rows.total(Opcode::reduce_sum, sizeof(Sum) == 4 ? rows.in_fp32(x) : x);
  if (is_mean) totals.apply(Opcode::muls, sums, sums, scalar(Sum(1.0f / shape.length)));
  totals.assign(dst, sums);
}

// Along each row, or down each column, where the lower half of the rows is added to the upper again and
// again.
template <class T>
void reduce_by_pattern(const Call& call, AscendC::ReduceType type, bool is_mean, bool of_rows,
                       const Operand& dst, const Operand& src, const uint32_t* sizes, bool padded) {
  Rows rows(call, sizes[0], sizes[1]);
  Rows totals(call, 1, sizes[of_rows ? 0 : 1]);
  Grid values = rows.fresh(src.type);
  check_shape(call, "Pattern::Reduce", {sizes[0], sizes[1], values.pitch}, src);
  constexpr int64_t kSize = sizeof(T);
  core().move(call, {values.first.at,
                     src.at,
                     src.type,
                     sizes[1] * kSize,
                     {sizes[0], values.pitch * kSize, (padded ? values.pitch : sizes[1]) * kSize}});
  if (of_rows) values = rows.total(opcode_of(type), values, Summing::by_lane);
  const Opcode pairwise = pairwise_of(opcode_of(type));
  for (int64_t left = sizes[0]; !of_rows && left > 1;) {
    const int64_t kept = int64_t{1} << (63 - __builtin_clzll(left - 1));
    Rows(call, left - kept, sizes[1]).apply(pairwise, values, values, values.from(kept, 0));
    left = kept;
  }
  if (is_mean) totals.apply(Opcode::muls, values, values, scalar(T(1.0f / sizes[of_rows ? 1 : 0])));
  totals.assign(dst, values);
}

}  // namespace ulplab::device

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
  bool isOutputRstd = true;
};
constexpr LayerNormConfig LNCFG_NORM;

struct LayerNormPara {
  uint32_t aLength;
  uint32_t rLength;
  uint32_t rLengthWithPadding;
};

#define ULPLAB_NORM_SHAPE                                                                                  \
  dev_::RowShape {                                                                                         \
    tiling.bLength *tiling.sLength, tiling.originalHLength != 0 ? tiling.originalHLength : tiling.hLength, \
        tiling.hLength                                                                                     \
  }

ULPLAB_BOTH_FORMS(ULPLAB_LIST(class T, bool isReuseSource = false), LayerNorm,
                  ULPLAB_LIST(const LocalTensor<T>& mean, const LocalTensor<T>& variance,
                              const LocalTensor<T>& src, const LocalTensor<T>& gamma,
                              const LocalTensor<T>& beta),
                  ULPLAB_LIST(dev_::Same<T> epsilon, const LayerNormTiling& tiling),
                  dev_::layer_norm({"LayerNorm", site}, ULPLAB_NORM_SHAPE, dst.operand(), src.operand(),
                                   gamma.operand(), beta.operand(), epsilon, mean.operand(),
                                   variance.operand(), false))

ULPLAB_BOTH_FORMS(
    ULPLAB_LIST(class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM),
    LayerNorm,
    ULPLAB_LIST(const LocalTensor<float>& mean, const LocalTensor<float>& rstd, const LocalTensor<T>& src,
                const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon),
    ULPLAB_LIST(const LayerNormPara& para, const LayerNormSeparateTiling&),
    const auto unless = [](bool absent, const auto& it) { return absent ? dev_::Operand() : it.operand(); };
    dev_::layer_norm({"LayerNorm", site}, {para.aLength, para.rLength, para.rLengthWithPadding},
                     dst.operand(), src.operand(), unless(config.isNoGamma, gamma),
                     unless(config.isNoBeta, beta), epsilon, unless(config.isOnlyOutput, mean),
                     unless(config.isOnlyOutput, rstd), config.isOutputRstd))

ULPLAB_BOTH_FORMS(ULPLAB_LIST(class T, bool isBasicBlock = false), RmsNorm,
                  ULPLAB_LIST(const LocalTensor<T>& src, const LocalTensor<T>& gamma),
                  ULPLAB_LIST(dev_::Same<T> epsilon, const RmsNormTiling& tiling),
                  dev_::rms_norm({"RmsNorm", site}, ULPLAB_NORM_SHAPE, dst.operand(), src.operand(),
                                 gamma.operand(), epsilon,
                                 isBasicBlock || dev_::kLibrary == 950 ? dev_::Summing::by_lane
                                                                       : dev_::Summing::tree))

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner;
  uint32_t n;
};
using MeanParams = SumParams;

ULPLAB_BOTH_FORMS(ULPLAB_LIST(class T, int32_t reduceDim = -1, bool isReuseSource = false,
                              bool isBasicBlock = false),
                  Sum, const LocalTensor<T>& src, const SumParams& p,
                  dev_::sum_rows<T>({"Sum", site}, {p.outter, p.n, p.inner}, dst.operand(), src.operand(),
                                    false))

ULPLAB_BOTH_FORMS(ULPLAB_LIST(class T, class accType = T, bool isReuseSource = false,
                              bool isBasicBlock = false, int32_t reduceDim = -1),
                  Mean, const LocalTensor<T>& src, const MeanParams& p,
                  dev_::sum_rows<accType>({"Mean", site}, {p.outter, p.n, p.inner}, dst.operand(),
                                          src.operand(), true))

namespace Pattern::Reduce {
struct AR : std::true_type {};
struct RA : std::false_type {};
}  // namespace Pattern::Reduce

#define ULPLAB_BY_PATTERN(Name, type, is_mean)                                                           \
  ULPLAB_BOTH_FORMS(ULPLAB_LIST(class T, class pattern, bool isReuseSource = false), Name,               \
                    const LocalTensor<T>& src, ULPLAB_LIST(const uint32_t* srcShape, bool srcInnerPad),  \
                    dev_::reduce_by_pattern<T>({#Name, site}, ReduceType::type, is_mean, pattern::value, \
                                               dst.operand(), src.operand(), srcShape, srcInnerPad))
ULPLAB_BY_PATTERN(ReduceSum, SUM, false)
ULPLAB_BY_PATTERN(ReduceMean, SUM, true)
ULPLAB_BY_PATTERN(ReduceMax, MAX, false)
ULPLAB_BY_PATTERN(ReduceMin, MIN, false)

}  // namespace AscendC
