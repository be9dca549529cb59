#pragma once

#include <cstdint>
#include <functional>

namespace ulplab::score {

inline constexpr int kMostThreads = 256;

struct Execution {
  int threads = 0;  // 0 for every core
  // Is given the number of inputs in each finished chunk, by one thread at a time. It may throw to stop.
  std::function<void(uint64_t)> progress{};
};

}  // namespace ulplab::score
