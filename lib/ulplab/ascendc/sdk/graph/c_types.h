// The element types that an operator's definition can name: name, number, bytes, and the type in a kernel.
#pragma once

#define ULPLAB_HOST_DTYPES(ROW)              \
  ROW(DT_FLOAT, 0, 4, float)                 \
  ROW(DT_FLOAT16, 1, 2, half)                \
  ROW(DT_INT8, 2, 1, int8_t)                 \
  ROW(DT_INT32, 3, 4, int32_t)               \
  ROW(DT_UINT8, 4, 1, uint8_t)               \
  ROW(DT_INT16, 6, 2, int16_t)               \
  ROW(DT_UINT16, 7, 2, uint16_t)             \
  ROW(DT_UINT32, 8, 4, uint32_t)             \
  ROW(DT_INT64, 9, 8, int64_t)               \
  ROW(DT_UINT64, 10, 8, uint64_t)            \
  ROW(DT_DOUBLE, 11, 8, double)              \
  ROW(DT_BOOL, 12, 1, bool)                  \
  ROW(DT_STRING, 13, -1, void)               \
  ROW(DT_COMPLEX64, 16, 8, void)             \
  ROW(DT_COMPLEX128, 17, 16, void)           \
  ROW(DT_QINT8, 18, 1, void)                 \
  ROW(DT_QINT16, 19, 2, void)                \
  ROW(DT_QINT32, 20, 4, void)                \
  ROW(DT_QUINT8, 21, 1, void)                \
  ROW(DT_QUINT16, 22, 2, void)               \
  ROW(DT_BF16, 27, 2, bfloat16_t)            \
  ROW(DT_UNDEFINED, 28, -1, void)            \
  ROW(DT_INT4, 29, -1, void)                 \
  ROW(DT_UINT1, 30, -1, void)                \
  ROW(DT_INT2, 31, -1, void)                 \
  ROW(DT_UINT2, 32, -1, void)                \
  ROW(DT_COMPLEX32, 33, 4, void)             \
  ROW(DT_HIFLOAT8, 34, 1, hifloat8_t)        \
  ROW(DT_FLOAT8_E5M2, 35, 1, fp8_e5m2_t)     \
  ROW(DT_FLOAT8_E4M3FN, 36, 1, fp8_e4m3fn_t) \
  ROW(DT_FLOAT8_E8M0, 37, 1, void)           \
  ROW(DT_FLOAT4_E2M1, 40, -1, void)          \
  ROW(DT_FLOAT4_E1M2, 41, -1, void)          \
  ROW(DT_MAX, 42, -1, void)

// clang-format off
#define ULPLAB_HOST_FORMATS(ROW) \
  ROW(FORMAT_NCHW, 0) ROW(FORMAT_NHWC, 1) ROW(FORMAT_ND, 2) ROW(FORMAT_NC1HWC0, 3) \
  ROW(FORMAT_FRACTAL_Z, 4) ROW(FORMAT_NC1C0HWPAD, 5) ROW(FORMAT_NHWC1C0, 6) ROW(FORMAT_FSR_NCHW, 7) \
  ROW(FORMAT_FRACTAL_DECONV, 8) ROW(FORMAT_C1HWNC0, 9) ROW(FORMAT_FRACTAL_DECONV_TRANSPOSE, 10) \
  ROW(FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS, 11) ROW(FORMAT_NC1HWC0_C04, 12) \
  ROW(FORMAT_FRACTAL_Z_C04, 13) ROW(FORMAT_CHWN, 14) ROW(FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS, 15) \
  ROW(FORMAT_HWCN, 16) ROW(FORMAT_NC1KHKWHWC0, 17) ROW(FORMAT_BN_WEIGHT, 18) ROW(FORMAT_FILTER_HWCK, 19) \
  ROW(FORMAT_HASHTABLE_LOOKUP_LOOKUPS, 20) ROW(FORMAT_HASHTABLE_LOOKUP_KEYS, 21) \
  ROW(FORMAT_HASHTABLE_LOOKUP_VALUE, 22) ROW(FORMAT_HASHTABLE_LOOKUP_OUTPUT, 23) \
  ROW(FORMAT_HASHTABLE_LOOKUP_HITS, 24) ROW(FORMAT_C1HWNCoC0, 25) ROW(FORMAT_MD, 26) \
  ROW(FORMAT_NDHWC, 27) ROW(FORMAT_FRACTAL_ZZ, 28) ROW(FORMAT_FRACTAL_NZ, 29) ROW(FORMAT_NCDHW, 30) \
  ROW(FORMAT_DHWCN, 31) ROW(FORMAT_NDC1HWC0, 32) ROW(FORMAT_FRACTAL_Z_3D, 33) ROW(FORMAT_CN, 34) \
  ROW(FORMAT_NC, 35) ROW(FORMAT_DHWNC, 36) ROW(FORMAT_FRACTAL_Z_3D_TRANSPOSE, 37) \
  ROW(FORMAT_FRACTAL_ZN_LSTM, 38) ROW(FORMAT_FRACTAL_Z_G, 39) ROW(FORMAT_RESERVED, 40) \
  ROW(FORMAT_ALL, 41) ROW(FORMAT_NULL, 42) ROW(FORMAT_ND_RNN_BIAS, 43) ROW(FORMAT_FRACTAL_ZN_RNN, 44) \
  ROW(FORMAT_NYUV, 45) ROW(FORMAT_NYUV_A, 46) ROW(FORMAT_NCL, 47) ROW(FORMAT_FRACTAL_Z_WINO, 48) \
  ROW(FORMAT_C1HWC0, 49)
// clang-format on

#define ULPLAB_ROW(name, number, ...) C_##name = number,
enum C_DataType { ULPLAB_HOST_DTYPES(ULPLAB_ROW) };
enum C_Format { ULPLAB_HOST_FORMATS(ULPLAB_ROW) };
#undef ULPLAB_ROW
