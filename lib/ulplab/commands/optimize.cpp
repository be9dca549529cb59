#include "ulplab/base/output_file.h"
#include "ulplab/commands/commands.h"
#include "ulplab/request/prepare.h"

namespace ulplab::commands {

report::Optimized optimize_kernel(const std::string& subject, const request::Request& request,
                                  const FrontEnd& front_end) {
  const meter::KernelOptions options = request.only_variant("a search makes one kernel");
  optimizer::Settings settings{.constants_only = request.text("constants_only") == "true"};
  if (const auto effort = request.text("effort")) settings.effort = std::stoi(*effort);
  if (const auto seed = request.text("seed")) settings.seed = std::stoull(*seed);
  std::optional<OutputFile> file;
  if (const auto output = request.text("output")) {
    if (!lower_case(*output).ends_with(".ulp"))
      fail("{} names a kernel file, so it must end in .ulp, and {} does not", option_text("output"),
           in_quotes(*output));
    settings.file = *output;
    file.emplace(*output);
  }
  report::Optimized optimized{{}, search::constraints_of(request), {"ulplab", "optimize"}};
  const std::vector<std::string> flags =
      flags_for(request, request::kOptimize, request::Option::Changes::results);
  optimized.command.push_back(subject);
  optimized.command.insert(optimized.command.end(), flags.begin(), flags.end());
  optimized.outcome = optimizer::optimize(subject, options, optimized.constraints, settings,
                                          {request.threads, front_end.with_progress}, front_end.observer);
  if (optimized.outcome.start) request::give_warnings(optimized.outcome.start->result.candidate);
  if (file && optimized.outcome.best) {
    file->write(file_of(optimized, *optimized.outcome.best));
    file->commit();
  } else if (file) {
    options.warn(
        fmt::format("{} is not written, since no kernel meets the budget", in_quotes(settings.file)));
  }
  return optimized;
}

}  // namespace ulplab::commands
