#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "aggregator/compare/wording.h"
#include "aggregator/history/changes.h"
#include "controller/plan/phases.h"

namespace qaas {
namespace {

bool HasWorkload(const pb::Campaign& campaign, const std::string& name) {
  if (campaign.workloads().empty()) return name.empty();
  return std::ranges::count(campaign.workloads(), name, &pb::Workload::name) > 0;
}

}  // namespace

bool PlanSeries(CampaignState& state) {
  if (!state.campaign.has_regression()) return true;
  const pb::RegressionSettings& settings = state.campaign.regression();
  const auto& all = settings.references().references();
  std::map<std::string, const pb::Reference*> references;
  bool elsewhere = false;
  std::set<std::string> former_workloads;
  bool any = false;
  for (const pb::Reference& reference : all) {
    if (HasWorkload(state.whole, reference.workload())) {
      any = true;
    } else {
      former_workloads.insert(reference.workload().empty() ? "the run without workloads"
                                                           : reference.workload());
    }
    if (reference.workload() != state.campaign.workload()) continue;
    if (reference.node_class() == state.roster->machine().node_class()) {
      references[reference.variant()] = &reference;
    } else {
      elsewhere = true;
    }
  }
  const auto is_variant = [&](const auto& named) {
    return state.roster->Find(named.first).has_value();
  };
  const bool renamed = !references.empty() && std::ranges::none_of(references, is_variant);
  if ((!any || renamed) && settings.start() == pb::RegressionSettings::NONE) {
    state.End(pb::Ending::NOT_MEASURED,
              fmt::format("{} has no reference to be judged against{}. To start its series, run it "
                          "with --record. {}",
                          state.campaign.name(),
                          settings.folder().empty() ? "" : " in " + settings.folder(),
                          all.empty() ? "If it had some, they have been lost"
                                      : "Those that it has are for other variants or workloads"));
    return false;
  }
  if (references.empty() && elsewhere) {
    state.night.notes.emplace_back(
        "Nothing was judged: the references are for other kinds of node, and each kind has its own "
        "series.");
  }
  // Later phases add variants that differ from night to night, and so have no series.
  for (std::size_t index = 0; index < state.roster->size(); ++index) {
    Entry& entry = state.entry(index);
    SeriesRecord& series = state.night.series.emplace_back(SeriesRecord{index});
    if (entry.preset_compiler != nullptr)
      series.preset_compiler = entry.preset_compiler->surveyed->name();
    if (const auto found = references.extract(entry.name())) {
      series.reference = found.mapped();
      entry.known_seconds = series.reference->seconds();
      entry.known_compilers = CompilersOf(series.reference->origin());
    }
  }
  Strings dropped = ToStrings(former_workloads);
  for (const auto& [name, reference] : references) dropped.push_back(name);
  if (!dropped.empty()) {
    state.night.notes.push_back(
        fmt::format("Not judged, since the campaign no longer has them: {}.", ListOf(dropped)));
  }
  return true;
}

}  // namespace qaas
