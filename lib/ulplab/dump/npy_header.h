#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ulplab/dump/input_file.h"
#include "ulplab/number/format.h"

namespace ulplab::dump {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

using ArrayShape = std::vector<uint64_t>;

// "(8, 2048)", as Python writes it.
std::string shape_text(const ArrayShape& shape);

// How the elements of a binary file are stored.
struct ArrayLayout {
  std::string descr{};  // NumPy's name for the type
  // Absent for an array of integers, which are bit patterns of a dtype that the file does not name.
  std::optional<Type> dtype{};
  size_t element_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  ArrayShape shape{};
  std::optional<uint64_t> elements{};
  uint64_t offset = 0;  // of the first element
};

// Reads the header, and leaves the file at the first element.
ArrayLayout read_npy_header(InputFile& file);

// The header's length is the same for every one-axis shape, so a writer can fill in the count afterwards.
std::string npy_header(Type dtype, const ArrayShape& shape);

}  // namespace ulplab::dump
