#include "ulplab/commands/commands.h"
#include "ulplab/commands/pictures.h"

namespace ulplab::commands {

std::vector<search::Choice> choose_kernels(const std::string& kernel, const request::Request& request,
                                           const FrontEnd& front_end) {
  const search::Constraints constraints = search::constraints_of(request);
  const std::vector<meter::KernelOptions> variants = request.variants();
  // A mistake in a later variant should not wait for the searches before it.
  for (size_t i = 1; i < variants.size(); ++i) check_search(kernel, variants[i], constraints);
  Pictures pictures(request, front_end.command);
  std::vector<search::Choice> choices = mapped(variants, [&](const meter::KernelOptions& options) {
    return choose(kernel, options, constraints, {request.threads, front_end.with_progress});
  });
  for (const std::string& warning : choices[0].front[0].candidate.warnings)
    request.kernel.warn("warning: " + warning);
  pictures.draw(choices, constraints);
  return choices;
}

}  // namespace ulplab::commands
