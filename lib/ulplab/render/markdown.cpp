#include <fmt/format.h>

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

std::string markdown_block(const Heading& heading) {
  return fmt::format("{} {}\n", std::string(heading.level, '#'), markdown_text(heading.text));
}

std::string markdown_block(const Paragraph& paragraph) {
  std::string text = markdown_text(paragraph.text);
  if (paragraph.strong) return fmt::format("**{}**\n", text);
  // At the start of a line these would open a list or a rule.
  const size_t mark = text.find_first_not_of("0123456789");
  const std::string_view openers = mark == 0 ? "-+=" : ".)";
  if (mark != std::string::npos && has_item(openers, text[mark])) text.insert(mark, "\\");
  return text + "\n";
}

std::string markdown_block(const Bullets& bullets) {
  std::string out;
  for (const Bullets::Item& item : bullets.items)
    out += fmt::format("- **{}** {}\n", markdown_text(item.lead), markdown_text(item.text));
  return out;
}

std::string markdown_block(const Notes& notes) {
  return render({Table{"", {}, {}, notes.lines}}, OutputFormat::md);
}

std::string markdown_block(const CodeBlock& code) { return code_span(code.text) + "\n"; }

std::string markdown_block(const Table& table) { return render({table}, OutputFormat::md); }

std::string markdown_block(const Folded& folded) {
  return fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n", markup_text(folded.summary),
                     markdown_block(folded.table));
}

std::string markdown_block(const Picture& picture) {
  return fmt::format("![{}]({})\n", markdown_text(picture.plot.title), url_text(picture.file));
}

}  // namespace

std::string markdown_of(const Document& document) {
  std::vector<std::string> blocks;
  for (const auto& part : document)
    blocks.push_back(std::visit([](const auto& one) { return markdown_block(one); }, part));
  return join(blocks, "\n");
}

}  // namespace ulplab::render
