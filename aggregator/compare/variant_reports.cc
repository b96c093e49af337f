#include "aggregator/compare/variant_reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "aggregator/compare/speedups.h"
#include "aggregator/compare/wording.h"
#include "aggregator/stats/averages.h"
#include "common/by_language.h"

namespace qaas {
namespace {

// A preset spells its flags for each language, and most programs have one.
pb::Variant ForItsLanguages(const VariantRecord& record) {
  pb::Variant variant = *record.variant;
  pb::Flags& flags = *variant.mutable_flags();
  if (record.build == nullptr || !flags.all().empty()) return variant;
  std::set<Strings> used;
  for (const std::string& language : record.build->facts().languages())
    used.insert(ToStrings(FlagsOnlyFor(flags, LanguageByKey(language).value())));
  if (used.size() != 1) return variant;
  flags.clear_c();
  flags.clear_cxx();
  flags.clear_fortran();
  flags.mutable_all()->Assign(used.begin()->begin(), used.begin()->end());
  return variant;
}

void AddCompiler(const VariantRecord& variant, pb::VariantReport& row) {
  row.set_compiler(variant.variant->compiler());
  const pb::BuildResult& build =
      variant.build != nullptr ? *variant.build : pb::BuildResult::default_instance();
  if (variant.toolchain != nullptr) {
    const pb::Toolchain& tools = *variant.toolchain;
    const Language linked = LanguageByKey(build.facts().link_language()).value_or(Language::kC);
    row.set_compiler_version(ToolOf(tools, linked).version());
    for (const Language language : kLanguages) {
      if (row.compiler_version().empty())
        row.set_compiler_version(ToolOf(tools, language).version());
    }
  } else if (row.compiler().empty() && !build.flag_groups().empty()) {
    // The link comes last, and no file's own compiler applies to it.
    const Strings words = Split(build.flag_groups().rbegin()->compiler(), ' ');
    if (!words.empty()) row.set_compiler(words.front());
    if (words.size() > 1) row.set_compiler_version(words.back());
  }
}

void AddBuild(const pb::BuildResult& build, pb::VariantReport& row) {
  if (build.has_build_seconds()) row.set_build_seconds(build.build_seconds());
  if (build.has_build_cpu_seconds()) row.set_build_cpu_seconds(build.build_cpu_seconds());
  if (build.code_bytes() > 0) row.set_code_bytes(build.code_bytes());
  row.set_relaxed_math(build.relaxed_math());
  row.set_cached_compiles(build.cached_compiles());
  *row.mutable_effective_flags() = build.flag_groups();
  *row.mutable_notes() = build.notes();
}

void NoteTraining(const pb::Campaign& campaign, const pb::TrainResult& training,
                  pb::VariantReport& row) {
  if (campaign.times_its_training()) {
    row.add_notes(
        "Its PGO was trained on the very input that was timed, so on others it may gain less. "
        "`run.train` gives the training a command of its own.");
  }
  if (training.of_one_node())
    row.add_notes(
        "Its PGO has the counts of the first node's ranks alone, as the nodes share no scratch "
        "folder.");
}

void AddRuns(const pb::Campaign& campaign, const VariantRecord& variant, pb::VariantReport& row) {
  for (const RunRecord& run : ReportedRuns(variant)) {
    const pb::RunResult& result = *run.result;
    pb::RunReport& report = *row.add_runs();
    report.set_seconds(result.seconds());
    report.set_metric(campaign.metrics().empty() ? result.seconds() : result.metrics(0).value());
    if (result.has_max_rss_bytes()) report.set_max_rss_bytes(result.max_rss_bytes());
    if (result.has_cpu_seconds()) report.set_cpu_seconds(result.cpu_seconds());
    report.set_node(*run.node);
    report.set_phase(run.phase);
    report.set_round(run.round);
    report.set_warm_up(run.warm_up);
    report.set_cpus(result.cpus());
    if (run.result == variant.runs.back().result) *report.mutable_rank_runs() = result.rank_runs();
    for (int i = 0; i < campaign.metrics_size(); ++i) {
      (*report.mutable_metrics())[campaign.metrics(i).name()] = result.metrics().at(i).value();
    }
  }
  for (const RunRecord& run : variant.runs) {
    for (const std::string& finding : run.result->findings()) {
      if (!Contains(row.notes(), finding)) row.add_notes(finding);
    }
  }
}

// Variants leave the race at different times, and so have different shares of each node. The
// baseline, which is in every round, shows how each node compares with them all.
class MedianOverNodes {
 public:
  // Without a metric, of the time.
  MedianOverNodes(const VariantRecord& baseline, std::optional<int> metric) : metric_(metric) {
    std::vector<double> all;
    std::map<std::string, std::vector<double>> by_node;
    for (const RunRecord& run : ReportedRuns(baseline)) {
      all.push_back(FigureOf(run));
      by_node[*run.node].push_back(all.back());
    }
    if (by_node.size() < 2) return;
    const double overall = Median(all);
    for (const auto& [node, own] : by_node) {
      // A further metric may be 0, or of either sign.
      const double factor = overall / Median(own);
      if (std::isfinite(factor) && factor > 0) factors_[node] = factor;
    }
  }

  double Of(const VariantRecord& variant) const {
    std::vector<double> values;
    for (const RunRecord& run : ReportedRuns(variant)) {
      const auto factor = factors_.find(*run.node);
      values.push_back(FigureOf(run) * (factor == factors_.end() ? 1 : factor->second));
    }
    return Median(values);
  }

 private:
  double FigureOf(const RunRecord& run) const {
    return metric_ ? run.result->metrics().at(*metric_).value() : run.result->seconds();
  }

  std::optional<int> metric_;
  std::map<std::string, double> factors_;
};

struct Medians {
  MedianOverNodes seconds;
  std::vector<MedianOverNodes> metrics;
};

void AddMedians(const pb::Campaign& campaign, const VariantRecord& variant, const Medians& medians,
                pb::VariantReport& row) {
  row.set_seconds(medians.seconds.Of(variant));
  for (int i = 0; i < campaign.metrics_size(); ++i)
    (*row.mutable_metrics())[campaign.metrics(i).name()] = medians.metrics[i].Of(variant);
  row.set_metric(campaign.metrics().empty() ? row.seconds()
                                            : row.metrics().at(campaign.metrics(0).name()));
}

void AddSpeedup(const CampaignRecord& record, std::size_t index, double margin,
                pb::VariantReport& row) {
  const VariantRecord& baseline = record.variants[record.baseline];
  if (!baseline.ok()) return;
  if (index == record.baseline) {
    row.mutable_speedup()->set_value(1);
    return;
  }
  std::optional<Speedup> speedup;
  // A confirmation that was stopped half way may have been stopped at a lucky moment.
  if (record.complete) speedup = ConfirmedSpeedup(record.variants[index], baseline, margin);
  if (!speedup) speedup = RaceSpeedup(record.variants[index], baseline, margin);
  if (!speedup) return;
  *row.mutable_speedup() = speedup->estimate;
  row.set_evidence(speedup->evidence);
  row.set_pairs(speedup->pairs);
}

// A twin shares the fate of the variant that ran in its stead.
void AddStatus(const CampaignRecord& record, const VariantRecord& variant, pb::VariantReport& row) {
  const VariantRecord& judged = variant.same_as ? record.variants[*variant.same_as] : variant;
  row.set_status(judged.status);
  row.set_reason(judged.reason);
  row.set_log_tail(judged.log_tail);
  if (judged.status == pb::VariantReport::STATUS_UNSPECIFIED) {
    row.set_status(pb::VariantReport::SKIPPED);
    row.set_reason(judged.build != nullptr ? "no run of it has finished" : "it has not been built");
  }
  if (!variant.same_as) return;
  row.set_same_as(judged.name());
  if (judged.ok()) {
    row.set_status(pb::VariantReport::SAME_CODE);
  } else {
    row.set_reason(fmt::format("same code as {}: {}", judged.name(), row.reason()));
  }
}

pb::VariantReport ReportVariant(const pb::Campaign& campaign, const CampaignRecord& record,
                                const Medians& medians, std::size_t index) {
  const VariantRecord& variant = record.variants[index];
  pb::VariantReport row;
  row.set_name(variant.name());
  row.set_flags(DescribeFlags(ForItsLanguages(variant)));
  row.set_option_number(variant.option_number);
  AddCompiler(variant, row);
  AddStatus(record, variant, row);
  if (variant.build != nullptr) AddBuild(*variant.build, row);
  if (variant.training != nullptr) NoteTraining(campaign, *variant.training, row);
  // One that ran before it became another's twin has handed its runs over.
  if (variant.same_as) return row;
  AddRuns(campaign, variant, row);
  if (variant.ok()) {
    AddMedians(campaign, variant, medians, row);
    AddSpeedup(record, index, campaign.measure().margin(), row);
  }
  return row;
}

}  // namespace

std::vector<pb::VariantReport> RankedVariants(const pb::Campaign& campaign,
                                              const CampaignRecord& record,
                                              const std::string& best) {
  if (record.variants.empty()) return {};
  const VariantRecord& baseline = record.variants[record.baseline];
  Medians medians{.seconds = {baseline, std::nullopt}};
  for (int i = 0; i < campaign.metrics_size(); ++i) medians.metrics.emplace_back(baseline, i);
  std::vector<pb::VariantReport> rows;
  rows.reserve(record.variants.size());
  for (std::size_t index = 0; index < record.variants.size(); ++index) {
    if (!record.variants[index].hidden)
      rows.push_back(ReportVariant(campaign, record, medians, index));
  }
  const auto place = [&](const pb::VariantReport& row) {
    return std::tuple(row.name() != best, row.status(), -row.speedup().value());
  };
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const auto& a, const auto& b) { return place(a) < place(b); });
  return rows;
}

}  // namespace qaas
