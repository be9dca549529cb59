#pragma once

#include <functional>
#include <span>
#include <string>

#include "ulplab/lower/lower.h"

namespace ulplab {

// Maps a block of input patterns to output patterns. `y` is empty for one input.
using Runner = std::function<void(std::span<const Bits> x, std::span<const Bits> y, std::span<Bits> got)>;

// Anything that can be measured. It makes a runner for each thread, before the threads start: an operator's
// runner is a forked process.
using Subject = std::function<Runner()>;

// With `mpfr_only`, Exp and Ln are simulated with MPFR in every lane.
Subject simulated(const Lowered& program, bool mpfr_only = false);

// A C function `float f(float)`, or with an arity of 2 `float f(float, float)`, from a shared library. A
// 16-bit dtype is widened, and the result rounded once.
Subject compiled(const std::string& library, const std::string& symbol, Type dtype, int arity);

}  // namespace ulplab
