// The 8-bit types and the integers, against lists of their values and a search through those.

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "support/files.h"
#include "support/lab.h"
#include "support/operands.h"
#include "support/programs.h"
#include "ulplab/number/value_text.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

constexpr std::array kByteTypes = {Type::e4m3, Type::e5m2, Type::hif8, Type::i8, Type::u8};

// By code: from OCP's definitions, the stored table of HiFloat8, and C++'s own integers.
std::vector<double> byte_values(Type type) {
  std::vector<double> values;
  if (type == Type::hif8) {
    for (const auto& row : csv_rows("data/vectors/hifloat8_values.csv"))
      values.push_back(std::stod(row.at("value")));
    return values;
  }
  const int steps = type == Type::e4m3 ? 8 : 4;
  for (int code = 0; code < 256; ++code) {
    const int field = code % 128 / steps;
    double size = std::ldexp(static_cast<double>(code % steps) / steps + (field > 0 ? 1 : 0),
                             std::max(field, 1) - (type == Type::e4m3 ? 7 : 15));
    if (type == Type::e4m3 ? code % 128 == 127 : field == 31) size = code % steps == 0 ? INFINITY : NAN;
    values.push_back(type == Type::u8   ? code
                     : type == Type::i8 ? static_cast<int8_t>(code)
                     : code < 128       ? size
                                        : -size);
  }
  return values;
}

// A cast to one type, done by looking for the two neighbours of a number.
class ByteCast {
 public:
  explicit ByteCast(Type type) : type_(type) {
    const std::vector<double> values = byte_values(type);
    for (Bits code = 0; code < values.size(); ++code) {
      if (std::isfinite(values[code])) codes_.try_emplace(values[code], code);
    }
    largest_ = codes_.rbegin()->first;
    // The value that would follow the largest.
    const double beyond = type == Type::e4m3 ? 480 : type == Type::e5m2 ? 65536 : 49152;
    if (is_float(type))
      codes_.insert({{beyond, codes_.at(largest_) + 1}, {-beyond, codes_.at(-largest_) + 1}});
  }

  double operator()(double x, bool saturates) const {
    if (std::isnan(x)) return saturates || !is_float(type_) ? 0 : NAN;
    x = std::clamp(x, codes_.begin()->first, codes_.rbegin()->first);
    const auto above = codes_.lower_bound(x);
    const auto below = above->first == x ? above : std::prev(above);
    const double middle = (below->first + above->first) / 2;
    const bool tie_goes_up = type_ == Type::hif8 ? x > 0 : above->second % 2 == 0;
    double value = (x > middle || (x == middle && tie_goes_up) ? above : below)->first;
    if (is_float(type_) && std::abs(value) > largest_)
      value = saturates ? largest_ : type_ == Type::e4m3 ? NAN : INFINITY;
    return is_float(type_) && (value != 0 || type_ != Type::hif8) ? std::copysign(value, x) : value;
  }

 private:
  Type type_;
  std::map<double, Bits> codes_;
  double largest_;
};

bool is_same_value(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

// Every pattern of a narrow type. Of a wide one, the edges and seeded values, many of them near ties.
std::vector<Bits> cast_operands(Type type, size_t count) {
  std::vector<Bits> operands = width_of(type) > 16 ? edge_operands(type) : std::vector<Bits>();
  std::mt19937 random(15);
  while (width_of(type) > 16 && operands.size() < count)
    operands.push_back(random_operand(type, random) + random() % 3 - 1);
  for (Bits x = 0; width_of(type) <= 16 && x >> width_of(type) == 0; ++x) operands.push_back(x);
  return operands;
}

TEST(ByteTypes, HaveTheNamesOfNumPyPyTorchAndAscendC) {
  for (const char* name : {"e4m3", "float8_e4m3fn", "torch.float8_e4m3fn", "fp8_e4m3fn_t", "F8_E4M3"})
    EXPECT_EQ(parse_dtype(name), Type::e4m3) << name;
  EXPECT_EQ(parse_dtype("ml_dtypes.float8_e5m2"), Type::e5m2);
  EXPECT_EQ(parse_dtype("hifloat8_t"), Type::hif8);
  for (const char* name : {"int8", "uint8", "int32", "bool"}) {
    EXPECT_EQ(dtype_name(parse_result_type(name)), name);
    EXPECT_THAT(error_from([&] { parse_dtype(name); }), HasSubstr("only a result may be an integer"));
  }
  // These are other formats, with an infinity or another bias.
  for (const char* name : {"float8_e4m3", "float8_e4m3fnuz", "float8_e5m2fnuz"})
    EXPECT_THAT(error_from([&] { parse_dtype(name); }), HasSubstr("e4m3 (float8_e4m3fn)"));
  EXPECT_THAT(error_from([] { parse_float_type("e4m3"); }), HasSubstr("use fp16, bf16 or fp32"));
}

TEST(ByteTypes, GiveTheValueTheClassAndThePlaceOfEveryCode) {
  for (const Type type : kByteTypes) {
    const Format format = format_of(type);
    const std::vector<double> values = byte_values(type);
    const double least_normal = type == Type::e4m3 ? 0x1p-6 : type == Type::e5m2 ? 0x1p-14 : 0x1p-15;
    std::map<double, Bits> in_order;
    for (Bits code = 0; code < 256; ++code) {
      const double value = values[code];
      ASSERT_TRUE(is_same_value(format.to_double(code), value)) << name_of(type) << code;
      ASSERT_EQ(format.is_nan(code), std::isnan(value));
      ASSERT_EQ(format.is_inf(code), std::isinf(value));
      ASSERT_EQ(format.is_finite(code), std::isfinite(value));
      ASSERT_EQ(format.is_zero(code), value == 0);
      ASSERT_EQ(format.is_subnormal(code), value != 0 && std::abs(value) < least_normal);
      if (std::isnan(value)) continue;
      ASSERT_EQ(parse_value(format, value_text(format, code)), code);
      in_order.try_emplace(value, code);
    }
    int64_t place = -std::distance(in_order.begin(), in_order.find(0));
    for (auto entry = in_order.begin(); entry != in_order.end(); ++entry, ++place) {
      ASSERT_EQ(format.ordinal(entry->second), place);
      ASSERT_EQ(format.from_ordinal(place), entry->second);
      if (entry->first < 0 || entry->first >= format.largest()) continue;
      ASSERT_EQ(format.ulp_at(entry->first), std::next(entry)->first - entry->first)
          << name_of(type) << entry->first;
    }
  }
}

TEST(ByteTypes, OverflowWhereTheirDefinitionsSay) {
  EXPECT_FALSE(overflows(kE4m3, 464));
  EXPECT_TRUE(overflows(kE4m3, 464.001));
  EXPECT_EQ(round_to(kE4m3, -INFINITY), 0xfe);
  EXPECT_EQ(round_to(kE5m2, 61439), 0x7b);
  EXPECT_EQ(round_to(kE5m2, 61440), 0x7c);
  EXPECT_EQ(round_to(kHif8, 40959), 0x6e);
  EXPECT_EQ(round_to(kHif8, 40960), 0x6f);
  EXPECT_EQ(round_to(kHif8, -1e9, Rounding::ceil), 0xee);
  const Format int32 = format_of(Type::i32);
  EXPECT_EQ(value_text(int32, round_to(int32, -1e30)), "-2147483648");
  EXPECT_FALSE(overflows(int32, -2147483648.5));
  EXPECT_TRUE(overflows(int32, 2147483647.5));
  EXPECT_TRUE(overflows(format_of(Type::u8), -0.75));
  EXPECT_EQ(round_to(format_of(Type::boolean), -1e-300), 1);
  EXPECT_EQ(round_to(format_of(Type::boolean), -0.0), 0);
}

TEST(ByteCasts, GiveTheNearestValueOnEvery16BitInputAndOnSeededFp32) {
  for (const Type to : kByteTypes) {
    const ByteCast nearest(to);
    const std::vector<double> values = byte_values(to);
    for (const Type from : float_types()) {
      const std::vector<Bits> x = cast_operands(from, 1U << 16U);
      for (const bool saturates : {false, true}) {
        ir::Semantics s{{ir::Op::cast, to, from, 0, nearest_mode(format_of(to))}};
        s.saturate = saturates;
        const std::vector<Bits> got = run_instruction(s, x, x, 0);
        for (size_t i = 0; i < x.size(); ++i) {
          if (!is_same_value(values.at(got[i]), nearest(format_of(from).to_double(x[i]), saturates)))
            FAIL() << name_of(from) << " " << std::hex << x[i] << " to " << name_of(to) << " gives "
                   << got[i];
        }
      }
    }
  }
}

TEST(ByteCasts, HaveTheScalarBitsOnEveryVectorWidthInEveryMode) {
  const auto expect_scalar_bits = [](Type from, Type to, Rounding mode, int switches) {
    std::vector<Bits> x = cast_operands(from, 1500);
    std::mt19937 random(16);
    if (width_of(from) == 16) x = operand_pairs(from, 1500, random)[0];
    // A run of one value takes a path of its own.
    x.insert(x.end(), 1024, x[x.size() / 2]);
    ir::Semantics s{{ir::Op::cast, to, from, 0, mode}};
    s.flush = switches % 2 == 1;
    s.saturate = switches % 4 >= 2;
    const std::vector<Bits> expected = mapped(x, [&](Bits a) { return apply(s, a); });
    on_every_simd_target([&] {
      ASSERT_EQ(run_instruction(s, x, x, 0), expected)
          << name_of(from) << " to " << name_of(to) << " " << name_of(mode) << " " << switches;
    });
  };
  int switches = 0;
  for (const Type byte : kByteTypes) {
    for (const Type wide : number_types()) {
      for (const Rounding mode : kRoundings) {
        expect_scalar_bits(wide, byte, mode, switches);
        expect_scalar_bits(byte, wide, mode, switches++);
      }
      ++switches;
    }
  }
}

}  // namespace
}  // namespace ulplab::test
