#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ulplab/dump/input_file.h"
#include "ulplab/number/format.h"

namespace ulplab {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

using ArrayShape = std::vector<uint64_t>;

// "(8, 2048)", as Python writes it.
std::string shape_text(const ArrayShape& shape);

// How the elements of a binary file lie.
struct ArrayLayout {
  std::string descr{};  // NumPy's name for the type
  // Integers are bit patterns, of a dtype that the file does not name.
  std::optional<Type> dtype{};
  size_t element_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  ArrayShape shape{};
  std::optional<uint64_t> elements{};
  uint64_t offset = 0;  // of the first element
};

// Reads up to the first element.
ArrayLayout read_npy_header(InputFile& file);

// Its length is the same for every shape of one axis.
std::string npy_header(Type dtype, const ArrayShape& shape);

}  // namespace ulplab
