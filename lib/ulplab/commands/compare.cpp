#include "ulplab/base/error.h"
#include "ulplab/commands/commands.h"
#include "ulplab/request/dumps.h"

namespace ulplab::commands {

std::vector<std::string> required_files(const request::Request& request, std::string_view option) {
  if (!request.has(option))
    fail("{} is required; give it a file, as in {}", option_text(option), option_text(option, "data.npy"));
  return request.texts(option);
}

std::vector<dump::DumpName> dumps_named_by(const request::Request& request, std::string_view option) {
  return mapped(required_files(request, option), [&](const std::string& text) {
    return dump::parse_dump_name(text, request.kernel.folder, request.kernel.held_files);
  });
}

meter::Comparison compare_files(const request::Request& request, const FrontEnd& front_end) {
  const request::CompareRequest asked{
      {dumps_named_by(request, "input"), dumps_named_by(request, "got").back()},
      request.text("kernel"),
      request.only_variant("a file holds one run"),
      request.coverage};
  request.check_launch(request.texts("kernel"));
  dump::DumpSet dumps = open_dumps(asked);
  meter::Comparison comparison;
  front_end.with_progress(dumps.size().value_or(0), [&](const score::Execution& execution) {
    comparison = compare(asked, std::move(dumps), execution);
  });
  for (const std::string& warning : comparison.result.candidate.warnings)
    request.kernel.warn("warning: " + warning);
  request.advise_on(comparison.result.candidate);
  return comparison;
}

}  // namespace ulplab::commands
