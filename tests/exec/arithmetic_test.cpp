// The scalar semantics against MPFR, and the vector machine against both.

#include <cfenv>
#include <cmath>

#include "support/lab.h"
#include "support/operands.h"
#include "support/programs.h"
#include "ulplab/ir/ideal.h"
#include "ulplab/target/fields.h"

namespace ulplab::test {
namespace {

using HostModel = std::function<Bits(Bits, Bits, Bits)>;

std::string describe(const ir::Semantics& s, Bits a, Bits b, Bits c) {
  return (testing::Message() << info(s.op).name << " " << name_of(s.operand_type) << ">" << name_of(s.type)
                             << " " << name_of(s.mode) << " flush " << s.flush << " saturate " << s.saturate
                             << " fused " << s.fused << " assumed " << static_cast<int>(s.rounding)
                             << std::hex << " of " << a << " " << b << " " << c)
      .GetString();
}

// The scalar semantics and every vector width must give what `model` does, or with none, agree.
void expect_bits(const ir::Semantics& s, const HostModel& model = {}, size_t count = 1500) {
  std::mt19937 random(8);
  const auto pairs = operand_pairs(s.operand_type, count, random);
  const std::vector<Bits>& a = pairs[0];
  const std::vector<Bits>& b = pairs[1];
  std::vector<Bits> addends = {0};
  if (info(s.op).operands == 3) {
    addends = edge_operands(s.type);
    addends.resize(addends.size() * 2 / 3);
    for (int i = 0; i < 3; ++i) addends.push_back(random_operand(s.type, random));
  }
  for (const Bits c : addends) {
    std::vector<Bits> expected(a.size());
    for (size_t i = 0; i < a.size(); ++i) {
      expected[i] = apply(s, a[i], b[i], c);
      if (model && model(a[i], b[i], c) != expected[i]) FAIL() << "scalar " << describe(s, a[i], b[i], c);
    }
    on_every_simd_target([&] {
      const std::vector<Bits> got = run_instruction(s, a, b, c);
      const size_t i = std::ranges::mismatch(got, expected).in1 - got.begin();
      if (i < got.size())
        FAIL() << "vector " << describe(s, a[i], b[i], c) << std::hex << ": " << got[i] << ", not "
               << expected[i];
    });
  }
}

// Enough bits for any sum of products of floats to be exact.
template <class Function, class... Operands>
Bits with_mpfr(Format format, Function function, Operands... operands) {
  BigFloat exact(0, 640);
  function(exact.get(), BigFloat(format.to_double(operands)).get()..., MPFR_RNDN);
  return round_with_mpfr(format, exact);
}

TEST(Arithmetic, BasicOperationsAreMpfrs) {
  for (const Type type : kDtypes) {
    const Format f = format_of(type);
    for (const auto& entry : {std::pair{ir::Op::add, &mpfr_add}, std::pair{ir::Op::sub, &mpfr_sub},
                              std::pair{ir::Op::mul, &mpfr_mul}, std::pair{ir::Op::div, &mpfr_div}}) {
      expect_bits(
          {{entry.first, type, type}}, [&](Bits a, Bits b, Bits) { return with_mpfr(f, entry.second, a, b); },
          20000);
    }
    for (const auto& entry : {std::pair{ir::Op::sqrt, &mpfr_sqrt}, std::pair{ir::Op::exp, &mpfr_exp},
                              std::pair{ir::Op::ln, &mpfr_log}}) {
      expect_bits({{entry.first, type, type}},
                  [&](Bits a, Bits, Bits) { return with_mpfr(f, entry.second, a); });
    }
  }
}

TEST(Arithmetic, MultiplyAddRoundsOnceOrTwice) {
  for (const Type type : kDtypes) {
    const Format f = format_of(type);
    ir::Semantics s{{ir::Op::mad, type, type}};
    expect_bits(
        s, [&](Bits a, Bits b, Bits c) { return with_mpfr(f, mpfr_add, with_mpfr(f, mpfr_mul, a, b), c); });
    s.fused = true;
    expect_bits(
        s, [&](Bits a, Bits b, Bits c) { return with_mpfr(f, mpfr_fma, a, b, c); }, 2500);
    s.negate_addend = true;
    expect_bits(s, [&](Bits a, Bits b, Bits c) { return with_mpfr(f, mpfr_fms, a, b, c); });
    const Bits two = f.one() + f.min_normal();
    expect_bits({{ir::Op::newton, type, type}},
                [&](Bits a, Bits b, Bits) { return with_mpfr(f, mpfr_fma, a ^ f.sign_bit(), b, two); });
  }
}

TEST(Arithmetic, AFusedTieIsBrokenByTheSmallestAddend) {
  // 1.5 (1 + 3 ulp) is a tie that goes down to even. A wider type would lose the addend that lifts it.
  for (const Type type : kDtypes) {
    const Format f = format_of(type);
    ir::Semantics s{{ir::Op::mad, type, type}};
    s.fused = true;
    const Bits half_more = f.one() + f.min_normal() / 2;
    on_every_simd_target(
        [&] { EXPECT_EQ(run_instruction(s, {half_more}, {f.one() + 3}, 1)[0], half_more + 5); });
  }
}

Bits cast_with_mpfr(Type from, Type to, Rounding mode, Bits a) {
  const double value = from == Type::i16   ? static_cast<int16_t>(a)
                       : from == Type::i32 ? static_cast<int32_t>(a)
                                           : format_of(from).to_double(a);
  if (is_float(to) && to != from) return round_with_mpfr(format_of(to), BigFloat(value), mode);
  constexpr std::array kModes = {MPFR_RNDN, MPFR_RNDNA, MPFR_RNDD, MPFR_RNDU, MPFR_RNDZ, MPFR_RNDZ};
  BigFloat whole;
  mpfr_rint(whole.get(), BigFloat(value).get(), kModes[static_cast<size_t>(mode)]);
  if (mode == Rounding::odd && whole != value && std::fmod(whole.to_double(), 2) == 0)
    whole = BigFloat(whole.to_double() + std::copysign(1, value));
  if (to == from) return round_with_mpfr(format_of(to), whole);
  const int64_t limit = int64_t{1} << (width_of(to) - 1);
  return static_cast<Bits>(std::clamp<int64_t>(mpfr_get_si(whole.get(), MPFR_RNDN), -limit, limit - 1) &
                           (2 * limit - 1));
}

TEST(Arithmetic, EveryCastInEveryModeIsMpfrs) {
  for (const Type from : number_types()) {
    for (const Type to : number_types()) {
      for (const Rounding mode : kRoundings) {
        if (from == to && is_integer(to)) continue;
        expect_bits(
            {{from == to ? ir::Op::integral : ir::Op::cast, to, from, 0, mode}},
            [&](Bits a, Bits, Bits) { return cast_with_mpfr(from, to, mode, a); }, 3000);
      }
    }
  }
}

TEST(Arithmetic, TheVectorPathAgreesInEveryModeOfTheUnit) {
  for (const Type type : number_types()) {
    for (const ir::OpInfo& row : ir::operations()) {
      if (!takes(row, type)) continue;
      const ir::Op op = row.op;
      for (int switches = 0; switches < 4; ++switches) {
        ir::Semantics s{{op,
                         is_comparison(op) ? Type::mask : type,
                         type,
                         5,
                         Rounding::rint,
                         {7 + switches * 3, 8 + switches * 5}}};
        s.flush = is_arithmetic(op) && (switches & 1) != 0;
        s.saturate = is_arithmetic(op) && (switches & 2) != 0;
        s.fused = switches == 1 || switches == 2;
        s.negate_product = is_float(type) && switches > 1;
        s.nan_is_unequal = s.integral_keeps_negative_zero = switches < 2;
        expect_bits(s);
        if (!target::has_field(row.instruction, "assumed")) continue;
        for (const ir::AssumedRounding rounding :
             {ir::AssumedRounding::toward_zero, ir::AssumedRounding::away_from_zero}) {
          s.rounding = rounding;
          expect_bits(s);
        }
      }
    }
  }
}

TEST(Arithmetic, AnOperationWithNoSimdFormRunsByItsScalarMeaning) {
  expect_bits({{ir::Op::mad, Type::i32, Type::i32}}, [](Bits a, Bits b, Bits c) { return a * b + c; });
}

TEST(Arithmetic, EachExactMeaningRoundsToTheScalarMeaning) {
  std::mt19937 random(10);
  for (const ir::OpInfo& row : ir::operations()) {
    for (const Type type : number_types()) {
      if (!takes(row, type)) continue;
      ir::Semantics s{{row.op, is_comparison(row.op) ? Type::mask : type, type, 5, Rounding::rint, {7, 7}}};
      s.fused = true;
      const auto [a, b] = operand_pairs(type, 1000, random);
      for (size_t i = 0; i < a.size(); ++i) {
        const Bits c = random_operand(type, random);
        ASSERT_EQ(
            apply_exactly(s, ir::Ideal::of(type, a[i]), ir::Ideal::of(type, b[i]), ir::Ideal::of(type, c))
                .bits,
            apply(s, a[i], b[i], c))
            << describe(s, a[i], b[i], c);
      }
    }
  }
}

TEST(Arithmetic, DoesWhatTheReferenceDocuments) {
  ir::Semantics add{{ir::Op::add, Type::fp16, Type::fp16}};
  add.saturate = true;
  EXPECT_EQ(apply(add, 0xfbff, 0xfbff), 0xfbff);
  EXPECT_EQ(apply(add, 0x7c00, 0xfc00), 0);
  add.type = add.operand_type = Type::fp32;
  EXPECT_EQ(apply(add, 0x7f7fffff, 0x7f7fffff), 0x7f800000);
  add.type = add.operand_type = Type::i16;
  EXPECT_EQ(apply(add, 0x7fff, 1), 0x7fff);
  EXPECT_EQ(ir::apply({{ir::Op::max, Type::fp16, Type::fp16}}, 0xfd01, 0x3c00), 0x7e00);
  EXPECT_EQ(ir::apply({{ir::Op::abs, Type::fp16, Type::fp16}}, 0xfd01), 0x7d01);
  ir::Semantics ascend{{ir::Op::ne, Type::mask, Type::fp16}};
  ascend.nan_is_unequal = ascend.integral_keeps_negative_zero = false;
  EXPECT_EQ(apply(ascend, 0x7e00, 0x3c00), 0);
  ascend.op = ir::Op::integral;
  ascend.type = Type::fp16;
  EXPECT_EQ(apply(ascend, 0x8000), 0);
}

TEST(Arithmetic, FlushingTakesOperandsResultsAndAnUnfusedProduct) {
  ir::Semantics s{{ir::Op::mul, Type::fp16, Type::fp16}};
  s.flush = true;
  EXPECT_EQ(apply(s, 0x8001, 0x7800), 0x8000);
  EXPECT_EQ(apply(s, 0x8400, 0x3800), 0x8000);
  s.op = ir::Op::mad;
  EXPECT_EQ(apply(s, 0x0400, 0x3800, 0x0400), 0x0400);
  s.fused = true;
  EXPECT_EQ(apply(s, 0x0400, 0x3800, 0x0400), 0x0600);
}

TEST(Arithmetic, AtItsBoundsAnInstructionMovesOnlyWhatIsInexactAndInRange) {
  ir::Semantics s{{ir::Op::div, Type::fp16, Type::fp16}};
  const auto both_ways = [&](Bits a, Bits b) {
    s.rounding = ir::AssumedRounding::toward_zero;
    const Bits inward = apply(s, a, b);
    s.rounding = ir::AssumedRounding::away_from_zero;
    return std::pair{inward, apply(s, a, b)};
  };
  using Pair = std::pair<Bits, Bits>;
  EXPECT_EQ(both_ways(0xbc00, 0x4200), Pair(0xb555, 0xb556));  // -1/3
  EXPECT_EQ(both_ways(0x3c00, 0x4000), Pair(0x3800, 0x3800));
  EXPECT_EQ(both_ways(0x0001, 0x4200), Pair(0, 0));
  EXPECT_EQ(both_ways(0x0002, 0x4200), Pair(1, 1));
  EXPECT_EQ(both_ways(0x7bff, 0x3555), Pair(0x7c00, 0x7c00));
  s.slack = 2;
  EXPECT_EQ(both_ways(0x3c00, 0x4200), Pair(0x3553, 0x3558));
}

TEST(Arithmetic, ALookupOutsideItsTableIsNan) {
  ir::Semantics s{{ir::Op::lookup, Type::fp16, Type::i32}};
  s.entries = {0x3c00, 0x4000, 0x4200};
  expect_bits(s,
              [&](Bits i, Bits, Bits) { return i < 3 ? 0x3c00 + 0x400 * i - (i == 2 ? 0x200 : 0) : 0x7e00; });
}

TEST(Arithmetic, TheHostsRoundingModeDoesNotLeakIn) {
  std::fesetround(FE_UPWARD);
  const Bits sum = run_instruction({{ir::Op::add, Type::fp32, Type::fp32}}, {0x3f800000}, {0x30000000}, 0)[0];
  const int afterwards = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum, 0x3f800000);
  EXPECT_EQ(afterwards, FE_UPWARD);
}

}  // namespace
}  // namespace ulplab::test
