#pragma once

#include <benchmark/benchmark.h>

#include <string_view>

#include "ulplab/number/format.h"

namespace ulplab::bench {

// The fp32 patterns of [2^-8, 64].
inline constexpr Bits kFirst = 0x3b800000;
inline constexpr Bits kLast = 0x42800000;

// Every ratio is to these two.
inline constexpr std::string_view kLibmLoop = "loop/libm";
inline constexpr std::string_view kMpfrLoop = "loop/mpfr";

void register_baselines();
void register_sweeps();

}  // namespace ulplab::bench
