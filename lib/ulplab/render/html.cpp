#include <fmt/format.h>

#include <array>
#include <regex>

#include "ulplab/base/version.h"
#include "ulplab/render/document.h"

namespace ulplab::render {
namespace {

constexpr size_t kLongestUnwrapped = 36;
constexpr size_t kLongestOpenLegend = 4;
constexpr double kCardWidth = 640;

constexpr std::string_view kStyle = R"css(
body { font: 15px/1.5 system-ui, Helvetica, Arial, sans-serif; color: #1f2328; background: #fff;
       max-width: 1400px; margin: 0 auto; padding: 8px 20px 40px; overflow-wrap: break-word; }
h1 { margin: 0.6em 0 0.4em; }
h2 { border-bottom: 2px solid #d8dee4; margin-top: 2em; }
h1 + h2 { margin-top: 0.6em; }
h1 + .notes { max-width: none; }
h3 { margin: 2em 0 0.4em; max-width: 900px; }
a { color: #0b67b2; text-decoration: none; }
a:hover { text-decoration: underline; }
p, ul, ol { max-width: 900px; margin: 8px 0; }
li { margin: 6px 0; }
.contents { list-style: none; padding: 0; }
svg { display: block; max-width: 100%; height: auto; margin: 14px 0; }
.good { background: #d9f2e0; color: #0f5323; }
.mixed { background: #fff1c2; color: #633c01; }
.bad { background: #ffe0de; color: #82071e; }
.badge { padding: 1px 9px; border-radius: 1em; font-weight: bold; white-space: nowrap; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 560px), 1fr)); gap: 16px; }
.card { border: 1px solid #d8dee4; border-radius: 8px; padding: 6px 16px; min-width: 0; }
.card svg { margin: 4px 0; }
.sentence { font-size: 17px; line-height: 1.35; font-weight: bold; }
.grid { border-collapse: separate; border-spacing: 3px; }
.grid td, .grid th { border: 0; border-radius: 4px; white-space: nowrap; padding: 3px 6px; }
.grid th { font-weight: normal; }
.grid thead th, .grid td { text-align: center; }
.grid td { font-weight: bold; }
.grid tbody tr:hover { background: none; }
.grid small { display: block; font-size: 12px; line-height: 1.3; font-weight: normal; white-space: normal; }
.bins rect:hover { fill: #0002; }
.scroll { overflow-x: auto; margin: 12px 0; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 10px; text-align: left; white-space: pre; border-bottom: 1px solid #e4e7eb; }
th { background: #f4f5f7; }
th button { all: unset; cursor: pointer; display: block; width: 100%; }
th button:focus-visible { outline: 2px solid #0b67b2; }
th button::after { content: " \2195"; color: #8c959f; }
th[aria-sort=ascending] button::after { content: " \2191"; color: inherit; }
th[aria-sort=descending] button::after { content: " \2193"; color: inherit; }
tbody tr:hover { background: #f0f6fc; }
.long { white-space: pre-wrap; overflow-wrap: anywhere; min-width: 28ch; }
details .long { min-width: 62ch; }
.number { text-align: right; }
.notes, footer { color: #57606a; font-size: 13px; }
footer { margin-top: 16px; }
details[open] { border-left: 3px solid #e4e7eb; padding-left: 12px; }
summary { cursor: pointer; color: #0b67b2; margin: 8px 0; }
#tip { position: fixed; pointer-events: none; white-space: pre-wrap; width: max-content; max-width: 90vw;
       padding: 5px 9px; border-radius: 4px; background: #1f2328; color: #fff; font-size: 12px; }
)css";

// A cell sorts by the figure that it starts with, and a cell with no value comes last.
constexpr std::string_view kScript = R"js(
const figure = text => {
  const found = /^(?:all |sampled )?([-+]?(?:inf\b|\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?))(?![\dx])/.exec(text);
  return found ? Number(found[1].replaceAll(',', '').replace('inf', 'Infinity')) : NaN;
};
const order = (a, b) => figure(a) - figure(b) || a.localeCompare(b, 'en', {numeric: true});
const blank = text => text === '' || text === '-';
for (const head of document.querySelectorAll('table:not(.grid) th')) {
  head.addEventListener('click', () => {
    const sign = head.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
    for (const other of head.parentNode.cells) other.removeAttribute('aria-sort');
    head.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    const body = head.closest('table').tBodies[0];
    const text = row => row.cells[head.cellIndex].textContent;
    body.append(...[...body.rows].sort((a, b) => blank(text(a)) - blank(text(b)) || sign * order(text(a), text(b))));
  });
}
for (const title of document.querySelectorAll('svg title')) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}
const tip = document.getElementById('tip');
document.addEventListener('mousemove', event => {
  tip.textContent = event.target.dataset?.tip ?? '';
  tip.hidden = tip.textContent === '';
  const below = event.clientY + 16 + tip.offsetHeight < innerHeight;
  tip.style.left = Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)) + 'px';
  tip.style.top = event.clientY + (below ? 16 : -8 - tip.offsetHeight) + 'px';
});
)js";

// A kernel string has no spaces, so it may break after the comma before each parameter.
std::string breakable(std::string_view text) {
  static const std::regex before_parameter(",(?=[a-z])");
  return std::regex_replace(markup_text(text), before_parameter, ",<wbr>");
}

struct Look {
  std::string_view css_class;
  std::string_view symbol;
};

Look look_of(Tone tone) {
  constexpr std::array<Look, 4> kLooks = {{{"", ""}, {"good", "✓ "}, {"mixed", "◐ "}, {"bad", "✗ "}}};
  return kLooks.at(static_cast<size_t>(tone));
}

std::string html_badge(const std::optional<Badge>& badge) {
  if (!badge) return "";
  const Look look = look_of(badge->tone);
  return fmt::format(R"(<span class="badge {}">{}{}</span> )", look.css_class, look.symbol,
                     markup_text(badge->text));
}

std::string html_link(const Link& link) {
  return fmt::format(R"({}<a href="#{}">{}</a> {})", html_badge(link.badge), markup_text(link.id),
                     markup_text(link.text), markup_text(link.remark));
}

std::string html_blocks(const Document& document);

std::string html_block(const Heading& heading) {
  return fmt::format("<h{0}{1}>{2}{3}</h{0}>\n", heading.level,
                     heading.id.empty() ? "" : fmt::format(R"( id="{}")", markup_text(heading.id)),
                     html_badge(heading.badge), breakable(heading.text));
}

std::string html_block(const Paragraph& paragraph) {
  const std::string text = breakable(paragraph.text);
  if (paragraph.style == Paragraph::Style::strong) return fmt::format("<p><strong>{}</strong></p>\n", text);
  return fmt::format("<p{}>{}</p>\n", paragraph.style == Paragraph::Style::small ? R"( class="notes")" : "",
                     text);
}

std::string html_block(const Contents& contents) {
  std::string out = "<ul class=\"contents\">\n";
  for (const Link& link : contents.links) out += fmt::format("<li>{}</li>\n", html_link(link));
  return out + "</ul>\n";
}

std::string html_block(const Notes& notes) {
  if (notes.lines.empty()) return "";
  std::string items;
  for (const std::string& line : notes.lines) items += fmt::format("<li>{}</li>\n", markup_text(line));
  return fmt::format("<{0} class=\"notes\">\n{1}</{0}>\n", notes.numbered ? "ol" : "ul", items);
}

std::string html_block(const CodeBlock& code) {
  return fmt::format("<p><code>{}</code></p>\n", markup_text(code.text));
}

std::string html_block(const Table& table) {
  const auto style = [&](size_t column) {
    return table.columns.at(column).numeric ? R"( class="number")" : "";
  };
  std::string out = table.title.empty() ? "" : html_block(Heading{3, table.title});
  out += "<div class=\"scroll\"><table>\n";
  if (table.header) {
    out += "<thead><tr>";
    for (size_t c = 0; c < table.columns.size(); ++c)
      out += fmt::format("<th{}><button>{}</button></th>", style(c), markup_text(table.columns[c].name));
    out += "</tr></thead>\n";
  }
  out += "<tbody>\n";
  for (const std::vector<std::string>& row : table.rows) {
    out += "<tr>";
    for (size_t c = 0; c < row.size(); ++c)
      out += fmt::format("<td{}>{}</td>", row[c].size() > kLongestUnwrapped ? R"( class="long")" : style(c),
                         row[c].size() > kLongestUnwrapped ? breakable(row[c]) : markup_text(row[c]));
    out += "</tr>\n";
  }
  out += "</tbody></table></div>\n";
  std::string legend;
  for (const auto& [label, code] : table.legend)
    legend += fmt::format("<div class=\"notes\">{}: <code>{}</code></div>\n", markup_text(label),
                          markup_text(code));
  out += table.legend.size() > kLongestOpenLegend
             ? fmt::format("<details><summary>The full names</summary>\n{}</details>\n", legend)
             : legend;
  return out + html_block(Notes{table.notes});
}

std::string grid_head(const Grid& grid) {
  std::string groups;
  std::string names;
  for (const std::string& heading : grid.headings) {
    groups += "<td></td>";
    names += fmt::format("<th>{}</th>", markup_text(heading));
  }
  for (auto first = grid.columns.begin(); first != grid.columns.end();) {
    const auto end = std::find_if(first, grid.columns.end(),
                                  [&](const Grid::Column& column) { return column.group != first->group; });
    groups += fmt::format(R"(<th colspan="{}">{}</th>)", end - first, markup_text(first->group));
    for (; first != end; ++first) names += fmt::format("<th>{}</th>", markup_text(first->name));
  }
  return fmt::format("<thead>{}<tr>{}</tr></thead>\n",
                     grid.columns.at(0).group.empty() ? "" : "<tr>" + groups + "</tr>", names);
}

std::string html_block(const Grid& grid) {
  std::string out = R"(<div class="scroll"><table class="grid">)" + grid_head(grid) + "<tbody>\n";
  for (const Grid::Line& line : grid.lines) {
    out += "<tr>";
    for (const std::string& label : line.labels) out += fmt::format("<th>{}</th>", markup_text(label));
    for (const Grid::Cell& cell : line.cells) {
      const Look look = look_of(cell.tone);
      out += fmt::format(R"(<td class="{}">{}{})", look.css_class, look.symbol, markup_text(cell.text));
      for (const std::string& detail : cell.details)
        out += fmt::format(" <small>{}</small>", markup_text(detail));
      out += "</td>";
    }
    out += "</tr>\n";
  }
  return out + "</tbody></table></div>\n";
}

std::string html_block(const Folded& folded) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", markup_text(folded.summary),
                     html_blocks(folded.body));
}

std::string html_block(const Picture& picture, double width = kPlotWidth) {
  Plot plot = picture.plot;
  plot.caveats.clear();
  return svg_of(plot, width);
}

std::string html_block(const Cards& cards) {
  std::string out = "<div class=\"cards\">\n";
  for (const Card& card : cards.cards) {
    const auto* picture = std::get_if<Picture>(&card.picture);
    out += fmt::format(
        "<section class=\"card\">\n<p class=\"notes\">{}</p>\n<p class=\"sentence\">{}</p>\n{}{}</section>\n",
        html_link(card.source), breakable(card.sentence),
        picture != nullptr ? html_block(*picture, kCardWidth) : html_block(std::get<Grid>(card.picture)),
        html_block(Paragraph{card.small_print, Paragraph::Style::small}));
  }
  return out + "</div>\n";
}

std::string html_blocks(const Document& document) {
  std::string out;
  for (const auto& part : document) out += std::visit([](const auto& one) { return html_block(one); }, part);
  return out;
}

}  // namespace

std::string html_of(const Document& document) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}<footer>ulplab {}</footer>
<div id="tip" role="tooltip" hidden></div>
<script>{}</script>
</body>
</html>
)",
                     markup_text(std::get<Heading>(document.at(0)).text), kStyle, html_blocks(document),
                     version(), kScript);
}

}  // namespace ulplab::render
