#include <algorithm>
#include <set>

#include "ulplab/gate/reproduce.h"
#include "ulplab/report/check_report.h"

namespace ulplab::report {
namespace {

// GitLab and others keep one test of each name. The first check with a title keeps it, and later ones are
// numbered, so that a name does not change when a limit does or a line moves.
std::string unused_name(const std::string& title, std::set<std::string>& used) {
  std::string name = title;
  for (size_t count = 2; !used.insert(name).second; ++count) name = fmt::format("{} ({})", title, count);
  return name;
}

std::string test_case(const std::string& suite, const std::string& name, const Checked& checked) {
  const Result& result = checked.result;
  std::string out = fmt::format("    <testcase classname=\"{}\" name=\"{}\">\n", suite, name);
  if (!checked.breaches.empty()) {
    const gate::Breach& first = checked.breaches.front();
    out += fmt::format(R"(      <failure type="{}" message="{}">)", render::markup_text(first.limit),
                       render::markup_text(breach_text(result, first)));
    for (const gate::Breach& breach : checked.breaches)
      out += fmt::format("{}\n{}\n", render::markup_text(breach_text(result, breach)),
                         render::markup_text(render::command_line(reproducing_words(checked, breach))));
    out += "</failure>\n";
  }
  return out + fmt::format(
                   "      <system-out>max ULP {}; faults: {}; cycles: {}; inputs: {}</system-out>\n    "
                   "</testcase>\n",
                   max_ulp_text(result.worst()), faults_text(result.worst()), cycles_text(result.candidate),
                   inputs_text(result));
}

}  // namespace

std::string report_junit(const std::filesystem::path& file, std::span<const Checked> all) {
  const auto failures =
      std::ranges::count_if(all, [](const Checked& checked) { return !checked.breaches.empty(); });
  const std::string counts = fmt::format(R"(tests="{}" failures="{}" errors="0")", all.size(), failures);
  std::string out = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"{1}\" {0}>\n",
      counts, render::markup_text(file.string()));
  std::set<std::string> used;
  for (const Checked& checked : all)
    out += test_case(render::markup_text(file.stem().string()),
                     unused_name(render::markup_text(check_title(checked)), used), checked);
  return out + "  </testsuite>\n</testsuites>\n";
}

}  // namespace ulplab::report
