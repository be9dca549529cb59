#include <fmt/format.h>

#include <array>

#include "ulplab/base/text.h"
#include "ulplab/render/document.h"

namespace ulplab::render {
namespace {

std::string url_text(std::string_view name) {
  std::string url;
  for (const char c : name) {
    const bool plain = is_name_character(c) || c == '.' || c == '-';
    url += plain ? std::string{c} : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return url;
}

// Markdown has no colours, but these symbols bring their own.
std::string coloured_symbol(Tone tone) {
  constexpr std::array kSymbols = {"", "✅ ", "🟡 ", "❌ "};
  return kSymbols.at(static_cast<size_t>(tone));
}

std::string markdown_badge(const std::optional<Badge>& badge) {
  return badge ? fmt::format("{}{}: ", coloured_symbol(badge->tone), markdown_text(badge->text)) : "";
}

// Text at the start of a line, where some characters would open a list or a rule.
std::string line_text(std::string_view raw) {
  std::string text = markdown_text(raw);
  const size_t mark = text.find_first_not_of("0123456789");
  const std::string_view openers = mark == 0 ? "-+=" : ".)";
  if (mark != std::string::npos && has_item(openers, text[mark])) text.insert(mark, "\\");
  return text;
}

std::string markdown_link(const Link& link) {
  return fmt::format("{}[{}](#{}){}{}", markdown_badge(link.badge), markdown_text(link.text),
                     url_text(link.id), link.remark.empty() ? "" : " ", markdown_text(link.remark));
}

std::string markdown_block(const Heading& heading) {
  return fmt::format(
      "{}{} {}{}\n", heading.id.empty() ? "" : fmt::format("<a id=\"{}\"></a>\n\n", markup_text(heading.id)),
      std::string(heading.level, '#'), markdown_badge(heading.badge), markdown_text(heading.text));
}

std::string markdown_block(const Paragraph& paragraph) {
  if (paragraph.style == Paragraph::Style::plain) return line_text(paragraph.text) + "\n";
  return fmt::format("{0}{1}{0}\n", paragraph.style == Paragraph::Style::strong ? "**" : "*",
                     markdown_text(paragraph.text));
}

std::string markdown_block(const Contents& contents) {
  std::string out;
  for (const Link& link : contents.links) out += fmt::format("- {}\n", markdown_link(link));
  return out;
}

std::string markdown_block(const Notes& notes) {
  std::string out;
  size_t number = 0;
  for (const std::string& line : notes.lines)
    out += fmt::format("{} {}\n", notes.numbered ? fmt::format("{}.", ++number) : "-", line_text(line));
  return out;
}

std::string markdown_block(const CodeBlock& code) { return code_span(code.text) + "\n"; }

std::string markdown_block(const Table& table) { return render({table}, OutputFormat::md); }

std::string markdown_block(const Grid& grid) {
  return markdown_block(table_of(grid, [](const Grid::Cell& cell) {
    return coloured_symbol(cell.tone) + cell.text +
           (cell.details.empty() ? "" : " (" + join(cell.details, ", ") + ")");
  }));
}

std::string markdown_block(const Folded& folded) {
  return fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n", markup_text(folded.summary),
                     markdown_of(folded.body));
}

std::string markdown_block(const Picture& picture) {
  return fmt::format("![{}]({})\n", markdown_text(picture.plot.title), url_text(picture.file));
}

std::string markdown_block(const Cards& cards) {
  Words blocks;
  for (const Card& card : cards.cards) {
    blocks.push_back(markdown_link(card.source) + "\n");
    blocks.push_back(markdown_block(Paragraph{card.sentence, Paragraph::Style::strong}));
    blocks.push_back(std::visit([](const auto& one) { return markdown_block(one); }, card.picture));
    if (!card.small_print.empty())
      blocks.push_back(markdown_block(Paragraph{card.small_print, Paragraph::Style::small}));
  }
  return join(blocks, "\n");
}

}  // namespace

std::vector<const Picture*> pictures_in(const Document& document) {
  std::vector<const Picture*> pictures;
  for (const auto& part : document) {
    if (const auto* folded = std::get_if<Folded>(&part)) {
      std::ranges::copy(pictures_in(folded->body), std::back_inserter(pictures));
    } else if (const auto* cards = std::get_if<Cards>(&part)) {
      for (const Card& card : cards->cards) pictures.push_back(std::get_if<Picture>(&card.picture));
    } else {
      pictures.push_back(std::get_if<Picture>(&part));
    }
  }
  std::erase(pictures, nullptr);
  return pictures;
}

std::string markdown_of(const Document& document) {
  std::vector<std::string> blocks;
  for (const auto& part : document)
    blocks.push_back(std::visit([](const auto& one) { return markdown_block(one); }, part));
  return join(blocks, "\n");
}

}  // namespace ulplab::render
