#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/number/format.h"

namespace ulplab::dump {

using ArrayShape = std::vector<uint64_t>;

// "(8, 2048)", as Python writes it.
std::string shape_text(const ArrayShape& shape);

// The type that a file's header gives its elements.
struct StoredType {
  std::string name{};  // as the header writes it
  // Absent for float64, and for integers and opaque bytes, which may be the patterns of a dtype that is not
  // named.
  std::optional<Type> dtype{};
  size_t bytes = 0;
  char kind = 'f';  // as NumPy has it: f for floats, i, u and b for integers and bools, V for opaque bytes

  bool is_float64() const { return kind == 'f' && bytes == sizeof(double); }

  // Whether its elements are read as they are, as the patterns of this type.
  bool has_patterns_of(Type type) const;

  // The type of a result that has its values, if there is one.
  std::optional<Type> as_result() const;

  // "fp16", "float64" or "16-bit integers"
  std::string text() const;
};

StoredType stored_type(Type type, std::string_view name = "");

// The type with a .npy `descr` such as <f2, or with a name such as F16, float16 or DT_FLOAT16. Both throw if
// no dtype can be read from that type. `file` is for the message.
StoredType type_of_descr(const std::string& file, std::string_view descr);
StoredType type_of_name(const std::string& file, std::string_view name);

// How the elements of a binary file are stored.
struct ArrayLayout {
  StoredType type{};
  bool big_endian = false;
  bool fortran_order = false;
  ArrayShape shape{};
  std::optional<uint64_t> elements{};  // absent for a raw file
  bool rounds = false;  // whether an element that the dtype does not hold is rounded, and not refused

  // Sets `shape` and `elements`. Throws if they are over the limits.
  void set_shape(const std::string& file, ArrayShape lengths);
};

}  // namespace ulplab::dump
