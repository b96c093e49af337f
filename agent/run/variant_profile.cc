#include "agent/run/variant_profile.h"

#include "agent/profile/profiler.h"
#include "agent/run/seated_entrant.h"
#include "agent/run/single_run.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

void ProfileInto(const pb::Campaign& campaign, const pb::ProfileTask& task, Workspace& workspace,
                 pb::ProfileResult& result) {
  const fs::path tree =
      fs::canonical(workspace.Unpacked(task.entrant().bundle().digest())) / "tree";
  const fs::path program = task.entrant().bundle().executable();
  ProfiledBuild build{[&](const fs::path& file) {
    // A run may have a copy of the program among its inputs.
    return IsWithin(file, tree) ||
           (IsWithin(file, workspace.folder()) && file.filename() == program.filename());
  }};
  build.tree = tree;
  build.compiled.ParseFromString(ReadFile(workspace.Blob(task.compiled_files_digest())));

  RunNodes nodes = NodesFor(campaign, {&task.entrant()}, workspace);
  const SeatedEntrant seated = Seat(campaign, task.entrant(), nodes);
  if (!seated.problem.empty()) throw std::runtime_error(seated.problem);
  // A study explains the whole run's time.
  const double start_seconds =
      task.entrant().has_layout() ? 0 : campaign.profiling().start_seconds();
  const pb::Run& layout = seated.campaign.run();
  Strings node_of_rank;
  for (std::size_t rank = 0; rank < layout.ranks(); ++rank)
    node_of_rank.push_back(nodes.all()[seated.nodes[rank]].name);
  const TemporaryFolder samples(workspace.folder());
  nodes.Stage(layout.nodes(), samples.path());
  const Profiler profiler(samples.path(), start_seconds, node_of_rank);
  const RunSampling sampling{
      [&](std::size_t rank) { return profiler.Request(rank); },
      [&](double seconds, const auto& shown) {
        nodes.Gather(layout.nodes(), samples.path(), {"**"});
        result = profiler.Read(seconds, build, shown, task.entrant().has_layout());
        for (pb::LibraryProfile& library : *result.mutable_profile()->mutable_libraries()) {
          library.set_path(shown(library.path()));
        }
      }};
  std::string reference = task.reference_digest();
  const pb::RunResult run =
      Runner(workspace).RunOnce({.seated = seated,
                                 .recipe_environment = RecipeEnvironment(
                                     CampaignEnvironment(campaign), task.entrant().recipe()),
                                 .nodes = nodes,
                                 .sampling = &sampling},
                                reference);
  if (const Nanos doubt = std::ranges::max(nodes.all(), {}, &RunNode::clock_doubt).clock_doubt;
      doubt > 2 * kSliceLength) {
    result.mutable_profile()->add_notes("The nodes' clocks are matched only to within " +
                                        FormatDuration(InSeconds(doubt)) +
                                        ", so shorter waits of one node for another are blurred.");
  }
  if (run.status() == pb::RunResult::WRONG_OUTPUT) {
    MarkPartial("this run failed a check that the timed runs passed: " + run.reason(),
                *result.mutable_profile());
  } else if (run.status() != pb::RunResult::OK) {
    MarkPartial(run.reason(), *result.mutable_profile());
  }
}

}  // namespace

pb::ProfileResult ProfileVariant(const pb::Campaign& campaign, const pb::ProfileTask& task,
                                 Workspace& workspace) {
  pb::ProfileResult result;
  try {
    ProfileInto(campaign, task, workspace, result);
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    MarkPartial(RedactorFor(campaign, {}).Shown(error.what()), *result.mutable_profile());
  }
  result.mutable_profile()->set_variant(task.entrant().recipe().variant().name());
  return result;
}

}  // namespace qaas
