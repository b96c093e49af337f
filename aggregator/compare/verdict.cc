#include "aggregator/compare/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "aggregator/compare/speedups.h"
#include "aggregator/compare/wording.h"

namespace qaas {
namespace {

struct Finding {
  pb::Verdict::Kind kind = pb::Verdict::INCONCLUSIVE;
  // Without its full stop.
  std::string sentence;
};

Finding WithoutChallenger(const CampaignRecord& record) {
  const std::string& baseline = record.variants[record.baseline].name();
  const std::size_t others = std::ranges::count(record.variants, false, &VariantRecord::hidden) - 1;
  if (others == 0) {
    return {.sentence = fmt::format(
                "Nothing was compared: {} builds and runs, but it is the only variant", baseline)};
  }
  if (std::ranges::any_of(record.variants, &VariantRecord::cut_by_budget)) {
    return {.sentence = fmt::format("Only {} was measured, since measure.budget has no room to "
                                    "build and run another variant; give a larger one",
                                    baseline)};
  }
  const auto twins = std::size_t(
      std::ranges::count(record.variants, std::optional(record.baseline), &VariantRecord::same_as));
  if (twins == others) {
    return {pb::Verdict::TIE,
            fmt::format("Keep {}: every other variant compiles to the same code", baseline)};
  }
  if (twins > 0) {
    return {pb::Verdict::TIE,
            fmt::format("Keep {}: the same code came from {}, and the other {} rejected or skipped",
                        baseline, CountOf(twins, "variant"),
                        others - twins == 1 ? "was" : fmt::format("{} were", others - twins))};
  }
  return {.sentence = fmt::format(
              "Only {} is left: {} rejected or skipped, so there is no speed to compare", baseline,
              others == 1 ? "the other variant was"
                          : fmt::format("all {} other variants were", others))};
}

std::string Remedy(const CampaignRecord& record, const Speedup& speedup) {
  if (speedup.coarse_step) return "the metric is printed too coarsely, and more digits";
  if (record.confirmation_cut_by_budget) return "a larger measure.budget";
  return "longer runs, a quieter machine or a wider measure.margin";
}

Finding FromConfirmation(const pb::Campaign& campaign, const CampaignRecord& record,
                         const Speedup& speedup) {
  const std::string& baseline = record.variants[record.baseline].name();
  const VariantRecord& challenger = record.variants[*record.challenger];
  const pb::Estimate& estimate = speedup.estimate;
  const double margin = campaign.measure().margin();
  const std::string measured = FormatRatio(estimate.value()) + " as fast";
  const std::string by =
      campaign.metrics().empty() ? "" : "by " + campaign.metrics(0).name() + "; ";
  const std::string interval = fmt::format(
      "({}95% interval {} to {})", by, FormatRatio(estimate.low()), FormatRatio(estimate.high()));

  if (estimate.low() > 1 && estimate.value() > 1 + margin) {
    Strings terms;
    if (challenger.relaxed_math()) terms.emplace_back("relaxes floating point");
    if (!campaign.checks().empty()) terms.emplace_back("passed every check");
    return {pb::Verdict::FASTER,
            fmt::format("{} is {} as {} {}{}{}", challenger.name(), measured, baseline, interval,
                        terms.empty() ? "" : ", and it ", ListOf(terms))};
  }
  if (estimate.high() < 1) {
    return {pb::Verdict::TIE, fmt::format("Keep {}: its strongest rival, {}, is only {} {}",
                                          baseline, challenger.name(), measured, interval)};
  }
  if (estimate.high() <= 1 + margin && !speedup.coarse_step) {
    return {pb::Verdict::TIE,
            fmt::format("Keep {}: its strongest rival, {}, is {} {}, which rules out a gain above "
                        "the {} margin",
                        baseline, challenger.name(), measured, interval, FormatShare(margin))};
  }
  // Rounded up, since this is a bound.
  const double ruled_out = std::ceil((estimate.high() - 1) * 1000) / 10;
  return {.sentence = fmt::format(
              "No variant is shown to beat {}: the likeliest, {}, is {} {}, which only rules out a "
              "gain above {:g}%; {} would settle the rest",
              baseline, challenger.name(), measured, interval, ruled_out, Remedy(record, speedup))};
}

}  // namespace

pb::Verdict ReachVerdict(const pb::Campaign& campaign, const CampaignRecord& record) {
  const VariantRecord& baseline = record.variants[record.baseline];
  pb::Verdict verdict;
  verdict.set_best(baseline.name());

  Finding finding;
  if (record.challenger) {
    const VariantRecord& challenger = record.variants[*record.challenger];
    const auto speedup = ConfirmedSpeedup(challenger, baseline, campaign.measure().margin());
    verdict.set_challenger(challenger.name());
    if (speedup) {
      *verdict.mutable_speedup() = speedup->estimate;
      verdict.set_pairs(speedup->pairs);
    }
    if (verdict.speedup().has_low()) {
      finding = FromConfirmation(campaign, record, *speedup);
    } else {
      finding.sentence = fmt::format(
          "No variant is shown to beat {}: the budget ran out before the likeliest, {}, could be "
          "confirmed; a larger measure.budget would settle it",
          baseline.name(), challenger.name());
    }
    if (finding.kind == pb::Verdict::FASTER) {
      verdict.set_best(challenger.name());
      if (challenger.relaxed_math() && record.best_strict) {
        verdict.set_best_strict(record.variants[*record.best_strict].name());
      }
    }
  } else {
    finding = WithoutChallenger(record);
  }

  if (baseline.build->unoptimised()) {
    finding.sentence +=
        fmt::format("; {} was built without optimisation{}", baseline.name(),
                    finding.kind == pb::Verdict::FASTER ? ", which inflates the gain" : "");
  }
  if (campaign.checks().empty()) finding.sentence += "; output was not compared";
  verdict.set_kind(finding.kind);
  verdict.set_summary(finding.sentence + ".");
  return verdict;
}

}  // namespace qaas
