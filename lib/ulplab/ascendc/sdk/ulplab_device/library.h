// The vendor's library functions that work element by element. The core has their formulas. Each comes with
// or without a count, and with or without scratch space, which is not touched.
#pragma once

#include "scratch.h"
#include "vector.h"

namespace ulplab::device {

inline void formula(const Call& call, int mode, uint32_t count, const Operand& dst, const Operand& a,
                    const Operand& b = {}, const Operand& c = {}) {
  core().compute(call, {Opcode::library, mode, dst, a, b, counted(count), c});
}

}  // namespace ulplab::device

namespace AscendC {

// These choose between the vendor's own coefficients, so they change nothing here.
enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class CosAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
using SinConfig = dev_::Config<SinAlgo>;
using CosConfig = dev_::Config<CosAlgo>;
using ErfConfig = dev_::Config<ErfAlgo>;
using AtanConfig = dev_::Config<AtanAlgo>;
using TanhConfig = dev_::Config<TanhAlgo>;
using PowerConfig = dev_::Config<PowerAlgo>;
constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
struct FmodConfig {
  FmodAlgo algo = FmodAlgo::NORMAL;
  uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};

// The four forms of a function that takes these operands. `precise` is its formula for a config that is not
// the first.
#define ULPLAB_CONFIGURED class T, bool isReuseSource = false, const auto &config = dev_::kUsualConfig
#define ULPLAB_FORMS(Name, precise, Parameters, ...)                                                      \
  template <ULPLAB_CONFIGURED>                                                                            \
  void Name(const LocalTensor<T>& dst, Parameters, uint32_t count, dev_::Site site = {}) {                \
    dev_::formula({int(config.algo) == 0 ? #Name : precise, site}, 0, count, dst.operand(), __VA_ARGS__); \
  }                                                                                                       \
  template <ULPLAB_CONFIGURED>                                                                            \
  void Name(const LocalTensor<T>& dst, Parameters, const dev_::Bytes&, uint32_t count,                    \
            dev_::Site site = {}) {                                                                       \
    dev_::formula({int(config.algo) == 0 ? #Name : precise, site}, 0, count, dst.operand(), __VA_ARGS__); \
  }                                                                                                       \
  template <ULPLAB_CONFIGURED>                                                                            \
  void Name(const LocalTensor<T>& dst, Parameters, const dev_::Bytes& = {}, dev_::Site site = {}) {       \
    dev_::formula({int(config.algo) == 0 ? #Name : precise, site}, 0, src.GetSize(), dst.operand(),       \
                  __VA_ARGS__);                                                                           \
  }

#define ULPLAB_OF_ONE(Name) ULPLAB_FORMS(Name, #Name, const LocalTensor<T>& src, src.operand())
#define ULPLAB_OF_TWO(Name, precise)                                                              \
  ULPLAB_FORMS(Name, precise, ULPLAB_LIST(const LocalTensor<T>& src, const LocalTensor<T>& src1), \
               src.operand(), src1.operand())
// clang-format off
ULPLAB_OF_ONE(Sinh) ULPLAB_OF_ONE(Cosh) ULPLAB_OF_ONE(Sigmoid) ULPLAB_OF_ONE(Log2) ULPLAB_OF_ONE(Log10)
ULPLAB_OF_ONE(Floor) ULPLAB_OF_ONE(Ceil) ULPLAB_OF_ONE(Trunc) ULPLAB_OF_ONE(Round) ULPLAB_OF_ONE(Rint)
ULPLAB_OF_ONE(Frac) ULPLAB_OF_ONE(Sign) ULPLAB_OF_ONE(Asinh) ULPLAB_OF_ONE(Acosh) ULPLAB_OF_ONE(Atanh)
ULPLAB_OF_ONE(Erf) ULPLAB_OF_ONE(Erfc) ULPLAB_OF_ONE(Sin) ULPLAB_OF_ONE(Cos) ULPLAB_OF_ONE(Tan)
ULPLAB_OF_ONE(Asin) ULPLAB_OF_ONE(Acos) ULPLAB_OF_ONE(Atan) ULPLAB_OF_ONE(Lgamma) ULPLAB_OF_ONE(Digamma)
ULPLAB_OF_TWO(Xor, "Xor") ULPLAB_OF_TWO(GeGLU, "GeGLU") ULPLAB_OF_TWO(ReGlu, "ReGlu") ULPLAB_OF_TWO(Hypot, "Hypot")
ULPLAB_OF_TWO(Fmod, "Fmod(ITERATION_COMPENSATION)") ULPLAB_OF_TWO(Power, "Power(DOUBLE_FLOAT_TECH)")
ULPLAB_FORMS(Tanh, "Tanh(SUBSECTION_COMPENSATION)", const LocalTensor<T>& src, src.operand())
ULPLAB_FORMS(Power, "Power(DOUBLE_FLOAT_TECH)", ULPLAB_LIST(const LocalTensor<T>& src, dev_::Same<T> exponent),
             src.operand(), dev_::scalar(exponent))
ULPLAB_FORMS(Power, "Power(DOUBLE_FLOAT_TECH)", ULPLAB_LIST(dev_::Same<T> base, const LocalTensor<T>& src),
             dev_::scalar(base), src.operand())
ULPLAB_FORMS(SwiGLU, "SwiGLU", ULPLAB_LIST(const LocalTensor<T>& src, const LocalTensor<T>& src1, float beta),
             src.operand(), src1.operand(), dev_::scalar(-beta))
// clang-format on

// A function that needs its count, with and without scratch space after its `First` parameters.
#define ULPLAB_BOTH_FORMS(Types, Name, First, Last, ...)                                        \
  template <Types>                                                                              \
  void Name(const LocalTensor<T>& dst, First, Last, dev_::Site site = {}) {                     \
    __VA_ARGS__;                                                                                \
  }                                                                                             \
  template <Types>                                                                              \
  void Name(const LocalTensor<T>& dst, First, const dev_::Bytes&, Last, dev_::Site site = {}) { \
    __VA_ARGS__;                                                                                \
  }

#define ULPLAB_GELU(Name)                                                                                  \
  ULPLAB_BOTH_FORMS(                                                                                       \
      ULPLAB_LIST(class T, bool highPrecision = false, bool highPerformance = false), Name,                \
      const LocalTensor<T>& src, uint32_t count,                                                           \
      dev_::formula({#Name, site},                                                                         \
                    highPrecision* dev_::kHighPrecision + highPerformance * dev_::kHighPerformance, count, \
                    dst.operand(), src.operand()))
                                        ULPLAB_GELU(Gelu) ULPLAB_GELU(FasterGelu) ULPLAB_GELU(FasterGeluV2)

#define ULPLAB_CLAMP(Name, Basic)                                                                      \
  ULPLAB_BOTH_FORMS(ULPLAB_LIST(class T, bool isReuseSource = false), Name, const LocalTensor<T>& src, \
                    ULPLAB_LIST(dev_::Same<T> bound, uint32_t count),                                  \
                    dev_::core().has({#Name, site}, #Name);                                            \
                    Basic(dst, src, bound, count, site))
                                            ULPLAB_CLAMP(ClampMax, Mins) ULPLAB_CLAMP(ClampMin, Maxs)

                                                ULPLAB_BOTH_FORMS(
                                                    ULPLAB_LIST(
                                                        class T, auto terms, bool isReuseSource = false,
                                                        std::enable_if_t<
                                                            !std::is_same_v<decltype(terms), bool>, int> = 0),
                                                    Exp, const LocalTensor<T>& src, uint32_t count,
                                                    if (terms == 0) return Exp(dst, src, count, site);
                                                    dev_::formula({"Exp(taylorExpandLevel)", site}, terms,
                                                                  count, dst.operand(), src.operand()))

    // The 950 has the basic call, which is fused there.
    template <class T, class U, bool isReuseSource = false>
    void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, dev_::Same<U> value, const dev_::Bytes&,
              uint32_t count, dev_::Site site = {}) {
  const dev_::Call call{"Axpy(sharedTmpBuffer)", site};
  if (sizeof(U) == 2 && dev_::kLibrary != 950)
    return dev_::formula(call, 0, count, dst.operand(), src.operand(), dev_::scalar(value), dst.operand());
  dev_::core().has(call, call.name);
  Axpy(dst, src, value, count, site);
}

template <class T, bool isReuseSource = false>
void Log(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, dev_::Site site = {}) {
  dev_::core().has({"Log", site}, "Log");
  dev_::core().compute({"Log", site},
                       {dev_::Opcode::ln, 0, dst.operand(), src.operand(), {}, dev_::counted(count)});
}
template <class T, bool isReuseSource = false>
void Log(const LocalTensor<T>& dst, const LocalTensor<T>& src, const dev_::Bytes&, uint32_t count,
         dev_::Site site = {}) {
  Log(dst, src, count, site);
}
template <class T, bool isReuseSource = false>
void Log(const LocalTensor<T>& dst, const LocalTensor<T>& src, const dev_::Bytes& = {},
         dev_::Site site = {}) {
  Log(dst, src, src.GetSize(), site);
}

// x / (1 + exp(-beta x)) in the operand's type, as the reference writes it.
#define ULPLAB_SWISH(Name, beta, ...)                                                                    \
  template <class T, bool isReuseSource = false>                                                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,                        \
            __VA_ARGS__ dev_::Site site = {}) {                                                          \
    dev_::core().has({#Name, site}, #Name);                                                              \
    if (count > 0 && dst.at().offset == src.at().offset && dev_::kLibrary != 950)                        \
      dev_::core().stop({"Swish or Silu", site}, "cannot work in place; give it another destination");   \
    dev_::formula({#Name, site}, 0, count, dst.operand(), src.operand(), dev_::scalar(T(-float(beta)))); \
  }
ULPLAB_SWISH(Swish, beta, dev_::Same<T> beta, )
ULPLAB_SWISH(Silu, 1, )

}  // namespace AscendC
