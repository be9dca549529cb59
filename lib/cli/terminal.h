#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab::cli {

// If stdin, stdout or stderr is closed, the next file to be opened would take its place and get what is
// printed. This fills the place with something on which reading and writing still fail.
void hold_closed_streams();

// Writes "ulplab: MESSAGE" to stderr, in place of any progress bar.
void print_message(std::string_view message);
void print_warnings(const std::vector<std::string>& warnings);

// Writes a result to stdout. Throws if it cannot.
void print_result(std::string_view text);

// The same, unless one of the files that the command wrote is stdout.
void print_beside(const std::vector<std::string>& files, std::string_view text);

// From now on a crash, which a user's compiled function can cause, is reported as bad input that names it.
void blame_crashes_on(const std::string& subject);

// From now on Ctrl-C prints the message, a literal, and makes the returned function true. Another Ctrl-C ends
// the process.
std::function<bool()> catch_interrupt(const char* message);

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
