#include <gnu/libc-version.h>

#include "support/files.h"
#include "support/json.h"

namespace ulplab::test {
namespace {

std::string own(const std::string& symbol) {
  return built_path("libtest_subjects.so").string() + "#" + symbol;
}

// The worst cases of glibc 2.36, as others measured them over all inputs.
void expect_glibcs_worst_cases(bool slices) {
  if (std::string_view(gnu_get_libc_version()) != "2.36") GTEST_SKIP() << "these figures are glibc 2.36's";
  for (const auto& [function, slice, ulp, input] : {std::tuple{"exp", "-0.01:-0.005", 0.501637, "0xbbe7328f"},
                                                    std::tuple{"log", "1:1.5", 0.817664, "0x3f830083"},
                                                    std::tuple{"sinh", "64:128", 1.889404, "0x42b2c4c6"}}) {
    std::vector<std::string> arguments = {"measure", std::string("libm.so.6#") + function + "f", "--function",
                                          function};
    if (slices) arguments.insert(arguments.end(), {"--range", slice});
    const auto result = json_from(arguments);
    EXPECT_NEAR(result["ulp"]["max"].get<double>(), ulp, 1e-6) << function;
    EXPECT_EQ(result["ulp"]["worst"]["input"][0], input);
    EXPECT_TRUE(result["cycles"].is_null());
  }
}

TEST(Compiled, FindsGlibcsWorstCasesInSlices) { expect_glibcs_worst_cases(true); }
TEST(FullCompiled, FindsGlibcsWorstCases) { expect_glibcs_worst_cases(false); }

TEST(Compiled, TakesTwoInputsAndANarrowDtype) {
  const auto result =
      json_from({"measure", own("divide"), "--function", "x/y", "--dtype", "fp16", "--sample", "20000"});
  EXPECT_EQ(result["misrounded"], 0);
  EXPECT_EQ(result["ulp"]["max"], 0.5);
  EXPECT_EQ(result["exhaustive"], false);
}

TEST(Compiled, ItsRoundingModeDoesNotReachTheScorer) {
  // Over [1, 1.25], 3x is a tie for every odd pattern, and half of those go down to even.
  const auto result = json_from({"measure", own("triples_upward"), "--function", "3*x", "--range", "1:1.25"});
  EXPECT_EQ(result["ulp"]["max"], 0.5);
  EXPECT_EQ(result["misrounded"], 1 << 19);
}

TEST(Compiled, WhatCannotRunIsNamed) {
  EXPECT_TRUE(
      is_refused({"measure", "libnone.so#f", "--function", "exp"}, "cannot load library 'libnone.so'"));
  EXPECT_TRUE(is_refused({"measure", "libm.so.6#nonef", "--function", "exp"}, "has no symbol 'nonef'"));
  EXPECT_TRUE(is_refused({"measure", "libm.so.6#sinhf"}, "--function"));
  EXPECT_TRUE(is_refused({"measure", "libm.so.6#sinh", "--function", "sinh"}, "libm.so.6#sinhf"));
  EXPECT_TRUE(is_refused({"measure", own("not_a_function"), "--function", "x"}, "is a variable"));
  EXPECT_TRUE(is_refused({"measure", own("crashes"), "--function", "x", "--range", "1:2"}, "crashed"));
  EXPECT_TRUE(is_refused({"show", own("divide"), "--function", "div"}, "compiled for the host"));
}

// Two threads crash together in only a few runs of a hundred.
TEST(Compiled, ACrashOnManyThreadsIsReportedOnce) {
  for (int run = 0; run < 200; ++run)
    ASSERT_TRUE(is_refused({"measure", own("crashes"), "--function", "x", "--range", "1:2", "--threads", "8"},
                           "crashed"));
}

}  // namespace
}  // namespace ulplab::test
