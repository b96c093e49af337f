#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aggregator/compare/wording.h"
#include "aggregator/history/judging.h"
#include "controller/plan/mixtures.h"
#include "controller/plan/phases.h"

namespace qaas {
namespace {

class Inquest {
 public:
  explicit Inquest(CampaignState& state)
      : state_(state),
        margin_(state.campaign.measure().margin()),
        bad_(state.roster->Find(state.campaign.blamed()).value()) {
    blame_.set_good(state.baseline().name());
    blame_.set_bad(state.campaign.blamed());
  }

  pb::Blame Hold() {
    BuildBad();
    const std::size_t runs = FindSymptom();
    Mixtures mixtures(state_, bad_, runs, blame_);
    blame_.set_file_count(mixtures.files().size());
    if (mixtures.files().empty())
      GiveUp(state_, "no source file came through qaas's compilers, so none can be blamed");
    const Culprits culprits = FindCulprits(
        mixtures.files().size(), [&](const Mixture& mixture) { return mixtures.ShareOf(mixture); });
    if (culprits.cause == pb::Blame::CAUSE_UNSPECIFIED) GiveUpMixing(mixtures);
    blame_.set_cause(culprits.cause);
    if (culprits.cause == pb::Blame::LINK || !culprits.mixture.files.empty()) {
      if (culprits.cause == pb::Blame::FILES) WeighLink(culprits, mixtures);
      Confirm(culprits, mixtures);
    }
    Word(culprits);
    return blame_;
  }

 private:
  const Entry& bad() const { return state_.entry(bad_); }

  [[noreturn]] void GiveUpMixing(const Mixtures& mixtures) {
    GiveUp(state_, fmt::format("files of {} and of {} do not build into one program: {}",
                               blame_.good(), blame_.bad(), mixtures.build_failure()));
  }

  void BuildBad() {
    if (PresetCompiler* compiler = bad().preset_compiler; compiler && compiler->pilot)
      compiler->pilot = bad_;
    AwaitBuild(state_, bad_, bad().name());
    if (!bad().built()) {
      GiveUp(state_,
             fmt::format("{} does not build: {}\n{}", bad().name(), bad().reason, bad().log_tail));
    }
    if (bad().build->identity() != state_.baseline().build->identity()) return;
    state_.entry(bad_).same_as = state_.roster->baseline();
    GiveUp(state_, fmt::format("there is nothing to blame: {} has the same code as {}",
                               blame_.bad(), blame_.good()));
  }

  // Returns how many runs it takes to see it in a mixture.
  std::size_t FindSymptom() {
    std::optional<Slowdown> slowdown =
        AwaitPairs(state_, pb::RoundTask::SCREEN, bad_, kScreenPairs, bad().name());
    if (slowdown) {
      trial_pairs_ = PairsForTrial(*slowdown, margin_, 1);
      slowdown = AwaitPairs(state_, pb::RoundTask::TRIAL, bad_, trial_pairs_, bad().name());
    }
    if (!slowdown) {
      blame_.set_symptom(pb::Blame::FAILS);
      blame_.add_notes(fmt::format("{} fails with: {}", blame_.bad(), bad().reason));
      if (bad().runs.empty()) return 1;
      const std::size_t runs = 4 * (bad().runs.size() + 1);
      blame_.add_notes(fmt::format(
          "It passed {} first, so each mixture was run up to {} times. A fault that shows more "
          "rarely may have been missed.",
          CountOf(bad().runs.size(), "run"), runs));
      return runs;
    }
    if (!IsClear(*slowdown)) {
      GiveUp(state_,
             fmt::format("there is nothing to blame: {} passes its checks, and is not clearly "
                         "slower than {}; it measured {}",
                         blame_.bad(), blame_.good(), SlowdownText(slowdown->estimate)));
    }
    blame_.set_symptom(pb::Blame::SLOWER);
    *blame_.mutable_slowdown() = slowdown->estimate;
    // So that a mixture's share of the slowdown is known to about a tenth.
    const double pairs = std::pow(10 * slowdown->spread / std::log(slowdown->estimate.value()), 2);
    return std::size_t(std::clamp(std::ceil(pairs), 4.0, 40.0));
  }

  bool IsClear(const Slowdown& slowdown) const {
    return slowdown.chance <= kSignificance && slowdown.estimate.value() > 1 + margin_;
  }

  void WeighLink(const Culprits& culprits, Mixtures& mixtures) {
    if (!culprits.mixture.link || mixtures.HasGoodCode({{}, true})) return;
    if (blame_.symptom() == pb::Blame::SLOWER && culprits.link_share >= 2 * kLeastOfSymptom) {
      blame_.add_notes(fmt::format("The link of {} alone shows about {} of the slowdown.",
                                   blame_.bad(), FormatShare(culprits.link_share)));
    } else if (mixtures.ShareOf({culprits.mixture.files, false}).value_or(1) < 0.5) {
      blame_.add_notes(fmt::format("It takes the link of {} too.", blame_.bad()));
    }
  }

  // The search chose them for their runs, so only fresh ones count.
  void Confirm(const Culprits& culprits, Mixtures& mixtures) {
    if (!mixtures.ShareOf(culprits.mixture)) GiveUpMixing(mixtures);
    const std::size_t index = mixtures.Afresh(culprits.mixture);
    const std::string doing = "the cause alone, afresh";
    if (blame_.symptom() == pb::Blame::FAILS) {
      blame_.set_confirmed(mixtures.Fails(index, doing));
    } else if (const auto alone =
                   AwaitPairs(state_, pb::RoundTask::TRIAL, index, trial_pairs_, doing)) {
      *blame_.mutable_cause_slowdown() = alone->estimate;
      blame_.set_confirmed(IsClear(*alone));
    }
    if (blame_.confirmed()) {
      if (culprits.cause == pb::Blame::LINK) return;
      for (const std::size_t file : culprits.mixture.files)
        blame_.add_files(mixtures.files()[file]);
    } else if (culprits.cause != pb::Blame::SPREAD) {
      GiveUp(state_,
             "fresh runs did not bear out what the search found, so nothing is blamed; the fault "
             "may come and go, or the machine be too noisy for it");
    }
  }

  void Word(const Culprits& culprits) {
    const bool slower = blame_.symptom() == pb::Blame::SLOWER;
    const std::string symptom =
        fmt::format("{} {}", blame_.bad(),
                    slower ? fmt::format("is {} slower than {}",
                                         FormatShare(blame_.slowdown().value() - 1), blame_.good())
                           : "fails where " + blame_.good() + " passes");
    const std::string files = ListOf(ToStrings(blame_.files()));
    switch (culprits.cause) {
      case pb::Blame::FILES:
        blame_.set_summary(fmt::format("{}, because of {} of its {}: {}.", symptom,
                                       blame_.files_size(), CountOf(blame_.file_count(), "file"),
                                       files));
        if (blame_.files_size() > 1) {
          blame_.add_notes(culprits.groups == 1 ? "It takes these files together."
                           : culprits.groups == std::size_t(blame_.files_size())
                               ? "Each of these files is enough alone."
                               : fmt::format("They form {} sets, of which each is enough alone.",
                                             culprits.groups));
        }
        break;
      case pb::Blame::LINK:
        blame_.set_summary(symptom +
                           ", because of its link: the link flags, or the run-time libraries that "
                           "they and the compiler bring.");
        break;
      case pb::Blame::SPREAD:
        blame_.set_summary(fmt::format("{}, and the cause is spread over its {}{}.", symptom,
                                       CountOf(blame_.file_count(), "file"),
                                       files.empty() ? "" : ", among them " + files));
        break;
      default:
        blame_.set_summary(
            symptom +
            ", but not because of how any file is compiled or linked. Look at the variants' `vars` "
            "and `env`, and at what the project's configuration makes of the compiler.");
    }
    if (!culprits.mixture.link) {
      blame_.add_notes(fmt::format(
          "The link of {} could not be tried apart, since it fails with the files of {}.",
          blame_.bad(), blame_.good()));
    }
  }

  CampaignState& state_;
  double margin_;
  std::size_t bad_;
  std::size_t trial_pairs_ = 0;
  pb::Blame blame_;
};

}  // namespace

bool PlanBlame(CampaignState& state) {
  try {
    state.blame = Inquest(state).Hold();
    return true;
  } catch (const CannotGoOn&) {
    return false;
  }
}

}  // namespace qaas
