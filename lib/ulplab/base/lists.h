#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace ulplab::inline base {

template <class Range, class Item>
bool has_item(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

// What a function, or a pointer to a member, gives for each item.
template <class Range, class Function>
auto mapped(const Range& range, const Function& function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(range)))>> results;
  results.reserve(std::size(range));
  for (const auto& item : range) results.push_back(std::invoke(function, item));
  return results;
}

// Sorts the items, and removes the duplicates.
template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace ulplab::inline base
