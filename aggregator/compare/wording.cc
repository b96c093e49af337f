#include "aggregator/compare/wording.h"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "common/shell.h"

namespace qaas {
namespace {

Strings FlagParts(const pb::Flags& flags) {
  Strings parts;
  const auto add = [&](const char* label, const auto& words) {
    if (!words.empty()) parts.push_back(label + ShellJoin(ToStrings(words)));
  };
  add("", flags.all());
  add("C: ", flags.c());
  add("C++: ", flags.cxx());
  add("Fortran: ", flags.fortran());
  add("link: ", flags.link());
  add("added: ", flags.add());
  return parts;
}

std::string Within(const pb::Tolerance& tolerance) {
  Strings bounds;
  if (tolerance.has_relative()) bounds.push_back(fmt::format("{} relative", tolerance.relative()));
  if (tolerance.has_absolute()) bounds.push_back(fmt::format("{} absolute", tolerance.absolute()));
  return bounds.empty() ? "" : ", within " + Join(bounds, " or ");
}

std::string DescribeValue(const pb::Check::Value& value, const std::string& place) {
  Strings demands;
  if (value.has_above()) demands.push_back(fmt::format("is above {}", value.above()));
  if (value.has_below()) demands.push_back(fmt::format("is below {}", value.below()));
  if (value.has_equals()) demands.push_back("equals " + value.equals());
  if (demands.empty()) demands.emplace_back("equals the baseline's");
  const char* which = value.match() == pb::MATCH_FIRST  ? "the first"
                      : value.match() == pb::MATCH_LAST ? "the last"
                                                        : "each";
  return fmt::format("{} value of '{}' in {} {}{}", which, value.pattern(), place,
                     Join(demands, " and "), Within(value.tolerance()));
}

}  // namespace

std::string FormatRatio(double ratio) {
  return fmt::format("{:.{}f}×", ratio, std::abs(ratio - 1) < 0.05 ? 3 : 2);
}

std::string FormatShare(double share) {
  if (share >= 0.0995) return fmt::format("{:.0f}%", share * 100);
  return fmt::format("{:.2g}%", share * 100);
}

std::string SlowdownText(const pb::Estimate& slowdown) {
  const bool slower = slowdown.value() >= 1;
  const auto percent = [&](double ratio) {
    const double value = 100 * ((slower ? ratio : 1 / ratio) - 1);
    return fmt::format("{:.{}f}%", value, std::abs(value) < 9.95 ? 1 : 0);
  };
  std::string text = percent(slowdown.value()) + (slower ? " slower" : " faster");
  if (!slowdown.has_low()) return text;
  return fmt::format("{} (95% interval {} to {})", text,
                     percent(slower ? slowdown.low() : slowdown.high()),
                     percent(slower ? slowdown.high() : slowdown.low()));
}

std::string ListOf(const Strings& names) {
  constexpr std::size_t kMostNamed = 5;
  if (names.size() <= 1) return Join(names, "");
  if (names.size() > kMostNamed) return FirstFew(names, kMostNamed - 1);
  return Join(std::span(names).first(names.size() - 1), ", ") + " and " + names.back();
}

std::string DescribeFlags(const pb::Variant& variant) {
  Strings parts = FlagParts(variant.flags());
  if (variant.pgo()) parts.emplace_back(parts.empty() ? "the project's own flags; PGO" : "PGO");
  for (const pb::FileRule& rule : variant.files()) {
    Strings settings = FlagParts(rule.flags());
    if (!rule.compiler().empty()) settings.insert(settings.begin(), rule.compiler());
    parts.push_back(fmt::format("{}: {}", rule.glob(), Join(settings, " ")));
  }
  return Join(parts, "; ");
}

std::string DescribeCheck(const pb::Check& check) {
  const std::string place = check.in().empty() ? "stdout" : check.in();
  if (check.has_value()) return DescribeValue(check.value(), place);
  if (check.has_contains()) return fmt::format("{} contains '{}'", place, check.contains());
  if (check.has_lacks()) return fmt::format("{} lacks '{}'", place, check.lacks());
  if (check.has_same()) {
    const char* format = check.same().format() == pb::Check::Same::F32   ? " as 32-bit floats"
                         : check.same().format() == pb::Check::Same::F64 ? " as 64-bit floats"
                                                                         : "";
    return fmt::format("{} equals the baseline's{}{}", place, format,
                       Within(check.same().tolerance()));
  }
  return fmt::format("`{}` succeeds{}", check.command().command(),
                     check.command().once() ? " on each variant's first run" : "");
}

}  // namespace qaas
