#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/number/format.h"

namespace ulplab::test {

using Patterns = std::vector<Bits>;

std::string raw_bytes(const Patterns& patterns, size_t width = 2, bool big_endian = false);

// A .npy file as NumPy's documentation lays it out.
std::string npy_bytes(std::string_view descr, std::string_view shape, std::string_view data,
                      bool fortran_order = false, int version = 1);

// 0 to 0xffff
Patterns every_16_bit_pattern();

// All of FILE or FILE:COLUMN, in small pieces.
Patterns read_dump(std::string_view name, std::optional<Type> dtype,
                   std::vector<std::string>* warnings = nullptr);

}  // namespace ulplab::test
