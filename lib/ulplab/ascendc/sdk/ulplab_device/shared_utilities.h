// The helpers that the kernels of the vendor's operator libraries share.
#pragma once

#include "kernel_operator.h"
#include "ulplab_shared/rounding.h"

namespace Ops::Base {

constexpr uint32_t GetUbBlockSize() { return ulplab::device::kBlockBytes; }
constexpr uint32_t GetVRegSize() { return ulplab::device::kRepeatBytes; }

}  // namespace Ops::Base
