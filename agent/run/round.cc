#include "agent/run/round.h"

#include <algorithm>
#include <map>
#include <set>

#include "agent/process/launch.h"
#include "agent/run/seated_entrant.h"
#include "agent/run/single_run.h"
#include "common/errors.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

struct Loaded {
  Environment environment;
  // Why the toolchain's setup failed.
  std::string problem;
};

std::string Redacted(const UserError& error, const pb::Campaign& campaign,
                     const Environment& environment) {
  return RedactorFor(campaign, environment).Shown(error.what());
}

Environment LoadCampaign(const pb::Campaign& campaign) {
  try {
    return CampaignEnvironment(campaign);
  } catch (const UserError& error) {
    throw UserError(Redacted(error, campaign, {}));
  }
}

// One for each entrant. Loading starts bash, so those with the same setups share the work.
std::vector<Loaded> LoadEnvironments(const pb::Campaign& campaign, const pb::RoundTask& task) {
  const Environment common = LoadCampaign(campaign);
  std::map<Strings, Loaded> by_setups;
  std::vector<Loaded> loaded;
  for (const pb::RoundTask::Entrant& entrant : task.entrants()) {
    ThrowIfCancelled();
    Strings setups;
    for (const pb::Toolchain& toolchain : entrant.recipe().toolchains()) {
      setups.push_back(toolchain.setup().SerializeAsString());
    }
    const auto [entry, is_new] = by_setups.try_emplace(setups);
    try {
      if (is_new) entry->second.environment = RecipeEnvironment(common, entrant.recipe());
    } catch (const UserError& error) {
      entry->second.problem = Redacted(error, campaign, common);
    }
    loaded.push_back(entry->second);
  }
  return loaded;
}

pb::RunResult NotStarted(const pb::RoundTask::Entrant& entrant, const std::string& reason) {
  pb::RunResult run;
  run.set_variant(entrant.recipe().variant().name());
  run.set_status(pb::RunResult::RUN_FAILED);
  run.set_reason(reason);
  return run;
}

}  // namespace

pb::RoundResult RunRounds(const pb::Campaign& campaign, const pb::RoundTask& task,
                          Workspace& workspace) {
  const std::vector<Loaded> environments = LoadEnvironments(campaign, task);
  // Now, so that no run follows hard on the unpacking of its own files.
  for (const pb::RoundTask::Entrant& entrant : task.entrants()) {
    ThrowIfCancelled();
    workspace.Unpacked(entrant.bundle().digest());
    if (!entrant.inputs_digest().empty()) workspace.Unpacked(entrant.inputs_digest());
  }
  RunNodes nodes = NodesFor(
      campaign, {task.entrants().pointer_begin(), task.entrants().pointer_end()}, workspace);

  Runner runner(workspace);
  pb::RoundResult result;
  std::string reference = task.reference_digest();
  std::set<std::uint32_t> have_run;
  std::set<std::uint32_t> sitting_out;
  for (const pb::RoundTask::Round& round : task.rounds()) {
    pb::RoundResult::Round& runs = *result.add_rounds();
    for (const std::uint32_t index : round.order()) {
      if (sitting_out.contains(index)) continue;
      const Loaded& loaded = environments.at(index);
      // One at a time, since each holds a copy of the campaign.
      const SeatedEntrant seated = Seat(campaign, task.entrants(static_cast<int>(index)), nodes);
      const pb::RoundTask::Entrant& entrant = seated.entrant;
      const RunOrder order{.seated = seated,
                           .recipe_environment = loaded.environment,
                           .nodes = nodes,
                           .padding_bytes = round.padding_bytes(),
                           .first_run = have_run.insert(index).second && entrant.first_run()};
      std::string own_reference = entrant.reference_digest();
      const std::string& problem = seated.problem.empty() ? loaded.problem : seated.problem;
      pb::RunResult& run = *runs.add_runs();
      run = problem.empty()
                ? runner.RunOnce(order, own_reference.empty() ? reference : own_reference)
                : NotStarted(entrant, problem);
      run.set_entrant(index);
      if (run.status() != pb::RunResult::OK) sitting_out.insert(index);
      // The baseline failed, and no other run may take its place.
      if (reference.empty()) return result;
    }
  }
  if (task.reference_digest().empty()) result.set_reference_digest(reference);
  return result;
}

}  // namespace qaas
