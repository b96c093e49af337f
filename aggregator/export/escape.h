// Keeps users' text as text in each format.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace qaas {

// Printable, with each run of line breaks and tabs as one space.
std::string OneLine(std::string_view text);
std::size_t CharacterCount(std::string_view text);
// One line of at most `most` characters, ending in an ellipsis where it was cut.
std::string Shorten(std::string_view text, std::size_t most);

// For content and double-quoted attributes, in HTML too.
std::string XmlText(std::string_view text);
// Quoted where it must be, and never a formula that could do anything.
std::string CsvText(std::string_view text);

std::string MarkdownText(std::string_view text);
std::string MarkdownCode(std::string_view text);
std::string MarkdownCodeInTable(std::string_view text);
std::string MarkdownBlock(std::string_view text);

}  // namespace qaas
