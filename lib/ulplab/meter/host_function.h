#pragma once

#include <bit>

#include "ulplab/meter/candidate.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/rounding.h"

namespace ulplab::meter {

// A runner for a function of two floats; one of a single input ignores the second. A narrower dtype is
// widened, and the result is rounded once.
template <class Function>
score::Runner host_runner(Function function, Type dtype) {
  return [function, format = format_of(dtype)](const Columns& inputs, auto got) {
    const auto x = inputs[0];
    const auto y = inputs[1];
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
}

// The runner of `float f(float)` or `float f(float, float)` from a shared library.
score::Runner library_runner(const std::string& library, const std::string& symbol, Type dtype, int arity);

// A function that runs on the host. Throws if the options lack a function, or set ftz or saturate.
Candidate prepare_on_host(const std::string& name, score::Runner runner, int arity, KernelOptions options);

}  // namespace ulplab::meter
