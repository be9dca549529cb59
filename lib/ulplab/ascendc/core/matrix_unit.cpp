// Mmad. Its operands lie in fractals of 16 lines, each line 32 bytes of a and b or 16 elements of c.

#include <cmath>

#include "ulplab/ascendc/core/units.h"
#include "ulplab/ir/reductions.h"

namespace ulplab::ascendc {
namespace {

using device::Product;
using device::Space;

constexpr int64_t kLines = 16;
constexpr int64_t kLongestSide = 4095;

int64_t pieces_of(int64_t count, int64_t each) { return (count + each - 1) / each; }

// Rows of a or columns of b, with the origin of each if it was never written.
struct Factors {
  std::vector<Bits> values;
  std::vector<uint8_t> origins;
  Range range;
};

// `position(line, k)` counts elements.
template <class Position>
Factors factors_of(Parts& parts, const Call& call, const device::Operand& operand, const char* name,
                   int64_t lines, int64_t depth, Position position) {
  const int size = size_of(operand.type);
  const int64_t bytes = (position(lines - 1, depth - 1) + 1) * size;
  const Cells cells = parts.access(call, operand.at, bytes, name);
  Factors factors{std::vector<Bits>(lines * depth), std::vector<uint8_t>(lines),
                  local_range(operand.at, bytes)};
  for (int64_t line = 0; line < lines; ++line) {
    for (int64_t k = 0; k < depth; ++k) {
      const Cells cell = cells + position(line, k) * size;
      std::memcpy(&factors.values[line * depth + k], cell.bytes, size);
      if (factors.origins[line] == 0) factors.origins[line] = parts.readers.origin_of(cell, size, call);
    }
  }
  return factors;
}

void check_product(Parts& parts, const Call& call, const Product& it) {
  const auto refuse = [&](const std::string& cause) {
    parts.findings.stop(Mistake::unsupported, call, cause);
  };
  if (it.a.at.space != Space::l0a || it.b.at.space != Space::l0b || it.c.at.space != Space::l0c)
    refuse("Mmad takes its result in CO1, its left matrix in A2 and its right one in B2");
  if (std::max({it.m, it.n, it.k}) > kLongestSide)
    refuse(fmt::format("the m, n and k of Mmad may be at most {}", with_commas(kLongestSide)));
  const bool of_bytes = it.a.type == Element::i8;
  const std::optional<Type> type = of_bytes ? Type::fp16 : dtype_of(it.a.type);
  if (!type || parts.plan.target->find("Mmad", *type) == nullptr || it.a.type != it.b.type ||
      it.c.type != (of_bytes ? Element::i32 : Element::fp32))
    refuse(fmt::format("{} has no Mmad of {} and {} into {}", printable(parts.plan.target->name),
                       name_of(it.a.type), name_of(it.b.type), name_of(it.c.type)));
}

Bits integer_dot(std::span<const Bits> a, std::span<const Bits> b, Bits sum) {
  for (size_t k = 0; k < a.size(); ++k) sum += static_cast<int8_t>(a[k]) * static_cast<int8_t>(b[k]);
  return sum;
}

}  // namespace

void multiply(Parts& parts, const Call& call, const Product& product) {
  check_product(parts, call, product);
  const int64_t m = product.m;
  const int64_t n = product.n;
  const int64_t depth = product.k;
  if (m == 0 || n == 0 || depth == 0) return;
  const bool of_bytes = product.a.type == Element::i8;
  const Element costed = of_bytes ? Element::fp16 : product.a.type;
  const Meaning& meaning =
      parts.instructions.find(call, Opcode::mmad, of_bytes ? 1 : 0, Element::fp32, costed);
  const int64_t k0 = device::kBlockBytes / size_of(product.a.type);
  const int64_t m1 = pieces_of(m, kLines);
  const int64_t n1 = pieces_of(n, kLines);
  const int64_t k1 = pieces_of(depth, k0);
  const int64_t held = product.aligns_depth && k0 < kLines ? 2 * pieces_of(depth, kLines) : k1;
  const bool by_columns = parts.plan.target->l0a_by_columns.value;
  const Factors a = factors_of(parts, call, product.a, "left matrix", m, depth, [=](int64_t i, int64_t k) {
    const int64_t fractal = by_columns ? k / k0 * m1 + i / kLines : i / kLines * held + k / k0;
    return m == 1 && product.vector ? k : (fractal * kLines + i % kLines) * k0 + k % k0;
  });
  const Factors b = factors_of(parts, call, product.b, "right matrix", n, depth, [=](int64_t j, int64_t k) {
    return (k / k0 * n1 * kLines + j) * k0 + k % k0;
  });
  const auto byte_of = [=](int64_t i, int64_t j) {
    return ((j / kLines * m1 * kLines + i) * kLines + j % kLines) * 4;
  };
  const int64_t bytes = byte_of(m - 1, n - 1) + 4;
  const Cells c = parts.access(call, product.c.at, bytes, "result");
  const bool has_bias = product.bias.type != Element::other;
  const Cells bias = has_bias ? parts.access(call, product.bias.at, 4 * n, "bias") : c;
  ir::Semantics unit = meaning.costed[0];
  unit.rounding = parts.instructions.rounding();

  for (int64_t i = 0; i < m; ++i) {
    const auto row = std::span(a.values).subspan(i * depth, depth);
    for (int64_t j = 0; j < n; ++j) {
      const auto column = std::span(b.values).subspan(j * depth, depth);
      const Cells cell = c + byte_of(i, j);
      Bits sum = 0;
      uint8_t origin = a.origins[i] != 0 ? a.origins[i] : b.origins[j];
      if (has_bias || product.accumulates) {
        const Cells start = has_bias ? bias + 4 * j : cell;
        std::memcpy(&sum, start.bytes, sizeof sum);
        if (origin == 0) origin = parts.readers.origin_of(start, sizeof sum, call);
      }
      sum = of_bytes ? integer_dot(row, column, sum) : matrix_dot(unit, row, column, sum);
      std::memcpy(cell.bytes, &sum, sizeof sum);
      mark(cell, sizeof sum, origin);
    }
  }
  if (parts.timeline == nullptr) return;
  // The target's cost is that of a dot product, which takes as long as 16 by 16 of them.
  const double per_fractal =
      meaning.costed[0].per_repeat * device::kBlockBytes / parts.plan.target->repeat_bytes.value;
  const auto cycles = static_cast<int64_t>(
      std::ceil(meaning.costed[0].fixed + per_fractal * static_cast<double>(m1 * n1 * k1)));
  parts.timeline->add({call,
                       Pipe::matrix,
                       cycles,
                       m * n,
                       {a.range, b.range},
                       local_range(product.c.at, bytes),
                       false,
                       product.c.type,
                       first_bytes(c, 4)});
}

}  // namespace ulplab::ascendc
