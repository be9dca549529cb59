#include "ulplab/number/value_text.h"

#include <charconv>
#include <cmath>
#include <optional>

#include "ulplab/base/error.h"
#include "ulplab/number/big_float.h"
#include "ulplab/number/rounding.h"

namespace ulplab::inline number {
namespace {

std::optional<Bits> parse_raw_bits(Format format, std::string_view text) {
  const std::string lower = lower_case(trim(text));
  std::string_view digits = lower;
  if (!digits.starts_with("bits:")) return std::nullopt;
  const bool hex = digits.starts_with("bits:0x");
  digits.remove_prefix(hex ? 7 : 5);
  uint64_t bits = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, bits, 16);
  if (!hex || error == std::errc::invalid_argument || stop != end)
    fail("{} is not a bit pattern; write it in hex, as in bits:0x3c00", in_quotes(text));
  if (error != std::errc() || bits >> format.width != 0)
    fail("{} does not fit in {} bits; check {}", in_quotes(text), format.width, option_text("dtype"));
  return static_cast<Bits>(bits);
}

}  // namespace

double parse_real(Format format, std::string_view text) {
  if (const auto bits = parse_raw_bits(format, text)) return format.to_double(*bits);
  const std::string lower = lower_case(trim(text));
  if (format.coding == Coding::truth && (lower == "true" || lower == "false")) return lower == "true" ? 1 : 0;
  const bool hex = lower.find("0x") != std::string::npos;
  if (hex && lower.find_first_of("p.") == std::string::npos)
    fail("{} could be a number or a bit pattern; write {}p0 or bits:{}", in_quotes(text), printable(lower),
         printable(lower));
  BigFloat value(0, 64);
  char* stop = nullptr;
  const int ternary = mpfr_strtofr(value.get(), lower.c_str(), &stop, hex ? 16 : 10, MPFR_RNDZ);
  if (lower.empty() || stop != lower.c_str() + lower.size() || lower.find('@') != std::string::npos)
    fail("{} is not a value; write a decimal, a hex float (0x1.8p+1), inf, nan or bits:0x3c00",
         in_quotes(text));
  return value.odd_double(ternary == 0 ? 0 : ternary < 0 ? 1 : -1);
}

Bits parse_value(Format format, std::string_view text) {
  if (const auto bits = parse_raw_bits(format, text)) return *bits;
  return round_to(format, parse_real(format, text));
}

std::string bits_text(Type type, Bits bits) {
  return fmt::format("0x{:0{}x}", bits, (width_of(type) + 3) / 4);
}

std::string value_text(Format format, Bits bits) {
  if (format.is_whole()) return std::to_string(format.ordinal(bits));
  const double value = format.to_double(bits);
  if (!std::isfinite(value) || value == 0) return fmt::format("{}", value);
  std::string exact = fmt::format("{:.9g}", value);
  if (parse_real(format, exact) == value) return exact;
  for (int digits = 1; digits < 9; ++digits) {
    std::string text = fmt::format("{:.{}g}", value, digits);
    if (parse_value(kFp32, text) == round_to(kFp32, value)) return text;
  }
  return exact;
}

std::string hex_float_text(Format format, Bits bits) { return fmt::format("{:a}", format.to_double(bits)); }

}  // namespace ulplab::inline number
