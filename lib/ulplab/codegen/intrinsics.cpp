#include "ulplab/codegen/intrinsics.h"

namespace ulplab::codegen {
namespace {

using TypeSpelling = InstructionSet::TypeSpelling;
using Spelling = InstructionSet::Spelling;

// clang-format off

// Beside values of 32 bits, a 16-bit value takes the low half of a lane, where the conversions read and write it.
InstructionSet sve() {
  using enum ir::Op;
  using enum Type;
  static constexpr auto kTypes = std::to_array<TypeSpelling>({
      {fp32, "svfloat32_t", "f32", "svdup_f32({a})", "svld1_f32(active, {a})", "svst1_f32(active, {a}, {b})"},
      {i32, "svint32_t", "s32", "svdup_s32({a})", "svld1_s32(active, {a})", "svst1_s32(active, {a}, {b})"},
      {fp16, "svfloat16_t", "f16", "svdup_f16({a})", "svreinterpret_f16(svld1_u16(active, {a}))",
       "svst1_u16(active, {a}, svreinterpret_u16({b}))"},
      {bf16, "svuint16_t", "u16", "svdup_u16({a})", "svld1_u16(active, {a})", "svst1_u16(active, {a}, {b})"},
      {i16, "svint16_t", "s16", "svdup_s16({a})", "", ""},
      {mask, "svbool_t", "", "", "", ""},
  });
  static constexpr auto kWidened = std::to_array<TypeSpelling>({
      {fp16, "", "", "", "svreinterpret_f16(svld1uh_u32(active, {a}))", "svst1h_u32(active, {a}, svreinterpret_u32({b}))"},
      {bf16, "", "", "", "svreinterpret_u16(svld1uh_u32(active, {a}))", "svst1h_u32(active, {a}, svreinterpret_u32({b}))"},
  });
  static constexpr auto kOperations = std::to_array<Spelling>({
      {add, "svadd_x(all, {a}, {b})"},
      {sub, "svsub_x(all, {a}, {b})"},
      {mul, "svmul_x(all, {a}, {b})"},
      {div, "svdiv_x(all, {a}, {b})"},
      {sqrt, "svsqrt_x(all, {a})"},
      {abs, "svabs_x(all, {a})"},
      {flip_sign, "svneg_x(all, {a})"},
      {min, "svmin_x(all, {a}, {b})"},
      {max, "svmax_x(all, {a}, {b})"},
      {fmin, "svminnm_x(all, {a}, {b})"},
      {fmax, "svmaxnm_x(all, {a}, {b})"},
      {rec, "svrecpe({a})"},
      {rsq, "svrsqrte({a})"},
      {newton, "svrecps({a}, {b})"},
      {newton_rsq, "svrsqrts({a}, {b})"},
      {fexpa, "svexpa(svreinterpret_u32({a}))", i32},
      {fexpa, "svexpa(svreinterpret_u16({a}))"},
      // With _x, GCC would scale a second time in place of a select that follows.
      {ldexp, "svscale_m(all, {a}, {b})"},
      {bit_and, "svand_x(all, {a}, {b})"},
      {bit_or, "svorr_x(all, {a}, {b})"},
      {bit_xor, "sveor_x(all, {a}, {b})"},
      {shl, "svlsl_x(all, {a}, {k})"},
      {sar, "svasr_x(all, {a}, {k})"},
      {shr, "svreinterpret_s32(svlsr_x(all, svreinterpret_u32({a}), {k}))", i32},
      {shr, "svreinterpret_s16(svlsr_x(all, svreinterpret_u16({a}), {k}))"},
      {lt, "svcmplt(all, {a}, {b})"},
      {le, "svcmple(all, {a}, {b})"},
      {eq, "svcmpeq(all, {a}, {b})"},
      {ne, "svcmpne(all, {a}, {b})"},
      {select, "svsel({a}, {b}, {c})"},
      {bitcast, "svreinterpret_{t}({a})"},
      {integral, "svrint{m}_x(all, {a})"},
      {cast, "svreinterpret_u16(svcvt_bf16_x(all, {a}))", fp32, bf16},
      {cast, "svreinterpret_f32(svlsl_x(all, svreinterpret_u32({a}), 16))", bf16},
      {cast, "svexth_x(all, svreinterpret_s32({a}))", i16, i32},
      {cast, "svcvt_{t}_x(all, {a})"},
      {lookup, "svreinterpret_{t}({name}_gather({b}, {k}, {a}, {c}))", {}, {}, R"(
// An index outside the table reads nothing, and gives `missing`.
static inline svuint32_t {name}_gather(const uint32_t* table, uint32_t size, svint32_t index, uint32_t missing) {{
  const svbool_t inside = svcmplt(svptrue_b32(), svreinterpret_u32(index), size);
  return svsel(inside, svld1_gather_index(inside, table, index), svdup_u32(missing));
}}
)"},
  });
  return {"arm-neoverse-v2", "arm_sve.h", "-march=armv8.6-a+sve", kTypes, kWidened, kOperations,
          {"svmla_x(all, {c}, {a}, {b})", "svmls_x(all, {c}, {a}, {b})", "svnmls_x(all, {c}, {a}, {b})",
           "svnmla_x(all, {c}, {a}, {b})"},
          {"n", "a", "m", "p", "z"}, 0};
}

InstructionSet avx512() {
  using enum ir::Op;
  using enum Type;
  constexpr std::string_view kLoadHalves = "_mm256_loadu_si256((const __m256i*)({a}))";
  constexpr std::string_view kStoreHalves = "_mm256_storeu_si256((__m256i*)({a}), {b})";
  static constexpr auto kTypes = std::to_array<TypeSpelling>({
      {fp32, "__m512", "ps", "_mm512_set1_ps({a})", "_mm512_loadu_ps({a})", "_mm512_storeu_ps({a}, {b})"},
      {i32, "__m512i", "epi32", "_mm512_set1_epi32({a})", "_mm512_loadu_si512({a})", "_mm512_storeu_si512({a}, {b})"},
      {fp16, "__m256i", "", "", kLoadHalves, kStoreHalves},
      {bf16, "__m256i", "", "", kLoadHalves, kStoreHalves},
      {i16, "__m256i", "", "_mm256_set1_epi16({a})", "", ""},
      {mask, "__mmask16", "", "", "", ""},
  });
  static constexpr auto kOperations = std::to_array<Spelling>({
      {add, "_mm512_add_{t}({a}, {b})"},
      {sub, "_mm512_sub_{t}({a}, {b})"},
      {mul, "_mm512_mullo_epi32({a}, {b})", i32},
      {mul, "_mm512_mul_ps({a}, {b})"},
      {div, "_mm512_div_ps({a}, {b})"},
      {sqrt, "_mm512_sqrt_ps({a})"},
      {abs, "_mm512_abs_ps({a})"},
      {flip_sign, "_mm512_castsi512_ps(_mm512_xor_epi32(_mm512_castps_si512({a}), _mm512_set1_epi32(INT32_MIN)))"},
      {copysign, "{name}_copysign({a}, {b})", {}, {}, R"(
// The truth table 0xd8 takes each bit from b where the third operand has a 1, and otherwise from a.
static inline __m512 {name}_copysign(__m512 a, __m512 b) {{
  return _mm512_castsi512_ps(
      _mm512_ternarylogic_epi32(_mm512_castps_si512(a), _mm512_castps_si512(b), _mm512_set1_epi32(INT32_MIN), 0xd8));
}}
)"},
      {min, "_mm512_min_{t}({a}, {b})"},
      {max, "_mm512_max_{t}({a}, {b})"},
      {rec, "_mm512_rcp14_ps({a})"},
      {rsq, "_mm512_rsqrt14_ps({a})"},
      {scalef, "_mm512_scalef_ps({a}, {b})"},
      {getexp, "_mm512_getexp_ps({a})"},
      {getmant, "_mm512_getmant_ps({a}, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero)"},
      {bit_and, "_mm512_and_epi32({a}, {b})"},
      {bit_or, "_mm512_or_epi32({a}, {b})"},
      {bit_xor, "_mm512_xor_epi32({a}, {b})"},
      {shl, "_mm512_slli_epi32({a}, {k})"},
      {sar, "_mm512_srai_epi32({a}, {k})"},
      {shr, "_mm512_srli_epi32({a}, {k})"},
      {lt, "_mm512_cmp_ps_mask({a}, {b}, _CMP_LT_OQ)", fp32},
      {le, "_mm512_cmp_ps_mask({a}, {b}, _CMP_LE_OQ)", fp32},
      {eq, "_mm512_cmp_ps_mask({a}, {b}, _CMP_EQ_OQ)", fp32},
      {ne, "_mm512_cmp_ps_mask({a}, {b}, _CMP_NEQ_UQ)", fp32},
      {lt, "_mm512_cmplt_epi32_mask({a}, {b})"},
      {le, "_mm512_cmple_epi32_mask({a}, {b})"},
      {eq, "_mm512_cmpeq_epi32_mask({a}, {b})"},
      {ne, "_mm512_cmpneq_epi32_mask({a}, {b})"},
      {select, "_mm512_mask_blend_{t}({a}, {c}, {b})"},
      {bitcast, "_mm512_castps_si512({a})", fp32},
      {bitcast, "_mm512_castsi512_ps({a})", i32},
      {bitcast, "{a}"},
      {integral, "_mm512_roundscale_ps({a}, {m})"},
      {cast, "_mm512_cvt_roundps_epi32({a}, {m})", fp32, i32},
      {cast, "_mm512_cvt_roundepi32_ps({a}, {m})", i32},
      {cast, "_mm512_cvtps_ph({a}, {m})", fp32, fp16},
      {cast, "_mm512_cvtph_ps({a})", fp16},
      {cast, "_mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32({a}), 16))", bf16},
      {cast, "{name}_to_bf16({a})", fp32, bf16, R"(
// Rounds to nearest even.
static inline __m256i {name}_to_bf16(__m512 a) {{
  const __m512i bits = _mm512_castps_si512(a);
  const __m512i is_odd = _mm512_and_epi32(_mm512_srli_epi32(bits, 16), _mm512_set1_epi32(1));
  const __m512i raised = _mm512_add_epi32(_mm512_add_epi32(bits, _mm512_set1_epi32(0x7fff)), is_odd);
  const __mmask16 is_number = _mm512_cmp_ps_mask(a, a, _CMP_ORD_Q);
  return _mm512_cvtepi32_epi16(_mm512_mask_srli_epi32(_mm512_set1_epi32(0x7fc0), is_number, raised, 16));
}}
)"},
      {lookup, "_mm512_castsi512_ps({name}_gather({b}, {k}, {a}, {c}))", {}, fp32, R"(
// An index outside the table reads nothing, and gives `missing`.
static inline __m512i {name}_gather(const uint32_t* table, int size, __m512i index, int missing) {{
  const __mmask16 inside = _mm512_cmplt_epu32_mask(index, _mm512_set1_epi32(size));
  return _mm512_mask_i32gather_epi32(_mm512_set1_epi32(missing), inside, index, table, 4);
}}
)"},
      {lookup, "_mm512_mask_i32gather_epi32(_mm512_set1_epi32({c}), _mm512_cmplt_epu32_mask({a}, _mm512_set1_epi32({k})), {a}, {b}, 4)"},
  });
  return {"x86-avx512", "immintrin.h", "-mavx512f", kTypes, {}, kOperations,
          {"_mm512_fmadd_ps({a}, {b}, {c})", "_mm512_fnmadd_ps({a}, {b}, {c})", "_mm512_fmsub_ps({a}, {b}, {c})",
           "_mm512_fnmsub_ps({a}, {b}, {c})"},
          {"_MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC", "", "_MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC",
           "_MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC", "_MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC"},
          16};
}

// clang-format on

}  // namespace

const InstructionSet& instruction_set(target::Intrinsics intrinsics) {
  static const std::array sets = {sve(), avx512()};
  return sets.at(static_cast<size_t>(intrinsics) - 1);
}

}  // namespace ulplab::codegen
