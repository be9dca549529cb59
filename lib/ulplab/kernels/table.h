#pragma once

#include <span>
#include <string>
#include <vector>

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// The nodes of a table are the multiples of a power of two, so finding a node rounds nothing. The step is
// the finest that splits the range into at most 2^table_bits cells and that the compute type resolves.

// The node nearest to an argument.
struct Node {
  Value value;
  Value index;
  double step;
  std::vector<double> positions;  // of all the nodes

  // The entry for this node, of a table with one for each position: one Gather.
  Value gather(std::span<const double> entries) const;

  // The function's value at this node, likewise.
  Value gather(const std::string& function) const;
};

// x is from lo to hi.
Node nearest_node(Setting& setting, Value x, double lo, double hi);

// The function at x, from lo to hi, on the chord between the nodes on either side: two Gathers.
Value interpolate(Setting& setting, const std::string& function, Value x, double lo, double hi);

// The same for a function that is as good as constant outside `first` to `last`, and for x in the domain.
Value interpolate_saturating(Setting& setting, const std::string& function, Value x, const Domain& domain,
                             double first, double last);

}  // namespace ulplab::kernels
