// Launches whose output is not one element for each input, and launches that are too long to simulate.

#include <boost/algorithm/string/replace.hpp>

#include "ascendc/calls_rig.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class ShapedLaunch : public LaunchTest {
 protected:
  // y = the first half of each row times the second. `infer` is the body of its InferShape.
  std::string gate(const std::string& infer, const std::string& written = "half") const {
    folder.write("gate/op_host/gate.cpp", R"(#include "register/op_def_registry.h"
      static ge::graphStatus Tile(gert::TilingContext* context) {
        const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
        context->GetRawTilingData()->Append(uint32_t(shape.GetShapeSize()));
        context->GetRawTilingData()->Append(uint32_t(shape[shape.GetDimNum() - 1]));
        return context->SetBlockDim(1);
      }
      struct Gate : ops::OpDef {
        explicit Gate(const char* name) : OpDef(name) {
          Input("x").DataType({ge::DT_FLOAT});
          Output("y").DataType({ge::DT_FLOAT});
          AICore().SetTiling(Tile);
        }
      };
      OP_ADD(Gate);)");
    folder.write("gate/op_host/gate_infershape.cpp", R"(#include "register/op_impl_registry.h"
      static ge::graphStatus Infer(gert::InferShapeContext* context) {
        gert::Shape& shape = *context->GetOutputShape(0) = *context->GetInputShape(0);
        )" + infer + R"(;
        return ge::GRAPH_SUCCESS;
      }
      IMPL_OP_INFERSHAPE(Gate).InferShape(Infer);)");
    kernel(R"(struct GateTilingData { uint32_t count, width; };
      ENTRY gate(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
        GET_TILING_DATA(data, tiling);
        const uint32_t width = data.width, half = width / 2, written = )" +
               written + R"(;
        AscendC::GlobalTensor<float> in, out;
        in.SetGlobalBuffer((float*)x);
        out.SetGlobalBuffer((float*)y);
        const AscendC::LocalTensor<float> row(AscendC::TPosition::VECCALC, 0, width);
        for (uint32_t i = 0; i < data.count / width; ++i) {
          AscendC::DataCopy(row, in[i * width], width);
          if (written == half) AscendC::Mul(row, row, row[half], half);
          AscendC::DataCopy(out[i * written], row, written);
        }
      })",
           "gate/op_kernel/gate.cpp");
    return folder.path("gate");
  }

  // The example, with one piece of its text replaced.
  std::string matmul(const std::string& from = "M = 32", const std::string& to = "M = 32") const {
    return folder.write("matmul.cpp", boost::replace_first_copy(
                                          contents_of(source_path("examples/ascendc/matmul.cpp")), from, to));
  }
};

TEST_F(ShapedLaunch, InferShapeGivesTheOutputItsSize) {
  const std::string source = gate("shape[1] /= 2");
  const Ran ran = run(source, {"--length", "2x16"}, counting(48));
  ASSERT_EQ(ran.outputs.size(), 24);
  EXPECT_EQ(ran.outputs[1], 1 * 9);
  EXPECT_EQ(ran.outputs[23], 39 * 47);
  EXPECT_EQ(ran.launch["output_shape"], json({2, 8}));
  EXPECT_TRUE(is_refused(run_command(source, {"--length", "2x16"}, counting(24)),
                         "turns each 16 inputs into 8 outputs"));

  EXPECT_TRUE(is_refused({"measure", source, "--function", "x"}, "a function of its halves x and y"));
  EXPECT_LE(json_from({"measure", source, "--function", "x*y", "--sample", "1000"})["ulp"]["max"], 0.5);
  EXPECT_EQ(json_from({"eval", source, "3,5", "--function", "x*y"})["results"][0]["got"], "0x41700000");
}

TEST_F(ShapedLaunch, AnInferShapeThatTheKernelContradictsIsLeftAside) {
  EXPECT_THAT(run(gate("shape = {1}", "width")).outputs, ElementsAre(1, -2));
  EXPECT_THAT(run(gate("*(volatile int*)nullptr = 1", "width")).outputs, ElementsAre(1, -2));
  EXPECT_THAT(run(gate("not C++", "width")).outputs, ElementsAre(1, -2));
}

TEST_F(ShapedLaunch, AProbeHasTheValuesThatAreBound) {
  const std::string source = kernel(R"(ENTRY op(GM_ADDR x, GM_ADDR dims, GM_ADDR y) {
    AscendC::GlobalTensor<int64_t> sizes;
    sizes.SetGlobalBuffer((int64_t*)dims);
    for (int64_t i = 0; i < sizes.GetValue(0); ++i) scale(x + 256 * i, y + 256 * i, 64, 2);
  })");
  const std::string three = folder.write("dims.bin", std::string("\3\0\0\0\0\0\0\0", 8));
  for (const std::string& value : {three, std::string("3")}) {
    const Ran ran = run(source, {"--blocks", "1", "--bind", "dims=" + value});
    EXPECT_THAT(ran.outputs, ElementsAre(2, -4));
    EXPECT_EQ(ran.launch["length"], 192);
  }
}

TEST_F(ShapedLaunch, AMaskOfBytesIsNotSweptAsFloats) {
  const std::string source = kernel(R"(ENTRY op(GM_ADDR x, GM_ADDR mask, GM_ADDR y) {
    AscendC::GlobalTensor<uint8_t> bytes;
    bytes.SetGlobalBuffer(mask);
    scale(x, y, 64, bytes.GetValue(63));
  })");
  EXPECT_TRUE(is_refused({"measure", source, "--function", "x*y"},
                         "takes mask as uint8_t, and only floats are swept; fix it with --bind mask="));
  EXPECT_THAT(run(source, {"--bind", "mask=3"}).outputs, ElementsAre(3, -6));
}

TEST_F(ShapedLaunch, AMatrixProductIsScoredAndCosted) {
  const json result = json_from({"measure", matmul(), "--blocks", "1", "--sample", "64"});
  const json& launch = result["operator"];
  EXPECT_THAT(launch["findings"], testing::IsEmpty());
  EXPECT_EQ(launch["row"], 64);
  EXPECT_EQ(launch["output_shape"], json({32, 48}));
  EXPECT_THAT(result["assumed"], testing::Contains("Mmad"));
  // A is 4,096 bytes at 256 a cycle, and B 6,144 at 128.
  EXPECT_EQ(launch["busy_cycles"]["load"], 16 + 48);
  EXPECT_GE(launch["busy_cycles"]["matrix"], 2 * 4 * 3);
  EXPECT_EQ(launch["busy_cycles"]["vector"], 0);
  EXPECT_TRUE(is_refused({"measure", matmul(), "--row", "32"}, "pass --row 64"));
}

TEST_F(ShapedLaunch, RunWritesTheWholeProduct) {
  Numbers b(size_t{64} * 48);
  b[48 + 5] = 2;  // so column 5 of C is twice column 1 of A
  const Ran ran =
      run(matmul(), {"--blocks", "1", "--bind", "b=" + numbers_file("b.txt", b)}, counting(32 * 64));
  ASSERT_EQ(ran.outputs.size(), 32 * 48);
  EXPECT_EQ(ran.outputs[3 * 48 + 5], 2 * (3 * 64 + 1));
  EXPECT_EQ(ran.outputs[3 * 48 + 6], 0);
}

TEST_F(ShapedLaunch, AFractalThatIsNotTransposedIsNoProduct) {
  EXPECT_THAT(
      run_ulplab({"measure", matmul("0, 0, true, 0", "0, 0, false, 0"), "--blocks", "1", "--sample", "1"})
          .err,
      HasSubstr("wrong_product"));
}

TEST_F(ShapedLaunch, TheFirstBlockStandsForALongLaunchOfAFixedLength) {
  const std::string source =
      kernel("ENTRY op(GM_ADDR x, GM_ADDR y) { scale(x, y, 16384 * AscendC::GetBlockNum(), 2); }");
  const Ran long_one = run(source, {"--blocks", "4800"});
  EXPECT_THAT(long_one.outputs, ElementsAre(2, -4));
  EXPECT_EQ(long_one.launch["length"], 4800 * 16384);
  EXPECT_EQ(long_one.launch["total_cycles"],
            100 * run(source, {"--blocks", "48"}).launch["total_cycles"].get<int>());
}

// The times are the vendor's profile of this operator on an A2, in microseconds.
TEST_F(ShapedLaunch, TheProfiledAddIsWithinATenthOfItsTimes) {
  const struct {
    const char* blocks;
    const char* tile;
    const char* buffers;
    double core;
    double vector;
  } cases[] = {{"1", "TILE=4096", "BUFFERS=1", 6909.14, 761.65},
               {"48", "TILE=4096", "BUFFERS=1", 297.14, 15.885},
               {"48", "TILE=16384", "BUFFERS=1", 261.5, 12.845},
               {"48", "TILE=16384", "BUFFERS=2", 257.56, 12.846}};
  for (const auto& one : cases) {
    const json launch = run(source_path("examples/ascendc/add.cpp"),
                            {"--input", numbers_file("other.txt", {1, 1}), "--length", "8192x8192",
                             "--blocks", one.blocks, "-D", one.tile, "-D", one.buffers})
                            .launch;
    EXPECT_EQ(launch["length"], 8192 * 8192);
    EXPECT_LE(launch["simulated_length"], 1 << 23);
    EXPECT_NEAR(launch["total_us"], one.core, one.core / 10);
    EXPECT_NEAR(launch["busy_cycles"]["vector"].get<double>() / 1850, one.vector, one.vector / 10);
  }
}

}  // namespace
}  // namespace ulplab::test
