// BEGIN_TILING_DATA_DEF makes a class that is laid out as the plain struct of its fields. Its static members
// tell ulplab of those fields as the program starts.
#pragma once

#include "ulplab_host/context.h"

namespace ulplab_host {

template <class T>
std::string field_type() {
  if constexpr (std::is_enum_v<T>) {
    return field_type<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return "bool";
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == sizeof(float) ? "float" : "double";
  } else if constexpr (std::is_integral_v<T>) {
    return (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * sizeof(T)) + "_t";
  } else {
    return T::ulplab_name;
  }
}

template <class T>
bool tell_field(const char* owner, const char* name, long count = -1) {
  tell("field", owner, name,
       field_type<T>() + " " + name + (count < 0 ? "" : "[" + std::to_string(count) + "]"));
  return true;
}

}  // namespace ulplab_host

#define BEGIN_TILING_DATA_DEF(Name)                                                      \
  class Name {                                                                           \
   public:                                                                               \
    static constexpr const char* ulplab_name = #Name;                                    \
    static inline const bool ulplab_told = (::ulplab_host::tell("struct", #Name), true); \
    size_t GetDataSize() const { return (sizeof(*this) + 7) / 8 * 8; }                   \
    void SaveToBuffer(void* buffer, size_t capacity) const {                             \
      memcpy_s(buffer, capacity, this, sizeof(*this));                                   \
    }

#define TILING_DATA_FIELD_DEF(Type, name)                        \
  Type name##_{};                                                \
  void set_##name(Type ulplab_value) { name##_ = ulplab_value; } \
  Type get_##name() const { return name##_; }                    \
  static inline const bool ulplab_told_##name = ::ulplab_host::tell_field<Type>(ulplab_name, #name);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                    \
  Type name##_[count]{};                                                \
  void set_##name(const Type* ulplab_values) {                          \
    memcpy_s(name##_, sizeof(name##_), ulplab_values, sizeof(name##_)); \
  }                                                                     \
  Type* get_##name() { return name##_; }                                \
  static inline const bool ulplab_told_##name = ::ulplab_host::tell_field<Type>(ulplab_name, #name, count);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
  Type name{};                                   \
  static inline const bool ulplab_told_##name = ::ulplab_host::tell_field<Type>(ulplab_name, #name);

#define END_TILING_DATA_DEF \
  }                         \
  ;

#define REGISTER_TILING_DATA_CLASS(Operator, Name) \
  static const bool ulplab_told_##Operator##Name = \
      (::ulplab_host::tell("registered", #Operator, Name::ulplab_name), true);
