#include "ulplab/score/verdict.h"

#include "support/lab.h"

namespace ulplab::test {
namespace {

constexpr double kNoUlp = -1;
constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct WorkedVerdict {
  Type type;
  double f;
  Bits got;
  Bits want;
  int64_t distance;
  double ulp;
  score::Fault fault = score::Fault::none;
};

// Worked out from the definitions. In e4m3 0x7e is 448 and 0x7d is 416. In hif8 0x08 is 1 and 0x09 is 1.125.
TEST(Verdict, FollowsTheDefinitionInEachResultType) {
  const exact::Expression identity = exact::parse_expression("x");
  for (const WorkedVerdict& row : std::initializer_list<WorkedVerdict>{
           {Type::e4m3, 464, 0x7e, 0x7e, 0, 0.5},
           {Type::e4m3, 465, 0x7e, 0x7e, 0, kNoUlp},
           {Type::e4m3, -kInf, 0xfe, 0xfe, 0, kNoUlp},
           {Type::e4m3, 1000, 0x7d, 0x7e, 1, 1},
           {Type::e4m3, 1000, 0x7f, 0x7e, 0, kNoUlp, score::Fault::nan},
           {Type::e4m3, -0.0, 0x00, 0x80, 0, kNoUlp, score::Fault::zero_sign},
           {Type::e5m2, 61440, 0x7b, 0x7c, 0, kNoUlp, score::Fault::inf},
           {Type::hif8, 1.0625, 0x08, 0x09, 1, 0.5},
           {Type::hif8, -1e-30, 0x00, 0x00, 0, 1e-30 * 0x1p22},
           {Type::hif8, kNan, 0x80, 0x80, 0, kNoUlp},
           {Type::i8, 2.5, 3, 2, 1, 0.5},
           {Type::i8, -128.5, 0x80, 0x80, 0, 0.5},
           {Type::i8, 127.5, 127, 127, 0, kNoUlp},
           {Type::i8, 200, 200, 127, 183, 183},
           {Type::i8, 5, 0, 5, 5, 5},
           {Type::u8, -0.25, 0, 0, 0, 0.25},
           {Type::u8, -3, 0, 0, 0, kNoUlp},
           {Type::i32, 0x1p31, 0x80000000, 0x7fffffff, 0xffffffff, 0xffffffff},
           {Type::boolean, -1e-30, 1, 1, 0, 0},
           {Type::boolean, 7, 0, 1, 1, 1},
           {Type::boolean, -0.0, 0, 0, 0, 0},
       }) {
    SCOPED_TRACE(testing::Message() << name_of(row.type) << " " << row.f);
    const Format format = format_of(row.type);
    for (const score::Verdict& verdict :
         {score::judge_within(format, exact::Interval<double>::point(row.f), row.got).value(),
          score::judge_exactly(identity, format, {row.f}, row.got)}) {
      EXPECT_EQ(verdict.want, row.want);
      EXPECT_EQ(verdict.distance, row.distance);
      EXPECT_EQ(verdict.error[score::kUlp], row.ulp);
      EXPECT_EQ(verdict.fault, row.fault);
    }
  }
}

TEST(Verdict, SkipsNanWhereTheResultHasNone) {
  for (const Type type : result_types())
    EXPECT_EQ(score::judge_exactly(exact::parse_expression("log(x)"), format_of(type), {-1}, 0).skipped,
              is_integer(type));
}

TEST(Verdict, BoundsAroundZeroDoNotDecideABool) {
  EXPECT_FALSE(score::want_within(format_of(Type::boolean), {-1e-9, 1e-9}));
  EXPECT_EQ(score::want_within(format_of(Type::boolean), {0, 1e-9}), 1);
  EXPECT_EQ(score::want_within(format_of(Type::i8), {-1e-9, 1e-9}), 0);
}

TEST(Verdict, ARangeHoldsExactlyTheValuesBetweenItsEnds) {
  for (const Type type : {Type::e4m3, Type::e5m2, Type::hif8, Type::i8, Type::u8}) {
    for (const auto& [lo, hi] : {std::pair{-3.3, 20.0}, {0.0, kInf}, {-kInf, 0.7}, {1.0, 1000.0}}) {
      const score::Axis axis = score::parse_range(type, fmt::format("{}:{}", lo, hi));
      for (Bits x = 0; x < 256; ++x) {
        const double value = format_of(type).to_double(x);
        EXPECT_EQ(axis.index_of(x).has_value(), value >= lo && value <= hi) << name_of(type) << " " << value;
      }
    }
  }
  for (const auto& [type, range] :
       {std::pair{Type::e4m3, "500:inf"}, {Type::i8, "200:300"}, {Type::boolean, "0.2:0.8"}})
    EXPECT_ANY_THROW(score::parse_range(type, range)) << range;
}

}  // namespace
}  // namespace ulplab::test
