#pragma once

#include <vector>

#include "ulplab/number/operands.h"

namespace ulplab::score {

// Inputs in memory, at 8 bytes each, or 16 for a subject of more than two operands.
class InputList {
 public:
  explicit InputList(int arity) : arity_(arity) {}

  int arity() const { return arity_; }
  size_t size() const { return arity_ > 2 ? whole_.size() : pairs_.size(); }
  InputBits operator[](size_t i) const {
    return arity_ > 2 ? whole_[i]
                      : InputBits{static_cast<Bits>(pairs_[i] >> 32U), static_cast<Bits>(pairs_[i])};
  }

  void reserve(size_t count);
  void push_back(const InputBits& input);

  // By bit pattern, with the first operand leading. contains() needs that order.
  void sort();
  bool contains(const InputBits& input) const;

  // Baselines store it, so its definition must never change.
  uint64_t digest() const;

 private:
  int arity_;
  std::vector<uint64_t> pairs_;
  std::vector<InputBits> whole_;
};

}  // namespace ulplab::score
