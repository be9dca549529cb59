#pragma once

#include <bit>
#include <functional>
#include <tuple>

#include "ulplab/meter/candidate.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/rounding.h"

namespace ulplab::meter {

// A runner for a function of `kArity` floats. A narrower dtype is widened, and the result is rounded once to
// its type.
template <size_t kArity, class Function>
score::Runner host_runner(Function function, const KernelOptions& options) {
  return [function, format = format_of(options.dtype), result = format_of(options.result_type())](
             const Columns& inputs, std::span<Bits> got) {
    const DefaultFloatEnvironment environment;
    const auto each = [&](auto widened) {
      const Columns columns = inputs;
      for (size_t i = 0; i < got.size(); ++i) {
        std::array<float, kArity> values{};
        for (size_t k = 0; k < kArity; ++k) values[k] = std::bit_cast<float>(widened(columns[k][i]));
        got[i] = std::bit_cast<Bits>(std::apply(function, values));
      }
    };
    if (format == kFp32) {
      each(std::identity());
    } else {
      each([&](Bits x) { return round_to(kFp32, format.to_double(x)); });
    }
    if (result == kFp32) return;
    for (Bits& bits : got) bits = round_to(result, kFp32.to_double(bits));
  };
}

// The runner of a function that takes `arity` floats and returns one, from a shared library.
score::Runner library_runner(const std::string& library, const std::string& symbol,
                             const KernelOptions& options, int arity);

// A function that runs on the host. Throws if the options lack a function, or set ftz or saturate.
Candidate prepare_on_host(const std::string& name, score::Runner runner, int arity, KernelOptions options);

}  // namespace ulplab::meter
