#include "agent/analyze/shown_text.h"

#include <algorithm>

#include "common/text.h"

namespace qaas {
namespace {

std::string OneLine(std::string_view bytes, std::size_t most_bytes) {
  bytes = bytes.substr(0, most_bytes);
  const auto plain = [](unsigned char c) { return c >= ' ' && c <= '~'; };
  if (std::ranges::all_of(bytes, plain)) return std::string(bytes);
  std::string text = Printable(bytes);
  std::erase_if(text, [](char c) { return c == '\n' || c == '\t'; });
  return text;
}

}  // namespace

std::string ShownName(std::string_view bytes) { return OneLine(bytes, 1000); }

std::string ShownPath(std::string_view bytes) { return OneLine(bytes, 16 << 10); }

}  // namespace qaas
