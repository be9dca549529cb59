#include <gmock/gmock.h>

#include "language/kernel_text.h"
#include "ulplab/base/error.h"

namespace ulplab::test {
namespace {

meter::Candidate on_textbook(const std::string& text, const std::string& parameters = "") {
  return prepare_text(text, options_for(Type::fp32, "textbook"), parameters).at(0);
}

double result_at(const std::string& text, std::string_view x, const std::string& parameters = "") {
  const meter::Candidate candidate = on_textbook(text, parameters);
  return kFp32.to_double(evaluate(candidate, parse_input(candidate, x)).got);
}

TEST(OwnFunctions, MayBeSpelledAndPlacedInAnyNaturalWay) {
  for (const std::string text : {
           "fn f(a, b) = a * a - b\nkernel k(x) ~ x\nreturn f(x, 1)",
           "kernel k(x) ~ x\nfn f(a, b) { t = a * a; return t - b }\nreturn f(x, 1)",
           "kernel k(x) ~ x\ny = f(x, 1)\nfn f(a, b)\n{\n  t = a * a\n\n  return t - b\n}\nreturn y",
           "kernel k(x) ~ x\nreturn f(x, 1)\n\nfn f(a, b,) { g(a) - b }\nfn g(a) =\n  a * a\n",
           "fn one() = 1\nfn rec(a, b) = a * b\nkernel k(x) ~ x\nreturn rec(x, x) - one()",
           "kernel k(x) ~ x\nfn = x * x\ndef = fn - 1\nreturn def",
           "fn square(a) = a * a\nkernel k(x) ~ x\nsquare = square(x)\nreturn square - square(1)",
       }) {
    EXPECT_EQ(result_at(text, "3"), 8) << text;
  }
}

TEST(OwnFunctions, AreTheSameProgramAsTheirStepsWrittenOut) {
  const meter::Candidate called = on_textbook(
      "fn step(a, y) = y * (2 - a * y)\nfn steps(a, y, n) {\nrepeat n { y = step(a, y) }\nreturn y\n}\n"
      "kernel k(x) ~ 1 / x\nreturn steps(x, rec(x), 2) * (1 / 3)");
  const meter::Candidate plain = on_textbook(
      "kernel k(x) ~ 1 / x\ny = rec(x)\ny = y * (2 - x * y)\ny = y * (2 - x * y)\nreturn y * (1 / 3)");
  EXPECT_TRUE(called.kernel.program == plain.kernel.program);
}

TEST(OwnFunctions, SeeTheParamsAndLeaveTheCallersValuesAlone) {
  const std::string text =
      "kernel k(x) ~ x\nparam c = 2\nfn f(x) { x = x * c; t = 0; return x }\nc = 100\nt = 1\nreturn f(x) + x "
      "+ t";
  EXPECT_EQ(result_at(text, "3"), 10);
  EXPECT_EQ(result_at(text, "3", ":c=5"), 19);
  EXPECT_EQ(result_at("fn pick(c, a) = select(c, a, 0)\nkernel k(x) ~ x\nreturn pick(x < 4, 7)", "3"), 7);
}

TEST(OwnFunctions, TheirInstructionsStandAtTheLineInsideThem) {
  const meter::Candidate candidate = on_textbook("fn f(a) {\nreturn a * a\n}\nkernel k(x) ~ x\nreturn f(x)");
  EXPECT_EQ(candidate.source->places.at(candidate.kernel.program.result).line, 2);
}

TEST(OwnFunctions, ErrorsGiveThePlaceAndTheWayOut) {
  const std::vector<std::array<std::string, 3>> rows = {
      {"fn f(a) = f(a)\nreturn f(x)", "2:11", "cannot be recursive"},
      {"fn f(a) = g(a)\nfn g(a) = f(a)\nreturn f(x)", "3:11", "(in g, called on line 2)"},
      {"fn exp(a) = exp(2 * a)\nreturn exp(x)", "2:13", "rename it"},
      {"fn f(a) = a * x\nreturn f(x)", "2:15", "pass it as an argument (in f, called on line 3)"},
      {"fn f(a) { t = a; return t }\ny = f(x)\nreturn t", "4:8", "unknown name 't'"},
      {"fn f(a) = a & 1\nreturn f(x)", "2:13", "bits(x)"},
      {"fn f(a, b) = a\nreturn f(x)", "3:8", "takes 2 arguments, not 1; write f(a, b)"},
      {"fn f(a) = a\nreturn f", "3:8", "write f(a)"},
      {"fn square(a) = a\nreturn sqare(x)", "3:8", "'square'"},
      {"fn f(a) = a\nfn f(b) = b\nreturn x", "3:4", "on line 2 already"},
      {"fn f(a, a) = a\nreturn x", "2:9", "declared twice"},
      {"fn f(a) { t = a }\nreturn x", "2:17", "no result"},
      {"fn f(a) {\nreturn a\nreturn f(x)", "4:1", "expected '}'"},
      {"fn f(a) {\nt = a", "2:9", "never closed"},
      {"fn f(a) {\nparam c = 1\nreturn a }\nreturn x", "3:1", "cannot be inside a function"},
      {"repeat 2 { fn f(a) = a }\nreturn x", "2:12", "cannot be inside a repeat"},
      {"def f(a):\n  return a\nreturn x", "2:1", "starts with 'fn'"},
      {"function f(a) { return a }\nreturn x", "2:1", "starts with 'fn'"},
      {"fn f(a: fp32) = a\nreturn x", "2:7", "fn NAME(a, b)"},
  };
  for (const auto& row : rows) {
    EXPECT_THAT(error_from([&] { kernel_with(row[0]); }),
                testing::AllOf(testing::StartsWith("k.ulp:" + row[1] + ": "), testing::HasSubstr(row[2])))
        << row[0];
  }
}

TEST(OwnFunctions, CountTowardTheLimits) {
  const auto chain = [](int length, std::string_view body) {
    std::string text = "fn f0(a) = a + 1\n";
    for (int i = 1; i <= length; ++i)
      text += fmt::format("fn f{}(a) = {}\n", i, fmt::format(fmt::runtime(body), i - 1));
    return error_from([&] { kernel_with(text + fmt::format("return f{}(x)", length)); });
  };
  EXPECT_EQ(chain(63, "f{}(a)"), "");
  EXPECT_THAT(chain(64, "f{}(a)"), testing::HasSubstr("deeper than the limit of 64"));
  EXPECT_THAT(chain(40, "f{0}(f{0}(a))"), testing::HasSubstr("limit of 10,000 operations"));
}

}  // namespace
}  // namespace ulplab::test
