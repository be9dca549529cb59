#include <gmock/gmock.h>

#include <array>

#include "report/browser.h"
#include "support/json.h"
#include "ulplab/base/text.h"
#include "ulplab/render/scale.h"

namespace ulplab::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// What the command writes to the file of this option.
std::string drawn(std::vector<std::string> arguments, const std::string& option, int status = 0) {
  const Folder folder;
  const std::string file = folder.path(option == "--plot" ? "out.svg" : "out.html");
  arguments.insert(arguments.end(), {option, file});
  const Outcome outcome = run_ulplab(arguments);
  EXPECT_EQ(outcome.status, status) << outcome.err;
  return contents_of(file);
}

TEST(Plots, MeasureNamesTheWorstInputAndMarksFaults) {
  const std::vector<std::string> command = {"measure", "sinh:method=native,compute=fp16", "--dtype", "fp16"};
  const std::string svg = drawn(command, "--plot");
  EXPECT_THAT(svg, HasSubstr(">1023.0001 ULP at 0.00048804283</text>"));
  EXPECT_THAT(svg, HasSubstr("class=\"fault\""));
  EXPECT_THAT(svg, HasSubstr("Distance from the correctly rounded result"));
  EXPECT_THAT(drawn({"measure", "sinh", "--dtype", "fp16"}, "--plot"), Not(HasSubstr("class=\"fault\"")));
}

// The words of an SVG file, with the lines of a wrapped text joined again.
std::string words_in(const std::string& svg) {
  std::string words;
  for (size_t end = svg.find("</text>"); end != std::string::npos; end = svg.find("</text>", end + 1)) {
    const size_t start = svg.rfind('>', end) + 1;
    words += svg.substr(start, end - start);
  }
  return words;
}

// The identity, but 10% too large from 3 to 4 and `far` past 1,000.
std::string spoiled_identity(const Folder& folder, std::string_view far) {
  return folder.write("k.ulp",
                      fmt::format("kernel k(x) ~ x\ny = select(x > 3, select(x < 4, x * 1.1, x), x)\n"
                                  "return select(x > 1000, {}, y)\n",
                                  far));
}

TEST(Plots, TheAxisGoesToWhereTheErrorIsAndSaysWhatLiesElsewhere) {
  const Folder folder;
  const std::vector<std::string> command = {"measure", spoiled_identity(folder, "x"), "--dtype", "fp16"};
  // A bin holds 128 values, which is an eighth of a binade, and three bins stay in view on each side.
  EXPECT_THAT(words_in(drawn(command, "--plot")),
              HasSubstr("for x in [-inf, 2.248] and [5.5, inf]. There is no fault there, and no error."));
  const nlohmann::json seen = in_browser(drawn(command, "--html"), R"js(
    const width = boxes => boxes.reduce((sum, one) => sum + one.getBoundingClientRect().width, 0);
    const bins = all('.bins rect');
    return width(bins.filter(one => /^x = 3[. ]/.test(one.dataset.tip))) / width(bins);)js");
  if (seen.is_null()) GTEST_SKIP() << kNoBrowser;
  EXPECT_GT(seen.get<double>(), 0.3);  // of fp16, these inputs are under 1%
}

TEST(Plots, AFaultIsNeverSqueezed) {
  const Folder folder;
  const std::string svg = drawn({"measure", spoiled_identity(folder, "x * 0"), "--dtype", "fp16"}, "--plot");
  EXPECT_THAT(words_in(svg), HasSubstr("for x in [-inf, 2.248] and [5.5, 767.5]. There is no fault"));
}

TEST(Plots, ASqueezedErrorIsNamed) {
  const Folder folder;
  // Half of a subnormal with an odd last bit is a tie, so it is 0.5 ULP off. Every other half is exact.
  const std::string kernel =
      folder.write("k.ulp", "kernel k(x) ~ x / 2\nreturn x * select(x > 3, select(x < 4, 0.55, 0.5), 0.5)\n");
  EXPECT_THAT(words_in(drawn({"measure", kernel, "--dtype", "fp16", "--range", "0:10"}, "--plot")),
              HasSubstr("There is no fault there, and the largest error is 0.5 ULP."));
}

TEST(Plots, AnErrorThatIsEverywhereSqueezesNothing) {
  EXPECT_THAT(drawn({"measure", "recip:steps=0", "--dtype", "fp16", "--range", "1:2"}, "--plot"),
              AllOf(HasSubstr("for x in [1, 2]"), Not(HasSubstr("squeezed"))));
}

TEST(Plots, APageHasEachFootnoteOnce) {
  const std::string page = drawn({"measure", "exp:degree=4..6", "--sample", "1000"}, "--html");
  EXPECT_EQ(split(page, "estimate").size(), 2);
  EXPECT_THAT(drawn({"measure", "exp:degree=4..6", "--sample", "1000"}, "--plot"),
              HasSubstr("A sample gives a lower bound"));
}

TEST(Plots, LeaveWhatIsPrintedAsItIs) {
  const Folder folder;
  EXPECT_EQ(json_from({"measure", "exp", "--dtype", "bf16", "--plot", folder.path("a.svg")}),
            json_from({"measure", "exp", "--dtype", "bf16"}));
}

TEST(Plots, AlternativesAddBitsAgainstStepsAndTheFront) {
  const std::vector<std::string> command = {"measure", "recip:steps=0..2", "--range", "1:1.1"};
  const std::string svg = drawn(command, "--plot");
  EXPECT_THAT(svg, HasSubstr("Correct bits against steps"));
  EXPECT_THAT(svg, HasSubstr("correct bits: 8.45"));  // -log2 of the table's published 2.853e-3
  EXPECT_THAT(svg, HasSubstr(">the best at each cost<"));
  EXPECT_EQ(svg, drawn({"measure", "recip:steps=0..2", "--range", "1:1.1", "--threads", "3"}, "--plot"));
}

TEST(Plots, FrontsOfUnlikeTilesNameThem) {
  const std::string svg = drawn({"measure", source_path("examples/ascendc/SinhCustom"), "sinh",
                                 "sinh:method=native", "--function", "sinh", "--dtype", "fp16"},
                                "--plot");
  EXPECT_THAT(svg, AllOf(HasSubstr("cycles for a tile of 128<"), HasSubstr("cycles for a tile of 4,096<")));
}

TEST(Plots, ChooseDrawsItsFrontWhetherOrNotTheBudgetIsMet) {
  constexpr const char* kWinnersRing = R"(r="9")";
  const auto command = [](const char* budget) {
    return std::vector<std::string>{"choose", "recip:method=newton", "--dtype", "fp16", "--range",
                                    "1:2",    "--max-ulp",           budget};
  };
  EXPECT_THAT(drawn(command("1"), "--plot"), AllOf(HasSubstr("budget, 1 ULP"), HasSubstr(kWinnersRing),
                                                   HasSubstr("Max ULP against x: recip:")));
  EXPECT_THAT(drawn(command("0.1"), "--html", 1),
              AllOf(HasSubstr("Nothing is within"), HasSubstr("<svg"), Not(HasSubstr(kWinnersRing))));
}

TEST(Plots, AFarBudgetLeavesTheAxisToTheKernels) {
  EXPECT_THAT(
      drawn({"choose", "recip", "--dtype", "fp16", "--range", "1:2", "--max-cycles", "1000000"}, "--plot"),
      AllOf(HasSubstr("budget, 1000000 cycles (off the chart)"), Not(HasSubstr(">1e6<"))));
}

TEST(Plots, HaveOnlyFiniteCoordinatesWhateverIsSwept) {
  for (const char* range : {"0:0", "inf:inf", "-inf:-1", "1:1.001", "0:1e-7"}) {
    EXPECT_THAT(drawn({"measure", "log:degree=2..3", "--dtype", "fp16", "--range", range}, "--plot"),
                Not(ContainsRegex(" (d|c?x|c?y|width|height)=\"[^\"]*(nan|inf)")))
        << range;
  }
}

TEST(Plots, AFileThatCannotBeWrittenIsRefusedBeforeTheSweep) {
  const Folder folder;
  // Each of these sweeps would take hours.
  const auto refused = [](const std::string& option, const std::string& file, const char* cause) {
    return is_refused({"measure", "exp", "--oracle", "mpfr", option, file}, cause);
  };
  EXPECT_TRUE(refused("--plot", folder.path("no/a.svg"), "cannot write"));
  EXPECT_TRUE(refused("--plot", folder.path("a.png"), "end the name in .svg"));
  EXPECT_TRUE(refused("--html", folder.write("k.ulp", "mine"), "end the name in .html"));
  EXPECT_EQ(contents_of(folder.path("k.ulp")), "mine");
}

TEST(Plots, OnlyATerminalGetsTheProfile) {
  const std::vector<std::string> command = {"measure", "exp:guard=off", "--dtype", "fp16"};
  EXPECT_THAT(run_ulplab(command).out, Not(HasSubstr("along x")));
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  std::array<char, 256> buffer{};
  ASSERT_EQ(grantpt(terminal) | unlockpt(terminal) | ptsname_r(terminal, buffer.data(), buffer.size()), 0);
  const int screen = open(buffer.data(), O_WRONLY | O_NOCTTY);
  const pid_t process = start_ulplab(command, screen, screen);
  close(screen);
  std::string seen;
  for (ssize_t count = 0; (count = read(terminal, buffer.data(), buffer.size())) > 0;)
    seen.append(buffer.data(), count);
  close(terminal);
  EXPECT_EQ(wait_for(process).status, 0);
  EXPECT_THAT(seen, AllOf(HasSubstr("Max ULP along x"), HasSubstr("█"), HasSubstr("faults │x")));
}

TEST(Plots, NoLabelCoversAnotherOrAMarker) {
  const nlohmann::json seen = in_browser(
      drawn({"measure", "log:fit=taylor+remez,degree=3..10", "--dtype", "fp16,bf16"}, "--html"), R"js(
    const boxes = what => all(what).map(one => one.getBoundingClientRect());
    const labels = boxes('text[paint-order]');
    const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
    const things = [...labels, ...boxes('path[data-tip]')];
    return {labels: labels.length, covering: labels.filter(a => things.some(b => meet(a, b))).length};)js");
  if (seen.is_null()) GTEST_SKIP() << kNoBrowser;
  EXPECT_GT(seen["labels"], 5);
  EXPECT_EQ(seen["covering"], 0);
}

TEST(Scale, TicksAreRoundAndShort) {
  std::vector<std::string> texts;
  for (const render::Tick& tick : render::linear_scale("", -0.35, 0.35).ticks) texts.push_back(tick.text);
  EXPECT_THAT(texts, testing::ElementsAre("-0.3", "-0.2", "-0.1", "0", "0.1", "0.2", "0.3"));
  EXPECT_EQ(render::tick_text(2.5e-20), "2.5e-20");
  EXPECT_EQ(render::tick_text(1e6), "1e6");
  EXPECT_DOUBLE_EQ(render::log_scale("", 0.1, 500).share(10), 0.5);
}

TEST(Html, SortsByValueShowsValuesOnHoverAndKeepsNamesAsText) {
  const Folder folder;
  const std::string name = "<img src=x onerror=window.ran=1>&amp;\"'\x02\xff\xef\xbf\xbf<!--]]>.ulp";
  const std::string kernel = folder.write(name, contents_of(source_path("examples/recip.ulp")));
  const std::string page = drawn({"measure", kernel + ":steps=0..3", "--range", "1:1.1"}, "--html");
  EXPECT_THAT(page, Not(ContainsRegex("<[^>]* (src|href)=|@import|url\\(")));
  const nlohmann::json seen = in_browser(
      page, R"js(
    const head = all('th').find(one => one.textContent === 'max ULP');
    const column = () => all('tbody tr').map(row => Number(row.cells[head.cellIndex].textContent));
    head.click();
    const rising = column();
    head.click();
    const parses = svg => !new DOMParser().parseFromString(svg, 'image/svg+xml').querySelector('parsererror');
    return {rising, falling: column(), kernel: all('.notes code')[0].textContent, bin: hover(all('.bins rect')[0]),
            dot: hover(all('path[data-tip]')[0]), nothing: hover(all('h1')[0]), images: all('img').length,
            ran: 'ran' in window, loaded: performance.getEntriesByType('resource').length,
            xml: parses()js" +
                nlohmann::json(drawn({"measure", kernel, "--dtype", "fp16"}, "--plot")).dump() + ")};");
  if (seen.is_null()) GTEST_SKIP() << kNoBrowser;
  auto rising = seen["rising"].get<std::vector<double>>();
  ASSERT_EQ(rising.size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(rising));
  std::ranges::reverse(rising);
  EXPECT_EQ(seen["falling"], rising);
  EXPECT_THAT(seen["kernel"].get<std::string>(), HasSubstr("<img src=x onerror=window.ran=1>&amp;\"'"));
  EXPECT_THAT(seen["bin"].get<std::string>(), ContainsRegex("^x = 1 to 1.000.*steps=0: [0-9.]+ ULP at 1"));
  EXPECT_THAT(seen["dot"].get<std::string>(), HasSubstr("correct bits: 8.45"));
  EXPECT_TRUE(seen["nothing"].is_null());
  EXPECT_EQ(seen["images"], 0);
  EXPECT_EQ(seen["ran"], false);
  EXPECT_EQ(seen["loaded"], 0);
  EXPECT_EQ(seen["xml"], true);
}

}  // namespace
}  // namespace ulplab::test
