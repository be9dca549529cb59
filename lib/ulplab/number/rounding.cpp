#include "ulplab/number/rounding.h"

#include <algorithm>
#include <cmath>

#include "ulplab/base/error.h"

namespace ulplab::inline number {
namespace {

constexpr std::array<std::string_view, 6> kNames = {"rint", "round", "floor", "ceil", "trunc", "odd"};

// |value| / 2^quantum rounded to an integer, for a finite value below 2^(quantum + 52).
uint64_t count_quanta(double value, int quantum, Rounding mode) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const int exponent = exponent_of(value);
  const uint64_t hidden = exponent > -1023 ? uint64_t{1} << 52U : 0;
  const uint64_t significand = (bits & ((uint64_t{1} << 52U) - 1)) | hidden;
  const int dropped = std::min(quantum - (exponent - 52), 60);
  const uint64_t kept = significand >> dropped;
  const uint64_t rest = significand - (kept << dropped);
  const uint64_t half = uint64_t{1} << (dropped - 1);
  const bool odd = (kept & 1U) != 0;
  bool up = false;
  switch (mode) {
    case Rounding::rint: up = rest + (kept & 1U) > half; break;
    case Rounding::round: up = rest >= half; break;
    case Rounding::floor: up = rest != 0 && std::signbit(value); break;
    case Rounding::ceil: up = rest != 0 && !std::signbit(value); break;
    case Rounding::trunc: break;
    case Rounding::odd: up = rest != 0 && !odd; break;
  }
  return kept + (up ? 1 : 0);
}

Bits round_to_whole(Format format, double value, Rounding mode) {
  if (format.coding == Coding::truth) return value != 0 ? 1 : 0;
  if (std::isnan(value)) return 0;
  const double whole =
      std::clamp(round_to_integral(value, mode), format.to_double(format.lowest()), format.largest());
  return format.from_ordinal(static_cast<int64_t>(whole));
}

// For a finite value in or below the last binade.
Bits round_to_tapered(Format format, double value, int binade, Rounding mode) {
  const int64_t hidden = int64_t{1} << hifloat::fraction_bits(binade);
  const auto significand = static_cast<int64_t>(count_quanta(value, format.ulp_exponent(binade), mode));
  const int64_t rank =
      std::min(format.ordinal(hifloat::power(binade)) + significand - hidden,
               format.ordinal(rounds_outward(mode, value < 0) ? format.infinity() : format.max_finite()));
  return format.from_ordinal(value < 0 ? -rank : rank);
}

}  // namespace

std::string_view name_of(Rounding mode) { return kNames.at(static_cast<size_t>(mode)); }

Rounding parse_rounding(std::string_view name) {
  for (const Rounding mode : kRoundings) {
    if (name_of(mode) == lower_case(name)) return mode;
  }
  throw Error(unknown_name("rounding mode", name, {kNames.begin(), kNames.end()}));
}

Bits round_to(Format format, double value, Rounding mode) {
  if (format.is_whole()) return round_to_whole(format, value, mode);
  if (std::isnan(value)) return format.quiet_nan();
  const Bits sign = std::signbit(value) ? format.sign_bit() : 0;
  if (std::isinf(value)) return sign | format.infinity();
  const int binade = std::max(exponent_of(value), format.emin());
  if (binade > format.emax)
    return sign | (rounds_outward(mode, sign != 0) ? format.infinity() : format.max_finite());
  if (format.is_tapered()) return round_to_tapered(format, value, binade, mode);
  // The hidden bit, and a carry out of the significand, add to the exponent field.
  const auto significand = static_cast<Bits>(count_quanta(value, format.ulp_exponent(binade), mode));
  const Bits field = static_cast<Bits>(binade - format.emin()) << format.fraction_bits();
  return sign | std::min(field + significand, format.infinity());
}

bool overflows(Format format, double value, Rounding mode) {
  if (std::isnan(value) || format.coding == Coding::truth) return false;
  if (std::isinf(value)) return true;
  const double ulp = format.ulp_at(value);
  const double rounded = round_to_integral(value / ulp, mode) * ulp;
  return rounded > format.largest() || rounded < format.to_double(format.lowest());
}

bool holds_all(Format wide, Format narrow) {
  if (wide.largest() < narrow.largest() || wide.to_double(wide.lowest()) > narrow.to_double(narrow.lowest()))
    return false;
  if (!narrow.is_whole() && (wide.is_whole() || (narrow.has_infinity && !wide.has_infinity))) return false;
  for (int binade = narrow.ulp_exponent(narrow.emin()); binade <= narrow.emax; ++binade) {
    if (wide.ulp_exponent(binade) > narrow.ulp_exponent(binade)) return false;
  }
  return true;
}

double round_to_integral(double value, Rounding mode) {
  if (exponent_of(value) >= 52) return value;
  return std::copysign(static_cast<double>(count_quanta(value, 0, mode)), value);
}

double odd_sum(double a, double b) {
  const auto [sum, error] = two_sum(a, b);
  if (!std::isfinite(sum) || error == 0) return sum;
  const uint64_t toward_zero = std::bit_cast<uint64_t>(sum) - ((error < 0) != (sum < 0) ? 1 : 0);
  return std::bit_cast<double>(toward_zero | 1U);
}

}  // namespace ulplab::inline number
