// Kernel files as people write and save them, and the calls that the header makes of others.

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "ascendc/launch_rig.h"
#include "support/variable.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;

class KernelFiles : public LaunchTest {};

constexpr std::string_view kTwice = "ENTRY twice(GM_ADDR x, GM_ADDR y) {\n  scale(x, y, 64, 2);\n}\n";

TEST_F(KernelFiles, AnEntryMayHaveTheNameOfACFunction) {
  const std::string file = kernel(R"(#ifdef WITH_CMATH
#include <cmath>
#endif
ENTRY sqrt(GM_ADDR x, GM_ADDR y);
ENTRY sqrt(GM_ADDR x, GM_ADDR y) { scale(x, y, 64, sqrt(9.0f)); }
extern "C" { __global__ __aicore__ void exp(GM_ADDR x, GM_ADDR y) { scale(x, y, 64, max(4, 1)); } })");
  EXPECT_THAT(run(file + "#sqrt").outputs, ElementsAre(3, -6));
  EXPECT_THAT(run(file + "#sqrt", {"-DWITH_CMATH"}).outputs, ElementsAre(3, -6));
  EXPECT_THAT(run(file + "#exp", {"-D", "WITH_CMATH=1"}).outputs, ElementsAre(4, -8));
}

TEST_F(KernelFiles, LaunchCodeAndTheVendorsOtherHeadersDoNoHarm) {
  const std::string file = kernel(R"(
#include "kernel_tiling/kernel_tiling.h"
#include "kernel_utils.h"
#include "lib/math/erf.h"
#include "lib/matmul_intf.h"
#include "acl/acl.h"
#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
#endif
#if ORIG_DTYPE_X == DT_INT4 || !defined(__DAV_C220_VEC__)
#error
#endif
constexpr uint DEFAULT_BLOCK_SIZE = 64;
using Address = GM_ADDR;
__aicore__ inline __forceinline__ uint32_t Ceil(uint32_t a, uint32_t b) { return a + b; }
using namespace AscendC;
ENTRY twice(Address x, Address y) {
  uint32_t length = std::min(ONE_REPEAT_FLOAT_SIZE, DEFAULT_BLOCK_SIZE)
  ASSERT(length != 0);
  assert(length > 0, "no length");
  scale(x, y, length, Ceil(1U, 1U));
}
void twice_do(uint32_t blocks, aclrtStream stream, uint8_t* x, uint8_t* y) { copied_name<<<blocks, nullptr, stream>>>(x, y); }
struct Launcher { void go(uint8_t* x) { if (x) twice<<<8, nullptr, nullptr>>>(x, x); } };
int32_t main() {
  CHECK_ACL(aclInit(nullptr));
  ICPU_RUN_KF(twice, 8, x, y);
})");
  EXPECT_THAT(run(file).outputs, ElementsAre(2, -4));
}

TEST_F(KernelFiles, NamesNeedNoPrefixAndNoUsing) {
  EXPECT_THAT(run(kernel("ENTRY op(GM_ADDR x, GM_ADDR y) { TPipe pipe; scale(x, y, 8 * GetBlockNum(), 2); }"))
                  .outputs,
              ElementsAre(2, -4));
}

TEST_F(KernelFiles, ClangBuildsThemToo) {
  const Variable compiler("CXX", "clang++");
  const std::string file = kernel(kTwice);
  if (refuses(file, {}, "cannot find the C++ compiler")) GTEST_SKIP() << "clang++ is absent";
  EXPECT_THAT(run(file).outputs, ElementsAre(2, -4));
}

TEST_F(KernelFiles, WhatIsMissingIsNamed) {
  EXPECT_TRUE(refuses(kernel(R"(#include "lib/math/erf.h"
ENTRY op(GM_ADDR x, GM_ADDR y) {
  share<DTYPE_X>(x, y, 64, [](auto out, auto in, uint32_t count) { AscendC::Sort(out, in, count); });
})"),
                      {}, "op.cpp:4: ulplab does not have the Ascend C API AscendC::Sort"));
  EXPECT_TRUE(refuses(kernel("ENTRY op(GM_ADDR x, GM_ADDR y) { scale(x, y, LENGTH, 2); }"), {},
                      "pass -D LENGTH=VALUE"));
  EXPECT_TRUE(refuses(kernel("#include \"mine.h\"\n"), {}, "pass its folder with -I"));
  EXPECT_TRUE(refuses(kernel("void helper() {}"), {}, "defines no entry point"));
  EXPECT_TRUE(refuses(folder.path("none.cpp"), {}, "no such file or folder"));
  EXPECT_TRUE(refuses(folder.path(), {}, "holds no Ascend C kernel"));
  kernel(kTwice, "mixed/op.asc");
  EXPECT_THAT(run(folder.path("mixed")).outputs, ElementsAre(2, -4));
  kernel(kTwice, "two/a.cpp");
  kernel(kTwice, "two/b.cpp");
  EXPECT_TRUE(refuses(folder.path("two"), {}, "holds 2 kernel files; name one of them"));
}

TEST_F(KernelFiles, AnEditToAnIncludedFileIsSeen) {
  const std::string file =
      kernel("#include \"by.h\"\nENTRY op(GM_ADDR x, GM_ADDR y) { scale(x, y, 64, kBy); }");
  folder.write("headers/by.h", "constexpr float kBy = 2;");
  const Words options = {"-I", folder.path("headers")};
  EXPECT_THAT(run(file, options).outputs, ElementsAre(2, -4));
  folder.write("headers/by.h", "constexpr float kBy = 3;");
  EXPECT_THAT(run(file, options).outputs, ElementsAre(3, -6));
}

TEST_F(KernelFiles, AnyPathAndEncodingGiveTheSame) {
  const std::string name = "my ops #1/v2:算子,a=b/op:1.cpp";
  kernel("", name);
  std::string text = "\xef\xbb\xbf// ulplab: function = 2*x\n#include \"share.h\"\n// \xcb\xe3\xd7\xd3\n" +
                     std::string(kTwice);
  boost::replace_all(text, "\n", "\r\n");
  const std::filesystem::path file = folder.write(name, text);
  for (const std::string& source : {file.string(), file.string() + "#twice", file.parent_path().string()}) {
    const nlohmann::json result = json_from({"eval", source, "3"})["results"][0];
    EXPECT_EQ(result["got"], "0x40c00000");
    EXPECT_EQ(result["ulp"], 0);
    EXPECT_EQ(result["operator"]["file"], file.string());
  }
  EXPECT_EQ(run_ulplab({"eval", ".", "3"}, file.parent_path()).status, 0);
}

// The first 16 of 208 elements take the call's shortest form, and the rest take little scratch space, so they
// go in pieces, of which the last is no whole repeat.
constexpr std::string_view kComposed = R"(
using namespace AscendC;
ENTRY composed(GM_ADDR x, GM_ADDR y, int call) {
  share<DTYPE_X>(x, y, 208, [&](LocalTensor<DTYPE_X> out, LocalTensor<DTYPE_X> in, uint32_t) {
    TBufPool<TPosition::VECCALC> pool;
    TBuf<> small;
    GetTPipePtr()->InitBufPool(pool, 1024);
    pool.InitBuffer(small, 512);
    const LocalTensor<uint8_t> tmp = small.Get<uint8_t>();
#define BOTH(Name, ...) Name(out, in, ##__VA_ARGS__, 16), Name(out[16], in[16], tmp, ##__VA_ARGS__, 192)
    if (call == 0) BOTH(Floor);
    if (call == 1) BOTH(Ceil);
    if (call == 2) BOTH(Trunc);
    if (call == 3) BOTH(Round);
    if (call == 4) BOTH(Sign);
    if (call == 5) BOTH(ClampMax, 1.5);
    if (call == 6) BOTH(ClampMin, -2);
    if (call == 7) {
      const auto bits = [](auto tensor) { return tensor.template ReinterpretCast<uint16_t>(); };
      Duplicate(out, -0.0, 208);
      Xor(bits(out), bits(in), bits(out));
    }
    if (call == 8) ArithProgression(out, -3, 0.5, 208);
    if (call == 9) CreateVecIndex(out, 5, 208);
    const uint32_t all[] = {13, 16}, column[] = {13, 1}, odd[] = {16, 13}, row[] = {1, 13};
    if (call == 10) Broadcast<DTYPE_X, 2, 1>(out, in, all, column);
    if (call == 11) BroadCast<DTYPE_X, 2, 0>(out, in, odd, row, tmp);
    if (call == 12) ArithProgression(out, 0, 0.1, 208);
  });
})";

TEST_F(KernelFiles, ComposedCallsAreExact) {
  const std::string file = kernel(kComposed);
  const auto input = [](int i) { return (i * 37 % 41 - 20) / 4.0; };
  Numbers inputs(208);
  for (int i = 0; i < 208; ++i) inputs[i] = input(i);
  for (const char* dtype : {"fp16", "fp32"}) {
    for (int call = 0; call < 12; ++call) {
      Numbers want;
      for (int i = 0; i < 208; ++i) {
        const double x = input(i);
        const double sign = x == 0 ? 0 : std::copysign(1, x);
        want.push_back(Numbers{std::floor(x), std::ceil(x), std::trunc(x), std::nearbyint(x), sign,
                               std::min(x, 1.5), std::max(x, -2.0), -x, i * 0.5 - 3, i + 5.0, input(i / 16),
                               input(i % 13)}[call]);
      }
      EXPECT_EQ(
          run(file, {"--dtype", dtype, "--blocks", "1", "--tiling", fmt::format("call={}", call)}, inputs)
              .outputs,
          want)
          << dtype << " " << call;
    }
  }
  EXPECT_TRUE(refuses(file, {"--blocks", "1", "--tiling", "call=12"}, "has a term that its type must round"));
}

TEST_F(KernelFiles, ScalarHelpersGiveTheirDefinitions) {
  const std::string file = kernel(R"(
using namespace AscendC;
ENTRY scalars(__gm__ float* x, __gm__ float* y) {
  const float all[] = {
      ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(2.5f), ScalarCast<float, int32_t, RoundMode::CAST_RINT>(2.5f),
      ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(-2.5f), ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(-2.5f),
      ScalarCast<float, int32_t, RoundMode::CAST_RINT>(1e30f) == INT32_MAX,
      ScalarCast<float, half, RoundMode::CAST_ODD>(1024.25f), ScalarCast<float, half, RoundMode::CAST_ODD>(-1025.75f),
      ScalarCast<float, half, RoundMode::CAST_ODD>(1e9f), ToFloat(half(2047)), GetScalarBitcodeValue(half(1)),
      ScalarGetCountOfValue<0>(7), ScalarGetSFFValue<1>(8), ScalarCountLeadingZero(1)};
  for (int i = 0; i < 13; ++i) y[i] = all[i];
})");
  EXPECT_THAT(run(file, {"--length", "13"}, Numbers(13)).outputs,
              ElementsAre(3, 2, -3, -2, 1, 1025, -1025, 65504, 2047, 0x3c00, 61, 3, 63));
}

}  // namespace
}  // namespace ulplab::test
