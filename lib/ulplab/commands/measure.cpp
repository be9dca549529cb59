#include "ulplab/base/error.h"
#include "ulplab/commands/commands.h"
#include "ulplab/commands/pictures.h"
#include "ulplab/dump/dump_name.h"
#include "ulplab/request/prepare.h"

namespace ulplab::commands {
namespace {

void check_trace_path(const std::string& path, const request::Request& request) {
  const std::string trace = option_text("trace") + " " + in_quotes(path);
  if (request::is_operator(path)) fail("{} would replace a source file; name a .json file", trace);
  for (const auto& [option, text] : values_in(request)) {
    if (!has_item(std::array{"target", "bind", "values", "plot", "html"}, option->name)) continue;
    const std::filesystem::path other = option->name == "bind" ? text.substr(text.find('=') + 1) : text;
    if (dump::same_file(path, other) ||
        other.lexically_normal() == std::filesystem::path(path).lexically_normal())
      fail("{} would overwrite the file of {}; name another", trace, option_text(option->name));
  }
}

}  // namespace

std::vector<meter::Result> measure_kernels(const std::vector<std::string>& kernels,
                                           const request::Request& request, const FrontEnd& front_end) {
  const std::vector<meter::Candidate> candidates = request.candidates(kernels);
  const auto over_rows = [](const meter::Candidate& candidate) { return candidate.rows.has_value(); };
  Pictures pictures(request, front_end.command);
  if (pictures.wanted() && std::ranges::any_of(candidates, over_rows))
    fail(
        "{} and {} draw the error along one input, which a function of rows does not have; use report to "
        "plot it",
        option_text("plot"), option_text("html"));
  meter::Coverage coverage = request.coverage;
  coverage.survey = true;
  coverage.profile = coverage.profile || pictures.wanted();
  std::optional<OutputFile> trace;
  if (const auto path = request.text("trace")) {
    const auto timeline = candidates.size() == 1 ? candidates[0].subject->timeline() : std::nullopt;
    if (!timeline)
      fail(
          "{} is the timeline of one Ascend C operator, in one dtype on one target; `ulplab show --as "
          "ascendc` makes one of a kernel",
          option_text("trace"));
    check_trace_path(*path, request);
    trace.emplace(*path).write(*timeline);
  }

  uint64_t total = 0;
  for (const meter::Candidate& candidate : candidates) total += work_of(candidate, coverage);
  std::vector<meter::Result> results;
  front_end.with_progress(total, [&](const score::Execution& execution) {
    for (const meter::Candidate& candidate : candidates) {
      front_end.before_running(candidate);
      results.push_back(measure(candidate, coverage, execution));
    }
  });
  pictures.draw(results);
  if (trace) trace->commit();
  return results;
}

}  // namespace ulplab::commands
