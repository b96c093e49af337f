#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "aggregator/compare/wording.h"
#include "controller/plan/phases.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

using Settings = pb::RegressionSettings;

// A preset makes no variants for a compiler that is broken. Empty where the campaign itself has
// dropped the variant.
std::string WhyGone(CampaignState& state, const pb::Reference& reference) {
  const std::string& name = reference.preset_compiler();
  if (name.empty() || state.campaign.presets().empty()) return "";
  for (const PresetCompiler& compiler : state.roster->preset_compilers()) {
    const pb::SurveyResult::Compiler& surveyed = *compiler.surveyed;
    if (surveyed.name() != name) continue;
    if (surveyed.candidates().empty()) return surveyed.problem();
    return LeadingTool(surveyed.candidates(0)).family().empty()
               ? "the --version of " + name + " no longer tells which compiler it is"
               : "";
  }
  return state.campaign.compilers().empty() ? name + " is no longer found on the node" : "";
}

void AddLeftOver(CampaignState& state, const std::map<std::string, const pb::Reference*>& left) {
  Strings dropped;
  for (const auto& [name, reference] : left) {
    if (std::string why = WhyGone(state, *reference); !why.empty()) {
      state.night.series.push_back(
          {.name = name, .absence = std::move(why), .reference = reference});
    } else {
      dropped.push_back(name);
    }
  }
  if (dropped.empty()) return;
  state.night.notes.push_back(
      fmt::format("Not judged, since the campaign no longer has them: {}.", ListOf(dropped)));
}

}  // namespace

bool PlanSeries(CampaignState& state) {
  if (!state.campaign.has_regression()) return true;
  const Settings& settings = state.campaign.regression();
  const auto& all = settings.references().references();
  if (all.empty() && settings.start() == Settings::NONE) {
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
    SeriesRecord& series = state.night.series.emplace_back(SeriesRecord{entry.name(), index});
    if (entry.preset_compiler != nullptr)
      series.preset_compiler = entry.preset_compiler->surveyed->name();
    if (const auto found = references.extract(entry.name())) series.reference = found.mapped();
  }
  AddLeftOver(state, references);
  return true;
}

}  // namespace qaas
