// Operators as the vendor's examples and libraries lay them out.

#include "ascendc/launch_rig.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;

class Layouts : public LaunchTest {
 protected:
  // An operator of a library in lib/math/times. Its one tiling template takes `by` from a shared header.
  std::string in_library(const std::string& chips, const std::string& kernel_name = "times.cpp") const {
    folder.write("lib/common/inc/op_host/usual.h", "constexpr float kBy = 3;");
    folder.write("lib/norm/other/op_kernel/other.h", "constexpr float kOther = 10;");
    folder.write("lib/math/times/op_host/times_def.cpp", R"(#include "register/op_def_registry.h"
      struct Times : ops::OpDef {
        explicit Times(const char* name) : OpDef(name) {
          Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_C1HWNCoC0});
          Output("y").DataType({ge::DT_FLOAT});
          AICore())" + chips + R"(;
        }
      };
      OP_ADD(Times);)");
    folder.write("lib/math/times/op_host/times_tiling.cpp", R"(#include "op_host/tiling_templates_registry.h"
      #include "graph/operator.h"
      #include "toolchain/slog.h"
      IMPL_OP_OPTILING(Times).Tiling([](gert::TilingContext* context) {
        return Ops::NN::Optiling::TilingRegistry::GetInstance().DoTilingImpl(context);
      });)");
    folder.write("lib/math/times/op_host/times_tiling_plain.cpp", R"(#include "op_host/tiling_base.h"
      #include "op_host/usual.h"
      template <bool kCapable> struct Plain : Ops::NN::Optiling::TilingBaseClass {
        using TilingBaseClass::TilingBaseClass;
        bool IsCapable() override { return kCapable; }
        uint64_t GetTilingKey() const override { return kCapable ? 5 : 4; }
        ge::graphStatus GetShapeAttrsInfo() override { return 0; }
        ge::graphStatus GetPlatformInfo() override { return 0; }
        ge::graphStatus DoLibApiTiling() override { return 0; }
        ge::graphStatus GetWorkspaceSize() override { return 0; }
        ge::graphStatus DoOpTiling() override { return context_->GetRawTilingData()->Append(kBy); }
        ge::graphStatus PostTiling() override { return context_->SetBlockDim(1); }
      };
      REGISTER_OPS_TILING_TEMPLATE(Times, Plain<true>, 20);
      REGISTER_TILING_TEMPLATE("Times", Plain<false>, 10);)");
    folder.write("lib/math/times/tests/ut/op_kernel/test_times.cpp", "__global__ void times(GM_ADDR x);");
    add_kernel(kernel_name, "kOther");
    return folder.path("lib/math/times");
  }

  void add_kernel(const std::string& name, const std::string& factor) const {
    kernel(R"(#include "../other/other.h"
      ENTRY times(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) { scale(x, y, 64, *(float*)tiling * )" +
               factor + "); }",
           "lib/math/times/op_kernel/" + name);
  }

  std::string program(const std::string& launch) const {
    return kernel(R"(#include "acl/acl.h"
      #include "cpu_debug_launch.h"
      struct Plan { uint32_t count; float by; };
      template <class T, int kMore> __global__ __vector__ void op(GM_ADDR x, GM_ADDR y, Plan plan) {
        scale<T>(x, y, plan.count, plan.by + kMore);
      }
      int main(int argc, char** argv) {
        aclInit(nullptr);
        uint8_t *x, *y;
        constexpr uint32_t blocks = 2, more = 0;
        const uint32_t each = 32;
        )" + launch + "}",
                  "op.asc");
  }
};

TEST_F(Layouts, AnAscFileIsLaunchedAsItsOwnProgramWould) {
  const std::string launch =
      "constexpr int kOne = 1; if constexpr (more) {} uint32_t n = 4; op<half, kOne><<<n, 0, nullptr>>>(x, "
      "y, plan);";
  const Ran ran = run(program("Plan plan; plan.count = 4 * each; plan.by = 2; " + launch));
  EXPECT_THAT(ran.outputs, ElementsAre(3, -6));
  EXPECT_EQ(ran.dtype, "fp16");
  EXPECT_EQ(ran.launch["blocks"], 4);
  EXPECT_EQ(ran.launch["length"], 128);
  EXPECT_EQ(run(folder.path("op.asc"), {"--dtype", "fp32", "--length", "256", "--blocks", "1"})
                .launch["tiling"]["count"],
            256);
}

TEST_F(Layouts, WhatOnlyARunWouldShowIsNotTakenFromTheProgram) {
  for (const char* set :
       {"plan.by = argc;", "if (argc > 1) { plan.by = 3; }", "fill(&plan);", "plan.by += 1;"})
    EXPECT_TRUE(
        refuses(program(fmt::format("Plan plan = {{64, 2}}; {} op<float, 0><<<1>>>(x, y, plan);", set)), {},
                "needs a value for by"))
        << set;
}

TEST_F(Layouts, AnOperatorOfALibraryFindsItsTemplatesAndItsNeighbours) {
  const std::string source = in_library(R"(.AddConfig("ascend910b").AddConfig("ascend950"))");
  folder.write("lib/math/times/op_host/arch35/times_more.cpp",
               "#include \"atvoss/elewise.h\"\ngert::Shape shape;");
  add_kernel("times_apt.cpp", "1");
  const Ran ran = run(source);
  EXPECT_THAT(ran.outputs, ElementsAre(30, -60));
  EXPECT_EQ(ran.launch["tiling_key"], 5);
  EXPECT_THAT(run(source, {"--target", "ascend-950"}).outputs, ElementsAre(3, -6));
}

TEST_F(Layouts, AnOperatorForThe950AloneRunsOnThat) {
  const std::string source = in_library(R"(.AddConfig("ascend950"))", "arch35/times.cpp");
  EXPECT_EQ(json_from({"measure", source, "--function", "30*x", "--sample", "10"})["target"], "ascend-950");
}

TEST_F(Layouts, AHostTilesSoftMaxAndNeedsNoLengthOfARow) {
  folder.write("soft/op_host/soft.cpp", R"(#include "register/op_def_registry.h"
    #include "tiling/tiling_api.h"
    BEGIN_TILING_DATA_DEF(SoftTilingData)
    TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, rows);
    TILING_DATA_FIELD_DEF_ARR(uint32_t, 4, sizes);
    END_TILING_DATA_DEF;
    IMPL_OP_OPTILING(Soft).Tiling([](gert::TilingContext* context) {
      const ge::Shape shape({8, context->GetInputShape(0)->GetStorageShape()[1]});
      SoftTilingData data;
      uint32_t* sizes = data.get_sizes();
      sizes[0] = AscendC::GetSoftMaxMinTmpSize(shape, 4, false);
      sizes[1] = AscendC::GetGeluMaxTmpSize(shape, 2);
      AscendC::GetDropOutMaxMinTmpSize(shape, 4, false, sizes[2], sizes[3]);
      AscendC::SoftMaxTilingFunc(shape, 4, sizes[0], data.rows);
      context->GetRawTilingData()->Append(data);
      return context->SetBlockDim(8);
    });)");
  kernel(R"(ENTRY soft(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    share<float>(x, y, 8 * data.rows.srcSize, [&](auto out, auto in, uint32_t) { AscendC::SoftMax(out, in, data.rows); });
  })",
         "soft/op_kernel/soft.cpp");
  const auto result = json_from(
      {"measure", folder.path("soft"), "--function", "softmax", "--families", "plain", "--sample", "64"});
  EXPECT_EQ(result["row"], 1024);
  EXPECT_LT(result["max_rel"], 1e-6);
  EXPECT_EQ(result["operator"]["tiling"]["sizes"],
            nlohmann::json({4 * (8 + 1024 + 64), 12 * 8192, 8 * 8192, 512}));
}

TEST_F(Layouts, AnOperatorsOwnNamesMayBeTheLibrarys) {
  const std::string source = kernel(R"(using namespace AscendC;
    struct RmsNormTiling { uint32_t totalLength; };
    template <class T> class Gelu { public: void Run(GM_ADDR x, GM_ADDR y, uint32_t n) { scale<T>(x, y, n, 2); } };
    template <int DTYPE_KIND> void unused() {}
    ENTRY op(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) { GET_TILING_DATA(t, tiling); Gelu<float>().Run(x, y, t.totalLength); })");
  EXPECT_THAT(run(source).outputs, ElementsAre(2, -4));
}

TEST_F(Layouts, WhatIsNotSimulatedIsRefusedByName) {
  const std::string entry = "\nENTRY op(GM_ADDR x, GM_ADDR y) {";
  EXPECT_TRUE(refuses(kernel("#include \"atvoss/elewise/elewise_sch.h\"" + entry + "}"), {},
                      "op.cpp:2: ulplab does not simulate the atvoss"));
  EXPECT_TRUE(refuses(kernel(entry + "matmul::Matmul<int> mm; }"), {}, "the Matmul object"));
  EXPECT_TRUE(refuses(kernel(entry + "AscendC::Simt::GetThreadIdx(); }"), {}, "SIMT"));
}

TEST_F(Layouts, TheBindingsThatAnErrorSuggestsAreEnough) {
  const std::string source =
      kernel("ENTRY op(GM_ADDR x, GM_ADDR low, GM_ADDR high, GM_ADDR y) { scale(x, y, 64, 1); }");
  EXPECT_TRUE(is_refused({"measure", source, "--function", "x"}, "--bind low=1 --bind high=1,"));
  EXPECT_EQ(json_from({"measure", source, "--function", "x", "--sample", "10", "--bind", "low=1", "--bind",
                       "high=1"})["ulp"]["max"],
            0);
}

}  // namespace
}  // namespace ulplab::test
