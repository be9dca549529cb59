// z = x + y in fp16, as in the vendor's profile of an Add on two 8192 x 8192 tensors:
//   ulplab measure examples/ascendc/add.cpp --sample 1000 --length 8192x8192 --blocks 48 -D TILE=16384 -D
//   BUFFERS=2
// ulplab: function = x + y
#include "kernel_operator.h"

#ifndef TILE
#define TILE 4096
#endif
#ifndef BUFFERS
#define BUFFERS 1
#endif

using namespace AscendC;

// With one buffer, a tile is copied in only when the one before it has been copied out.
extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t totalLength) {
  // Each block takes an equal share, in whole blocks of 32 bytes.
  const uint32_t share = AlignUp(DivCeil(totalLength, GetBlockNum()), 16);
  const uint32_t begin = share * GetBlockIdx();
  const uint32_t end = min(begin + share, totalLength);
  GlobalTensor<half> xGm, yGm, zGm;
  xGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(x), totalLength);
  yGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(y), totalLength);
  zGm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(z), totalLength);

  TPipe pipe;
  TQue<TPosition::VECIN, BUFFERS> xQueue, yQueue;
  TQue<TPosition::VECOUT, BUFFERS> zQueue;
  pipe.InitBuffer(xQueue, BUFFERS, TILE * sizeof(half));
  pipe.InitBuffer(yQueue, BUFFERS, TILE * sizeof(half));
  pipe.InitBuffer(zQueue, BUFFERS, TILE * sizeof(half));

  for (uint32_t at = begin; at < end; at += TILE) {
    const uint32_t count = min(end - at, uint32_t{TILE});
    const DataCopyExtParams bytes(1, count * sizeof(half), 0, 0, 0);
    LocalTensor<half> a = xQueue.AllocTensor<half>();
    LocalTensor<half> b = yQueue.AllocTensor<half>();
    DataCopyPad(a, xGm[at], bytes, DataCopyPadExtParams<half>());
    DataCopyPad(b, yGm[at], bytes, DataCopyPadExtParams<half>());
    xQueue.EnQue(a);
    yQueue.EnQue(b);

    a = xQueue.DeQue<half>();
    b = yQueue.DeQue<half>();
    LocalTensor<half> sum = zQueue.AllocTensor<half>();
    Add(sum, a, b, count);
    zQueue.EnQue(sum);
    xQueue.FreeTensor(a);
    yQueue.FreeTensor(b);

    sum = zQueue.DeQue<half>();
    DataCopyPad(zGm[at], sum, bytes);
    zQueue.FreeTensor(sum);
  }
}
