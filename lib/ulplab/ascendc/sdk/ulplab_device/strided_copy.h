// The 950's copy in of up to five dimensions, each with a stride at both ends. MultiCopy is its older name.
#pragma once

#include "matrix.h"

namespace AscendC {

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
constexpr NdDmaConfig kDefaultNdDmaConfig;

// The innermost dimension comes first, and all count elements.
template <uint8_t dim>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[dim] = {};
  uint32_t loopDstStride[dim] = {};
  uint32_t loopSize[dim] = {};
  uint8_t loopLpSize[dim] = {};
  uint8_t loopRpSize[dim] = {};
};
template <class T, uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue;
};
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <class T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;

inline void NdDmaDci() {}

// It costs as one copy of all that lies between its first and its last element.
template <class T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, dim>& params,
              dev_::Site site = {}) {
  const dev_::Call call{"DataCopy", site};
  dev_::core().has(call, "DataCopy of several dimensions", dev_::Need::registers);
  const NdDmaLoopInfo<dim>& loops = params.loopInfo;
  const auto pads = [](uint16_t all, uint8_t own) { return (all != NdDmaConfig::unsetPad ? all : own) > 0; };
  dev_::Steps steps[5];
  int64_t bytes = sizeof(T);
  for (int i = 0; i < dim; ++i) {
    if (loops.loopSize[i] == 0) return;
    if (pads(config.loopLpSize, loops.loopLpSize[i]) || pads(config.loopRpSize, loops.loopRpSize[i]))
      dev_::core().stop(call, "of several dimensions is simulated only without padding");
    steps[i] = {loops.loopSize[i], int64_t(loops.loopDstStride[i] * sizeof(T)),
                int64_t(loops.loopSrcStride[i] * sizeof(T))};
    bytes += (steps[i].count - 1) * steps[i].src;
  }
  const dev_::Diverted on(dev_::Pipe::copy_in);
  dev_::Scratch scratch;
  const dev_::Local all = scratch.take(bytes);
  dev_::core().copy_in(call, all, src.GetPhyAddr(), dev_::rows_of(dev_::element_of<T>(), 1, bytes, 0, 0));
  for (int64_t plane = 0; plane < steps[2].count * steps[3].count * steps[4].count; ++plane) {
    dev_::Move move{dst.at(), all, dev_::element_of<T>(), sizeof(T), steps[0], steps[1]};
    for (int64_t i = 2, rest = plane; i < 5; rest /= steps[i++].count) {
      move.dst.offset += rest % steps[i].count * steps[i].dst;
      move.src.offset += rest % steps[i].count * steps[i].src;
    }
    dev_::core().move(call, move);
  }
}

}  // namespace AscendC
