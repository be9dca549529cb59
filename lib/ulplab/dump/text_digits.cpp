#include "ulplab/dump/text_digits.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace ulplab::dump {
namespace {

// Fewer inexact values than this, with at most this many digits, may have been typed by hand.
constexpr uint64_t kFewValues = 16;
constexpr int kTypedDigits = 3;

// %f prints this many. A file that is padded to them was rounded, even if every value happens to be exact.
constexpr int kPrintfDecimals = 6;

// Shortest decimals leave out this many bits in all with a chance of about 1 in 4,000.
constexpr double kUnlikelyBits = 12;

// Beyond the range of every dtype, in both directions.
constexpr int kFarthestOrder = 64;

double ten_to(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<double, 2 * kFarthestOrder + 1> powers{1e-64};
    for (size_t i = 1; i < powers.size(); ++i) powers.at(i) = powers.at(i - 1) * 10;
    return powers;
  }();
  return kPowers.at(std::clamp(exponent, -kFarthestOrder, kFarthestOrder) + kFarthestOrder);
}

// Whether a step between decimals is larger than a ULP, by more than the rounding of ten_to().
bool is_coarser(double step, double ulp) { return step > ulp * (1 + 1e-9); }

}  // namespace

DecimalSpelling::DecimalSpelling(std::string_view number) {
  int end = 0;
  int dot = -1;
  for (; end < std::ssize(number) && (number[end] | ' ') != 'e'; ++end) dot = number[end] == '.' ? end : dot;
  point = dot >= 0;
  exponent = end < std::ssize(number);
  if (!point) dot = end;
  int16_t shift = 0;
  if (exponent)
    std::from_chars(&number[end + (number[end + 1] == '+' ? 2 : 1)], number.data() + number.size(), shift);
  int first = 0;
  while (first < end && number[first] <= '0') ++first;
  int last = end;
  while (last > first && number[last - 1] <= '0') --last;
  digits = last - first - (first < dot && dot < last ? 1 : 0);
  padded = end - first - (first < dot && point ? 1 : 0);
  order = dot - first + (first > dot ? 1 : 0) + shift;
  decimals = (point ? end - dot - 1 : 0) - shift;
}

DigitCheck::DigitCheck(Format format, bool may_be_typed)
    : format_(format), may_be_typed_(may_be_typed), by_binade_(format.emax - format.emin() + 1) {}

void DigitCheck::Least::see(double candidate, std::string_view text) {
  if (candidate >= size) return;
  size = candidate;
  cell = text;
}

void DigitCheck::see(std::string_view cell, const DecimalSpelling& spelling, double value, double error) {
  const int binade = std::clamp(exponent_of(value), format_.emin(), format_.emax);
  const double ulp = power_of_two(format_.ulp_exponent(binade));
  // The zeros of 65500.0 only reach its point, while those of 1.500e+00 were printed as digits.
  most_digits_ =
      std::max(most_digits_, spelling.exponent || spelling.decimals > 1 ? spelling.padded : spelling.digits);
  if (spelling.decimals > most_decimals_) widest_ulp_ = 0;
  most_decimals_ = std::max(most_decimals_, spelling.decimals);
  least_decimals_ = std::min(least_decimals_, spelling.decimals);
  exponents_ = exponents_ || spelling.exponent;
  ulp_.see(ulp, cell);
  if (error == 0) return;
  ++inexact_;
  ++by_binade_[binade - format_.emin()];
  inexact_ulp_.see(ulp, cell);
  if (spelling.decimals == most_decimals_) widest_ulp_ = std::max(widest_ulp_, ulp);
  const double scale = ten_to(-spelling.order);
  relative_ulp_.see(ulp * scale, cell);
  most_relative_error_ = std::max(most_relative_error_, error * scale);
}

// A printer such as %.8g leaves every cell within half a last digit of a value. A cell that is further off
// shows that each was written as short as its value allows, which loses nothing.
bool DigitCheck::lacks_digits() const {
  const double step = ten_to(-most_digits_);
  return is_coarser(step, relative_ulp_.size) && most_relative_error_ <= 0.51 * step;
}

// Decimals that were rounded to some places and then lost their trailing zeros, as after np.round.
bool DigitCheck::lacks_decimals() const {
  double missing_bits = 0;
  for (int binade = format_.emin(); binade <= format_.emax; ++binade) {
    const double bits = std::log2(ten_to(-most_decimals_)) - format_.ulp_exponent(binade);
    missing_bits += std::max(bits, 0.0) * static_cast<double>(by_binade_[binade - format_.emin()]);
  }
  // A large value with a needless last decimal shows that the printer counted decimals, and not digits.
  const bool counted = most_decimals_ > 1 && widest_ulp_ >= ten_to(1 - most_decimals_);
  return missing_bits > (counted ? 0 : kUnlikelyBits);
}

std::optional<std::string> DigitCheck::doubtful_cell() const {
  const bool fixed = !exponents_ && least_decimals_ == most_decimals_;
  const bool printed = fixed && most_decimals_ >= kPrintfDecimals;
  const bool typed = may_be_typed_ && inexact_ < kFewValues && most_digits_ <= kTypedDigits;
  if (!printed && (inexact_ == 0 || typed)) return std::nullopt;
  if (fixed && is_coarser(ten_to(-most_decimals_), ulp_.size)) return ulp_.cell;
  if (lacks_digits()) return relative_ulp_.cell;
  return inexact_ > 0 && lacks_decimals() ? std::optional(inexact_ulp_.cell) : std::nullopt;
}

}  // namespace ulplab::dump
