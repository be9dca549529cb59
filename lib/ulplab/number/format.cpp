#include "ulplab/number/format.h"

#include <algorithm>

#include "ulplab/base/error.h"

namespace ulplab::inline number {
namespace {

constexpr bool is_sound(const TypeInfo& row) {
  return &row == &info(row.type) && row.width > 0 && (!is_float(row.type) || row.format.width == row.width);
}
static_assert(std::ranges::all_of(kTypes, is_sound),
              "each Type needs a row, in order, and a float its format");

std::vector<Type> types_where(bool (*test)(Type)) {
  std::vector<Type> types;
  for (const TypeInfo& row : kTypes) {
    if (test(row.type)) types.push_back(row.type);
  }
  return types;
}

Type parse_among(const std::vector<Type>& types, std::string_view kind, std::string_view name) {
  std::string text = lower_case(trim(name));
  if (text.ends_with("_t")) text.resize(text.size() - 2);
  for (const Type type : types) {
    const TypeInfo& row = info(type);
    const std::string names = fmt::format("{} {} {} {}", row.name, row.numpy, row.cpp, row.aliases);
    if (has_item(split(trim(names), " "), text)) return type;
  }
  throw Error(unknown_name(kind, name, type_names(types)));
}

}  // namespace

std::vector<Type> float_types() { return types_where(is_float); }
std::vector<Type> number_types() {
  return types_where([](Type type) { return type != Type::mask; });
}

std::vector<std::string> type_names(const std::vector<Type>& types) {
  return mapped(types, [](Type type) { return std::string(name_of(type)); });
}

std::string type_choices(const std::vector<Type>& types) {
  std::string text = join(type_names(types), ", ");
  return types.size() > 1 ? text.replace(text.rfind(','), 1, " or") : text;
}

Type parse_type(std::string_view name) { return parse_among(number_types(), "type", name); }
Type parse_dtype(std::string_view name) { return parse_among(float_types(), "dtype", name); }

}  // namespace ulplab::inline number
