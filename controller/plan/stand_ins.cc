#include "controller/plan/stand_ins.h"

#include <algorithm>
#include <tuple>

#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// With tonight's compilers' setups and vars, which tonight's command needs, and its own `env`.
pb::Recipe RecipeFor(const CampaignState& state, const SeriesRecord& series) {
  pb::Recipe recipe = state.roster->RecipeOf(series.variant);
  pb::Variant& variant = *recipe.mutable_variant();
  // No variant's name has an @.
  variant.set_name(variant.name() + "@reference");
  auto env = series.reference->env();
  for (const std::string& name : series.reference->withheld_env()) {
    if (variant.env().contains(name)) env[name] = variant.env().at(name);
  }
  variant.mutable_env()->swap(env);
  return recipe;
}

pb::BuildResult BuildOf(const pb::Reference& reference) {
  pb::BuildResult build;
  build.set_status(pb::BuildResult::BUILT);
  *build.mutable_bundle() = reference.bundle();
  build.set_identity(reference.identity());
  build.set_compiled_files_digest(reference.compiled_files_digest());
  return build;
}

std::string TonightsInputs(const CampaignState& state, std::size_t variant) {
  if (std::ranges::none_of(state.campaign.run().inputs(), &pb::Input::has_build_path)) return "";
  if (state.entry(variant).built()) return state.entry(variant).build->bundle().digest();
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    const Entry& entry = state.entry(index);
    if (entry.built() && !entry.hidden) return entry.build->bundle().digest();
  }
  return "";
}

// The baseline's, then those with strict floating point.
std::vector<SeriesRecord*> Witnesses(CampaignState& state) {
  constexpr std::size_t kMostTried = 3;
  std::vector<SeriesRecord*> witnesses;
  for (SeriesRecord& series : state.night.series) {
    if (series.reference != nullptr) witnesses.push_back(&series);
  }
  std::ranges::stable_sort(witnesses, {}, [&](const SeriesRecord* series) {
    return std::tuple(series->variant != state.roster->baseline(),
                      series->reference->relaxed_math());
  });
  witnesses.resize(std::min(witnesses.size(), kMostTried));
  return witnesses;
}

}  // namespace

std::size_t StandInFor(CampaignState& state, SeriesRecord& series) {
  const auto [known, is_new] = state.night.stand_ins.try_emplace(series.reference->identity());
  if (is_new)
    known->second = state.roster->AddHidden(RecipeFor(state, series), BuildOf(*series.reference));
  series.stand_in = known->second;
  Entry& entry = state.entry(*series.stand_in);
  entry.inputs_digest = TonightsInputs(state, series.variant);
  entry.known_seconds = series.reference->seconds();
  return *series.stand_in;
}

bool TakeAnswersFromReference(CampaignState& state) {
  for (SeriesRecord* series : Witnesses(state)) {
    if (series->variant == state.roster->baseline() && series->HasCodeOf(state.baseline()))
      return true;
    const std::size_t index = StandInFor(state, *series);
    const Entry& witness = state.entry(index);
    // Twice, or a value that is unstable would pass for a wrong answer.
    while (witness.runs.size() < 2 && !witness.failed()) {
      if (PlayRounds(state, {.phase = pb::RoundTask::BASELINE, .anchor = index})) continue;
      if (!state.plan.ending)
        SetProgress(state, "baseline", "running " + witness.name(), std::nullopt);
      return false;
    }
    if (witness.ok()) {
      state.answers_are_kept = true;
      state.run_timeout_seconds = TimeoutAfter(state, witness.LongestRunSeconds());
      return true;
    }
    state.reference_digest.clear();
  }
  return true;
}

bool CanJudgeWithoutBaseline(CampaignState& state) {
  if (Witnesses(state).empty()) return false;
  const SeriesRecord& own = state.night.series.at(state.roster->baseline());
  state.night.baseline_excused =
      state.baseline().built() && own.reference != nullptr &&
      (own.HasCodeOf(state.baseline()) || state.entry(own.stand_in.value()).failed());
  return !state.night.baseline_excused;
}

}  // namespace qaas
