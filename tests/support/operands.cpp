#include "support/operands.h"

#include <cmath>

namespace ulplab::test {
namespace {

// The pattern of a value that the format holds.
Bits pattern_of(Format format, double value) {
  const Bits sign = std::signbit(value) ? format.sign_bit() : 0;
  if (std::isinf(value)) return sign | format.infinity();
  const int exponent = value == 0 ? format.emin() : std::max(std::ilogb(value), format.emin());
  const auto significand = static_cast<Bits>(std::ldexp(std::abs(value), format.fraction_bits() - exponent));
  return sign | (static_cast<Bits>(exponent - format.emin()) * format.min_normal() + significand);
}

Bits round_in_mode(Format format, const BigFloat& exact, mpfr_rnd_t mode) {
  BigFloat rounded(0, format.precision);
  int ternary = mpfr_set(rounded.get(), exact.get(), mode);
  const mpfr_exp_t emin = mpfr_get_emin();
  const mpfr_exp_t emax = mpfr_get_emax();
  mpfr_set_emin(format.emin() - format.precision + 2);
  mpfr_set_emax(format.emax + 1);
  ternary = mpfr_check_range(rounded.get(), ternary, mode);
  mpfr_subnormalize(rounded.get(), ternary, mode);
  mpfr_set_emin(emin);
  mpfr_set_emax(emax);
  return pattern_of(format, rounded.to_double());
}

}  // namespace

std::vector<Bits> edge_operands(Type type) {
  if (type == Type::mask) return {0, ~Bits{0}};
  if (type == Type::i16) return {0, 1, 2, 257, 2049, 2051, 0x7ff0, 0x7fff, 0x8000, 0x8001, 0xf7ff, 0xffff};
  if (is_integer(type)) {
    return {0,         1,         3,          32767,      32768,      65519,      65520,
            0x1000001, 0x1010001, 0x7fffffff, 0x80000000, 0xffff7fff, 0xfeffffff, 0xffffffff};
  }
  const Format f = format_of(type);
  std::vector<Bits> operands;
  for (const Bits size :
       {Bits{0}, Bits{1}, Bits{3}, f.min_normal() - 1, f.min_normal(), f.min_normal() + 1,
        f.one() - f.min_normal(), f.one() - 1, f.one(), f.one() + 1, f.one() + f.min_normal() / 2,
        f.max_finite(), f.infinity(), f.infinity() + 1, f.quiet_nan()}) {
    operands.insert(operands.end(), {size, size | f.sign_bit()});
  }
  return operands;
}

Bits random_operand(Type type, std::mt19937& random) {
  if (type == Type::mask) return random() % 2 == 0 ? 0 : ~Bits{0};
  Bits bits = random() >> (32 - width_of(type));
  if (!is_float(type)) return random() % 2 == 0 ? bits : bits >> random() % width_of(type);
  const Format f = format_of(type);
  if (random() % 2 == 0)
    bits = (bits & ~f.infinity()) | (f.one() + (random() % 28) * f.min_normal() - 12 * f.min_normal());
  return random() % 3 == 0 ? bits & (~Bits{0} << random() % f.precision) : bits;
}

Bits round_with_mpfr(Format format, const BigFloat& exact, Rounding mode) {
  if (isnan(exact)) return format.quiet_nan();
  const Bits inward = round_in_mode(format, exact, MPFR_RNDZ);
  const Bits outward = round_in_mode(format, exact, MPFR_RNDA);
  switch (mode) {
    case Rounding::floor: return round_in_mode(format, exact, MPFR_RNDD);
    case Rounding::ceil: return round_in_mode(format, exact, MPFR_RNDU);
    case Rounding::trunc: return inward;
    case Rounding::odd: return inward % 2 == 1 ? inward : outward;
    case Rounding::round:
      if (exact == (format.to_double(inward) + format.to_double(outward)) / 2) return outward;
      break;
    case Rounding::rint: break;
  }
  return round_in_mode(format, exact, MPFR_RNDN);
}

}  // namespace ulplab::test
