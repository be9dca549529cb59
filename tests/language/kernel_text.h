#pragma once

#include <string>

#include "support/files.h"
#include "support/lab.h"

namespace ulplab::test {

// The variants of a kernel file k.ulp with this text. `parameters` is empty, or as in ":steps=2".
inline std::vector<Candidate> prepare_text(std::string_view text, Build build,
                                           const std::string& parameters = "") {
  const Folder folder;
  folder.write("k.ulp", text);
  build.folder = folder.path();
  return prepare("k.ulp" + parameters, build);
}

// A kernel of x whose body starts on line 2.
inline Candidate kernel_with(const std::string& body, Type dtype = Type::fp32,
                             std::string_view target = kDefaultTarget) {
  return prepare_text("kernel k(x) ~ x\n" + body, build_for(dtype, target)).at(0);
}

// The outputs at every input of a 16-bit dtype, or at as many of fp32, spread over all its patterns.
inline std::vector<Bits> outputs_of(const Candidate& candidate) {
  constexpr Bits kCount = 1U << 16U;
  const bool wide = candidate.build.dtype == Type::fp32;
  std::vector<Bits> x(kCount);
  std::vector<Bits> y(candidate.arity == 2 ? kCount : 0);
  for (Bits i = 0; i < kCount; ++i) x[i] = wide ? i << 16U | (i % 4 == 0 ? 0 : i * 40503 % kCount) : i;
  for (Bits i = 0; i < y.size(); ++i) y[i] = x[i * 12347 % kCount];
  std::vector<Bits> got(kCount);
  candidate.subject()()(x, y, got);
  return got;
}

}  // namespace ulplab::test
