#include "ulplab/number/format.h"

#include <array>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"

namespace ulplab {
namespace {

struct Spelling {
  std::string_view name;
  Type type;
};

// The first spelling of a type is its own.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"fp16", Type::fp16},
    {"bf16", Type::bf16},
    {"fp32", Type::fp32},
    {"i16", Type::i16},
    {"i32", Type::i32},
    {"half", Type::fp16},
    {"float16", Type::fp16},
    {"f16", Type::fp16},
    {"binary16", Type::fp16},
    {"bfloat", Type::bf16},
    {"bfloat16", Type::bf16},
    {"float", Type::fp32},
    {"float32", Type::fp32},
    {"f32", Type::fp32},
    {"single", Type::fp32},
    {"binary32", Type::fp32},
    {"int16", Type::i16},
    {"int32", Type::i32},
});

const Spelling* find_spelling(std::string_view name) {
  std::string text = lower_case(trim(name));
  if (text.ends_with("_t")) text.resize(text.size() - 2);
  return find_named(kSpellings, text);
}

}  // namespace

std::string_view name_of(Type type) {
  return type == Type::mask ? "mask" : kSpellings.at(static_cast<size_t>(type)).name;
}

Type parse_type(std::string_view name) {
  if (const Spelling* spelling = find_spelling(name)) return spelling->type;
  throw Error(unknown_name("type", name, {"fp16", "bf16", "fp32", "i16", "i32"}));
}

Type parse_dtype(std::string_view name) {
  const Spelling* spelling = find_spelling(name);
  if (spelling != nullptr && is_float(spelling->type)) return spelling->type;
  throw Error(unknown_name("dtype", name, {"fp16", "bf16", "fp32"}));
}

}  // namespace ulplab
