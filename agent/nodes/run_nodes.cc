#include "agent/nodes/run_nodes.h"

#include <fmt/format.h>

#include <set>

#include "agent/sample/system_cpus.h"
#include "agent/topology/machine.h"
#include "agent/topology/topology.h"
#include "common/account.h"
#include "common/blobs/archive.h"

namespace qaas {
namespace {

Topology OwnTopology() {
  pb::Machine machine;
  SetCpus(TopologyOf(LoadHwloc(), EfficiencyCpus()), OfferedCpus(), machine);
  return OfferedBy(machine);
}

void MoveIn(const fs::path& from, const fs::path& to, const FolderState& before,
            std::set<std::string>& clashes) {
  const std::vector<fs::path> entries{fs::recursive_directory_iterator(from), {}};
  for (const fs::path& entry : entries) {
    const fs::path relative = entry.lexically_relative(from);
    const fs::path target = to / relative;
    const bool is_folder = fs::is_directory(fs::symlink_status(entry));
    const fs::file_status there = fs::symlink_status(target);
    if (is_folder && fs::is_directory(there)) continue;
    // Through a linked input we would write into the user's own data.
    if (!IsWithin(fs::weakly_canonical(target.parent_path()), to) ||
        (fs::exists(there) && (is_folder || before.WasWritten(relative)))) {
      clashes.insert(relative);
    } else if (is_folder) {
      fs::create_directory(target);
    } else {
      fs::rename(entry, target);
    }
  }
}

}  // namespace

RunNodes::RunNodes(std::size_t count, const Strings& digests, const Workspace& workspace)
    : workspace_(workspace) {
  const std::optional<OwnJob> job = OwnJobIn(CurrentEnvironment());
  nodes_.push_back({job ? job->node : HostName(), HostName(), OwnTopology()});
  if (count <= 1) return;
  if (!job || job->node_count < count)
    throw std::runtime_error(
        fmt::format("a run of {} nodes needs a Slurm job that has them", count));
  outposts_.emplace(*job, workspace.folder());

  pb::OutpostOrder order;
  order.mutable_open()->set_scratch(workspace.scratch());
  order.mutable_open()->set_task_folder(workspace.folder());
  order.mutable_open()->mutable_digests()->Assign(digests.begin(), digests.end());
  const pb::Machine own = DescribeMachine();
  std::set<std::string> lacking;
  for (const Arrived& arrived : Ask(count, order)) {
    const pb::OutpostAnswer& answer = arrived.answer;
    if (answer.machine().node_class() != own.node_class()) {
      throw std::runtime_error(fmt::format(
          "the job's nodes are not alike: {} has {} with {} CPUs, and {} has {} with {}; choose "
          "one kind with a constraint",
          nodes_[0].name, own.cpu_model(), own.hardware_threads(), answer.slurm_node(),
          answer.machine().cpu_model(), answer.machine().hardware_threads()));
    }
    nodes_.push_back({answer.slurm_node(), answer.machine().host(), OfferedBy(answer.machine())});
    all_see_own_files_ = all_see_own_files_ && answer.sees_own_files();
    lacking.insert(answer.lacking_digests().begin(), answer.lacking_digests().end());
  }
  for (const std::string& digest : lacking) {
    order.set_blob(digest);
    Ask(count, order, workspace.Blob(digest));
  }
}

std::vector<Arrived> RunNodes::Ask(std::size_t count, pb::OutpostOrder order,
                                   const fs::path& file) {
  if (count <= 1) return {};
  order.set_outposts(count - 1);
  std::vector<Arrived> answers = outposts_.value().Ask(order, file);
  answers.resize(count - 1);
  for (std::size_t index = 0; index < answers.size(); ++index) {
    const pb::OutpostAnswer& answer = answers[index].answer;
    if (answer.error().empty()) continue;
    throw std::runtime_error(
        fmt::format("on {}: {}", order.has_open() ? answer.slurm_node() : nodes_[index + 1].name,
                    answer.error()));
  }
  return answers;
}

std::string RunNodes::Stage(std::size_t count, const fs::path& folder, const Strings& digests,
                            const Strings& node_paths) {
  if (count <= 1) return "";
  pb::OutpostOrder order;
  order.mutable_stage()->set_folder(folder);
  order.mutable_stage()->mutable_digests()->Assign(digests.begin(), digests.end());
  order.mutable_stage()->mutable_node_paths()->Assign(node_paths.begin(), node_paths.end());
  const TemporaryFolder spare(workspace_.folder());
  const fs::path file = all_see_own_files_ ? "" : spare.path() / "archive";
  if (!file.empty()) {
    staged_.insert_or_assign(folder, FolderState(folder));
    ArchiveWriter archive(file);
    archive.AddTree(folder, ".");
    archive.Finish();
  }
  const std::vector<Arrived> answers = Ask(count, order, file);
  for (std::size_t index = 0; index < answers.size(); ++index) {
    if (const std::string& path = answers[index].answer.missing_path(); !path.empty())
      return "the input " + path + " does not exist on " + nodes_[index + 1].name;
  }
  return "";
}

Strings RunNodes::Gather(std::size_t count, const fs::path& folder, const Strings& globs) {
  pb::OutpostOrder order;
  order.mutable_gather()->set_folder(folder);
  order.mutable_gather()->mutable_globs()->Assign(globs.begin(), globs.end());
  std::set<std::string> clashes;
  for (const Arrived& arrived : Ask(count, order)) {
    if (!fs::exists(arrived.file)) continue;
    const TemporaryFolder spare(workspace_.folder());
    Unpack(arrived.file, spare.path());
    MoveIn(spare.path() / "written", folder, staged_.at(folder), clashes);
  }
  staged_.erase(folder);
  return ToStrings(clashes);
}

// The quickest of a few questions leaves the least doubt of when it was answered.
void RunNodes::CompareClocks() {
  constexpr int kQuestions = 5;
  pb::OutpostOrder order;
  order.set_ping(true);
  for (int question = 0; question < kQuestions; ++question) {
    const auto asked = std::chrono::steady_clock::now();
    const std::vector<Arrived> answers = Ask(nodes_.size(), order);
    for (std::size_t index = 0; index < answers.size(); ++index) {
      RunNode& node = nodes_[index + 1];
      const Nanos doubt = (answers[index].at.value() - asked) / 2;
      if (question > 0 && doubt >= node.clock_doubt) continue;
      node.clock_doubt = doubt;
      node.clock_offset =
          Nanos(answers[index].answer.nanoseconds()) - (asked + doubt).time_since_epoch();
    }
  }
}

}  // namespace qaas
