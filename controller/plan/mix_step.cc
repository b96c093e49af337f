// The search's step that gives each hot file the flags and compiler under which it ran best.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "controller/plan/file_gains.h"
#include "controller/plan/profile_run.h"
#include "controller/plan/referee.h"
#include "controller/plan/search_record.h"
#include "controller/plan/search_steps.h"
#include "controller/plan/timing.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

constexpr std::size_t kMostFiles = 6;
constexpr std::size_t kMostAlone = 3;
constexpr std::size_t kUsualMixes = 3;
// A short program is repeated until it has enough samples.
constexpr double kShortestProfileSeconds = 2;

double ProfileSeconds(const CampaignState& state, std::size_t index) {
  return std::max(kShortestProfileSeconds, RunSeconds(state, RunnerOf(state, index)));
}

// Fortran's modules and each compiler's OpenMP have their own binary interface, and a compiler's
// own setup may bring other libraries.
bool LinksSafely(const CampaignState& state, const Entry& leader, const OptionSet& donor,
                 const std::string& file) {
  const Language language = LanguageOfFile(file).value();
  const auto mixable = [&](const pb::Toolchain* toolchain) {
    const Family* family = state.families.Find(ToolOf(*toolchain, language).family());
    return family != nullptr && family->mixable && !toolchain->has_setup();
  };
  return language != Language::kFortran && !leader.build->facts().openmp() &&
         mixable(leader.toolchain) && mixable(donor.toolchain);
}

// A file gets PGO only with the whole program, and from its compiler.
bool CanGive(const Entry& leader, const Entry& donor) {
  return !donor.variant->pgo() || (leader.variant->pgo() && donor.toolchain == leader.toolchain);
}

// One for each code: each compiler's best, and then the rest, best first.
Entries DonorsFor(const CampaignState& state, std::size_t leader) {
  std::map<std::size_t, std::size_t> by_runner;
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    const Entry& entry = state.entry(index);
    const std::size_t runner = RunnerOf(state, index);
    if (!TuningOf(entry) || !StandingOf(state, index) || runner == RunnerOf(state, leader) ||
        !CanGive(state.entry(leader), entry))
      continue;
    std::size_t& simplest = by_runner.try_emplace(runner, index).first->second;
    if (entry.set.size() < state.entry(simplest).set.size()) simplest = index;
  }
  Entries donors;
  for (const auto& [runner, index] : by_runner) donors.push_back(index);
  std::ranges::stable_sort(
      donors, {}, [&](std::size_t index) { return StandingOf(state, index).value().cost; });
  std::map<const pb::Toolchain*, std::size_t> best;
  for (const std::size_t index : donors) best.try_emplace(state.entry(index).toolchain, index);
  std::ranges::stable_partition(
      donors, [&](std::size_t index) { return best.at(state.entry(index).toolchain) == index; });
  return donors;
}

// Absent if the profile is not whole.
std::optional<ProfiledVariant> AwaitProfile(CampaignState& state, std::size_t index) {
  const std::size_t runner = RunnerOf(state, index);
  const pb::ProfileResult* result = TakeProfile(state, runner);
  if (result == nullptr) AwaitSearch(state, "the mix, profiling " + state.entry(runner).name());
  if (result->profile().partial()) return std::nullopt;
  const Standing standing = StandingOf(state, index).value();
  return ProfiledVariant{&result->profile(), standing.cost,
                         state.table.Noise().value_or(0) / std::sqrt(double(standing.runs))};
}

// All the files; those that keep the leader's compiler; and the largest gains alone.
std::vector<Tuning> MixesOf(const CampaignState& state, const Tuning& start,
                            std::span<const FileGain> gains, const Entries& donors) {
  const Tuner& tuner = state.roster->tuner();
  std::vector<Tuning> mixes = {start, start};
  for (const FileGain& gain : gains) {
    const OptionSet donor = TuningOf(state.entry(donors[gain.donor])).value().whole;
    mixes[0] = tuner.WithFile(mixes[0], gain.file, donor);
    if (donor.toolchain == start.whole.toolchain)
      mixes[1] = tuner.WithFile(mixes[1], gain.file, donor);
    if (mixes.size() < 2 + kMostAlone) mixes.push_back(tuner.WithFile(start, gain.file, donor));
  }
  std::vector<Tuning> distinct;
  for (const Tuning& mix : mixes) {
    if (!mix.files.empty() && std::ranges::count(distinct, mix.files, &Tuning::files) == 0)
      distinct.push_back(mix);
  }
  return distinct;
}

struct Mixed {
  std::size_t leader;
  std::string outcome;
};

Mixed Mix(CampaignState& state, std::size_t leader) {
  const double to_race = TrialSeconds(state, leader, kUsualMixes, kUsualRunsEach);
  const auto can_profile = [&](std::size_t index) {
    const bool can = ProfileSeconds(state, index) + to_race <= BudgetLeftToRace(state);
    state.record.search_cut_by_budget = state.record.search_cut_by_budget || !can;
    return can;
  };
  if (!can_profile(leader)) return {leader, "The budget left no time for it."};
  const std::optional<ProfiledVariant> own = AwaitProfile(state, leader);
  if (!own) return {leader, "None was built, since the leader's sampled run failed."};
  if (HotFiles(*own->profile).size() < 2)
    return {leader,
            "None was built, since the leader's profile has no two hot source files; inlined code "
            "counts for its caller's."};

  Entries donors;
  std::vector<ProfiledVariant> profiles;
  const Entries wanted = DonorsFor(state, leader);
  for (const std::size_t index : wanted) {
    if (!can_profile(index)) break;
    if (const std::optional<ProfiledVariant> profile = AwaitProfile(state, index)) {
      donors.push_back(index);
      profiles.push_back(*profile);
    }
  }
  const Tuning start = TuningOf(state.entry(leader)).value();
  std::vector<FileGain> gains = FileGains(
      *own, profiles, Referee(state).margin(), [&](const std::string& file, std::size_t index) {
        const OptionSet donor = TuningOf(state.entry(donors[index])).value().whole;
        const auto exempts = [&](const std::string& glob) { return PathMatches(glob, file); };
        return std::ranges::none_of(state.campaign.build().keep_flags(), exempts) &&
               !state.roster->tuner().WithFile(start, file, donor).files.empty() &&
               (donor.toolchain == start.whole.toolchain ||
                LinksSafely(state, state.entry(leader), donor, file));
      });
  gains.resize(std::min(gains.size(), kMostFiles));
  const std::string basis = fmt::format("By the profiles of {} of {}", donors.size(),
                                        CountOf(wanted.size(), "other variant"));
  if (gains.empty())
    return {leader, basis + ", no hot file ran clearly faster than in the leader."};

  std::vector<Tuning> tunings = MixesOf(state, start, gains, donors);
  tunings.resize(std::max<std::size_t>(1, AffordableCount(state, leader, tunings.size())));
  const Entries mixes = BuildTunings(state, tunings, "the mix");
  const HeatResult heat = RaceHeat(state, leader, mixes, "the mix");
  const std::size_t winner = heat.Winner(leader, mixes);
  const std::string promise =
      fmt::format("{}, {} might run faster", basis, CountOf(gains.size(), "file"));
  if (std::ranges::none_of(mixes, [&](std::size_t index) { return heat.Ran(index); }))
    return {leader, promise + ", but no mix could be timed."};
  if (winner == leader) return {leader, promise + ", but no mix gained."};
  const Tuning won = TuningOf(state.entry(winner)).value();
  std::vector<TuningPart> rules;
  for (const auto& [file, set] : won.files) rules.push_back({.file = file});
  return {winner, promise + ". It took on " + PartsText(state, won, rules) + "."};
}

}  // namespace

double MixSeconds(const CampaignState& state, std::size_t leader) {
  constexpr double kUsualDonors = 16;
  return kUsualDonors * ProfileSeconds(state, leader) +
         TrialSeconds(state, leader, kUsualMixes, kUsualRunsEach);
}

std::size_t TryMix(CampaignState& state, std::size_t leader) {
  const std::size_t first = state.roster->size();
  const Mixed mixed = Mix(state, leader);
  RecordStep(state, pb::Search::Step::MIX, first, mixed.leader, mixed.outcome);
  return mixed.leader;
}

}  // namespace qaas
