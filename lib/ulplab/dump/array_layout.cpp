#include "ulplab/dump/array_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "ulplab/base/error.h"

namespace ulplab::dump {
namespace {

constexpr size_t kMostAxes = 64;
constexpr uint64_t kMostElements = uint64_t{1} << 56U;

// A type that is no dtype, but can hold the values or the bit patterns of one, or those of a result.
struct Carrier {
  std::string_view descr;  // its kind and its size in bytes
  std::string_view safetensors;
  std::string_view numpy;

  StoredType named(std::string_view name) const {
    return {std::string(name), std::nullopt, static_cast<size_t>(descr[1] - '0'), descr[0]};
  }
};

constexpr auto kCarriers = std::to_array<Carrier>({
    {"f8", "f64", "float64"},
    {"V1", "void8", "void8"},
    {"b1", "bool", "bool"},
    {"u1", "u8", "uint8"},
    {"i1", "i8", "int8"},
    {"u2", "u16", "uint16"},
    {"i2", "i16", "int16"},
    {"u4", "u32", "uint32"},
    {"i4", "i32", "int32"},
    {"i8", "i64", "int64"},
});

[[noreturn]] void fail_for_type(const std::string& file, std::string_view name) {
  fail("{} holds dtype {}, which is not {}; save the values in the type that the device computed them in",
       file, in_quotes(name), type_choices(result_types()));
}

}  // namespace

std::string shape_text(const ArrayShape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

// An int32 is taken for what it says, since that is a type of results. A byte may be either.
bool StoredType::has_patterns_of(Type type) const {
  if (dtype || 8 * bytes != static_cast<size_t>(width_of(type))) return dtype == type;
  return is_float(type) ? kind != 'b' && as_result() != Type::i32 : as_result() == type;
}

std::optional<Type> StoredType::as_result() const {
  if (dtype || kind == 'V') return dtype;
  for (const Type type : result_types()) {
    if (info(type).descr == fmt::format("{}{}", kind, bytes)) return type;
  }
  return std::nullopt;
}

std::string StoredType::text() const {
  if (const std::optional<Type> type = as_result()) return std::string(dtype_name(*type));
  return is_float64() ? "float64" : kind == 'V' ? "opaque bytes" : fmt::format("{}-bit integers", 8 * bytes);
}

StoredType stored_type(Type type, std::string_view name) {
  if (!is_float(type)) return std::ranges::find(kCarriers, info(type).descr, &Carrier::descr)->named(name);
  return {std::string(name), type, static_cast<size_t>(width_of(type) / 8)};
}

StoredType type_of_descr(const std::string& file, std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* carrier = std::ranges::find(kCarriers, code, &Carrier::descr);
  if (carrier != kCarriers.end()) return carrier->named(descr);
  for (const Type dtype : input_types()) {
    if (code == info(dtype).descr) return stored_type(dtype, descr);
  }
  fail_for_type(file, descr);
}

StoredType type_of_name(const std::string& file, std::string_view name) {
  const std::string plain = lower_case(name.substr(name.starts_with("DT_") ? 3 : 0));
  for (const Carrier& carrier : kCarriers) {
    if (plain == carrier.safetensors || plain == carrier.numpy) return carrier.named(name);
  }
  const std::optional<Type> type = find_type(plain);
  if (!type) fail_for_type(file, name);
  return stored_type(*type, name);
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
