#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ulplab/render/chart.h"
#include "ulplab/render/grid.h"
#include "ulplab/render/table.h"

namespace ulplab::render {

// A report's parts, for Markdown and HTML alike. All their text is plain text.

// A verdict, in colour and with a symbol, that stands before a text.
struct Badge {
  Tone tone;
  std::string text;
};

struct Heading {
  int level = 1;
  std::string text;
  std::string id{};  // the anchor for links
  std::optional<Badge> badge{};
};

struct Paragraph {
  enum class Style { plain, strong, small };

  std::string text;
  Style style = Style::plain;
};

struct Link {
  std::string text;
  std::string id;  // of a heading
  std::optional<Badge> badge{};
  std::string remark{};  // follows the link
};

struct Contents {
  std::vector<Link> links{};
};

// In small print.
struct Notes {
  std::vector<std::string> lines;
  bool numbered = false;
};

struct CodeBlock {
  std::string text;
};

struct Picture {
  Plot plot;
  std::string file{};  // the SVG file that the Markdown links to
};

// One sentence and one picture.
struct Card {
  std::string sentence;
  Link source;  // where the details are
  std::variant<Grid, Picture> picture;
  std::string small_print{};
};

// They stand side by side where there is room.
struct Cards {
  std::vector<Card> cards{};
};

struct Folded;

using Document = std::vector<
    std::variant<Heading, Paragraph, Contents, Notes, CodeBlock, Table, Grid, Picture, Cards, Folded>>;

// It is collapsed until the reader opens it.
struct Folded {
  std::string summary;
  Document body;
};

// Every picture of a document, the folded ones and those on cards too.
std::vector<const Picture*> pictures_in(const Document& document);

std::string markdown_of(const Document& document);

// One file that needs nothing outside itself. Tables sort on a click, and plots show their values on hover.
// Its title is the first heading. The plots' caveats are left to the page's own notes.
std::string html_of(const Document& document);

}  // namespace ulplab::render
