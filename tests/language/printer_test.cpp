#include "ulplab/language/printer.h"

#include <gmock/gmock.h>

#include "language/kernel_text.h"
#include "support/json.h"
#include "support/programs.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

std::string text_of(const meter::Candidate& candidate) { return join(*written_out(candidate).lines, "\n"); }

void expect_round_trip(const meter::Candidate& original) {
  const std::string text = text_of(original);
  SCOPED_TRACE(text);
  const meter::Candidate copy = prepare_text(text, original.options).at(0);
  EXPECT_TRUE(outputs_of(copy, 1024) == outputs_of(original, 1024));
  EXPECT_EQ(copy.cost()->cycles, original.cost()->cycles);
  EXPECT_EQ(copy.cost()->buffer_bytes, original.cost()->buffer_bytes);
  EXPECT_EQ(copy.assumed(), original.assumed());
  EXPECT_TRUE(copy.kernel.function.nodes == original.kernel.function.nodes);
  // A jumble may well end in a narrower type. No literal may be out of range.
  EXPECT_THAT(copy.warnings, testing::Each(testing::HasSubstr("the result is narrowed")));
}

// The defaults first. Then each other method, and other values that change a program's shape.
std::vector<std::string> variants_of(const kernels::Recipe& recipe, Type dtype) {
  std::vector<std::string> settings;
  for (const std::string& method : find_named(recipe.parameters, "method")->words)
    settings.push_back("method=" + method);
  settings.insert(settings.end(), {"guard=off,domain=0.75..1.25", "scheme=estrin,fit=taylor,degree=7",
                                   "seed=magic,form=classic", "seed=6x7,steps=0,guard=off"});
  std::vector<std::string> kernels;
  for (const std::string& setting : settings) {
    kernels.push_back(fmt::format("{}:{}", recipe.name, setting));
    if (dtype != Type::fp32) kernels.push_back(fmt::format("{},compute={}", kernels.back(), name_of(dtype)));
  }
  return kernels;
}

// In every dtype on every target: the defaults, and one in `stride` of the other variants.
void expect_round_trips(const kernels::Recipe& recipe, int stride) {
  int compared = 0;
  int seen = 0;
  for (const std::string& target : target::builtin_target_names()) {
    for (const Type dtype : {Type::fp16, Type::bf16, Type::fp32}) {
      const meter::KernelOptions options = options_for(dtype, target);
      const std::vector<std::string> kernels = variants_of(recipe, dtype);
      for (const std::string& kernel : kernels) {
        if (kernel != kernels[0] && ++seen % stride != 0) continue;
        std::vector<meter::Candidate> built;
        // Not every recipe has every parameter, and not every target every instruction.
        if (!error_from([&] { built = request::prepare(kernel, options); }).empty()) continue;
        expect_round_trip(built.at(0));
        ++compared;
      }
    }
  }
  EXPECT_GE(compared, 17 + 40 / stride) << recipe.name;
}

TEST(Printer, EveryBuiltInGivesTheSameBitsAndCycles) {
  for (const kernels::Recipe& recipe : kernels::recipes()) expect_round_trips(recipe, 7);
}

TEST(FullPrinter, EveryBuiltInGivesTheSameBitsAndCycles) {
  for (const kernels::Recipe& recipe : kernels::recipes()) expect_round_trips(recipe, 1);
}

TEST(Printer, SoDoesAJumbleOfEveryInstruction) {
  std::mt19937 random(7);
  for (int round = 0; round < 150; ++round) {
    const Type dtype = std::array{Type::fp16, Type::bf16, Type::fp32}.at(round % 3);
    expect_round_trip(prepare({"jumble",
                               {},
                               random_program(dtype, target::load_target("textbook"), random),
                               exact::parse_expression("x + y")},
                              options_for(dtype, "textbook")));
  }
}

TEST(Printer, SoDoesAFile) {
  for (const std::string body : {"return x", "return -0.0", "y = x * x\nreturn fp32(x) + fp32(y)",
                                 "return x + from_bits(0x7e01) * lookup(i32(x), 1, from_bits(0xfe00))",
                                 "fn f(a) = copysign(3, a)\nreturn from_bits(xor(7, bits(f(x))) + 1)",
                                 "return x > 1", "repeat 3 { x = -(-x - -1) }\nreturn rec(3) * lib.log(x)"}) {
    expect_round_trip(kernel_with(body, Type::fp16));
  }
  expect_round_trip(prepare_text("kernel k(a, b) ~ a - b\nreturn a", options_for(Type::bf16)).at(0));
}

TEST(Printer, ReadsLikeTheMathematics) {
  const std::string recip = text_of(candidate_of("recip:steps=1,form=classic,guard=off", Type::fp16));
  EXPECT_THAT(recip, testing::EndsWith(
                         "kernel my_recip(x) ~ recip(x)\nx = fp32(x)\ny = rec(x)\nreturn y * mad(-x, y, 2)"));
  const std::string exp = text_of(candidate_of("exp:fit=taylor,degree=4,domain=-0.5..0.5", Type::fp32));
  EXPECT_THAT(exp, HasSubstr("poly(x, 0.5, 0.16666667, 0.041666668)"));
  for (const std::string& line :
       split(text_of(candidate_of("exp:method=table,table_bits=8", Type::fp32)), "\n"))
    EXPECT_TRUE(line.starts_with('#') || line.size() <= 110) << line;
}

TEST(Printer, ShowPrintsAFileThatMeasuresTheSame) {
  const Folder folder;
  const Outcome shown = run_ulplab({"show", "sinh", "--as", "ulp", "--dtype", "bf16"});
  const auto file = json_from({"measure", folder.write("sinh.ulp", shown.out), "--dtype", "bf16"});
  const auto builtin = json_from({"measure", "sinh", "--dtype", "bf16"});
  for (const char* key : {"ulp", "distance", "faults", "cycles"}) EXPECT_EQ(file[key], builtin[key]) << key;
  EXPECT_EQ(json_from({"show", "sinh", "--as", "ulp", "--dtype", "bf16"})["source"], shown.out);
  EXPECT_THAT(run_ulplab({"show", "sinh", "--as", "ulp", "--dtype", "bf16", "--format", "md"}).out,
              testing::StartsWith("```\n" + shown.out + "```\n"));
  EXPECT_TRUE(is_refused({"show", "recip:steps=0..1", "--as", "ulp"}, "holds one kernel"));
  EXPECT_TRUE(is_refused({"show", "libm.so.6#expf", "--function", "exp", "--as", "ulp"}, "no instructions"));
}

}  // namespace
}  // namespace ulplab::test
