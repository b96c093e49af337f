// What the sections of summary.md are made of.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/text.h"

namespace qaas {

inline constexpr std::size_t kLongestName = 100;
inline constexpr std::size_t kLongestCell = 240;

std::string CodeName(std::string_view name);
std::string CodeCell(std::string_view text);
// Of cells that are Markdown already.
std::string TableRow(const Strings& cells);
// What stands between backquotes becomes code, in both.
std::string WithCode(std::string_view text);
std::string Bullets(const Strings& items);
// Empty where the text is.
std::string Titled(std::string_view title, const std::string& text);

}  // namespace qaas
