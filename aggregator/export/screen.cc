#include "aggregator/export/screen.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "aggregator/export/escape.h"

namespace qaas {

Screen::Screen(const Terminal& terminal)
    : columns_(terminal.columns > 0 ? terminal.columns : std::numeric_limits<int>::max()),
      colour_(terminal.colour) {}

void Screen::Line(std::string_view line, std::string_view style) {
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  text_ += colour_ && !style.empty() ? fmt::format("\x1b[{}m{}\x1b[0m\n", style, line)
                                     : fmt::format("{}\n", line);
}

void Screen::Paragraph(std::string_view text, std::string_view style, std::size_t hanging) {
  std::string line;
  std::string_view gap;
  for (const std::string& word : Split(OneLine(text), ' ')) {
    if (!gap.empty() && CharacterCount(line) + 1 + CharacterCount(word) > columns_) {
      Line(line, style);
      line.assign(hanging, ' ');
      gap = "";
    }
    line.append(gap).append(word);
    gap = " ";
  }
  Line(line, style);
}

void Screen::Table(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths(rows.at(0).size());
  for (const Strings& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], CharacterCount(OneLine(row[i])) + 2);
  }
  for (std::size_t first = 1, end = 1; first < widths.size(); first = end) {
    std::size_t used = widths[0] + widths[end++];
    while (end < widths.size() && (used += widths[end]) <= columns_ + 2) ++end;
    if (first > 1) Gap();
    for (const Strings& row : rows) {
      std::string line;
      for (std::size_t i = 0; i < end; i = i == 0 ? first : i + 1) {
        const std::string cell = OneLine(row[i]);
        line.append(cell).append(widths[i] - CharacterCount(cell), ' ');
      }
      Line(line, &row == rows.data() ? kDim : kPlain);
    }
  }
}

void Screen::Gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

}  // namespace qaas
