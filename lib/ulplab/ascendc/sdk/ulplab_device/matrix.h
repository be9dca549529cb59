// The matrix unit: copies into its fractals, LoadData, Mmad and Fixpipe.
#pragma once

#include "copies.h"
#include "scratch.h"

enum QuantMode_t { NoQuant, F322F16, F322BF16 = 16 };

namespace AscendC {

using ::QuantMode_t;

// The vendor's structs have constructors, which let any number through, so the fields here are wide.
struct Nd2NzParams {
  int64_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
  int64_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;

  // DataCopy is also given other parameters in braces, and those are fewer.
  template <class... Numbers, class = std::enable_if_t<sizeof...(Numbers) % 8 == 0>>
  Nd2NzParams(Numbers... numbers) {
    dev_::fill_in({&ndNum, &nValue, &dValue, &srcNdMatrixStride, &srcDValue, &dstNzC0Stride, &dstNzNStride,
                   &dstNzMatrixStride},
                  numbers...);
  }
};

struct LoadData2DParams {
  int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, sid = 0, dstGap = 0, ifTranspose = 0, addrMode = 0;

  template <class... Numbers>
  LoadData2DParams(Numbers... numbers) {
    dev_::fill_in({&startIndex, &repeatTimes, &srcStride, &sid, &dstGap, &ifTranspose, &addrMode},
                  numbers...);
  }
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  int64_t mStartPosition = 0, kStartPosition = 0, mStep = 0, kStep = 0, srcStride = 0, dstStride = 0,
          ifTranspose = 0, sid = 0;

  template <class... Numbers>
  LoadData2DParamsV2(Numbers... numbers) {
    dev_::fill_in(
        {&mStartPosition, &kStartPosition, &mStep, &kStep, &srcStride, &dstStride, &ifTranspose, &sid},
        numbers...);
  }
};

struct LoadData2dTransposeParams {
  int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, dstGap = 0, dstFracGap = 0, addrMode = 0;

  template <class... Numbers>
  LoadData2dTransposeParams(Numbers... numbers) {
    dev_::fill_in({&startIndex, &repeatTimes, &srcStride, &dstGap, &dstFracGap, &addrMode}, numbers...);
  }
};

struct MmadParams {
  int64_t m = 0, n = 0, k = 0, unitFlag = 0, cmatrixSource = false, cmatrixInitVal = true;
  bool isBias = false, kDirectionAlign = false, disableGemv = false;

  template <class... Numbers>
  MmadParams(Numbers... numbers) {
    dev_::fill_in({&m, &n, &k, &unitFlag, &cmatrixSource, &cmatrixInitVal}, numbers...);
  }
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
  int64_t nSize = 0, mSize = 0, srcStride = 0, dstStride = 0, reluEn = false, quantPre = NoQuant,
          deqScalar = 0;
  int64_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, unitFlag = 0, isChannelSplit = false;

  template <class... Numbers>
  FixpipeParamsV220(Numbers... numbers) {
    dev_::fill_in({&nSize, &mSize, &srcStride, &dstStride, &reluEn, &quantPre, &deqScalar, &ndNum,
                   &srcNdStride, &dstNdStride, &unitFlag, &isChannelSplit},
                  numbers...);
  }
};

// The 950's has the matrices' count and strides in a struct of their own.
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : FixpipeParamsV220 {
  using FixpipeParamsV220::FixpipeParamsV220;
  struct {
    int64_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
  } params;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

}  // namespace AscendC

namespace ulplab::device {

inline constexpr int64_t kFractalBytes = 512;

inline Transfer rows_of(Element type, int64_t rows, int64_t bytes, int64_t src_gap, int64_t dst_gap) {
  Transfer transfer{type, rows, bytes, src_gap, dst_gap};
  transfer.right_bytes = AscendC::AlignUp(bytes, kBlockBytes) - bytes;
  transfer.has_pad_value = transfer.of_matrix = true;
  return transfer;
}

// Turns one square of elements about its diagonal. It is one fractal of a 16-bit type and two of another, and
// `gap` bytes part those two at the destination.
inline void load_turned(const Call& call, const Local& dst, const Local& src, Element type, int64_t gap = 0) {
  const int64_t size = size_of(type);
  const int64_t width = kBlockBytes / size;
  for (int64_t from = 0; from < (size == 2 ? 1 : 2); ++from) {
    for (int64_t to = 0; to < (size == 2 ? 1 : 2); ++to) {
      // Two fractals of 32 bits lie side by side, and two of bytes one above the other.
      const int64_t side = min<int64_t>(width, 16);
      const int64_t step = size == 4 ? side * kBlockBytes : side;
      core().move(call, {dst + (to * (kFractalBytes + gap) + from * step),
                         src + (from * kFractalBytes + to * step),
                         type,
                         size,
                         {side, size, kBlockBytes},
                         {side, kBlockBytes, size},
                         1,
                         to == 0 ? kFractalBytes : 0});
    }
  }
}

inline void load_fractals(const Call& call, const Local& dst, const Local& src, Element type, bool turned,
                          Steps steps) {
  if (turned && size_of(type) != 2)
    core().stop(call, "is simulated with ifTranspose only for 16-bit types; use LoadDataWithTranspose");
  const Steps bytes{steps.count, steps.dst * kFractalBytes, steps.src * kFractalBytes};
  if (!turned)
    return core().move(call,
                       {dst, src, type, kFractalBytes, bytes, {}, kBlockBytes, steps.count * kFractalBytes});
  for (int64_t i = 0; i < steps.count; ++i) load_turned(call, dst + i * bytes.dst, src + i * bytes.src, type);
}

// `stride` is the bytes from one matrix of the source to the next.
template <class T>
void fixpipe(const Call& call, T* dst, const Operand& src, const AscendC::FixpipeParamsV220& p, bool by_rows,
             int64_t matrices, int64_t stride, int64_t dst_stride) {
  core().has(call, call.name);
  const Element type = element_of<T>();
  if (type != (p.quantPre == NoQuant   ? src.type
               : p.quantPre == F322F16 ? Element::fp16
                                       : Element::bf16) ||
      (type != src.type && src.type != Element::fp32) || src.at.space != Space::l0c || p.isChannelSplit)
    core().stop(call,
                "takes a source in CO1, and a quantPre that fits its types: NoQuant, F322F16 or F322BF16");
  const Diverted on(Pipe::fixpipe);
  Scratch scratch;
  const int64_t width = AscendC::AlignUp(p.nSize, 16);
  const int64_t count = p.mSize * width;
  const Operand wide{scratch.take(4 * count), src.type};
  const Operand narrow{type == src.type ? wide.at : scratch.take(count * sizeof(T)), type};
  for (int64_t matrix = 0; matrix < matrices; ++matrix) {
    for (int64_t column = 0; column < p.nSize; column += 16)
      core().move(call, {wide.at + 4 * (by_rows ? column : column * p.mSize),
                         src.at + (matrix * stride + 4 * column * p.srcStride),
                         src.type,
                         4 * min<int64_t>(p.nSize - column, 16),
                         {p.mSize, by_rows ? 4 * width : 64, 64}});
    if (p.reluEn) core().compute(call, {Opcode::relu, 0, wide, wide, {}, first_elements(count)});
    const CastMode mode = type == Element::bf16 ? CastMode::rint : CastMode::none;
    if (type != src.type)
      core().compute(call, {Opcode::cast, int(mode), narrow, wide, {}, first_elements(count)});
    const int64_t bytes = (by_rows ? p.nSize : 16 * p.mSize) * sizeof(T);
    copy_out(call, dst + matrix * dst_stride, narrow.at,
             by_rows ? rows_of(type, p.mSize, bytes, width * sizeof(T) - AscendC::AlignUp(bytes, kBlockBytes),
                               p.dstStride * sizeof(T) - bytes)
                     : rows_of(type, width / 16, bytes, 0, p.dstStride * kBlockBytes - bytes));
  }
}

inline void mmad(Site site, const Operand& c, const Operand& a, const Operand& b, Operand bias,
                 const AscendC::MmadParams& p) {
  const bool starts = p.cmatrixInitVal && !p.isBias;
  if (bias.type == Element::other && p.cmatrixSource && !starts)
    bias = {{0, 0, 4 * p.n, -1, Space::bias}, c.type};
  core().multiply({"Mmad", site}, {c, a, b, bias, p.m, p.n, p.k, !starts, !p.disableGemv, p.kDirectionAlign});
}

}  // namespace ulplab::device

namespace AscendC {

// Rows become columns of fractals. The last block of a row is filled with zeros.
template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p,
              dev_::Site site = {}) {
  const dev_::Call call{"DataCopy", site};
  const dev_::Diverted on(dev_::Pipe::copy_in);
  dev_::Scratch scratch;
  const int64_t bytes = p.dValue * sizeof(T);
  const int64_t pitch = AlignUp(bytes, ONE_BLK_SIZE);
  const dev_::Local rows = scratch.take(p.nValue * pitch);
  for (int64_t i = 0; i < p.ndNum; ++i) {
    dev_::core().copy_in(
        call, rows, src.GetPhyAddr(i * p.srcNdMatrixStride),
        dev_::rows_of(dev_::element_of<T>(), p.nValue, bytes, p.srcDValue * sizeof(T) - bytes, 0));
    dev_::core().move(call, {dst[i * p.dstNzMatrixStride].at(),
                             rows,
                             dev_::element_of<T>(),
                             ONE_BLK_SIZE,
                             {p.nValue, p.dstNzNStride * ONE_BLK_SIZE, pitch},
                             {pitch / ONE_BLK_SIZE, p.dstNzC0Stride * ONE_BLK_SIZE, ONE_BLK_SIZE},
                             ONE_BLK_SIZE});
  }
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& p,
              dev_::Site site = {}) {
  dev_::load_fractals({"LoadData", site}, dst.at(), src.at() + p.startIndex * dev_::kFractalBytes,
                      dev_::element_of<T>(), p.ifTranspose,
                      {p.repeatTimes, 1 + p.dstGap, p.addrMode != 0 ? -p.srcStride : p.srcStride});
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& p,
              dev_::Site site = {}) {
  const dev_::Call call{"LoadData", site};
  dev_::core().has(call, "LoadData2DParamsV2", dev_::Need::newer);
  for (int64_t k = 0; k < p.kStep; ++k)
    dev_::load_fractals(
        call, dst.at() + k * (p.ifTranspose ? 1 : p.dstStride) * dev_::kFractalBytes,
        src.at() + ((p.kStartPosition + k) * p.srcStride + p.mStartPosition) * dev_::kFractalBytes,
        dev_::element_of<T>(), p.ifTranspose, {p.mStep, p.ifTranspose ? p.dstStride : 1, 1});
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& p, dev_::Site site = {}) {
  constexpr int64_t kSquareBytes = (sizeof(T) == 2 ? 1 : 2) * dev_::kFractalBytes;
  for (int64_t i = 0; i < p.repeatTimes; ++i)
    dev_::load_turned({"LoadDataWithTranspose", site}, dst.at() + i * (1 + p.dstGap) * dev_::kFractalBytes,
                      src.at() + (p.startIndex + i * p.srcStride) * kSquareBytes, dev_::element_of<T>(),
                      p.dstFracGap * dev_::kFractalBytes);
}

template <class T, class U, class S>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& p,
          dev_::Site site = {}) {
  dev_::mmad(site, c.operand(), a.operand(), b.operand(), {}, p);
}

template <class T, class U, class S>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
          const LocalTensor<T>& bias, const MmadParams& p, dev_::Site site = {}) {
  dev_::mmad(site, c.operand(), a.operand(), b.operand(), bias.operand(), p);
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& p,
             dev_::Site site = {}) {
  const bool by_rows = config.format == CO2Layout::ROW_MAJOR;
  dev_::fixpipe({"Fixpipe", site}, dst.GetPhyAddr(), src.operand(), p, by_rows, by_rows ? p.ndNum : 1,
                p.srcNdStride * 1024, p.dstNdStride);
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, CO2Layout format>
void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src, FixpipeParamsArch3510<format> p,
             dev_::Site site = {}) {
  const bool by_rows = config.format == CO2Layout::ROW_MAJOR;
  // Here the stride counts elements in both layouts.
  if (!by_rows) p.dstStride = p.dstStride * sizeof(T) / ONE_BLK_SIZE;
  dev_::fixpipe({"Fixpipe", site}, dst.GetPhyAddr(), src.operand(), p, by_rows, p.params.ndNum,
                p.params.srcNdStride * 64, p.params.dstNdStride);
}

}  // namespace AscendC
