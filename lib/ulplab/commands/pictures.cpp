#include "ulplab/commands/pictures.h"

#include <utility>

#include "ulplab/meter/measure.h"
#include "ulplab/render/document.h"
#include "ulplab/report/choose_report.h"
#include "ulplab/report/plots.h"

namespace ulplab::commands {
namespace {

namespace fs = std::filesystem;

// A forgotten value would make the next word, perhaps a kernel file, the one to overwrite.
void check_extension(std::string_view option, const std::string& path,
                     const std::vector<std::string>& known) {
  const std::string extension = lower_case(fs::path(path).extension().string());
  if (extension.empty() || has_item(known, extension)) return;
  fail("{} writes {} files, and {} is named as another kind; end the name in {}", option_text(option),
       known[0], in_quotes(path), known[0]);
}

}  // namespace

Pictures::Pictures(const request::Request& request, std::vector<std::string> command)
    : command_(std::move(command)), threads_(request.threads) {
  const auto plot = request.text("plot");
  const auto html = request.text("html");
  if (plot && html && fs::path(*plot).lexically_normal() == fs::path(*html).lexically_normal())
    fail("{} and {} both name {}; give each its own file", option_text("plot"), option_text("html"),
         in_quotes(*plot));
  if (plot) check_extension("plot", *plot, {".svg"});
  if (html) check_extension("html", *html, {".html", ".htm"});
  if (plot) plot_.emplace(*plot);
  if (html) html_.emplace(*html);
}

void Pictures::draw(std::span<const meter::Result> results) {
  if (wanted()) write(report::measure_tables(results), measure_plots(report::rows_of(results)));
}

void Pictures::draw(std::span<const search::Choice> choices, const search::Constraints& constraints) {
  if (!wanted()) return;
  std::vector<render::Plot> plots = {report::choose_plot(choices, constraints)};
  // A search keeps no profile, so each answer is swept once more to find where its error is.
  std::vector<meter::Result> answers;
  for (const search::Choice& choice : choices) {
    const std::optional<meter::Result>& answer = choice.best ? choice.best : choice.closest;
    if (!answer || answer->candidate.rows) continue;
    meter::Coverage coverage = answer->coverage;
    coverage.budgets.clear();
    coverage.profile = true;
    answers.push_back(measure(answer->candidate, coverage, {threads_}));
  }
  if (!answers.empty()) plots.push_back(report::error_plot(report::pointers_to(report::rows_of(answers))));
  write(report::choose_tables(choices, constraints), plots);
}

void Pictures::write(std::vector<render::Table> tables, const std::vector<render::Plot>& plots) {
  if (plot_) plot_->write(svg_of(stacked(plots)));
  if (html_) {
    render::Notes notes;
    for (render::Table& table : tables) {
      for (const std::string& note : std::exchange(table.notes, {})) add_new(notes.lines, note);
    }
    render::Document page = {render::Heading{1, "ulplab " + command_.at(1)},
                             render::CodeBlock{render::command_line(command_)}, tables[0]};
    for (const render::Plot& plot : plots) page.emplace_back(render::Picture{plot});
    page.insert(page.end(), tables.begin() + 1, tables.end());
    if (!notes.lines.empty()) page.insert(page.end(), {render::Heading{3, "Notes"}, notes});
    html_->write(html_of(page));
  }
  if (plot_) plot_->commit();
  if (html_) html_->commit();
}

}  // namespace ulplab::commands
