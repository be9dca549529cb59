#pragma once

#include <optional>

#include "ulplab/exact/expression.h"
#include "ulplab/exact/interval.h"
#include "ulplab/exact/point.h"
#include "ulplab/exact/want.h"
#include "ulplab/number/big_float.h"

namespace ulplab::exact {

// Precisions in bits. The oracle doubles the first until it has an answer, and gives up past the last.
inline constexpr mpfr_prec_t kFirstPrecision = 128;
inline constexpr mpfr_prec_t kLastPrecision = 8192;

// The exact value of a function at one input, as MPFR bounds it.
struct Exact {
  Bits want = 0;
  // These two are set only if has_error(). `f` is narrower than 2^-64 ULP, but an end of it below
  // 2^-100000 in size is moved outward, to zero or to that size. `binade` is max(floor(log2 |f|), emin).
  Interval<BigFloat> f;
  int binade = 0;
  mpfr_prec_t precision = 0;
  // Where want replaces f, as at an overflow of a type with no infinity, `f` and `binade` are want's.
  Want::Kind kind = Want::Kind::rounded;

  bool has_error() const { return Want{want, kind}.has_error(); }
};

// An undecided input takes about a millisecond. So once a run of inputs has had many, the oracle stops at a
// lower precision for the rest of that run.
struct Patience {
  int undecided = 0;

  mpfr_prec_t last_precision() const { return undecided < 256 ? kLastPrecision : 512; }
};

// Raises the precision, from `precision`, until want and the binade of f are decided. Returns nothing if want
// is still undecided at the last precision.
std::optional<Exact> try_to_decide(const Expression& function, Format format, const Point& point,
                                   mpfr_prec_t precision = kFirstPrecision, Patience* patience = nullptr);

// The same for a caller that cannot go on without want: it throws an Error that says so.
Exact decide(const Expression& function, Format format, const Point& point,
             mpfr_prec_t precision = kFirstPrecision);

// Whether f at the point is at most `limit` from `value`. A distance that no precision tells from the limit
// is within it, and an f that no precision bounds is not.
bool is_within(const Expression& function, const Point& point, double value, double limit,
               Patience* patience = nullptr);

// Why an input can be undecided and what to do about it, as a sentence for the user.
std::string undecided_advice();

// The sign of f(b) - f(a), or 0 if they are equal or no precision tells them apart.
int direction_between(const Expression& function, double a, double b);

// f(x) to `bits` significant bits, or NaN if f(x) is undefined or no precision gives that many bits.
BigFloat approximate(const Expression& function, double x, mpfr_prec_t bits);

// The result of an MPFR function at x, as an odd double (see round_to).
double odd_value(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double x);

}  // namespace ulplab::exact
