#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace ulplab::host {

struct Child {
  std::vector<std::string> arguments;  // the first is the program's path
  std::chrono::milliseconds limit;
  std::vector<std::string> environment{};  // NAME=VALUE: adds to our own variables, or overrides them
};

struct Ending {
  enum class How : uint8_t { exited, signalled, timed_out, not_started };

  How how = How::exited;
  int code = 0;          // the exit status, the signal or the errno
  std::string output{};  // stdout and stderr together, to a limit of 4 MiB

  bool succeeded() const { return how == How::exited && code == 0; }
};

// Runs a program with no shell and no input. At the time limit it is killed, with all that it has started.
Ending run_child(const Child& child);

// "crashed (Segmentation fault)", "exited with status 3" and the like.
std::string ending_text(const Ending& ending, const Child& child);

}  // namespace ulplab::host
