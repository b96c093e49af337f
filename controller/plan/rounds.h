// The next rounds: listing their tasks, or entering their runs in the state.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "controller/plan/campaign_state.h"

namespace qaas {

inline std::string LogTailOf(const pb::RunResult& run) { return LastLines(run.output(), 20); }
// A program that gives up mostly says why, before MPI has its say.
std::string LastWords(const std::string& output);

struct RoundRequest {
  pb::RoundTask::Phase phase = pb::RoundTask::RACE;
  // In every round. By default the baseline, whose failure then ends the campaign.
  std::optional<std::size_t> anchor;
  std::vector<std::size_t> others;
  // Rounds that are certain to follow one another, and so may share a task if they are short, or
  // run on several nodes at once.
  std::size_t rounds = 1;
  // Counts as a warm-up for those that are warm already, too.
  bool warm_up = false;
  // One of several parts of a round.
  bool block = false;
};

// Returns how many of its rounds had no warm-up in them. Absent if tasks are now listed, or the
// baseline failed and so ended the campaign. Another variant that fails is rejected.
std::optional<std::size_t> PlayRounds(CampaignState& state, const RoundRequest& request);

// Runs the two until they have so many warm pairs in the phase, one of them fails or the budget is
// spent. Returns false if tasks are now listed, or the campaign has ended.
bool PlayPairs(CampaignState& state, pb::RoundTask::Phase phase, std::size_t anchor,
               std::size_t other, std::size_t pairs);

// Of all the task's entrants. Each `number` gives other orders.
void AddShuffledRounds(const pb::Campaign& campaign, std::uint32_t number, std::size_t count,
                       pb::RoundTask& task);

pb::RoundTask::Entrant EntrantOf(const CampaignState& state, std::size_t index);
// Lists the blobs that runs of these variants read.
void SetRunInputs(const CampaignState& state, const std::vector<std::size_t>& entrants,
                  pb::Task& task);

// Ends the campaign with the baseline's reason and log. `what` follows its name.
void EndForBaseline(CampaignState& state, std::string_view what);

}  // namespace qaas
