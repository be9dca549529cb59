#pragma once

#include "ulplab/exact/functions.h"

namespace ulplab::exact {

inline constexpr Extent kNowhere{0, 0};

// A seventh derivative is at most size / scale^7. There is no bound unless the scale is positive.
struct Steepness {
  double size = 0;
  double scale = 0;
};

// What the screen knows of a function whose values come from MPFR, such as lgamma.
struct Special {
  // From `lo` to `hi`. There is no bound if a pole is there, or where `far_out` is the quicker way.
  Steepness (*seventh_derivative)(double lo, double hi);
  // Bounds from an asymptotic series, where poles or waves are only a few inputs apart. Elsewhere, unknown.
  Interval<double> (*far_out)(double x) = nullptr;
  // Where it is monotonic, between two poles or turning points. Where it is NaN throughout, it counts as
  // rising.
  std::array<Extent, 2> rising{kNowhere, kNowhere};
  std::array<Extent, 2> falling{kNowhere, kNowhere};
  bool repeats = false;  // whether it is the same at every negative even number
};

namespace special {
extern const Special kGamma, kLgamma, kLngamma, kDigamma, kZeta, kEint, kLi2, kJ0, kJ1, kY0, kY1;
}

// The model of such a function of u: the polynomial through MPFR's values at seven points.
template <class T>
Model<T> interpolated(const RealFunction& f, const Model<T>& u);

}  // namespace ulplab::exact
