#include "ulplab/score/input_list.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

#include "ulplab/base/mix.h"

namespace ulplab::score {
namespace {

uint64_t as_one_word(Bits high, Bits low) { return uint64_t{high} << 32U | low; }

}  // namespace

void InputList::reserve(size_t count) { arity_ > 2 ? whole_.reserve(count) : pairs_.reserve(count); }

void InputList::push_back(const InputBits& input) {
  arity_ > 2 ? whole_.push_back(input) : pairs_.push_back(as_one_word(input[0], input[1]));
}

void InputList::sort() {
  boost::sort::spreadsort::integer_sort(pairs_.begin(), pairs_.end());
  std::ranges::sort(whole_);
}

bool InputList::contains(const InputBits& input) const {
  return arity_ > 2 ? std::ranges::binary_search(whole_, input)
                    : std::ranges::binary_search(pairs_, as_one_word(input[0], input[1]));
}

uint64_t InputList::digest() const {
  uint64_t digest = 0;
  for (const uint64_t pair : pairs_) digest = mix(digest ^ pair);
  for (const InputBits& input : whole_)
    digest = mix(mix(digest ^ as_one_word(input[0], input[1])) ^ as_one_word(input[2], input[3]));
  return digest;
}

}  // namespace ulplab::score
