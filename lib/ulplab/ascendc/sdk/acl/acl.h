// The types in the signatures of launch code. ulplab launches the kernel itself, and leaves out the body of a
// function that calls this library.
#pragma once

#include <cstdint>

using aclError = int;
using aclFloat16 = uint16_t;
using aclrtContext = void*;
using aclrtEvent = void*;
using aclrtStream = void*;

constexpr aclError ACL_SUCCESS = 0;
constexpr aclError ACL_ERROR_NONE = 0;
