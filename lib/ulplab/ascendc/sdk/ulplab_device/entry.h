// Tiling data, and what the code that ulplab adds to an operator calls its entry point with.
#pragma once

#include "system.h"

// ulplab puts the operator's tiling struct in place of ULPLAB_TILING_TYPE. To compile without it, define
// that.
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) \
  auto name = ::ulplab::device::tiling_at<Type>(address);
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(ULPLAB_TILING_TYPE, name, address)
#define GET_TILING_DATA_MEMBER(Type, member, name, address) \
  auto name = ::ulplab::device::tiling_at<Type>(address).member;
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address) \
  const Type* name = &::ulplab::device::tiling_at<Type>(address);
#define REGISTER_TILING_DEFAULT(Type) static_assert(sizeof(::ulplab::device::DefaultTiling<Type>) > 0);
#define REGISTER_TILING_FOR_TILINGKEY(condition, Type)
#define REGISTER_NONE_TILING

namespace ulplab::device {

template <class T>
struct DefaultTiling {};

template <class T>
const T& tiling_at(const void* address, Site site = {}) {
  if (address == nullptr) core().stop({"GET_TILING_DATA", site}, "is given a null pointer");
  return *static_cast<const T*>(address);
}

template <class T>
T argument_as(void* argument) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(argument);
  } else {
    return *static_cast<std::remove_reference_t<T>*>(argument);
  }
}

template <class... Parameters, size_t... kIndex>
void call_with(void (*entry)(Parameters...), void* const* arguments, std::index_sequence<kIndex...>) {
  entry(argument_as<Parameters>(arguments[kIndex])...);
}

template <class... Parameters>
void run_block(void (*entry)(Parameters...), Core& core, void* const* arguments) {
  registers = {&core};
  block_idx = core.block_index();
  block_num = core.block_count();
  call_with(entry, arguments, std::index_sequence_for<Parameters...>());
}

template <size_t kIndex, class Function>
struct ParameterOf;
template <size_t kIndex, class First, class... Rest>
struct ParameterOf<kIndex, void (*)(First, Rest...)> : ParameterOf<kIndex - 1, void (*)(Rest...)> {};
template <class First, class... Rest>
struct ParameterOf<0, void (*)(First, Rest...)> {
  using Type = std::decay_t<First>;
};

template <class T, class = void>
inline constexpr bool kIsLibraryTiling = false;
template <class T>
inline constexpr bool kIsLibraryTiling<T, std::void_t<decltype(T::ulplab_name)>> = true;

// A number, an array of numbers or a struct of the library's within `whole`. Anything else is left out. No
// reference would bind to the field of a packed struct.
template <class Field>
void describe_field(Describer& describer, const char* name, const void* whole, const Field* field) {
  using Item = std::remove_all_extents_t<Field>;
  if constexpr (kIsLibraryTiling<Field>) {
    field->ulplab_fields([&](const char* own, const auto* inner) {
      char path[256];
      __builtin_snprintf(path, sizeof path, "%s.%s", name, own);
      describe_field(describer, path, whole, inner);
    });
  }
  if (element_of<Item>() == Element::other) return;
  describer.field(name, reinterpret_cast<const char*>(field) - static_cast<const char*>(whole),
                  element_of<Item>(), sizeof(Field) / sizeof(Item));
}

}  // namespace ulplab::device
