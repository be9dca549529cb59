// Operators over rows that have one output a row, two inputs, another type of result, or tiles.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t kTile = 2048;

// Takes a row a tile at a time, as floats.
struct Tiles {
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffers[4];
  LocalTensor<float> a, b, work, sum;
  uint32_t n;

  __aicore__ inline explicit Tiles(uint32_t length) : n(length) {
    for (auto& buffer : buffers) pipe.InitBuffer(buffer, kTile * sizeof(float));
    a = buffers[0].Get<float>(), b = buffers[1].Get<float>(), work = buffers[2].Get<float>();
    sum = buffers[3].Get<float>();
  }
  __aicore__ inline uint32_t Count(uint32_t at) const { return n - at < kTile ? n - at : kTile; }
  template <typename T>
  __aicore__ inline static GlobalTensor<T> At(GM_ADDR tensor, uint32_t at) {
    GlobalTensor<T> part;
    part.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(tensor) + at);
    return part;
  }
  __aicore__ inline void Load(const LocalTensor<float>& to, GM_ADDR x, uint32_t row, uint32_t at) {
    DataCopyPad(to, At<float>(x, row * n + at), {1, Count(at) * 4, 0, 0, 0}, DataCopyPadExtParams<float>());
  }
  __aicore__ inline float Sum(const LocalTensor<float>& terms, uint32_t at) {
    ReduceSum(sum, terms, work, Count(at));
    return sum.GetValue(0);
  }
};

#define ENTRY extern "C" __global__ __aicore__ void
#define EACH_ROW for (uint32_t r = GetBlockIdx(); r < rows; r += GetBlockNum())
#define EACH_TILE for (uint32_t at = 0; at < cols; at += kTile)

ENTRY dot(GM_ADDR w, GM_ADDR b, GM_ADDR y, uint32_t rows, uint32_t cols) {
  Tiles t(cols);
  EACH_ROW {
    float total = 0;
    EACH_TILE {
      t.Load(t.a, w, r, at);
      t.Load(t.b, b, r, at);
      Mul(t.a, t.a, t.b, t.Count(at));
      total += t.Sum(t.a, at);
    }
    Tiles::At<float>(y, r).SetValue(0, total);
  }
}

ENTRY row_mean(GM_ADDR x, GM_ADDR mean, uint32_t rows, uint32_t cols) {
  Tiles t(cols);
  EACH_ROW {
    float total = 0;
    EACH_TILE {
      t.Load(t.a, x, r, at);
      total += t.Sum(t.a, at);
    }
    Tiles::At<half>(mean, r).SetValue(0, static_cast<half>(total / static_cast<int32_t>(cols)));
  }
}

// It does not subtract the maximum.
ENTRY naive_logsumexp(GM_ADDR x, GM_ADDR y, uint32_t rows, uint32_t cols) {
  Tiles t(cols);
  EACH_ROW {
    t.Load(t.a, x, r, 0);
    Exp(t.a, t.a, cols);
    ReduceSum(t.sum, t.a, t.work, cols);
    Ln(t.sum, t.sum, 1);
    DataCopyPad(Tiles::At<float>(y, r), t.sum, {1, 4, 0, 0, 0});
  }
}

// Its result is in half.
ENTRY add_rms_norm(GM_ADDR a, GM_ADDR b, GM_ADDR gamma, GM_ADDR y, uint32_t rows, uint32_t cols, float eps) {
  Tiles t(cols);
  const auto add = [&](uint32_t r, uint32_t at) {
    t.Load(t.a, a, r, at);
    t.Load(t.b, b, r, at);
    Add(t.a, t.a, t.b, t.Count(at));
  };
  EACH_ROW {
    float total = 0;
    EACH_TILE {
      add(r, at);
      Mul(t.a, t.a, t.a, t.Count(at));
      total += t.Sum(t.a, at);
    }
    const float scale = 1 / sqrt(total / static_cast<int32_t>(cols) + eps);
    EACH_TILE {
      add(r, at);
      Muls(t.a, t.a, scale, t.Count(at));
      t.Load(t.b, gamma, 0, at);
      Mul(t.a, t.a, t.b, t.Count(at));
      Cast(t.work.ReinterpretCast<half>(), t.a, RoundMode::CAST_RINT, t.Count(at));
      DataCopyPad(Tiles::At<half>(y, r * cols + at), t.work.ReinterpretCast<half>(),
                  {1, t.Count(at) * 2, 0, 0, 0});
    }
  }
}

// softmax(x * scale + offset), where the offset is as long as the launch. The sum is spread by Brcb.
ENTRY scaled_softmax(GM_ADDR x, GM_ADDR scale, GM_ADDR offset, GM_ADDR y, uint32_t rows, uint32_t cols) {
  Tiles t(cols);
  EACH_ROW {
    t.Load(t.a, x, r, 0);
    Muls(t.a, t.a, Tiles::At<float>(scale, 0).GetValue(0), cols);
    t.Load(t.b, offset, r, 0);
    Add(t.a, t.a, t.b, cols);
    ReduceMax(t.sum, t.a, t.work, cols);
    Adds(t.a, t.a, -t.sum.GetValue(0), cols);
    Exp(t.a, t.a, cols);
    Duplicate(t.sum, 0.0f, 8);
    WholeReduceSum(t.sum, t.a, cols, 1, 1, 1, 8);
    Brcb(t.b, t.sum, 1, {1, 8});
    Div(t.a, t.a, t.b, cols, 1, {1, 1, 0, 8, 8, 0});
    DataCopyPad(Tiles::At<float>(y, r * cols), t.a, {1, cols * 4, 0, 0, 0});
  }
}

ENTRY odd_scalar(GM_ADDR x, GM_ADDR y, uint32_t rows, uint32_t cols) {
  Tiles t(cols);
  EACH_ROW {
    t.Load(t.a, x, r, 0);
    Tiles::At<float>(y, r).SetValue(0, t.Sum(t.a, 0) * 1.37f);
  }
}
