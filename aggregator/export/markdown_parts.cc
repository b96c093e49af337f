#include "aggregator/export/markdown_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "aggregator/export/escape.h"

namespace qaas {

std::string CodeName(std::string_view name) { return MarkdownCode(Shorten(name, kLongestName)); }
std::string CodeCell(std::string_view text) {
  return MarkdownCodeInTable(Shorten(text, kLongestCell));
}
std::string TableRow(const Strings& cells) { return "| " + Join(cells, " | ") + " |\n"; }

std::string WithCode(std::string_view text) {
  std::string shown;
  for (bool code = false; !text.empty(); code = !code) {
    const std::string_view part = text.substr(0, text.find('`'));
    shown += code ? CodeName(part) : MarkdownText(part);
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return shown;
}

std::string Bullets(const Strings& items) {
  std::string text;
  for (const std::string& item : items) text += "- " + WithCode(item) + "\n";
  return text;
}

std::string Titled(std::string_view title, const std::string& text) {
  return text.empty() ? "" : fmt::format("### {}\n\n{}", title, text);
}

}  // namespace qaas
