#include "ulplab/ir/seed_table.h"

#include <algorithm>
#include <cmath>

namespace ulplab::ir {
namespace {

__extension__ using Wide = unsigned __int128;

// The entry, in [1/2, 1], for a cell of [1, 2), or with `upper` of [2, 4). It is worked out in integers: the
// cell's middle is m / 2^(I+1), and the entry is n / 2^(O+1).
double entry(Op op, TableShape shape, uint64_t cell, bool upper, const Segments* segments) {
  if (segments != nullptr) {
    const uint64_t cells = uint64_t{1} << shape.index_bits;
    const uint64_t length = (op == Op::rec ? cells : 2 * cells) / segments->lines.size();
    const auto [base, slope] = segments->lines[(cell + (upper ? cells : 0)) / length];
    const int64_t n = (base - slope * static_cast<int64_t>(cell % length)) >> segments->shift;
    return static_cast<double>(n) * power_of_two(-shape.output_bits - 1);
  }
  const uint64_t m = ((uint64_t{2} << shape.index_bits) + 2 * cell + 1) << (upper ? 1 : 0);
  uint64_t twice_n = 0;  // rounded down
  if (op == Op::rec) {
    twice_n = (uint64_t{1} << (shape.index_bits + shape.output_bits + 3)) / m;
  } else {
    const Wide square = Wide{1} << (shape.index_bits + 2 * shape.output_bits + 5);
    twice_n = static_cast<uint64_t>(std::sqrt(static_cast<double>(square) / static_cast<double>(m))) + 1;
    while (Wide{twice_n} * twice_n * m > square) --twice_n;
  }
  const uint64_t n = (twice_n + 1) / 2;
  return static_cast<double>(n) * power_of_two(-shape.output_bits - 1);
}

}  // namespace

Bits estimate(Op op, TableShape shape, Format format, Bits x, const Segments* segments) {
  const Bits sign = format.sign(x);
  if (format.is_zero(x)) return sign | format.infinity();
  if (format.is_nan(x) || (op == Op::rsq && sign != 0)) return format.quiet_nan();
  if (format.is_inf(x)) return sign;
  const double value = format.to_double(format.magnitude(x));
  const int exponent = exponent_of(value);
  const uint64_t cell = std::bit_cast<uint64_t>(value) << 12U >> (64 - shape.index_bits);
  const bool odd = op == Op::rsq && exponent % 2 != 0;
  const int scale = op == Op::rec ? -exponent : -(exponent - (odd ? 1 : 0)) / 2;
  const bool is_exact =
      segments != nullptr && segments->exact_at_powers && !odd && value == power_of_two(exponent);
  return sign |
         round_to(format, (is_exact ? 1 : entry(op, shape, cell, odd, segments)) * power_of_two(scale));
}

double estimate_error(Op op, TableShape shape, const Segments* segments) {
  double worst = 0;
  for (uint64_t cell = 0; cell < uint64_t{1} << shape.index_bits; ++cell) {
    for (const uint64_t end : {cell, cell + 1}) {
      const double x = 1 + static_cast<double>(end) * power_of_two(-shape.index_bits);
      worst = std::max(
          worst, std::abs(entry(op, shape, cell, false, segments) * (op == Op::rec ? x : std::sqrt(x)) - 1));
      if (op == Op::rsq)
        worst = std::max(worst, std::abs(entry(op, shape, cell, true, segments) * std::sqrt(2 * x) - 1));
    }
  }
  return worst;
}

}  // namespace ulplab::ir
