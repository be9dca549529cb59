#pragma once

#include <span>
#include <vector>

#include "ulplab/number/format.h"

namespace ulplab::dump {

// Finds the narrower dtypes that hold every value of a file, as they do if the values were widened.
class NarrowTypes {
 public:
  explicit NarrowTypes(Type dtype);

  void see(std::span<const Bits> values);

  const std::vector<Type>& types() const { return types_; }

  // Those of `types` that the values suggest. A few short values, like 1 and 2.5, suggest none. Many suggest
  // all, and a longer value suggests the least precise type that holds it.
  std::vector<Type> likely_among(std::vector<Type> types) const;

 private:
  Format format_;
  std::vector<Type> types_;
  uint64_t count_ = 0;  // of the finite values
  Bits any_bits_ = 0;   // of the same
};

}  // namespace ulplab::dump
