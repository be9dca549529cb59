#include "ulplab/ascendc/source/host_program.h"

#include <gmock/gmock.h>

#include <cstring>

#include "support/files.h"
#include "support/lab.h"

namespace ulplab::ascendc {
namespace {

using test::error_from;
using test::Folder;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr std::string_view kTilingHeader = R"(
#include "register/tilingdata_base.h"
namespace optiling {
constexpr int kRank = 3;
using Count = uint32_t;
BEGIN_TILING_DATA_DEF(Split)
  TILING_DATA_FIELD_DEF(uint8_t, soc)
  TILING_DATA_FIELD_DEF(uint64_t, buffer);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ScaleCustom_7, Split)
BEGIN_TILING_DATA_DEF(ScaleTiling)
  TILING_DATA_FIELD_DEF(Count, length);
  TILING_DATA_FIELD_DEF_ARR(int16_t, kRank, axes);
  TILING_DATA_FIELD_DEF_STRUCT(Split, split);
  TILING_DATA_FIELD_DEF(float, scale);
  TILING_DATA_FIELD_DEF(uint32_t, scratch);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ScaleCustom, ScaleTiling)
})";

constexpr std::string_view kHostFile = R"(
#include "scale_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
#include "log/log.h"
namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const std::string mode = context->GetAttrs()->GetStr(2);
  std::cout << "mode " << mode << std::endl;
  OP_CHECK_IF(mode == "refuse", OP_LOGE(context, "no %s", mode.c_str()), return ge::GRAPH_FAILED);
  if (mode == "crash") return *context->GetInputTensor(0)->GetData<int>();
  if (mode == "seed") return context->SetTilingKey(*context->GetAttrs()->GetAttrPointer<int>(3));
  ScaleTiling tiling;
  const auto platform = platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
  uint64_t buffer;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, buffer);
  tiling.split.set_buffer(buffer);
  tiling.split.set_soc(platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND310P);
  tiling.set_length(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
  tiling.set_scale(*context->GetAttrs()->GetFloat(0));
  const auto* axes = context->GetAttrs()->GetListInt(1);
  for (size_t i = 0; i < axes->GetSize(); ++i) tiling.get_axes()[i] = axes->GetData()[i];
  uint32_t bytes, most, least;
  ge::TypeUtils::GetDataTypeLength(context->GetInputDesc(0)->GetDataType(), bytes);
  AscendC::GetSinhMaxMinTmpSize(ge::Shape({1024}), bytes, false, most, least);
  tiling.set_scratch(most + least);
  context->SetBlockDim(platform.GetCoreNumAiv());
  context->SetTilingKey(context->GetOptionalInputTensor(1) == nullptr ? 1 : 2);
  context->GetWorkspaceSizes(1)[0] = 96;
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  return ge::GRAPH_SUCCESS;
}
}
namespace ge {
static graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return GRAPH_SUCCESS;
}
static graphStatus InferDataType(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, context->GetInputDataType(0));
}
}
namespace ops {
struct ScaleCustom : OpDef {
  explicit ScaleCustom(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_BF16}).AutoContiguous();
    Output("y").Follow("x");
    Attr("scale").AttrType(OPTIONAL).Float(1e-5);
    Attr("axes").ListInt({4, -5});
    Attr("mode").String("plain");
    Attr("seed").Int();
    SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
    AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};
// OP_ADD(Older);
OP_ADD(ScaleCustom);
})";

const Host& scale_host() {
  static const Host host = [] {
    const Folder folder;
    folder.write("scale_custom_tiling.h", kTilingHeader);
    folder.write("scale_custom.cpp", kHostFile);
    folder.write("other.cpp", "#error not this one\nOP_ADD(Other);");
    return build_host({folder.path(), "scale_custom"}).value();
  }();
  return host;
}

Tiling tile(const std::map<std::string, std::string>& attributes,
            std::string_view target = target::kDefaultTarget) {
  const Tensor x{"DT_FLOAT16", {8, 2048}};
  return run_tiling(scale_host(), {{x, {}}, {x}, attributes}, target::load_target(target));
}

struct Scale {
  uint32_t length;
  int16_t axes[3];
  struct {
    uint8_t soc;
    uint64_t buffer;
  } split;
  float scale;
  uint32_t scratch;
};

template <class Fields>
Fields fields_of(const Tiling& tiling) {
  Fields fields{};
  EXPECT_EQ(tiling.data.size(), sizeof(fields));
  std::memcpy(&fields, tiling.data.data(), std::min(sizeof(fields), tiling.data.size()));
  return fields;
}

// One test, as each is a process of its own and would compile the host again.
TEST(Host, ReadsADefinitionAndRunsItsTilingFunction) {
  const Host& host = scale_host();
  EXPECT_EQ(host.name, "ScaleCustom");
  ASSERT_EQ(host.inputs.size(), 2);
  EXPECT_TRUE(host.inputs[1].optional && !host.inputs[0].optional);
  EXPECT_THAT(host.inputs[1].dtypes, ElementsAre("DT_FLOAT", "DT_BF16"));
  EXPECT_THAT(host.outputs.at(0).dtypes, ElementsAre("DT_FLOAT16", "DT_FLOAT"));
  EXPECT_EQ(host.tiling_type, "ScaleTiling");
  EXPECT_EQ(
      host.tiling_structs,
      "struct Split {\n  uint8_t soc;\n  uint64_t buffer;\n};\nstruct ScaleTiling {\n  uint32_t length;\n"
      "  int16_t axes[3];\n  Split split;\n  float scale;\n  uint32_t scratch;\n};\n");

  const Tiling tiling = tile({});
  EXPECT_EQ(tiling.blocks, 48);
  EXPECT_EQ(tiling.key, 1);
  EXPECT_EQ(tiling.workspace_bytes, 96);
  EXPECT_THAT(tiling.attributes,
              ElementsAre(Pair("axes", "4,-5"), Pair("mode", "plain"), Pair("scale", "1e-05")));
  const auto usual = fields_of<Scale>(tiling);
  EXPECT_EQ(usual.length, 16384);
  EXPECT_THAT(usual.axes, ElementsAre(4, -5, 0));
  EXPECT_EQ(usual.split.buffer, 196608);
  EXPECT_EQ(usual.scale, 1e-5F);
  EXPECT_EQ(usual.scratch, 4 * 2048 + 4 * 256);

  const auto chosen = fields_of<Scale>(tile({{"scale", "-2.5"}, {"axes", "[1, 2, 3]"}}, "ascend-310p"));
  EXPECT_THAT(chosen.axes, ElementsAre(1, 2, 3));
  EXPECT_EQ(chosen.scale, -2.5F);
  EXPECT_EQ(chosen.split.soc, 1);
  EXPECT_EQ(chosen.split.buffer, 262144);
  EXPECT_GT(fields_of<Scale>(tile({}, "textbook")).split.buffer, 0);
  EXPECT_EQ(tile({{"mode", "seed"}, {"seed", "7"}}).type, "Split");

  EXPECT_THAT(error_from([] { tile({{"scal", "1"}}); }), HasSubstr("did you mean 'scale'"));
  EXPECT_THAT(error_from([] { tile({{"seed", "1.5"}}); }), HasSubstr("of type int"));
  EXPECT_THAT(error_from([] { tile({{"mode", "seed"}}); }), HasSubstr(R"(attr = "seed=VALUE")"));
  EXPECT_THAT(
      error_from([] {
        tile({{"mode", "refuse"}});
      }),
      HasSubstr(
          "failed for DT_FLOAT16 [8, 2048] on ascend-910b; at scale_custom.cpp:10 it logged: no refuse"));
  EXPECT_THAT(
      error_from([] {
        tile({{"mode", "crash"}});
      }),
      AllOf(HasSubstr("crashed"), HasSubstr("last printed: mode crash"), HasSubstr("tensor's values")));
}

TEST(Host, TakesSeparateFilesAPlainStructAndATemplateKey) {
  const Folder root;
  for (const char* folder : {"math/erf/op_host", "math/erf/op_kernel"})
    std::filesystem::create_directories(root.path(folder));
  root.write("math/erf/op_kernel/erf_tiling.h", R"(
      #include "ascendc/host_api/tiling/template_argument.h"
      struct ErfTiling { int64_t each; };
      ASCENDC_TPL_ARGS_DECL(Erf, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16),
                            ASCENDC_TPL_UINT_DECL(mode, 4, ASCENDC_TPL_UI_MIX, 1, 2, 4, 10, 20),);
      ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT)));)");
  root.write("math/erf/op_host/erf_def.cpp", R"(
      #include "register/op_def_registry.h"
      static const int kSame = 1;
      struct Erf : ops::OpDef {
        explicit Erf(const char* name) : OpDef(name) {
          Input("x").DataTypeList({ge::DT_FLOAT, ge::DT_FLOAT16});
          Output("y").DataTypeList({ge::DT_FLOAT, ge::DT_BF16});
          ops::OpAICoreConfig config;
          config.DynamicFormatFlag(false).ExtendCfgInfo("opFile.value", "erf");
          AICore().AddConfig("ascend910b", config);
        }
      };
      OP_ADD(Erf);)");
  root.write("math/erf/op_host/erf_infershape.cpp", "#include \"absent.h\"\nIMPL_OP_INFERSHAPE(Erf);");
  root.write("math/erf/op_host/erf_tiling.cpp", R"(
      #include "util/math_util.h"
      #include "math/erf/op_kernel/erf_tiling.h"
      static const int kSame = 2;
      struct Info { int64_t cores; };
      static ge::graphStatus Parse(gert::TilingParseContext* context) {
        context->GetCompiledInfo<Info>()->cores = context->GetPlatformInfo()->GetCoreNum();
        return ge::GRAPH_SUCCESS;
      }
      static ge::graphStatus Tile(gert::TilingContext* context) {
        const gert::Tensor* x = context->GetRequiredInputTensor(0);
        OP_CHECK_NULL_WITH_CONTEXT(context, x);
        context->GetTilingData<ErfTiling>()->each =
            Ops::Base::CeilDiv(x->GetShapeSize(), context->GetCompileInfo<Info>()->cores);
        ASCENDC_TPL_SEL_PARAM(context, x->GetDataType(), MODE);
        return ge::GRAPH_SUCCESS;
      }
      IMPL_OP_OPTILING(Erf).Tiling(Tile).TilingParse<Info>(Parse);)");
  const Host host = build_host({root.path("math/erf/op_host"), "erf", {"MODE=20"}}).value();
  EXPECT_EQ(host.file.filename(), "erf_tiling.cpp");
  EXPECT_EQ(host.tiling_type, "");
  EXPECT_THAT(host.inputs.at(0).dtypes, ElementsAre("DT_FLOAT", "DT_FLOAT16", "DT_FLOAT", "DT_FLOAT16"));
  EXPECT_THAT(host.outputs.at(0).dtypes, ElementsAre("DT_FLOAT", "DT_FLOAT", "DT_BF16", "DT_BF16"));
  const Tiling tiling =
      run_tiling(host, {{{"DT_FLOAT16", {100}}}, {}}, target::load_target(target::kDefaultTarget));
  EXPECT_EQ(fields_of<int64_t>(tiling), 3);
  EXPECT_EQ(tiling.key, 0x401);  // 20 is fifth of 2, 3, 4, 10, 20
  EXPECT_THAT(tiling.template_arguments, ElementsAre("half", "20"));
}

TEST(Host, NamesTheUsersLineWhereOurHeadersFallShort) {
  const Folder folder;
  EXPECT_FALSE(build_host({folder.path(), "op"}));
  const auto error_in = [&](const std::string& line) {
    folder.write("op.cpp", "#include \"register/op_def_registry.h\"\n" + line + "\nIMPL_OP_OPTILING(Op);");
    return error_from([&] { build_host({folder.path(), "op"}); });
  };
  EXPECT_THAT(
      error_in("void f(gert::TilingContext* c) { c->SetAicpuBlockDim(1); }"),
      HasSubstr("op.cpp:2: ulplab does not have the Ascend C API gert::TilingContext::SetAicpuBlockDim"));
  EXPECT_THAT(
      error_in("void f(gert::TilingContext* c) { c->SetBlockDim(1, 2); }"),
      HasSubstr("op.cpp:2: ulplab has no form of this Ascend C call: gert::TilingContext::SetBlockDim"));
  EXPECT_THAT(error_in("auto s = gert::RuntimeAttrs().GetAttrPointer<std::vector<int64_t>>(0);"),
              HasSubstr("gives a list only as a gert::ContinuousVector"));
  EXPECT_THAT(error_in("struct S {}; auto s = gert::RuntimeAttrs().GetAttrPointer<S>(0);"),
              HasSubstr("op.cpp:2: ulplab"));
}

}  // namespace
}  // namespace ulplab::ascendc
