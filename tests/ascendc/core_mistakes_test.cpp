#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "ascendc/core_rig.h"

namespace ulplab::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The label of the line that makes a mistake, its class, the label of the line that is blamed if that is
// another, and some of the message.
struct MistakeRow {
  std::string label;
  std::string kind;
  std::string blamed;
  std::string words;
};

class CoreMistakes : public CoreTest {
 protected:
  std::string which(const std::string& label) const { return fmt::format("which={}", line_of(file, label)); }

  Words measure(const std::string& label) const {
    return {"measure", file, "--function", "2*x", "--tiling", which(label)};
  }

  std::string place(const MistakeRow& row) const {
    return fmt::format("mistakes.cc:{}: {}", line_of(file, row.blamed.empty() ? row.label : row.blamed),
                       row.kind);
  }

  Outcome check(const std::string& label, const std::string& allowed) const {
    const std::string text = fmt::format(
        "schema = 1\n[[check]]\nkernel = '{}'\nfunction = '2*x'\nrange = '1:2'\nmax_ulp = 0\ntiling = '{}'\n"
        "allow = [{}]\n",
        file, which(label), allowed);
    return run_ulplab({"check", folder.write("check.toml", text)});
  }

  std::string file = operator_file("mistakes");
};

TEST_F(CoreMistakes, TheOperatorItselfHasNone) {
  const Outcome outcome = run_ulplab({"measure", file, "--function", "2*x", "--tiling", "which=0"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(CoreMistakes, AreReportedAtTheirLineAndStillScored) {
  for (const MistakeRow& row : std::vector<MistakeRow>{
           {"odd offset", "misaligned", "", "16 bytes into its tensor"},
           {"odd offset at one input", "misaligned", "", "destination of Abs"},
           {"offsets in elements", "misaligned", "gather", "its offsets count bytes"},
           {"past a tensor", "out_of_bounds", "", "bytes 512 to 1,056 of a local tensor of 1,024"},
           {"index past the end", "out_of_bounds", "", "SetValue"},
           {"a tile too many", "out_of_bounds", "copy in", "elements 16384 to 16639 of x, which has 16384"},
           {"a tile too many", "out_of_bounds", "copy out", "of z"},
           {"past the buffer", "buffer_overflow", "", "has 196,608"},
           {"no room for Select", "buffer_overflow", "select", "8,192 free bytes"},
           {"odd work tensor", "misaligned", "", "work tensor of ReduceMax"},
           {"no work tensor", "out_of_bounds", "", "work tensor of ReduceSum has no memory"},
           {"small work tensor", "out_of_bounds", "", "bytes 0 to 34 of a local tensor of 32"},
           {"no room for indices", "out_of_bounds", "", "bytes 0 to 36 of a local tensor of 32"},
           {"past a shared pool", "buffer_overflow", "", "64 bytes more than its TBufPool"},
           {"past a pool", "buffer_overflow", "", "32 bytes more than its TBufPool"},
           {"queue too shallow", "buffer_overflow", "", "its depth is 1"},
           {"uncleared sum", "unwritten", "", "reaches element 0 of the output z"},
           {"uncleared scalar", "unwritten", "", "changes with what is there"},
           {"short count", "unwritten", "select", "element 240"},
           {"never freed", "never_freed", "", "FreeTensor"},
           {"copy of a tail", "dropped_tail", "", "the last 13 of these 253"},
           {"compare of a tail", "dropped_tail", "", "the last 112 of these 240"},
           {"a tile too few", "never_written", "copy out", "2,048 of the 16,384 elements"},
           {"no block offset", "race", "copy out", "blocks 0 and 1 write different values"},
           {"cast with no mode", "unsupported", "", "CAST_NONE"},
       }) {
    const Outcome outcome = run_ulplab(measure(row.label) + Words{"--format", "json"});
    ASSERT_EQ(outcome.status, 0) << row.label << outcome.err;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(place(row) + ": "), HasSubstr(row.words))) << row.label;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("\"inputs\": 65536"), HasSubstr('"' + row.kind + '"')))
        << row.label;
  }
}

TEST_F(CoreMistakes, FailACheckUnlessAllowed) {
  for (const auto& [label, kind] : std::map<std::string, std::string>{{"odd offset", "misaligned"},
                                                                      {"past a tensor", "out_of_bounds"},
                                                                      {"past the buffer", "buffer_overflow"},
                                                                      {"uncleared sum", "unwritten"},
                                                                      {"never freed", "never_freed"},
                                                                      {"copy of a tail", "dropped_tail"},
                                                                      {"cast with no mode", "unsupported"}}) {
    const Outcome refused = check(label, "'race'");
    EXPECT_EQ(refused.status, 1) << label << refused.err;
    EXPECT_THAT(refused.out, HasSubstr(kind));
    EXPECT_EQ(check(label, "'" + kind + "'").status, 0) << label;
  }
}

TEST_F(CoreMistakes, HarmlessOnesAreWarnings) {
  for (const MistakeRow& row :
       std::vector<MistakeRow>{{"reserved and untouched", "warning", "", "none past that is touched"},
                               {"spare lanes", "warning", "", "reaches no output"},
                               {"written twice", "warning", "", "with the same values"}}) {
    const Outcome outcome = check(row.label, "");
    EXPECT_EQ(outcome.status, 0) << row.label << outcome.out;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(place(row)), HasSubstr(row.words)));
  }
}

TEST_F(CoreMistakes, The950NeedsNoWorkTensor) {
  EXPECT_THAT(json_from(measure("no work tensor") + Words{"--target", "ascend-950"})["operator"]["findings"],
              testing::IsEmpty());
}

TEST_F(CoreMistakes, ExplainSaysWhereOtherElementsDiffer) {
  const auto explain = [&](const std::string& label) {
    return Words{"explain", file, "1", "--function", "2*x", "--tiling", which(label)};
  };
  // Each of the 8 blocks has 2,048 elements, and leaves out the last 256.
  EXPECT_THAT(run_ulplab(explain("a tile too few")).out,
              HasSubstr("Element 1792 gives nan for the same input"));
  EXPECT_EQ(json_from(explain("a tile too few"))["results"][0]["other_output"]["element"], 1792);
  EXPECT_TRUE(json_from(explain("never freed"))["results"][0].at("other_output").is_null());
}

TEST_F(CoreMistakes, SomeStopTheRun) {
  for (const MistakeRow& row : std::vector<MistakeRow>{
           {"no EnQue", "hang", "dequeue", "the queue is empty"},
           {"no FreeTensor", "hang", "take", "never freed"},
           {"no InitBuffer", "hang", "", "InitBuffer"},
           {"unmatched wait", "hang", "", "no SetFlag"},
           {"wait before any set", "hang", "first wait", "held up by it"},
           {"data across SyncAll", "", "read after SyncAll", "pass --blocks 1"},
           {"no global buffer", "out_of_bounds", "", "SetGlobalBuffer"},
           {"no local buffer", "out_of_bounds", "", "has no memory"},
           {"negative count", "out_of_bounds", "", "of a local tensor"},
           {"bf16 arithmetic", "unsupported", "", "no Exp for bfloat16_t"},
       }) {
    const Outcome outcome = run_ulplab(measure(row.label));
    EXPECT_EQ(outcome.status, 2) << row.label;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(place(row)), HasSubstr(row.words)));
  }
  EXPECT_TRUE(is_refused(measure("by position"), "depends on its position"));
}

TEST_F(CoreMistakes, ACrashIsReportedWithTheLastCall) {
  const std::string after =
      fmt::format("mistakes.cc:{}: the operator crashed after this Select, with ", line_of(file, "select"));
  for (const char* label : {"null pointer", "wild index", "recursion"})
    EXPECT_TRUE(is_refused(measure(label), after + "a segmentation fault")) << label;
  EXPECT_TRUE(is_refused(measure("abort"), after + "an abort"));
  EXPECT_TRUE(is_refused(measure("no return"), "a function ends and returns no value"));
  EXPECT_TRUE(is_refused(measure("exit"), "ended its process, with status 0"));
  EXPECT_TRUE(is_refused(measure("exception"), "threw an exception"));
#ifdef __x86_64__
  EXPECT_TRUE(is_refused(measure("division by zero"), after + "an integer division by zero"));
#endif
  EXPECT_EQ(run_ulplab(measure("one input") + Words{"--range", "0:100"}).status, 0);
  EXPECT_TRUE(is_refused(measure("one input") + Words{"--threads", "3"}, "crashed after this GetValue"));
}

TEST_F(CoreMistakes, AnEndlessLoopIsStopped) {
  EXPECT_TRUE(is_refused(measure("endless loop"), "hang: the operator did not end"));
}

TEST_F(CoreMistakes, AnEndlessLoopOfCallsIsStopped) {
  EXPECT_TRUE(is_refused(measure("endless calls"),
                         fmt::format("mistakes.cc:{}: hang:", line_of(file, "endless calls"))));
}

// Polls, for far longer than it should take.
bool comes_true(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 6000 && !holds(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return holds();
}

// A field of /proc/PID/stat, counted from 1, or nothing once the process is gone.
std::string status_field(pid_t process, int number) {
  std::ifstream stream(fmt::format("/proc/{}/stat", process));
  std::string field;
  for (int i = 0; i < number; ++i) stream >> field;
  return stream ? field : "";
}

TEST_F(CoreMistakes, AnInterruptLeavesNoProcess) {
  constexpr int kState = 3;
  constexpr int kUserTicks = 14;
  ASSERT_EQ(run_ulplab(measure("spare lanes")).status, 0);
  const int nothing = open("/dev/null", O_WRONLY);
  const pid_t parent = start_ulplab(measure("endless loop"), nothing, nothing);
  close(nothing);
  pid_t child = 0;
  EXPECT_TRUE(comes_true([&] {
    std::ifstream(fmt::format("/proc/{0}/task/{0}/children", parent)) >> child;
    return status_field(child, kUserTicks).size() > 1;
  }));
  kill(parent, SIGINT);
  EXPECT_EQ(wait_for(parent).status, -SIGINT);
  EXPECT_TRUE(
      comes_true([&] { return status_field(child, kState).empty() || status_field(child, kState) == "Z"; }));
}

using CoreCorrectCode = CoreTest;

TEST_F(CoreCorrectCode, RaisesNoAlarmAtAnyLength) {
  constexpr int kFirstWithWarnings = 5;
  for (int key = 0; key <= 7; ++key) {
    for (const auto& [length, blocks] :
         {std::pair{"1003", "3"}, std::pair{"8", "1"}, std::pair{"7000", "100"}}) {
      SCOPED_TRACE(fmt::format("key {}, length {}", key, length));
      const nlohmann::json result =
          json_from({"measure", operator_file("correct"), "--function", "2*x", "--range", "-3:3", "--sample",
                     "9000", "--tiling-key", std::to_string(key), "--length", length, "--blocks", blocks});
      EXPECT_EQ(result["ulp"]["max"], 0);
      for (const nlohmann::json& finding : result["operator"]["findings"])
        EXPECT_TRUE(finding["warning"] == true && key >= kFirstWithWarnings) << finding;
    }
  }
}

// An output starts as bytes of 0xff, and a plain pointer may write just those.
TEST_F(CoreCorrectCode, APointerMayWriteAnyPattern) {
  const Outcome outcome = run_ulplab(
      {"eval", operator_file("correct"), "bits:0xffffffff", "--function", "2*x", "--tiling-key", "4"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace ulplab::test
