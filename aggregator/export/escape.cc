#include "aggregator/export/escape.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "common/text.h"

namespace qaas {
namespace {

bool StartsCharacter(unsigned char byte) { return (byte & 0xC0) != 0x80; }
bool IsAlphanumeric(unsigned char c) { return std::isalnum(c) != 0; }
bool IsOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

// Without brackets, quotes, `|` and `!`, a spreadsheet can call nothing and reach nothing.
bool IsPlainFlags(std::string_view text) {
  return text.size() > 1 && text[0] == '-' &&
         (text[1] == '-' || std::isalpha(static_cast<unsigned char>(text[1])) != 0) &&
         std::ranges::all_of(text,
                             [](char c) { return IsAlphanumeric(c) || IsOneOf(c, " -_=+.,:;/"); });
}

std::string FenceFor(std::string_view text, std::size_t shortest) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  std::string fence(shortest, '`');
  return fence;
}

}  // namespace

std::string OneLine(std::string_view text) {
  std::string line = Printable(text);
  std::ranges::replace(line, '\t', '\n');
  return Join(Split(line, '\n'), " ");
}

std::size_t CharacterCount(std::string_view text) {
  return std::ranges::count_if(text, StartsCharacter);
}

std::string Shorten(std::string_view text, std::size_t most) {
  std::string line = OneLine(text);
  if (CharacterCount(line) <= most) return line;
  std::size_t end = 0;
  for (std::size_t seen = 0; !StartsCharacter(line[end]) || ++seen < most;) ++end;
  return line.substr(0, end) + "…";
}

std::string XmlText(std::string_view text) {
  std::string escaped = Printable(text);
  // XML forbids the last two, even as references.
  for (const auto& [from, to] :
       std::initializer_list<std::pair<const char*, const char*>>{{"&", "&amp;"},
                                                                  {"<", "&lt;"},
                                                                  {">", "&gt;"},
                                                                  {"\"", "&quot;"},
                                                                  {"\uFFFE", "\uFFFD"},
                                                                  {"\uFFFF", "\uFFFD"}}) {
    boost::replace_all(escaped, from, to);
  }
  return escaped;
}

std::string CsvText(std::string_view text) {
  std::string cell = OneLine(text);
  const std::string_view trimmed = Trim(cell);
  if (!trimmed.empty() && IsOneOf(trimmed[0], "=+-@") && !IsPlainFlags(trimmed)) {
    cell.insert(0, "'");
  }
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

std::string MarkdownText(std::string_view text) {
  const std::string line = OneLine(text);
  std::string escaped;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool within_word = i > 0 && IsAlphanumeric(line[i - 1]) && IsAlphanumeric(line[i + 1]);
    if (IsOneOf(c, "\\`*[]<>|&~$#") || (c == '_' && !within_word)) escaped += '\\';
    escaped += c;
    // A backslash would not keep a forge from notifying whoever has that name.
    if (c == '@') escaped += "&#8288;";
  }
  return escaped;
}

std::string MarkdownCode(std::string_view text) {
  const std::string line = OneLine(text);
  if (line.empty()) return "";
  const std::string fence = FenceFor(line, 1);
  const std::string gap = fence.size() > 1 ? " " : "";
  return fence + gap + line + gap + fence;
}

std::string MarkdownCodeInTable(std::string_view text) {
  return boost::replace_all_copy(MarkdownCode(text), "|", "\\|");
}

std::string MarkdownBlock(std::string_view text) {
  const std::string lines = Printable(text);
  const std::string fence = FenceFor(lines, 3);
  return fence + "\n" + lines + "\n" + fence + "\n";
}

}  // namespace qaas
