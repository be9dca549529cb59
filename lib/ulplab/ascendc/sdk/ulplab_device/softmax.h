// The SoftMax family. All compute in fp32. A row's maximum and sum each fill one block.
#pragma once

#include "library_tilings.h"
#include "rows.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

}  // namespace AscendC

namespace ulplab::device {

class Softmax {
 public:
  // With no shape of its own, a call takes that of its source's SetShapeInfo, or else that of the tiling.
  template <class T, class Tiling>
  Softmax(const Call& call, const AscendC::LocalTensor<T>& src, const Tiling& tiling,
          AscendC::SoftMaxShapeInfo shape, bool is_fractal, bool has_blocks = true)
      : shape_(shape.srcK != 0 ? shape
               : src.GetShapeInfo().length() > 0
                   ? AscendC::SoftMaxShapeInfo{src.GetShapeInfo().rows(), src.GetShapeInfo().pitch(),
                                               src.GetShapeInfo().rows(), src.GetShapeInfo().length()}
                   : AscendC::SoftMaxShapeInfo{tiling.srcM, tiling.srcK, tiling.srcM, tiling.srcK}),
        call_(call),
        has_blocks_(has_blocks),
        rows_(call, shape_.oriSrcM, shape_.oriSrcK),
        totals_(call, 1, shape_.oriSrcM) {
    core().has(call, call.name);
    if (is_fractal) core().stop(call, "is simulated only in the ND format");
    if (shape_.oriSrcM == 0 || shape_.oriSrcK == 0)
      core().stop(call, "is given no shape; pass a SoftMaxShapeInfo with all four of its sizes");
    if (shape_.srcK * sizeof(T) % kBlockBytes != 0)
      core().stop(call, "takes rows whose srcK is a multiple of 32 bytes");
    x_ = rows_.in_fp32(grid(src.operand()));
  }

  void plain(const Operand& dst, const Operand& sum, const Operand& most, bool takes_log = false) {
    const Grid largest = rows_.total(Opcode::reduce_max, x_, Summing::by_lane);
    const Grid terms = exponentials(rows_.spread(largest));
    const Grid total = rows_.total(Opcode::reduce_sum, terms, Summing::by_lane);
    // The 310P divides once for each row.
    const Grid by = rows_.spread(kLibrary == 310 ? totals_.made(Opcode::div, 1, total) : total);
    rows_.apply(kLibrary == 310 ? Opcode::mul : Opcode::div, terms, terms, by);
    if (takes_log) {
      rows_.apply(Opcode::ln, terms, terms);
      rows_.apply(Opcode::muls, terms, terms, 0.4342944819032518f);
    }
    finish(dst, terms);
    give(sum, total);
    give(most, largest);
  }

  void simple(const Operand& dst, const Operand& sum, const Operand& most) {
    const Grid terms = exponentials(rows_.spread(taken(most)));
    rows_.apply(Opcode::div, terms, terms, rows_.spread(taken(sum)));
    finish(dst, terms);
  }

  // It leaves out the division. With an earlier sum and maximum, it gives the factor that corrects those.
  void flash(const Operand& dst, const Operand& sum, const Operand& most, const Operand& factor, bool updates,
             const Operand& old_sum, const Operand& old_most) {
    Grid largest = rows_.total(Opcode::reduce_max, x_, Summing::by_lane);
    const Grid before = updates ? taken(old_most) : Grid();
    if (updates) largest = totals_.made(Opcode::max, before, largest);
    const Grid terms = exponentials(rows_.spread(largest));
    Grid total = rows_.total(Opcode::reduce_sum, terms, Summing::by_lane);
    if (updates) {
      const Grid correction = totals_.made(Opcode::exp, totals_.made(Opcode::sub, before, largest));
      total = totals_.made(Opcode::add, totals_.made(Opcode::mul, correction, taken(old_sum)), total);
      give(factor, correction);
    }
    finish(dst, terms);
    give(sum, total);
    give(most, largest);
  }

  void gradient(const Operand& dst, const Operand& grad, bool only_sums) {
    const Grid slopes = rows_.in_fp32(grid(grad));
    const Grid total = rows_.total(Opcode::reduce_sum, rows_.made(Opcode::mul, x_, slopes));
    if (only_sums) return give(dst, total);
    finish(dst, rows_.made(Opcode::mul, rows_.made(Opcode::sub, slopes, rows_.spread(total)), x_));
  }

 private:
  static constexpr CastMode kNarrowing = kLibrary == 910 ? CastMode::round : CastMode::none;

  Grid grid(const Operand& tensor) const { return {tensor, shape_.srcK}; }

  Grid exponentials(const Grid& largest) {
    const Grid terms = rows_.made(Opcode::sub, x_, largest);
    rows_.apply(Opcode::exp, terms, terms);
    return terms;
  }

  // The vendor's calls write the padding too, with values that mean nothing.
  void finish(const Operand& dst, const Grid& values) {
    rows_.assign(grid(dst), values, kNarrowing);
    const int64_t size = size_of(dst.type);
    const int64_t padding = (shape_.srcK - shape_.oriSrcK) * size;
    core().move(call_, {dst.at + shape_.oriSrcK * size,
                        dst.at,
                        dst.type,
                        size,
                        {padding / size, size, 0},
                        {shape_.oriSrcM, shape_.srcK * size, shape_.srcK * size}});
  }

  void give(const Operand& dst, const Grid& totals) {
    if (dst.type == Element::other) return;
    if (!has_blocks_) return totals_.assign(dst, totals, kNarrowing);
    const int64_t block = kBlockBytes / size_of(dst.type);
    const Grid blocks = rows_.spread(totals);
    Rows(call_, shape_.oriSrcM, block).assign({dst, block}, blocks, kNarrowing);
  }

  Grid taken(const Operand& src) {
    const Grid firsts = totals_.fresh(src.type);
    const int64_t size = size_of(src.type);
    core().move(
        call_,
        {firsts.first.at, src.at, src.type, size, {shape_.oriSrcM, size, has_blocks_ ? kBlockBytes : size}});
    return totals_.in_fp32(firsts);
  }

  AscendC::SoftMaxShapeInfo shape_;
  Call call_;
  bool has_blocks_;
  Rows rows_;
  Rows totals_;
  Grid x_;
};

}  // namespace ulplab::device

namespace AscendC {

#define ULPLAB_SOFTMAX_TYPES(...)                                                         \
  ULPLAB_LIST(class T, __VA_ARGS__ bool isReuseSource = false, bool isBasicBlock = false, \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, class U)
#define ULPLAB_SOFTMAX_SHAPE ULPLAB_LIST(const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {})
#define ULPLAB_SOFTMAX_TOTALS \
  ULPLAB_LIST(const LocalTensor<U>& sum, const LocalTensor<U>& most, const LocalTensor<T>& src)

ULPLAB_BOTH_FORMS(ULPLAB_LIST(class T, bool isReuseSource = false, bool isBasicBlock = false,
                              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG),
                  SoftMax, const LocalTensor<T>& src, ULPLAB_SOFTMAX_SHAPE,
                  dev_::Softmax({"SoftMax", site}, src, tiling, shape, false).plain(dst.operand(), {}, {}))

ULPLAB_BOTH_FORMS(ULPLAB_SOFTMAX_TYPES(), SoftMax, ULPLAB_SOFTMAX_TOTALS, ULPLAB_SOFTMAX_SHAPE,
                  dev_::Softmax({"SoftMax", site}, src, tiling, shape, isDataFormatNZ)
                      .plain(dst.operand(), sum.operand(), most.operand()))

ULPLAB_BOTH_FORMS(ULPLAB_SOFTMAX_TYPES(), SimpleSoftMax, ULPLAB_SOFTMAX_TOTALS, ULPLAB_SOFTMAX_SHAPE,
                  dev_::Softmax({"SimpleSoftMax", site}, src, tiling, shape, isDataFormatNZ)
                      .simple(dst.operand(), sum.operand(), most.operand()))

// As the reference says, this is the logarithm to base 10.
ULPLAB_BOTH_FORMS(ULPLAB_LIST(class T, bool isReuseSource = false, bool isDataFormatNZ = false, class U),
                  LogSoftMax, ULPLAB_SOFTMAX_TOTALS,
                  ULPLAB_LIST(const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}),
                  dev_::Softmax({"LogSoftMax", site}, src, tiling, shape, isDataFormatNZ)
                      .plain(dst.operand(), sum.operand(), most.operand(), true))

ULPLAB_BOTH_FORMS(ULPLAB_SOFTMAX_TYPES(bool isUpdate = false, ), SoftmaxFlashV2,
                  ULPLAB_LIST(ULPLAB_SOFTMAX_TOTALS, const LocalTensor<T>& factor,
                              const LocalTensor<U>& oldSum, const LocalTensor<U>& oldMost),
                  ULPLAB_SOFTMAX_SHAPE,
                  dev_::Softmax({"SoftmaxFlashV2", site}, src, tiling, shape, isDataFormatNZ,
                                config.mode == SoftmaxMode::SOFTMAX_NORMAL)
                      .flash(dst.operand(), sum.operand(), most.operand(), factor.operand(), isUpdate,
                             oldSum.operand(), oldMost.operand()))

#define ULPLAB_SOFTMAX_GRAD(Name, only_sums, ...)                                               \
  ULPLAB_BOTH_FORMS(                                                                            \
      ULPLAB_LIST(class T, bool = false, bool isDataFormatNZ = false), Name,                    \
      ULPLAB_LIST(const LocalTensor<T>& grad, const LocalTensor<T>& src),                       \
      ULPLAB_LIST(const SoftMaxTiling& tiling, __VA_ARGS__ const SoftMaxShapeInfo& shape = {}), \
      dev_::Softmax({#Name, site}, src, tiling, shape, isDataFormatNZ)                          \
          .gradient(dst.operand(), grad.operand(), only_sums))
ULPLAB_SOFTMAX_GRAD(SoftmaxGrad, isFront, bool isFront = false, )
ULPLAB_SOFTMAX_GRAD(SoftmaxGradFront, true, )

}  // namespace AscendC
