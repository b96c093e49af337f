#include "aggregator/export/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/shell.h"

namespace qaas {
namespace {

using Variant = pb::VariantReport;

std::string RatioText(double ratio) {
  return ratio < 0.01 ? fmt::format("{:.2g}", ratio) : fmt::format("{:.3f}", ratio);
}

std::string MedianText(const pb::CampaignSummary& campaign, const Variant& variant) {
  if (!campaign.metrics().empty()) return variant.has_metric() ? NumberText(variant.metric()) : "";
  return variant.has_seconds() ? TimeText(variant.seconds()) : "";
}

RankedRow RowOf(const pb::CampaignSummary& campaign, const Variant& variant, std::size_t rank) {
  RankedRow row{
      .variant = &variant, .rank = std::to_string(rank), .median = MedianText(campaign, variant)};
  if (variant.name() == campaign.baseline()) {
    row.evidence = "baseline";
  } else if (variant.has_speedup()) {
    row.from_race = variant.evidence() != Variant::CONFIRMATION;
    row.speedup = (row.from_race ? "~" : "") + SpeedupText(variant.speedup().value());
    row.interval = IntervalText(variant.speedup());
    row.evidence = row.from_race ? "race" : "confirmed";
  }
  return row;
}

void AddTo(std::vector<UnrankedGroup>& groups, const Variant& variant, const std::string& cause) {
  const auto group = std::ranges::find_if(groups, [&](const UnrankedGroup& known) {
    return known.status == variant.status() && known.cause == cause;
  });
  if (group == groups.end()) {
    groups.push_back({variant.status(), cause, {variant.name()}});
  } else {
    group->names.push_back(variant.name());
  }
}

}  // namespace

std::string NumberText(double value) {
  const double size = std::abs(value);
  if (size >= 999.95 && size < 1e7) return fmt::format("{:.0f}", value);
  return fmt::format("{:#.4g}", value);
}

std::string TimeText(double seconds) {
  return seconds < 0.99995 ? NumberText(seconds * 1000) + " ms" : NumberText(seconds) + " s";
}

std::string SpeedupText(double speedup) { return RatioText(speedup) + "×"; }

std::string IntervalText(const pb::Estimate& estimate) {
  if (!estimate.has_low() || !estimate.has_high()) return "";
  return RatioText(estimate.low()) + "–" + RatioText(estimate.high());
}

std::string StatusText(Variant::Status status) {
  switch (status) {
    case Variant::OK:
      return "ok";
    case Variant::SAME_CODE:
      return "same code";
    case Variant::WRONG_OUTPUT:
      return "wrong output";
    case Variant::BUILD_FAILED:
      return "build failed";
    case Variant::RUN_FAILED:
      return "run failed";
    case Variant::TIMED_OUT:
      return "timed out";
    case Variant::SKIPPED:
      return "skipped";
    default:
      return "not measured";
  }
}

std::string ProblemText(const pb::Report& report) {
  return Trim(report.problem()).empty() ? "The campaign has not finished."
                                        : std::string(Trim(report.problem()));
}

std::string MetricHeading(const pb::CampaignSummary& campaign) {
  if (campaign.metrics().empty()) return "Time";
  const auto& metric = campaign.metrics(0);
  return metric.unit().empty() ? metric.name() : metric.name() + " (" + metric.unit() + ")";
}

std::string MedianCaption(const pb::CampaignSummary& campaign) {
  const bool higher = !campaign.metrics().empty() && campaign.metrics(0).higher_is_better();
  return fmt::format("{} is the median; {} is better.", MetricHeading(campaign),
                     higher ? "higher" : "lower");
}

std::string BuildText(const Variant& variant) {
  const std::string compiler(Trim(variant.compiler() + " " + variant.compiler_version()));
  return fmt::format("{} with {}", compiler.empty() ? "the project's compiler" : compiler,
                     variant.flags().empty() ? "the project's own flags" : variant.flags());
}

std::string ReproduceCommand(const pb::Report& report) {
  const std::string& build = report.best_build().build_command();
  if (build.empty()) return "";
  return ShellJoin({"qaas", "with", "best/variant.yaml", "--", "sh", "-c", build});
}

Ranking RankedRows(const pb::Report& report, std::size_t most) {
  const pb::Verdict& verdict = report.verdict();
  const Strings always = {report.campaign().baseline(), verdict.best(), verdict.challenger(),
                          verdict.best_strict()};
  Ranking ranking;
  std::size_t rank = 0;
  for (const Variant& variant : report.variants()) {
    if (variant.status() != Variant::OK) continue;
    if (++rank > most && !Contains(always, variant.name())) {
      ++ranking.left_out;
      continue;
    }
    ranking.rows.push_back(RowOf(report.campaign(), variant, rank));
    ranking.has_race_figures |= ranking.rows.back().from_race;
  }
  return ranking;
}

std::vector<UnrankedGroup> SameCodeGroups(const pb::Report& report) {
  std::vector<UnrankedGroup> groups;
  for (const Variant& variant : report.variants()) {
    if (variant.status() == Variant::SAME_CODE) AddTo(groups, variant, variant.same_as());
  }
  return groups;
}

std::vector<UnrankedGroup> RejectedGroups(const pb::Report& report) {
  std::vector<UnrankedGroup> groups;
  for (const Variant& variant : report.variants()) {
    if (variant.status() != Variant::OK && variant.status() != Variant::SAME_CODE) {
      AddTo(groups, variant, variant.reason());
    }
  }
  return groups;
}

std::string FirstNames(const Strings& names, std::string (*show)(std::string_view)) {
  constexpr std::size_t kMostNames = 6;
  Strings shown;
  shown.reserve(names.size());
  for (const std::string& name : names) shown.push_back(show(name));
  return FirstFew(shown, kMostNames);
}

}  // namespace qaas
