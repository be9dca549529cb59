#pragma once

#include <array>
#include <string>

#include "support/lab.h"

namespace ulplab::test {

inline constexpr std::array kTenstorrent = {"tt-wormhole", "tt-blackhole"};
inline constexpr std::array kScheduledChips = {"tt-wormhole", "tt-blackhole", "arm-neoverse-v2",
                                               "x86-avx512"};

// A kernel file's header and statements, as a candidate.
inline meter::Candidate written_for(std::string_view target, const std::string& text,
                                    Type dtype = Type::fp32) {
  return request::prepare_source(text, {"k.ulp", {}}, options_for(dtype, target)).at(0);
}

// The kernel of x and y that has these statements.
inline meter::Candidate of_two_inputs(std::string_view target, const std::string& statements,
                                      Type dtype = Type::fp32) {
  return written_for(target, "kernel k(x, y) ~ x + y\n" + statements + "\n", dtype);
}

inline Bits output_at(const meter::Candidate& candidate, score::Input input) {
  return candidate.lowered().trace(input)[candidate.lowered().result];
}

}  // namespace ulplab::test
