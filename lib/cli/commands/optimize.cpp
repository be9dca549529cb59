#include "cli/command.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_optimize(const Arguments& arguments) {
  commands::FrontEnd front_end = arguments.front_end();
  front_end.observer.interrupted = catch_interrupt(
      "ulplab: ending the search to verify its best kernel; press Ctrl-C again to quit with nothing\n");
  front_end.observer.progress = [shown = std::string()](double share, const std::string& best) mutable {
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
