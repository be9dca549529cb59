#include "ulplab/ascendc/core/element.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "ulplab/base/error.h"
#include "ulplab/number/value_text.h"

namespace ulplab::ascendc {
namespace {

struct Names {
  std::string_view device;
  std::string_view host;
  bool is_signed;
};

// In the order of Element.
constexpr auto kNames = std::to_array<Names>({
    {"half", "DT_FLOAT16", true},
    {"bfloat16_t", "DT_BF16", true},
    {"float", "DT_FLOAT", true},
    {"double", "DT_DOUBLE", true},
    {"int8_t", "DT_INT8", true},
    {"uint8_t", "DT_UINT8", false},
    {"int16_t", "DT_INT16", true},
    {"uint16_t", "DT_UINT16", false},
    {"int32_t", "DT_INT32", true},
    {"uint32_t", "DT_UINT32", false},
    {"int64_t", "DT_INT64", true},
    {"uint64_t", "DT_UINT64", false},
    {"bool", "DT_BOOL", false},
    {"fp8_e4m3fn_t", "DT_FLOAT8_E4M3FN", true},
    {"fp8_e5m2_t", "DT_FLOAT8_E5M2", true},
    {"hifloat8_t", "DT_HIFLOAT8", true},
    {"int4b_t", "DT_INT4", true},
    {"another type", "DT_UNDEFINED", false},
});

const Names& names_for(Element type) { return kNames.at(static_cast<size_t>(type)); }

template <class Number, class... Base>
bool read_all(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size();
}

uint64_t whole_bits(Element type, std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  std::string_view digits = word;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hex = digits.starts_with("0x");
  uint64_t size = 0;
  const int width = type == Element::boolean ? 1 : 8 * size_of(type) - (names_for(type).is_signed ? 1 : 0);
  const uint64_t most = ~uint64_t{0} >> (64 - width);
  const uint64_t limit = !negative ? most : names_for(type).is_signed ? most + 1 : 0;
  if (!read_all(digits.substr(hex ? 2 : 0), size, hex ? 16 : 10) || size > limit)
    fail("{} is no {} value", in_quotes(text), name_of(type));
  return negative ? 0 - size : size;
}

}  // namespace

std::string_view name_of(Element type) { return names_for(type).device; }
std::string_view host_name_of(Element type) { return names_for(type).host; }

Element element_named_by_host(std::string_view name) {
  size_t index = 0;
  while (index + 1 < kNames.size() && kNames.at(index).host != name) ++index;
  return static_cast<Element>(index);
}

Element element_of(Type type) {
  const auto* row = std::ranges::find(kNames, info(type).cpp, &Names::device);
  return row == kNames.end() ? Element::other : static_cast<Element>(row - kNames.begin());
}

std::optional<Type> result_type_of(Element type) {
  for (const TypeInfo& row : kTypes) {
    if (row.cpp == name_of(type) && row.type != Type::i16) return row.type;
  }
  return std::nullopt;
}

std::optional<Type> dtype_of(Element type) {
  const std::optional<Type> result = result_type_of(type);
  return result && is_float(*result) ? result : std::nullopt;
}

bool can_hold(Element element, Type type) {
  if (element == element_of(type)) return true;
  if (dtype_of(element) || size_of(element) != size_of(element_of(type))) return false;
  if (type == Type::boolean) return true;
  return is_float(type) ? element != Element::i8 && element != Element::boolean
                        : !result_type_of(element) || (element == Element::boolean && type == Type::u8);
}

std::string encode(Element type, std::string_view text) {
  uint64_t bits = 0;
  if (const auto dtype = dtype_of(type)) {
    bits = parse_value(format_of(*dtype), text);
  } else if (type == Element::fp64) {
    double value = 0;
    if (!read_all(text, value)) value = parse_real(kFp32, text);
    bits = std::bit_cast<uint64_t>(value);
  } else {
    bits = whole_bits(type, text);
  }
  return {reinterpret_cast<const char*>(&bits), static_cast<size_t>(size_of(type))};
}

std::string decode(Element type, std::string_view bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min<size_t>(size_of(type), bytes.size()));
  if (const auto dtype = dtype_of(type)) return value_text(format_of(*dtype), bits);
  if (type == Element::fp64) return fmt::format("{}", std::bit_cast<double>(bits));
  const int unused = 64 - 8 * size_of(type);
  return names_for(type).is_signed ? std::to_string(static_cast<int64_t>(bits << unused) >> unused)
                                   : std::to_string(bits);
}

}  // namespace ulplab::ascendc
