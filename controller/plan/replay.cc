#include "controller/plan/replay.h"

#include <algorithm>
#include <array>

#include "controller/plan/phases.h"
#include "controller/plan/training.h"
#include "toolchain/workloads.h"

namespace qaas {
namespace {

constexpr std::array kPhases = {PlanSurvey,        PlanSeries,   PlanBaseline,     PlanBuilds,
                                PlanRegressions,   PlanRace,     PlanCombinations, PlanBuilds,
                                PlanRace,          PlanSearch,   PlanConfirmation, PlanWorths,
                                PlanPlainSettings, PlanProfiles, PlanRemarks,      PlanScaling};
constexpr std::array kBlamePhases = {PlanSurvey, PlanBaseline, PlanBlame};

void Replay(CampaignState& state) {
  const auto passes = [&](const auto& phase) { return phase(state); };
  if (state.campaign.blamed().empty() ? std::ranges::all_of(kPhases, passes)
                                      : std::ranges::all_of(kBlamePhases, passes)) {
    state.End(pb::Ending::VERDICT, "");
  }
}

}  // namespace

void ReplayWorkloads(const pb::Campaign& whole, const Families& families, Ledger& ledger,
                     const std::function<void(CampaignState&)>& visit) {
  const int count = std::max(1, whole.workloads_size());
  std::optional<RunLength> first_run;
  for (int i = 0; i < count; ++i) {
    std::optional<pb::Campaign> narrowed;
    if (!whole.workloads().empty()) narrowed = NarrowedTo(whole, whole.workloads(i).name());
    CampaignState state{narrowed ? *narrowed : whole, whole, families, ledger,
                        double(i + 1) / count};
    ledger.SetWorkload(state.campaign.workload());
    state.first_run = first_run;
    Replay(state);
    if (state.roster) first_run = TrainingsRun(state, state.roster->baseline());
    const bool goes_on = state.plan.ending && state.plan.ending->kind() != pb::Ending::BAD_INPUT;
    visit(state);
    if (!goes_on) return;
  }
}

}  // namespace qaas
