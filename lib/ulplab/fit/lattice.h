#pragma once

#include <vector>

#include "ulplab/fit/real.h"

namespace ulplab::fit {

// The integer combinations of some independent vectors. The LLL algorithm (Lenstra, Lenstra and Lovász) finds
// a short, nearly orthogonal basis, in which rounding a point's coordinates moves the point little.
class Lattice {
 public:
  explicit Lattice(std::vector<Reals> vectors);

  // Each vector of the short basis, as multiples of the given ones.
  const std::vector<Reals>& short_basis() const { return basis_; }

  // Up to `count` lattice points near a real point. All are written as multiples of the given vectors.
  std::vector<Reals> near(const Reals& multiples, size_t count) const;

 private:
  void shorten(size_t k, size_t by);
  void swap_down(size_t k);

  std::vector<Reals> basis_;
  std::vector<Reals> inverse_;  // the transposed inverse of basis_
  // The Gram-Schmidt coefficients of each vector, and the squared lengths of the orthogonal vectors.
  std::vector<Reals> shares_;
  Reals squares_;
};

}  // namespace ulplab::fit
