#include "common/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <span>

namespace qaas {
namespace {

bool PartsMatch(std::span<const std::string> glob, std::span<const std::string> path) {
  if (glob.empty()) return true;
  if (path.empty()) return false;
  if (glob.front() == "**") {
    return PartsMatch(glob.subspan(1), path) || PartsMatch(glob, path.subspan(1));
  }
  return fnmatch(glob.front().c_str(), path.front().c_str(), 0) == 0 &&
         PartsMatch(glob.subspan(1), path.subspan(1));
}

}  // namespace

Strings Split(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string ValidUtf8(std::string_view bytes) {
  return boost::locale::conv::utf_to_utf<char>(bytes.data(), bytes.data() + bytes.size());
}

std::string Printable(std::string_view bytes) {
  auto text = boost::locale::conv::utf_to_utf<char32_t>(bytes.data(), bytes.data() + bytes.size());
  std::erase_if(text, [](char32_t c) {
    return (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7F && c <= 0x9F);
  });
  return boost::locale::conv::utf_to_utf<char>(text);
}

std::string LastLines(std::string_view bytes, std::size_t count) {
  constexpr std::size_t kMostBytes = 4096;
  if (bytes.size() > kMostBytes) bytes.remove_prefix(bytes.size() - kMostBytes);
  Strings lines = Split(Printable(bytes), '\n');
  if (lines.size() > count) lines.erase(lines.begin(), lines.end() - std::ptrdiff_t(count));
  return Join(lines, "\n");
}

std::string CountOf(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string FirstFew(const Strings& names, std::size_t most) {
  if (names.size() <= most) return Join(names, ", ");
  return Join(std::span(names).first(most), ", ") + " and " + std::to_string(names.size() - most) +
         " more";
}

std::string FormatDuration(double seconds) {
  std::array<char, 64> text{};
  const long whole = std::lround(seconds);
  if (seconds < 0.9995) {
    std::snprintf(text.data(), text.size(), "%.3g ms", seconds * 1000);
  } else if (whole < 100) {
    std::snprintf(text.data(), text.size(), "%.3g s", seconds);
  } else if (whole < 3600) {
    std::snprintf(text.data(), text.size(), "%ld min %ld s", whole / 60, whole % 60);
  } else {
    std::snprintf(text.data(), text.size(), "%ld h %ld min", whole / 3600, whole % 3600 / 60);
  }
  return text.data();
}

std::string FormatSize(std::uint64_t bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  auto size = double(bytes);
  for (; size >= 1024; ++unit) size /= 1024;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*g %s", size < 999.5 ? 3 : 4, size, kUnits.at(unit));
  return text.data();
}

std::string FormatTime(std::int64_t unix_seconds) {
  const std::time_t time = unix_seconds;
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&time, &parts));
  return text.data();
}

bool PathMatches(std::string_view glob, std::string_view relative_path) {
  Strings parts = Split(glob, '/');
  if (parts.size() == 1 && !glob.starts_with('/')) parts.insert(parts.begin(), "**");
  std::erase(parts, ".");
  const auto repeats = std::ranges::unique(
      parts, [](const std::string& a, const std::string& b) { return a == "**" && b == "**"; });
  parts.erase(repeats.begin(), repeats.end());
  return !parts.empty() && PartsMatch(parts, Split(relative_path, '/'));
}

bool MatchesAny(const Strings& globs, const std::string& text) {
  return std::ranges::any_of(
      globs, [&](const std::string& glob) { return fnmatch(glob.c_str(), text.c_str(), 0) == 0; });
}

}  // namespace qaas
