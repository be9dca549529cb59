// The usual way to measure a function: a scalar loop that works out the ULP error only where the function and
// its reference round differently.

#include <algorithm>
#include <cmath>
#include <string>

#include "bench/bench.h"
#include "ulplab/number/big_float.h"

namespace ulplab::bench {
namespace {

double ulp_error(float got, double f) {
  return std::abs(got - f) * power_of_two(-kFp32.ulp_exponent(exponent_of(f)));
}

// Runs `length` consecutive inputs out of every `period`.
template <class Reference>
void loop(benchmark::State& state, uint64_t first, uint64_t last, uint64_t length, uint64_t period,
          Reference reference) {
  int64_t inputs = 0;
  for ([[maybe_unused]] auto iteration : state) {
    double worst = 0;
    for (uint64_t start = first; start <= last; start += period) {
      const uint64_t end = std::min(start + length, last + 1);
      for (uint64_t pattern = start; pattern < end; ++pattern) {
        const auto x = std::bit_cast<float>(static_cast<Bits>(pattern));
        const float got = expf(x);
        const double f = reference(x);
        if (got != static_cast<float>(f) && !std::isnan(f)) worst = std::max(worst, ulp_error(got, f));
      }
      inputs += static_cast<int64_t>(end - start);
    }
    benchmark::DoNotOptimize(worst);
  }
  state.SetItemsProcessed(inputs);
}

double libm_exp(double x) { return exp(x); }

}  // namespace

void register_baselines() {
  benchmark::RegisterBenchmark(std::string(kLibmLoop).c_str(), [](benchmark::State& state) {
    loop(state, kFirst, kLast, 4096, 4096, libm_exp);
  });
  // One input in 64 of all 2^32, and one in 512 for MPFR: all of them would take a minute and more.
  benchmark::RegisterBenchmark(
      "loop/libm/all", [](benchmark::State& state) { loop(state, 0, ~Bits{0}, 4096, 64 * 4096, libm_exp); });
  benchmark::RegisterBenchmark(std::string(kMpfrLoop).c_str(), [](benchmark::State& state) {
    BigFloat operand;
    BigFloat f;
    loop(state, kFirst, kLast, 64, 512 * 64, [&](double x) {
      mpfr_set_d(operand.get(), x, MPFR_RNDN);
      mpfr_exp(f.get(), operand.get(), MPFR_RNDN);
      return f.to_double();
    });
  });
}

}  // namespace ulplab::bench
