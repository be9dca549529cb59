#include "cli/command.h"
#include "cli/slow_notice.h"
#include "cli/terminal.h"
#include "ulplab/score/sweep.h"

namespace ulplab::cli {
namespace {

// The search counts its work in candidates, so its time is roughly known before it starts.
double optimizer_seconds(const request::Request& request) {
  constexpr double kCpuSecondsOfAnEffort = 3;
  const int effort =
      request.has("effort") ? std::stoi(*request.text("effort")) : optimizer::Settings().effort;
  const size_t threads =
      std::min(score::threads_for({request.threads}, SIZE_MAX), score::threads_for({}, SIZE_MAX));
  return static_cast<double>(effort) * kCpuSecondsOfAnEffort / static_cast<double>(threads) /
         (request.text("constants_only") == "true" ? 16 : 1);
}

int run_optimize(const Arguments& arguments) {
  commands::FrontEnd front_end = arguments.front_end();
  front_end.observer.interrupted = catch_interrupt(
      "ulplab: ending the search to verify its best kernel; press Ctrl-C again to quit with nothing\n");
  const double seconds = optimizer_seconds(arguments.request);
  front_end.observer.progress = [&, shown = std::string()](double share, const std::string& best) mutable {
    if (is_time_to_warn(arguments, seconds * (1 - share)))
      print_message(may_take(seconds) +
                    ": the search's work grows with its effort. Pass a smaller --effort, or press Ctrl-C for "
                    "the best so far.");
    if (std::exchange(shown, best) != best && !best.empty())
      print_message(fmt::format("{:3.0f}% searched; the best so far has {}", 100 * share, best));
  };
  const report::Optimized optimized =
      optimize_kernel(arguments.positional("SUBJECT"), arguments.request, front_end);
  print_result(report_optimize(optimized, arguments.style));
  return optimized.outcome.best ? 0 : 1;
}

}  // namespace

Command optimize_command() {
  return {"optimize",
          "Invent the cheapest kernel that meets an accuracy budget",
          request::kOptimize,
          {{"SUBJECT", "A function or an expression, or a built-in or a .ulp file to start from"}},
          run_optimize};
}

}  // namespace ulplab::cli
