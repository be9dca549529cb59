// What a reader of a report sees: its findings, verdicts, grids and notes.

#include "experiment/report_fixture.h"
#include "report/browser.h"
#include "ulplab/base/text.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Pages : public Report {
 protected:
  json finding(std::string_view more) const { return ask(newton(more))["finding"]["text"]; }

  static size_t times_in(const std::string& text, std::string_view part) {
    return split(text, part).size() - 1;
  }
};

constexpr std::string_view kLeastSteps = "want = 'max_ulp <= 1'\nleast = 'steps'\nper = ['target', 'form']\n";

TEST_F(Pages, AFindingTakesItsFiguresFromTheResults) {
  EXPECT_EQ(
      finding(fmt::format("{}finding = '{{met}} of {{cases}} are within {{limit}} in fp16.'", kLeastSteps)),
      "1 of 4 are within 1 in fp16.");
  EXPECT_EQ(
      finding(fmt::format("{}finding = '{{steps: form == residual}} step, {{max_ulp: form == residual}} ULP, "
                          "x in {{range: form == residual}}'\nfocus = 'target == textbook'",
                          kLeastSteps)),
      "1 step, 0.5018 ULP, x in [1, 2]");
  EXPECT_EQ(finding("finding = 'On the 910B: {max_ulp: target == ascend-910b and form == residual}'"),
            "On the 910B: 1.1938 to 5.4905");
  EXPECT_THAT(output("e.md"), HasSubstr("**On the 910B: 1.1938 to 5.4905**"));
}

TEST_F(Pages, AFindingThatTheResultsDoNotBearOutGivesWayToTheAnswer) {
  // Three of the four cases have no winner, and no case is in bf16.
  for (const char* keys : {"finding = 'Enough: {steps}.'", "finding = 'Enough: {steps: dtype == bf16}.'",
                           "finding = 'Enough: yes.'\nfocus = 'dtype == bf16'"}) {
    EXPECT_THAT(run(newton(std::string(kLeastSteps) + keys)),
                HasSubstr("the finding of 'Steps?' needs a figure"));
    EXPECT_THAT(output("e.md"), AllOf(HasSubstr("**On textbook with form=residual, it takes steps=1."),
                                      Not(HasSubstr("Enough:"))));
  }
}

TEST_F(Pages, AFileWithNoNewKeysGetsNoNewKeysInItsJson) {
  std::vector<std::string> keys;
  const json question = ask(newton(kLeastSteps));
  for (const auto& item : question.items()) keys.push_back(item.key());
  EXPECT_THAT(keys, ElementsAre("answer", "ask", "caveats", "groups", "least", "note", "per", "plot",
                                "results", "show", "verdict", "want"));
}

TEST_F(Pages, TheIndexOpensOnSixFindingsByRankEachWithOnePicture) {
  run(newton("want = 'max_ulp <= 1'"), "plain.toml");
  std::string text = newton("finding = 'unranked'");
  for (const auto& [rank, name] : {std::pair(9, "fourth"), {1, "first"}, {4, "third"}, {2, "second"}})
    text += newton(fmt::format("finding = '{}'\nrank = {}\nplot = 'bits against steps'", name, rank));
  run(text);
  run(newton("") + newton(""), "z.toml");
  const json seen = in_browser(output("index.html"), R"js(
    return {sentences: all('.sentence').map(one => one.textContent.split('.')[0]),
            pictures: all('.card').map(card => card.querySelectorAll('svg, .grid').length),
            top: all('.sentence')[0].getBoundingClientRect().top,
            dead: all('a').filter(link => !document.getElementById(link.hash.slice(1))).length};)js");
  if (seen.is_null()) GTEST_SKIP() << kNoBrowser;
  EXPECT_EQ(seen["sentences"],
            json({"first", "second", "third", "fourth", "unranked", "It fails in both cases"}));
  EXPECT_EQ(seen["pictures"], json({1, 1, 1, 1, 1, 1}));
  EXPECT_LT(seen["top"], 250);
  EXPECT_EQ(seen["dead"], 0);
}

TEST_F(Pages, EveryPictureThatTheMarkdownLinksToIsWritten) {
  run(
      newton("finding = 'a'\nfocus = 'target == textbook'\nplot = ['bits against steps', 'distance', "
             "'max_ulp by target']"));
  const std::vector<std::string> parts = split(output("e.md"), ".svg)");
  ASSERT_EQ(parts.size(), 5);
  for (size_t i = 0; i + 1 < parts.size(); ++i)
    EXPECT_THAT(output(parts[i].substr(parts[i].rfind('(') + 1) + ".svg"), HasSubstr("</svg>"));
  EXPECT_THAT(output("e.1-0.svg"), Not(HasSubstr("ascend-910b")));
  EXPECT_THAT(output("e.1-1.svg"), HasSubstr("ascend-910b"));
}

TEST_F(Pages, AClaimIsQuotedAfterItsVerdict) {
  const auto printed = [&](std::string_view ask, int limit) {
    return run_ulplab(
               command(fmt::format("[[question]]\nask = '{}'\nkernel = 'recip:steps=0'\ndtype = 'fp16'\n"
                                   "range = '1:2'\nwant = 'max_ulp <= {}'",
                                   ask, limit)))
        .out;
  };
  EXPECT_THAT(printed("Skip the steps.", 1), HasSubstr("  Claim fails: “Skip the steps.”\n"));
  EXPECT_THAT(output("e.md"), HasSubstr("## ❌ Claim fails: “Skip the steps.”\n"));
  EXPECT_THAT(output("index.html"), HasSubstr("✗ Claim fails</span> “Skip the steps.”</h3>"));
  EXPECT_THAT(printed("Skip the steps.", 6), HasSubstr("  Claim holds: “Skip the steps.”\n"));
  EXPECT_THAT(printed("Is the seed enough?", 1), HasSubstr("  No: Is the seed enough?\n"));
}

TEST_F(Pages, VerdictsAreAGridOfFunctionByDtypeAndTargetAboveTheFoldedResults) {
  run("[[question]]\nask = 'a'\ntarget = ['textbook', 'ascend-910b']\nrange = '1:2'\nwant = 'max_ulp <= 1'\n"
      "cases = [{ dtype = 'fp16', kernel = ['recip:compute=fp16,steps=1,guard=off', 'sqrt'] },\n"
      "         { dtype = 'bf16', kernel = ['recip', 'sqrt'] }]");
  const json seen = in_browser(output("index.html"), R"js(
    const words = row => [...row.cells].map(cell => (cell.firstChild?.textContent ?? '').trim());
    const cells = all('.grid tbody td');
    return {rows: all('.grid tr').map(words), failing: cells[1].textContent,
            colours: new Set(cells.map(cell => getComputedStyle(cell).backgroundColor)).size,
            shown: all('table').map(table => table.checkVisibility())};)js");
  if (seen.is_null()) GTEST_SKIP() << kNoBrowser;
  EXPECT_EQ(seen["rows"], json::parse(R"([["", "fp16", "bf16"],
      ["function", "textbook", "ascend-910b", "textbook", "ascend-910b"],
      ["recip", "✓ holds", "✗ fails", "✓ holds", "✓ holds"], ["sqrt", "✓ holds", "✓ holds", "✓ holds", "✓ holds"]])"));
  EXPECT_EQ(seen["failing"], "✗ fails 1.2221 ULP");
  EXPECT_EQ(seen["colours"], 2);
  EXPECT_EQ(seen["shown"], json({true, false}));
}

TEST_F(Pages, QuestionsOfOneKindShareAGrid) {
  const auto question = [](std::string_view target, int limit, std::string_view more) {
    return fmt::format(
        "[[question]]\nask = 'a'\nkernel = 'recip:compute=fp16,steps=0..2,guard=off'\ndtype = 'fp16'\n"
        "range = '1:2'\nleast = 'steps'\ntarget = '{}'\nwant = 'max_ulp <= {}'\n{}\n",
        target, limit, more);
  };
  run(question("textbook", 1, "") + question("ascend-910b", 6, "versus = 3"));
  EXPECT_THAT(output("e.md"),
              AllOf(HasSubstr("| textbook, limit 1 ULP  | ascend-910b, limit 6 ULP "),
                    HasSubstr("| ✅ steps=1 (0.5018 ULP) | ✅ steps=0 (versus 3, 5.4905 ULP) |"),
                    HasSubstr("It takes steps=0, versus 3.")));
  run(question("textbook", 1, "") + question("textbook", 6, ""));
  EXPECT_THAT(output("e.md"), Not(HasSubstr("limit 6 ULP")));
}

TEST_F(Pages, AFootnoteStandsOnceOnAPage) {
  const std::string question =
      "[[question]]\nask = 'a'\ndtype = 'fp16'\nftz = true\n"
      "plot = 'max_ulp against cycles'\n";
  const std::string text =
      question + "kernel = 'exp:method=native'\n" + question + "kernel = 'log:method=native'";
  run(text, "other.toml");
  run(text);
  for (const char* file : {"index.html", "e.md"}) {
    for (const char* words : {"flushed to zero", "not published", "model's estimate"})
      EXPECT_EQ(times_in(output(file), words), 1) << file << ": " << words;
  }
  EXPECT_THAT(output("e.md"), AllOf(HasSubstr("Exp is assumed to round correctly. See notes 1, "),
                                    HasSubstr("Ln is assumed to round correctly. See notes 1, ")));
}

TEST_F(Pages, RangesAreSaidInWords) {
  const auto answer = [&](std::string_view keys) {
    return ask(fmt::format("[[question]]\nask = 'a'\ndtype = 'fp16'\n{}", keys))["answer"].get<std::string>();
  };
  EXPECT_THAT(answer("kernel = 'div'\nrange = ['1:2', '1:2']"), HasSubstr("for x and y in [1, 2],"));
  EXPECT_THAT(answer("kernel = 'div'\nrange = ['1:2', '-4:-3']"),
              HasSubstr("for x in [1, 2] and y in [-4, -3],"));
  EXPECT_THAT(answer("kernel = 'exp'\nrange = 'bits:0x3c00:bits:0x4000'"),
              HasSubstr("x in [bits:0x3c00, bits:0x4000]"));
  EXPECT_THAT(answer("cases = [{ kernel = 'exp' }, { kernel = 'sin', range = '0:1' }]"),
              HasSubstr("Measured on every input. Some cases are limited to x in [0, 1]."));
}

TEST_F(Pages, AFigureThatBreaksALimitNeverLooksLikeIt) {
  // At x = 1 the output is 1 + 100/1024, and the function is 1 - 2^-13, where an ULP is 2^-11.
  folder_.write("k.ulp", "kernel k(x) ~ x - 1 / 8192\nreturn x + 0.09765625\n");
  EXPECT_THAT(ask("[[question]]\nask = 'a'\nkernel = 'k.ulp'\ndtype = 'fp16'\nrange = '1:1'\n"
                  "want = 'max_ulp <= 200'")["answer"]
                  .get<std::string>(),
              HasSubstr("The largest error is 200.25 ULP, but the claim needs at most 200."));
}

TEST_F(Pages, BarsSetEachWinnerBesideItsBaseline) {
  folder_.write("three.ulp", "kernel k(x) ~ x\nreturn (x * 2) * 0.25 * 2\n");
  folder_.write("two.ulp", "kernel k(x) ~ x\nreturn (x * 2) * 0.5\n");
  folder_.write("one.ulp", "kernel k(x) ~ x\nreturn abs(x)\n");
  run("[[question]]\nask = 'a'\nkernel = ['one.ulp', 'two.ulp']\nagainst = 'three.ulp'\ntarget = 'textbook'\n"
      "dtype = ['fp16', 'fp32']\nrange = '1:1.1'\nleast = 'cycles'\nplot = 'cycles by dtype'");
  const json seen = in_browser(output("index.html"), R"js(
    return all('svg > g > rect[data-tip]').map(bar => Number(bar.getAttribute('height')));)js");
  if (seen.is_null()) GTEST_SKIP() << kNoBrowser;
  // On textbook every instruction here costs the same, and twice as much in fp32.
  ASSERT_EQ(seen.size(), 4);
  const std::array expected = {3.0, 6.0, 1.0, 2.0};
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_NEAR(seen[i].get<double>() / seen[2].get<double>(), expected.at(i), 0.02);
}

}  // namespace
}  // namespace ulplab::test
