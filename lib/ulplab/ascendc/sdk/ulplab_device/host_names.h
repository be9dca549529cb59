// What a header of the host's gives a kernel that includes it: the tiling struct with plain fields, and the
// names in the signatures of tiling functions, whose bodies ulplab leaves out.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ge {
using graphStatus = uint32_t;
class Shape;
}
namespace AscendC {
using TensorShape = ge::Shape;
}
namespace gert {
class TilingContext;
}
namespace optiling {}
namespace platform_ascendc {
class PlatformAscendC;
}

#define BEGIN_TILING_DATA_DEF(Name) struct Name {
#define TILING_DATA_FIELD_DEF(Type, name)                     \
  Type name{};                                                \
  void set_##name(Type ulplab_value) { name = ulplab_value; } \
  Type get_##name() const { return name; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) \
  Type name[count]{};                                \
  const Type* get_##name() const { return name; }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name{};
#define END_TILING_DATA_DEF \
  }                         \
  ;
#define REGISTER_TILING_DATA_CLASS(Operator, Name)
