#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulplab::render {

enum class OutputFormat { text, json, csv, md };

OutputFormat parse_output_format(std::string_view name);

struct Column {
  std::string name;
  bool numeric = false;  // right-aligned; its cells must be ulplab's own numbers, never a user's text
};

struct Table {
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows{};
  std::vector<std::string> notes{};
  bool header = true;  // whether text output has a header; Markdown and CSV always do
};

// Tables one after another, with every cell, title and note kept as plain text. CSV has the rows alone.
std::string render(const std::vector<Table>& tables, OutputFormat format);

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
