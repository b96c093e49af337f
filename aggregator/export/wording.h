// The words and number formats that the text renderers share. An absent figure is empty.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.h"
#include "proto/report.pb.h"

namespace qaas {

inline constexpr std::string_view kRaceCaveat =
    "Race figures come from the runs that chose the ranking, and may flatter. "
    "A speed-up compares runs of one round, not the medians.";

// Four significant digits, so that a difference of 1% always shows.
std::string NumberText(double value);
// "812.5 ms", "1.300 s".
std::string TimeText(double seconds);
// "1.423×".
std::string SpeedupText(double speedup);
// "1.391–1.452".
std::string IntervalText(const pb::Estimate& estimate);
// "wrong output".
std::string StatusText(pb::VariantReport::Status status);
// Why there is no verdict.
std::string ProblemText(const pb::Report& report);
// "Time", or the ranking metric with its unit.
std::string MetricHeading(const pb::CampaignSummary& campaign);
// "Time is the median; lower is better."
std::string MedianCaption(const pb::CampaignSummary& campaign);
// "gcc 12.2.0 with -O3".
std::string BuildText(const pb::VariantReport& variant);
// Empty where there is no build to reproduce.
std::string ReproduceCommand(const pb::Report& report);

// A ranked variant, in words.
struct RankedRow {
  const pb::VariantReport* variant = nullptr;
  std::string rank;
  std::string median;
  // With a leading ~ where it comes from the race.
  std::string speedup;
  std::string interval;
  // "confirmed", "race" or "baseline".
  std::string evidence;
  bool from_race = false;
};

struct Ranking {
  std::vector<RankedRow> rows;
  std::size_t left_out = 0;
  bool has_race_figures = false;
};

// The first `most`, then the baseline and the variants that the verdict names.
Ranking RankedRows(const pb::Report& report, std::size_t most);

// Variants that are unranked for one and the same cause.
struct UnrankedGroup {
  pb::VariantReport::Status status;
  // The reason, or the variant whose code they have.
  std::string cause;
  Strings names;
};

std::vector<UnrankedGroup> SameCodeGroups(const pb::Report& report);
std::vector<UnrankedGroup> RejectedGroups(const pb::Report& report);

// "a, b and 3 more", with each name passed through `show`.
std::string FirstNames(const Strings& names, std::string (*show)(std::string_view));

}  // namespace qaas
