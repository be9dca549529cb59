#pragma once

#include "ulplab/score/subject.h"
#include "ulplab/number/float_environment.h"

namespace ulplab {

// A function of two floats that runs on the host; one of a single input ignores the second. A 16-bit dtype is
// widened, and the result rounded once.
template <class Function>
Subject on_host(Function function, Type dtype) {
  const Runner runner = [function, format = format_of(dtype)](auto x, auto y, auto got) {
    const bool narrow = format != kFp32;
    const auto widen = [&](Bits bits) {
      return std::bit_cast<float>(narrow ? round_to(kFp32, format.to_double(bits)) : bits);
    };
    const DefaultFloatEnvironment environment;
    for (size_t i = 0; i < x.size(); ++i) {
      const auto result = std::bit_cast<Bits>(function(widen(x[i]), y.empty() ? 0.0F : widen(y[i])));
      got[i] = narrow ? round_to(format, kFp32.to_double(result)) : result;
    }
  };
  return [runner] { return Runner(runner); };
}

}  // namespace ulplab
