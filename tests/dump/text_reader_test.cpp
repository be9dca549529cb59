#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/dumps.h"
#include "support/files.h"
#include "support/lab.h"
#include "ulplab/dump/dump_reader.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// 1.5, -2, 0.25 and 1024 in fp16.
const Patterns kFour = {0x3e00, 0xc000, 0x3400, 0x6400};

Patterns values_in(std::string_view text, const std::string& column = "", Type dtype = Type::fp16,
                   std::vector<std::string>* warnings = nullptr) {
  const Folder folder;
  return read_dump(folder.write("a.csv", text) + column, dtype, warnings);
}

std::string text_refusal(std::string_view text, const std::string& column = "", Type dtype = Type::fp16) {
  return error_from([&] { values_in(text, column, dtype); });
}

std::vector<std::string> warnings_on(std::string_view text, Type dtype) {
  std::vector<std::string> warnings;
  values_in(text, "", dtype, &warnings);
  return warnings;
}

TEST(TextDump, ReadsEverySpellingAndLayout) {
  for (const char* text : {
           "1.5\n-2\n0.25\n1024\n",
           "+1.5E+00 -2. .25\t1.024e3",
           "\ufeff1.5\r\n\r\n-2\r\n  0.25  \r\n1024\r\n\r\n",
           "1.5\r-2\r0.25\r1024\r",
           "1.5,-2,\n,,\n0.25, 1024,\n",
           "1.5;-2\n0.25;1024\n",
           ",1.5\n,-2\n,0.25\n,1024\n",
           "\"1.5\",\"-2\"\n\"0.25\",\"1024\"\n",
           "[[ 1.5  -2.  ]\n [ 0.25 1024. ]]\n",
           "[\n  1.5,\n  -2.0,\n  0.25,\n  1024.0\n]",
           "0x1.8p+0 -0x1p1 0X1P-2 0x400.0",
           "0x3e00 0XC000 bits:0x3400 BITS:0x6400",
           "3e00\nC000\n3400\n6400\n",
           "# sinh\n1.5 # first\n-2\n# more\n0.25\n1024\n#",
           "Run 3 of sinh on the 910B\n4 values\nshape: 2 2\n\nvalue\n1.5\n-2\n0.25\n1024\n",
           "Report\n\"\"\n2024-01-05\nsinh\n1.5\n-2\n0.25\n1024\n",
           "value,remark\n1.5,ok\n-2,ok\n0.25,\"a, b\"\n1024,ok\n",
           "sep=;\n1,5;-2\n0,25;1024\n",
           "1,5 -2 0,25 1024",
           "1,5\n-2,00\n0,25\n1024\n",
           "\"1,5\"\n-2\n\"0,25\"\n1024\n",
           "index,value\n0,1.5\n1,-2\n2,0.25\n3,1024\n",
           ",0\n0,1.5\n1,-2.0\n2,0.25\n3,1024.0\n",
           ",0,1\n0,1.5,-2.0\n1,0.25,1024.0\n",
           "c1\tc2\n1.5\t-2\n0.25\t1024\n",
           "Results\nname;x;Got\nrun a;1;1,5\nrun b;2;-2\n\"c;d\";3;0,25\n;4;1024\n",
           "# x,got\n1,1.5\n2,-2\n3,0.25\n4,1024\n",
       }) {
    EXPECT_EQ(error_from([&] { EXPECT_EQ(values_in(text), kFour) << text; }), "") << text;
  }
}

// Split at its comma, the first line would be the shape 1 by 5, or the columns 0 and 1.
TEST(TextDump, ADecimalCommaMakesNoHeader) {
  EXPECT_THAT(values_in("1,5\n0,0625\n2\n3,5\n4,5\n5,5\n"),
              ElementsAre(0x3e00, 0x2c00, 0x4000, 0x4300, 0x4480, 0x4580));
  EXPECT_THAT(values_in("0,1\n0,0625\n2\n3,5\n"), ElementsAre(0x2e66, 0x2c00, 0x4000, 0x4300));
}

TEST(TextDump, ReadsUtf16) {
  Patterns units = {0xfeff, 0x503c, '\r', '\n'};
  for (const char c : std::string_view("1.5\r\n-2\r\n0.25\r\n1024")) units.push_back(c);
  EXPECT_EQ(values_in(raw_bytes(units)), kFour);
  EXPECT_EQ(values_in(raw_bytes(units, 2, true)), kFour);
}

TEST(TextDump, ReadsSpecialValues) {
  EXPECT_THAT(values_in("nan\n-nan(ind)\nInf\n-Infinity\n-0\n1e-999\nbits:0xfc01"),
              ElementsAre(0x7e00, 0x7e00, 0x7c00, 0xfc00, 0x8000, 0, 0xfc01));
}

TEST(TextDump, RoundsADecimalOnce) {
  // 1 + 2^-11 is a tie in fp16, and the nearest double to all three.
  EXPECT_THAT(values_in("1.00048828125 1.000488281250000000000001 1.000488281249999999999999"),
              ElementsAre(0x3c00, 0x3c01, 0x3c00));
}

TEST(TextDump, ReadsAChosenColumn) {
  const char* table = "Two runs, 2 chips\nname,old,new\na b,1,1.5\nc,2,-2\nd,3,0.25\ne,4,1024\n";
  EXPECT_EQ(values_in(table, ":new"), kFour);
  EXPECT_EQ(values_in(table, ":3"), kFour);
  EXPECT_EQ(values_in("0 1.5\n1 -2\n2 0.25\n3 1024", ":2"), kFour);
  EXPECT_EQ(values_in("y[0] = 1.5\ny[1] = -2\ny[2] = 0.25\ny[3] = 1024", ":4"), kFour);
  EXPECT_THAT(text_refusal(table, ":nwe"), HasSubstr("did you mean 'new'"));
  EXPECT_THAT(text_refusal(table, ":4"), HasSubstr("column 4"));
  EXPECT_THAT(text_refusal("a,b\n1.5,2.5\n1.5,\n", ":b"), HasSubstr("a.csv:3: a value is missing"));
  EXPECT_THAT(text_refusal("a,b\n1.5,2.5\n1,5,2,5\n", ":b"), HasSubstr("a.csv:3: the line has more"));
  EXPECT_THAT(text_refusal("a b c\n1.5 2.5 3\n2.5 3\n", ":b"), HasSubstr("a.csv:3: a value is missing"));
}

TEST(TextDump, RefusesWhatCanBeReadInTwoWays) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"15360\n16384\n16896\n", "values or bit patterns"},
      {"-17408 15360", "values or bit patterns"},
      {"3e00\n4000\n", "decimal values or hex"},
      {"1,5\n2,25\n", "a.csv:1: '1,5' may be one value with a decimal comma, or two"},
      {"1,024;2,048", "decimals or thousands"},
      {"1.5;1,024", "both decimal points and commas"},
      {"0,1.5\n1,2.5\n2,3.5\n", "a.csv:1: the first column counts the lines"},
      {"time,speed\n0.5,1.5\n", "a.csv:1: the header 'time,speed' names 2 columns"},
      {"# x got\n0.5 1.5\n", "a.csv:1: the header 'x got' names 2 columns"},
      {"% x got\n0.5 1.5\n", "a.csv:1: the header '% x got' names 2 columns"},
      {"## x got\n0.5 1.5\n", "names 2 columns"},
      {"# in,out\n0.5 1.5\n", "a.csv:1: the header 'in,out' names 2 columns"},
      {"# x got\n# -----\n0.5,1.5\n", "a.csv:1: the header 'x got' names 2 columns"},
      {"0\n0.5\n1.0\n", "a.csv:1: '0' may be a value, or a header"},
      {"0,1\n0.5,1.0\n2.0,1.5\n", "a.csv:1: '0,1' may be a value, or a header"},
      {"2\n0.5\n1.0\n", "a.csv:1: '2' may be a value, or a header"},
      {"2 3\n0.5 1.0 1.5\n2.0 2.5 3.5\n", "a.csv:1: '2,3' may be a value, or a header"},
      {"1,2,2\n0.5,1.0\n2.0,2.5\n", "a.csv:1: '1,2,2' may be a value, or a header"},
      {"[0] 0.5 1.5 2\n", "a.csv:1: the first column"},
      {"0 0.3 1.5\n2 0.7 2.5\n4 0.1\n", "a.csv:1: the first column"},
      {"17 0.5\n95 1.5\n", "a.csv:1: the first column"},
      {"0000000 0.3 1.5\n0000010 0.7 2.5\n0000020\n", "a.csv:1: the first column"},
      {"0x0c 0x3c00 0x3c01\n0x10 0x3c05 0x3c00\n0x14 0x3c00 0x3c00\n", "a.csv:1: the first column"},
      {"2\n1.5 2.5\n", "a.csv:2: the line has several values"},
      {"array([1.5, 2.5], dtype=float16)", "printed array"},
      {"[1.5 2.5 ... 3.5]", "left out"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(text_refusal(text), HasSubstr(cause)) << text;
  EXPECT_THAT(text_refusal("0x3c00 0x0", "", Type::fp32), HasSubstr("four hex digits"));
  EXPECT_THAT(values_in("1 10 100 10000"), ElementsAre(0x3c00, 0x4900, 0x5640, 0x70e2));
  EXPECT_THAT(values_in("0\n0.5\n1\n"), ElementsAre(0, 0x3800, 0x3c00));
  EXPECT_THAT(values_in("0 1.5\n3 4.5\n"), ElementsAre(0, 0x3e00, 0x4200, 0x4480));
  EXPECT_THAT(values_in("0x0 0x1\n0x2 0x3\n0x4 0x5\n"), ElementsAre(0, 1, 2, 3, 4, 5));
}

// pandas writes NaN, and a missing remark, as an empty cell.
TEST(TextDump, AHeaderHoldsWhereTheFirstRowEndsInEmptyCells) {
  EXPECT_EQ(values_in("value,ulp,remark\n1.5,7.5,\n-2,8.5,\n0.25,1.5,\n1024,2.5,\n"), kFour);
  EXPECT_EQ(values_in("value,ulp,remark\n1.5,7.5\n-2,8.5\n0.25,1.5\n1024,2.5\n"), kFour);
  EXPECT_EQ(values_in("sinh, fp16\n1.5,\n-2,\n0.25,\n1024,\n"), kFour);
  EXPECT_THAT(text_refusal("a,b,c\n1.5,-2,\n0.25,1024,\n"), HasSubstr("names 3 columns"));
  EXPECT_THAT(text_refusal("a,value\n1.5,\n-2,\n"), HasSubstr(":2: a value is missing from column 2"));
}

TEST(TextDump, HintsOnlyAtTheColumnOfValues) {
  EXPECT_THAT(text_refusal("x[0] = -11.5\nx[1] = -11\n"), testing::EndsWith("a.csv:4"));
  EXPECT_THAT(text_refusal("0 1.25\n1 2.5\n"), testing::EndsWith("a.csv:2"));
  for (const char* text : {"x[0]=-11.5\nx[1]=-11\n", "x 0.5 y 1.5\nx 1.5 y 2.5\n", "0 0.3 1.5\n1 0.7 2.5\n"})
    EXPECT_THAT(text_refusal(text), testing::AllOf(HasSubstr("choose"), testing::Not(HasSubstr("as in"))));
}

TEST(TextDump, NamesTheLineOfABadCell) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"title\r\n1.5\r\n\r\noops\r\n2.5", "a.csv:4: 'oops' is not a value"},
      {"1.2.3\n1.5\n", "a.csv:1: '1.2.3'"},
      {"x\n\"\"\n1.5\n", "a.csv:2: a value is missing"},
      {"x\n\uff11\uff0e\uff15\n1.5\n", "a.csv:2: "},
      {"1.#QNAN0\n1.5\n", "a.csv:1: '1.#QNAN0'"},
      {"-1.#SNAN 1.#QNAN\n1.5 2.5\n", "a.csv:1: '-1.#SNAN'"},
      {"-sNaN\n1.5\n", "a.csv:1: '-sNaN'"},
      {"\u221e\n1.5\n", "a.csv:1: "},
      {"(2.5)\n1.5\n", "a.csv:1: '(2.5)'"},
      {"0,5;1,5\n2,5;1.200,5\n", "a.csv:2: '1.200,5'"},
      {",1.5\n2.5,3.5\n", "a.csv:2: the line starts with another number of empty cells"},
      {"N/A\n1.5\n", "a.csv:1: 'N/A'"},
      {"1.5,oops,2.5\n3.5,4.5,5.5", "a.csv:1: 'oops'"},
      {"1.5\n#DIV/0!\n", "a.csv:2: '#DIV/0!'"},
      {"1.5\n\"\"\n2.5", "a.csv:2: a value is missing"},
      {"1.5,,2.5", "a.csv:1: a value is missing"},
      {"1.5\n--2", "a.csv:2: '--2'"},
      {"1.5\n70000.0", "a.csv:2: '70000.0' is too large for fp16"},
      {"0x3c00\n0x3f800000", "a.csv:2: '0x3f800000' does not fit"},
      {"3c00\n4000\n1.5", "a.csv:3: '1.5' is not 4 hex digits"},
      {"only a title\n", "no line of values"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(text_refusal(text), HasSubstr(cause)) << text;
}

TEST(TextDump, WarnsWhereTheTextIsNotTheDevicesBits) {
  EXPECT_THAT(warnings_on("0.1 65500.0 6e-08 1.398", Type::fp16), testing::IsEmpty());
  EXPECT_THAT(warnings_on("1.5 1.1752012", Type::fp16),
              ElementsAre(HasSubstr("1 value that fp16 does not hold")));
  EXPECT_THAT(warnings_on("about 2.5\n1.5", Type::fp16), ElementsAre(HasSubstr("line 1, which was skipped")));
  EXPECT_THAT(warnings_on("y=2.5\n1.5", Type::fp16), ElementsAre(HasSubstr("line 1, which was skipped")));
}

TEST(TextDump, WarnsWhereverALastDigitIsCoarserThanItsUlp) {
  const auto printed = [](const char* format, float first, float factor, int count) {
    std::string text;
    for (float value = first; count-- > 0; value *= factor) text += fmt::format(fmt::runtime(format), value);
    return warnings_on(text, Type::fp32);
  };
  const auto warned = ElementsAre(HasSubstr("print with %.9g"));
  EXPECT_THAT(printed("{:.6g}\n", 1.1234567F, 1.01F, 2), warned);
  EXPECT_THAT(printed("{:.8f}\n", 9.1234567F, 0.3F, 8), warned);
  // Eight digits step by 1e-7 below 10, where a ULP is at least 1.2e-7, and by 1e-6 above, where it
  // is 9.5e-7.
  EXPECT_THAT(printed("{:.8g}\n", 1.1234567F, 1.1F, 20), testing::IsEmpty());
  EXPECT_THAT(printed("{:.8g}\n", 1.1234567F, 1.1F, 25), warned);
  EXPECT_THAT(printed("{:.7e}\n", 1001.2345F, 1, 1), warned);
  for (const char* whole : {"{:.9g}\n", "{:.8e}\n", "{:.18e}\n", "{}\n"})
    EXPECT_THAT(printed(whole, 1.1234567e-9F, 1.1F, 400), testing::IsEmpty()) << whole;
  // As after np.round(y, 3).
  EXPECT_THAT(warnings_on("0.012 0.03 1.234 54.594", Type::fp16), ElementsAre(HasSubstr("as in '0.012'")));
  EXPECT_THAT(warnings_on("0.0441 0.5 3.2852", Type::fp16), ElementsAre(HasSubstr("as in '0.0441'")));
}

TEST(TextDump, ReadsAcrossItsPieces) {
  for (const std::string_view unit : {"1.5, ", "\"1.5\"\r\n", "1.5 #c\n"}) {
    const size_t count = dump::kTextPiece / unit.size() + 3;
    std::string text;
    for (size_t i = 0; i < count; ++i) text += unit;
    for (size_t shift = 0; shift < unit.size(); ++shift, text.insert(0, " ")) {
      EXPECT_EQ(values_in(text), Patterns(count, 0x3e00));
      EXPECT_THAT(text_refusal(text + "x"),
                  HasSubstr(fmt::format(":{}: 'x'", unit.ends_with('\n') ? count + 1 : 1)));
    }
  }
  EXPECT_THAT(text_refusal("1.5\n" + std::string(3 * dump::kTextPiece, '1')), HasSubstr("limit of 256 KiB"));
}

}  // namespace
}  // namespace ulplab::test
