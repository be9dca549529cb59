#pragma once

// Include before any Highway header.

// Arrays of vectors need a size that is known at compile time, which SVE and RVV do not have.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// Whether MulAdd rounds once on the Highway target that is being compiled.
#define ULPLAB_TARGET_FUSES \
  ((HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) || (HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON))

#include <cstddef>

namespace ulplab::inline base {

// No vector holds more 32-bit lanes than this. Block functions take multiples of it.
inline constexpr size_t kWidestVector = 16;

}  // namespace ulplab::inline base
