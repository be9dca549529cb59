#include "ulplab/number/format.h"

#include <algorithm>

#include "ulplab/base/error.h"

namespace ulplab::inline number {
namespace {

constexpr bool is_sound(const TypeInfo& row) {
  return &row == &info(row.type) && row.width > 0 &&
         (row.type == Type::mask || row.format.width == row.width);
}
static_assert(std::ranges::all_of(kTypes, is_sound), "each Type needs a row, in order, and its format");

std::vector<Type> types_where(bool (*test)(Type)) {
  std::vector<Type> types;
  for (const TypeInfo& row : kTypes) {
    if (test(row.type)) types.push_back(row.type);
  }
  return types;
}

std::vector<std::string> dtype_names(const std::vector<Type>& types) {
  return mapped(types, [](Type type) { return std::string(dtype_name(type)); });
}

// `why_not` says why a type that exists is not among `types`.
Type parse_among(const std::vector<Type>& types, std::string_view kind, std::string_view name,
                 std::string_view why_not) {
  const std::optional<Type> type = find_type(name);
  if (type && has_item(types, *type)) return *type;
  if (type) fail("unknown {} {}: {}; use {}", kind, in_quotes(name), why_not, type_choices(types));
  // ml_dtypes and PyTorch have several relatives of the two OCP formats, with other biases and special
  // values.
  if (const std::string lower = lower_case(name); lower.find("float8_e") != std::string::npos)
    fail("unknown {} {}; the 8-bit floats are e4m3 (float8_e4m3fn), e5m2 (float8_e5m2) and hif8 (hifloat8)",
         kind, in_quotes(name));
  throw Error(unknown_name(kind, name, dtype_names(types)));
}

}  // namespace

std::vector<Type> float_types() {
  return types_where([](Type type) { return is_float(type) && !is_byte(type); });
}
std::vector<Type> number_types() {
  return types_where([](Type type) { return width_of(type) > 8; });
}
std::vector<Type> input_types() { return types_where(is_float); }
std::vector<Type> result_types() {
  std::vector<Type> types = input_types();
  types.insert(types.end(), {Type::i8, Type::u8, Type::i32, Type::boolean});
  return types;
}
std::vector<Type> stored_types() {
  return types_where([](Type type) { return type != Type::mask; });
}

std::vector<std::string> type_names(const std::vector<Type>& types) {
  return mapped(types, [](Type type) { return std::string(name_of(type)); });
}

std::string type_choices(const std::vector<Type>& types) {
  std::string text = join(dtype_names(types), ", ");
  return types.size() > 1 ? text.replace(text.rfind(','), 1, " or") : text;
}

std::optional<Type> find_type(std::string_view name) {
  std::string text = lower_case(trim(name));
  for (const std::string_view package :
       {"torch.", "torch_npu.", "np.", "numpy.", "ml_dtypes.", "en_dtypes."}) {
    if (text.starts_with(package)) text.erase(0, package.size());
  }
  if (text.ends_with("_t")) text.resize(text.size() - 2);
  for (const Type type : stored_types()) {
    const TypeInfo& row = info(type);
    const std::string all = fmt::format("{} {} {} {}", row.name, row.numpy, row.cpp, row.aliases);
    const std::vector<std::string> names = split(trim(all), " ");
    if (has_item(names, text) || has_item(names, text + "_t")) return type;
  }
  return std::nullopt;
}

Type parse_type(std::string_view name) { return parse_among(stored_types(), "type", name, ""); }
Type parse_float_type(std::string_view name) {
  return parse_among(float_types(), "dtype", name, "no vector unit does floating-point arithmetic in it");
}
Type parse_dtype(std::string_view name) {
  return parse_among(input_types(), "dtype", name,
                     "an input is a float, and only a result may be an integer");
}
Type parse_result_type(std::string_view name) {
  return parse_among(result_types(), "result type", name, "it is only a kernel's own type");
}

}  // namespace ulplab::inline number
