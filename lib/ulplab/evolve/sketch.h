#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ulplab/ir/operations.h"

namespace ulplab::evolve {

using ir::Op;

class Palette;

inline constexpr int kMostNodes = 400;

// An instruction, an input or a constant. On floats, Op::bit_or is its first operand with the sign bit of its
// second set.
struct Node {
  Op op = Op::constant;
  Type type = Type::fp32;
  Type operand_type = Type::fp32;
  bool negate_product = false;
  bool negate_addend = false;
  int16_t form = -1;    // in the palette
  int16_t origin = -1;  // in the program that the search started from
  std::array<int16_t, 3> operands{-1, -1, -1};
  double value = 0;  // a constant, an input's position or a shift's count
};

// On floats. The lowering's list also has bit_or, which here takes only a sign from its second operand.
constexpr bool commutes(Op op) { return op == Op::add || op == Op::mul || op == Op::min || op == Op::max; }

// An operation on operands of one type.
inline Node node_of(Op op, Type type, int a = -1, int b = -1, int c = -1) {
  return {.op = op,
          .type = is_comparison(op) ? Type::mask : type,
          .operand_type = type,
          .operands = {static_cast<int16_t>(a), static_cast<int16_t>(b), static_cast<int16_t>(c)}};
}

// A program as the search holds it, with the inputs first.
//
// A *tight* sketch is what the target runs. Its nodes come after their operands, and each constant has one
// use. A *loose* sketch is what the search edits. It has no conversions between floats and no multiply-adds,
// and its nodes may be in any order. So any float can be the operand of any other, whatever their types.
struct Sketch {
  std::vector<Node> nodes;
  int result = 0;

  const Node& operator[](int index) const { return nodes[index]; }
  Node& operator[](int index) { return nodes[index]; }
  int size() const { return static_cast<int>(nodes.size()); }
  bool is_constant(int index) const { return index >= 0 && nodes[index].op == Op::constant; }

  int add(const Node& node) {
    nodes.push_back(node);
    return size() - 1;
  }
  int constant(double value, Type type = Type::fp32) { return add({.type = type, .value = value}); }

  // Whether a node adds 1.5 * 2^(precision - 1), or takes it off again, to round to a whole number.
  bool rounds_to_whole(const Node& node) const;

  // Hashes of everything but the constants' values, and of everything.
  uint64_t shape() const;
  uint64_t fingerprint() const;
};

Sketch loosened(const Sketch& tight, const Palette& palette);

// Drops dead and repeated nodes, folds constants, and adds conversions and multiply-adds. Returns nothing if
// the target cannot run the result.
std::optional<Sketch> tightened(const Sketch& loose, const Palette& palette, Type result_type);

// The nearest value of a type.
double rounded_to(Type type, double value);

// An operation on constants. Returns nothing for one that is not worth folding.
std::optional<double> folded(Op op, double a, double b);

}  // namespace ulplab::evolve
