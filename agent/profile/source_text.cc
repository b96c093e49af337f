#include "agent/profile/source_text.h"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <map>

#include "agent/profile/function_tables.h"
#include "common/text.h"

namespace qaas {
namespace {

using boost::locale::conv::utf_to_utf;
using LinesByNumber = std::map<std::uint32_t, pb::Loop::Line>;

constexpr std::size_t kMostLines = 150;
constexpr std::uint32_t kContextLines = 2;
constexpr std::size_t kMostColumns = 200;
constexpr std::size_t kTabColumns = 8;

std::vector<std::string_view> LinesOf(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!bytes.empty()) {
    lines.push_back(bytes.substr(0, bytes.find('\n')));
    bytes.remove_prefix(std::min(bytes.size(), lines.back().size() + 1));
  }
  return lines;
}

// What is not UTF-8 is taken for Latin-1.
std::string Decoded(std::string_view line) {
  if (ValidUtf8(line).size() == line.size()) return Printable(line);
  std::u32string text;
  for (const char byte : line) text += static_cast<unsigned char>(byte);
  return Printable(utf_to_utf<char>(text));
}

std::string LaidOut(const std::string& line) {
  std::u32string text;
  for (const char32_t character : utf_to_utf<char32_t>(line)) {
    if (text.size() >= kMostColumns) return utf_to_utf<char>(text) + "…";
    if (character == '\t') {
      text.append(kTabColumns - text.size() % kTabColumns, ' ');
    } else {
      text += character;
    }
  }
  return utf_to_utf<char>(text);
}

// `line_count` is 0 where there is no text, and so no use for lines without code.
LinesByNumber LinesToShow(const pb::Loop& loop, std::size_t line_count) {
  LinesByNumber shown;
  const auto add_around = [&](std::uint32_t first, std::uint32_t last) {
    const std::size_t end = std::min(std::size_t{last} + kContextLines, line_count);
    for (std::uint32_t number = std::max(first, kContextLines + 1) - kContextLines; number <= end;
         ++number) {
      shown[number].set_line(number);
    }
  };
  const auto has_room = [&](std::size_t more) {
    return shown.size() + more + 2 * kContextLines <= kMostLines;
  };
  if (loop.has_first_line() && has_room(std::size_t{loop.last_line() - loop.first_line()} + 1)) {
    add_around(loop.first_line(), loop.last_line());
  }
  if (loop.has_line() && has_room(1)) add_around(loop.line(), loop.line());
  auto hottest = loop.lines();
  SortByShare(hottest);
  for (const pb::Loop::Line& line : hottest) {
    if (line.line() == 0 || !has_room(1)) continue;
    shown.try_emplace(line.line());
    add_around(line.line(), line.line());
  }
  for (const pb::Loop::Line& line : hottest) {
    if (shown.contains(line.line())) shown[line.line()] = line;
  }
  return shown;
}

std::string ProblemOf(const SourceFile& source, std::size_t line_count, const pb::Loop& loop) {
  if (!source.problem.empty()) return source.problem;
  if (source.bytes.find('\0') != std::string::npos) return "its source file is not plain text";
  std::uint32_t last = std::max(loop.line(), loop.last_line());
  for (const pb::Loop::Line& line : loop.lines()) last = std::max(last, line.line());
  return last > line_count ? "its source file is shorter than when it was compiled" : "";
}

// As one text with the lines around them, and before lines are cut, so that no part of a secret
// is left. Empty where one spans lines.
Strings ShownTexts(const LinesByNumber& wanted, const std::vector<std::string_view>& file,
                   const ShowText& show) {
  constexpr std::size_t kLongestSecretLines = 100;
  const std::size_t first = wanted.begin()->first - 1 -
                            std::min<std::size_t>(wanted.begin()->first - 1, kLongestSecretLines);
  const std::size_t end = std::min(file.size(), wanted.rbegin()->first + kLongestSecretLines);
  Strings around;
  for (std::size_t i = first; i < end; ++i) around.push_back(Decoded(file[i]));
  const std::string whole = show(Join(around, "\n"));
  if (boost::split(around, whole, [](char c) { return c == '\n'; }).size() != end - first)
    return {};
  Strings texts;
  for (const auto& [number, line] : wanted) texts.push_back(around[number - 1 - first]);
  return texts;
}

}  // namespace

void AddSourceText(const SourceFile& source, const ShowText& show, pb::Loop& loop) {
  const std::vector<std::string_view> file = LinesOf(source.bytes);
  loop.set_source_problem(ProblemOf(source, file.size(), loop));
  LinesByNumber lines = LinesToShow(loop, loop.source_problem().empty() ? file.size() : 0);
  if (loop.source_problem().empty() && !lines.empty()) {
    const Strings texts = ShownTexts(lines, file, show);
    if (texts.size() == lines.size()) {
      auto text = texts.begin();
      for (auto& [number, line] : lines) line.set_text(LaidOut(*text++));
    } else {
      loop.set_source_problem("its source holds a secret");
    }
  }
  loop.clear_lines();
  for (auto& [number, line] : lines) *loop.add_lines() = std::move(line);
}

}  // namespace qaas
