// An operator runs as one program only where that is proved, and then it has the bits of its launches.

#include "ascendc/launch_rig.h"
#include "support/lab.h"
#include "support/programs.h"
#include "ulplab/ascendc/operator.h"

namespace ulplab::test {
namespace {

class FollowerTest : public LaunchTest {
 protected:
  // A kernel of 2,048 floats. The body has `out`, `in` and `count`, and the global memory `x`.
  std::string with_body(std::string_view body) const {
    return kernel(
        fmt::format("using namespace AscendC;\nENTRY op(GM_ADDR x, GM_ADDR y) {{\n"
                    "  share<float>(x, y, 2048, [&](auto out, auto in, uint32_t count) {{ {} }});\n}}\n",
                    body));
  }

  // Whether the operator runs as one program. Either way, its outputs must be those of its launches.
  static bool is_followed(const std::string& source,
                          ir::AssumedRounding rounding = ir::AssumedRounding::nearest) {
    meter::KernelOptions options = options_for(Type::fp32);
    options.function = "x";
    const meter::Candidate candidate = request::prepare_one(source, options);
    std::mt19937 random(12);
    const std::vector<Bits> x = operand_pairs(Type::fp32, candidate.launch_length(), random)[1];
    std::vector<Bits> launched(x.size());
    std::vector<Bits> got(x.size());
    candidate.runners(rounding, true)()({x}, launched);
    const score::Runner run = candidate.runners(rounding)();
    for (int call = 0; call < 2; ++call) {
      run({x}, got);
      EXPECT_EQ(got, launched);
    }
    return dynamic_cast<const ascendc::Operator&>(*candidate.subject).followed(rounding).has_value();
  }
};

TEST_F(FollowerTest, ProvesTheCoursesSinhAndExportedKernels) {
  EXPECT_TRUE(is_followed(source_path("examples/ascendc/SinhCustom"), ir::AssumedRounding::away_from_zero));
  // Between them they have masks, Select, casts, constant vectors, and And and Or on the halves of floats.
  for (const char* name : {"log", "tanh:method=native,guard=on"})
    EXPECT_TRUE(is_followed(folder.write("exported.cpp", run_ulplab({"show", name, "--as", "ascendc"}).out)))
        << name;
}

TEST_F(FollowerTest, TakesConstantsFromMemoryAndFromTheScalarUnit) {
  EXPECT_TRUE(is_followed(with_body(
      "Duplicate(out, 3.0f, count); Muls(in, in, out.GetValue(5), count); Add(out, out, in, count);")));
}

TEST_F(FollowerTest, RoundsWhatComesFromConstantsAloneAsTheSweepDoes) {
  const std::string source =
      with_body("Duplicate(out, 3.0f, count); Ln(out, out, count); Min(out, in, out, count);");
  EXPECT_TRUE(is_followed(source, ir::AssumedRounding::toward_zero));
  EXPECT_TRUE(is_followed(source, ir::AssumedRounding::away_from_zero));
}

TEST_F(FollowerTest, LeavesAnUnwrittenBranchThatOneInputTakesToTheLaunches) {
  const auto with_first = [&](const std::string& set_up) {
    return with_body(
        "auto mask = out[64].template ReinterpretCast<uint8_t>();" + set_up +
        "for (uint32_t i = 0; i < count; i += 64) { CompareScalar(mask, in[i], 1.5f, CMPMODE::EQ, 64);"
        "Select(in[i], mask, out, in[i], SELMODE::VSEL_TENSOR_TENSOR_MODE, 64); }"
        "Muls(out, in, 1.0f, count);");
  };
  EXPECT_TRUE(is_followed(with_first("Duplicate(out, 0.0f, 64);")));
  EXPECT_FALSE(is_followed(with_first("")));
}

// Each of these differs from one program only at inputs that no sample would find.
TEST_F(FollowerTest, RefusesAnOutputThatIsMadeInAnotherWay) {
  EXPECT_FALSE(is_followed(
      with_body("Mins(out, in, 3.4028e38f, count); Mins(out[count - 8], in[count - 8], 3.4027e38f, 8);")));
}

TEST_F(FollowerTest, RefusesCodeThatSeesItsData) {
  EXPECT_FALSE(is_followed(with_body("Muls(out, in, in.GetValue(0) == 1234.5f ? 3.0f : 2.0f, count);")));
  EXPECT_FALSE(
      is_followed(with_body("Muls(out, in, ((__gm__ float*)x)[7] == 1234.5f ? 3.0f : 2.0f, count);")));
}

TEST_F(FollowerTest, RefusesAnOutputThatTakesANeighbour) {
  EXPECT_FALSE(is_followed(with_body("Muls(out, in, 1.0f, count); Max(out, in, in[8], count - 8);")));
}

}  // namespace
}  // namespace ulplab::test
