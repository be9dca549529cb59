#pragma once

#include <gmpxx.h>

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "ulplab/ir/program.h"

namespace ulplab::language {

using ir::Op;

// The most bits in a literal's numerator and denominator together.
inline constexpr size_t kMostLiteralBits = 8192;

// A number of a kernel file before it meets a type: a fraction, a signed zero, an infinity or NaN.
// Arithmetic on it is exact. An irrational result is kept to 512 bits.
class Literal {
 public:
  explicit Literal(double value = 0);

  // A decimal or hex number, with or without a minus.
  static Literal parse(std::string_view text);
  static Literal pi();

  // The odd double (see round_to).
  double odd_double() const;

  // Its value, if that is a whole number of at most 53 bits.
  std::optional<int64_t> whole() const;

  size_t size_in_bits() const;

  // Six digits, for a message.
  std::string text() const;

  friend std::partial_ordering operator<=>(const Literal& a, const Literal& b);

  // The operation's exact result, or nothing if literals cannot compute it. For a shift, `b` is the count.
  friend std::optional<Literal> exactly(const ir::Operation& operation, const Literal& a, const Literal& b);

 private:
  explicit Literal(mpq_class value);

  bool is_finite() const;
  mpz_class integer(Op op) const;
  Literal arithmetic(Op op, const Literal& b) const;
  Literal function(const ir::Operation& operation) const;
  Literal bitwise(Op op, const Literal& b) const;

  mpq_class fraction_;
  double outline_ = 0;  // 1 or -1 for a fraction other than zero, and otherwise the value itself
};

}  // namespace ulplab::language
