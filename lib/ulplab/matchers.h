#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <utility>

#include "ulplab/bound.h"
#include "ulplab/vector_kernel.h"

namespace ulplab {
namespace internal {

struct WithinUlp {
  using is_gtest_matcher = void;

  double max_ulp;
  Sweep sweep;

  template <class Subject>
  bool MatchAndExplain(const Subject& subject, std::ostream* explanation) const {
    const BoundVerdict verdict = check_bound(subject, max_ulp, sweep);
    if (explanation != nullptr) *explanation << verdict.explanation;
    return verdict.holds;
  }

  void DescribeTo(std::ostream* out) const {
    *out << "is within " << max_ulp << " ULP";
    if (sweep.atol) *out << " or " << *sweep.atol;
    *out << ", with no fault";
  }
  void DescribeNegationTo(std::ostream* out) const {
    *out << "is more than " << max_ulp << " ULP";
    if (sweep.atol) *out << " and " << *sweep.atol;
    *out << " off, or has a fault";
  }
};

}  // namespace internal

// A failure shows the kernel's text, and not its bytes.
inline void PrintTo(const VectorKernel& kernel, std::ostream* out) { *out << kernel.source(); }

// A GoogleTest matcher for a kernel string, a VectorKernel or a function of one to four floats:
//
//   EXPECT_THAT("my_sinh.ulp", within_ulp(2, {.dtype = "fp16", .range = {"1:10"}}));
//   EXPECT_THAT([](float x) { return 1 / x; }, within_ulp(0.5, {.function = "recip"}));
inline internal::WithinUlp within_ulp(double max_ulp, Sweep sweep = {}) {
  return {max_ulp, std::move(sweep)};
}

}  // namespace ulplab
