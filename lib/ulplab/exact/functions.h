#pragma once

#include <mpfr.h>

#include <limits>
#include <span>
#include <string_view>

#include "ulplab/exact/interval.h"
#include "ulplab/exact/taylor_model.h"

namespace ulplab::exact {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// What interval arithmetic may assume of a function.
enum class Shape {
  increasing,
  decreasing,
  even,      // depends only on |x|, and increases with it
  wave,      // its slope is at most 1
  branches,  // increasing between poles that are more than 1 apart
  stairs,    // rounds to an integer: increasing, and constant between multiples of 1/2
  other,
};

struct Extent {
  double lo = -kInfinity;
  double hi = kInfinity;
};

// How a function of a Taylor model is found: from a formula for it, or by integrating one for its derivative.
struct Series {
  TaylorModel (*in_doubles)(const TaylorModel&) = nullptr;
  WideModel (*wide)(const WideModel&) = nullptr;
  bool is_slope = false;
};

struct Special;

// A real function of one argument that expressions may call.
struct RealFunction {
  std::string_view name;
  int (*mpfr)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  double (*in_doubles)(double) = nullptr;  // within double_error(); null for a special function
  Series series{};
  Shape shape = Shape::other;
  // A point where the value is exact. Elsewhere a monotonic function is strictly above or below anchor_y,
  // which decides the rounding on plateaus: exp(-1e-30) < 1.
  double anchor_x = 0;
  double anchor_y = 0;
  Extent domain{};
  Extent range{};
  // Whether its argument is in units of pi. Its shape then holds for 4x in place of x.
  bool half_turns = false;
  // in_doubles() of many inputs at once, for a function that turns too quickly for a Taylor model.
  void (*of_each)(std::span<const double> x, double* y) = nullptr;
  const Special* special = nullptr;

  template <class T>
  Model<T> model(const Model<T>& u) const;
};

// A function of two arguments that is monotonic in each while neither changes sign.
struct RealFunction2 {
  std::string_view name;
  int (*mpfr)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  double (*in_doubles)(double, double);
};

std::span<const RealFunction> real_functions();
std::span<const RealFunction2> real_functions2();

}  // namespace ulplab::exact
