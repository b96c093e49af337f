#include "aggregator/history/night.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aggregator/compare/wording.h"
#include "aggregator/history/causes.h"
#include "aggregator/history/changes.h"
#include "aggregator/history/night_wording.h"
#include "aggregator/history/tonights_build.h"
#include "aggregator/stats/averages.h"
#include "proto/outcome.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

using Kind = pb::Regression;

Kind::Kind KindOf(pb::VariantReport::Status status) {
  switch (status) {
    case pb::VariantReport::WRONG_OUTPUT:
      return Kind::WRONG_OUTPUT;
    case pb::VariantReport::BUILD_FAILED:
      return Kind::BUILD_FAILED;
    case pb::VariantReport::RUN_FAILED:
      return Kind::RUN_FAILED;
    case pb::VariantReport::TIMED_OUT:
      return Kind::TIMED_OUT;
    default:
      return Kind::SKIPPED;
  }
}

// Of one that has run.
double MedianSeconds(const VariantRecord& variant) {
  std::vector<double> seconds;
  for (const RunRecord& run : ReportedRuns(variant)) seconds.push_back(run.result->seconds());
  return Median(seconds);
}

std::string Sentence(const std::string& text) { return text.ends_with('.') ? text : text + "."; }

// One series' night.
class SeriesJudge {
 public:
  SeriesJudge(const pb::Campaign& campaign, const CampaignRecord& record, const NightRecord& night,
              const SeriesRecord& series, const pb::Report& report, const VariantRows& rows)
      : campaign_(campaign),
        record_(record),
        night_(night),
        series_(series),
        report_(report),
        own_(&record.variants[series.variant]),
        runner_(&record.variants[own_->same_as.value_or(series.variant)]),
        row_(rows.at(own_->name())) {
    entry_.set_variant(own_->name());
    if (series.reference != nullptr) *entry_.mutable_reference() = series.reference->origin();
    *entry_.mutable_tonight() = OriginOf(campaign, *own_, *row_);
    if (series.reference == nullptr) {
      Start(Kind::STARTED, "starts its series");
    } else {
      Judge();
      WatchMachine();
    }
  }

  pb::Night::Entry EntryWith(const Redactor& redactor) const {
    pb::Night::Entry entry = entry_;
    if (!MayBeAccepted()) return entry;
    pb::Reference& build = *entry.mutable_build() = KeptBuildOf(*own_, redactor);
    build.set_workload(campaign_.workload());
    build.set_node_class(record_.machine->node_class());
    *build.mutable_origin() = entry.tonight();
    build.set_preset_compiler(series_.preset_compiler);
    build.set_level(entry.has_level() ? entry.level().value() : series_.reference->level());
    build.set_seconds(MedianSeconds(*runner_));
    build.set_conditions(report_.night().conditions());
    const Kind::Kind outcome = entry.outcome();
    entry.set_becomes_reference(outcome == Kind::STARTED || outcome == Kind::RESTARTED ||
                                outcome == Kind::FASTER);
    return entry;
  }

  pb::Regression Regression() const {
    pb::Regression regression;
    regression.set_variant(own_->name());
    regression.set_kind(entry_.outcome());
    regression.set_summary(entry_.summary());
    if (entry_.has_slowdown()) *regression.mutable_slowdown() = entry_.slowdown();
    regression.set_log_tail(row_->log_tail());
    for (std::string& change : Changes()) regression.add_changes(std::move(change));
    if (regression.kind() == Kind::SLOWER) AddCauses(regression);
    return regression;
  }

 private:
  template <typename... Arguments>
  void Say(Kind::Kind outcome, fmt::format_string<Arguments...> form, Arguments&&... arguments) {
    entry_.set_outcome(outcome);
    entry_.set_summary(
        Sentence(own_->name() + " " + fmt::format(form, std::forward<Arguments>(arguments)...)));
  }

  bool MayBeAccepted() const {
    return report_.has_verdict() && report_.problem().empty() && !runner_->failed() &&
           !runner_->runs.empty();
  }
  bool HasSameCode() const { return series_.HasCodeOf(*own_); }

  void Start(Kind::Kind outcome, const std::string& words) {
    if (MayBeAccepted()) {
      Say(outcome, "{}", words);
      entry_.mutable_level()->set_value(1);
    } else if (runner_->failed()) {
      Say(Kind::NOT_JUDGED, "has no series yet, and {}", FailureText(KindOf(runner_->status)));
    } else {
      Say(Kind::NOT_JUDGED, "has no reference that runs, and this night gives it none");
    }
  }

  void Judge() {
    const bool excused = runner_ == &record_.variants[record_.baseline] && runner_->failed() &&
                         (night_.baseline_excused || HasSameCode());
    const VariantRecord* old = series_.stand_in ? &record_.variants[*series_.stand_in] : nullptr;
    if (excused) {
      Say(Kind::NOT_JUDGED, "fails, and so does its reference");
    } else if (runner_->failed()) {
      const Kind::Kind kind = KindOf(runner_->status);
      Say(kind, "{}: {}", FailureText(kind), row_->reason());
    } else if (HasSameCode()) {
      Say(Kind::SAME_CODE, "has the same code as its reference");
      entry_.mutable_level()->set_value(series_.reference->level());
    } else if (old != nullptr && old->failed() && old->runs.size() < 2) {
      // One that fails later does still run, and must not let a slower build in.
      Start(Kind::RESTARTED, fmt::format("starts anew, since its reference now {}: {}",
                                         FailureText(KindOf(old->status)), old->reason));
    } else if (series_.duel) {
      TellDuel(night_.duels[*series_.duel]);
    } else if (runner_->cut_by_budget) {
      Say(Kind::UNRESOLVED, "was not judged: {}", runner_->reason);
    } else {
      Say(Kind::NOT_JUDGED, "was not reached");
    }
  }

  void TellDuel(const Duel& duel) {
    const std::optional<Slowdown>& evidence = duel.evidence();
    const VariantRecord& old = record_.variants[duel.reference];
    const std::string obstacle =
        old.failed() ? "its reference failed midway: " + old.reason : "measure.budget left no time";
    if (!evidence) {
      Say(duel.outcome, "was not judged, as {}", obstacle);
      return;
    }
    *entry_.mutable_slowdown() = evidence->estimate;
    entry_.set_pairs(evidence->pairs);
    *entry_.mutable_level() = Scaled(evidence->estimate, series_.reference->level());
    const std::string figure = SlowdownText(evidence->estimate);
    if (duel.outcome == Kind::PASSED) {
      Say(duel.outcome, "passes: it measured {}", figure);
    } else if (duel.outcome == Kind::UNRESOLVED) {
      const bool cut = evidence->pairs < std::max(duel.trial_pairs, kScreenPairs);
      Say(duel.outcome, "may be slower, and is tried again next night: it measured {} in {}{}",
          figure, CountOf(evidence->pairs, "pair"), cut ? ", and " + obstacle : "");
    } else {
      Say(duel.outcome, "is {}", figure);
    }
  }

  void WatchMachine() {
    constexpr double kLeastChange = 0.15;
    constexpr std::size_t kFewestRuns = 3;
    const VariantRecord* old = HasSameCode()      ? runner_
                               : series_.stand_in ? &record_.variants[*series_.stand_in]
                                                  : nullptr;
    if (old == nullptr || old->failed() || old->runs.size() < kFewestRuns) return;
    const double seconds = MedianSeconds(*old);
    const double change = seconds / series_.reference->seconds();
    if (series_.reference->conditions() == report_.night().conditions()) {
      std::vector<double> deviations;
      deviations.reserve(old->runs.size());
      for (const RunRecord& run : old->runs)
        deviations.push_back(std::abs(std::log(run.result->seconds() / seconds)));
      const double noise = std::max(record_.noise.value_or(0), 1.5 * Median(deviations));
      if (std::abs(std::log(change)) <= std::max(kLeastChange, 3 * noise)) return;
      entry_.set_machine_change(change);
    }
    entry_.set_reference_seconds(seconds);
  }

  Strings Changes() const {
    const pb::Reference& reference = *series_.reference;
    Strings changes = ChangesBetween(reference.origin(), entry_.tonight());
    Environment env(own_->variant->env().begin(), own_->variant->env().end());
    for (const std::string& name : reference.withheld_env()) env.erase(name);
    if (own_->built() && env != Environment(reference.env().begin(), reference.env().end()))
      changes.emplace_back("The variant's `env` has changed.");
    if (HasSameCode()) {
      changes.emplace_back("Its code is the reference's, so look at the run and the machine.");
    } else if (changes.empty() && !entry_.tonight().compilers().empty()) {
      changes.emplace_back(
          "The compiler's version, the source and the flags are as they were. Look at the "
          "compiler's own files, and at the system's headers and libraries.");
    }
    changes.push_back(fmt::format("The reference is from {}.", reference.origin().campaign_id()));
    return changes;
  }

  void AddCauses(pb::Regression& regression) const {
    const Duel& duel = night_.duels[*series_.duel];
    if (!night_.profiles.contains(duel.reference) || !night_.profiles.contains(duel.build)) {
      regression.add_causes("measure.budget left no time for the profiles that name functions.");
      return;
    }
    const double before = MedianSeconds(record_.variants[duel.reference]);
    const double after =
        campaign_.metrics().empty() ? before * entry_.slowdown().value() : MedianSeconds(*runner_);
    FindCauses({night_.profiles.at(duel.reference), before},
               {night_.profiles.at(duel.build), after}, regression);
  }

  const pb::Campaign& campaign_;
  const CampaignRecord& record_;
  const NightRecord& night_;
  const SeriesRecord& series_;
  const pb::Report& report_;
  // Tonight's variant, and the one with its code that ran.
  const VariantRecord* own_;
  const VariantRecord* runner_;
  const pb::VariantReport* row_;
  pb::Night::Entry entry_;
};

Strings UnscreenedForBudget(const CampaignRecord& record, const NightRecord& night) {
  Strings names;
  for (const SeriesRecord& series : night.series) {
    const VariantRecord& own = record.variants[series.variant];
    if (series.reference == nullptr || series.HasCodeOf(own)) continue;
    bool unscreened = own.cut_by_budget;
    if (series.duel) {
      const Duel& duel = night.duels[*series.duel];
      unscreened = !record.variants[duel.reference].failed() &&
                   !record.variants[duel.build].failed() &&
                   std::max(duel.screen.value_or(Slowdown()).pairs,
                            duel.trial.value_or(Slowdown()).pairs) < kScreenPairs;
    }
    if (unscreened) names.push_back(own.name());
  }
  return names;
}

}  // namespace

void AddNight(const pb::Campaign& campaign, const CampaignRecord& record, const NightRecord& night,
              const Redactor& redactor, pb::Report& report) {
  pb::Night& told = *report.mutable_night();
  told.set_threshold(campaign.regression().threshold());
  told.set_conditions(ConditionsOf(campaign));
  told.set_restart(campaign.regression().start() == pb::RegressionSettings::RESTART);
  told.mutable_notes()->Assign(night.notes.begin(), night.notes.end());
  // Else a budget that is too small would keep a CI green for ever.
  if (const Strings names = UnscreenedForBudget(record, night);
      !names.empty() && report.problem().empty())
    report.set_problem("measure.budget left no time to judge " + ListOf(names));
  const VariantRows rows = RowsByName(report);
  std::vector<pb::Regression> regressions;
  for (const SeriesRecord& series : night.series) {
    const SeriesJudge judge(campaign, record, night, series, report, rows);
    const pb::Night::Entry& entry = *told.add_series() = judge.EntryWith(redactor);
    if (entry.outcome() >= Kind::SLOWER) regressions.push_back(judge.Regression());
  }
  std::ranges::stable_sort(regressions, {}, RegressionRank);
  report.mutable_regressions()->Assign(regressions.begin(), regressions.end());
  WordNight(report);
}

}  // namespace qaas
