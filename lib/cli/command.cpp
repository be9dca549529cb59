#include "cli/command.h"

#include "cli/slow_notice.h"
#include "cli/terminal.h"

namespace ulplab::cli {

Positional kernel_argument(bool several) {
  return {"KERNEL",
          "SOURCE[:name=value,...]: a built-in such as recip:steps=2, a .ulp file, an Ascend C file or "
          "folder, or LIBRARY#symbol",
          several};
}

std::vector<meter::Candidate> Arguments::candidates_for_inputs() const {
  return commands::candidates_for_input(given.at("KERNEL"), positional("X"), request);
}

std::vector<std::string> Arguments::files(std::string_view option) const {
  return commands::required_files(request, option);
}

std::vector<dump::DumpName> Arguments::input_files() const {
  return commands::dumps_named_by(request, "input");
}

void Arguments::with_progress(uint64_t total,
                              const std::function<void(const score::Execution&)>& work) const {
  ProgressBar bar(total);
  SlowNotice notice(*this, total);
  const auto advance = [&](uint64_t inputs) {
    bar.advance(inputs);
    notice.advance(inputs);
  };
  work({request.threads, advance, &notice.pace()});
}

commands::FrontEnd Arguments::front_end() const {
  return {style.command, std::bind_front(&Arguments::with_progress, this), about_to_run};
}

void about_to_run(const meter::Candidate& candidate) {
  if (!candidate.is_simulated()) blame_crashes_on(in_quotes(candidate.kernel.source));
}

}  // namespace ulplab::cli
