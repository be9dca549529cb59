#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "ulplab/score/input_set.h"

namespace ulplab::score {

// What outputs are judged against, and how.
struct Scoring {
  Type dtype = Type::fp32;  // of the inputs
  exact::Expression function;
  bool ignore_subnormals = false;
  bool mpfr_only = false;
  std::vector<Budget> budgets{};
  std::optional<double> atol{};
  std::optional<Type> out_dtype{};

  Type result_type() const { return out_dtype.value_or(dtype); }
  exact::Point point(const Input& input) const { return exact::point_of(format_of(dtype), input); }

  // Whether the input is left out because one of its operands is subnormal.
  bool skips(const Input& input) const {
    return ignore_subnormals &&
           std::ranges::any_of(input, [&](Bits x) { return format_of(dtype).is_subnormal(x); });
  }
  // Whether it is left out because of its want.
  bool skips(exact::Want want) const {
    return want.kind == exact::Want::Kind::none ||
           (ignore_subnormals && format_of(result_type()).is_subnormal(want.bits));
  }
};

// Finds something more in a sweep's outputs. Each part of the sweep is seen by a watcher of its own, on any
// thread, and the parts are then joined in order.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // A watcher of the same kind that has seen nothing.
  virtual std::unique_ptr<Watcher> fresh() const = 0;

  virtual void see(const Chunk& chunk, std::span<const Bits> got) = 0;

  // Takes in a watcher that fresh() made, and that saw the inputs after this one's.
  virtual void append(const Watcher& next) = 0;
};

}  // namespace ulplab::score
