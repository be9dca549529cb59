#include <gmock/gmock.h>

#include "support/dumps.h"
#include "support/files.h"
#include "support/lab.h"
#include "ulplab/dump/dump_file.h"
#include "ulplab/dump/dump_writer.h"
#include "ulplab/dump/npy_header.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

const Patterns kSix = {0x3c00, 0x4000, 0x4200, 0xc400, 0x0001, 0x7e01};

Patterns read_bytes(std::string_view name, std::string_view bytes, std::optional<Type> dtype = std::nullopt) {
  const Folder folder;
  return read_dump(folder.write(name, bytes), dtype);
}

std::string array_refusal(std::string_view name, std::string_view bytes,
                          std::optional<Type> dtype = std::nullopt) {
  return error_from([&] { read_bytes(name, bytes, dtype); });
}

TEST(RawDump, IsLittleEndianAndNeedsItsDtype) {
  EXPECT_EQ(read_bytes("a.bin", raw_bytes(kSix), Type::fp16), kSix);
  EXPECT_EQ(read_bytes("a.dat", raw_bytes(kSix), Type::fp32), (Patterns{0x40003c00, 0xc4004200, 0x7e010001}));
  EXPECT_THAT(array_refusal("a.bin", raw_bytes(kSix)),
              HasSubstr("give 'dtype' fp16, bf16, fp32, e4m3, e5m2 or hif8"));
}

TEST(RawDump, RefusesWhatIsNotRawValues) {
  EXPECT_THAT(array_refusal("a.bin", "\1\2\3", Type::fp16), HasSubstr("truncated"));
  EXPECT_THAT(array_refusal("a.bin", "", Type::fp16), HasSubstr("empty"));
  EXPECT_THAT(array_refusal("a.bin", "1.000000e+00\n2.000000e+00\n3.000000e+00\n\n", Type::fp16),
              HasSubstr("holds text"));
  for (const char* start : {"PK\3\4", "\x1f\x8b\x08.", "\x89HDF", "\x80\x04\x95.", "GGUF"})
    EXPECT_THAT(array_refusal("a.bin", start + raw_bytes(kSix), Type::fp16),
                testing::ContainsRegex("which cannot be read|cannot unpack"));
  EXPECT_THAT(array_refusal("a.out", raw_bytes(kSix), Type::fp16), HasSubstr("name it .bin"));
  EXPECT_THAT(array_refusal("a.safetensors", raw_bytes(kSix), Type::fp16), HasSubstr("name it .bin"));
  EXPECT_THAT(array_refusal("a.txt", raw_bytes(kSix), Type::fp16), HasSubstr("name it .bin"));
  EXPECT_THAT(error_from([] { read_dump(Folder().path(), Type::fp16); }), HasSubstr("cannot read"));
}

TEST(NpyDump, IsReadInEveryVersionAndByteOrder) {
  for (const int version : {1, 2, 3}) {
    EXPECT_EQ(read_bytes("a.npy", npy_bytes("<f2", "(2, 3)", raw_bytes(kSix), false, version)), kSix);
    EXPECT_EQ(read_bytes("a.npy", npy_bytes(">f2", "(6,)", raw_bytes(kSix, 2, true), false, version)), kSix);
    EXPECT_EQ(read_bytes("a.npy", npy_bytes(">f4", "(6L,)", raw_bytes(kSix, 4, true), false, version)), kSix);
  }
  EXPECT_EQ(read_bytes("scalar.npy", npy_bytes("<f2", "()", raw_bytes({7}))), Patterns{7});
  EXPECT_EQ(read_bytes("misnamed.bin", npy_bytes("<f2", "(6,)", raw_bytes(kSix))), kSix);
}

TEST(NpyDump, TakesBf16AsOpaqueBytesOrIntegers) {
  for (const char* descr : {"<V2", "|V2", "<u2", "<i2"})
    EXPECT_EQ(read_bytes("a.npy", npy_bytes(descr, "(6,)", raw_bytes(kSix)), Type::bf16), kSix) << descr;
  const Folder folder;
  EXPECT_EQ(dump::DumpFile({folder.write("a.npy", npy_bytes("|V2", "(6,)", raw_bytes(kSix)))}).type()->dtype,
            Type::bf16);
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<u2", "(6,)", raw_bytes(kSix))),
              HasSubstr("give 'dtype' fp16 or bf16"));
}

TEST(NpyDump, RefusesADtypeThatContradictsItsHeader) {
  const std::string data = raw_bytes(kSix);
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<f2", "(6,)", data), Type::bf16), HasSubstr("says fp16"));
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<f4", "(3,)", data), Type::fp16), HasSubstr("says fp32"));
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<u2", "(6,)", data), Type::fp32),
              HasSubstr("16-bit integers"));
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<f8", "(1,)", "12345678"), Type::fp32), HasSubstr("float64"));
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("|O", "(1,)", "pickled")), HasSubstr("'|O'"));
}

TEST(NpyDump, RefusesEveryTruncationAndWhatFollowsTheArray) {
  const std::string whole = npy_bytes("<f2", "(2, 3)", raw_bytes(kSix));
  for (size_t length = 1; length < whole.size(); ++length)
    EXPECT_THAT(array_refusal("a.npy", whole.substr(0, length)), HasSubstr("truncated")) << length;
  EXPECT_THAT(array_refusal("a.npy", whole + whole), HasSubstr("goes on after the 6 elements"));
}

TEST(NpyDump, RefusesADamagedHeader) {
  EXPECT_THAT(array_refusal("a.npy", raw_bytes(kSix)), HasSubstr("not a .npy file"));
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<f2", "(0,)", "", false, 4)), HasSubstr("version 4.0"));
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<f2", "(-1,)", "")), HasSubstr("expected a length"));
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<f2", "(4294967296, 4294967296)", "")), HasSubstr("2^56"));
  EXPECT_THAT(array_refusal("a.npy", npy_bytes("<f2", "(3, 0, 2)", "", true)), HasSubstr("empty"));
  EXPECT_THAT(array_refusal("a.npy", "\x93NUMPY" + raw_bytes({2, 0xffff, 0xffff})), HasSubstr("limit"));
  EXPECT_THAT(array_refusal("a.npy", "\x93NUMPY" + raw_bytes({1, 2}) + "{}"), HasSubstr("no 'descr'"));
}

TEST(NpyDump, GivesFortranOrderInCOrderWhateverTheSlab) {
  Patterns in_file;
  for (Bits k = 0; k < 7; ++k) {
    for (Bits j = 0; j < 5; ++j) {
      for (Bits i = 0; i < 3; ++i) in_file.push_back((i * 5 + j) * 7 + k);
    }
  }
  Patterns expected = every_16_bit_pattern();
  expected.resize(in_file.size());
  const Folder folder;
  for (const size_t width : {2, 4}) {
    const std::string path = folder.write(
        "a.npy", npy_bytes(width == 2 ? "<f2" : "<f4", "(3, 1, 5, 7)", raw_bytes(in_file, width), true));
    for (const size_t slab : {1, 4, 7, 20, 35, 80, 1000}) {
      dump::InputFile file(path);
      const dump::ArrayLayout layout = read_npy_header(file);
      Patterns read(200);
      read.resize(read_array(std::move(file), layout, width == 2 ? Type::fp16 : Type::fp32, slab * width)
                      ->read(read));
      EXPECT_EQ(read, expected) << slab;
    }
  }
}

TEST(DumpWriter, LaysOutANpyFileAsNumPyDoes) {
  const Folder folder;
  dump::DumpWriter flat(folder.path("a.npy"), Type::bf16);
  flat.write(kSix);
  flat.commit();
  EXPECT_EQ(contents_of(folder.path("a.npy")), npy_bytes("<V2", "(6,)", raw_bytes(kSix)));
  dump::DumpWriter shaped(folder.path("b.npy"), Type::fp32, dump::ArrayShape{2, 3});
  shaped.write(kSix);
  shaped.commit();
  EXPECT_EQ(contents_of(folder.path("b.npy")), npy_bytes("<f4", "(2, 3)", raw_bytes(kSix, 4)));
}

TEST(DumpWriter, KeepsEveryBitInEveryFormat) {
  const Folder folder;
  for (const Type dtype : {Type::fp16, Type::bf16, Type::fp32}) {
    Patterns patterns = every_16_bit_pattern();
    for (Bits& pattern : patterns) pattern *= dtype == Type::fp32 ? 0x10001 : 1;
    for (const char* name : {"a.bin", "a.npy", "a.txt"}) {
      dump::DumpWriter writer(folder.path(name), dtype);
      writer.write(patterns);
      writer.commit();
      std::vector<std::string> warnings;
      EXPECT_EQ(read_dump(folder.path(name), dtype, &warnings), patterns) << name;
      EXPECT_THAT(warnings, testing::IsEmpty());
    }
  }
}

}  // namespace
}  // namespace ulplab::test
