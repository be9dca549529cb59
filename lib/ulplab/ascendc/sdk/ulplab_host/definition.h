// An operator's definition, and the registration of its functions.
#pragma once

#include "ulplab_host/context.h"

// A setting that has no bearing on a simulated launch.
#define ULPLAB_IGNORED(Class, Name)  \
  template <class... Arguments>      \
  Class& Name(const Arguments&...) { \
    return *this;                    \
  }

// The same for one that takes a list in braces.
#define ULPLAB_IGNORED_LIST(Class, Name, Item) \
  Class& Name(const std::vector<Item>&) { return *this; }

namespace ops {
class OpDef;
}

namespace ulplab_host {

using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);
using ShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);

// What the files register for the operator that ulplab asked for.
struct Registered {
  ops::OpDef* (*define)();
  TilingFunction tiling;
  ShapeFunction infer;
  ge::graphStatus (*parse)(gert::TilingParseContext*);
  void* (*new_compile_info)();
};

inline Registered registered;

bool is_wanted(const char* name);

// Items keep their addresses, and a name that is asked for twice gives the same one.
template <class T>
struct NamedList {
  T* items[kMostPorts] = {};
  size_t size = 0;

  T& operator[](const char* name) {
    for (T* item : *this) {
      if (item->name == name) return *item;
    }
    if (size == kMostPorts) std::abort();
    items[size] = new T;
    items[size]->name = name;
    return *items[size++];
  }
  T* const* begin() const { return items; }
  T* const* end() const { return items + size; }
};

inline std::string text_of(bool value) { return value ? "true" : "false"; }
inline std::string text_of(int64_t value) { return std::to_string(value); }
inline std::string text_of(const char* value) { return value; }

// The fewest digits that read back the same.
inline std::string text_of(float value) {
  char text[32];
  for (int digits = 6; digits <= 9; ++digits) {
    std::snprintf(text, sizeof(text), "%.*g", digits, value);
    if (std::strtof(text, nullptr) == value) break;
  }
  return text;
}

template <class T>
std::string text_of(const std::vector<T>& items) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) text += (i == 0 ? "" : ",") + text_of(T(items[i]));
  return text;
}

}  // namespace ulplab_host

namespace gert {

class OpImplRegisterV2 {
 public:
  explicit OpImplRegisterV2(const char* name) : wanted_(ulplab_host::is_wanted(name)) {}

  OpImplRegisterV2& Tiling(ulplab_host::TilingFunction function, size_t = 0) {
    if (wanted_) ulplab_host::registered.tiling = function;
    return *this;
  }
  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(ge::graphStatus (*function)(TilingParseContext*)) {
    if (!wanted_) return *this;
    ulplab_host::registered.parse = function;
    ulplab_host::registered.new_compile_info = []() -> void* { return new CompileInfo(); };
    return *this;
  }
  OpImplRegisterV2& InferShape(ulplab_host::ShapeFunction function) {
    if (wanted_) ulplab_host::registered.infer = function;
    return *this;
  }
  ULPLAB_IGNORED(OpImplRegisterV2, InferShapeRange)
  ULPLAB_IGNORED(OpImplRegisterV2, InferDataType)
  ULPLAB_IGNORED(OpImplRegisterV2, InferOutDataTypeSameWithFirstInput)
  ULPLAB_IGNORED_LIST(OpImplRegisterV2, InputsDataDependency, int32_t)
  ULPLAB_IGNORED_LIST(OpImplRegisterV2, TilingInputsDataDependency, int32_t)

 private:
  bool wanted_;
};

}  // namespace gert

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };

struct OpParamDef {
  std::string name;
  bool optional = false;
  bool zeroed = false;
  std::string dtypes;
  const char* pairing = "paired";  // with the other ports' dtypes, in order
  std::string followed;

  OpParamDef& ParamType(Option option) {
    optional = option == OPTIONAL;
    return *this;
  }
  OpParamDef& InitValue(uint64_t value) {
    zeroed = value == 0;
    return *this;
  }
  OpParamDef& DataType(const std::vector<ge::DataType>& types) {
    dtypes.clear();
    for (const ge::DataType type : types)
      dtypes.append(dtypes.empty() ? "" : ",").append(ulplab_host::dtype(type).name);
    return *this;
  }
  OpParamDef& DataTypeList(const std::vector<ge::DataType>& types) {
    pairing = "free";
    return DataType(types);
  }
  OpParamDef& Follow(const char* port, FollowType what = FollowType::ALL) {
    if (what == FollowType::ALL || what == FollowType::DTYPE) followed = port;
    return *this;
  }
  ULPLAB_IGNORED_LIST(OpParamDef, Format, ge::Format)
  ULPLAB_IGNORED_LIST(OpParamDef, FormatList, ge::Format)
  ULPLAB_IGNORED_LIST(OpParamDef, UnknownShapeFormat, ge::Format)
  ULPLAB_IGNORED_LIST(OpParamDef, FormatForBinQuery, ge::Format)
  ULPLAB_IGNORED_LIST(OpParamDef, DataTypeForBinQuery, ge::DataType)
  ULPLAB_IGNORED(OpParamDef, AutoContiguous)
  ULPLAB_IGNORED(OpParamDef, IgnoreContiguous)
  ULPLAB_IGNORED(OpParamDef, ValueDepend)
  ULPLAB_IGNORED(OpParamDef, Scalar)
  ULPLAB_IGNORED(OpParamDef, ScalarList)
  ULPLAB_IGNORED(OpParamDef, To)
  ULPLAB_IGNORED(OpParamDef, OutputShapeDependOnCompute)
  ULPLAB_IGNORED(OpParamDef, Version)
  ULPLAB_IGNORED(OpParamDef, Comment)
};

#define ULPLAB_ATTRIBUTE(Name, label, Value)     \
  OpAttrDef& Name() {                            \
    type = label;                                \
    return *this;                                \
  }                                              \
  OpAttrDef& Name(Value value) {                 \
    has_default = true;                          \
    default_value = ulplab_host::text_of(value); \
    return Name();                               \
  }

struct OpAttrDef {
  std::string name;
  const char* type = "int";
  bool has_default = false;
  std::string default_value;

  ULPLAB_ATTRIBUTE(Bool, "bool", bool)
  ULPLAB_ATTRIBUTE(Int, "int", int64_t)
  ULPLAB_ATTRIBUTE(Float, "float", float)
  ULPLAB_ATTRIBUTE(String, "string", const char*)
  ULPLAB_ATTRIBUTE(ListBool, "list_bool", const std::vector<bool>&)
  ULPLAB_ATTRIBUTE(ListInt, "list_int", const std::vector<int64_t>&)
  ULPLAB_ATTRIBUTE(ListFloat, "list_float", const std::vector<float>&)
  ULPLAB_IGNORED(OpAttrDef, AttrType)
  ULPLAB_IGNORED(OpAttrDef, Version)
  ULPLAB_IGNORED(OpAttrDef, Comment)
};

// A definition is read once for all targets, so what it sets for one chip is left out.
class OpAICoreConfig {
 public:
  OpAICoreConfig(const char* = nullptr) {}
  OpParamDef& Input(const char*) { return unused_; }
  OpParamDef& Output(const char*) { return unused_; }
  ULPLAB_IGNORED(OpAICoreConfig, DynamicCompileStaticFlag)
  ULPLAB_IGNORED(OpAICoreConfig, DynamicFormatFlag)
  ULPLAB_IGNORED(OpAICoreConfig, DynamicRankSupportFlag)
  ULPLAB_IGNORED(OpAICoreConfig, DynamicShapeSupportFlag)
  ULPLAB_IGNORED(OpAICoreConfig, NeedCheckSupportFlag)
  ULPLAB_IGNORED(OpAICoreConfig, PrecisionReduceFlag)
  ULPLAB_IGNORED(OpAICoreConfig, ExtendCfgInfo)

 private:
  OpParamDef unused_;
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(ulplab_host::TilingFunction function) {
    ulplab_host::registered.tiling = function;
    return *this;
  }
  ULPLAB_IGNORED(OpAICoreDef, AddConfig)
  ULPLAB_IGNORED(OpAICoreDef, SetCheckSupport)
  ULPLAB_IGNORED(OpAICoreDef, SetOpSelectFormat)
  ULPLAB_IGNORED(OpAICoreDef, LaunchWithZeroEleOutputTensors)
};

class OpDef {
 public:
  explicit OpDef(const char*) {}
  OpParamDef& Input(const char* name) { return ulplab_inputs[name]; }
  OpParamDef& Output(const char* name) { return ulplab_outputs[name]; }
  OpAttrDef& Attr(const char* name) { return ulplab_attributes[name]; }
  OpAICoreDef& AICore() { return core_; }
  OpDef& SetInferShape(ulplab_host::ShapeFunction function) {
    ulplab_host::registered.infer = function;
    return *this;
  }
  OpDef& SetInferDataType(ge::graphStatus (*)(gert::InferDataTypeContext*)) { return *this; }
  ULPLAB_IGNORED(OpDef, SetInferShapeRange)
  ULPLAB_IGNORED(OpDef, FormatMatchMode)
  ULPLAB_IGNORED(OpDef, EnableFallBack)
  ULPLAB_IGNORED(OpDef, Comment)

  ulplab_host::NamedList<OpParamDef> ulplab_inputs;
  ulplab_host::NamedList<OpParamDef> ulplab_outputs;
  ulplab_host::NamedList<OpAttrDef> ulplab_attributes;

 private:
  OpAICoreDef core_;
};

}  // namespace ops

#undef ULPLAB_ATTRIBUTE
#undef ULPLAB_IGNORED
#undef ULPLAB_IGNORED_LIST

#define OP_ADD(Name, ...)                 \
  static const bool ulplab_added_##Name = \
      ::ulplab_host::is_wanted(#Name) &&  \
      (::ulplab_host::registered.define = []() -> ::ops::OpDef* { return new Name(#Name); })

#define IMPL_OP(Name) \
  static ::gert::OpImplRegisterV2 ulplab_functions_##Name = ::gert::OpImplRegisterV2(#Name)
#define IMPL_OP_OPTILING(Name) \
  static ::gert::OpImplRegisterV2 ulplab_tiling_##Name = ::gert::OpImplRegisterV2(#Name)
#define IMPL_OP_INFERSHAPE(Name) \
  static ::gert::OpImplRegisterV2 ulplab_shapes_##Name = ::gert::OpImplRegisterV2(#Name)
