// The four kinds of subject, used through the one interface that they share.

#include <gmock/gmock.h>

#include "support/dumps.h"
#include "support/files.h"
#include "support/lab.h"
#include "ulplab/meter/dump_subject.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

// In fp16, e is 0x4170. The operator takes (e - 1/e) / 2 in fp16 steps: (2.71875 - 0.36792) rounds
// to 2.35156.
TEST(Subjects, EachKindRunsAndSaysWhatItHas) {
  const Folder folder;
  const meter::DumpFiles files{{{folder.write("x.bin", raw_bytes({0x4000, 0x3c00}))}},
                               {folder.write("y.bin", raw_bytes({0x4764, 0x4170}))}};
  meter::KernelOptions with_function = options_for(Type::fp16);
  with_function.function = "exp";
  struct Kind {
    std::string_view name;
    meter::Candidate candidate;
    Bits at_one;
    bool simulated;
  };
  for (const auto& [name, candidate, at_one, simulated] : std::initializer_list<Kind>{
           {"a program", candidate_of("exp", Type::fp16), 0x4170, true},
           {"an Ascend C operator",
            request::prepare_one(source_path("examples/ascendc/SinhCustom").string(), with_function), 0x3cb4,
            true},
           {"a function compiled for the host", request::prepare_one("libm.so.6#expf", with_function), 0x4170,
            false},
           {"a dump", prepare_dump(files, Type::fp16, exact::parse_expression("exp")), 0x4170, false},
       }) {
    const score::Subject& subject = *candidate.subject;
    EXPECT_EQ(subject.description().kind, name);
    EXPECT_EQ(evaluate(candidate, {0x3c00}).got, at_one) << name;
    EXPECT_EQ(subject.cost().has_value(), simulated) << name;
    EXPECT_EQ(subject.identity().has_value(), simulated) << name;
    EXPECT_TRUE(subject.findings().empty()) << name;
  }
}

TEST(Subjects, ADumpHasNoOutputForAnInputThatItLacks) {
  const Folder folder;
  const std::string file = folder.write("x.bin", raw_bytes({0x4000}));
  const meter::Candidate dump =
      meter::prepare_dump({{{file}}, {file}}, Type::fp16, exact::parse_expression("x"));
  EXPECT_THAT(error_from([&] { evaluate(dump, {0x3c00}); }), HasSubstr("has no output for the input 0x3c00"));
}

TEST(Subjects, AFunctionOfRowsIsFoundByAnySpelling) {
  for (const char* name : {"layernorm", "layer_norm", "LayerNorm"})
    EXPECT_EQ(exact::parse_expression(name).text, "layernorm");
  EXPECT_TRUE(exact::parse_expression("RMSNorm(x) * y").over_rows());
  EXPECT_FALSE(exact::parse_expression("exp").over_rows());
}

}  // namespace
}  // namespace ulplab::test
