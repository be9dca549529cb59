#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/dumps.h"
#include "support/files.h"
#include "support/lab.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string heading(int size, int desc = 5, std::string_view type = "float16") {
  return fmt::format("DumpTensor: desc={}, addr=0x40, data_type={}, position=UB, dump_size={}\n", desc, type,
                     size);
}

Patterns read_log(std::string_view text, const std::string& desc = "",
                  std::optional<Type> dtype = std::nullopt, Words* warnings = nullptr) {
  const Folder folder;
  return read_dump(folder.write("run.log", text) + desc, dtype, warnings);
}

TEST(TensorLog, IsReadInEveryFormThatCannPrints) {
  const std::string core = "opType=AddCustom, DumpHead: AIV-0, CoreType=AIV, block dim=8, magic=5aa5bccd\n";
  const std::string four = "[1.500000, -2.000000, 0.250000, 1024.000000]\n";
  for (const std::string& log : {
           heading(4) + four,
           fmt::format("\33[32m[ 50%] Built target add\n{0}{1}[1.500000, \n-2.000000]\r\n{0}{1}[0.250000, "
                       "1024.000000]\ndone",
                       core, heading(2)),
           "[AIV Block 0] " + heading(4) + "1.500000,-2.000000,0.250000,1024.000000\n",
           heading(4) + "[[1.500000,-2.000000],\n[0.250000,1024.000000]]",
           heading(4) + "shape is [2, 3], dumpSize is 4, data is not enough.\n[[1.5,-2,0.25],\n[1024,-,-]]\n",
           heading(8) + "shape is [4], dumpSize is 8, dumpSize is greater than shapeSize.\n" + four,
           std::string(
               "DumpTensor: desc=5, addr=0, data_type=DT_FLOAT16, position=UB\n[1.5, -2, 0.25, 1024]\n"),
       }) {
    Words warnings;
    EXPECT_THAT(read_log(log, "", std::nullopt, &warnings), ElementsAre(0x3e00, 0xc000, 0x3400, 0x6400))
        << log;
    EXPECT_THAT(warnings, testing::IsEmpty()) << log;
  }
  EXPECT_THAT(read_log(heading(2, 1, "bfloat16") + "[1.500000, -inf]"), ElementsAre(0x3fc0, 0xff80));
  EXPECT_THAT(read_log(heading(1, 1, "DT_FLOAT") + "[1.500000]"), ElementsAre(0x3fc00000));
  EXPECT_THAT(read_log(heading(2, 1, "int16") + "[1, -16384]", "", Type::fp16), ElementsAre(1, 0xc000));
  EXPECT_THAT(read_log(heading(1, 1, "uint32") + "[4294967295]", "", Type::fp32), ElementsAre(0xffffffff));
}

TEST(TensorLog, GivesTheBlocksOfOneDesc) {
  const std::string log = heading(1, 7, "int32") + "[9]\n" + heading(1, 1) + "[1.0]\n" +
                          heading(1, 12, "float32") + "[2.0]\n" + heading(1, 1) + "[3.0]\n";
  EXPECT_THAT(read_log(log, ":1"), ElementsAre(0x3c00, 0x4200));
  EXPECT_THAT(read_log(log, ":desc=12"), ElementsAre(0x40000000));
  EXPECT_THAT(error_from([&] { read_log(log, ":3"); }), HasSubstr("(known: 7, 1, 12)"));
  EXPECT_THAT(error_from([&] { read_log(log, ":7"); }), HasSubstr("holds int32"));
  EXPECT_THAT(error_from([&] { read_log(log, ":12", Type::fp16); }), HasSubstr("says fp32"));
}

TEST(TensorLog, NamesTheLineOfWhatIsWrong) {
  const std::string one = heading(1) + "[1.0]\n";
  const std::vector<std::pair<std::string, const char*>> cases = {
      {one + heading(1, 6) + "[2.0]",
       "run.log:3: the log has blocks of desc '5' and of desc '6'; choose one"},
      {one + heading(1, 5, "float32") + "[2.0]",
       "run.log:3: desc '5' has blocks of 'float16' and of 'float32'"},
      {heading(3) + "[1.0, 2.0]\n" + one,
       "run.log:1: the block breaks off after 2 values, and its dump_size is 3"},
      {heading(2) + "[1.0, 2.", "run.log:1: the block breaks off"},
      {heading(2) + "[1.0, \nhello\n2.0]", "run.log:1: the block breaks off"},
      {heading(1) + "[1.0, 2.0]", "run.log:2: '2.0' follows the 1 value"},
      {heading(9) + "[1.0, 2.0, ...]", "run.log:2: '...' stands for values"},
      {heading(2) + "[1.0, -]", "run.log:2: '-' is not a value"},
      {heading(-1) + "[1.0]", "run.log:1: the heading"},
      {heading(1, 5, "uint16") + "[65536]", "run.log:2: '65536' is not a value of 'uint16'"},
      {heading(1) + std::string(17 << 20, '1'), "run.log:2: the line is longer than the limit"},
  };
  for (const auto& [log, cause] : cases)
    EXPECT_THAT(error_from([&, text = log] { read_log(text, "", Type::fp16); }), HasSubstr(cause));
}

TEST(TensorLog, WarnsOfLostDigitsAndOfValuesOutsideItsBlocks) {
  const auto warnings_of = [](const std::string& log) {
    Words warnings;
    read_log(log, "", std::nullopt, &warnings);
    return warnings;
  };
  // Seventeen values of fp16 print as 0.000000, and nine of fp32 as 1.000000.
  EXPECT_THAT(warnings_of(heading(1) + "[0.000000]"), ElementsAre(HasSubstr("ReinterpretCast<uint16_t>")));
  EXPECT_THAT(warnings_of(heading(1, 5, "float32") + "[1.000000]"), ElementsAre(HasSubstr("too few digits")));
  EXPECT_THAT(warnings_of("2.000000]\n" + heading(1) + "[1.000000]"), ElementsAre(HasSubstr("as on line 1")));
}

}  // namespace
}  // namespace ulplab::test
