#pragma once

#include <string_view>

namespace ulplab::codegen {

// The parts of an exported operator that no kernel changes. Each {name} is filled in by fmt.

inline constexpr std::string_view kOperatorText = R"({heading}
#include "kernel_operator.h"

using namespace AscendC;

// {step_rule}
constexpr uint32_t STEP = {step};
constexpr uint32_t TILE_LENGTH = {tile};
constexpr int32_t BUFFER_NUM = 2;
static_assert({tile_rule});

// The scratch for a tile of `length` elements: the values that are live at once, then constants and tables.
// The input and output buffers hold values too, and are not counted.
constexpr uint64_t {Name}TmpSize(uint64_t length)
{{
    return {scratch_formula};
}}
constexpr uint32_t TMP_SIZE = {Name}TmpSize(TILE_LENGTH);

// For a tiling function: the least scratch that works, which is for a tile of STEP elements, and the most that
// is of use, which is for the whole tensor as one tile. Shape is ge::Shape or gert::Shape. Returns false, with
// both sizes 0, for a type of another size than the one that this kernel was made for.
template <typename Shape>
inline bool Get{Name}MaxMinTmpSize(const Shape& srcShape, uint32_t typeSize, bool /* isReuseSource */,
    uint32_t& maxValue, uint32_t& minValue)
{{
    maxValue = minValue = 0;
    if (typeSize != {type_size}) {{
        return false;
    }}
    const int64_t elements = srcShape.GetShapeSize();
    const uint64_t most = {Name}TmpSize(elements > STEP ? (elements + STEP - 1) / STEP * STEP : STEP);
    minValue = {Name}TmpSize(STEP);
    maxValue = most < 0xffffffffU ? most : 0xffffffffU;
    return true;
}}

class Kernel{Name} {{
public:
    using T = {T};
    using R = {R};

    __aicore__ inline void Init({addresses}, uint32_t totalLength)
    {{
        length = totalLength;
{init}    }}

    // The blocks take the tiles in turn.
    __aicore__ inline void Process()
    {{
        const uint64_t stride = static_cast<uint64_t>(GetBlockNum()) * TILE_LENGTH;
        for (uint64_t offset = GetBlockIdx() * TILE_LENGTH; offset < length; offset += stride) {{
            const uint32_t count = length - offset < TILE_LENGTH ? length - offset : TILE_LENGTH;
{padding}{copy_ins}            Compute({computed});
            CopyOut(zGm[offset], count);
        }}
    }}

private:
    __aicore__ inline void Compute(uint32_t count)
    {{
{compute}    }}

{copies}{helpers}
    TPipe pipe;
{members}    uint64_t length = 0;
}};

extern "C" __global__ __aicore__ void {entry}({addresses}, uint32_t totalLength)
{{
    Kernel{Name} op;
    op.Init({arguments}, totalLength);
    op.Process();
}}
)";

inline constexpr std::string_view kPlainRule = "The elements in a repeat of 256 bytes.";
inline constexpr std::string_view kPaddedRule =
    "Compare works on whole repeats of 256 bytes, so lengths are rounded up to STEP.";
inline constexpr std::string_view kPaddingText =
    "            const uint32_t padded = (count + STEP - 1) / STEP * STEP;\n";
inline constexpr std::string_view kFillText = R"(        if (count < padded) {
            // The last tile is filled up with an input, so that no lane computes on stale memory.
            PipeBarrier<PIPE_ALL>();
            for (uint32_t i = count; i < padded; ++i) {
                tile.SetValue(i, tile.GetValue(0));
            }
            PipeBarrier<PIPE_ALL>();
        }
)";

inline constexpr std::string_view kPaddedCopies =
    R"(    __aicore__ inline void CopyIn(TQue<TPosition::VECIN, BUFFER_NUM>& queue, GlobalTensor<T> from, uint32_t count{parameter})
    {{
        LocalTensor<T> tile = queue.AllocTensor<T>();
        DataCopyPad(tile, from, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0), DataCopyPadExtParams<T>());
{fill}        queue.EnQue(tile);
    }}

    __aicore__ inline void CopyOut(GlobalTensor<R> to, uint32_t count)
    {{
        LocalTensor<R> tile = zQueue.DeQue<R>();
        DataCopyPad(to, tile, DataCopyExtParams(1, count * sizeof(R), 0, 0, 0));
        zQueue.FreeTensor(tile);
    }}
)";

inline constexpr std::string_view kBlockCopies =
    R"(    // This chip copies only whole blocks of 32 bytes. The scalar unit moves what is left of the last tile.
    static constexpr uint32_t BLOCK_LENGTH = 32 / sizeof(T);

    __aicore__ inline void CopyIn(TQue<TPosition::VECIN, BUFFER_NUM>& queue, GlobalTensor<T> from, uint32_t count{parameter})
    {{
        LocalTensor<T> tile = queue.AllocTensor<T>();
        const uint32_t whole = count / BLOCK_LENGTH * BLOCK_LENGTH;
        if (whole > 0) {{
            DataCopy(tile, from, whole);
        }}
        if (whole < {end}) {{
            // The tile is filled up with an input, so that no lane computes on stale memory.
            PipeBarrier<PIPE_ALL>();
            for (uint32_t i = whole; i < {end}; ++i) {{
                tile.SetValue(i, from.GetValue(i < count ? i : count - 1));
            }}
            PipeBarrier<PIPE_ALL>();
        }}
        queue.EnQue(tile);
    }}

    __aicore__ inline void CopyOut(GlobalTensor<R> to, uint32_t count)
    {{
        LocalTensor<R> tile = zQueue.DeQue<R>();
        const uint32_t whole = count * sizeof(R) / 32 * 32 / sizeof(R);
        if (whole > 0) {{
            DataCopy(to, tile, whole);
        }}
        if (whole < count) {{
            PipeBarrier<PIPE_ALL>();
            for (uint32_t i = whole; i < count; ++i) {{
                to.SetValue(i, tile.GetValue(i));
            }}
            DataCacheCleanAndInvalid<R, CacheLine::ENTIRE_DATA_CACHE>(to);
        }}
        zQueue.FreeTensor(tile);
    }}
)";

inline constexpr std::string_view kTakeText = R"(
    // The next part of the scratch. Each starts on a multiple of 32 bytes.
    template <typename U>
    __aicore__ inline LocalTensor<U> Take(uint32_t count)
    {
        const uint32_t bytes = (count * sizeof(U) + 31) / 32 * 32;
        taken += bytes;
        return tmp.GetWithOffset<U>(bytes / sizeof(U), taken - bytes);
    }
)";

}  // namespace ulplab::codegen
