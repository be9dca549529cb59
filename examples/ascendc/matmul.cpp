// C = A B on the 910B's matrix unit, from fp16 to fp32. All three are stored row by row.
//   ulplab measure examples/ascendc/matmul.cpp --blocks 1
// ulplab: function = matmul
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t M = 32, K = 64, N = 48;
// A fractal has 16 by 16 elements.
constexpr uint32_t SIDE = 16, FRACTAL = SIDE * SIDE;

extern "C" __global__ __aicore__ void matmul(GM_ADDR a, GM_ADDR b, GM_ADDR c) {
  GlobalTensor<half> aGm, bGm;
  GlobalTensor<float> cGm;
  aGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(a), M * K);
  bGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(b), K * N);
  cGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(c), M * N);
  const LocalTensor<half> a1(TPosition::A1, 0, M * K), b1(TPosition::B1, M * K * sizeof(half), K * N);
  const LocalTensor<half> a2(TPosition::A2, 0, M * K), b2(TPosition::B2, 0, K * N);
  const LocalTensor<float> sums(TPosition::CO1, 0, M * N);

  // In L1, the fractals of a matrix lie column by column.
  DataCopy(a1, aGm, Nd2NzParams{1, M, K, 0, K, M, 1, 0});
  DataCopy(b1, bGm, Nd2NzParams{1, K, N, 0, N, K, 1, 0});
  PipeBarrier<PIPE_ALL>();
  // Mmad takes them row by row, with each of B's transposed.
  for (uint32_t row = 0; row < M / SIDE; ++row)
    LoadData(a2[row * SIDE * K], a1[row * FRACTAL], LoadData2DParams{0, K / SIDE, M / SIDE, 0, 0, false, 0});
  for (uint32_t row = 0; row < K / SIDE; ++row)
    LoadData(b2[row * SIDE * N], b1[row * FRACTAL], LoadData2DParams{0, N / SIDE, K / SIDE, 0, 0, true, 0});
  PipeBarrier<PIPE_ALL>();
  Mmad(sums, a2, b2, MmadParams{M, N, K, 0, false, true});
  PipeBarrier<PIPE_ALL>();
  Fixpipe(cGm, sums, FixpipeParamsV220{N, M, M, N, false});
}
