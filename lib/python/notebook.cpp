#include "python/notebook.h"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "ulplab/base/text.h"

namespace ulplab::python {
namespace {

using render::markup_text;

// The classes keep the notebook from reading text between dollar signs as a formula.
std::string cell_block(std::string_view html) {
  return fmt::format(
      "<div class=\"tex2jax_ignore mathjax_ignore\" style=\"overflow-x:auto;margin-bottom:1em\">\n{}</div>\n",
      html);
}

std::string table_row(const render::Table& table, std::string_view tag,
                      const std::vector<std::string>& cells) {
  std::string html;
  for (size_t c = 0; c < cells.size(); ++c)
    html += fmt::format("<{0} style=\"text-align:{1};white-space:{2};padding:2px 8px\">{3}</{0}>", tag,
                        table.columns.at(c).numeric ? "right" : "left", table.header ? "pre" : "pre-wrap",
                        markup_text(cells[c]));
  return fmt::format("<tr>{}</tr>\n", html);
}

std::string table_html(const render::Table& table) {
  std::string html =
      table.title.empty() ? "" : fmt::format("<p><strong>{}</strong></p>\n", markup_text(table.title));
  if (!table.rows.empty()) {
    html += "<table style=\"margin:0 0 0.5em;table-layout:auto\">\n";
    if (table.header)
      html += fmt::format("<thead>{}</thead>\n", table_row(table, "th", names_of(table.columns)));
    html += "<tbody>\n";
    for (const std::vector<std::string>& row : table.rows) html += table_row(table, "td", row);
    html += "</tbody></table>\n";
  }
  for (const auto& [label, code] : table.legend)
    html += fmt::format("<div style=\"font-size:90%\">{}: <code>{}</code></div>\n", markup_text(label),
                        markup_text(code));
  for (const std::string& note : table.notes)
    html += fmt::format("<div style=\"font-size:90%\">{}</div>\n", markup_text(note));
  return cell_block(html);
}

std::string plots_html(const std::vector<render::Plot>& plots) {
  std::string html;
  for (render::Plot plot : plots) {
    plot.caveats.clear();  // the tables' footnotes have them
    if (!plot.charts.empty()) html += cell_block(svg_of(plot));
  }
  return html;
}

std::string text_html(const std::string& text) {
  if (trim(text).empty()) return "";
  std::string html;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) html += markup_text(line) + "\n";
  return cell_block(
      fmt::format("<pre style=\"font:13px/1.4 monospace;white-space:pre;margin:0\">{}</pre>\n", html));
}

}  // namespace

std::string cell_html(const commands::Report& report, report::Style style,
                      const std::vector<render::Plot>& plots) {
  // No text of a report has a NUL, so each table's number between two of them can mark its place.
  std::vector<render::Table> tables;
  style.take_tables = [&](const std::vector<render::Table>& more) {
    std::string marks;
    for (const render::Table& table : more) {
      marks += '\0' + std::to_string(tables.size()) + '\0';
      tables.push_back(table);
    }
    return marks;
  };
  std::istringstream parts(report(style));
  std::string html;
  std::string pictures = plots_html(plots);
  for (std::string part; std::getline(parts, part, '\0');) {
    html += text_html(part);
    if (std::getline(parts, part, '\0'))
      html += table_html(tables.at(std::stoul(part))) + std::exchange(pictures, "");
  }
  return html;
}

}  // namespace ulplab::python
