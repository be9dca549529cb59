#include <fmt/format.h>

#include "ulplab/base/version.h"
#include "ulplab/render/document.h"

namespace ulplab::render {
namespace {

constexpr size_t kLongestUnwrapped = 60;

constexpr std::string_view kStyle = R"css(
body { font: 15px/1.5 system-ui, Helvetica, Arial, sans-serif; color: #1f2328; background: #fff;
       max-width: 1400px; margin: 0 auto; padding: 8px 20px 40px; overflow-wrap: break-word; }
h1, h2 { border-bottom: 1px solid #d8dee4; margin-top: 1.6em; }
h3 { margin-top: 1.8em; }
a { color: #0b67b2; text-decoration: none; }
p, ul { max-width: 900px; }
li { margin: 8px 0; }
li > strong { display: block; }
svg { display: block; max-width: 100%; height: auto; margin: 14px 0; }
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
.long { white-space: pre-wrap; overflow-wrap: anywhere; min-width: 45ch; }
.number { text-align: right; }
.notes, footer { color: #57606a; font-size: 13px; }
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
for (const head of document.querySelectorAll('th')) {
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

std::string html_block(const Heading& heading) {
  return fmt::format("<h{0}{1}>{2}</h{0}>\n", heading.level,
                     heading.id.empty() ? "" : fmt::format(R"( id="{}")", markup_text(heading.id)),
                     markup_text(heading.text));
}

std::string html_block(const Paragraph& paragraph) {
  if (paragraph.strong) return fmt::format("<p><strong>{}</strong></p>\n", markup_text(paragraph.text));
  return fmt::format("<p>{}</p>\n", markup_text(paragraph.text));
}

std::string html_block(const Bullets& bullets) {
  std::string out = "<ul>\n";
  for (const Bullets::Item& item : bullets.items) {
    std::string lead = markup_text(item.lead);
    if (!item.link.empty()) lead = fmt::format(R"(<a href="#{}">{}</a>)", markup_text(item.link), lead);
    out += fmt::format("<li><strong>{}</strong> {}</li>\n", lead, markup_text(item.text));
  }
  return out + "</ul>\n";
}

std::string html_block(const Notes& notes) {
  std::string out;
  for (const std::string& line : notes.lines)
    out += fmt::format("<div class=\"notes\">{}</div>\n", markup_text(line));
  return out;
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
                         markup_text(row[c]));
    out += "</tr>\n";
  }
  out += "</tbody></table></div>\n";
  for (const auto& [label, code] : table.legend)
    out += fmt::format("<div class=\"notes\">{}: <code>{}</code></div>\n", markup_text(label),
                       markup_text(code));
  return out + html_block(Notes{table.notes});
}

std::string html_block(const Folded& folded) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", markup_text(folded.summary),
                     html_block(folded.table));
}

std::string html_block(const Picture& picture) { return svg_of(picture.plot); }

}  // namespace

std::string html_of(const Document& document) {
  std::string body;
  for (const auto& part : document) body += std::visit([](const auto& one) { return html_block(one); }, part);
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
                     markup_text(std::get<Heading>(document.at(0)).text), kStyle, body, version(), kScript);
}

}  // namespace ulplab::render
