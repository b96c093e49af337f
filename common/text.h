#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace qaas {

using Strings = std::vector<std::string>;

template <typename Range>
Strings ToStrings(const Range& range) {
  return {std::begin(range), std::end(range)};
}

template <typename Range>
void Append(Strings& to, const Range& more) {
  to.insert(to.end(), std::begin(more), std::end(more));
}

template <typename Range>
bool Contains(const Range& range, std::string_view wanted) {
  for (const auto& item : range) {
    if (item == wanted) return true;
  }
  return false;
}

template <typename Range>
std::string Join(const Range& parts, std::string_view separator) {
  std::string joined;
  std::string_view gap;
  for (const auto& part : parts) {
    joined.append(gap).append(part);
    gap = separator;
  }
  return joined;
}

// Leaves out empty parts.
Strings Split(std::string_view text, char separator);
std::string_view Trim(std::string_view text);

// Drops what is not UTF-8, which a Protobuf string must be.
std::string ValidUtf8(std::string_view bytes);
// Also drops control characters other than tab and newline, which a terminal would obey.
std::string Printable(std::string_view bytes);
// The last `count` lines, printable, and at most 4 KiB.
std::string LastLines(std::string_view bytes, std::size_t count);

// "1 run", "2 runs".
std::string CountOf(std::size_t count, std::string_view noun);
// "a, b, c", or with more than `most` names "a, b and 7 more".
std::string FirstFew(const Strings& names, std::size_t most);
// "850 ms", "12.3 s", "4 min 10 s", "2 h 5 min".
std::string FormatDuration(double seconds);
// "512 KiB", "1.5 GiB".
std::string FormatSize(std::uint64_t bytes);
// RFC 3339, UTC.
std::string FormatTime(std::int64_t unix_seconds);

// Shell globs, in which `*` stays within a folder and `**` does not. A glob without a slash
// matches a name in any folder, and one that matches a folder matches all that it holds.
bool PathMatches(std::string_view glob, std::string_view relative_path);
// Whether the whole text matches one of the shell globs.
bool MatchesAny(const Strings& globs, const std::string& text);

}  // namespace qaas
