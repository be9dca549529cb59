#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "ulplab/host/mapping.h"

namespace ulplab::host {

// The child's own side of a Forked process: it limits and watches the user's code.
struct Guard {
  // Ends the child after this many more seconds of CPU time, after a far longer wait, or when its parent is
  // gone. 0 lifts the limit.
  void limit(int seconds) const;

  // Ends the child, and makes the parent throw this message.
  [[noreturn]] void abandon(const std::string& message) const;

  // The last call that the user's code made, for the report of a crash. The name is null before the first.
  struct {
    const char* name = nullptr;
    const char* file = "";
    int line = 0;
  } last_call;
};

// A copy of this process that answers requests, so that a user's code can crash or hang there without harm.
// Only the calling thread is copied, so make one while no other thread is at work in the library.
class Forked {
 public:
  using Answer = std::function<std::string(const std::string& request)>;

  // `start` runs in the child, before the first answer. Messages call the user's code `noun`, such as "the
  // operator", and start with `place` if it has made no call.
  Forked(std::string noun, std::string place, const std::function<Answer(Guard&)>& start);
  ~Forked();
  Forked(const Forked&) = delete;
  Forked& operator=(const Forked&) = delete;

  // Throws if the child fails, crashes or passes its limit.
  std::string ask(const std::string& request = "");

 private:
  [[noreturn]] void serve(const std::function<Answer(Guard&)>& start) const;
  int end_child();
  std::string cause_of_death();

  std::string noun_;
  std::string place_;
  Mapping last_words_;
  int socket_ = -1;
  pid_t child_ = -1;
};

}  // namespace ulplab::host
