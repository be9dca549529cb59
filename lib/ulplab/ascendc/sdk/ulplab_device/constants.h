// The constants that operators take from the vendor's headers.
#pragma once

#include <cstdint>

// The values of ORIG_DTYPE_<NAME> and FORMAT_<NAME>. One that was missing would equal DT_FLOAT in an #if.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_INT4 29
#define DT_UINT1 30
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_NZ 29

#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#if __CCE_AICORE__ == 200
#define ULPLAB_ARCH 2002
#define __DAV_M200__ 1
#elif __CCE_AICORE__ == 300
#define ULPLAB_ARCH 3002
#define __DAV_M300__ 1
#elif __CCE_AICORE__ == 310
#define ULPLAB_ARCH 3510
#define __DAV_C310__ 1
#else
#define ULPLAB_ARCH 2201
#define __DAV_C220_VEC__ 1
#endif
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ ULPLAB_ARCH
#endif

// ulplab defines these two: whose math library the target has, and whether the operator calls Mmad.
#ifndef ULPLAB_MATH_LIBRARY
#define ULPLAB_MATH_LIBRARY 910
#endif
#ifndef ULPLAB_MULTIPLIES
#define ULPLAB_MULTIPLIES false
#endif

namespace ulplab::device {
inline constexpr int kLibrary = ULPLAB_MATH_LIBRARY;
}

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;
constexpr int32_t g_coreType = ULPLAB_MULTIPLIES ? AIC : AIV;

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t BLOCK_CUBE = 16;

constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t MAX_REPEAT_TIMES = 255;

constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t HALF_REPEAT_SIZE = 128;
constexpr uint32_t FLOAT_REPEAT_SIZE = 64;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;

constexpr uint32_t F32_INF = 0x7f800000;
constexpr uint32_t F32_NEG_INF = 0xff800000;
constexpr uint32_t F32_NAN = 0x7fc00000;

constexpr uint64_t FULL_MASK = ~0ULL;
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

constexpr uint32_t TOTAL_UB_SIZE = (__CCE_AICORE__ == 220 ? 192 : __CCE_AICORE__ == 200 ? 256 : 248) * 1024;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;

}  // namespace AscendC
