#include "ulplab/dump/array_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "ulplab/base/error.h"

namespace ulplab::dump {
namespace {

constexpr size_t kMostAxes = 64;
constexpr uint64_t kMostElements = uint64_t{1} << 56U;

// A type that is no dtype, but can hold the values or the bit patterns of one.
struct Carrier {
  std::string_view descr;
  std::string_view safetensors;
  std::string_view numpy;
  size_t bytes;
};

constexpr auto kCarriers = std::to_array<Carrier>({
    {"f8", "f64", "float64", 8},
    {"u2", "u16", "uint16", 2},
    {"i2", "i16", "int16", 2},
    {"u4", "u32", "uint32", 4},
});

StoredType stored_dtype(std::string_view name, Type dtype) {
  return {std::string(name), dtype, static_cast<size_t>(width_of(dtype) / 8)};
}

[[noreturn]] void fail_for_type(const std::string& file, std::string_view name) {
  fail("{} holds dtype {}, which is not {}; save the values in the type that the device computed them in",
       file, in_quotes(name), type_choices(float_types()));
}

}  // namespace

std::string shape_text(const ArrayShape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string StoredType::text() const {
  if (dtype) return std::string(name_of(*dtype));
  return is_float64() ? "float64" : fmt::format("{}-bit integers", 8 * bytes);
}

StoredType type_of_descr(const std::string& file, std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const Type dtype : float_types()) {
    if (code == info(dtype).descr) return stored_dtype(descr, dtype);
  }
  const auto* carrier = std::ranges::find(kCarriers, code, &Carrier::descr);
  if (carrier == kCarriers.end()) fail_for_type(file, descr);
  return {std::string(descr), std::nullopt, carrier->bytes};
}

StoredType type_of_name(const std::string& file, std::string_view name) {
  const std::string plain = lower_case(name.substr(name.starts_with("DT_") ? 3 : 0));
  for (const Carrier& carrier : kCarriers) {
    if (plain == carrier.safetensors || plain == carrier.numpy)
      return {std::string(name), std::nullopt, carrier.bytes};
  }
  try {
    return stored_dtype(name, parse_dtype(plain));
  } catch (const Error&) {
    fail_for_type(file, name);
  }
}

void ArrayLayout::set_shape(const std::string& file, ArrayShape lengths) {
  shape = std::move(lengths);
  uint64_t count = 1;
  for (const uint64_t length : shape) {
    if (shape.size() > kMostAxes || __builtin_mul_overflow(count, length, &count) || count > kMostElements)
      fail("{} has a shape of over {} axes or 2^56 elements; save it again", file, kMostAxes);
  }
  elements = count;
}

}  // namespace ulplab::dump
