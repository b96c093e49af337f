// What a campaign did, as the planner hands it over. It points into the campaign and its results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/text.h"
#include "proto/campaign.pb.h"
#include "proto/report.pb.h"
#include "proto/task.pb.h"

namespace qaas {

struct RunRecord {
  const pb::RunResult* result = nullptr;
  const std::string* node = nullptr;
  pb::RoundTask::Phase phase = pb::RoundTask::PHASE_UNSPECIFIED;
  std::uint32_t round = 0;
  bool warm_up = false;
  // Some run of its round was a warm-up.
  bool cold_round = false;
  // As in RaceTable, which also gives the drift of a round of the race.
  double cost = 0;
  double drift = 0;
};

struct VariantRecord {
  const pb::Variant* variant = nullptr;
  // Of the variant's own compiler; null for the project's, and for a missing one.
  const pb::Toolchain* toolchain = nullptr;
  std::uint32_t option_number = 0;
  const pb::BuildResult* build = nullptr;
  // With `pgo`, once it has succeeded.
  const pb::TrainResult* training = nullptr;
  // Unspecified until it has run or been ruled out.
  pb::VariantReport::Status status = pb::VariantReport::STATUS_UNSPECIFIED;
  std::string reason;
  std::string log_tail;
  // The variant that runs in its stead.
  std::optional<std::size_t> same_as;
  bool cut_by_budget = false;
  // No row of the report: a reference, say.
  bool hidden = false;
  // Those that succeeded, in order.
  std::vector<RunRecord> runs;

  const std::string& name() const { return variant->name(); }
  bool ok() const { return status == pb::VariantReport::OK; }
  bool built() const { return build != nullptr && build->status() == pb::BuildResult::BUILT; }
  // Through no fault of the budget's.
  bool failed() const {
    return !ok() && status != pb::VariantReport::STATUS_UNSPECIFIED && !cut_by_budget;
  }
  bool relaxed_math() const { return build != nullptr && build->relaxed_math(); }
};

struct CampaignRecord {
  // Null before the survey.
  const pb::Machine* machine = nullptr;
  // All indexes are into this. Empty before the survey.
  std::vector<VariantRecord> variants;
  std::size_t baseline = 0;

  // Has all that its verdict needs. Otherwise `problem` says why not.
  bool complete = false;
  std::string problem;
  // The race's choice, unless only the baseline is left.
  std::optional<std::size_t> challenger;
  // Those that the race could not tell from it, best first.
  std::vector<std::size_t> rivals;
  // The race's choice among those with strict floating point, the baseline included.
  std::optional<std::size_t> best_strict;
  // Its runs were long, so it left questions open that a budget would let it pursue.
  bool race_was_sparing = false;
  bool race_cut_by_budget = false;
  bool search_cut_by_budget = false;
  bool confirmation_cut_by_budget = false;

  std::optional<double> noise;
  std::optional<double> working_seconds;
  std::uint32_t run_count = 0;
  Strings notes;
};

}  // namespace qaas
