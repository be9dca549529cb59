// All 2^32 inputs of exported kernels, on this processor. tests/export has the quick tests.

#include "ulplab/codegen/c_function.h"

#include <dlfcn.h>
#include <hwy/targets.h>

#include <numeric>

#include "support/chips.h"
#include "ulplab/host/compiler.h"

namespace ulplab::test {
namespace {

TEST(FullNativeExport, EveryInputGivesTheSimulatedBits) {
  if ((hwy::SupportedTargets() & HWY_AVX3) == 0) GTEST_SKIP() << "this processor has no AVX-512";
  std::vector<meter::Candidate> candidates;
  for (const char* name : {"exp", "log", "rsqrt", "recip:steps=0,guard=off", "rsqrt:steps=0,guard=off"})
    candidates.push_back(candidate_of(name, Type::fp32, "x86-avx512"));
  for (const meter::Candidate& candidate : candidates) {
    const std::string text =
        "#include <stddef.h>\nextern \"C\" __attribute__((visibility(\"default\"))) void f(const float*, "
        "float*, size_t);\n" +
        codegen::export_c_function(candidate, "f");
    void* library = dlopen(host::compile({.text = text, .flags = {"-mavx512f"}}).c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr);
    auto* function = reinterpret_cast<void (*)(const Bits*, Bits*, size_t)>(dlsym(library, "f"));
    ASSERT_NE(function, nullptr);
    const score::Runner simulate = candidate.runners()();
    std::vector<Bits> x(1U << 16U);
    std::vector<Bits> got(x.size());
    std::vector<Bits> want(x.size());
    for (Bits high = 0; high < 1U << 16U; ++high) {
      std::iota(x.begin(), x.end(), high << 16U);
      function(x.data(), got.data(), x.size());
      simulate({x}, want);
      if (got == want) continue;
      for (size_t i = 0; i < x.size(); ++i) {
        if (!kFp32.same_or_both_nan(got[i], want[i]))
          FAIL() << candidate.kernel.name() << " at " << std::hex << x[i];
      }
    }
    dlclose(library);
  }
}

}  // namespace
}  // namespace ulplab::test
