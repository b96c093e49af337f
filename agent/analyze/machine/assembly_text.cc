#include "agent/analyze/machine/assembly_text.h"

#include <algorithm>
#include <charconv>

#include "common/text.h"

namespace qaas {

AssemblyText::AssemblyText(std::string_view line) {
  do {
    line = Trim(line);
    mnemonic = line.substr(0, line.find_first_of(" \t"));
    line.remove_prefix(mnemonic.size());
    locked |= mnemonic == "lock";
  } while (mnemonic.starts_with('{') ||
           IsOneOf(mnemonic, {"lock", "rep", "repne", "notrack", "data16", "addr32"}));
  operands = SplitOperands(line);
}

std::vector<std::string_view> SplitOperands(std::string_view text) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ',';
    depth += int(c == '[' || c == '{') - int(c == ']' || c == '}');
    if (c != ',' || depth != 0) continue;
    if (const std::string_view part = Trim(text.substr(start, i - start)); !part.empty()) {
      parts.push_back(part);
    }
    start = i + 1;
  }
  return parts;
}

std::optional<std::int64_t> Immediate(std::string_view text) {
  const auto skip = [&](std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found) text.remove_prefix(prefix.size());
    return found;
  };
  skip("#");
  const bool negative = skip("-");
  const int base = skip("0x") ? 16 : 10;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return std::int64_t(negative ? -value : value);
}

bool IsOneOf(std::string_view text, Words words) { return Contains(words, text); }

bool StartsWithOneOf(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.starts_with(word); });
}

bool HoldsOneOf(std::string_view text, Words words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

}  // namespace qaas
