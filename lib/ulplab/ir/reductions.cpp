#include "ulplab/ir/reductions.h"

#include <algorithm>
#include <cmath>

namespace ulplab::ir {
namespace {

// Neighbours are combined in a binary tree, whose left side is the longest power of two that fits.
auto tree_of(std::span<const Bits> row, const auto& leaf, const auto& combine) -> decltype(leaf(0)) {
  if (row.size() == 1) return leaf(row[0]);
  const size_t left = std::bit_floor(row.size() - 1);
  return combine(tree_of(row.first(left), leaf, combine), tree_of(row.subspan(left), leaf, combine));
}

auto in_groups(std::span<const Bits> row, size_t group, const auto& leaf, const auto& combine) {
  const auto part = [&](size_t at) {
    return tree_of(row.subspan(at, std::min(group, row.size() - at)), leaf, combine);
  };
  auto total = part(0);
  for (size_t at = group; at < row.size(); at += group) total = combine(total, part(at));
  return total;
}

// The mean of some elements, and the sum of their squared distances from it.
struct Moments {
  double count;
  Bits mean;
  Bits squares;
};

// Welford's update, in Chan's form, which also joins two parts of a row. Every operation is rounded.
Bits welford_variance(const Semantics& s, std::span<const Bits> row) {
  const auto with_op = [&](Op op) {
    Semantics step = s;
    step.op = op;
    return step;
  };
  const Semantics add = with_op(Op::add);
  const Semantics sub = with_op(Op::sub);
  const Semantics mul = with_op(Op::mul);
  const auto times = [&](Bits x, double factor) {
    return apply(mul, x, round_to(format_of(s.type), factor));
  };
  const auto join = [&](const Moments& a, const Moments& b) {
    const double count = a.count + b.count;
    const Bits gap = apply(sub, b.mean, a.mean);
    const Bits move = times(gap, b.count / count);
    const Bits between = times(apply(mul, gap, move), a.count);
    return Moments{count, apply(add, a.mean, move), apply(add, apply(add, a.squares, b.squares), between)};
  };
  const Moments all = in_groups(
      row, s.group,
      [](Bits x) {
        return Moments{1, x, 0};
      },
      join);
  return times(all.squares, 1 / all.count);
}

// The odd double of the exact sum of finite terms, which are overwritten. They are first made into parts that
// do not overlap, by sums that keep their rounding errors (Shewchuk, 1997).
double odd_total(std::span<double> terms) {
  size_t parts = 0;
  for (double carried : terms) {
    size_t kept = 0;
    for (size_t i = 0; i < parts; ++i) {
      const auto [sum, error] = two_sum(carried, terms[i]);
      if (error != 0) terms[kept++] = error;
      carried = sum;
    }
    terms[kept] = carried;
    parts = kept + 1;
  }
  double total = terms[--parts];
  while (parts > 0) {
    const auto [sum, error] = two_sum(total, terms[--parts]);
    if (error != 0) return odd_sum(sum, error);
    total = sum;
  }
  return total;
}

// Truncates toward zero to a multiple of 2^exponent.
double cut_below(double value, int exponent) {
  return std::trunc(value * power_of_two(-exponent)) * power_of_two(exponent);
}

}  // namespace

Bits matrix_dot(const Semantics& s, std::span<const Bits> a, std::span<const Bits> b, Bits c) {
  const Format format = format_of(s.operand_type);
  const auto operand = [&](Bits x) {
    return format.to_double(s.flush && format.is_subnormal(x) ? format.sign(x) : x);
  };
  // A subnormal has its format's least exponent, and a product's is the sum of its operands'.
  const auto exponent = [](Format of, double value) { return std::max(exponent_of(value), of.emin()); };
  std::vector<double> terms;
  for (size_t first = 0; first < a.size(); first += s.group) {
    terms = {kFp32.to_double(c)};
    int largest = terms[0] != 0 ? exponent(kFp32, terms[0]) : 2 * kFp32.emin();
    double plain = terms[0];
    for (size_t i = first; i < std::min<size_t>(first + s.group, a.size()); ++i) {
      const double x = operand(a[i]);
      const double y = operand(b[i]);
      plain += terms.emplace_back(x * y);
      if (terms.back() != 0) largest = std::max(largest, exponent(format, x) + exponent(format, y));
    }
    if (!std::isfinite(plain)) {
      c = round_result(s, plain);
      continue;
    }
    if (s.alignment_bits > 0) {
      for (double& term : terms) term = cut_below(term, largest - s.alignment_bits);
    }
    double sum = odd_total(terms);
    // A unit that aligns to fewer bits than fp32 has keeps only that many of the sum.
    if (s.alignment_bits > 0 && s.alignment_bits < kFp32.fraction_bits() && sum != 0) {
      const int last = exponent_of(sum) - s.alignment_bits;
      sum = round_to_integral(sum * power_of_two(-last), s.mode) * power_of_two(last);
    }
    c = round_result(s, sum);
  }
  return c;
}

Bits reduce_row(const Semantics& s, std::span<const Bits> a, std::span<const Bits> b) {
  if (s.op == Op::dot) return matrix_dot(s, a, b, 0);
  // What is assumed of a sum is its order, and not the rounding of an Add.
  Semantics step = s;
  step.rounding = AssumedRounding::nearest;
  if (s.op == Op::row_variance) return welford_variance(step, a);
  const auto same = [](Bits x) { return x; };
  const auto combined = [&](Bits x, Bits y) { return apply(step, x, y); };
  if (!adds_by_lane(s.lanes, std::ssize(a))) return in_groups(a, s.group, same, combined);
  std::vector<Bits> sums(s.lanes);
  for (size_t lane = 0; lane < sums.size(); ++lane) {
    std::vector<Bits> terms;
    for (size_t i = lane; i < a.size(); i += sums.size()) terms.push_back(a[i]);
    sums[lane] = tree_of(terms, same, combined);
  }
  return tree_of(sums, same, combined);
}

}  // namespace ulplab::ir
