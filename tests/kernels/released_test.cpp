#include <gtest/gtest.h>

#include "kernels/recipe_helpers.h"
#include "support/files.h"
#include "ulplab/base/text.h"

namespace ulplab::test {
namespace {

// The file holds what ulplab printed before it had the lean methods, with spaces for the commas of a kernel
// string. Never regenerate it.
TEST(ReleasedStrings, KeepTheirBitsTheirCyclesAndTheirPrintedForm) {
  const auto rows = csv_rows("tests/kernels/released_variants.csv");
  ASSERT_GT(rows.size(), 100);
  for (const auto& row : rows) {
    SCOPED_TRACE(row.at("given"));
    const meter::Candidate candidate =
        candidate_of(join(split(row.at("given"), " "), ","), parse_dtype(row.at("dtype")), row.at("target"));
    EXPECT_EQ(join(split(candidate.kernel.name(), ","), " "), row.at("printed"));
    EXPECT_EQ(std::to_string(candidate.cost()->cycles), row.at("cycles"));
    EXPECT_EQ(fmt::format("{:016x}", measure(candidate, {.sample = 2000, .digest = true}).digest),
              row.at("digest"));
  }
}

}  // namespace
}  // namespace ulplab::test
