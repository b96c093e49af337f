#include "agent/check/excerpt.h"

#include <algorithm>

#include "common/text.h"

namespace qaas {

std::string Excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 160;
  std::string_view kept = text;
  if (text.size() > kLongest) {
    const std::size_t gap = text.find_last_of(" \t\n", kLongest);
    if (gap == text.npos) return "a word of " + std::to_string(text.size()) + " bytes";
    kept = text.substr(0, gap);
  }
  std::string line = Printable(kept);
  std::ranges::replace(line, '\n', ' ');
  return "'" + line + (kept.size() < text.size() ? " ...'" : "'");
}

}  // namespace qaas
