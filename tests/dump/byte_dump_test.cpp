// Dumps of 8-bit floats, integers and bools.

#include <gmock/gmock.h>

#include <numeric>

#include "support/dumps.h"
#include "support/files.h"
#include "support/lab.h"
#include "ulplab/dump/dump_set.h"
#include "ulplab/dump/dump_writer.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ByteDump : public testing::Test {
 protected:
  Patterns read(std::string_view name, std::string_view bytes, std::optional<Type> type) const {
    return read_dump(folder.write(name, bytes), type);
  }
  std::string refusal(std::string_view name, std::string_view bytes, std::optional<Type> type) const {
    return error_from([&] { read(name, bytes, type); });
  }
  static std::string two(std::string_view descr, const Patterns& words) {
    return npy_bytes(descr, "(2,)", raw_bytes(words, std::min(descr.back() - '0', 4)));
  }

  Folder folder;
};

TEST_F(ByteDump, KeepsEveryPatternInEveryFormatThatIsWritten) {
  for (const Type type : {Type::e4m3, Type::e5m2, Type::hif8, Type::i8, Type::u8, Type::i32, Type::boolean}) {
    Patterns all(type == Type::boolean ? 2 : 256);
    std::iota(all.begin(), all.end(), type == Type::i32 ? 0x7fffff80 : 0);
    for (const char* name : {"a.bin", "a.npy", "a.txt"}) {
      dump::DumpWriter writer(folder.path(name), type);
      writer.write(all);
      writer.commit();
      std::vector<std::string> warnings;
      EXPECT_EQ(read_dump(folder.path(name), type, &warnings), all) << name_of(type) << name;
      EXPECT_THAT(warnings, testing::IsEmpty()) << name_of(type) << name;
    }
  }
}

// ml_dtypes and en_dtypes save e4m3 and hif8 as <V1, and e5m2 as <f1.
TEST_F(ByteDump, OpaqueBytesFollowTheDtypeThatIsGiven) {
  for (const char* descr : {"<V1", "|u1", "|i1"}) {
    for (const Type type : {Type::e4m3, Type::e5m2, Type::hif8})
      EXPECT_THAT(read("a.npy", two(descr, {0x38, 0xff}), type), ElementsAre(0x38, 0xff));
    EXPECT_THAT(refusal("a.npy", two(descr, {1, 2}), std::nullopt),
                HasSubstr("give 'dtype' e4m3, e5m2 or hif8"));
  }
  EXPECT_THAT(read("a.npy", two("<f1", {0x3c, 0x7c}), std::nullopt), ElementsAre(0x3c, 0x7c));
  const dump::DumpName named{folder.write("x.npy", two("<f1", {1, 2}))};
  const dump::DumpName opaque{folder.write("y.npy", two("<V1", {1, 2}))};
  EXPECT_THAT(error_from([&] { dump::DumpSet({named}, opaque, {}); }), HasSubstr("holds opaque bytes"));
  EXPECT_THAT(refusal("a.npy", two("<f1", {1, 2}), Type::e4m3), HasSubstr("says e5m2"));
  EXPECT_THAT(refusal("a.npy", two("<V1", {1, 2}), Type::i8), HasSubstr("says opaque bytes"));
}

TEST_F(ByteDump, AWiderTypeIsReadIfEveryValueIsExact) {
  EXPECT_THAT(read("a.npy", two("<f2", {0x5f00, 0x7e00}), Type::e4m3), ElementsAre(0x7e, 0x7f));
  EXPECT_THAT(read("a.npy", two("<f2", {0x8000, 0xfe00}), Type::hif8), ElementsAre(0, 0x80));
  EXPECT_THAT(refusal("a.npy", two("<f2", {0, 0x7c00}), Type::e4m3), HasSubstr("element 1, which is inf"));
  EXPECT_THAT(read("a.npy", two("<i8", {0xfffffffe, 0xffffffff, 127, 0}), Type::i8), ElementsAre(0xfe, 127));
  EXPECT_THAT(read("a.npy", two("<f4", {0xc0000000, 0x4b800000}), Type::i32),
              ElementsAre(0xfffffffe, 1U << 24U));
  EXPECT_THAT(read("a.npy", two("|u1", {1, 0}), Type::boolean), ElementsAre(1, 0));
  EXPECT_THAT(refusal("a.npy", two("|u1", {1, 200}), Type::i8), HasSubstr("element 1, which is 200"));
  EXPECT_THAT(refusal("a.npy", two("<f2", {0x7e00, 0}), Type::i8), HasSubstr("element 0, which is nan"));
}

TEST_F(ByteDump, SafetensorsAndLogsNameTheirTypes) {
  const auto tensor = [](const std::string& type) {
    const std::string header = R"({"y":{"dtype":")" + type + R"(","shape":[2],"data_offsets":[0,2]}})";
    return raw_bytes({static_cast<Bits>(header.size()), 0}, 4) + header + "\x01\xfe";
  };
  EXPECT_EQ(dump::DumpSet({{folder.write("a.safetensors", tensor("F8_E4M3"))}}, {}, {}).dtype(), Type::e4m3);
  EXPECT_THAT(read("a.safetensors", tensor("I8"), Type::i8), ElementsAre(1, 0xfe));
  EXPECT_THAT(read("a.safetensors", tensor("BOOL"), Type::boolean), ElementsAre(1, 1));
  EXPECT_THAT(read("a.log", "DumpTensor: desc=1, data_type=int8, dump_size=2\n[3, -2]\n", Type::i8),
              ElementsAre(3, 0xfe));
}

TEST_F(ByteDump, TextHoldsOnlyValuesOfItsType) {
  EXPECT_THAT(read("a.txt", "-128\n1.270e+02\n0xff\n", Type::i8), ElementsAre(0x80, 127, 0xff));
  EXPECT_THAT(read("a.csv", "got\nTrue\nFalse\n1\n", Type::boolean), ElementsAre(1, 0, 1));
  for (const char* cell : {"128", "2.5", "nan", "inf"})
    EXPECT_THAT(refusal("a.txt", std::string("1\n") + cell, Type::i8), HasSubstr("from -128 to 127")) << cell;
  EXPECT_THAT(refusal("a.txt", "1.0\n500.0\n", Type::e4m3), HasSubstr("too large for e4m3"));
  EXPECT_THAT(refusal("a.txt", "1.0\ninf\n", Type::e4m3), HasSubstr("e4m3 has no infinity"));
  EXPECT_THAT(refusal("a.txt", "57\n126\n201\n", Type::e4m3), HasSubstr("values or bit patterns"));
  EXPECT_THAT(read("a.txt", "448\n128\n1\n", Type::e4m3), ElementsAre(0x7e, 0x70, 0x38));
}

TEST_F(ByteDump, TheOutputMayHaveATypeOfItsOwn) {
  const dump::DumpName x{folder.write("x.npy", two("<f2", {0x3c00, 0x4000}))};
  for (const auto& [descr, type] : {std::pair{"|i1", Type::i8}, std::pair{"<f4", Type::fp32}}) {
    const dump::DumpName y{folder.write("y.npy", two(descr, {1, 2}))};
    EXPECT_THAT(error_from([&] { dump::DumpSet({x}, y, {}); }),
                HasSubstr("out_dtype = \"" + std::string(name_of(type))));
    const dump::DumpSet dumps({x, x, x}, y, {}, {}, false, {type});
    EXPECT_EQ(dumps.dtype(), Type::fp16);
    EXPECT_EQ(dumps.out_dtype(), type);
  }
}

}  // namespace
}  // namespace ulplab::test
