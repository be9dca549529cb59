// The graph engine's operators. ulplab reads the definition and not the prototype, so these only compile.
#pragma once

#include "ulplab_host/host.h"

namespace ge {

class Operator {
 public:
  Operator(const char* = "") {}
};

struct UlplabPrototype {
  const UlplabPrototype& ulplab_next() const { return *this; }
};

}  // namespace ge

#define REG_OP(Name) static const auto ulplab_prototype_##Name = ::ge::UlplabPrototype()
#define INPUT(...) ulplab_next()
#define OPTIONAL_INPUT INPUT
#define DYNAMIC_INPUT INPUT
#define OUTPUT INPUT
#define DYNAMIC_OUTPUT INPUT
#define ATTR INPUT
#define REQUIRED_ATTR INPUT
#define DATATYPE INPUT
#define OP_END_FACTORY_REG(Name) ulplab_next();
