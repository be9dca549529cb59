#include <gmock/gmock.h>

#include "language/kernel_text.h"
#include "ulplab/search/space.h"

namespace ulplab::test {
namespace {

constexpr std::string_view kQuotientGradient =
    "kernel d(g, b) ~ -g * a / b^2\nparam a = 3\nreturn -g * a / (b * b)";

double wanted_at(const meter::Candidate& candidate, std::string_view input) {
  return kFp32.to_double(evaluate(candidate, parse_input(candidate, input)).verdict.want);
}

meter::Candidate judged_by(std::string_view text, const std::string& function) {
  meter::KernelOptions options = options_for(Type::fp32);
  options.function = function;
  return prepare_text(text, options).at(0);
}

TEST(FileReference, EachVariantHasItsOwnParams) {
  const auto variants = prepare_text(kQuotientGradient, options_for(Type::fp32), ":a=3+-0.5");
  ASSERT_EQ(variants.size(), 2);
  EXPECT_EQ(variants[0].kernel.function.text, "-g * 3 / b^2");
  EXPECT_EQ(variants[1].kernel.function.text, "-g * (-0.5) / b^2");
  EXPECT_EQ(wanted_at(variants[0], "1,2"), -0.75);
  EXPECT_EQ(wanted_at(variants[1], "1,2"), 0.125);
  const meter::Candidate copy =
      prepare_text(join(*written_out(variants[1]).lines, "\n"), options_for(Type::fp32)).at(0);
  EXPECT_EQ(wanted_at(copy, "1,2"), 0.125);
}

TEST(FileReference, AParamIsOnlyAWholeNameThatIsNotCalled) {
  const auto text_of_reference = [](const std::string& function, const std::string& parameter) {
    return prepare_text(fmt::format("kernel k(x) ~ {}\nparam {} = -2\nreturn x", function, parameter),
                        options_for(Type::fp32))
        .at(0)
        .kernel.function.text;
  };
  EXPECT_EQ(text_of_reference("p^2 + 0x1p3 + exp(x)", "p"), "(-2)^2 + 0x1p3 + exp(x)");
  EXPECT_EQ(text_of_reference("gamma * gamma (x)", "gamma"), "(-2) * gamma (x)");
  EXPECT_EQ(text_of_reference("gamma", "gamma"), "gamma");
}

TEST(FileReference, AnExactConstantStaysExact) {
  const meter::Candidate candidate =
      prepare_text("kernel k(x) ~ x * pi\nparam pi = 3\nreturn x * pi", options_for(Type::fp32)).at(0);
  EXPECT_EQ(wanted_at(candidate, "1"), 3.14159265358979F);
  EXPECT_THAT(candidate.warnings, testing::ElementsAre(testing::HasSubstr("pi is the constant")));
}

TEST(FileReference, AGivenFunctionUsesEitherNames) {
  for (const std::string function : {"a * g - b", "a * x - y", "a * g - y"}) {
    const meter::Candidate candidate = judged_by(kQuotientGradient, function);
    EXPECT_EQ(wanted_at(candidate, "5,2"), 13) << function;
    EXPECT_EQ(
        wanted_at(prepare_text(join(*written_out(candidate).lines, "\n"), options_for(Type::fp32)).at(0),
                  "5,2"),
        13);
  }
  EXPECT_EQ(wanted_at(judged_by("kernel k(g, x)\nreturn g", "g - x"), "5,2"), 3);
  EXPECT_EQ(wanted_at(judged_by("kernel k(x)\nparam y = 4\nreturn x", "x - y"), "5"), 1);
  const meter::Candidate swapped = judged_by("kernel k(y, x)\nreturn y", "x - y");
  EXPECT_EQ(wanted_at(swapped, "5,2"), 3);
  EXPECT_THAT(swapped.warnings, testing::Contains(testing::HasSubstr("x is the first input")));
}

TEST(FileReference, ErrorsQuoteWhatIsWritten) {
  EXPECT_THAT(error_from([] { judged_by(kQuotientGradient, "a * g * y * q"); }),
              testing::HasSubstr("'a * g * y * q', column 13: unknown input 'q'"));
  EXPECT_THAT(error_from([] { judged_by("kernel k(x) ~ 2 * f(x)\nfn f(a) = a\nreturn x", "x"); }),
              testing::StartsWith("k.ulp:1:19: the exact function cannot call f"));
}

TEST(FileReference, ChooseRefusesVariantsOfDifferentFunctions) {
  const Folder folder;
  folder.write("k.ulp", kQuotientGradient);
  meter::KernelOptions options = options_for(Type::fp32);
  options.folder = folder.path();
  EXPECT_THAT(error_from([&] { search::search_space("k.ulp:a=2+3", options, {}); }),
              testing::HasSubstr("compute different functions"));
}

}  // namespace
}  // namespace ulplab::test
