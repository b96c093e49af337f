#include "controller/plan/rounds.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <random>
#include <set>

#include "aggregator/compare/speedups.h"
#include "aggregator/compare/wording.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

constexpr std::uint64_t kPaddings = 4096;

std::string NameOf(pb::RoundTask::Phase phase) {
  return boost::to_lower_copy(pb::RoundTask::Phase_Name(phase));
}

double SecondsOf(const CampaignState& state, const RoundRequest& request) {
  if (!request.anchor) return RoundSeconds(state, request.others);
  double seconds = RunSeconds(state, *request.anchor);
  for (const std::size_t index : request.others) seconds += RunSeconds(state, index);
  return seconds;
}

// The standard fixes mt19937_64's output, but not that of std::shuffle or the distributions.
void Shuffle(std::mt19937_64& random, std::size_t entrants, pb::RoundTask::Round& round) {
  for (std::size_t i = 0; i < entrants; ++i) {
    round.add_order(i);
    round.mutable_order()->SwapElements(int(i), int(random() % (i + 1)));
  }
  round.set_padding_bytes(random() % kPaddings);
}

// An interrupted task is done again, so it must hold little. But where a round is mostly qaas's own
// work, the start of each task would add much to that.
double BatchSeconds(double round_seconds) { return round_seconds < 0.01 ? 1 : 0.25; }

// One task's rounds.
struct Batch {
  std::uint32_t first = 0;
  std::size_t rounds = 0;
};

// Those that can run at once, each on a node of its own.
std::vector<Batch> BatchesFor(CampaignState& state, const RoundRequest& request) {
  // A further node first spends a round on warming up.
  constexpr std::size_t kBatchesWorthANode = 3;
  const double seconds = std::max(SecondsOf(state, request), 1e-3);
  const auto each =
      std::size_t(std::clamp(BatchSeconds(seconds) / seconds, 1.0, double(request.rounds)));
  state.nodes_in_use = std::max(state.nodes_in_use,
                                std::min<std::size_t>(state.roster->survey().node_count(),
                                                      request.rounds / each / kBatchesWorthANode));
  std::vector<Batch> batches;
  for (std::size_t done = 0; done < request.rounds && batches.size() < state.nodes_in_use;
       done += each) {
    batches.push_back(
        {std::uint32_t(state.rounds_played + done + 1), std::min(each, request.rounds - done)});
  }
  return batches;
}

std::string KeyOf(const RoundRequest& request, const Batch& batch) {
  return fmt::format("{}/{}", NameOf(request.phase), batch.first);
}

void ListRounds(CampaignState& state, const RoundRequest& request, const Batch& batch) {
  const double seconds = SecondsOf(state, request);
  const auto [first, rounds] = batch;
  std::vector<std::size_t> entrants = request.others;
  entrants.insert(entrants.begin(), request.anchor.value_or(state.roster->baseline()));

  const std::string numbers = rounds == 1
                                  ? fmt::format("round {}", first)
                                  : fmt::format("rounds {} to {}", first, first + rounds - 1);
  pb::Task& task = state.AddTask(KeyOf(request, batch),
                                 fmt::format("{}, {}: {}", NameOf(request.phase), numbers,
                                             CountOf(entrants.size(), "variant")),
                                 seconds * double(rounds));
  pb::RoundTask& work = *task.mutable_round();
  work.set_phase(request.phase);
  work.set_reference_digest(state.reference_digest);
  for (const std::size_t index : entrants) *work.add_entrants() = EntrantOf(state, index);
  AddShuffledRounds(state.campaign, first, rounds, work);
  SetRunInputs(state, entrants, task);
}

void Reject(const pb::RunResult& run, Entry& entry) {
  entry.status = run.status() == pb::RunResult::WRONG_OUTPUT ? pb::VariantReport::WRONG_OUTPUT
                 : run.status() == pb::RunResult::TIMED_OUT  ? pb::VariantReport::TIMED_OUT
                                                             : pb::VariantReport::RUN_FAILED;
  entry.reason = run.reason();
  entry.log_tail = LogTailOf(run);
}

void Accept(const RunRecord& run, Entry& entry) {
  entry.status = pb::VariantReport::OK;
  // The mean of all but the first, which may have been cold.
  const double before = entry.typical_seconds.value_or(0);
  const double weight = std::max(1.0, double(entry.runs.size()));
  entry.typical_seconds = before + (run.result->seconds() - before) / weight;
  entry.runs.push_back(run);
}

// Returns whether the round was free of warm-ups. `warm_node`: it does not count as new to a
// variant that has run before.
bool EnterRound(CampaignState& state, const RoundRequest& request, const std::string& node,
                bool warm_node, const pb::RoundResult::Round& round) {
  ++state.rounds_played;
  state.record.run_count += round.runs_size();
  std::vector<Observation> observations;
  observations.reserve(round.runs_size());
  bool cold = false;
  bool has_newcomer = false;
  for (const pb::RunResult& run : round.runs()) {
    const std::size_t index = state.roster->Find(run.variant()).value();
    Entry& entry = state.entry(index);
    // Another node's round, at the same time, has rejected it.
    if (!entry.ok() && !entry.undecided()) continue;
    if (run.status() != pb::RunResult::OK) {
      Reject(run, entry);
      // The node does not know whose answers it was given.
      if (state.answers_are_kept)
        boost::replace_all(entry.reason, "the baseline's", "the reference's");
      continue;
    }
    const bool first_on_node = (!warm_node || entry.runs.empty()) && !Contains(entry.nodes, node);
    const bool joins_race = request.phase == pb::RoundTask::RACE &&
                            index != state.roster->baseline() && state.table.RunsOf(index) == 0;
    has_newcomer = has_newcomer || entry.runs.empty() || joins_race;
    if (first_on_node) entry.nodes.push_back(node);
    observations.push_back({index, CostOf(state.campaign, run)});
    Accept({.result = &run,
            .node = &node,
            .phase = request.phase,
            .round = state.rounds_played,
            .warm_up = first_on_node || request.warm_up,
            .cost = observations.back().cost},
           entry);
    cold = cold || entry.runs.back().warm_up;
  }
  // The race forgives a variant one cold run, and that is its first.
  const bool only_warms_up = cold && !has_newcomer;
  const bool counts = request.phase == pb::RoundTask::RACE && !only_warms_up;
  const auto anchor = request.block ? std::optional(state.roster->baseline()) : std::nullopt;
  const double drift = counts ? state.table.AddRound(observations, anchor) : 0;
  for (const Observation& observation : observations) {
    RunRecord& run = state.entry(observation.entrant).runs.back();
    run.drift = drift;
    run.warm_up = run.warm_up || only_warms_up;
    run.cold_round = cold;
  }
  return !cold;
}

void LearnOverhead(CampaignState& state, const pb::TaskResult& result) {
  double overhead = result.seconds();
  double runs = 0;
  for (const pb::RoundResult::Round& round : result.round().rounds()) {
    for (const pb::RunResult& run : round.runs()) {
      if (run.status() != pb::RunResult::OK) return;
      overhead -= run.seconds();
      ++runs;
    }
  }
  state.run_overhead_seconds = std::max(0.0, overhead / runs);
}

std::optional<std::size_t> EnterBatch(CampaignState& state, const RoundRequest& request,
                                      const Batch& batch, const pb::TaskResult& result,
                                      bool warm_node) {
  state.rounds_played = batch.first - 1;
  const auto& rounds = result.round().rounds();
  std::size_t warm_rounds = 0;
  for (const pb::RoundResult::Round& round : rounds) {
    if (EnterRound(state, request, result.node(), warm_node, round)) ++warm_rounds;
  }

  const Entry& baseline = state.baseline();
  if (!request.anchor && baseline.failed()) {
    const bool wrong = baseline.status == pb::VariantReport::WRONG_OUTPUT;
    EndForBaseline(state, baseline.runs.empty() ? (wrong ? "fails its checks" : "fails to run")
                          : wrong ? "does not repeat its own earlier answer, so a checked value is "
                                    "unstable (widen its tolerance, or check another)"
                                  : "failed after it had run well");
    return std::nullopt;
  }
  // Asking again would only get the same answer, for ever.
  if (rounds.empty() || std::size_t(rounds[0].runs_size()) != request.others.size() + 1) {
    state.End(
        pb::Ending::NOT_MEASURED,
        fmt::format("node {} left runs out of the task {}, or another version of qaas planned it",
                    result.node(), KeyOf(request, batch)));
    return std::nullopt;
  }
  if (state.reference_digest.empty()) state.reference_digest = result.round().reference_digest();
  LearnOverhead(state, result);
  return warm_rounds;
}

std::optional<std::size_t> PlayWhole(CampaignState& state, const RoundRequest& request,
                                     bool spares_warm_ups) {
  const std::vector<Batch> batches = BatchesFor(state, request);
  std::vector<const pb::TaskResult*> results;
  results.reserve(batches.size());
  for (const Batch& batch : batches) {
    results.push_back(state.ledger.Take(KeyOf(request, batch)));
    if (results.back() == nullptr) ListRounds(state, request, batch);
  }
  if (std::ranges::count(results, nullptr) > 0) return std::nullopt;
  std::size_t warm_rounds = 0;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    // Its node has done another of these batches before, which is entered on its own.
    const bool follows = std::ranges::any_of(results, [&](const pb::TaskResult* other) {
      return other->node() == results[i]->node() &&
             other->started_unix() < results[i]->started_unix();
    });
    const std::optional<std::size_t> warm =
        EnterBatch(state, request, batches[i], *results[i], follows || spares_warm_ups);
    if (!warm) return std::nullopt;
    warm_rounds += *warm;
  }
  return warm_rounds;
}

// One round in parts that each fit an allocation. Each is a round of its own, with the baseline.
std::vector<RoundRequest> BlocksOf(const CampaignState& state, const RoundRequest& request) {
  const RoundRequest empty{.phase = request.phase, .warm_up = request.warm_up, .block = true};
  std::vector<RoundRequest> blocks = {empty};
  double seconds = RoundSeconds(state, {});
  for (const std::size_t index : request.others) {
    seconds += RunSeconds(state, index);
    if (seconds > LongestTaskSeconds(state) && !blocks.back().others.empty()) {
      blocks.push_back(empty);
      seconds = RoundSeconds(state, {index});
    }
    blocks.back().others.push_back(index);
  }
  return blocks;
}

}  // namespace

std::string LastWords(const std::string& output) {
  constexpr std::size_t kLongest = 160;
  std::string_view text = output;
  text = text.substr(0, text.find("[launcher]\n"));
  Strings lines = Split(text, '\n');
  std::erase_if(
      lines, [](const std::string& line) { return MatchesAny({"\\[stderr]", "Abort(*"}, line); });
  return lines.empty() ? "" : ValidUtf8(Trim(lines.back()).substr(0, kLongest));
}

void AddShuffledRounds(const pb::Campaign& campaign, std::uint32_t number, std::size_t count,
                       pb::RoundTask& task) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::mt19937_64 random(campaign.seed() + kGoldenRatio * number);
  for (std::size_t i = 0; i < count; ++i) Shuffle(random, task.entrants_size(), *task.add_rounds());
}

pb::RoundTask::Entrant EntrantOf(const CampaignState& state, std::size_t index) {
  const Entry& entry = state.entry(index);
  pb::RoundTask::Entrant entrant;
  *entrant.mutable_recipe() = state.roster->RecipeOf(index);
  *entrant.mutable_bundle() = entry.build->bundle();
  entrant.set_timeout_seconds(
      std::max(state.run_timeout_seconds,
               entry.known_seconds > 0 ? TimeoutAfter(state, entry.known_seconds) : 0));
  entrant.set_inputs_digest(entry.inputs_digest);
  entrant.set_first_run(entry.runs.empty());
  return entrant;
}

void SetRunInputs(const CampaignState& state, const std::vector<std::size_t>& entrants,
                  pb::Task& task) {
  std::set<std::string_view> digests = {state.reference_digest};
  for (const pb::Input& input : state.campaign.run().inputs()) digests.insert(input.digest());
  for (const std::size_t index : entrants)
    digests.insert({state.entry(index).build->bundle().digest(), state.entry(index).inputs_digest});
  digests.erase("");
  for (const std::string_view digest : digests) task.add_input_digests(std::string(digest));
}

void EndForBaseline(CampaignState& state, std::string_view what) {
  const Entry& baseline = state.baseline();
  const bool lacks_a_file = baseline.status == pb::VariantReport::RUN_FAILED &&
                            baseline.log_tail.find("No such file") != std::string::npos;
  state.End(pb::Ending::NOT_MEASURED,
            fmt::format("the baseline, {}, {}: {}{}{}{}", baseline.name(), what, baseline.reason,
                        lacks_a_file ? ". A run's folder holds only what `run.inputs` lists" : "",
                        baseline.log_tail.empty() ? "" : "\n", baseline.log_tail));
}

std::optional<std::size_t> PlayRounds(CampaignState& state, const RoundRequest& request) {
  const bool spares_warm_ups = IsTooLongToWarmUp(state, SecondsOf(state, request));
  const std::vector<RoundRequest> blocks = BlocksOf(state, request);
  if (blocks.size() == 1) return PlayWhole(state, request, spares_warm_ups);
  std::size_t warm_rounds = 1;
  for (const RoundRequest& block : blocks) {
    const std::optional<std::size_t> warm = PlayWhole(state, block, spares_warm_ups);
    if (!warm) return std::nullopt;
    warm_rounds = std::min(warm_rounds, *warm);
  }
  return warm_rounds;
}

bool PlayPairs(CampaignState& state, pb::RoundTask::Phase phase, std::size_t anchor,
               std::size_t other, std::size_t pairs) {
  RoundRequest request{.phase = phase, .anchor = anchor, .others = {other}};
  for (std::size_t done = 0;
       done < pairs && !state.entry(anchor).failed() && !state.entry(other).failed();) {
    const double affordable =
        std::floor(BudgetLeft(state) / std::max(SecondsOf(state, request), 1e-3));
    if (affordable < 1) break;
    request.rounds = std::size_t(std::min(affordable, double(pairs - done)));
    const std::optional<std::size_t> played = PlayRounds(state, request);
    if (!played) return false;
    done += *played;
  }
  return true;
}

}  // namespace qaas
