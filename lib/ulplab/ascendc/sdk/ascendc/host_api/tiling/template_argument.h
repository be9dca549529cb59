// Tiling keys that stand for the arguments of a kernel template. Both sides of an operator include this.
#pragma once

#include <cstdint>

#include "graph/c_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_AIV_ONLY 0

// The combinations to build ahead of time. ulplab builds the one that the tiling function asks for.
#define ASCENDC_TPL_SEL(...)

#ifndef ULPLAB_OPERATOR

#define ASCENDC_TPL_ARGS_DECL(...)

#else

#include "ulplab_host/types.h"

namespace ulplab_host {

struct TemplateParameter {
  enum Kind { plain, type, listed } kind;
  int bits;
  std::vector<uint64_t>
      values;  // if listed: a mode; then, unless that is LIST, a count of ranges and their ends
};

// The position of a value among those that the parameter lists, or -1.
inline int64_t position_of(uint64_t value, const std::vector<uint64_t>& values) {
  int64_t position = 0;
  size_t i = 1;
  if (values.at(0) != ASCENDC_TPL_UI_LIST) {
    for (i = 2; i < 2 + 2 * values.at(1); i += 2) {
      if (value >= values.at(i) && value <= values.at(i + 1)) return position + value - values[i];
      position += values.at(i + 1) - values[i] + 1;
    }
  }
  for (; i < values.size(); ++i, ++position) {
    if (values[i] == value) return position;
  }
  return -1;
}

// Each argument takes its parameter's bits, the first the lowest.
inline uint64_t template_key(const std::vector<TemplateParameter>& parameters,
                             const std::vector<uint64_t>& arguments) {
  uint64_t key = 0;
  int shift = 0;
  std::string text;
  for (size_t i = 0; i < parameters.size() && i < arguments.size(); ++i) {
    const TemplateParameter& parameter = parameters[i];
    const int64_t code =
        parameter.kind == parameter.listed ? position_of(arguments[i], parameter.values) : arguments[i];
    if (code < 0) {
      tell("note", "ASCENDC_TPL_ARGS_DECL does not list the argument " + std::to_string(arguments[i]));
      tell("failed", "");
      std::_Exit(0);
    }
    key |= uint64_t(code) << shift;
    shift += parameter.bits;
    text += i == 0 ? "" : ",";
    text += parameter.kind == parameter.type ? dtype(arguments[i]).kernel_type : std::to_string(arguments[i]);
  }
  tell("template", std::to_string(key), text);
  return key;
}

}  // namespace ulplab_host

#define ULPLAB_PARAMETER(kind, bits, ...)                         \
  {                                                               \
    ::ulplab_host::TemplateParameter::kind, bits, { __VA_ARGS__ } \
  }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ULPLAB_PARAMETER(plain, 8)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ULPLAB_PARAMETER(plain, 8)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ULPLAB_PARAMETER(plain, 8)
#define ASCENDC_TPL_BOOL_DECL(name, ...) ULPLAB_PARAMETER(plain, 1)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ULPLAB_PARAMETER(type, 8)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ULPLAB_PARAMETER(listed, bits, __VA_ARGS__)
#define ASCENDC_TPL_ARGS_DECL(name, ...) \
  static const std::vector<::ulplab_host::TemplateParameter> ulplab_template_parameters { __VA_ARGS__ }
#define GET_TPL_TILING_KEY(...) \
  ::ulplab_host::template_key(ulplab_template_parameters, std::initializer_list<uint64_t>{__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
