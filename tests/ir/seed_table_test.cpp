#include "ulplab/ir/seed_table.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "support/files.h"
#include "support/lab.h"
#include "ulplab/number/value_text.h"

namespace ulplab::test {
namespace {

struct Estimator {
  const char* column;
  ir::Op op;
  ir::TableShape shape;
};

constexpr std::array<Estimator, 4> kEstimators = {{{"frecpe", ir::Op::rec, {8, 8}},
                                                   {"frsqrte", ir::Op::rsq, {7, 8}},
                                                   {"vfrec7", ir::Op::rec, {7, 7}},
                                                   {"vfrsqrt7", ir::Op::rsq, {6, 7}}}};

// By the scalar definition, and by a kernel on every vector width.
void expect_estimates(const Estimator& spec, Type dtype, const std::vector<Bits>& inputs,
                      std::vector<Bits> expected) {
  SCOPED_TRACE(spec.column);
  const Format format = format_of(dtype);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (format.is_nan(expected[i])) expected[i] = format.quiet_nan();
    ASSERT_EQ(estimate(spec.op, spec.shape, format, inputs[i]), expected[i]) << bits_text(dtype, inputs[i]);
  }
  const meter::Candidate candidate = candidate_of(std::string(spec.op == ir::Op::rec ? "recip" : "rsqrt") +
                                                      ":guard=off,steps=0,seed=" + name_of(spec.shape) +
                                                      ",compute=" + std::string(name_of(dtype)),
                                                  dtype);
  on_every_simd_target([&] {
    std::vector<Bits> got(inputs.size());
    candidate.runners()()({inputs}, got);
    EXPECT_TRUE(got == expected);
  });
}

TEST(SeedTable, GivesArmsAndRiscVsEstimateOfEveryFp16) {
  std::vector<Bits> inputs(65536);
  std::iota(inputs.begin(), inputs.end(), 0);
  for (size_t spec = 0; spec < kEstimators.size(); ++spec) {
    const std::string bytes =
        contents_of(source_path(spec < 2 ? "data/vectors/arm_fp16.bin" : "data/vectors/riscv_fp16.bin"));
    ASSERT_EQ(bytes.size(), 4 * inputs.size());
    std::vector<Bits> expected;
    for (size_t at = spec % 2 * 2; at < bytes.size(); at += 4) {
      expected.push_back(static_cast<uint8_t>(bytes[at]) + 256 * static_cast<uint8_t>(bytes[at + 1]));
    }
    expect_estimates(kEstimators[spec], Type::fp16, inputs, expected);
  }
}

TEST(SeedTable, GivesTheirFp32Estimates) {
  const auto rows = csv_rows("data/vectors/estimates_fp32.csv");
  ASSERT_EQ(rows.size(), 1024);
  for (const Estimator& spec : kEstimators) {
    std::vector<Bits> inputs;
    std::vector<Bits> expected;
    for (const auto& row : rows) {
      inputs.push_back(std::stoul(row.at("input"), nullptr, 16));
      expected.push_back(std::stoul(row.at(spec.column), nullptr, 16));
    }
    expect_estimates(spec, Type::fp32, inputs, expected);
  }
}

TEST(SeedTable, HasThePublishedWorstErrors) {
  EXPECT_NEAR(estimate_error(ir::Op::rec, {8, 8}), 2.853e-3, 1e-6);
  EXPECT_NEAR(estimate_error(ir::Op::rsq, {7, 8}), 3.277e-3, 1e-6);
  EXPECT_NEAR(std::log2(estimate_error(ir::Op::rec, {7, 7})), -7.48, 0.01);
  EXPECT_NEAR(std::log2(estimate_error(ir::Op::rsq, {6, 7})), -7.31, 0.01);
}

}  // namespace
}  // namespace ulplab::test
