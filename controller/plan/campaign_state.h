// What the phases build up as they go over the history again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "aggregator/compare/campaign_record.h"
#include "aggregator/history/night_record.h"
#include "aggregator/scaling/study_record.h"
#include "aggregator/stats/race_table.h"
#include "controller/plan/ledger.h"
#include "controller/plan/planner.h"
#include "controller/plan/roster.h"

namespace qaas {

// Thrown, by phases that read as one long procedure, where a task has been listed or the campaign
// has ended.
struct CannotGoOn {};

struct RunLength {
  double seconds = 0;
  double timeout_seconds = 0;
};

struct CampaignState {
  // Narrowed to one workload, and with all.
  const pb::Campaign& campaign;
  const pb::Campaign& whole;
  const Families& families;
  // The workloads take it in turn.
  Ledger& ledger;
  // Of measure.budget: what this workload and those before it may use.
  double budget_share = 1;
  Plan plan;
  // Its variants are in the roster until the report is made.
  CampaignRecord record;
  // From the survey on.
  std::optional<Roster> roster;

  // Of the baseline's build task.
  double build_seconds = 0;
  // A guess from that.
  double all_builds_seconds = 0;
  // What a round's task takes for each run, besides the run.
  double run_overhead_seconds = 0;
  // Of the budget, kept back for the confirmation, the profiles and the scaling studies.
  double reserved_seconds = 0;
  double profile_seconds = 0;
  double scaling_seconds = 0;
  // Likewise, for the search's later steps.
  double search_seconds = 0;

  std::string reference_digest;
  // That is, an earlier night's build made those answers.
  bool answers_are_kept = false;
  double run_timeout_seconds = 0;
  // Of the first workload, whose run is what PGO trains on. Absent for that one itself.
  std::optional<RunLength> first_run;
  std::uint32_t rounds_played = 0;
  // The most nodes that have had rounds at once.
  std::size_t nodes_in_use = 1;

  // The variant that runs for each identity.
  std::unordered_map<std::string, std::size_t> representatives;
  // Built, with code of their own, and not raced yet.
  std::vector<std::size_t> newcomers;
  // Still in the race. The baseline runs beside them, and is never one of them.
  std::vector<std::size_t> contenders;
  // The contender that the others are to be compared with, and that no halving drops.
  std::optional<std::size_t> incumbent;
  RaceTable table;
  bool combined = false;
  bool searched = false;
  pb::Search search;
  // By key, whichever phases asked for them.
  std::set<std::string> profile_runs;
  std::vector<const pb::ProfileResult*> profiles;
  // Copies with the compilers' remarks, which take their originals' places in `profiles`.
  std::deque<pb::ProfileResult> remarked_profiles;
  std::deque<StudyRecord> studies;

  NightRecord night;
  // While the other series are judged without it: why the baseline ends the campaign.
  std::optional<pb::Ending> baseline_failure;
  std::optional<pb::Blame> blame;

  Entry& entry(std::size_t index) { return (*roster)[index]; }
  const Entry& entry(std::size_t index) const { return (*roster)[index]; }
  const Entry& baseline() const { return entry(roster->baseline()); }

  CampaignRecord RecordWithVariants() const;
  // By the verdict, after the confirmation.
  std::size_t BestVariant() const;

  // Lists a task, for the survey's class of node.
  pb::Task& AddSharedTask(std::string key, std::string title, double estimated_seconds);
  // One of this workload's own.
  pb::Task& AddTask(const std::string& key, const std::string& title, double estimated_seconds);
  void End(pb::Ending::Kind kind, std::string message);
};

// The entry that runs in its stead, or itself.
std::size_t RunnerOf(const CampaignState& state, std::size_t index);
// Its runner's, over the whole campaign. Absent if that has not been timed, or has been rejected.
std::optional<Standing> StandingOf(const CampaignState& state, std::size_t index);

}  // namespace qaas
