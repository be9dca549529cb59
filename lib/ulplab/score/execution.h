#pragma once

#include <cstdint>
#include <functional>

namespace ulplab::score {

class Pace;

inline constexpr int kMostThreads = 256;

struct Execution {
  int threads = 0;  // 0 for every core
  // Is given the number of inputs in each finished chunk, by one thread at a time. It may throw to stop.
  std::function<void(uint64_t)> progress{};
  Pace* pace = nullptr;  // if set, a sweep keeps it up to date
};

}  // namespace ulplab::score
