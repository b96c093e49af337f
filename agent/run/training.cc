#include "agent/run/training.h"

#include <algorithm>

#include "agent/run/seated_entrant.h"
#include "agent/run/single_run.h"
#include "common/blobs/archive.h"
#include "toolchain/pgo.h"
#include "toolchain/task_environment.h"

namespace qaas {

pb::TrainResult Train(const pb::Campaign& campaign, const pb::TrainTask& task,
                      Workspace& workspace) {
  RunNodes nodes = NodesFor(campaign, {&task.entrant()}, workspace);
  SeatedEntrant seated = Seat(campaign, task.entrant(), nodes);
  // The build that it leads to is checked, and a command of its own has other answers.
  seated.campaign.clear_checks();
  seated.campaign.clear_metrics();
  pb::Run& run = *seated.campaign.mutable_run();
  if (!run.train().empty()) run.set_command(run.train());

  const TemporaryFolder data(workspace.folder());
  for (const auto& [name, value] : CountingInto(data.path(), Families::Load()))
    (*seated.entrant.mutable_recipe()->mutable_variant()->mutable_env())[name] = value;
  nodes.Stage(run.nodes(), data.path());
  std::string answers;
  pb::TrainResult result;
  *result.mutable_run() =
      Runner(workspace).RunOnce({.seated = seated,
                                 .recipe_environment = RecipeEnvironment(
                                     CampaignEnvironment(campaign), task.entrant().recipe()),
                                 .nodes = nodes,
                                 .first_run = true,
                                 .training = true},
                                answers);
  result.set_of_one_node(!nodes.Gather(run.nodes(), data.path(), {"**"}).empty());
  const auto has_counts = [](const fs::directory_entry& entry) {
    return entry.is_regular_file() && entry.file_size() > 0;
  };
  if (result.run().status() != pb::RunResult::OK ||
      std::ranges::none_of(fs::recursive_directory_iterator(data.path()), has_counts))
    return result;
  const fs::path archive = workspace.folder() / "counts";
  ArchiveWriter writer(archive);
  writer.AddTree(data.path(), "pgo");
  writer.Finish();
  result.set_counts_digest(workspace.PublishFile(archive));
  return result;
}

}  // namespace qaas
