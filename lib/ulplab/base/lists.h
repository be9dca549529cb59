#pragma once

#include <algorithm>
#include <vector>

namespace ulplab::inline base {

template <class Range, class Item>
bool has_item(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

// Sorts the items, and removes the duplicates.
template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace ulplab::inline base
