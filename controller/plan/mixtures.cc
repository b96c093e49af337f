#include "controller/plan/mixtures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aggregator/compare/wording.h"
#include "controller/plan/builds.h"
#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

[[noreturn]] void Wait(CampaignState& state, const std::string& doing) {
  if (!state.plan.ending) SetProgress(state, "blame", doing, std::nullopt);
  throw CannotGoOn();
}

[[noreturn]] void GiveUpForBudget(CampaignState& state) {
  GiveUp(state, "measure.budget ran out before the cause was found");
}

std::string NameOf(const Mixture& mixture, const Strings& files) {
  constexpr std::size_t kMostNamed = 3;
  if (mixture.files.empty()) return "the link alone";
  Strings in;
  Strings out;
  for (std::size_t file = 0; file < files.size(); ++file)
    (mixture.files.contains(file) ? in : out).push_back(files[file]);
  return (in.size() <= kMostNamed ? Join(in, ", ")
          : out.empty()           ? "all files"
          : out.size() <= kMostNamed
              ? "all but " + Join(out, ", ")
              : fmt::format("{} files from {} to {}", in.size(), in.front(), in.back())) +
         (mixture.link ? ", and the link" : "");
}

}  // namespace

void GiveUp(CampaignState& state, const std::string& why) {
  state.End(pb::Ending::NOT_MEASURED, why);
  throw CannotGoOn();
}

void AwaitBuild(CampaignState& state, std::size_t index, const std::string& doing) {
  if (!state.entry(index).undecided()) return;
  if (BudgetLeft(state) < state.build_seconds) GiveUpForBudget(state);
  if (TakeBuild(state, index, state.ledger.history().size()) != nullptr) return;
  ListBuild(state, index, state.build_seconds);
  Wait(state, "building " + doing);
}

std::optional<Slowdown> AwaitPairs(CampaignState& state, pb::RoundTask::Phase phase,
                                   std::size_t index, std::size_t pairs, const std::string& doing) {
  if (!PlayPairs(state, phase, state.roster->baseline(), index, pairs))
    Wait(state, "timing " + doing);
  if (state.baseline().failed()) {
    EndForBaseline(state, "failed after it had run well");
    throw CannotGoOn();
  }
  if (state.entry(index).failed()) return std::nullopt;
  std::optional<Slowdown> slowdown = PairedSlowdown(state.entry(index), state.baseline(), phase,
                                                    state.campaign.measure().margin());
  if (!slowdown || slowdown->pairs < pairs) GiveUpForBudget(state);
  return slowdown;
}

Mixtures::Mixtures(CampaignState& state, std::size_t bad, std::size_t runs, pb::Blame& blame)
    : state_(state), bad_(bad), runs_(runs), blame_(blame) {
  const pb::BuildResult& good_build = *state.baseline().build;
  const pb::BuildResult& bad_build = *state.entry(bad).build;
  std::ranges::set_union(good_build.source_files(), bad_build.source_files(),
                         std::back_inserter(files_));
  shares_by_identity_ = {{good_build.identity(), 0}, {bad_build.identity(), 1}};
}

pb::Recipe Mixtures::RecipeOf(const Mixture& mixture) const {
  pb::Recipe recipe = state_.roster->RecipeOf(state_.roster->baseline());
  const pb::Recipe bad = state_.roster->RecipeOf(bad_);
  for (const pb::Toolchain& toolchain : bad.toolchains()) {
    if (FindToolchain(recipe, toolchain.name()) == nullptr) *recipe.add_toolchains() = toolchain;
  }
  pb::Variant& variant = *recipe.mutable_variant();
  pb::Blend& blend = *recipe.mutable_blend();
  *blend.mutable_other() = bad.variant();
  // The project calls its own compiler only in a build that names none.
  const bool swapped = bad.variant().compiler().empty() && !variant.compiler().empty();
  if (swapped) {
    variant.Swap(blend.mutable_other());
    *variant.mutable_vars() = blend.other().vars();
    *variant.mutable_env() = blend.other().env();
  }
  // No variant's name has an @.
  variant.set_name(fmt::format("mix@{}", entries_.size() + 1));
  blend.set_link(mixture.link != swapped);
  for (std::size_t file = 0; file < files_.size(); ++file) {
    if (mixture.files.contains(file) != swapped) blend.add_files(files_[file]);
  }
  return recipe;
}

bool Mixtures::Fails(std::size_t index, const std::string& doing) {
  const Entry& entry = state_.entry(index);
  while (entry.runs.size() < runs_ && !entry.failed()) {
    if (BudgetLeft(state_) <= 0) GiveUpForBudget(state_);
    if (!PlayRounds(
            state_,
            {.phase = pb::RoundTask::SCREEN, .anchor = index, .rounds = runs_ - entry.runs.size()}))
      Wait(state_, "running " + doing);
  }
  return entry.failed();
}

double Mixtures::Measure(std::size_t index, const std::string& doing) {
  if (blame_.symptom() == pb::Blame::FAILS) return Fails(index, doing) ? 1 : 0;
  // One that shows neither all nor nothing may be noise, and decides much.
  constexpr int kMostLooks = 4;
  for (int look = 1;; ++look) {
    const std::optional<Slowdown> slowdown =
        AwaitPairs(state_, pb::RoundTask::SCREEN, index, runs_, doing);
    if (!slowdown) {
      GiveUp(state_, fmt::format("{} and {} each run well, but a mixture of the two does not: {}",
                                 blame_.good(), blame_.bad(), state_.entry(index).reason));
    }
    const double whole = std::log(blame_.slowdown().value());
    const double share = std::log(slowdown->estimate.value()) / whole;
    const double error = slowdown->spread / std::sqrt(double(slowdown->pairs)) / whole;
    if (look == kMostLooks || error < kLeastOfSymptom / 10 || std::abs(share) < kLeastOfSymptom ||
        share > 1 - kLeastOfSymptom)
      return share;
  }
}

std::optional<double> Mixtures::ShareOf(const Mixture& mixture) {
  constexpr int kListedFiles = 8;
  if (const auto known = entries_.find(mixture); known != entries_.end()) {
    const Entry& entry = state_.entry(known->second);
    return entry.built() ? std::optional(shares_by_identity_.at(entry.build->identity()))
                         : std::nullopt;
  }
  const std::size_t index = state_.roster->AddHidden(RecipeOf(mixture));
  entries_[mixture] = index;
  pb::Blame::Step& step = *blame_.add_steps();
  step.set_name(NameOf(mixture, files_));
  for (const std::size_t file : mixture.files) {
    if (step.files_size() < kListedFiles) step.add_files(files_[file]);
  }
  const std::string doing = fmt::format("mixture {}: {}", entries_.size(), step.name());
  AwaitBuild(state_, index, doing);
  const Entry& entry = state_.entry(index);
  if (!entry.built()) {
    step.set_outcome("does not build");
    build_failure_ = entry.reason;
    return std::nullopt;
  }
  const std::string& identity = entry.build->identity();
  if (!shares_by_identity_.contains(identity))
    shares_by_identity_[identity] = Measure(index, doing);
  const double share = shares_by_identity_[identity];
  step.set_outcome(HasGoodCode(mixture) ? "the same code as " + blame_.good()
                   : blame_.symptom() == pb::Blame::SLOWER
                       ? FormatRatio(std::pow(blame_.slowdown().value(), share)) + " as slow"
                   : share > 0 ? "fails"
                               : "passes");
  return share;
}

bool Mixtures::HasGoodCode(const Mixture& mixture) const {
  return state_.entry(entries_.at(mixture)).build->identity() ==
         state_.baseline().build->identity();
}

std::size_t Mixtures::Afresh(const Mixture& mixture) {
  const std::size_t index = entries_.at(mixture);
  pb::Recipe recipe = state_.roster->RecipeOf(index);
  recipe.mutable_variant()->set_name("mix@cause");
  return state_.roster->AddHidden(std::move(recipe), *state_.entry(index).build);
}

}  // namespace qaas
