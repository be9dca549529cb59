#include "ulplab/dump/text_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/number/rounding.h"
#include "ulplab/number/value_text.h"

namespace ulplab::dump {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

// The largest relative error of printing a value, indexed by the number of significant digits.
constexpr auto kPrintingError = [] {
  std::array<double, 16> errors{0, 0.51};
  for (size_t digits = 2; digits < errors.size(); ++digits) errors.at(digits) = errors.at(digits - 1) / 10;
  return errors;
}();

bool has_hex_prefix(std::string_view text) {
  return text.size() > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

// The digits of 0x3c00 or bits:0x3c00, or nothing.
std::string_view pattern_digits(std::string_view cell) {
  if (cell.size() > 5 && cell[4] == ':' && lower_case(cell.substr(0, 4)) == "bits") cell.remove_prefix(5);
  if (!has_hex_prefix(cell) || cell.find_first_not_of(kHexDigits, 2) != std::string_view::npos) return {};
  return cell.substr(2);
}

// Reads a decimal, a hex float, inf or nan. Past the range of a double it gives result_out_of_range.
std::errc read_number(std::string_view text, double& value) {
  std::string_view size = without_sign(text);
  const bool hex = has_hex_prefix(size);
  if (hex) size.remove_prefix(2);
  if (size.empty() || size[0] == '-' ||
      (hex && (size.find_first_of("pP.") == std::string_view::npos ||
               size.find_first_of("nN") != std::string_view::npos))) {
    return std::errc::invalid_argument;
  }
  const char* end = size.data() + size.size();
  const auto [stop, error] =
      std::from_chars(size.data(), end, value, hex ? std::chars_format::hex : std::chars_format::general);
  if (text[0] == '-') value = -value;
  return stop == end ? error : std::errc::invalid_argument;
}

bool is_number(std::string_view text) {
  double value = 0;
  return read_number(text, value) != std::errc::invalid_argument;
}

// True and False, as Python and pandas write a bool.
std::optional<Bits> truth_of(std::string_view cell) {
  if (cell == "True" || cell == "true" || cell == "TRUE") return 1;
  return cell == "False" || cell == "false" || cell == "FALSE" ? std::optional<Bits>(0) : std::nullopt;
}

// The cell with its first comma replaced by a point, if that comma is between digits. Otherwise empty.
std::string with_point(std::string_view cell) {
  const size_t comma = cell.find(',');
  if (comma == 0 || comma >= cell.size() - 1 || !is_decimal_digit(cell[comma - 1]) ||
      !is_decimal_digit(cell[comma + 1]))
    return {};
  std::string number(cell);
  number[comma] = '.';
  return number;
}

[[noreturn]] void fail_not_a_value(std::string_view cell) {
  if (cell == "...") fail("'...' stands for values that the printer left out; save the array with np.save");
  if (cell.empty()) fail("a value is missing; write NaN as nan");
  fail("{} is not a value; write a decimal, a hex float (0x1.8p+1), inf, nan or a bit pattern (0x3c00)",
       in_quotes(cell.substr(0, 60)));
}

}  // namespace

bool is_bare_pattern(std::string_view cell, int width) {
  return std::ssize(cell) == width / 4 && cell.find_first_not_of(kHexDigits) == std::string_view::npos;
}

bool is_plainly_hex(std::string_view cell) {
  return (is_bare_pattern(cell, 16) || is_bare_pattern(cell, 32)) && !is_number(cell);
}

bool spells_value(std::string_view cell) {
  return !cell.empty() && (is_number(cell) || truth_of(cell) || !pattern_digits(cell).empty() ||
                           is_plainly_hex(cell) || is_number(with_point(cell)));
}

TextValues::TextValues(Type dtype, bool bare_hex, bool may_be_typed)
    : dtype_(dtype), format_(format_of(dtype)), bare_hex_(bare_hex), digits_(format_, may_be_typed) {}

Bits TextValues::parse(std::string_view cell) {
  if (cells_++ == 0) first_cell_ = cell;
  if (bare_hex_) {
    if (is_bare_pattern(cell, format_.width)) return parse_pattern(cell, cell);
    fail("{} is not {} hex digits, as the {} patterns in this file must be; check it and the dtype",
         in_quotes(cell.substr(0, 60)), format_.width / 4, dtype_name(dtype_));
  }
  if (const std::string_view digits = pattern_digits(cell); !digits.empty())
    return parse_pattern(cell, digits);
  return format_.is_whole() ? parse_whole(cell) : parse_decimal(cell, cell);
}

Bits TextValues::parse_whole(std::string_view cell) const {
  if (const std::optional<Bits> truth = truth_of(cell)) return *truth;
  double value = 0;
  const bool read = read_number(cell, value) == std::errc();
  const Bits bits = round_to(format_, value);
  if (!read || format_.to_double(bits) != value)
    fail("{} is not a value of {}, which has the whole numbers from {} to {}; check {}",
         in_quotes(cell.substr(0, 60)), dtype_name(dtype_), format_.ordinal(format_.lowest()),
         format_.max_finite(), option_text("out_dtype"));
  return bits;
}

Bits TextValues::parse_pattern(std::string_view cell, std::string_view digits) {
  uint64_t bits = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), bits, 16).ec != std::errc() ||
      bits >> format_.width != 0) {
    fail("{} does not fit in the {} bits of {}; check the dtype", in_quotes(cell), format_.width,
         dtype_name(dtype_));
  }
  short_patterns_ += digits.size() == 4 ? 1 : 0;
  long_patterns_ += digits.size() > 4 ? 1 : 0;
  return dtype_ == Type::boolean && bits > 1 ? 1 : static_cast<Bits>(bits);
}

Bits TextValues::parse_decimal_comma(std::string_view cell) {
  const std::string number = cell.empty() ? "" : with_point(cell);
  if (!is_number(number)) fail_not_a_value(cell);
  if (commas_++ == 0) first_comma_ = cell;
  const std::string_view size = without_sign(cell);
  const size_t comma = size.find(',');
  if (comma <= 3 && size.size() == comma + 4 && size[0] != '0') ++thousands_commas_;
  return parse_decimal(cell, number);
}

Bits TextValues::parse_decimal(std::string_view cell, std::string_view number) {
  double value = 0;
  const std::errc error = read_number(number, value);
  if (error == std::errc::invalid_argument) return parse_decimal_comma(cell);
  if (std::isinf(value) && !format_.has_infinity)
    fail("{} has no infinity; check the dtype", name_of(dtype_));
  if (!std::isfinite(value)) return round_to(format_, value);
  const Bits bits = rounded(cell, number, value, error == std::errc());
  if (has_hex_prefix(without_sign(number))) {
    if (format_.to_double(bits) != value && foreign_++ == 0) first_foreign_ = cell;
    return bits;
  }
  const DecimalSpelling spelling(number);
  if (spelling.point && cell.data() == number.data()) ++points_;
  if (points_ > 0 && commas_ > 0)
    fail(
        "the file has both decimal points and commas inside numbers, as in {}; write points alone, and no "
        "thousands separators",
        in_quotes(first_comma_));
  note(cell, value, bits, spelling);
  return bits;
}

Bits TextValues::rounded(std::string_view cell, std::string_view number, double value, bool in_range) const {
  Bits bits = round_to(format_, value);
  // Rounding through a double is wrong only if the double is a tie, and a tie ends in many zero bits.
  const bool may_tie = std::countr_zero(std::bit_cast<uint64_t>(value)) >= 52 - format_.precision;
  if (!in_range || (may_tie && format_.to_double(bits) != value)) bits = parse_value(format_, number);
  if (format_.magnitude(bits) == format_.infinity() && overflows(format_, parse_real(format_, number)))
    fail("{} is too large for {}; check the dtype{}", in_quotes(cell), name_of(dtype_),
         format_.has_infinity ? ", or write inf" : "");
  return bits;
}

void TextValues::note(std::string_view cell, double value, Bits bits, const DecimalSpelling& spelling) {
  const double size = std::abs(value);
  const double error = std::abs(format_.to_double(bits) - value);
  ++decimals_;
  if (!spelling.point) {
    pattern_shaped_ += is_bare_pattern(cell, format_.width) ? 1 : 0;
    integers_ += spelling.exponent ? 0 : 1;
    // The patterns of a byte are as small as its values, but few of them are values.
    const bool large = (format_.width == 8 ? error != 0 : size >= (format_.width == 16 ? 0x1p12 : 0x1p23)) &&
                       size < power_of_two(format_.width);
    if (large && !spelling.exponent && large_integers_++ == 0) first_large_integer_ = cell;
  }
  digits_.see(cell, spelling, value, error);
  if (error == 0) return;
  const size_t digits = std::min<size_t>(spelling.digits, kPrintingError.size() - 1);
  if (error > size * kPrintingError.at(digits) && foreign_++ == 0) first_foreign_ = cell;
}

void TextValues::check_unambiguous() const {
  if (dtype_ == Type::fp32 && short_patterns_ > 0 && long_patterns_ == 0)
    fail(
        "holds bit patterns of four hex digits, and is read as fp32; give dtype fp16 or bf16, or write all "
        "eight");
  if (integers_ == cells_ && 2 * large_integers_ > cells_)
    fail(
        "holds only integers such as {}, which may be values or bit patterns; write values with a decimal "
        "point, or patterns in hex with 0x",
        in_quotes(first_large_integer_));
  if (pattern_shaped_ == cells_ && cells_ > 0)
    fail(
        "holds only cells such as {}, which may be decimal values or hex bit patterns; write values with a "
        "decimal point, or patterns with 0x",
        in_quotes(first_cell_));
  if (thousands_commas_ == commas_ && commas_ > 0)
    fail(
        "has numbers such as {}, whose comma may mark decimals or thousands; write a decimal point, and no "
        "thousands separators",
        in_quotes(first_comma_));
}

Doubts TextValues::doubts(std::string advice) const {
  Doubts doubts;
  if (foreign_ > 0)
    doubts.warnings.push_back(
        fmt::format("has {} that {} does not hold, such as {}; each was rounded to nearest",
                    count_text(foreign_, "value"), name_of(dtype_), in_quotes(first_foreign_)));
  if (const std::optional<std::string> cell = digits_.doubtful_cell()) {
    if (advice.empty())
      advice = fmt::format("print with %.{}g", std::ceil(format_.precision * std::log10(2.0)) + 1);
    doubts.too_few_digits = true;
    doubts.warnings.push_back(fmt::format(
        "has too few digits to tell {} values apart, as in {}, so the rounding of the text counts as "
        "error; {}",
        name_of(dtype_), in_quotes(*cell), advice));
  }
  return doubts;
}

}  // namespace ulplab::dump
