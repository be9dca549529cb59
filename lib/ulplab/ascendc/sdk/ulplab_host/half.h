// The 16-bit float that a tiling function may put into its data.
#pragma once

#include "ulplab_device/scalars.h"
#include "ulplab_host/utilities.h"

namespace Ops::Base {
using fp16_t = ::half;
}
