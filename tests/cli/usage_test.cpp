#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "support/process.h"
#include "support/variable.h"
#include "ulplab/base/text.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

TEST(Usage, BadInputGetsOneLineAndStatusTwo) {
  for (const auto& [command, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"mesure exp", "did you mean 'measure'"},
           {"measure", "KERNEL is required"},
           {"measure recpi", "did you mean 'recip'"},
           {"measure recip:step=2", "did you mean 'steps'"},
           {"measure recip:form=clasic", "did you mean 'classic'"},
           {"measure recip:form=classic,residual", "joined with +"},
           {"measure recip:steps=1,steps=2", "given twice"},
           {"measure recip:steps=9", "from 0 to 8"},
           {"measure recip:steps=0..99999999999", "from 0 to 8"},
           {"measure recip:steps=3..1", "reversed"},
           {"measure recip:steps=", "no value"},
           {"measure recip:seed=30x8", "1 to 16 index bits"},
           {"measure recip:method=native,steps=2", "steps has no effect"},
           {"measure exp:degree=1000", "to 24"},
           {"measure exp:domain=2..1", "reversed"},
           {"measure exp:compute=fp16", "needs --dtype fp16"},
           {"measure exp:compute=bf16 --dtype bf16", "ascend-910b has no bf16"},
           {"measure exp --dtype bf16 --target ascend-310p", "no Cast from bf16"},
           {"measure exp --dtype fp61", "did you mean 'fp16'"},
           {"measure exp --target 910b", "did you mean 'ascend-910b'"},
           {"measure exp --target gone.toml", "cannot read target file 'gone.toml'"},
           {"measure exp --range 2:1", "reversed"},
           {"measure exp --range 1:2 --range 3:4", "one input"},
           {"measure div --range 1:2", "once for each"},
           {"measure div --exhaustive", "at most 2^32"},
           {"measure exp --sample 5 --exhaustive", "contradict"},
           {"measure exp --sample -1", "--sample takes"},
           {"measure exp --tile 0", "--tile takes"},
           {"measure exp --threads 0", "--threads takes"},
           {"measure exp --oracle libm", "--oracle: unknown value"},
           {"measure exp --format jsno", "did you mean 'json'"},
           {"measure exp --rnage 1:2", "did you mean '--range'"},
           {"measure exp --function x/y", "has two inputs"},
           {"eval exp one", "not a value"},
           {"eval div 1", "A,B"},
           {"eval exp bits:0x3f800000 --dtype fp16", "does not fit in 16 bits"},
           {"show exp --as rust", "--as: unknown value"}}) {
    EXPECT_TRUE(is_refused(split(command, " "), cause)) << command;
  }
  EXPECT_TRUE(is_refused({"measure", "two\nlines"}, "two\\x0alines"));
}

TEST(Usage, HelpAndVersionSucceed) {
  EXPECT_THAT(run_ulplab({"--help"}).out, HasSubstr("measure"));
  EXPECT_THAT(run_ulplab({"measure", "--help"}).out, HasSubstr("--at-bounds"));
  EXPECT_EQ(run_ulplab({"--version"}).status, 0);
}

TEST(Usage, AResultThatCannotBeWrittenIsAnError) {
  const int full = open("/dev/full", O_WRONLY);
  EXPECT_EQ(wait_for(start_ulplab({"list"}, full, full)).status, 2);
  close(full);
}

TEST(Terminal, ShowsTheTimeLeftAndStopsOnCtrlC) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_GE(terminal, 0);
  std::array<char, 256> buffer{};
  ASSERT_EQ(grantpt(terminal) | unlockpt(terminal) | ptsname_r(terminal, buffer.data(), buffer.size()), 0);
  const int screen = open(buffer.data(), O_WRONLY | O_NOCTTY);
  // This would take hours.
  const pid_t process = start_ulplab({"measure", "exp", "--oracle", "mpfr"}, screen, screen);
  close(screen);
  std::string seen;
  while (seen.find(" left") == std::string::npos) {
    const ssize_t count = read(terminal, buffer.data(), buffer.size());
    if (count <= 0) break;
    seen.append(buffer.data(), count);
  }
  kill(process, SIGINT);
  EXPECT_EQ(wait_for(process).status, -SIGINT);
  EXPECT_THAT(seen, HasSubstr(" left"));
  close(terminal);
}

// The first line that a command which would take hours writes to a pipe.
std::string first_notice(const Words& arguments) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return "no pipe";
  const pid_t process = start_ulplab(arguments, ends[1], ends[1]);
  close(ends[1]);
  std::string line;
  for (char next = 0; read(ends[0], &next, 1) == 1 && next != '\n';) line += next;
  kill(process, SIGKILL);
  wait_for(process);
  close(ends[0]);
  return line;
}

TEST(SlowNotice, NamesTheCauseAndTheWayOutWithNoTerminal) {
  EXPECT_THAT(
      first_notice({"measure", "tanh", "--function", "sin(x/3)", "--range", "1e20:1e38", "--threads", "1"}),
      testing::MatchesRegex(
          "ulplab: this may take about .* at inputs such as .*e\\+[23].*MPFR.*--range, or --sample.*"));
  EXPECT_THAT(first_notice({"optimize", "tanh", "--max-ulp", "1", "--effort", "10000"}),
              HasSubstr("smaller --effort"));
}

// The library that is loaded first has an exp, a log, a sin and an erfc that are all a millionth too large.
TEST(Usage, TheResultsDoNotRestOnTheCLibrary) {
  const Folder folder;
  const std::string kernel = folder.write("k.ulp", "kernel k(x) ~ x\nreturn x\n");
  for (const char* dtype : {"fp32", "fp16"}) {
    const Words command = {"measure",  kernel,  "--function", "log(exp(x)) + sin(x)*erfc(x)/1000",
                           "--range",  "1:1.1", "--dtype",    dtype,
                           "--format", "json"};
    const Outcome right = run_ulplab(command);
    const Variable preload("LD_PRELOAD", built_path("libwrong_libm.so"));
    const Variable order("ASAN_OPTIONS", "verify_asan_link_order=0");
    const Outcome same = run_ulplab(command);
    EXPECT_THAT(same.err, HasSubstr("the wrong library is loaded"));
    EXPECT_THAT(right.out, HasSubstr("misrounded"));
    EXPECT_EQ(same.out, right.out);
  }
}

TEST(Terminal, ALongSweepIsSilentElsewhereAndItsMemoryIsBounded) {
  // Unguarded, this has faults and huge errors all over.
  const Outcome outcome = run_ulplab({"measure", "exp:guard=off", "--range", "64:1e20"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
#ifndef __SANITIZE_ADDRESS__
  EXPECT_LT(outcome.peak_kilobytes, 200 * 1000);
#endif
}

}  // namespace
}  // namespace ulplab::test
