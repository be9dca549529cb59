#pragma once

#include <string>

#include "support/files.h"
#include "support/lab.h"

namespace ulplab::test {

// The variants of a kernel file k.ulp with this text. `parameters` is empty, or as in ":steps=2".
inline std::vector<meter::Candidate> prepare_text(std::string_view text, meter::KernelOptions options,
                                                  const std::string& parameters = "") {
  const Folder folder;
  folder.write("k.ulp", text);
  options.folder = folder.path();
  return request::prepare("k.ulp" + parameters, options);
}

// A kernel of x whose body starts on line 2.
inline meter::Candidate kernel_with(const std::string& body, Type dtype = Type::fp32,
                                    std::string_view target = target::kDefaultTarget) {
  return prepare_text("kernel k(x) ~ x\n" + body, options_for(dtype, target)).at(0);
}

// The outputs at `count` inputs, a power of two, spread over all patterns. 65,536 is all of a 16-bit dtype.
inline std::vector<Bits> outputs_of(const meter::Candidate& candidate, Bits count = 1U << 16U) {
  const uint64_t stride = (uint64_t{1} << width_of(candidate.options.dtype)) / count;
  std::vector<Bits> x(count);
  std::vector<Bits> y(candidate.arity == 2 ? count : 0);
  for (Bits i = 0; i < count; ++i) x[i] = i * stride + (i % 4 == 0 ? 0 : i * 2654435761U % stride);
  for (Bits i = 0; i < y.size(); ++i) y[i] = x[i * 12347 % count];
  std::vector<Bits> got(count);
  candidate.runners()()({x, y}, got);
  return got;
}

}  // namespace ulplab::test
