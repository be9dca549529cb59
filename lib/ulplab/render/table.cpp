#include "ulplab/render/table.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "ulplab/base/error.h"

namespace ulplab::render {
namespace {

bool is_alphanumeric(char c) { return is_ascii_letter(c) || is_decimal_digit(c); }

// The header and the rows, with each cell escaped and padded to its column's width.
std::vector<Words> padded_cells(const Table& table, bool header, std::string (*escape)(std::string_view)) {
  std::vector<Words> lines = table.rows;
  if (header) lines.insert(lines.begin(), names_of(table.columns));
  for (size_t c = 0; c < table.columns.size(); ++c) {
    size_t width = 0;
    for (auto& line : lines) width = std::max(width, columns_in(line.at(c) = escape(line.at(c))));
    for (auto& line : lines)
      line[c].insert(table.columns[c].numeric ? 0 : line[c].size(), width - columns_in(line[c]), ' ');
  }
  return lines;
}

std::string as_text(const Table& table) {
  std::string out = table.title.empty() ? "" : printable(table.title) + "\n\n";
  for (const auto& cells : padded_cells(table, table.header, printable)) {
    const std::string line = join(cells, "  ");
    out += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  if (!table.legend.empty()) {
    Table legend = card("");
    for (const auto& [label, code] : table.legend) legend.rows.push_back({label, code});
    out += "\n" + as_text(legend);
  }
  if (!table.notes.empty() && !out.empty()) out += "\n";
  for (const std::string& note : table.notes) out += printable(note) + "\n";
  return out;
}

std::string as_markdown(const Table& table) {
  std::string out = table.title.empty() ? "" : fmt::format("### {}\n\n", markdown_text(table.title));
  auto lines = padded_cells(table, true, markdown_text);
  Words rule;
  for (size_t c = 0; c < table.columns.size(); ++c)
    rule.push_back(std::string(std::max<size_t>(columns_in(lines[0][c]), 3) - 1, '-') +
                   (table.columns[c].numeric ? ":" : "-"));
  lines.insert(lines.begin() + 1, rule);
  if (table.columns.empty()) lines.clear();
  for (const auto& cells : lines) out += fmt::format("| {} |\n", join(cells, " | "));
  if (table.legend.size() + table.notes.size() > 0 && !lines.empty()) out += "\n";
  for (const auto& [label, code] : table.legend)
    out += fmt::format("- {}: {}\n", markdown_text(label), code_span(code));
  for (const std::string& note : table.notes) out += fmt::format("- {}\n", markdown_text(note));
  return out;
}

// A spreadsheet would run text that starts like a formula, so it gets a leading apostrophe.
std::string csv_field(std::string_view raw, bool numeric) {
  std::string text = printable(raw);
  if (!numeric && text.find_first_of("=+-@") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",\";") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string as_csv(const Table& table) {
  std::string out = join(names_of(table.columns), ",") + "\n";
  for (Words row : table.rows) {
    for (size_t c = 0; c < row.size(); ++c) row[c] = csv_field(row[c], table.columns.at(c).numeric);
    out += join(row, ",") + "\n";
  }
  return out;
}

}  // namespace

size_t columns_in(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; });
}

size_t markdown_width(const Table& table) {
  return columns_in(join(padded_cells(table, true, markdown_text).at(0), " | ")) + 4;
}

std::string markdown_text(std::string_view raw) {
  const std::string text = printable(raw);
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool inside_word =
        i > 0 && i + 1 < text.size() && is_alphanumeric(text[i - 1]) && is_alphanumeric(text[i + 1]);
    if (c == '<') {
      escaped += "&lt;";
    } else if (c == '&') {
      escaped += "&amp;";
    } else {
      const bool markup = has_item(std::string_view("\\`*[]|~$"), c) || (c == '_' && !inside_word) ||
                          (i == 0 && (c == '#' || c == '>'));
      escaped += markup ? std::string{'\\', c} : std::string{c};
    }
  }
  return escaped;
}

std::string markup_text(std::string_view raw) {
  std::string text = printable(raw);
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  boost::replace_all(text, ">", "&gt;");
  boost::replace_all(text, "\"", "&quot;");
  // XML has no way to write U+FFFE and U+FFFF.
  boost::replace_all(text, "\xef\xbf\xbe", R"(\xef\xbf\xbe)");
  boost::replace_all(text, "\xef\xbf\xbf", R"(\xef\xbf\xbf)");
  return text;
}

OutputFormat parse_output_format(std::string_view name) {
  const Words names = {"text", "json", "csv", "md"};
  const std::string wanted = lower_case(trim(name));
  const auto found = std::ranges::find(names, wanted == "markdown" ? "md" : wanted);
  if (found == names.end()) throw Error(unknown_name("format", name, names));
  return static_cast<OutputFormat>(found - names.begin());
}

std::string render(const std::vector<Table>& tables, OutputFormat format) {
  Words parts;
  parts.reserve(tables.size());
  for (const Table& table : tables)
    parts.push_back(format == OutputFormat::csv  ? as_csv(table)
                    : format == OutputFormat::md ? as_markdown(table)
                                                 : as_text(table));
  return join(parts, "\n");
}

std::string code_span(std::string_view text) {
  std::string fence = "`";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", printable(text));
}

std::string command_line(const Words& words) {
  Words typed;
  for (const std::string& word : words) {
    const auto plain = [](char c) {
      return is_name_character(c) || has_item(std::string_view("-+=.,:/"), c);
    };
    const bool bare = !word.empty() && std::ranges::all_of(word, plain);
    typed.push_back(bare ? word : fmt::format("'{}'", boost::replace_all_copy(word, "'", R"('\'')")));
  }
  return join(typed, " ");
}

}  // namespace ulplab::render
