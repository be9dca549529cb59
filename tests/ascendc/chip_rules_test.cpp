// Where the API reference gives a rule for one chip. The expected values are worked out from its pages.

#include "ascendc/calls_rig.h"

namespace ulplab::test {
namespace {

Numbers cancelling_repeats() {
  Numbers x(65);
  x[0] = 0x1p24;
  x[1] = 1;
  x[64] = -0x1p24;
  return x;
}

constexpr const char* kHalfMaskedSum = "BlockReduceSum(y, x, 1, 32, 1, 1, 8)";
constexpr const char* kOnlyValue = "WholeReduceMax(y, x, 64, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)";
constexpr const char* kMaskedCompare =
    "Duplicate(m.ReinterpretCast<uint16_t>(), uint16_t(0), 64); "
    "Compares(m, x, 0.0f, CMPMODE::GT, uint64_t(2), 4, UnaryRepeatParams()); "
    "Select(y, m, x, -1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 256)";
constexpr const char* kRoundingShift =
    "Cast(i, x, RoundMode::CAST_RINT, 256); ShiftRight(i, i, 1, 64, 4, UnaryRepeatParams(), true); "
    "Cast(y, i, RoundMode::CAST_NONE, 256)";

TEST_F(CallTest, RulesOfThe910b) {
  Numbers one_repeat(64, 1);
  one_repeat.push_back(7);
  check("ascend-910b",
        {{"Log2(g, h, m, 256)", {0x1p-20}, {-20}},
         {"Cosh(g, h, m, 256)", {0.03125}, {1 + 0x1p-10}},
         {"ClampMax(y, x, m, 6.0f, 256)", {NAN, 9, 1}, {NAN, 6, 1}},
         {"LeakyRelu(y, x, -0.5f, 256)", {-0.0, 0, -2}, {0, 0, 1}},
         {"ReduceSum(y, x, t, 128)", cancelling_repeats(), {0}},
         {kHalfMaskedSum, Numbers(64, 1), {8, 8, 8, 8, 7}},
         {"Adds<float, false>(y, x, 1.0f, 256)", {}, one_repeat},
         {kOnlyValue, counting(256), {63, 127, 191, 255, 7}},
         {kMaskedCompare, {1, 2, 3}, {1, 2, 3}},
         {kRoundingShift, {3}, {2}},
         {"Adds(y, x, float(GetBitCount<1>(7) + CountLeadingZero(1) + GetSFFValue<1>(8)), 256)",
          {0},
          {3 + 63 + 3}},
         mistake("ReduceMax(t, x, x, 256); Adds(y, x, 1.0f, 256)", "unwritten: work tensor"),
         mistake("Cast(m.ReinterpretCast<int8_t>(), h, RoundMode::CAST_ODD, 256)", "unsupported"),
         mistake("Copy(y, x, 256)", "unsupported: ascend-950"),
         mistake("Rint(y, x, m, 256)", "unsupported"),
         mistake("Adds(x[8], x, 1.0f, 56, 1, UnaryRepeatParams())", "overlap"),
         mistake("DataCopy(x, in, DataCopyParams{4096, 0, 0, 0})", "unsupported: 4,095"),
         mistake("DataCopyPad(x, in, DataCopyExtParams{1, 96, 0, 0, 0}, DataCopyPadExtParams<float>{true, 0, "
                 "9, 0})",
                 "unsupported: at most 32"),
         mistake("TBuf<> more[57]; for (auto& one : more) pipe.InitBuffer(one, 32)", "buffer_overflow: 64"),
         {"TBuf<> more[56]; for (auto& one : more) pipe.InitBuffer(one, 32)", {}, {7}},
         mistake("TBufPool<TPosition::VECCALC> pool; TBuf<> five[5]; pipe.InitBufPool(pool, 1024); "
                 "for (auto& one : five) pool.InitBuffer(one, 32)",
                 "buffer_overflow"),
         mistake("TQue<TPosition::VECIN, 1> q; pipe.InitBuffer(q, 9, 32); "
                 "for (int k = 0; k < 9; ++k) q.AllocTensor<float>()",
                 "buffer_overflow: 8"),
         {"TQue<TPosition::VECCALC, 1> q; pipe.InitBuffer(q, 9, 32); LocalTensor<float> all[9]; "
          "for (auto& one : all) one = q.AllocTensor<float>(); for (auto& one : all) q.FreeTensor(one)",
          {},
          {7}}});
}

TEST_F(CallTest, RulesOfThe950) {
  Numbers twice = counting(64);
  twice.push_back(0);
  check("ascend-950",
        {{"Sigmoid(g, h, m, 256)", {-10}, {762 * 0x1p-24}},
         {"Log10(g, h, 256)", {0x1p-24}, {-7.2265625}},
         {"Sinh(y, x, m, 256)", {-87}, {-INFINITY}},
         {"ReduceSum(y, x, t, 128)", cancelling_repeats(), {1}},
         {kHalfMaskedSum, Numbers(64, 1), {8, 8, 8, 8, 0}},
         {"BlockReduceMax(y, x, 1, 8, 1, 1, 8)", {1}, {1, -INFINITY}},
         {"PairReduceSum(y, x, 1, 4, 1, 1, 8)", {1, 2, 3, 4, 5}, {3, 7, 0}},
         {"Exp(y, x, 256)", {-100}, {0}},
         {"static constexpr ExpConfig c{ExpAlgo::PRECISION_1ULP_FTZ_FALSE}; Exp<float, c>(y, x, 256)",
          {-100},
          {std::exp(-100)}},
         {"Cast(i, x, RoundMode::CAST_RINT, 256); Abs(i, i, 256); Duplicate(n, 2, 256); Div(i, i, n, 256); "
          "Cast(y, i, RoundMode::CAST_RINT, 256)",
          {-7, 9},
          {3, 4}},
         {"Copy(t, x, 256); Rint(y, t, m, 256)", {2.5, 3.5}, {2, 4}},
         {"Subs(t, x, 1.0f, 256); Divs(y, t, 4.0f, 256)", {3}, {0.5}},
         {"DataCopyExtParams p{4, 256, 0, 0, 0}; p.srcStride = -256; DataCopyPad(y, in, p, "
          "DataCopyPadExtParams<float>())",
          counting(256), twice},
         mistake("ReduceSum(y, m.ReinterpretCast<float>(), t[248], 1024)", "out_of_bounds"),
         mistake(kRoundingShift, "unsupported: roundEn")});
}

TEST_F(CallTest, RulesOfThe310p) {
  check("ascend-310p", {{kOnlyValue, counting(256), {63 * 0x1p-149, 63, 63 * 0x1p-149, 127}, "unsupported"},
                        {"Floor(y, x, m, 256)", {2.5, -2.5}, {2, -3}},
                        {"Ceil(y, x, m, 256)", {2.5, -2.5}, {3, -2}},
                        {"Trunc(y, x, m, 256)", {2.5, -2.5}, {2, -2}},
                        mistake("Cast(h, x, RoundMode::CAST_RINT, 256)", "unsupported"),
                        mistake("Copy(y, x, 64, 4, {1, 1, 8, 8})", "unsupported")});
}

TEST_F(CallTest, RulesOfThe310b) {
  check("ascend-310b", {{kOnlyValue, counting(256), {63, 127, 191, 255, 7}},
                        {kMaskedCompare, {1, 2, 3}, {1, 2, -1}},
                        {kHalfMaskedSum, Numbers(64, 1), {8, 8, 8, 8, 0}},
                        {"BlockReduceMin(g, h, 1, 16, 1, 1, 8)", Numbers(16, 1), {1, 65504}},
                        mistake("Sigmoid(y, x, m, 256)", "unsupported: Sigmoid"),
                        mistake("Brcb(y, x, 4, {1, 8}); Rint(t, x, m, 256)", "unsupported: Brcb: Rint"),
                        mistake(kRoundingShift, "unsupported: roundEn")});
}

}  // namespace
}  // namespace ulplab::test
