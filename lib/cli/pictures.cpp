#include "cli/pictures.h"

#include <unistd.h>

#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/report/choose_report.h"
#include "ulplab/render/document.h"
#include "ulplab/report/plots.h"
#include "ulplab/report/profile_chart.h"

namespace ulplab::cli {
namespace {

namespace fs = std::filesystem;

// A forgotten value would make the next word, perhaps a kernel file, the one to overwrite.
void check_extension(std::string_view option, const std::string& path,
                     const std::vector<std::string>& known) {
  const std::string extension = lower_case(fs::path(path).extension().string());
  if (extension.empty() || std::ranges::count(known, extension) > 0) return;
  fail("{} writes {} files, and {} is named as another kind; end the name in {}", option, known[0],
       in_quotes(path), known[0]);
}

}  // namespace

Options picture_options() {
  return {{"--plot", "FILE.svg", "Also write the plots as one SVG file"},
          {"--html", "FILE.html", "Also write the tables and plots as one page that works offline"}};
}

Pictures::Pictures(const Arguments& arguments)
    : style_(style_of(arguments)),
      on_terminal_(style_.format == OutputFormat::text && isatty(STDOUT_FILENO) != 0) {
  const auto plot = arguments.value("--plot");
  const auto html = arguments.value("--html");
  if (plot && html && fs::path(*plot).lexically_normal() == fs::path(*html).lexically_normal())
    fail("--plot and --html both name {}; give each its own file", in_quotes(*plot));
  if (plot) check_extension("--plot", *plot, {".svg"});
  if (html) check_extension("--html", *html, {".html", ".htm"});
  if (plot) plot_.emplace(*plot);
  if (html) html_.emplace(*html);
}

std::string Pictures::draw(std::span<const Result> results) {
  if (!need_profiles()) return "";
  std::vector<ResultRow> rows;
  for (const Result& result : results) rows.push_back(row_of(result));
  if (plot_ || html_) write(measure_tables(results), measure_plots(rows));
  return on_terminal_ ? terminal_profiles(pointers_to(rows)) : "";
}

void Pictures::draw(std::span<const Choice> choices, const Constraints& constraints) {
  if (plot_ || html_) write(choose_tables(choices, constraints), {choose_plot(choices, constraints)});
}

void Pictures::write(const std::vector<Table>& tables, const std::vector<Plot>& plots) {
  if (plot_) plot_->write(svg_of(stacked(plots)));
  if (html_) {
    Document page = {Heading{1, "ulplab " + style_.command.at(1)}, tables[0]};
    for (const Plot& plot : plots) page.emplace_back(Picture{plot});
    page.insert(page.end(), tables.begin() + 1, tables.end());
    page.emplace_back(CodeBlock{command_line(style_.command)});
    html_->write(html_of(page));
  }
  if (plot_) plot_->commit();
  if (html_) html_->commit();
}

}  // namespace ulplab::cli
