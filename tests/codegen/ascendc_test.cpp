#include "ulplab/codegen/ascendc.h"

#include <gmock/gmock.h>

#include <cstring>

#include "language/kernel_text.h"
#include "support/files.h"
#include "support/json.h"
#include "support/lab.h"
#include "support/operands.h"
#include "support/process.h"
#include "support/programs.h"
#include "ulplab/ascendc/source/toolchain.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/codegen/saturation.h"
#include "ulplab/host/child.h"
#include "ulplab/kernels/registry.h"

namespace ulplab {
namespace {

using namespace ulplab::test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Two whole tiles, and a tail that is no whole block.
constexpr size_t kLength = 2 * lower::kDefaultTile + 77;

std::vector<Bits> inputs_for(Type dtype, size_t length, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Bits> inputs = edge_operands(dtype);
  std::ranges::shuffle(inputs, random);
  while (inputs.size() < length) {
    const double modest = std::uniform_real_distribution(-12.0, 12.0)(random);
    inputs.push_back(random() % 2 == 0 ? random_operand(dtype, random) : round_to(format_of(dtype), modest));
  }
  inputs.resize(length);
  return inputs;
}

// Runs the exported file with no flag but the length, and holds each output against the scalar semantics.
void expect_same_bits(const std::string& file, const meter::Candidate& kernel, size_t length) {
  const Folder folder;
  const Type dtype = kernel.options.dtype;
  const size_t size = width_of(dtype) / 8;
  std::vector<std::string> command = {
      "run", file, "--length", std::to_string(length), "--output", folder.path("z.bin")};
  if (kernel.options.modes.saturate) command.emplace_back("--saturate");
  std::vector<std::vector<Bits>> inputs;
  for (int i = 0; i < kernel.arity; ++i) {
    inputs.push_back(inputs_for(dtype, length, i));
    std::string bytes;
    for (const Bits& bits : inputs.back()) bytes.append(reinterpret_cast<const char*>(&bits), size);
    command.insert(command.end(), {"--input", folder.write(fmt::format("x{}.bin", i), bytes)});
  }
  const Outcome outcome = run_ulplab(command);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr(".cpp:")));
  const std::string output = contents_of(folder.path("z.bin"));
  const Format result = format_of(kernel.options.result_type());
  const size_t result_size = result.width / 8;
  ASSERT_EQ(output.size(), length * result_size);
  for (size_t i = 0; i < length; ++i) {
    Bits got = 0;
    std::memcpy(&got, &output[i * result_size], result_size);
    const std::vector<Bits> operands = mapped(inputs, [&](const auto& input) { return input[i]; });
    const Bits want = kernel.lowered().trace(operands)[kernel.lowered().result];
    if (result.is_nan(got) && result.is_nan(want)) continue;
    ASSERT_EQ(got, want) << "at " << i << ", for the input " << operands[0];
  }
}

codegen::Exported round_trip(const meter::Candidate& candidate,
                             const std::vector<size_t>& lengths = {kLength}) {
  const Type dtype = candidate.options.dtype;
  const std::string& target = candidate.options.target->name;
  SCOPED_TRACE(fmt::format("{} in {} on {}", candidate.kernel.name(), name_of(dtype), target));
  codegen::Exported exported = codegen::export_operator(candidate, target);
  const Folder folder;
  const std::string file = folder.write("exported.cpp", exported.text);
  for (const size_t length : lengths) expect_same_bits(file, candidate, length);
  meter::KernelOptions saturating = candidate.options;
  saturating.modes.saturate = true;
  expect_same_bits(file, prepare(candidate.kernel, saturating), lengths.back());

  const int64_t tile = exported.cost.tile_elements;
  const int64_t listed =
      cost_of(codegen::safe_when_saturating(candidate).lowered(), *candidate.options.target, tile).cycles;
  const auto measured = json_from({"measure", file, "--sample", "100"});
  EXPECT_EQ(measured["dtype"], name_of(dtype));
  EXPECT_EQ(measured["cycles"]["tile_elements"], tile);
  EXPECT_EQ(measured["cycles"]["tile"], exported.cost.cycles);
  EXPECT_EQ(measured["cycles"]["tile"] != listed,
            join(exported.notes, "").find("a tile takes") != std::string::npos);
  if (!candidate.options.target->is_like_950()) {
    EXPECT_EQ(measured["cycles"]["tile"] > listed, exported.extra_calls > 0);
  }
  return exported;
}

codegen::Exported round_trip(const std::string& kernel, Type dtype, const std::string& target,
                             const std::vector<size_t>& lengths = {kLength}) {
  return round_trip(candidate_of(kernel, dtype, target), lengths);
}

TEST(Export, EveryBuiltInKeepsItsBitsAndCycles) {
  constexpr Type kDtypes[] = {Type::fp16, Type::fp32, Type::bf16};
  size_t turn = 0;
  for (const kernels::Recipe& recipe : kernels::recipes())
    EXPECT_THAT(round_trip(std::string(recipe.name), kDtypes[turn++ % 3], "ascend-910b").notes, IsEmpty());
}

TEST(Export, KeepsGuardsInTheNarrowType) {
  round_trip("sinh:method=lean", Type::bf16, "ascend-910b");
  round_trip("erf:method=rational", Type::fp16, "ascend-310p");
}

TEST(Export, TakesAnyLengthWithAndWithoutPaddedCopies) {
  EXPECT_THAT(round_trip("tanh:method=linear", Type::fp16, "ascend-910b", {1, 129, 4096}).notes, IsEmpty());
  const codegen::Exported blocks =
      round_trip("exp:method=table", Type::fp16, "ascend-310p", {1, 16, 4097, kLength});
  EXPECT_THAT(blocks.text, testing::Not(HasSubstr("DataCopyPad")));
  round_trip("div", Type::fp32, "ascend-310p", {7, kLength});
}

TEST(Export, AddsCopiesAndSignsWhereValuesWereInRegisters) {
  EXPECT_GT(round_trip("gelu", Type::fp32, "textbook").extra_calls, 0);
  round_trip("rsqrt:compute=bf16", Type::bf16, "textbook");
}

TEST(Export, OnThe950TheCallsAreOnRegistersAndTakeTheKernelsCycles) {
  for (const auto& [kernel, dtype] :
       {std::pair{"exp", Type::fp32}, {"sinh", Type::fp16}, {"tanh", Type::bf16}}) {
    const codegen::Exported exported = round_trip(kernel, dtype, "ascend-950", {1, kLength});
    EXPECT_THAT(exported.text, HasSubstr("Reg::RegTensor"));
    EXPECT_THAT(exported.notes, IsEmpty()) << kernel;
  }
  EXPECT_THAT(round_trip("exp:method=table", Type::fp16, "ascend-950").notes,
              ElementsAre(HasSubstr("Gather on registers")));
}

TEST(Export, PadsOnlyForACompare) {
  const Folder folder;
  const std::string plain = round_trip(folder.write("k.ulp", "kernel k(x) ~ x\nreturn 3 / x - x"), Type::fp16,
                                       "ascend-910b", {1, kLength})
                                .text;
  EXPECT_THAT(plain, testing::Not(testing::AnyOf(HasSubstr("padded"), HasSubstr("Compare"))));
  EXPECT_THAT(plain, HasSubstr("automatic synchronisation"));
  round_trip(folder.path("k.ulp"), Type::fp32, "ascend-310p", {1, kLength});
  EXPECT_THAT(round_trip("log", Type::fp32, "ascend-910b").text, HasSubstr("Compute(padded)"));
}

// An operator calls the function twice on the same input, so the second call shows whether the first kept it.
TEST(Export, AFunctionIsFusedIntoAnotherKernel) {
  const struct {
    const char* kernel;
    Type dtype;
    const char* target;
    size_t length;
  } cases[] = {{"sinh", Type::fp16, "ascend-910b", 256},
               {"tanh:method=linear", Type::fp16, "ascend-910b", 128},
               {"sigmoid:method=vendor", Type::fp32, "ascend-910b", 77},
               {"gelu", Type::fp16, "ascend-950", 77}};
  for (const auto& [kernel, dtype, target, length] : cases) {
    SCOPED_TRACE(kernel);
    const Folder folder;
    const auto shown = json_from({"show", kernel, "--as", "ascendc-function", "--name", "Mine", "--dtype",
                                  std::string(name_of(dtype)), "--target", target, "--tile", "256"});
    folder.write("mine.h", shown["source"].get<std::string>());
    const std::string file = folder.write("fused.cpp", fmt::format(R"(#include "mine.h"
// ulplab: target = {0}
// ulplab: dtype = {1}
      extern "C" __global__ __aicore__ void fused(GM_ADDR from, GM_ADDR to, uint32_t totalLength) {{
        using namespace AscendC;
        using T = {2};
        if (GetBlockIdx() > 0) return;
        GlobalTensor<T> in, out;
        in.SetGlobalBuffer((T*)from);
        out.SetGlobalBuffer((T*)to);
        const LocalTensor<T> x(TPosition::VECCALC, 0, 256), y(TPosition::VECCALC, 1024, 256);
        const LocalTensor<uint8_t> tmp(TPosition::VECCALC, 2048, MineTmpSize(totalLength));
        const DataCopyExtParams bytes(1, totalLength * sizeof(T), 0, 0, 0);
        DataCopyPad(x, in, bytes, DataCopyPadExtParams<T>());
        for (int i = 0; i < 2; ++i) Mine(y, x, tmp, totalLength);
        DataCopyPad(out, y, bytes);
      }})",
                                                                   target, name_of(dtype), info(dtype).cpp));
    const meter::Candidate candidate = candidate_of(kernel, dtype, target);
    expect_same_bits(file, candidate, length);
    const auto once = shown["cycles"]["tile"].get<double>() - candidate.options.target->kernel_cycles.value;
    EXPECT_EQ(
        json_from({"measure", file, "--function", "x", "--sample", "1", "--length", "256"})["cycles"]["tile"],
        2 * once + candidate.options.target->kernel_cycles.value);
  }
}

TEST(Export, AFunctionsHeadingHasItsFormulaErrorAndCycles) {
  const std::string text =
      run_ulplab({"show", "log2:method=vendor", "--dtype", "fp16", "--as", "ascendc-function"}).out;
  EXPECT_THAT(text, HasSubstr("// Formula: dst = log2(x)\n// Error:   max 0.4999 ULP"));
  EXPECT_THAT(text, HasSubstr("inputs all 65,536"));
  EXPECT_THAT(text, HasSubstr("// Cycles:  an estimated 443 for 4,096 elements"));
  EXPECT_THAT(run_ulplab({"show", "exp", "--as", "ascendc-function", "--range", "0:1", "--sample", "99"}).out,
              testing::ContainsRegex("inputs sampled [0-9,]* in 0:1"));
  EXPECT_TRUE(is_refused({"show", "exp", "--as", "ascendc-function", "--name", "a b"}, "cannot name"));
  EXPECT_TRUE(is_refused({"show", "exp", "--range", "0:1"}, "ascendc-function"));
}

TEST(Export, WritesXorAndCopysignWithPlainCalls) {
  const Folder folder;
  const std::string file =
      folder.write("k.ulp", "kernel k(a, b) ~ a\nreturn copysign(from_bits(bits(a) ^ bits(b) ^ 3), b)");
  EXPECT_EQ(round_trip(file, Type::fp32, "ascend-910b").extra_calls, 0);
  EXPECT_EQ(round_trip(file, Type::fp16, "ascend-950").extra_calls, 0);
}

// round_trip() also runs each export on a unit that saturates.
TEST(Export, KeepsItsBitsWhereAFoldedSignWouldSaturate) {
  const Folder folder;
  const auto file = [&](const std::string& body) {
    return folder.write("k.ulp", "kernel k(x, y) ~ x + y\n" + body + "\n");
  };
  // At NaN the negation gives 0, so the first is 1.5, and 1.5 + x would be 0. The second has a product of +0
  // that is taken from -0. The third wraps, where an Adds would saturate.
  for (const char* body :
       {"return select(y > 1, 1.5 - (-x), -0 * abs(y) - x * 3)", "return from_bits(bits(x) - 100) + y"})
    EXPECT_THAT(round_trip(file(body), Type::fp16, "ascend-910b").notes,
                testing::Contains(HasSubstr("when the unit saturates")));
  // Here the calls must copy and negate y, which may be infinite, for a fused multiply-add.
  EXPECT_THAT(round_trip(file("w = x + 1\nreturn mad(-w, y, 2) * w"), Type::fp16, "textbook").text,
              testing::ContainsRegex("Sub.[a-z0-9]*.ReinterpretCast<int16_t>"));
  EXPECT_THAT(round_trip(file("return mad(y, 0.5, x) - min(x, y)"), Type::fp16, "textbook").text,
              testing::ContainsRegex("Or.[a-z0-9]*.ReinterpretCast<int16_t>"));
}

TEST(Export, TakesAKernelFileOfAnyName) {
  const Folder folder;
  const std::string file = folder.write("3 算子*\\.ulp", R"(kernel k(y, b) ~ y + b * 1e-1
      small = select(1 < b, inf, b)
      kept = from_bits((bits(small) >> 1 << 1) | (bits(y) & 1))
      return mad(select(y != b, 0.1, floor(kept)), 3, y)
  )");
  const codegen::Exported exported = round_trip(file, Type::fp32, "ascend-910b");
  EXPECT_THAT(exported.text, HasSubstr("// ulplab: function = x + y * 1e-1\n"));
  EXPECT_THAT(exported.text, HasSubstr("void op_3_custom("));
  EXPECT_THAT(exported.notes, ElementsAre(HasSubstr("1 more call")));
}

TEST(Export, ShrinksATileThatDoesNotFit) {
  const Outcome shown = run_ulplab({"show", "sinh", "--as", "ascendc", "--tile", "16384"});
  EXPECT_THAT(shown.err, HasSubstr("double-buffered would need"));
  const Folder folder;
  const auto measured = json_from({"measure", folder.write("sinh.cpp", shown.out), "--sample", "100"});
  const auto stated = json_from({"show", "sinh", "--as", "ascendc", "--tile", "16384"});
  EXPECT_EQ(stated["source"], shown.out);
  EXPECT_EQ(stated["cycles"]["tile"], measured["cycles"]["tile"]);
  EXPECT_LE(stated["buffer_bytes"], 196608);
  EXPECT_GT(stated["buffer_bytes"], 190000);
}

// The widened input and its square are live at once: 8 bytes an element.
TEST(Export, GivesTheScratchForAShape) {
  const Folder folder;
  const std::string kernel =
      folder.write("cube.ulp", "kernel cube(x) ~ x^3\nw = fp32(x)\nreturn w * w * w\n");
  const std::string text =
      codegen::export_operator(candidate_of(kernel, Type::fp16), target::kDefaultTarget).text + R"(
      struct Shape { long GetShapeSize() const { return 1000; } };
      int main() {
        uint32_t most, least;
        __builtin_printf("%d ", GetCubeMaxMinTmpSize(Shape(), 4, false, most, least));
        GetCubeMaxMinTmpSize(Shape(), 2, false, most, least);
        __builtin_printf("%u %u", most, least);
      })";
  EXPECT_EQ(host::run_child({{ascendc::compile_ascendc({host::Compilation::Product::program, text})},
                             std::chrono::seconds(60)})
                .output,
            "0 8192 1024");
}

TEST(Export, RefusesWhatAscendCOrTheChipLacks) {
  const Folder folder;
  const std::string newton =
      folder.write("n.ulp", "kernel n(x) ~ 1 / x\ny = rec(x)\nreturn y * newton(x, y)\n");
  EXPECT_TRUE(
      is_refused({"show", newton, "--as", "ascendc", "--target", "textbook"}, "no call for NewtonIter"));
  EXPECT_TRUE(is_refused({"show", newton, "--as", "ascendc"}, "ascend-910b has no"));
  EXPECT_TRUE(is_refused({"show", "recip:seed=6x7", "--as", "ascendc"}, "6x7 table"));
  EXPECT_TRUE(
      is_refused({"show", "recip:seed=8x8", "--as", "ascendc", "--target", "ascend-950"}, "8x8 table"));
  EXPECT_TRUE(
      is_refused({"show", "exp", "--as", "ascendc", "--dtype", "bf16", "--target", "ascend-310p"}, "bf16"));
  EXPECT_TRUE(is_refused({"show", "exp", "--as", "ascendc", "--ftz"}, "--ftz"));
  EXPECT_TRUE(is_refused({"show", "recip:steps=0..1", "--as", "ascendc"}, "holds one kernel"));
}

TEST(FullExport, EveryBuiltInOnEveryTarget) {
  for (const std::string& target : target::builtin_target_names()) {
    if (target::load_target(target).is_scheduled()) continue;
    for (const Type dtype : {Type::fp16, Type::bf16, Type::fp32}) {
      if (target == "ascend-910b-peak" || (target == "ascend-310p" && dtype == Type::bf16)) continue;
      for (const kernels::Recipe& recipe : kernels::recipes())
        round_trip(std::string(recipe.name), dtype, target);
    }
  }
}

TEST(FullExport, OtherMethods) {
  for (const char* kernels :
       {"recip:seed=magic", "sqrt:form=heron", "div:method=native", "exp:method=native+table+linear",
        "log:method=native+table+linear", "log2:method=vendor", "sinh:method=vendor", "expm1:method=table",
        "sigmoid:method=table+linear", "erf:method=table,table_bits=10", "gelu:method=tanh+linear+lean",
        "tanh:method=lean+rational", "silu:method=lean", "sqrt:form=cubic,guard=specials"}) {
    for (const char* compute : {"fp16", "fp32"}) {
      for (const meter::Candidate& candidate :
           request::prepare(fmt::format("{},compute={}", kernels, compute), options_for(Type::fp16)))
        round_trip(candidate);
    }
  }
}

TEST(FullExport, SeededPrograms) {
  std::mt19937 random(6);
  for (int i = 0; i < 30; ++i) {
    const Type dtype = i % 2 == 0 ? Type::fp16 : Type::fp32;
    const kernels::Kernel kernel{fmt::format("seeded{}", i),
                                 {},
                                 random_program(dtype, target::load_target("ascend-910b"), random),
                                 exact::parse_expression("x + y")};
    round_trip(prepare(kernel, options_for(dtype, "ascend-910b")));
    const auto has_table = [](const ir::Instruction& instruction) {
      return static_cast<bool>(instruction.table);
    };
    if (std::ranges::none_of(kernel.program.instructions, has_table))
      round_trip(prepare(kernel, options_for(dtype, "ascend-950")));
  }
}

TEST(Export, AResultOfAnotherTypeAndFurtherInputsKeepTheirBits) {
  const auto expect_bits = [](const char* text, Type dtype, Type result, const char* target) {
    meter::KernelOptions options = options_for(dtype, target);
    options.out_dtype = result;
    const meter::Candidate candidate = prepare_text(text, options).at(0);
    const Folder folder;
    expect_same_bits(folder.write("exported.cpp", codegen::export_operator(candidate, target).text),
                     candidate, kLength);
  };
  expect_bits("kernel k(x) ~ x\nreturn x * 10", Type::fp32, Type::i8, "ascend-310p");
  expect_bits("kernel k(a, b) ~ a\nreturn a < b", Type::fp16, Type::boolean, "ascend-910b");
  expect_bits("kernel k(a, b, c, d) ~ a\nreturn a * b - c * d", Type::e4m3, Type::hif8, "ascend-950");
}

}  // namespace
}  // namespace ulplab
