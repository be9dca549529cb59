#pragma once

#include <mpfr.h>

#include <limits>
#include <span>
#include <string_view>

#include "ulplab/exact/taylor_model.h"

namespace ulplab {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// What interval arithmetic may assume of a function.
enum class Shape {
  increasing,
  decreasing,
  even,      // of |x|, and increasing in it
  wave,      // its slope is at most 1
  branches,  // increasing between poles that are more than 1 apart
  other,
};

struct Extent {
  double lo = -kInfinity;
  double hi = kInfinity;
};

// A real function of one argument that expressions may call.
struct RealFunction {
  std::string_view name;
  int (*mpfr)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  double (*library)(double) = nullptr;  // null where the screen leaves it to MPFR
  TaylorModel (*model)(const TaylorModel&) = nullptr;
  Shape shape = Shape::other;
  // A point where the value is exact. A monotonic function is strictly on one side of it elsewhere, which
  // settles plateaus such as exp(-1e-30) < 1.
  double anchor_x = 0;
  double anchor_y = 0;
  Extent domain{};
  Extent range{};
};

// A function of two arguments that is monotonic in each while neither changes sign.
struct RealFunction2 {
  std::string_view name;
  int (*mpfr)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  double (*library)(double, double);
};

std::span<const RealFunction> real_functions();
std::span<const RealFunction2> real_functions2();

}  // namespace ulplab
