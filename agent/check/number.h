// Numbers as C and Fortran programs print them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace qaas {

// Exactly `digits` times ten to the `exponent`, so that long integers keep every digit.
struct Number {
  bool negative = false;
  // The significant ones, trailing zeros included. Empty for zero.
  std::string digits;
  // Of the last printed place.
  int exponent = 0;
  bool has_point = false;

  // "-150e-2".
  std::string Scientific() const;
  // Infinite where it is too large.
  double ToDouble() const;
  // One unit in the last printed place.
  double Resolution() const;
};

inline constexpr std::size_t kMostDigits = 100;

// Takes the longest number off the start of `text`, if one is there.
std::optional<Number> TakeNumber(std::string_view& text);
// The whole text must be one number: "1,5" and "1.5s" are none.
std::optional<Number> ParseNumber(std::string_view text);

// Whether a word of the text is NaN, in any spelling.
bool ShowsNan(std::string_view text);
// That, or an infinity, or the asterisks of a Fortran field that overflowed.
bool ShowsNonFinite(std::string_view text);

}  // namespace qaas
