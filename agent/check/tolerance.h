// When two values agree. Decimal arithmetic, so that a difference equal to the tolerance passes.
#pragma once

#include <optional>
#include <string>

#include "agent/check/number.h"

namespace qaas {

inline constexpr double kDefaultRelative = 1e-6;

struct Tolerance {
  std::optional<double> relative;
  std::optional<double> absolute;

  bool stated() const { return relative || absolute; }
};

// From a pb::Tolerance.
template <typename Message>
Tolerance ToleranceOf(const Message& message) {
  Tolerance tolerance;
  if (message.has_relative()) tolerance.relative = message.relative();
  if (message.has_absolute()) tolerance.absolute = message.absolute();
  return tolerance;
}

// Empty where they agree. Otherwise how far apart they are, and what was allowed.
std::string Disagreement(const Number& value, const Number& expected, const Tolerance& tolerance);
// For binary numbers, which must be finite.
std::string Disagreement(double value, double expected, const Tolerance& tolerance);

bool IsBelow(const Number& value, double bound);
bool IsAbove(const Number& value, double bound);

}  // namespace qaas
