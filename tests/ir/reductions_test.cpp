#include "ulplab/ir/reductions.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "support/files.h"
#include "ulplab/ir/builder.h"
#include "ulplab/lower/lower.h"
#include "ulplab/number/big_float.h"

namespace ulplab::test {
namespace {

// The step that a target makes of a reduction.
lower::Step reduction_on(const std::string& target, ir::Op op, Type type, int64_t row,
                         ir::SumOrder order = ir::SumOrder::target) {
  ir::Program program;
  const ir::Value x = input(program, type);
  program.result = (op == ir::Op::dot ? dot(x, input(program, type)) : reduce(op, x, order)).index;
  return lower::lower(program, target::load_target(target, source_path("examples/targets")), {.row = row},
                      nullptr)
      .steps.back();
}

std::vector<Bits> patterns_in(Format format, const std::vector<double>& values) {
  return mapped(values, [&](double value) { return round_to(format, value); });
}

TEST(Reductions, AddInTheOrderThatIsAsked) {
  const auto sum = [](const std::string& target, ir::SumOrder order, const std::vector<double>& row) {
    return kFp16.to_double(reduce_row(
        reduction_on(target, ir::Op::row_sum, Type::fp16, std::ssize(row), order), patterns_in(kFp16, row)));
  };
  // Above 2048, fp16 holds only even numbers, and 2049 is a tie that rounds down.
  const std::vector<double> ones(4096, 1);
  EXPECT_EQ(sum("ascend-910b", ir::SumOrder::serial, ones), 2048);
  EXPECT_EQ(sum("ascend-910b", ir::SumOrder::tree, ones), 4096);
  EXPECT_EQ(sum("ascend-910b", ir::SumOrder::tree, {2048, 1, 1, 1, 1}), 2052);  // (2048 + 2) + 1, a tie
  // The 910B adds its repeats of 128 in order, and the 310B as a tree.
  std::vector<double> repeats(512, 0);
  repeats[0] = 2048;
  repeats[256] = repeats[384] = 1;
  EXPECT_EQ(sum("ascend-910b", ir::SumOrder::target, repeats), 2048);
  EXPECT_EQ(sum("ascend-310b", ir::SumOrder::target, repeats), 2050);
}

TEST(Reductions, WelfordKeepsAVarianceBesideALargeMean) {
  const std::vector<Bits> row = patterns_in(kFp32, {10001, 10002, 10003, 10004, 10005, 10006, 10007, 10008});
  for (const ir::SumOrder order : {ir::SumOrder::serial, ir::SumOrder::tree})
    EXPECT_NEAR(kFp32.to_double(
                    reduce_row(reduction_on("ascend-910b", ir::Op::row_variance, Type::fp32, 8, order), row)),
                63.0 / 12, 1e-6);
}

TEST(MatrixUnit, OfAscendRoundsOnceForEachExactBlockOf16) {
  std::mt19937 random(15);
  const lower::Step step = reduction_on("ascend-910b", ir::Op::dot, Type::bf16, 40);
  EXPECT_TRUE(step.assumed);
  for (int round = 0; round < 2000; ++round) {
    std::array<std::vector<Bits>, 2> rows;
    const int spread = 1 + round % 100;
    for (std::vector<Bits>& row : rows) {
      while (row.size() < 40)
        row.push_back((random() & 0x807fU) | (127 - spread / 2 + random() % spread) << 7U);
    }
    BigFloat sum(0, 1000);
    for (size_t i = 0; i < 40; ++i) {
      mpfr_add_d(sum.get(), sum.get(), kBf16.to_double(rows[0][i]) * kBf16.to_double(rows[1][i]), MPFR_RNDN);
      if (i % 16 == 15) mpfr_set_flt(sum.get(), mpfr_get_flt(sum.get(), MPFR_RNDN), MPFR_RNDN);
    }
    ASSERT_EQ(reduce_row(step, rows[0], rows[1]), std::bit_cast<Bits>(mpfr_get_flt(sum.get(), MPFR_RNDN)))
        << round;
  }
}

TEST(MatrixUnit, ThatAlignsDropsSmallProducts) {
  // Beside 1, the V100 keeps multiples of 2^-23, and the A100 of 2^-24. Each small product here is 2^-24.
  const std::vector<Bits> row = patterns_in(kFp16, {1, 0x1p-12, 0x1p-12, 0});
  EXPECT_EQ(reduce_row(reduction_on("v100.toml", ir::Op::dot, Type::fp16, 4), row, row), 0x3f800000);
  EXPECT_EQ(reduce_row(reduction_on("a100.toml", ir::Op::dot, Type::fp16, 4), row, row), 0x3f800001);
}

TEST(MatrixUnit, OfEachExampleTargetGivesWhatItsGpuGave) {
  const std::filesystem::path folder = source_path("../shared/third-party/tensor-cores");
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  for (const char* name : {"v100_fp16_k4", "a100_fp16_k8", "a100_bf16_k8", "h100_fp16_k16", "ada_e4m3_k32"}) {
    const Words parts = split(name, "_");
    const Type type = parse_dtype(parts[1]);
    const size_t length = std::stoul(parts[2].substr(1));
    const lower::Step step =
        reduction_on(parts[0] + ".toml", ir::Op::dot, type, static_cast<int64_t>(length));
    const std::string bytes = contents_of(folder / (std::string(name) + ".bin"));
    std::vector<Bits> words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    ASSERT_EQ(words.size(), 500 * (2 * length + 2));
    for (std::span<const Bits> row = words; !row.empty(); row = row.subspan(2 * length + 2)) {
      const std::vector<Bits> narrow = mapped(
          row.first(2 * length), [&](Bits x) { return round_to(format_of(type), kFp32.to_double(x)); });
      ASSERT_EQ(
          matrix_dot(step, std::span(narrow).first(length), std::span(narrow).last(length), row[2 * length]),
          row[2 * length + 1])
          << name;
    }
  }
}

}  // namespace
}  // namespace ulplab::test
