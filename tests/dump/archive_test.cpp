#include <gmock/gmock.h>

#include "support/dumps.h"
#include "support/files.h"
#include "support/lab.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// x of files/README.md
const Patterns kSaved = {0x3c00, 0x4000, 0x4200, 0xc400, 0x0001, 0x7c00};

std::string saved(const std::string& name) { return contents_of(source_path("tests/dump/files/" + name)); }

Patterns read_part(std::string_view bytes, const std::string& part,
                   std::optional<Type> dtype = std::nullopt) {
  const Folder folder;
  return read_dump(folder.write("a.bin", bytes) + part, dtype);
}

std::string part_refusal(std::string_view bytes, const std::string& part = ":x",
                         std::optional<Type> dtype = std::nullopt) {
  return error_from([&] { read_part(bytes, part, dtype); });
}

std::string safetensors_bytes(const std::string& header, const std::string& data = "abcd") {
  return raw_bytes({static_cast<Bits>(header.size()), 0}, 4) + header + data;
}

TEST(ArchiveDump, GivesTheNamedArrayUnderAnyFileName) {
  for (const char* file : {"six.npz", "six_deflated.npz", "six.safetensors"}) {
    const std::string bytes = saved(file);
    EXPECT_EQ(read_part(bytes, ":x"), kSaved) << file;
    EXPECT_EQ(read_part(bytes, ":wide", Type::fp16), kSaved);
    EXPECT_EQ(read_part(bytes, ":layer/out:0", Type::fp16), kSaved);
    EXPECT_EQ(read_part(bytes, ":layer/out:0").at(3), 0xc0800000);
    EXPECT_THAT(part_refusal(bytes, ""), testing::ContainsRegex("holds 5 .*wide.*choose one"));
    EXPECT_THAT(part_refusal(bytes, ":wdie"), HasSubstr("did you mean 'wide'"));
    EXPECT_THAT(part_refusal(bytes, ":steps"), HasSubstr("holds 64-bit integers"));
    EXPECT_THAT(part_refusal(bytes, ":x", Type::bf16), HasSubstr("says fp16"));
  }
  EXPECT_EQ(read_part(saved("six.npz"), ":turned"), kSaved);
  EXPECT_EQ(read_part(saved("six_deflated.npz"), ":turned.npy"), kSaved);
  EXPECT_THAT(read_part(saved("six.safetensors"), ":brain"),
              ElementsAre(0x3f80, 0x4000, 0x4040, 0xc080, 0x3380, 0x7f80));
  EXPECT_EQ(read_part(saved("x.safetensors"), ""), read_part(saved("x.npy"), ""));
}

TEST(ArchiveDump, IsNeverReadTruncated) {
  for (const char* file : {"six_deflated.npz", "six.safetensors"}) {
    const std::string bytes = saved(file);
    for (size_t length = 60; length < bytes.size(); length += 13)
      EXPECT_THAT(part_refusal(bytes.substr(0, length)), HasSubstr("truncated")) << file << length;
  }
}

TEST(ArchiveDump, RefusesADamagedZipArchive) {
  std::string flipped = saved("six.npz");
  flipped[flipped.find(raw_bytes(kSaved))] = 1;
  EXPECT_THAT(part_refusal(flipped), HasSubstr("CRC error"));

  const auto renamed = [](std::string_view from, std::string_view to) {
    std::string bytes = saved("both.npz");
    for (size_t at = 0; (at = bytes.find(from)) != std::string::npos;) bytes.replace(at, to.size(), to);
    return bytes;
  };
  EXPECT_THAT(part_refusal(renamed(".npy", ".pkl")), HasSubstr("no .npy array"));
  EXPECT_THAT(part_refusal(renamed("y.npy", "x.npy")), HasSubstr("2 arrays named 'x'"));

  // The unpacked size is 24 bytes into an entry of the directory.
  const auto claiming = [](Bits size) {
    std::string bytes = saved("six_deflated.npz");
    return bytes.replace(bytes.find("PK\1\2") + 24, 4, raw_bytes({size}, 4));
  };
  EXPECT_THAT(part_refusal(claiming(4000000000)), HasSubstr("over the limit of 100 times"));
  EXPECT_THAT(part_refusal(claiming(130)), HasSubstr("cannot unpack"));
}

TEST(ArchiveDump, RefusesADamagedSafetensorsHeader) {
  const auto with = [](const std::string& rest) { return R"({"x":{"dtype":"F16",)" + rest + "}}"; };
  const std::string whole = with(R"("shape":[2],"data_offsets":[0,4])");
  EXPECT_THAT(read_part(safetensors_bytes(whole + "  "), ""), ElementsAre(0x6261, 0x6463));
  const std::vector<std::pair<std::string, const char*>> cases = {
      {whole + "}", "not a JSON object"},
      {with(R"("shape":[2])"), "'x' needs a dtype, a shape and two data_offsets"},
      {with(R"("shape":[-2],"data_offsets":[0,4])"), "needs a dtype"},
      {with(R"("shape":[1.5],"data_offsets":[0,4])"), "needs a dtype"},
      {with(R"("shape":[1],"data_offsets":[0,4])"), "do not fit its shape (1,)"},
      {with(R"("shape":[1],"data_offsets":[2,4])"), "a gap or an overlap"},
      {with(R"("shape":[1],"data_offsets":[0,2])"), "goes on after its data"},
      {with(R"("shape":[4294967296,4294967296],"data_offsets":[0,4])"), "2^56"},
  };
  for (const auto& [header, cause] : cases)
    EXPECT_THAT(part_refusal(safetensors_bytes(header)), HasSubstr(cause)) << header;
  EXPECT_THAT(part_refusal(safetensors_bytes(R"({"__metadata__":{}})", "")), HasSubstr("holds no tensor"));
  EXPECT_THAT(part_refusal(raw_bytes({0, 1}, 4) + whole), HasSubstr("over the limit of 4 MiB"));
}

TEST(WidenedDump, IsReadInTheGivenDtypeOnlyIfEveryValueIsExact) {
  const auto floats = [](const Patterns& words) {
    return npy_bytes(">f4", "(" + std::to_string(words.size()) + ",)", raw_bytes(words, 4, true));
  };
  // -0, the least subnormal and the largest value of fp16, and NaNs with and without a payload that it holds.
  EXPECT_THAT(read_part(floats({0x80000000, 0x33800000, 0x477fe000, 0xff802000, 0x7f800001}), "", Type::fp16),
              ElementsAre(0x8000, 0x0001, 0x7bff, 0xfc01, 0x7e00));
  EXPECT_THAT(read_part(floats({0x00010000, 0x7f7f0000}), "", Type::bf16), ElementsAre(0x0001, 0x7f7f));
  for (const Bits inexact : {0x3f801000, 0x33000000, 0x47800000})
    EXPECT_THAT(part_refusal(floats({0, inexact}), "", Type::fp16),
                HasSubstr("fp16 does not hold its element 1"));

  // 1 + 2^-23, and 1 + 2^-52
  const std::string doubles = npy_bytes("<f8", "(1,)", raw_bytes({0x20000000, 0x3ff00000}, 4));
  EXPECT_THAT(read_part(doubles, "", Type::fp32), ElementsAre(0x3f800001));
  EXPECT_THAT(part_refusal(doubles, ""), HasSubstr("holds float64; if its values were widened"));
  EXPECT_THAT(part_refusal(npy_bytes("<f8", "(1,)", raw_bytes({1, 0x3ff00000}, 4)), "", Type::fp32),
              HasSubstr("1.0000000000000002"));
  EXPECT_THAT(read_part(npy_bytes("<f8", "(2, 2)",
                                  raw_bytes({0, 0, 0, 0x40000000, 0, 0x3ff00000, 0, 0x40080000}, 4), true),
                        "", Type::fp16),
              ElementsAre(0, 0x3c00, 0x4000, 0x4200));
}

}  // namespace
}  // namespace ulplab::test
