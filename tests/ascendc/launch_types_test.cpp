// Operators whose output has another type than their inputs, and those of more than two inputs.

#include "ascendc/launch_rig.h"
#include "support/dumps.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;

class LaunchTypes : public LaunchTest {};

constexpr std::string_view kCasts = R"(using namespace AscendC;
template <class From, class To>
__aicore__ inline void convert(GM_ADDR x, GM_ADDR z, RoundMode mode) {
  TPipe pipe;
  TBuf<> in, out;
  GlobalTensor<From> from;
  GlobalTensor<To> to;
  from.SetGlobalBuffer((__gm__ From*)x + 256 * GetBlockIdx(), 256);
  to.SetGlobalBuffer((__gm__ To*)z + 256 * GetBlockIdx(), 256);
  pipe.InitBuffer(in, 256 * sizeof(From));
  pipe.InitBuffer(out, 256 * sizeof(To));
  DataCopy(in.Get<From>(), from, 256);
  Cast(out.Get<To>(), in.Get<From>(), mode, 256);
  DataCopy(to, out.Get<To>(), 256);
}
ENTRY quant(GM_ADDR x, GM_ADDR z) { convert<half, int8_t>(x, z, RoundMode::CAST_ROUND); }
ENTRY bytes(GM_ADDR x, GM_ADDR z) { convert<half, uint8_t>(x, z, RoundMode::CAST_NONE); }
ENTRY whole(GM_ADDR x, GM_ADDR z) { convert<float, int32_t>(x, z, RoundMode::CAST_FLOOR); }
ENTRY widen(GM_ADDR x, GM_ADDR z) { convert<half, float>(x, z, RoundMode::CAST_NONE); }
ENTRY shorts(GM_ADDR x, GM_ADDR z) { convert<float, int16_t>(x, z, RoundMode::CAST_RINT); }
ENTRY to_fp8(GM_ADDR x, GM_ADDR z) { convert<float, fp8_e4m3fn_t>(x, z, RoundMode::CAST_RINT); }
ENTRY from_hif8(GM_ADDR x, GM_ADDR z) { convert<hifloat8_t, half>(x, z, RoundMode::CAST_NONE); }
ENTRY hybrid(GM_ADDR x, GM_ADDR z) { convert<float, hifloat8_t>(x, z, RoundMode::CAST_HYBRID); }
)";

TEST_F(LaunchTypes, TheResultHasTheTypeOfTheOutputTensor) {
  const std::string file = kernel(kCasts);
  const Ran quant = run(file + "#quant", {}, {2.5, -2.5, 300});
  EXPECT_THAT(quant.outputs, ElementsAre(3, -3, 127));
  EXPECT_EQ(quant.dtype, "fp16");
  EXPECT_THAT(run_ulplab({"explain", file + "#quant", "2.5", "--function", "x"}).out,
              testing::HasSubstr("+0.5000 ULP (in exact arithmetic the program gives 3)"));
  EXPECT_EQ(quant.launch["length"], 8 * 256);
  EXPECT_THAT(run(file + "#bytes", {}, {2.5, -2.5, 300}).outputs, ElementsAre(2, 0, 255));
  EXPECT_THAT(run(file + "#bytes", {"--out-dtype", "bool"}, {0, 7}).outputs, ElementsAre(0, 1));
  EXPECT_THAT(run(file + "#whole", {}, {-0.5, 1e10}).outputs, ElementsAre(-1, 2147483647));
  const Ran wide = run(file + "#widen", {}, {1.5});
  EXPECT_THAT(wide.outputs, ElementsAre(1.5));
  EXPECT_EQ(wide.launch["length"], 8 * 256);
  for (const char* other : {"uint8", "fp16", "e4m3"})
    EXPECT_TRUE(
        refuses(file + "#quant", {"--out-dtype", other}, "as int8_t (int8), which contradicts --out-dtype"))
        << other;
  EXPECT_TRUE(refuses(file + "#shorts", {}, "output z is int16_t, and a result is"));
}

TEST_F(LaunchTypes, OnlyThe950Casts8BitFloats) {
  const std::string file = kernel(kCasts);
  const Words chip = {"--target", "ascend-950"};
  EXPECT_THAT(run(file + "#to_fp8", chip, {1.0625, 1.1875, -464}).outputs, ElementsAre(1, 1.25, -448));
  EXPECT_THAT(run_ulplab({"explain", file + "#to_fp8", "470", "--function", "x", chip[0], chip[1]}).out,
              testing::HasSubstr("beyond the range of e4m3"));
  const Ran ran = run(file + "#from_hif8", chip, {1.125, -32768});
  EXPECT_THAT(ran.outputs, ElementsAre(1.125, -32768));
  EXPECT_EQ(ran.dtype, "hif8");
  EXPECT_TRUE(
      refuses(file + "#to_fp8", {},
              "no Cast from float to fp8_e4m3fn_t; use other types, or a target that has it: ascend-950"));
  EXPECT_TRUE(refuses(file + "#hybrid", chip, "CAST_HYBRID"));
}

TEST_F(LaunchTypes, FourInputsAreSweptAndAnIntegerOneIsBound) {
  const std::string file = kernel(R"(
ENTRY sum(__gm__ float* a, __gm__ float* b, __gm__ float* c, __gm__ float* d, GM_ADDR k, __gm__ bool* z, uint32_t n) {
  AscendC::GlobalTensor<int8_t> limit;
  limit.SetGlobalBuffer((__gm__ int8_t*)k);
  for (uint32_t i = AscendC::GetBlockIdx(); i < n; i += AscendC::GetBlockNum())
    z[i] = a[i] + 2 * b[i] + 4 * c[i] + 8 * d[i] > limit.GetValue(i);
})");
  EXPECT_TRUE(refuses(file, {}, "has 5 inputs (a, b, c, d, k), and a sweep takes at most 4"));
  Words options = {"--length", "2", "--bind",
                   "k=" + folder.write("k.npy", npy_bytes("|i1", "(2,)", raw_bytes({14, 0xfb}, 1)))};
  for (const char* name : {"b.txt", "c.txt", "d.txt"})
    options.insert(options.end(), {"--input", numbers_file(name, {1, name[0] == 'd' ? -1.0 : 0.5})});
  EXPECT_THAT(run(file, options, {0.5, 0}).outputs, ElementsAre(1, 0));
}

TEST_F(LaunchTypes, TheHostChoosesAmongItsFormsByBothTypes) {
  folder.write("Quant/op_host/quant.cpp", R"(#include "register/op_def_registry.h"
namespace ops {
struct Quant : public OpDef {
  explicit Quant(const char* name) : OpDef(name) {
    this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT16});
    this->Output("z").ParamType(REQUIRED).DataType({ge::DT_INT8, ge::DT_INT32});
  }
};
OP_ADD(Quant);
})");
  kernel(std::string(kCasts.substr(0, kCasts.find("ENTRY"))) +
             "ENTRY quant(GM_ADDR x, GM_ADDR z) { convert<DTYPE_X, DTYPE_Z>(x, z, RoundMode::CAST_RINT); }",
         "Quant/op_kernel/quant.cpp");
  const std::string root = folder.path("Quant");
  EXPECT_THAT(run(root, {}, {300}).outputs, ElementsAre(127));
  EXPECT_THAT(run(root, {"--out-dtype", "int32"}, {300}).outputs, ElementsAre(300));
  EXPECT_TRUE(refuses(root, {"--out-dtype", "bf16"},
                      "the output of Quant is int8 or int32, which contradicts --out-dtype bf16"));
}

}  // namespace
}  // namespace ulplab::test
