#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulplab::render {

enum class OutputFormat { text, json, csv, md };

OutputFormat parse_output_format(std::string_view name);

struct Column {
  Column(std::string heading, bool is_numeric = false) : name(std::move(heading)), numeric(is_numeric) {}
  Column(const char* heading) : name(heading) {}

  std::string name;
  bool numeric = false;  // right-aligned; its cells must be ulplab's own numbers, never a user's text
};

inline Column numeric(std::string heading) { return {std::move(heading), true}; }

struct Table {
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows{};
  std::vector<std::string> notes{};
  bool header = true;  // whether text output has a header; Markdown and CSV always do

  // What each short label stands for, such as a kernel string. It is shown as code, above the notes.
  std::vector<std::pair<std::string, std::string>> legend{};

  // Adds a column to a table that has one row for each item.
  void add_column(Column column, const auto& items, const auto& cell_of) {
    columns.push_back(std::move(column));
    rows.resize(std::size(items));
    for (size_t i = 0; i < rows.size(); ++i) rows[i].emplace_back(cell_of(items[i]));
  }
};

// A table with a label and a value in each row. As text, it has no header.
inline Table card(std::string title, Column label = "", Column value = "") {
  return {std::move(title), {std::move(label), std::move(value)}, {}, {}, false};
}

// Tables one after another, with every cell, title and note kept as plain text. CSV has the rows alone.
std::string render(const std::vector<Table>& tables, OutputFormat format);

// The characters in each row of the table as Markdown, which is wider than text.
size_t markdown_width(const Table& table);

// These escape any text: the first for Markdown, the second for content or a quoted attribute in XML or HTML.
std::string markdown_text(std::string_view raw);
std::string markup_text(std::string_view raw);

// The number of characters in UTF-8 text.
size_t columns_in(std::string_view text);

// A Markdown code span.
std::string code_span(std::string_view text);

// Words as they would be typed into a POSIX shell.
std::string command_line(const std::vector<std::string>& words);

}  // namespace ulplab::render
