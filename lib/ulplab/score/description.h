#pragma once

// What a subject says of itself, in terms that name no kind of subject.

#include <optional>
#include <string>
#include <vector>

#include "ulplab/lower/lower.h"

namespace ulplab::score {

// A mistake in a subject's source code.
struct Finding {
  std::string kind;      // a class that the option `allow` can name
  bool warning = false;  // it does no harm here, and fails no check
  std::string text;      // "FILE:LINE: CLASS: MESSAGE"
};

// One launch of a subject that runs as a whole on simulated cores.
struct LaunchSummary {
  std::string entry;
  std::string settings;  // the rest of a sentence that starts with the entry point's name
  int64_t cycles = 0;
  std::string bottleneck;
  bool scalar_only = false;  // it makes no vector call
};

struct Description {
  std::string kind;  // "an Ascend C operator"
  std::string use;   // the commands that suit it: "use eval or measure"
  std::vector<std::pair<std::string, std::string>>
      facts{};  // a label and a text for each line about its cost
  std::optional<LaunchSummary> launch{};
};

// One call in a subject's source code, with the first element of its result.
struct TracedCall {
  std::string file;
  int line = 0;
  std::string name;
  std::string type;
  std::vector<std::string> operands;
  std::string value;
  std::string bits;
  int64_t cycles = 0;
  std::string source;
};

// A launch in which every element has the same input.
struct CallTrace {
  std::vector<TracedCall> calls;  // those that the first output comes from
  std::vector<Bits> outputs;
  // What those calls compute, with each step's call as its origin. It is empty if they cannot be followed.
  lower::Lowered program{};
};

}  // namespace ulplab::score
