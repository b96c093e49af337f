#include "aggregator/history/night_wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "aggregator/compare/wording.h"
#include "aggregator/stats/averages.h"
#include "proto/outcome.h"

namespace qaas {
namespace {

using Kind = pb::Regression;

std::string Alarms(const pb::Report& report) {
  Strings parts;
  for (const pb::Regression& regression : report.regressions()) {
    if (regression.kind() == Kind::SLOWER) {
      parts.push_back(fmt::format("{} is {} slower", regression.variant(),
                                  FormatShare(regression.slowdown().value() - 1)));
    } else if (IsAlarm(regression.kind())) {
      parts.push_back(regression.variant() + " " + FailureText(regression.kind()));
    }
  }
  return fmt::format("{} in {} series: {}.", CountOf(parts.size(), "regression"),
                     report.night().series_size(), ListOf(parts));
}

std::string Calm(const pb::Night& night) {
  std::map<Kind::Kind, std::size_t> counts;
  for (const pb::Night::Entry& entry : night.series()) ++counts[entry.outcome()];
  const std::size_t all = night.series_size() - counts[Kind::NOT_JUDGED];
  if (all == 0) return "No series could be judged.";
  Strings names;
  for (const pb::Night::Entry& entry : night.series()) {
    if (entry.outcome() == Kind::NOT_JUDGED) names.push_back(entry.variant());
  }
  const std::string unwatched = names.empty() ? "" : " Not watched: " + ListOf(names) + ".";
  if (counts[Kind::STARTED] == all) return fmt::format("Started {} series.{}", all, unwatched);
  Strings parts;
  for (const auto& [kind, words] : {std::pair(Kind::SAME_CODE, "with the same code"),
                                    {Kind::PASSED, "passed"},
                                    {Kind::FASTER, "faster"},
                                    {Kind::UNRESOLVED, "unresolved"},
                                    {Kind::STARTED, "started"},
                                    {Kind::RESTARTED, "started anew"}}) {
    if (counts[kind] > 0) parts.push_back(fmt::format("{} {}", counts[kind], words));
  }
  return fmt::format("No regression found in {} series: {}.{}", all, Join(parts, ", "), unwatched);
}

void NoteMachine(pb::Night& night) {
  std::vector<double> changes;
  for (const pb::Night::Entry& entry : night.series()) {
    if (entry.has_machine_change()) changes.push_back(entry.machine_change());
  }
  if (changes.empty()) return;
  night.add_notes(fmt::format(
      "The machine has changed, or the contents of the inputs: {} took {} as long as before. That "
      "is no regression, since each build is compared with its reference as it runs tonight.",
      changes.size() == 1 ? "1 reference" : fmt::format("{} references", changes.size()),
      FormatRatio(Median(changes))));
}

}  // namespace

std::string FailureText(pb::Regression::Kind kind) {
  switch (kind) {
    case Kind::WRONG_OUTPUT:
      return "gives a wrong answer";
    case Kind::BUILD_FAILED:
      return "does not build";
    case Kind::RUN_FAILED:
      return "fails to run";
    case Kind::TIMED_OUT:
      return "times out";
    default:
      return "has no working compiler";
  }
}

void WordNight(pb::Report& report) {
  pb::Night& night = *report.mutable_night();
  night.set_summary(AlarmCount(report) > 0 ? Alarms(report) : Calm(night));
  NoteMachine(night);
  const auto has = [&](Kind::Kind kind) {
    return std::ranges::count(night.series(), kind, &pb::Night::Entry::outcome) > 0;
  };
  for (const pb::Night::Entry& entry : night.series()) {
    if (entry.outcome() == Kind::RESTARTED) night.add_notes(entry.summary());
  }
  if (has(Kind::SLOWER) && report.has_verdict() && report.problem().empty()) {
    night.add_notes(
        fmt::format("A slowdown is reported each night until it is mended, or `qaas accept {}` "
                    "takes tonight's builds as the references.",
                    report.campaign().id()));
  }
  const bool source_changed =
      std::ranges::any_of(night.series(), [](const pb::Night::Entry& entry) {
        return entry.outcome() == Kind::WRONG_OUTPUT &&
               entry.reference().source_digest() != entry.tonight().source_digest();
      });
  if (source_changed) {
    night.add_notes(
        "If the source was meant to change the answers, `qaas run --restart` starts the series "
        "anew.");
  }
}

}  // namespace qaas
