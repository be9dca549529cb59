#include "ulplab/exact/row_reference.h"

#include <optional>

#include "ulplab/base/lists.h"
#include "ulplab/exact/double_numbers.h"
#include "ulplab/exact/interval_arithmetic.h"
#include "ulplab/exact/mpfr_numbers.h"
#include "ulplab/number/rounding.h"

namespace ulplab::exact {
namespace {

using RowKind = Expression::Kind;

bool is_reduction(const Expression::Node& node) {
  return node.kind == RowKind::row_sum || node.kind == RowKind::row_mean || node.kind == RowKind::row_max;
}

std::vector<int> operands_of(const Expression::Node& node) {
  std::vector<int> operands = {node.a, node.b};
  std::erase_if(operands, [&](int operand) { return operand < 0 || node.kind == RowKind::input; });
  return operands;
}

// For each node, whether it differs from element to element.
std::vector<bool> varying_nodes(const Expression& function) {
  std::vector<bool> varies;
  for (const Expression::Node& node : function.nodes) {
    const bool follows = std::ranges::any_of(operands_of(node), [&](int operand) { return varies[operand]; });
    varies.push_back(node.kind == RowKind::input || (follows && !is_reduction(node)));
  }
  return varies;
}

// A sum as an exact head and bounds on the rest. So the sum less 1 keeps its digits, as logsumexp needs.
template <class T>
struct SplitSum {
  Interval<T> head;
  Interval<T> tail;
};

// Adds intervals of doubles. The rounding error of each step is kept, so the bounds do not widen with the
// row.
class CompensatedSum {
 public:
  using I = Interval<double>;

  void add(const I& term) {
    const double width = term.hi - term.lo;
    if (!(width >= 0 && width < kInfinity)) {
      special_ = special_ ? arithmetic_.apply({RowKind::add}, *special_, term) : term;
      return;
    }
    const auto [sum, error] = two_sum(head_, term.lo);
    head_ = sum;
    errors_ += error;
    error_sizes_ += std::abs(error);
    widths_ += width;
    ++count_;
  }

  SplitSum<double> result() const {
    if (!std::isfinite(error_sizes_ + widths_)) return {I::unknown(), I::unknown()};
    // Adding n numbers in doubles is off by less than n 2^-52 of the sum of their sizes.
    const double share = (count_ + 2) * 0x1p-52;
    const double doubt = error_sizes_ > 0 ? std::nextafter(error_sizes_ * share, kInfinity) : 0;
    const double above = DoubleNumbers::add(doubt, DoubleNumbers::multiply(widths_, 1 + share).hi).hi;
    const I tail = above == 0
                       ? I::point(-0.0)
                       : I{DoubleNumbers::add(errors_, -doubt).lo, DoubleNumbers::add(errors_, above).hi};
    return {I::point(head_), special_ ? arithmetic_.apply({RowKind::add}, *special_, tail) : tail};
  }

 private:
  IntervalArithmetic<DoubleNumbers> arithmetic_{DoubleNumbers{}};
  double head_ = -0.0;
  double errors_ = 0;
  double error_sizes_ = 0;
  double widths_ = 0;
  double count_ = 0;
  std::optional<I> special_;  // the sum of the terms that are not finite
};

// Evaluates a function on a row in passes: one for each reduction, and then any element.
template <class Numbers>
class RowPasses {
 public:
  using T = typename Numbers::Number;
  using I = Interval<T>;

  RowPasses(const RowFunction& function, Format format, Numbers numbers)
      : function_(function),
        nodes_(function.function.nodes),
        format_(format),
        arithmetic_(numbers),
        varies_(varying_nodes(function.function)),
        plans_(nodes_.size()),
        values_(nodes_.size()),
        sums_(nodes_.size()) {
    for (const Expression::Node& node : nodes_) {
      if (is_reduction(node)) plan(node.a);
    }
    plan(root());
  }

  void forget_row() { reduced_ = false; }

  I at(const Columns& row, size_t element) {
    if (!std::exchange(reduced_, true)) reduce(row);
    I f = value_at(root(), row, element);
    if (!function_.gamma.empty()) f = combined(RowKind::multiply, f, I::point(T(function_.gamma[element])));
    return function_.beta.empty() ? f : combined(RowKind::add, f, I::point(T(function_.beta[element])));
  }

 private:
  int root() const { return static_cast<int>(nodes_.size()) - 1; }
  I combined(RowKind kind, const I& a, const I& b) const { return arithmetic_.apply({kind}, a, b); }

  // Lists the varying nodes that a node needs, in order.
  void plan(int last) {
    std::vector<bool> needed(last + 1);
    needed[last] = true;
    plans_[last].clear();
    for (int i = last; i >= 0; --i) {
      if (!needed[i] || !varies_[i]) continue;
      plans_[last].push_back(i);
      for (const int operand : operands_of(nodes_[i])) needed[operand] = true;
    }
    std::ranges::reverse(plans_[last]);
  }

  I applied(const Expression::Node& node) const {
    return arithmetic_.apply(node, node.a >= 0 ? values_[node.a] : absent_,
                             node.b >= 0 ? values_[node.b] : absent_);
  }

  [[gnu::flatten]] const I& value_at(int index, const Columns& row, size_t element) {
    for (const int i : plans_[index]) {
      const Expression::Node& node = nodes_[i];
      values_[i] =
          node.kind == RowKind::input ? I::point(T(format_.to_double(row[node.a][element]))) : applied(node);
    }
    return values_[index];
  }

  void reduce(const Columns& row) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Expression::Node& node = nodes_[i];
      if (varies_[i]) continue;
      if (node.kind == RowKind::row_max) {
        values_[i] = value_at(node.a, row, 0);
        for (size_t k = 1; k < row[0].size(); ++k)
          values_[i] = combined(RowKind::max, values_[i], value_at(node.a, row, k));
      } else if (is_reduction(node)) {
        sums_[i] = sum_of(node.a, row);
        values_[i] = combined(RowKind::add, sums_[i].head, sums_[i].tail);
        if (node.kind == RowKind::row_mean)
          values_[i] = combined(RowKind::divide, values_[i], I::point(T(static_cast<double>(row[0].size()))));
      } else if (node.kind == RowKind::add && nodes_[node.a].kind == RowKind::row_sum) {
        const SplitSum<T>& sum = sums_[node.a];
        values_[i] = combined(RowKind::add, combined(RowKind::add, sum.head, values_[node.b]), sum.tail);
      } else {
        values_[i] = node.kind == RowKind::row_eps ? I::point(T(function_.eps)) : applied(node);
      }
    }
  }

  SplitSum<T> sum_of(int term, const Columns& row) {
    if constexpr (std::is_same_v<T, double>) {
      CompensatedSum sum;
      for (size_t k = 0; k < row[0].size(); ++k) sum.add(value_at(term, row, k));
      return sum.result();
    } else {
      SplitSum<T> sum{I::point(T(-0.0)), I::point(T(-0.0))};
      for (size_t k = 0; k < row[0].size(); ++k) {
        const I& value = value_at(term, row, k);
        I& part = value.is_point() ? sum.head : sum.tail;
        part = combined(RowKind::add, part, value);
      }
      return sum;
    }
  }

  const RowFunction& function_;
  const std::vector<Expression::Node>& nodes_;
  Format format_;
  IntervalArithmetic<Numbers> arithmetic_;
  std::vector<bool> varies_;
  std::vector<std::vector<int>> plans_;
  std::vector<I> values_;
  std::vector<SplitSum<T>> sums_;
  I absent_{};
  bool reduced_ = false;
};

}  // namespace

bool is_one_a_row(const Expression& function) {
  return function.over_rows() && !varying_nodes(function).back();
}

bool cancels(const RowFunction& function) {
  struct Known {
    bool positive;  // or zero
    bool cancels;
  };
  std::vector<Known> known;
  for (const Expression::Node& node : function.function.nodes) {
    Known value{node.kind != RowKind::input, false};
    for (const int operand : operands_of(node))
      value = {value.positive && known[operand].positive, value.cancels || known[operand].cancels};
    const std::string_view name = node.function != nullptr ? node.function->name : "";
    if (node.kind == RowKind::add || node.kind == RowKind::row_sum || node.kind == RowKind::row_mean) {
      value.cancels = value.cancels || !value.positive;
    } else if (name == "exp" || name == "exp2" || name == "exp10") {
      value = {true, false};  // an absolute error in the argument is a relative one in the result
    } else if (node.kind == RowKind::abs || (node.kind == RowKind::multiply && node.a == node.b)) {
      value.positive = true;
    } else if (node.kind == RowKind::negate) {
      value.positive = false;
    } else if (node.function != nullptr) {
      value = {node.function->range.lo >= 0, value.cancels || name.starts_with("log")};
    }
    known.push_back(value);
  }
  return known.back().cancels || std::ranges::any_of(function.beta, [](double beta) { return beta != 0; });
}

struct RowReference::Levels {
  Levels(RowFunction of, Format format) : function(std::move(of)), screen(function, format, {}) {
    precise.reserve(kLevels - 1);
    for (int level = 1; level < kLevels; ++level)
      precise.emplace_back(function, format, MpfrNumbers{mpfr_prec_t{32} << (2 * level)});
  }

  RowFunction function;
  RowPasses<DoubleNumbers> screen;
  std::vector<RowPasses<MpfrNumbers>> precise;
  Columns row{};
};

RowReference::RowReference(RowFunction function, Format inputs)
    : levels_(std::make_unique<Levels>(std::move(function), inputs)) {}

RowReference::~RowReference() = default;

void RowReference::set_row(const Columns& row) {
  levels_->row = row;
  levels_->screen.forget_row();
  for (RowPasses<MpfrNumbers>& passes : levels_->precise) passes.forget_row();
}

Interval<double> RowReference::at(size_t element, int level) {
  if (level == kScreen) return levels_->screen.at(levels_->row, element);
  const WideExponents wide;
  const Interval<BigFloat> f = levels_->precise.at(level - 1).at(levels_->row, element);
  if (f.is_unknown()) return Interval<double>::unknown();
  return {f.lo.to_double(MPFR_RNDD), f.hi.to_double(MPFR_RNDU)};
}

double RowReference::distance(size_t element, double value) {
  const WideExponents wide;
  const Interval<BigFloat> f = levels_->precise[0].at(levels_->row, element);
  BigFloat gap;
  mpfr_sub_d(gap.get(), f.lo.get(), value, MPFR_RNDN);
  return f.is_unknown() ? kInfinity : std::abs(gap.to_double());
}

}  // namespace ulplab::exact
