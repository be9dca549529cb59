#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace ulplab::inline base {

// A vector that starts on a cache line, so that no vector load straddles two.
template <class T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

}  // namespace ulplab::inline base
