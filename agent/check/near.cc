#include "agent/check/near.h"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <istream>
#include <set>
#include <vector>

#include "agent/check/excerpt.h"

namespace qaas {
namespace {

// Splits a text into words and single marks. A comma is a mark, as in CSV.
class WordReader {
 public:
  explicit WordReader(std::istream& text) : text_(*text.rdbuf()) {}

  // Empty at the end. An endless word comes in pieces.
  const std::string& Next() {
    word_.clear();
    while (std::isspace(text_.sgetc()) != 0) line_ += text_.sbumpc() == '\n' ? 1 : 0;
    while (InWord(text_.sgetc()) && word_.size() < kLongestWord) word_ += char(text_.sbumpc());
    if (word_.empty() && text_.sgetc() != EOF) word_ += char(text_.sbumpc());
    return word_;
  }

  std::uint64_t line() const { return line_; }

 private:
  static constexpr std::size_t kLongestWord = 1 << 20;

  static bool InWord(int c) {
    return std::isalnum(c) != 0 || c == '.' || c == '+' || c == '-' || c == '_' || c >= 0x80;
  }

  std::streambuf& text_;
  std::string word_;
  std::uint64_t line_ = 1;
};

// "1.5s" starts with a number, and the checksum "15f3" does not.
std::optional<Number> TakeLeadingNumber(std::string_view& word) {
  std::optional<Number> number = TakeNumber(word);
  const bool runs_on = !word.empty() && std::isalpha(static_cast<unsigned char>(word[0])) != 0;
  return number && runs_on && !number->has_point ? std::nullopt : number;
}

// A word can hold several numbers: Fortran prints "1.0E+00-2.0E+00".
std::string WordDisagreement(std::string_view word, std::string_view expected,
                             const Tolerance& tolerance) {
  while (!word.empty() && !expected.empty()) {
    const std::optional<Number> number = TakeLeadingNumber(word);
    const std::optional<Number> expected_number = TakeLeadingNumber(expected);
    if (!number || !expected_number) break;
    std::string why = Disagreement(*number, *expected_number, tolerance);
    if (!why.empty() || word == expected) return why;
  }
  return "what is not a number must be the same text";
}

template <typename Float>
std::size_t ReadBytes(std::istream& from, std::vector<Float>& to) {
  return from.rdbuf()->sgetn(reinterpret_cast<char*>(to.data()), to.size() * sizeof(Float));
}

}  // namespace

Nearness CompareText(const std::string& name, std::istream& output, std::istream& expected,
                     const Tolerance& tolerance) {
  WordReader words(output);
  WordReader expected_words(expected);
  for (std::uint64_t count = 0;; ++count) {
    const std::string& word = words.Next();
    const std::string& wanted = expected_words.Next();
    if (word.empty() && wanted.empty()) return {.items = count};
    if (ShowsNan(word)) {
      return {fmt::format("line {} of {} has {}, which is not a finite number", words.line(), name,
                          Excerpt(word))};
    }
    if (word == wanted) continue;
    if (word.empty()) {
      return {fmt::format("{} ends where the baseline's goes on with {}", name, Excerpt(wanted))};
    }
    if (wanted.empty()) {
      return {fmt::format("{} goes on with {} where the baseline's ends", name, Excerpt(word))};
    }
    if (const std::string why = WordDisagreement(word, wanted, tolerance); !why.empty()) {
      return {fmt::format("line {} of {} has {}, but the baseline's has {}: {}", words.line(), name,
                          Excerpt(word), Excerpt(wanted), why)};
    }
  }
}

template <typename Float>
Nearness CompareFloats(const std::string& name, std::istream& output, std::istream& expected,
                       const Tolerance& tolerance) {
  std::vector<Float> values(1 << 14);
  std::vector<Float> wanted(values.size());
  for (std::uint64_t count = 0;;) {
    const std::size_t bytes = ReadBytes(output, values);
    const std::size_t wanted_bytes = ReadBytes(expected, wanted);
    if (bytes != wanted_bytes) {
      return {fmt::format("{} is {} than the baseline's", name,
                          bytes < wanted_bytes ? "shorter" : "longer")};
    }
    if (bytes % sizeof(Float) != 0) {
      return {fmt::format("{} is not a whole number of {}-byte values", name, sizeof(Float))};
    }
    if (bytes == 0) return {.items = count};
    for (std::size_t i = 0; i < bytes / sizeof(Float); ++i) {
      ++count;
      if (!std::isfinite(values[i])) {
        return {fmt::format("value {} of {} is {}, which is not a finite number", count, name,
                            values[i])};
      }
      if (const std::string why = Disagreement(values[i], wanted[i], tolerance); !why.empty()) {
        return {fmt::format("value {} of {} is {}, but the baseline's is {}: {}", count, name,
                            values[i], wanted[i], why)};
      }
    }
  }
}

template Nearness CompareFloats<float>(const std::string&, std::istream&, std::istream&,
                                       const Tolerance&);
template Nearness CompareFloats<double>(const std::string&, std::istream&, std::istream&,
                                        const Tolerance&);

std::string CompareNames(const Strings& files, const Strings& expected) {
  std::set<std::string> extra(files.begin(), files.end());
  for (const std::string& name : expected) {
    if (extra.erase(name) == 0) return "the baseline wrote " + name + ", but this run did not";
  }
  return extra.empty() ? "" : "this run wrote " + *extra.begin() + ", but the baseline did not";
}

std::string EmptyReference(const std::string& source) {
  return source + " is empty, so comparing with it would prove nothing";
}

}  // namespace qaas
