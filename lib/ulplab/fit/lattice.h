#pragma once

#include <vector>

#include "ulplab/fit/real.h"

namespace ulplab {

// The sums of whole multiples of some independent vectors. The algorithm of Lenstra, Lenstra and Lovász finds
// it a short, nearly orthogonal basis, in which rounding a point does little harm.
class Lattice {
 public:
  explicit Lattice(std::vector<Reals> vectors);

  // Each vector of the short basis, as multiples of the given ones.
  const std::vector<Reals>& short_basis() const { return basis_; }

  // Up to `count` points near the one with these real multiples of the given vectors, as whole multiples.
  std::vector<Reals> near(const Reals& multiples, size_t count) const;

 private:
  void shorten(size_t k, size_t by);
  void swap_down(size_t k);

  std::vector<Reals> basis_;
  std::vector<Reals> inverse_;  // of basis_, transposed
  // Gram and Schmidt's: how much of each earlier orthogonal vector is in each vector, and their squares.
  std::vector<Reals> shares_;
  Reals squares_;
};

// sum += factor * vector
void add_multiple(Reals& sum, const Real& factor, const Reals& vector);

}  // namespace ulplab
