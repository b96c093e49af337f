#include <fmt/format.h>

#include <map>

#include "aggregator/compare/wording.h"
#include "aggregator/history/changes.h"
#include "controller/plan/phases.h"

namespace qaas {

bool PlanSeries(CampaignState& state) {
  if (!state.campaign.has_regression()) return true;
  const pb::RegressionSettings& settings = state.campaign.regression();
  const auto& all = settings.references().references();
  if (all.empty() && settings.start() == pb::RegressionSettings::NONE) {
    state.End(pb::Ending::NOT_MEASURED,
              fmt::format("{} has no reference to be judged against{}. To start its series, run it "
                          "with --record. If it had some, they have been lost",
                          state.campaign.name(),
                          settings.folder().empty() ? "" : " in " + settings.folder()));
    return false;
  }
  std::map<std::string, const pb::Reference*> references;
  bool elsewhere = false;
  for (const pb::Reference& reference : all) {
    if (reference.workload() != state.campaign.workload()) continue;
    if (reference.node_class() == state.roster->machine().node_class()) {
      references[reference.variant()] = &reference;
    } else {
      elsewhere = true;
    }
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
  Strings dropped;
  for (const auto& [name, reference] : references) dropped.push_back(name);
  if (!dropped.empty()) {
    state.night.notes.push_back(
        fmt::format("Not judged, since the campaign no longer has them: {}.", ListOf(dropped)));
  }
  return true;
}

}  // namespace qaas
