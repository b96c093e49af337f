#include "agent/remarks/loop_head.h"

#include "common/patterns/pattern.h"

namespace qaas {
namespace {

bool OpensLoop(const std::string& text) {
  // After any label, or name of a Fortran construct.
  static const Pattern opening(R"((?i)\A\s*(?:\w+\s*:\s*|\d+\s+)?(?:for|while|do)\b)");
  return opening.Find(text).has_value();
}

bool HoldsNoStatement(const Strings& source, std::uint32_t line) {
  static const Pattern other(R"((?i)\A(?:\s*(?:#|!|//|/\*|\*\s|\{?\s*\z)|[c*]\$))");
  return other.Find(source[line - 1]) || (line > 1 && Trim(source[line - 2]).ends_with('\\'));
}

std::size_t IndentOf(const std::string& text) {
  constexpr std::size_t kTab = 8;
  std::size_t indent = 0;
  for (const char c : text.substr(0, text.find_first_not_of(" \t"))) {
    indent += c == '\t' ? kTab - indent % kTab : 1;
  }
  return indent;
}

}  // namespace

std::optional<LoopHead> HeadAt(const Strings& source, std::uint32_t line) {
  if (line == 0 || line > source.size() || !OpensLoop(source[line - 1])) return std::nullopt;
  LoopHead head{line, line};
  while (head.directives > 1 && HoldsNoStatement(source, head.directives - 1)) --head.directives;
  return head;
}

std::optional<LoopHead> HeadAround(const Strings& source, std::uint32_t line) {
  if (line == 0 || line > source.size()) return std::nullopt;
  if (const std::optional<LoopHead> own = HeadAt(source, line)) return own;
  const std::size_t indent = IndentOf(source[line - 1]);
  for (std::uint32_t above = line - 1; above > 0; --above) {
    if (IndentOf(source[above - 1]) < indent && !HoldsNoStatement(source, above)) {
      return HeadAt(source, above);
    }
  }
  return std::nullopt;
}

}  // namespace qaas
