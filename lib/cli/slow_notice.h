#pragma once

#include <atomic>
#include <thread>

#include "cli/command.h"
#include "ulplab/score/pace.h"

namespace ulplab::cli {

// Whether a command that has this many seconds left takes so long that it should say so. It is true only
// once.
bool is_time_to_warn(const Arguments& arguments, double seconds_left);

// "this may take about 3 minutes".
std::string may_take(double seconds_left);

// While it lives, it watches work of `total` inputs from a thread of its own. If that will take over a
// minute, it says so on stderr, with the cause and what to pass instead.
class SlowNotice {
 public:
  SlowNotice(const Arguments& arguments, uint64_t total);

  score::Pace& pace() { return pace_; }
  void advance(uint64_t inputs) { done_ += inputs; }

 private:
  void watch(const std::stop_token& stop);
  double seconds_left(const std::vector<score::Pace::Glimpse>& tasks) const;
  std::string cause(const std::vector<score::Pace::Glimpse>& seen) const;

  const Arguments& arguments_;
  uint64_t total_;
  std::atomic<uint64_t> done_ = 0;
  score::Pace pace_;
  score::Pace::Clock::time_point start_ = score::Pace::Clock::now();
  std::jthread watcher_;
};

}  // namespace ulplab::cli
