#include "agent/check/tolerance.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/multiprecision/cpp_dec_float.hpp>
#include <cmath>

#include "common/text.h"

namespace qaas {
namespace {

namespace mp = boost::multiprecision;
using Decimal = mp::number<mp::cpp_dec_float<kMostDigits>, mp::et_off>;

// With fewer, one unit in the last place would be a large part of the value.
constexpr std::size_t kDigitsForRounding = 4;

Decimal Exactly(const Number& number) { return Decimal(number.Scientific()); }

// The 0.1 that the user wrote, not the double that is nearest to it.
Decimal AsWritten(double number) { return Decimal(fmt::format("{}", number)); }

std::string Explain(double difference, double expected, const Tolerance& allowed) {
  Strings limits;
  if (allowed.relative) limits.push_back(fmt::format("relative {}", *allowed.relative));
  if (allowed.absolute) limits.push_back(fmt::format("absolute {}", *allowed.absolute));
  std::string text = fmt::format("off by {:.3g}", difference);
  if (expected != 0) text += fmt::format(" (relative {:.3g})", difference / std::abs(expected));
  text += ", and the tolerance is " + Join(limits, " or ");
  if (expected == 0 && !allowed.absolute) text += "; comparing with 0 needs `absolute`";
  return text;
}

Tolerance DefaultFor(const Number& value, const Number& expected) {
  // The finer of the two, since %g drops trailing zeros.
  const Number& finer = value.exponent < expected.exponent ? value : expected;
  Tolerance tolerance{.relative = kDefaultRelative};
  if (finer.digits.size() >= kDigitsForRounding) tolerance.absolute = finer.Resolution();
  return tolerance;
}

}  // namespace

std::string Disagreement(const Number& value, const Number& expected, const Tolerance& tolerance) {
  const Decimal reference = Exactly(expected);
  const Decimal difference = abs(Exactly(value) - reference);
  if (difference == 0) return "";
  if (!tolerance.stated() && !value.has_point && !expected.has_point) {
    return "integers must be equal";
  }
  const Tolerance allowed = tolerance.stated() ? tolerance : DefaultFor(value, expected);
  if (allowed.relative && difference <= AsWritten(*allowed.relative) * abs(reference)) return "";
  if (allowed.absolute && difference <= AsWritten(*allowed.absolute)) return "";
  return Explain(std::strtod(difference.str().c_str(), nullptr), expected.ToDouble(), allowed);
}

std::string Disagreement(double value, double expected, const Tolerance& tolerance) {
  const Tolerance allowed = tolerance.stated() ? tolerance : Tolerance{kDefaultRelative};
  const double difference = std::abs(value - expected);
  const double widest =
      std::max(allowed.relative.value_or(0) * std::abs(expected), allowed.absolute.value_or(0));
  return difference <= widest ? "" : Explain(difference, expected, allowed);
}

bool IsBelow(const Number& value, double bound) { return Exactly(value) < AsWritten(bound); }

bool IsAbove(const Number& value, double bound) { return Exactly(value) > AsWritten(bound); }

}  // namespace qaas
