#include <fmt/format.h>

#include <algorithm>

#include "controller/plan/phases.h"
#include "controller/plan/study_points.h"
#include "controller/plan/study_run.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

// One that has the same code as another is studied under its own name, with the other's build.
StudyRecord& AddRecord(CampaignState& state, std::uint32_t number, const std::string& name,
                       const Entry& entry) {
  const pb::Study& study = state.campaign.studies(int(number) - 1);
  StudyRecord& record = state.studies.emplace_back(
      StudyRecord{.number = number,
                  .variant = name,
                  .weak = study.weak(),
                  .links_mpi = entry.build != nullptr && entry.build->bundle().has_mpi(),
                  .points = PointsOf(study, state.roster->survey())});
  if (entry.ok()) return record;
  for (PointRecord& point : record.points) {
    point.row.set_status(pb::ScalingPoint::SKIPPED);
    point.row.set_reason(fmt::format("{} was not ranked: {}", name, entry.reason));
  }
  return record;
}

std::vector<Subject> SubjectsOf(CampaignState& state, std::uint32_t number) {
  const pb::Study& study = state.campaign.studies(int(number) - 1);
  const Strings names = study.variants().empty() ? Strings{state.entry(state.BestVariant()).name()}
                                                 : ToStrings(study.variants());
  std::vector<Subject> subjects;
  for (const std::string& name : names) {
    const std::size_t own = state.roster->Find(name).value();
    const std::size_t runs_as = RunnerOf(state, own);
    StudyRecord& record = AddRecord(state, number, name, state.entry(runs_as));
    for (PointRecord& point : record.points) {
      const double longer = LongerAt(state.campaign, study, point.layout);
      const bool stated = state.campaign.run().has_timeout_seconds();
      // One that gains nothing from its CPUs must not time out for it.
      const double at_worst =
          std::max({1.0, longer, study.weak() ? WorkAt(state.campaign, point.layout) : 1});
      subjects.push_back({.variant = runs_as,
                          .study = &record,
                          .point = &point,
                          .seconds = longer * state.entry(runs_as).typical_seconds.value_or(0),
                          .timeout_seconds = state.run_timeout_seconds * (stated ? 1 : at_worst)});
    }
  }
  return subjects;
}

}  // namespace

bool PlanScaling(CampaignState& state) {
  for (int number = 1; number <= state.campaign.studies_size(); ++number) {
    if (RunStudy(state, number, SubjectsOf(state, number))) continue;
    state.record.notes.emplace_back("A scaling study is still to be finished.");
    return false;
  }
  return true;
}

}  // namespace qaas
