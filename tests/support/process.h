#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <string>
#include <vector>
#include "ulplab/base/text.h"

namespace ulplab::test {

struct Outcome {
  int status = 0;  // the exit status, or minus the signal that ended it
  std::string out;
  std::string err;
  int64_t peak_kilobytes = 0;
};

// Runs the built ulplab, in `folder` if one is given.
Outcome run_ulplab(const std::vector<std::string>& arguments, const std::string& folder = "");

// Starts it with these descriptors as stdout and stderr, or with one closed if it is -1, and waits for it.
pid_t start_ulplab(const std::vector<std::string>& arguments, int out, int err,
                   const std::string& folder = "");
Outcome wait_for(pid_t process);

// Exit status 2, nothing on stdout, and one line on stderr that holds `cause`.
testing::AssertionResult is_refused(const std::vector<std::string>& arguments, std::string_view cause);

}  // namespace ulplab::test
