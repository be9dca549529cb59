#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace ulplab::cli {

// "ulplab: MESSAGE" on stderr.
void print_message(std::string_view message);

// Writes a result to stdout. Throws if it cannot.
void print_result(std::string_view text);

// From now on a crash, which a user's compiled function can cause, is reported as bad input that names it.
void blame_crashes_on(const std::string& subject);

// A bar with the time left, on stderr if that is a terminal. It appears only once the work has taken a
// moment, and it is wiped at the end and on Ctrl-C.
class ProgressBar {
 public:
  explicit ProgressBar(uint64_t total);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void advance(uint64_t inputs);

 private:
  using Clock = std::chrono::steady_clock;

  uint64_t total_;
  uint64_t done_ = 0;
  bool enabled_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_drawn_ = start_;
};

}  // namespace ulplab::cli
