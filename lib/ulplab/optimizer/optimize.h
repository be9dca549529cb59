#pragma once

#include "ulplab/search/choose.h"

namespace ulplab::optimizer {

inline constexpr int kDefaultEffort = 10;

struct Settings {
  int effort = kDefaultEffort;
  uint64_t seed = 0;
  bool constants_only = false;
  std::string file = "optimized.ulp";  // the name that results give the kernels found
};

// How a front end follows the search.
struct Observer {
  // Is told the share of the search that is done, and the best kernel so far, as "998 cycles".
  std::function<void(double share, const std::string& best)> progress{};
  // Once this is true, the search ends and its best kernel is verified. It is asked from any thread.
  std::function<bool()> interrupted = [] { return false; };
};

struct Found {
  meter::Result result;  // of the text, as `measure` reads it
  std::string text;      // a .ulp file with no comments
};

struct Outcome {
  meter::KernelOptions options;
  std::optional<Found> best{};
  std::optional<Found> closest{};  // where there is no best
  std::optional<Found> start{};
  // By rising cycles, each kernel found that is more accurate than all cheaper ones.
  std::vector<Found> front{};

  bool best_is_start = false;
  // Whether the kernel meets the budget at bounds, but not in every way that a chip may run it.
  bool start_is_fragile = false;
  bool closest_is_fragile = false;
  double best_ulp_on_any_chip = -1;  // in the worst of those ways
  int assumed_steps = 0;             // of the best
  uint64_t candidates = 0;
  bool interrupted = false;
};

// `subject` is a built-in, a .ulp file, a function's name or an expression. Every mistake in the arguments is
// found before the search starts. The outcome does not depend on the threads or on the machine.
Outcome optimize(std::string_view subject, const meter::KernelOptions& options,
                 const search::Constraints& constraints, const Settings& settings,
                 const search::SearchExecution& execution = {}, const Observer& observer = {});

}  // namespace ulplab::optimizer
