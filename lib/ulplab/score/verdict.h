#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "ulplab/exact/oracle.h"
#include "ulplab/exact/screen.h"
#include "ulplab/number/format.h"

namespace ulplab::score {

// The judgement of one output. A format here is the result's. docs/error-and-cost.md has the definitions.

enum class Fault : uint8_t { nan, inf, zero, zero_sign, none };
inline constexpr std::array kFaults = {Fault::nan, Fault::inf, Fault::zero, Fault::zero_sign};
std::string_view name_of(Fault fault);

// Ways to state an error, as positions in Errors.
enum Metric : uint8_t { kUlp, kRelative, kAbsolute };
inline constexpr std::array kMetrics = {kUlp, kRelative, kAbsolute};

// An entry is negative if the output has no error in that metric.
using Errors = std::array<double, kMetrics.size()>;
inline constexpr Errors kNoErrors = {-1, -1, -1};

// One input of a subject. An operand that it does not have is 0.
using Input = InputBits;

struct Verdict {
  Bits want = 0;
  Fault fault = Fault::none;
  int64_t distance = 0;
  Errors error = kNoErrors;
  Errors bound = kNoErrors;  // an upper bound on the true error
  bool undecided = false;    // no precision found want, so the other members mean nothing
  bool excused = false;      // it is within the absolute tolerance, so it has no fault, distance or error
  bool skipped = false;      // f is NaN and the result is an integer, so the other members mean nothing

  bool has_want() const { return !undecided && !skipped; }
};

// The widest bounds from the screen that can be used: in ULP, or relative to an error above 1 ULP.
inline constexpr double kWidestBounds = 4e-6;

// This factor covers the rounding in the arithmetic that computes an error's bound.
inline constexpr double kBoundPadding = 1 + 0x1p-48;

// An integer has no faults: any wrong value is an error in ULP.
constexpr Fault fault_of(Format format, Bits got, Bits want) {
  if (format.is_whole()) return Fault::none;
  if (format.is_nan(got) || format.is_nan(want))
    return format.is_nan(got) == format.is_nan(want) ? Fault::none : Fault::nan;
  if (format.is_inf(got) || format.is_inf(want)) return got == want ? Fault::none : Fault::inf;
  if (!format.is_zero(got)) return Fault::none;
  if (format.magnitude(want) > 1) return Fault::zero;
  return format.is_zero(want) && got != want ? Fault::zero_sign : Fault::none;
}

// Tells from bounds on f whether want is NaN, infinite, zero or normal, far more quickly than rounding them
// does.
class WantKinds {
 public:
  explicit WantKinds(Format format)
      : format_(format),
        underflow_(format.to_double(1) / 2),
        least_normal_(format.to_double(format.min_normal())),
        largest_(format.largest()) {}

  // A pattern that has the same faults as want with every output, if the bounds are clearly of one of those
  // kinds.
  std::optional<Bits> like_want(exact::Interval<double> f) const {
    if (!format_.is_binary() || !format_.has_infinity || f.is_unknown() || f.straddles_zero())
      return std::nullopt;
    if (f.is_nan()) return format_.quiet_nan();
    const Bits sign = f.is_negative() ? format_.sign_bit() : 0;
    const exact::Interval<double> size = f.magnitude();
    if (size.hi < underflow_) return sign;
    if (size.lo >= 2 * largest_) return sign | format_.infinity();
    return size.lo >= least_normal_ && size.hi <= largest_ ? std::optional(sign | format_.one())
                                                           : std::nullopt;
  }

 private:
  Format format_;
  double underflow_, least_normal_, largest_;
};

// The correctly rounded value of everything within the bounds, if that is one value.
std::optional<exact::Want> wanted_within(Format format, exact::Interval<double> f);
// Its bits alone.
std::optional<Bits> want_within(Format format, exact::Interval<double> f);

// want at an input, from the screen or else from MPFR. Returns nothing if it is undecided.
std::optional<exact::Want> want_at(exact::Screen& screen, Format format, const exact::Point& point,
                                   exact::Patience* patience = nullptr);

// Judges an output of any result type from bounds on f. Returns nothing if they are too wide to decide.
std::optional<Verdict> judge_within(Format format, exact::Interval<double> f, Bits got);

// The same from MPFR's bounds, as the oracle's read-off gives them.
Verdict judge_against(const exact::Exact& exact, Format format, Bits got);

// Judges an output with MPFR.
Verdict judge_exactly(const exact::Expression& function, Format format, const exact::Point& point, Bits got,
                      exact::Patience* patience = nullptr);

struct Budget {
  Metric metric = kUlp;
  double limit = 0;
};

// Whether the output's error is over the budget, decided exactly however close the two are. The output must
// have an error in the budget's metric. `screened` is the screen's bounds on f.
bool exceeds(Budget budget, const exact::Expression& function, Format format, const exact::Point& point,
             Bits got, exact::Interval<double> screened);

}  // namespace ulplab::score
