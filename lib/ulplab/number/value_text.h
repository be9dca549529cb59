#pragma once

#include <string>
#include <string_view>

#include "ulplab/number/format.h"

namespace ulplab::inline number {

// Reads a decimal, a hex float, inf, nan or bits:0x... and gives the odd double of the exact value (see
// round_to), so that rounding it in any mode rounds the text once.
double parse_real(Format format, std::string_view text);

// The same, rounded to nearest. Raw bits are kept as they are, NaN payloads included.
Bits parse_value(Format format, std::string_view text);

// "0x3c00": lower case, as wide as the type.
std::string bits_text(Type type, Bits bits);

// A decimal that reads back to the same bits: exact where nine digits hold it, and otherwise the shortest
// that identifies the value among fp32's.
std::string value_text(Format format, Bits bits);

// "0x1.8p+1"
std::string hex_float_text(Format format, Bits bits);

}  // namespace ulplab::inline number
