// Launches with no host file: roles, lengths, tiling data and the options that give them.

#include <numeric>

#include "ascendc/launch_rig.h"
#include "ulplab/dump/npy_header.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class Launching : public LaunchTest {};

Words roles_in(const json& launch) {
  Words roles;
  for (const json& argument : launch["arguments"]) roles.push_back(argument["role"]);
  return roles;
}

TEST_F(Launching, NamesGiveTheRolesAndAProbeGivesTheLengthAndDtype) {
  const std::string file = kernel(
      "ENTRY twice(GM_ADDR x, GM_ADDR y, GM_ADDR work_space, GM_ADDR tiling) { scale<half>(x, y, 640, 2); }");
  const Ran ran = run(file);
  EXPECT_THAT(ran.outputs, ElementsAre(2, -4));
  EXPECT_THAT(roles_in(ran.launch), ElementsAre("input", "output", "workspace", "tiling"));
  EXPECT_EQ(ran.dtype, "fp16");
  EXPECT_EQ(ran.launch["length"], 640);
  EXPECT_EQ(ran.launch["blocks"], 8);
  EXPECT_EQ(run(file, {"--blocks", "2"}).launch["cores"], 2);
  EXPECT_THAT(run_ulplab(run_command(file, {})).out, HasSubstr("length 640 (from a probe launch), blocks 8"));

  EXPECT_TRUE(refuses(file, {"--dtype", "fp32"}, "takes x as half (fp16), which contradicts --dtype fp32"));
  EXPECT_TRUE(refuses(file, {"--tiling", "a.b=1"}, "the operator has no tiling field"));
  EXPECT_TRUE(refuses(file, {"--attr", "a=1"}, "the operator has no attribute"));
  EXPECT_TRUE(refuses(file, {"--tiling", "a"}, "--tiling takes NAME=VALUE"));
  EXPECT_TRUE(refuses(file, {"--tiling", "a=1,a=2"}, "gives 'a' twice"));
  EXPECT_TRUE(refuses(file, {"--args", "input,output"}, "lists 2 roles, and the entry point has 4"));
  EXPECT_TRUE(refuses(file, {"--args", "y=outptu"}, "did you mean 'output'"));
  EXPECT_TRUE(refuses(file, {"--args", "y=input"}, "has no output"));
  EXPECT_TRUE(refuses(file, {"--bind", "y=1"}, "--bind takes an input"));
  EXPECT_TRUE(refuses(file, {"--bind", "x=1"}, "no input left to sweep"));
  EXPECT_TRUE(refuses(file, {"--bind", "w=1"}, "unknown argument 'w'"));
  EXPECT_TRUE(refuses(file, {"-I", folder.path("none")}, "is no folder"));
  for (const char* length : {"0", "8x", "68719476737", "262144x262145", "many"})
    EXPECT_TRUE(refuses(file, {"--length", length}, "--length takes 1 to 68,719,476,736"));
}

TEST_F(Launching, AnOutputThatComesFirstOrIsTheInput) {
  const std::string file = kernel(R"(
ENTRY backward(GM_ADDR dst, GM_ADDR src) { scale(src, dst, 64, 3); }
ENTRY in_place(GM_ADDR x) { scale(x, x, 64, 5); }
ENTRY idle(GM_ADDR x, GM_ADDR y) {})");
  EXPECT_TRUE(
      refuses(file, {}, "3 entry points (backward, in_place, idle); name one, as in " + file + "#backward"));
  EXPECT_TRUE(refuses(file + "#inplace", {}, "did you mean 'in_place'"));
  EXPECT_TRUE(refuses(file + "#backward", {}, "pass --args dst=output"));
  EXPECT_THAT(run(file + "#backward", {"--args", "dst=output"}).outputs, ElementsAre(3, -6));
  EXPECT_THAT(run(file + "#backward", {"--args", "output,input"}).outputs, ElementsAre(3, -6));
  EXPECT_THAT(run(folder.path() + "#in_place").outputs, ElementsAre(5, -10));
  EXPECT_TRUE(refuses(file + "#idle", {}, "pass --length"));
}

TEST_F(Launching, ArgumentsByValueTakeTheLengthOrAnOption) {
  const std::string file =
      kernel("ENTRY times(GM_ADDR x, GM_ADDR y, uint32_t n, float by) { scale(x, y, n, by); }");
  EXPECT_TRUE(refuses(
      file, {}, "needs a value for by, and no tiling function gives one; pass --tiling n=16384,by=VALUE"));
  EXPECT_TRUE(refuses(file, {"--tiling", "by=1,n=-1"}, "--tiling n: "));
  EXPECT_TRUE(refuses(file, {"--tiling", "by=1,bye=2"}, "did you mean 'by'"));
  for (const char* option : {"--tiling", "--attr", "--bind", "--args"})
    EXPECT_THAT(run(file, {option, "by=0.5"}).outputs, ElementsAre(0.5, -1)) << option;
  EXPECT_EQ(run(file, {"--tiling", "by=1", "--length", "2x64"}).launch["tiling"]["n"], 128);
  EXPECT_EQ(run(file, {"--args", "input,output,256,2"}).launch["length"], 256);
}

TEST_F(Launching, AStructByValueHasNestedArrayAndDefaultFields) {
  const std::string file = kernel(R"(
namespace mine {
struct Factors { int8_t list[3]; half last; };
#pragma pack(push, 1)
struct Setting { uint8_t unused; uint32_t totalLength; Factors factors; float base = 100; };
#pragma pack(pop)
__global__ __aicore__ void sum(__gm__ float* x, __gm__ float* y, const Setting s) {
  const Factors f = s.factors;
  scale((GM_ADDR)x, (GM_ADDR)y, s.totalLength, s.base + f.list[0] + 10 * f.list[2] + float(f.last));
}
})");
  EXPECT_TRUE(refuses(file, {}, "needs a value for factors.list, factors.last,"));
  const Ran ran = run(file, {"--tiling", "factors.list=1,2,3,factors.last=0.5,totalLength=128"}, {1});
  EXPECT_THAT(ran.outputs, ElementsAre(131.5));
  EXPECT_EQ(ran.launch["length"], 128);
  EXPECT_THAT(run(file, {"--tiling", "factors.list[2]=-4", "--tiling", "factors.last=0,base=0"}, {1}).outputs,
              ElementsAre(-40));
  EXPECT_TRUE(refuses(file, {"--tiling", "factors.list=1,2,3,4"}, "it holds 3 values, not 4"));
}

TEST_F(Launching, TilingDataThatNoFileDeclaresIsMadeFromItsUse) {
  const std::string file = kernel(R"(
__aicore__ inline float factor(const ScaleTilingData* __restrict data) { return data->by + data->more[1]; }
ENTRY times(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(t, tiling);
  scale<DTYPE_INPUT>(x, y, t.totalLength, factor(&t));
})");
  EXPECT_TRUE(refuses(file, {}, "pass --tiling by=VALUE,more=VALUE,totalLength=16384"));
  const Ran ran = run(file, {"--tiling", "by=0.25,more[1]=2", "--dtype", "fp16"});
  EXPECT_THAT(ran.outputs, ElementsAre(2.25, -4.5));
  EXPECT_THAT(run_ulplab(run_command(file, {"--tiling", "by=2,more[1]=2"})).out,
              testing::HasSubstr("write a float with a point"));
}

TEST_F(Launching, TilingDataIsTheStructThatItsPointerIsCastTo) {
  const std::string file = kernel(R"(
struct Sizes { uint32_t each; };
struct TilingHelper { int other; };
ENTRY twice(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) {
  scale(x, y, reinterpret_cast<__gm__ Sizes*>(tiling)->each * AscendC::GetBlockNum(), 2);
})");
  EXPECT_EQ(run(file, {"--tiling", "each=24", "--blocks", "3"}).launch["length"], 72);
}

TEST_F(Launching, PlainPointersSayTheirTypes) {
  const std::string file = kernel(R"(
struct Size { int n; };
ENTRY typed(__gm__ half* x, __gm__ half* y, __gm__ Size* size) { for (int i = 0; i < size->n; ++i) y[i] = -x[i]; }
ENTRY raw(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) { scale(x, y, *(uint32_t*)tiling, ((float*)tiling)[1]); })");
  const Ran ran = run(file + "#typed", {"--length", "5"});
  EXPECT_THAT(ran.outputs, ElementsAre(-1, 2));
  EXPECT_EQ(ran.dtype, "fp16");
  EXPECT_TRUE(
      refuses(file + "#typed", {"--dtype", "fp32"}, "x points to half, which contradicts the dtype fp32"));
  EXPECT_TRUE(refuses(file + "#raw", {}, "pass its 32-bit fields in order"));
  EXPECT_THAT(run(file + "#raw", {"--tiling", "a=64,b=1.5"}).outputs, ElementsAre(1.5, -3));
}

TEST_F(Launching, TheKeyPicksABranchOrATemplate) {
  const std::string file = kernel(R"(
ENTRY keyed(GM_ADDR x, GM_ADDR y) {
  if constexpr (TILING_KEY_IS(10)) scale(x, y, 64, 10);
#if TILING_KEY_VAR == 20
  if (TILING_KEY_IS(20)) scale(x, y, 64, 20);
#endif
}
template <class T, uint32_t by> __global__ __aicore__ void times(GM_ADDR x, GM_ADDR y) { scale<T>(x, y, 128, by); }
template <int a, int b> __global__ __aicore__ void two(GM_ADDR x, GM_ADDR y) { scale(x, y, 64, a - b); }
template <class T, int a, auto... rest> __global__ __aicore__ void pack(GM_ADDR x, GM_ADDR y) { scale<T>(x, y, 64, a); }
template <class T, int a, int b> __global__ __aicore__ void three(GM_ADDR x, GM_ADDR y) {}
ENTRY typed(GM_ADDR x, GM_ADDR y) {
  if (TILING_KEY_IS(1)) scale<float>(x, y, 128, 2);
  if (TILING_KEY_IS(2)) scale<half>(x, y, 128, 2);
})");
  EXPECT_TRUE(refuses(file + "#keyed", {}, "it tests for 10, so pass --tiling-key 10"));
  EXPECT_THAT(run(file + "#keyed", {"--tiling-key", "10"}).outputs, ElementsAre(10, -20));
  EXPECT_THAT(run(file + "#keyed", {"--tiling-key", "20"}).outputs, ElementsAre(20, -40));
  EXPECT_THAT(run(file + "#times", {"--tiling-key", "3", "--dtype", "fp16"}).outputs, ElementsAre(3, -6));
  EXPECT_TRUE(refuses(file + "#two", {}, "is a template; give its arguments"));
  EXPECT_THAT(run(file + "#two<9, 2>").outputs, ElementsAre(7, -14));
  EXPECT_THAT(run(file + "#pack", {"--tiling-key", "5"}).outputs, ElementsAre(5, -10));
  EXPECT_TRUE(refuses(file + "#three", {}, "#three<T, a, b>'"));
  EXPECT_TRUE(refuses(file + "#typed", {"--dtype", "fp16"}, "it tests for 1, 2, so pass --tiling-key 2"));
}

TEST_F(Launching, SaysWhereAGuessMayNotSuitTheOperator) {
  const std::string file = kernel(R"(
ENTRY per_block(GM_ADDR x, GM_ADDR y, uint32_t totalLength) { scale(x, y, totalLength * AscendC::GetBlockNum(), 2); }
ENTRY scalar(GM_ADDR x, GM_ADDR y, uint32_t n) {
  AscendC::GlobalTensor<float> to;
  to.SetGlobalBuffer((float*)y, n);
  for (uint32_t i = 0; i < n; ++i) to.SetValue(i, 2 * ((float*)x)[i]);
}
template <class T> void moved(GM_ADDR x, GM_ADDR y, uint32_t n) {
  share<T>(x, y, n, [](auto out, auto in, uint32_t count) { AscendC::DataCopy(out, in, count); });
}
ENTRY bytes(GM_ADDR x, GM_ADDR y, uint32_t n, uint32_t each) { moved<uint8_t>(x, y, n * each); })");
  using testing::HasSubstr;
  EXPECT_THAT(run_ulplab(run_command(file + "#per_block", {"--tiling", "totalLength=64"})).err,
              HasSubstr("if totalLength counts one block's, pass --tiling totalLength=64 --length 512"));
  EXPECT_THAT(run(file + "#per_block", {"--tiling", "totalLength=64", "--length", "512"}).outputs,
              ElementsAre(2, -4));

  const Outcome scalar = run_ulplab({"eval", file + "#scalar", "1", "--function", "2*x"});
  EXPECT_THAT(scalar.err, HasSubstr("written for one core, pass --blocks 1"));
  EXPECT_THAT(scalar.out, HasSubstr("There is no vector call in scalar"));

  EXPECT_TRUE(refuses(file + "#bytes", {"--tiling", "each=1"}, "takes x as uint8_t"));
  EXPECT_THAT(run(file + "#bytes", {"--tiling", "each=4"}).outputs, ElementsAre(1, -2));
}

TEST_F(Launching, TheHeaderThatTheVendorsBuildWritesMayBeMissing) {
  constexpr std::string_view kRest = R"(
#include "op_tiling_data.h"
#ifndef MORE
#define MORE 0
#endif
ENTRY op(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) { GET_TILING_DATA(t, tiling); scale(x, y, 64, t.by + MORE); })";
  const Words by = {"--tiling", "by=3.0"};
  EXPECT_TRUE(refuses(kernel(kRest), by, "cannot find 'op_tiling_data.h'"));
  const std::string file = kernel("#define __NPU_TILING__" + std::string(kRest));
  EXPECT_THAT(run(file, by).outputs, ElementsAre(3, -6));
  EXPECT_THAT(run_ulplab(run_command(file, by)).out, testing::HasSubstr("tiling by=3.0 "));
  folder.write("op_tiling_data.h", "#define MORE 1\n");
  EXPECT_THAT(run(file, by).outputs, ElementsAre(4, -8));
}

TEST_F(Launching, AGuessedDtypeGivesWayToTheKernels) {
  const std::string mixed = kernel(R"(
ENTRY mixed(GM_ADDR x, GM_ADDR y) {
  share<half>(x, y, 128, [](AscendC::LocalTensor<DTYPE_Y> out, auto in, uint32_t count) { Abs(out, in, count); });
})");
  EXPECT_EQ(run(mixed).dtype, "fp16");
  const std::string open =
      kernel("ENTRY open_op(GM_ADDR x, GM_ADDR y) { scale<DTYPE_X>(x, y, 128, ORIG_DTYPE_Y + 2); }");
  EXPECT_THAT(run(open).outputs, ElementsAre(2, -4));
  EXPECT_THAT(run(open, {"--dtype", "fp16"}).outputs, ElementsAre(3, -6));
}

// z = x / y + w, by single elements. The type of w is its own.
constexpr std::string_view kThreeInputs = R"(
ENTRY three(GM_ADDR x, GM_ADDR y, GM_ADDR w, GM_ADDR z, uint32_t n) {
  AscendC::GlobalTensor<float> a, b, out;
  AscendC::GlobalTensor<half> c;
  a.SetGlobalBuffer((float*)x), b.SetGlobalBuffer((float*)y), c.SetGlobalBuffer((half*)w), out.SetGlobalBuffer((float*)z);
  for (uint32_t i = AscendC::GetBlockIdx(); i < n; i += AscendC::GetBlockNum())
    out.SetValue(i, a.GetValue(i) / b.GetValue(i) + float(c.GetValue(i)));
})";

TEST_F(Launching, FurtherInputsAreBoundToAValueOrAFile) {
  const std::string file = kernel(kThreeInputs);
  const std::string y = numbers_file("second.txt", {4, 8});
  const std::string w = numbers_file("w, bound.txt", {10, 20});
  EXPECT_TRUE(refuses(file, {},
                      "takes w as half (fp16), which contradicts --dtype fp32; fix it with --bind w=VALUE"));
  EXPECT_THAT(run(file, {"--bind", "w=0.5", "--input", y}).outputs, ElementsAre(0.75, 0.25));
  EXPECT_THAT(run(file, {"--bind", "y=2,w=" + w, "--length", "2"}, {2, 4, 6}).outputs,
              ElementsAre(11, 22, 13));
  EXPECT_TRUE(refuses(file, {"--bind", "y=2,w=" + w, "--length", "1"},
                      "the file has 2 elements, and a launch has 1"));
  const std::string archive = source_path("tests/dump/files/six_deflated.npz:wide");
  EXPECT_EQ(run(file, {"--bind", "y=2,w=" + archive, "--length", "6"}, {2, 4}).outputs, (Numbers{2, 4}));
  const std::string rounded = folder.write("rounded.txt", "0.000010\n0.500000\n");
  EXPECT_THAT(run_ulplab(run_command(file, {"--bind", "y=2,w=" + rounded, "--length", "2"})).err,
              HasSubstr("too few digits"));
  EXPECT_TRUE(refuses(file, {"--bind", "y=2,w=none.bin"}, "is no number and no file"));
  EXPECT_TRUE(refuses(file, {"--bind", "y=2"}, "takes w as half"));

  const json pairs = json_from({"measure", file, "--bind", "w=-0", "--function", "div", "--sample", "5000"});
  EXPECT_EQ(pairs["misrounded"], 0);
  EXPECT_GE(pairs["inputs"], 5000);
  EXPECT_TRUE(is_refused({"measure", file, "--bind", "y=2,w=" + w, "--length", "2", "--function", "x/2"},
                         "depends on its position"));
}

TEST_F(Launching, RunTakesWhatMeasureRefusesAndAnyNumberOfInputs) {
  const std::string file = kernel(R"(
ENTRY by_block(GM_ADDR x, GM_ADDR y) { scale(x, y, 192, AscendC::GetBlockIdx() + 1); })");
  EXPECT_TRUE(is_refused({"measure", file, "--function", "x"}, "depends on its position"));
  Numbers inputs(70001);
  std::iota(inputs.begin(), inputs.end(), 0);
  Numbers want = inputs;
  for (size_t i = 0; i < want.size(); ++i) {
    const size_t block = i % 192 / 24;
    want[i] *= static_cast<double>(block + 1);
  }
  EXPECT_TRUE(run(file, {}, inputs).outputs == want);
}

TEST_F(Launching, RunSaysWhereTheFilesRowsAreNotTheLaunchs) {
  const std::string file = kernel(R"(
ENTRY by_block(GM_ADDR x, GM_ADDR y, uint32_t n) { scale(x, y, n, AscendC::GetBlockIdx() + 1); }
ENTRY plain(GM_ADDR x, GM_ADDR y, uint32_t n) { scale(x, y, n, 2); })");
  const std::string rows =
      folder.write("x.npy", dump::npy_header(Type::fp32, {3, 64}) + std::string(768, '\0'));
  const auto said = [&](const std::string& entry, const Words& options) {
    Words command = {"run", file + entry, "--input", rows, "--output", folder.path("y.npy")};
    command.insert(command.end(), options.begin(), options.end());
    const Outcome outcome = run_ulplab(command);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  };
  EXPECT_THAT(said("#by_block", {}), testing::HasSubstr("shape 8x2048, not the input's; pass --length 3x64"));
  EXPECT_EQ(said("#by_block", {"--length", "3x64"}), "");
  EXPECT_EQ(said("#plain", {}), "");
}

TEST_F(Launching, OfSeveralUnwrittenReadsOnlyThoseThatMatterAreBlamed) {
  const std::string file = kernel(R"(
ENTRY reads(GM_ADDR x, GM_ADDR y, int way) { share<float>(x, y, 512, [&](auto out, auto in, uint32_t count) {
  AscendC::LocalTensor<float> spare(AscendC::TPosition::VECCALC, 4096, 256);
  AscendC::Abs(spare[128], spare[128], count);
  AscendC::Adds(out, in, spare.GetValue(0), count);
  if (way == 1) AscendC::Add(out, out, spare[64], count);
}); })");
  const auto said = [&](const std::string& way) {
    return run_ulplab(run_command(file, {"--tiling", way})).err;
  };
  using testing::HasSubstr;
  EXPECT_THAT(said("way=0"),
              testing::AllOf(HasSubstr("op.cpp:5: warning: Abs"), HasSubstr("op.cpp:6: unwritten")));
  EXPECT_THAT(said("way=1"),
              testing::AllOf(HasSubstr("op.cpp:7: unwritten"), HasSubstr("the scalar unit takes"),
                             testing::Not(HasSubstr("reaches no output"))));
}

TEST_F(Launching, PaddingIsNotScored) {
  const std::string file = kernel(R"(// ulplab: function = 2*x
ENTRY twice(GM_ADDR x, GM_ADDR y, uint32_t totalLength) { scale<half>(x, y, totalLength, 2); })");
  for (const char* length : {"384", "131072"}) {
    const json result = json_from({"measure", file, "--length", length, "--range", "1:2"});
    EXPECT_EQ(result["inputs"], 1025);
    EXPECT_EQ(result["misrounded"], 0);
  }
}

TEST_F(Launching, CheckTakesEveryLaunchKeyWithPathsFromItsOwnFolder) {
  kernel(R"(#include "factor.h"
ENTRY unused(GM_ADDR x) {}
ENTRY times(GM_ADDR y, GM_ADDR x, GM_ADDR w, uint32_t n, float a, float b) {
  if (TILING_KEY_IS(7) && AscendC::GetBlockNum() == 2 && n == 64)
    scale<half>(x, y, n, a * b * FACTOR * kFactor * *(int8_t*)w);
})",
         "ops/op.cpp");
  folder.write("headers/factor.h", "constexpr int kFactor = 2;");
  folder.write("w.bin", "\x02\x02");
  const std::string entry = R"(schema = 1
[[check]]
kernel = "ops/op.cpp#times"
length = 64
blocks = 2
tiling = { a = 2 }
tiling_key = 7
attr = "b=2"
args = ["y=output"]
bind = { w = "w.bin" }
define = ["FACTOR=2"]
include = ["headers"]
range = "1:2"
max_ulp = 0
)";
  const json passed = json_from({"check", folder.write("c.toml", entry + "function = '32*x'")});
  EXPECT_EQ(passed["results"][0]["inputs"], 1025);
  const json failed = json_from({"check", folder.write("c.toml", entry + "function = '16*x'")}, 1);
  EXPECT_THAT(failed["results"][0]["failures"][0]["command"].get<std::string>(), HasSubstr("--tiling-key 7"));
}

}  // namespace
}  // namespace ulplab::test
