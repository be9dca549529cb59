#pragma once

#include <string>
#include <variant>
#include <vector>

#include "ulplab/render/chart.h"
#include "ulplab/render/table.h"

namespace ulplab::render {

// A report's parts, for Markdown and HTML alike. All their text is plain text.

struct Heading {
  int level = 1;
  std::string text;
  std::string id{};  // the anchor for links, in HTML
};

struct Paragraph {
  std::string text;
  bool strong = false;
};

struct Bullets {
  struct Item {
    std::string lead;  // in bold
    std::string text{};
    std::string link{};  // the id of a heading
  };

  std::vector<Item> items{};
};

// In small print.
struct Notes {
  std::vector<std::string> lines;
};

struct CodeBlock {
  std::string text;
};

struct Picture {
  Plot plot;
  std::string file{};  // the SVG file that the Markdown links to
};

// A long table that is collapsed until the reader opens it.
struct Folded {
  std::string summary;
  Table table;
};

using Document =
    std::vector<std::variant<Heading, Paragraph, Bullets, Notes, CodeBlock, Table, Folded, Picture>>;

std::string markdown_of(const Document& document);

// One file that needs nothing outside itself. Tables sort on a click, and plots show their values on hover.
// Its title is the first heading.
std::string html_of(const Document& document);

}  // namespace ulplab::render
