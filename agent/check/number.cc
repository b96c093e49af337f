#include "agent/check/number.h"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <initializer_list>

namespace qaas {
namespace {

std::size_t CountDigits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, CountDigits(text));
  text.remove_prefix(digits.size());
  return digits;
}

bool TakeOneOf(std::string_view& text, std::string_view set) {
  if (text.empty() || set.find(text.front()) == set.npos) return false;
  text.remove_prefix(1);
  return true;
}

// With commas only between groups of three.
std::string TakeWholePart(std::string_view& text) {
  std::string digits(TakeDigits(text));
  if (digits.empty() || digits.size() > 3 || digits.front() == '0') return digits;
  while (text.starts_with(',') && CountDigits(text.substr(1)) == 3) {
    text.remove_prefix(1);
    digits += TakeDigits(text);
  }
  return digits;
}

int TakeExponent(std::string_view& text, bool after_point) {
  std::string_view rest = text;
  const bool lettered = TakeOneOf(rest, "eEdDqQ");
  const bool negative = rest.starts_with('-');
  const bool has_sign = TakeOneOf(rest, "+-");
  const std::string_view digits = TakeDigits(rest);
  // Fortran drops the letter to make room for a third digit. In "0.14-270.5" a second number
  // starts.
  const bool bare = after_point && has_sign && digits.size() == 3 && !rest.starts_with('.');
  if (lettered ? digits.empty() || digits.size() > 4 : !bare) return 0;
  text = rest;
  return (negative ? -1 : 1) * std::stoi(std::string(digits));
}

bool HasWord(std::string_view text, std::initializer_list<std::string_view> words) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (auto begin = text.begin(); begin != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), in_word);
    for (const std::string_view word : words) {
      if (std::ssize(word) == end - begin && strncasecmp(&*begin, word.data(), word.size()) == 0) {
        return true;
      }
    }
    begin = std::find_if(end, text.end(), in_word);
  }
  return false;
}

}  // namespace

std::string Number::Scientific() const {
  return (negative ? "-" : "") + (digits.empty() ? "0" : digits) + "e" + std::to_string(exponent);
}

double Number::ToDouble() const { return std::strtod(Scientific().c_str(), nullptr); }

double Number::Resolution() const { return Number{.digits = "1", .exponent = exponent}.ToDouble(); }

std::optional<Number> TakeNumber(std::string_view& text) {
  std::string_view rest = text;
  Number number{.negative = rest.starts_with('-')};
  TakeOneOf(rest, "+-");
  number.digits = TakeWholePart(rest);
  number.has_point = TakeOneOf(rest, ".");
  const std::string_view fraction = TakeDigits(rest);
  number.digits += fraction;
  if (number.digits.empty()) return std::nullopt;
  number.exponent = TakeExponent(rest, number.has_point) - static_cast<int>(fraction.size());
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  if (number.digits.size() > kMostDigits) return std::nullopt;
  text = rest;
  return number;
}

std::optional<Number> ParseNumber(std::string_view text) {
  std::optional<Number> number = TakeNumber(text);
  return text.empty() ? number : std::nullopt;
}

bool ShowsNan(std::string_view text) {
  return HasWord(text, {"nan", "nanq", "nans", "qnan", "snan"});
}

bool ShowsNonFinite(std::string_view text) {
  return ShowsNan(text) || HasWord(text, {"inf", "infinity"}) || text == "*" ||
         text.find("**") != text.npos;
}

}  // namespace qaas
