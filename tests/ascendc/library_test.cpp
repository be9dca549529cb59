// The library's calls and the register API, against the C library and sums in double.

#include <numeric>

#include "ascendc/calls_rig.h"

namespace ulplab::test {
namespace {

using testing::Contains;

BodyCase like(const std::string& body, double (*function)(double), const Numbers& inputs = {0.5, -0.75, 0.25},
              double tolerance = 4e-6) {
  return {body, inputs, mapped(inputs, function), "", tolerance};
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double tanh_gelu(double x) { return x * logistic(1.5957691216 * (x + 0.044715 * x * x * x)); }

std::vector<BodyCase> math_cases() {
  const std::string three = "Duplicate(t, 3.0f, 256); ";
  return {like("Erf(y, x, m, 256)", std::erf),
          like("Erfc(y, x, 256)", std::erfc),
          like("Sin(y, x, 256)", std::sin),
          like("Cos(y, x, m, 256)", std::cos),
          like("Tan(y, x, 256)", std::tan),
          like("Asin(y, x, 256)", std::asin),
          like("Acos(y, x, 256)", std::acos),
          like("Atan(y, x, 256)", std::atan),
          like("Lgamma(y, x, 256)", [](double x) { return std::log(std::abs(std::tgamma(x))); }),
          like("Asinh(y, x, 256)", std::asinh),
          like("Acosh(y, x, 256)", std::acosh, {1.5, 9}),
          like("Atanh(y, x, 256)", std::atanh),
          like("Gelu(y, x, m, 256)", tanh_gelu),
          like("FasterGelu(y, x, 256)", [](double x) { return x * logistic(1.702 * x); }),
          like("Exp<float, 15, false>(y, x, m, 256)", std::exp, {0.5, -3.25, 7}),
          like("Power(y, x, 3.0f, 256)", [](double x) { return x * x * x; }),
          like(three + "Power(y, t, x, m, 256)", [](double x) { return std::pow(3, x); }),
          like(three + "Fmod(y, x, t, 256)", [](double x) { return std::fmod(x, 3); }, {7.5, -4}),
          like("Axpy(y, x, 2.0f, m, 256)", [](double x) { return 7 + 2 * x; }),
          like(three + "SwiGLU(y, t, x, 1.0f, m, 256)", [](double x) { return 3 * x * logistic(x); }),
          like(three + "GeGLU(y, t, x, m, 256)", [](double x) { return 3 * tanh_gelu(x); }),
          like(three + "ReGlu(y, t, x, m, 256)", [](double x) { return 3 * std::max(x, 0.0); }),
          like("Gelu(g, h, m, 256)", tanh_gelu, {0.5, -0.75}, 4e-3)};
}

// Four rows of 64, of which the first two are checked.
std::vector<BodyCase> row_cases() {
  const Numbers x = counting(256, -2, 1.0 / 32);
  const auto by_rows = [&](auto output) {
    Numbers all;
    for (const int first : {0, 64}) {
      const auto mean_of = [&](auto term) {
        return std::transform_reduce(x.begin() + first, x.begin() + first + 64, 0.0, std::plus(), term) / 64;
      };
      for (int i = 0; i < 64; ++i) all.push_back(output(x[first + i], mean_of));
    }
    return all;
  };
  const Numbers softmax = by_rows([](double v, auto mean_of) {
    return std::exp(v) / 64 / mean_of([](double u) { return std::exp(u); });
  });
  const Numbers rms = by_rows([](double v, auto mean_of) {
    return 2 * v / std::sqrt(mean_of([](double u) { return u * u; }) + 0.25);
  });
  const Numbers layer = by_rows([](double v, auto mean_of) {
    const double mean = mean_of([](double u) { return u; });
    return 2 * (v - mean) / std::sqrt(mean_of([&](double u) { return (u - mean) * (u - mean); }) + 0.25) + 5;
  });
  const std::string norm = "Duplicate(t, 2.0f, 64); Duplicate(t[64], 5.0f, 64); ";
  const std::string lengths = " p; p.bLength = 1; p.sLength = 4; p.hLength = p.originalHLength = 64; ";
  return {{"SoftMax<float>(y, x, SoftMaxTiling(), {4, 64, 4, 64})", x, softmax, "", 2e-6},
          {"SoftMax<float>(x, t, t[64], x, m, SoftMaxTiling(), {4, 64, 4, 64}); DataCopy(x, in, 256); "
           "SimpleSoftMax<float>(y, t, t[64], x, m, SoftMaxTiling(), {4, 64, 4, 64})",
           x, softmax, "", 2e-6},
          {"LogSoftMax<float>(y, t, t[64], x, m, LogSoftMaxTiling(), {4, 64, 4, 64})", x,
           mapped(softmax, [](double p) { return std::log10(p); }), "", 2e-6},
          {norm + "RmsNormTiling" + lengths + "RmsNorm(y, x, t, m, 0.25f, p)", x, rms, "", 2e-6},
          {norm + "LayerNormTiling" + lengths + "LayerNorm(y, t[128], t[192], x, t, t[64], m, 0.25f, p)", x,
           layer, "", 2e-6},
          {"uint32_t s[] = {4, 64}; ReduceSum<float, Pattern::Reduce::AR>(y, x, m, s, true)",
           counting(256),
           {2016, 6112}},
          {"uint32_t s[] = {4, 64}; ReduceMax<float, Pattern::Reduce::RA>(y, x, m, s, true)",
           counting(256),
           {192, 193}},
          // The first row, in parts of 24, 24 and 16.
          {norm + "Duplicate(t[128], 0.0f, 64); for (uint32_t k = 0; k < 3; ++k) WelfordUpdate(t[128], "
                  "t[160], t[128], t[160], "
                  "x[24 * k], WelfordUpdateParam{1, 24, k < 2 ? 24U : 16U, 1.0f / (k + 1)}); "
                  "WelfordFinalize(t[192], t[201], t[128], t[160], m, WelfordFinalizePara{3, 24, 3, 16, 2, "
                  "8, 1.0f / 24, 1.0f / 64}); "
                  "Normalize(y, t[210], t[192], t[201], x, t, t[64], 0.25f, NormalizePara{1, 64, 64})",
           x,
           {layer.begin(), layer.begin() + 64},
           "",
           2e-6},
          {"Sum(y, x, m, SumParams{4, 64, 3})", counting(256), {3, 195}},
          {"Mean(y, x, m, MeanParams{4, 64, 4})", counting(256), {1.5, 65.5}}};
}

TEST_F(CallTest, TheMathLibraryIsNearItsFunctions) {
  const auto results = check("ascend-910b", math_cases());
  EXPECT_THAT(results.at(2)["assumed"], Contains("Sin"));
  check("ascend-950", math_cases());
}

TEST_F(CallTest, TheLibraryWorksOverRows) {
  check("ascend-910b", row_cases());
  check("ascend-950", row_cases());
}

TEST_F(CallTest, DropOutTakesBytesAndBits) {
  const std::string words = "Duplicate(m.ReinterpretCast<uint16_t>(), uint16_t";
  check("ascend-910b",
        {{words + "(0x0100), 128); DropOut(y, x, m, 0.5f, DropOutShapeInfo{1, 32, 32})",
          {INFINITY, 1, 2, 3},
          {NAN, 2, 0, 6}},
         {words + "(0xaaaa), 128); DropOut(y, x, m, m[1024], 0.5f, DropOutShapeInfo{2, 128, 16})",
          {INFINITY, 1, 2, 3},
          {0, 2, 0, 6}},
         // The second row's mask starts at byte 32.
         {words + "(0), 16); Duplicate(m[32].ReinterpretCast<uint16_t>(), uint16_t(0x0101), 16); "
                  "DropOut(y, x, m, 0.25f, DropOutShapeInfo{2, 8, 32})",
          Numbers(16, 1),
          {0, 0, 0, 0, 0, 0, 0, 0, 4, 4}}});
}

TEST_F(CallTest, ElementsChangePlacesAndTypes) {
  check("ascend-910b",
        {{"uint64_t kept; GatherMask(y, x, 2, false, 0, {1, 4, 8, 8}, kept); y.SetValue(2, kept)",
          counting(256),
          {1, 3, 128, 7, 9}},
         {"Transpose(g, h)", counting(256), {0, 16, 32}},
         {"auto w = m.ReinterpretCast<int64_t>(); Cast(w, x, RoundMode::CAST_FLOOR, 256); Cast(y, w, "
          "RoundMode::CAST_RINT, 256)",
          {-2.5, 0x1p40},
          {-3, 0x1p40}},
         {"auto w = m.ReinterpretCast<int4b_t>(); Cast(w, h, RoundMode::CAST_RINT, 256); Cast(g, w, "
          "RoundMode::CAST_NONE, 256)",
          {-2.5, 9, 3, -20},
          {-2, 7, 3, -8}}});
}

TEST_F(CallTest, ACopyOfSeveralDimensionsBroadcastsAndTransposes) {
  check("ascend-950",
        {{"DataCopy<float, 2>(y, in, NdDmaParams<float, 2>{{{0, 1}, {1, 2}, {2, 3}}, 0})",
          counting(256),
          {0, 0, 1, 1, 2, 2, 7}},
         {"DataCopy<float, 3>(y, in, NdDmaParams<float, 3>{{{4, 2, 1}, {1, 2, 4}, {2, 2, 2}}, 0})",
          counting(256),
          {0, 4, 2, 6, 1, 5, 3, 7}}});
}

TEST_F(CallTest, APaddedCopyMayBeCompactOrInLoops) {
  check("ascend-950",
        {{"DataCopyPad<float, PaddingMode::Compact>(y, in, DataCopyExtParams{2, 8, 4, 0, 0}, "
          "DataCopyPadExtParams<float>())",
          counting(256),
          {0, 1, 3, 4}},
         {"SetLoopModePara({2, 1, 400, 32, 0, 0}, DataCopyMVType::OUT_TO_UB); "
          "DataCopyPad(y, in, DataCopyExtParams{1, 32, 0, 0, 0}, DataCopyPadExtParams<float>())",
          counting(256),
          {0, 1, 2, 3, 4, 5, 6, 7, 100, 101}}});
}

TEST_F(CallTest, RegistersComputeOnTheLanesOfTheirMask) {
  const auto on_registers = [](const std::string& calls) {
    return "using namespace MicroAPI; RegTensor<float> a, b; uint32_t left = 3; MaskReg on = "
           "UpdateMask<float>(left), "
           "all = CreateMask<float>(); DataCopy(a, (float*)x.GetPhyAddr()); " +
           calls + "; DataCopy((float*)y.GetPhyAddr(), b, all)";
  };
  const auto results =
      check("ascend-950",
            {{on_registers("Muls(b, a, 2.0f, on)"), {1, 2, 3, 4}, {2, 4, 6, 0}},
             {on_registers("ReduceSum(b, a, on)"), {1, 2, 3, 4}, {6, 0}},
             {on_registers("ReduceMax(b, a, all); Duplicate(b, b, all); FusedExpSub(b, a, b, all)"),
              {1, 2},
              {std::exp(-1), 1}},
             {on_registers("MaskReg big; CompareScalar<float, CMPMODE::GT>(big, a, 1.5f, all); "
                           "Neg(b, a, all); Select(b, a, b, big)"),
              {1, 2},
              {-1, 2}},
             {on_registers("static constexpr CastTrait odd{RegLayout::ONE}; RegTensor<half> c; "
                           "DataCopy(c, (half*)h.GetPhyAddr()); "
                           "Cast<float, half, odd>(b, c, CreateMask<half>())"),
              {1, 2, 3, 4},
              {2, 4}},
             {on_registers("DataCopy<float, LoadDist::DIST_BRC_B32>(b, (float*)x.GetPhyAddr() + 1)"),
              {1, 2},
              {2, 2, 2}},
             mistake(on_registers("DataCopy(b, (float*)x.GetPhyAddr() + 1)"), "misaligned: 4 bytes into"),
             mistake(on_registers("b = a; DataCopy((float*)y.GetPhyAddr() + 224, b, all)"), "out_of_bounds"),
             mistake(on_registers("Add(b, a, b, all)"), "unwritten")});
  EXPECT_THAT(results.at(2)["assumed"], Contains("Exp"));
  check("ascend-910b", {mistake(on_registers("b = a"), "register API: ascend-950")});
}

}  // namespace
}  // namespace ulplab::test
