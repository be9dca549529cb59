// Ways of writing an operator that the samples do not show.

#include <cmath>

#include "ascendc/launch_rig.h"
#include "support/variable.h"
#include "ulplab/ascendc/source/toolchain.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

class Idioms : public LaunchTest {
 protected:
  static Words way(int number, Words more = {}) {
    more.insert(more.end(), {"--blocks", "1", "--tiling", fmt::format("way={}", number)});
    return more;
  }

  // Each call that makes the element, as "NAME at LINE".
  static Words calls_in(const std::string& file, const Words& options) {
    Words command = {"explain", file, "3", "--function", "x"};
    command.insert(command.end(), options.begin(), options.end());
    const json explained = json_from(command);
    Words calls;
    for (const json& step : explained["results"][0]["instructions"])
      calls.push_back(
          fmt::format("{} at {}", step["instruction"].get<std::string>(), step["line"].get<int>()));
    return calls;
  }
};

constexpr std::string_view kRegister = R"(using namespace AscendC;
using T = DTYPE_X;
ENTRY choose(GM_ADDR x, GM_ADDR y, int way) {
  share<T>(x, y, 256, [&](LocalTensor<T> out, LocalTensor<T> in, uint32_t) {
    constexpr int each = 256 / sizeof(T), repeats = 256 / each;
    const LocalTensor<T> ones(TPosition::VECCALC, 4096, 256), held(TPosition::VECCALC, 8192, 16);
    const LocalTensor<uint8_t> bits(TPosition::VECCALC, 9216, 128);
    Duplicate(ones, 1, 256);
    for (int i = 0; i < repeats && way < 2; ++i) {
      Compare(in[i * each], ones, CMPMODE::GT, each, {});
      if (way == 0) Select<T, SELMODE::VSEL_CMPMASK_SPR>(out[i * each], in[i * each], ones, 1, {});
      if (way == 1) GetCmpMask(bits), Select(out[i * each], bits, in[i * each], ones, SELMODE::VSEL_CMPMASK_SPR, each);
    }
    if (way >= 2 && way <= 5) Compare(bits, in, ones, CMPMODE::GT, 256);
    if (way == 2) SetCmpMask(bits);
    if (way == 3) held.SetValue(0, 7), SetCmpMask(held);
    if (way == 4) held.ReinterpretCast<uint32_t>().SetValue(0, uint32_t(uint64_t(bits.GetPhyAddr()))), SetCmpMask(held);
    if (way == 5) held.ReinterpretCast<uint32_t>().SetValue(0, uint32_t(uint64_t(bits.GetPhyAddr())) - 65536), SetCmpMask(held);
    if (way == 2 || way == 6) Select<T, SELMODE::VSEL_CMPMASK_SPR>(out, in, ones, repeats, {});
    if (way == 3) Select(out, bits, in, repeats, {1, 1, 1, 8, 8, 8});
    if (way == 4 || way == 5) Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(out, in, ones, repeats, {});
  });
})";

TEST_F(Idioms, CompareAndSelectGoThroughTheMaskRegister) {
  const std::string file = kernel(kRegister);
  Numbers x(256);
  for (int i = 0; i < 256; ++i) x[i] = (i * 37 % 41 - 20) / 4.0;
  for (const auto& [dtype, each] : {std::pair{"fp16", 128}, std::pair{"fp32", 64}}) {
    for (int number = 0; number < 5; ++number) {
      Numbers want(256);
      for (int i = 0; i < 256; ++i) want[i] = x[number == 2 ? i % each : i] > 1 ? x[i] : number == 3 ? 7 : 1;
      EXPECT_EQ(run(file, way(number, {"--dtype", dtype}), x).outputs, want) << dtype << " " << number;
    }
  }
  EXPECT_THAT(calls_in(file, way(0)), Contains("Compare at 11"));
  EXPECT_THAT(calls_in(file, way(1)), testing::IsSupersetOf({"Compare at 11", "GetCmpMask at 13"}));
  EXPECT_TRUE(refuses(file, way(5), "takes its mask's address from the register, which holds none"));
  EXPECT_THAT(run_ulplab(run_command(file, way(6))).err, HasSubstr("op.cpp:20: unwritten"));
  EXPECT_TRUE(refuses(file, way(0, {"--target", "ascend-310b"}), "has no Compare through the mask register"));
}

TEST_F(Idioms, ACallMayBeAPointerOrATemplateArgument) {
  const std::string file = kernel(R"(using namespace AscendC;
template <class T> using In = const LocalTensor<T>&;
enum class Kind { Relu, Abs };
template <class T, void (*f)(In<T>, In<T>, In<T>, uint64_t, uint8_t, const BinaryRepeatParams&)>
void twice(In<T> out, In<T> in) { f(out, in, in, 64, 1, {}); }
void once(In<float> out, In<float> in, void (*f)(In<float>, In<float>, const int32_t&), Kind) { f(out, in, 64); }
ENTRY passed(GM_ADDR x, GM_ADDR y, int way) {
  share<float>(x, y, 64, [&](In<float> out, In<float> in, uint32_t) {
    float least = 0, Max;
    void (*by)(In<float>, In<float>, const float&, const int32_t&) = &::AscendC::Muls<float>;
    if (way == 0) twice<float, Add<float>>(out, in);
    if (way == 1) twice<float, AscendC::Mul<float, true>>(out, in);
    if (way == 2) once(out, in, AscendC::Abs, Kind::Abs);
    if (way == 3) by(out, in, max(least, Max = 5), 64);
  });
})");
  EXPECT_THAT(run(file, way(0)).outputs, ElementsAre(2, -4));
  EXPECT_THAT(run(file, way(1)).outputs, ElementsAre(1, 4));
  EXPECT_THAT(run(file, way(2)).outputs, ElementsAre(1, 2));
  EXPECT_THAT(run(file, way(3)).outputs, ElementsAre(5, -10));
  EXPECT_THAT(calls_in(file, way(1)), Contains("Mul at 13"));
}

TEST_F(Idioms, AKernelMayIncludeItsHostsHeaders) {
  folder.write("Times/op_host/times_tiling.h", R"(#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(TimesData)
TILING_DATA_FIELD_DEF_ARR(uint8_t, 3, spare);
TILING_DATA_FIELD_DEF(uint64_t, totalLength);
TILING_DATA_FIELD_DEF(float, by);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Times, TimesData)
})");
  const std::string file = kernel(R"(#include "../op_host/times_tiling.h"
#include "platform/platform_ascendc.h"
uint32_t blocks() { return platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv(); }
ge::graphStatus tile(gert::TilingContext* context) { return context->SetBlockDim(blocks()); }
inline [aicore] float factor(const TimesData& data) { return data.get_by(); }
ENTRY times(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  scale(x, y, data.totalLength, factor(data));
})",
                                  "Times/op_kernel/times.cpp");
  EXPECT_THAT(run(file, {"--tiling", "by=4"}).outputs, ElementsAre(4, -8));
  folder.write("Times/op_host/times.cpp", R"(#include "times_tiling.h"
#include "register/op_impl_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
  optiling::TimesData data;
  data.set_totalLength(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
  const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
  const ge::Shape shape({384});
  uint32_t most[3] = {9, 9, 9}, least;
  AscendC::GetRoundMaxMinTmpSize(chip, shape, 2, false, most[0], least);
  AscendC::GetSwishTmpSize(shape, 2, false, most[1], least);
  AscendC::GetBroadCastMaxMinTmpSize(chip, shape, shape, 2, false, most[2], least);
  data.set_by(most[0] / 512 + most[1] + most[2]);  // 384 floats are 3 x 512 bytes
  data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());
  return context->SetBlockDim(4);
}
IMPL_OP_OPTILING(Times).Tiling(Tile);)");
  const Ran ran = run(folder.path("Times"));
  EXPECT_THAT(ran.outputs, ElementsAre(3, -6));
  EXPECT_EQ(ran.launch["tiling"]["totalLength"], 16384);
}

TEST_F(Idioms, AnEntryMayStandInAHeaderBeDefinedTwiceAndReadNoTilingField) {
  const std::string file = kernel(R"(#include "kernel_operator_dump_tensor_intf_impl.h"
#include "impl/dav_c220/kernel_operator_reg_others_impl.h"
__global__ __aicore__ void sqrt(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  scale(x, y, 64, 2);
}
template <uint32_t key> __global__ __aicore__ void sqrt(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) { scale(x, y, 64, 5); })",
                                  "alone/op.h");
  for (const std::string& source : {file, folder.path("alone")})
    EXPECT_THAT(run(source).outputs, ElementsAre(2, -4));
}

TEST_F(Idioms, AKernelThatMixesItsMacrosWithHalfIsForHalf) {
  const std::string file = kernel(R"(ENTRY op(GM_ADDR x, GM_ADDR y, GM_ADDR tiling, float by) {
  share<DTYPE_X>(x, y, ((uint32_t*)tiling)[1], [&](auto out, auto in, uint32_t count) {
    Muls(out.template ReinterpretCast<half>(), in.template ReinterpretCast<half>(), by, count);
  });
})");
  const Ran ran = run(file, {"--tiling", "spare=0,by=3,all=128"});
  EXPECT_EQ(ran.dtype, "fp16");
  EXPECT_EQ(ran.launch["length"], 128);
  EXPECT_THAT(ran.outputs, ElementsAre(3, -6));
}

TEST_F(Idioms, APackedStructHasItsFieldsAndAPointerNeedsNoName) {
  const Ran ran =
      run(kernel(R"(struct __attribute__((packed)) Data { uint8_t spare; uint32_t totalLength; float by; };
ENTRY op(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR ws, Data data) { scale(x, y, data.totalLength, data.by); })"),
          {"--tiling", "by=3"});
  EXPECT_THAT(ran.outputs, ElementsAre(3, -6));
  EXPECT_EQ(ran.launch["arguments"][2]["role"], "null");
  EXPECT_EQ(ran.launch["arguments"][3]["role"], "workspace");
}

TEST_F(Idioms, UndeclaredTilingDataMayBeHandedOn) {
  const std::string file = kernel(R"(template <class Data> float factor(const Data* all) { return all->by; }
ENTRY op(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const auto& myTiling = data;
  scale(x, y, myTiling.totalLength, factor(&data));
})");
  EXPECT_TRUE(refuses(file, {}, "op.cpp:2: no file declares the tiling field by; pass --tiling by=VALUE"));
  EXPECT_THAT(run(file, {"--tiling", "by=3"}).outputs, ElementsAre(3, -6));
}

TEST_F(Idioms, WhatOnlyClangTakesGoesToClang) {
  const std::string file = kernel(R"(struct Factor {
  template <class T> float of() { return 1; }
  template <> float of<int>() { return 2; }
};
ENTRY op(GM_ADDR x, GM_ADDR y) { scale(x, y, 64, Factor().of<int>()); })");
  const Variable unset("CXX", "");
  if (!host::can_turn_to_clang()) GTEST_SKIP() << "clang++ is absent";
  EXPECT_THAT(run(file).outputs, ElementsAre(2, -4));
}

constexpr std::string_view kOthers = R"(using namespace AscendC;
ENTRY others(GM_ADDR x, GM_ADDR y, int way) {
  share<float>(x, y, 64, [&](LocalTensor<float> out, LocalTensor<float> in, uint32_t) {
    if (way == 0) Log10(out, in);
    if (way == 1) Silu(out, in, 64);
    if (way == 2) Swish(out, in, 64, 2);
    if (way == 3) Silu(in, in, 64);
    if (way == 4) {
      LocalMemAllocator<> memory;
      const LocalTensor<half> first = memory.Alloc<half, 512>();
      const LocalTensor<float> second = memory.Alloc<TPosition::VECIN, float>(64);
      LocalTensor<float> rest;
      PopStackBuffer<float, TPosition::LCM>(rest);
      Muls(second, in, 3, 64);
      Adds(out, rest[128], 0, 64);
      out.SetValue(1, memory.GetCurAddr());
      out.SetValue(2, rest.GetSize());
    }
    if (way == 5) {
      set_mask_count();
      set_vector_mask(0, 2);
      Duplicate<float, false>(in, 9, MASK_PLACEHOLDER, 1, 1, 8);
      set_mask_norm();
      AscendCUtils::SetMask<float>(1);
      Adds<float, false>(in, in, 1, MASK_PLACEHOLDER, 1, {});
      AscendCUtils::ResetMask();
      Adds<float, false>(out, in, 0, MASK_PLACEHOLDER, 1, {});
    }
    TQueSync<PIPE_V, PIPE_MTE3> sync;
    if (way != 6) sync.SetFlag(1);
    sync.WaitFlag(1);
  });
})";

TEST_F(Idioms, LessCommonCallsGiveTheirDefinitions) {
  const std::string file = kernel(kOthers);
  const auto near = [](double value) { return DoubleNear(value, 3e-7 * std::abs(value)); };
  EXPECT_THAT(run(file, way(0), {1000, 2}).outputs, ElementsAre(near(3), near(std::log10(2))));
  for (const int beta : {1, 2}) {
    EXPECT_THAT(run(file, way(beta)).outputs,
                ElementsAre(near(1 / (1 + std::exp(-beta))), near(-2 / (1 + std::exp(2 * beta)))));
  }
  EXPECT_TRUE(refuses(file, way(3), "cannot work in place"));
  // The two tensors of share.h take 512 bytes, so 512 bytes further on is where the allocator's second is.
  EXPECT_THAT(run(file, way(4), {1, 2, 3}).outputs, ElementsAre(3, 1024 + 256, (192 * 1024 - 512) / 4));
  EXPECT_THAT(run(file, way(5), {1, 2, 3}).outputs, ElementsAre(10, 9, 3));
  EXPECT_TRUE(refuses(file, way(6), "op.cpp:32: hang"));
}

}  // namespace
}  // namespace ulplab::test
