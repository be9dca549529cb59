#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "support/dumps.h"
#include "support/files.h"
#include "support/json.h"
#include "support/lab.h"
#include "ulplab/meter/compare.h"
#include "ulplab/number/rounding.h"
#include "ulplab/request/dumps.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class DumpCommands : public testing::Test {
 protected:
  // 1, 2, 4 and 3, and their reciprocals with the second a step too high.
  Folder folder;
  std::string x =
      folder.write("x.npy", npy_bytes("<f2", "(2, 2)", raw_bytes({0x3c00, 0x4000, 0x4400, 0x4200})));
  std::string got = folder.write("got.bin", raw_bytes({0x3c00, 0x3801, 0x3400, 0x3555}));
};

TEST_F(DumpCommands, CompareScoresADumpInTheDtypeOfItsHeader) {
  const json result =
      json_from({"compare", "--input", x, "--got", got, "--function", "recip", "--standard", "opencl"});
  EXPECT_EQ(result["dtype"], "fp16");
  EXPECT_EQ(result["inputs"], 4);
  EXPECT_EQ(result["exhaustive"], false);
  EXPECT_EQ(result["misrounded"], 1);
  EXPECT_EQ(result["ulp"]["max"], 1);
  EXPECT_EQ(result["ulp"]["worst"]["input"][0], "0x4000");
  EXPECT_EQ(result["kernel"], nullptr);
  EXPECT_EQ(result["model_mismatches"], nullptr);
  EXPECT_EQ(result["standard"]["passed"], false);
  EXPECT_EQ(result["standard"]["figures"]["max_ulp"]["value"], 2);
}

TEST_F(DumpCommands, CompareListsWhereTheModelDiffers) {
  const std::vector<std::string> command = {"compare",  "--input", x,         "--got", got,
                                            "--kernel", "recip",   "--range", "2:4"};
  const json result = json_from(command);
  EXPECT_EQ(result["inputs"], 3);
  EXPECT_EQ(result["elements"], 4);
  EXPECT_EQ(result["model_mismatches"], 1);
  EXPECT_EQ(result["first_mismatches"],
            json::parse(R"([{"index": 1, "input": ["0x4000"], "got": "0x3801", "model": "0x3800"}])"));
  for (const char* format : {"text", "md", "csv"}) {
    std::vector<std::string> words = command;
    words.insert(words.end(), {"--format", format});
    const Outcome outcome = run_ulplab(words);
    EXPECT_THAT(outcome.out, HasSubstr("mismatches"));
    EXPECT_THAT(outcome.out, testing::Not(HasSubstr("seeded")));
  }
}

TEST_F(DumpCommands, InputsRunAndCompareAgreeWithMeasure) {
  for (const auto& [dtype, extension, kernel] : {std::tuple{"fp16", ".txt", "sinh:method=native"},
                                                 {"bf16", ".npy", "rsqrt:steps=0"},
                                                 {"fp32", ".bin", "exp"}}) {
    const std::string in = folder.path("in") + extension;
    const std::string out = folder.path("out") + extension;
    const bool all = dtype != std::string("fp32");
    const char* sample = all ? "65536" : "200000";
    const json written =
        json_from({"inputs", "--output", in, "--dtype", dtype, "--sample", sample, "--function", "exp"});
    EXPECT_EQ(json_from({"run", kernel, "--input", in, "--output", out, "--dtype", dtype})["elements"],
              written["elements"]);
    const json compared =
        json_from({"compare", "--input", in, "--got", out, "--kernel", kernel, "--dtype", dtype});
    const json measured = json_from({"measure", kernel, "--dtype", dtype, "--sample", sample});
    EXPECT_EQ(compared["model_mismatches"], 0);
    EXPECT_EQ(compared["exhaustive"], all);
    for (const char* key : {"inputs", "misrounded", "distance", "faults", "fault_intervals", "max_rel"})
      EXPECT_EQ(compared[key], measured[key]) << key;
    EXPECT_EQ(compared["ulp"]["worst"], measured["ulp"]["worst"]);
  }
}

TEST_F(DumpCommands, InputsWritesAllOfA16BitDtypeInOrder) {
  ASSERT_EQ(run_ulplab({"inputs", "--dtype", "bf16", "--output", folder.path("all.bin")}).status, 0);
  EXPECT_EQ(contents_of(folder.path("all.bin")), raw_bytes(every_16_bit_pattern()));
}

TEST_F(DumpCommands, RunKeepsTheShapeOfItsInput) {
  ASSERT_EQ(run_ulplab({"run", "recip", "--input", x, "--output", folder.path("y.npy")}).status, 0);
  EXPECT_EQ(contents_of(folder.path("y.npy")),
            npy_bytes("<f2", "(2, 2)", raw_bytes({0x3c00, 0x3800, 0x3400, 0x3555})));
}

TEST_F(DumpCommands, RunNeedsNoFunction) {
  const std::string kernel = folder.write("k.ulp", "kernel twice(x)\nreturn x + x\n");
  EXPECT_EQ(json_from({"run", kernel, "--input", x, "--output", got})["function"], nullptr);
  EXPECT_EQ(contents_of(got), raw_bytes({0x4000, 0x4400, 0x4800, 0x4600}));
  EXPECT_TRUE(is_refused({"compare", "--input", x, "--got", got, "--kernel", kernel}, "add '~'"));
}

TEST_F(DumpCommands, TakeTwoInputs) {
  const std::string table = folder.write("t.csv", "x,y,got\n1,4,0.25\n3,2,1.5\n1,0,65504\n");
  const json result =
      json_from({"compare", "--input", table, table, "--got", table, "--kernel", "div", "--dtype", "fp16"});
  EXPECT_EQ(result["distance"]["0"], 2);
  EXPECT_EQ(result["faults"]["inf"], 1);
  EXPECT_EQ(result["first_mismatches"][0]["input"], json::parse(R"(["0x3c00", "0x0000"])"));

  const std::string a = folder.path("a.npy");
  const std::string b = folder.path("b.npy");
  json_from({"inputs", "--output", a, b, "--dtype", "bf16", "--range", "1:2", "--range", "2:4"});
  json_from({"run", "div", "--input", a, "--input", b, "--output", got});
  const json pairs = json_from(
      {"compare", "--input", a, b, "--got", got, "--function", "x/y", "--range", "1:2", "--range", "2:4"});
  EXPECT_EQ(pairs["inputs"], 129 * 129);
  EXPECT_EQ(pairs["exhaustive"], true);
  EXPECT_LT(pairs["ulp"]["max"], 0.51);
}

TEST_F(DumpCommands, ADumpIsExhaustiveOnlyIfItHoldsEveryPattern) {
  const auto exhaustive = [&](const Patterns& patterns) {
    const std::string file = folder.write("p.bin", raw_bytes(patterns));
    const request::CompareRequest request{{{{file}}, {file}}, {}, {Type::fp16, nullptr, "x"}};
    return compare(request, open_dumps(request)).result.exhaustive;
  };
  Patterns patterns = every_16_bit_pattern();
  std::reverse(patterns.begin(), patterns.end());
  patterns[5] = 0;
  EXPECT_FALSE(exhaustive(patterns));
  patterns.push_back(0xfffa);
  EXPECT_TRUE(exhaustive(patterns));
}

TEST_F(DumpCommands, CompareJudgesBudgetsAndDoesNotDependOnThreads) {
  Patterns inputs;
  Patterns outputs;
  for (Bits i = 0; i < 5 * score::kChunkInputs + 3; ++i) {
    inputs.push_back(kFp32.one() + i * 977 % 0x7fffff);
    outputs.push_back(round_to(kFp32, std::sqrt(kFp32.to_double(inputs.back()))) + (i == 300000 ? 3 : 0));
  }
  const request::CompareRequest request{
      {{{folder.write("a.bin", raw_bytes(inputs, 4))}}, {folder.write("b.bin", raw_bytes(outputs, 4))}},
      {},
      {Type::fp32, nullptr, "sqrt"},
      {.budgets = {{score::kUlp, 2}, {score::kUlp, 4}}}};
  const score::Accuracy one = compare(request, open_dumps(request), {1}).result.accuracy;
  const score::Accuracy many = compare(request, open_dumps(request), {4}).result.accuracy;
  EXPECT_EQ(one.misrounded(), 1);
  EXPECT_THAT(one.over_budget, testing::ElementsAre(score::Input{inputs[300000], 0}, std::nullopt));
  EXPECT_EQ(many.over_budget, one.over_budget);
  EXPECT_EQ(many.ulp_sum, one.ulp_sum);
}

TEST_F(DumpCommands, CompareRefusesFilesThatDoNotBelongTogether) {
  const auto refuses = [&](const std::string& input, const std::string& output, std::string_view cause) {
    return is_refused({"compare", "--input", input, "--got", output, "--function", "recip"}, cause);
  };
  EXPECT_TRUE(refuses(got, got, "--dtype"));
  EXPECT_TRUE(refuses(x, folder.write("short.bin", "abcdef"), "has 4 fp16 values"));
  EXPECT_TRUE(refuses(x, folder.write("long.txt", "1 1 1 1 1"), "has 5"));
  EXPECT_TRUE(
      refuses(x, folder.write("wide.npy", npy_bytes("<f4", "(1,)", "abcd")), "disagree on the dtype"));
  EXPECT_TRUE(refuses(folder.write("a.npy", npy_bytes("<f2", "(2, 3)", "abcdefghijkl")),
                      folder.write("b.npy", npy_bytes("<f2", "(3, 2)", "abcdefghijkl")), "transposed"));
  const std::string table = folder.write("t.csv", "2.5,0.4\n4.0,0.25\n");
  EXPECT_TRUE(refuses(table, table, "choose columns"));
  EXPECT_TRUE(refuses(x, folder.path("absent.bin"), "No such file"));
  EXPECT_TRUE(is_refused({"compare", "--input", x, "--got", got}, "--function"));
  EXPECT_TRUE(is_refused({"compare", "--input", x, "--function", "exp"}, "--got"));
  EXPECT_TRUE(is_refused({"compare", "--input", x, "--got", got, "--function", "div"}, "two inputs"));
  EXPECT_TRUE(
      is_refused({"compare", "--input", x, "--got", got, "--kernel", "recip:steps=0..1"}, "2 kernels"));
  EXPECT_TRUE(is_refused({"compare", "--input", x, "--got", got, "--function", "exp", "--range", "8:9"},
                         "no element"));
}

TEST_F(DumpCommands, CompareReadsWhatOtherProgramsSave) {
  const auto compared = [](const std::string& input, const std::string& output, const Words& more = {}) {
    const std::string files = source_path("tests/dump/files/");
    Words command = {"compare", "--input", files + input, "--got", files + output, "--function", "exp"};
    command.insert(command.end(), more.begin(), more.end());
    return json_from(command);
  };
  for (const json& result : {compared("both.npz:x", "both.npz:y"), compared("x.safetensors", "y.safetensors"),
                             compared("x_widened.npy", "y_widened.npy", {"--dtype", "fp16"})}) {
    EXPECT_EQ(result["dtype"], "fp16");
    EXPECT_EQ(result["inputs"], 32);
    EXPECT_EQ(result["misrounded"], 0);
    EXPECT_THAT(result["warnings"], testing::IsEmpty());
  }
  EXPECT_THAT(compared("x_widened.npy", "y_widened.npy")["warnings"].dump(), HasSubstr("give --dtype fp16"));
  EXPECT_THAT(compared("x_widened.npy", "y_widened.npy", {"--dtype", "fp32"})["warnings"],
              testing::IsEmpty());
  EXPECT_THAT(compared("both.npz:x", "both.npz:x")["warnings"].dump(),
              HasSubstr("both the input and the output"));
  const std::string widened = source_path("tests/dump/files/x_widened.npy");
  EXPECT_THAT(run_ulplab({"run", "exp", "--input", widened, "--output", got}).err,
              HasSubstr("exact in fp16 or bf16"));
  const json logged = compared("x_blocks.txt", "y_block.txt");
  EXPECT_EQ(logged["dtype"], "fp16");
  EXPECT_EQ(logged["inputs"], 32);
  EXPECT_THAT(logged["warnings"].dump(),
              HasSubstr("too few digits to tell fp16 values apart, as in '0.000010'"));
}

TEST_F(DumpCommands, AFirstLineOf0IsAValueOnlyIfAnotherFileShowsIt) {
  const std::string zero_first = folder.write("y.csv", "0\n0.5\n2.0\n");
  const auto with_input = [&](std::string_view text) {
    return Words{"compare", "--input", folder.write("x.csv", text), "--got", zero_first, "--function", "x"};
  };
  EXPECT_EQ(json_from(with_input("0.0\n0.5\n2.0\n"))["warnings"], json::array());
  EXPECT_THAT(json_from(with_input("0\n0.5\n2\n"))["warnings"].dump(), HasSubstr("y.csv:1: '0' was scored"));
  EXPECT_TRUE(is_refused(with_input("0\n0.5\n2.0\n"), "x.csv:1: '0' may be a value, or a header"));
  EXPECT_TRUE(is_refused(with_input("0.5\n2.0\n"), "y.csv:1: '0' may be a value, or a header"));
}

TEST_F(DumpCommands, ACheckWarnsOfItsDumpsAndRunTakesTypedInputsAsMeant) {
  const std::string typed = folder.write("x.txt", "0.1\n0.3\n");
  EXPECT_EQ(run_ulplab({"run", "exp", "--input", typed, "--output", got}).err, "");
  folder.write("y.txt", "1.10517\n1.34986\n");
  const std::string checks = "[[check]]\nfunction = 'exp'\ninput = 'x.txt'\ngot = 'y.txt'\nmax_ulp = 100\n";
  const Outcome outcome = run_ulplab({"check", folder.write("c.toml", checks)});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("y.txt' has too few digits"));
}

TEST_F(DumpCommands, CompareWarnsIfTheOutputIsTheInput) {
  EXPECT_THAT(run_ulplab({"compare", "--input", x, "--got", x, "--function", "exp"}).err,
              HasSubstr("both the input and the output"));
}

TEST_F(DumpCommands, RunLeavesFilesAloneOnAnError) {
  std::string text;
  for (size_t i = 0; i < 3 * score::kChunkInputs; ++i) text += "1.5\n";
  const std::string before = contents_of(got);
  EXPECT_TRUE(is_refused({"run", "recip", "--input", folder.write("x.txt", text + "oops"), "--output", got},
                         "x.txt:196609"));
  EXPECT_TRUE(
      is_refused({"run", "recip", "--input", got, "--output", got, "--dtype", "fp16"}, "replace an input"));
  EXPECT_TRUE(is_refused({"run", "recip", "--input", x, "--output", folder.path("y.npz")}, ".npy"));
  EXPECT_EQ(contents_of(got), before);
}

TEST_F(DumpCommands, FilesAreStreamed) {
  const std::string large = folder.write("large.bin", "");
  std::filesystem::resize_file(large, size_t{128} << 20U);
  const Outcome outcome =
      run_ulplab({"run", "recip", "--input", large, "--output", "/dev/null", "--dtype", "fp32"});
  const Outcome small = run_ulplab({"run", "recip", "--input", x, "--output", "/dev/null"});
  EXPECT_THAT(outcome.out, HasSubstr("33554432"));
  EXPECT_LT(outcome.peak_kilobytes, small.peak_kilobytes + 64 * 1024);
}

TEST_F(DumpCommands, TheModelReproducesARealAscend310B) {
  const std::filesystem::path dump = source_path("../shared/third-party/sinh-310b");
  if (!std::filesystem::exists(dump)) GTEST_SKIP() << dump << " is absent";
  const std::string kernel =
      folder.write("sinh.ulp", "kernel device_sinh(x) ~ sinh(x)\ne = exp(x)\nreturn (e - rec(e)) * 0.5\n");
  const json result = json_from({"compare", "--input", dump / "input_x.bin", "--got", dump / "output_z.bin",
                                 "--dtype", "fp16", "--kernel", kernel, "--target", "ascend-310b"});
  EXPECT_EQ(result["inputs"], 16384);
  EXPECT_NEAR(result["ulp"]["max"], 1.4343, 5e-5);
  EXPECT_EQ(result["ulp"]["worst"]["input"][0], "0x3d98");  // 1.3984375
  EXPECT_EQ(result["misrounded"], 1903);
  EXPECT_EQ(result["model_mismatches"], 0);
}

}  // namespace
}  // namespace ulplab::test
