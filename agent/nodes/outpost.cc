#include "agent/nodes/outpost.h"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "agent/nodes/folder_state.h"
#include "agent/nodes/wire.h"
#include "agent/process/disk_guard.h"
#include "agent/process/workspace.h"
#include "agent/sample/event.h"
#include "agent/topology/machine.h"
#include "common/blobs/archive.h"
#include "common/environment.h"
#include "common/installation.h"
#include "common/task_files.h"

namespace qaas {
namespace {

using Order = pb::OutpostOrder;

// The launchers of ranks that were started from within that folder.
std::vector<pid_t> RanksOf(const fs::path& folder) {
  const std::string wanted = HelperProgram("qaas-launch").native() + '\0' + folder.native();
  std::vector<pid_t> ranks;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    std::string line;
    if (pid > 0 && std::getline(std::ifstream(entry.path() / "cmdline"), line) &&
        line.starts_with(wanted))
      ranks.push_back(pid);
  }
  return ranks;
}

// MPI's launcher may have died without them, and they would disturb the next run.
void EndRanksOf(const fs::path& folder) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  for (std::vector<pid_t> ranks; !(ranks = RanksOf(folder)).empty();) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("a rank does not end");
    for (const pid_t rank : ranks) kill(rank, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

class Outpost {
 public:
  Outpost() = default;
  Outpost(const Outpost&) = delete;
  ~Outpost() {
    if (workspace_) RemoveTree(workspace_->folder());
  }

  // Where an order's file arrives, which is nowhere if this node has no need of it.
  fs::path Mail() const { return workspace_ ? workspace_->folder() / "mail" : "/dev/null"; }

  void EndRanks() const {
    if (!scratch_.empty()) EndRanksOf(scratch_ / "");
  }

  // Returns whether it has left a file for the answer there.
  bool Obey(const Order& order, pb::OutpostAnswer& answer) {
    if (order.has_open()) Open(order.open(), answer);
    // At an Open, those of a task that was cut short.
    if (order.has_open() || order.has_gather()) EndRanks();
    for (const std::string& path : order.stage().node_paths()) {
      if (std::error_code error; !fs::exists(path, error)) answer.set_missing_path(path);
    }
    if (!workspace_) return false;
    if (order.has_blob()) TakeBlob(order.blob());
    if (order.has_stage()) Stage(order.stage());
    return order.has_gather() && Gather(order.gather());
  }

 private:
  void Open(const Order::Open& open, pb::OutpostAnswer& answer) {
    answer.set_slurm_node(Printable(Lookup(CurrentEnvironment(), "SLURMD_NODENAME")));
    *answer.mutable_machine() = DescribeMachine();
    scratch_ = open.scratch();
    const fs::path task_folder = open.task_folder();
    answer.set_sees_own_files(fs::exists(task_folder / kAssignmentFile));
    if (answer.sees_own_files()) return;
    const fs::path outermost = scratch_.parent_path();
    fs::create_directories(outermost.parent_path());
    MakePrivateFolder(outermost);
    WriteFile(outermost / kOutpostFile, "");
    RemoveTree(task_folder.parent_path());
    if (const fs::space_info disk = fs::space(outermost); disk.available < disk.capacity / 4)
      RemoveTree(scratch_);
    workspace_.emplace(scratch_, task_folder);
    disk_.emplace(task_folder);
    for (const std::string& digest : open.digests()) {
      if (!fs::exists(workspace_->Blob(digest))) answer.add_lacking_digests(digest);
    }
  }

  void TakeBlob(const std::string& digest) {
    if (workspace_->PublishFile(Mail()) != digest)
      throw std::runtime_error("a file was damaged on its way");
    // Now, so that no run follows hard on it.
    workspace_->Unpacked(digest);
  }

  void Stage(const Order::Stage& stage) {
    for (const std::string& digest : stage.digests()) workspace_->Unpacked(digest);
    Unpack(Mail(), stage.folder());
    staged_.insert_or_assign(stage.folder(), FolderState(stage.folder()));
  }

  bool Gather(const Order::Gather& gather) {
    const fs::path folder = gather.folder();
    const FolderState& before = staged_.at(folder);
    ArchiveWriter archive(Mail());
    archive.AddTree(folder, "written", [&](const fs::path& file) {
      const auto matches = [&](const std::string& glob) {
        return file == fs::path(glob).lexically_normal() || PathMatches("/" + glob, file.native());
      };
      return fs::is_directory(fs::symlink_status(folder / file)) ||
             (before.WasWritten(file) && std::ranges::any_of(gather.globs(), matches));
    });
    archive.Finish();
    RemoveTree(folder);
    staged_.erase(folder);
    disk_->ThrowIfStillFull();
    return true;
  }

  fs::path scratch_;
  // Both absent where this node sees the task's own files.
  std::optional<Workspace> workspace_;
  std::optional<DiskGuard> disk_;
  std::map<fs::path, FolderState> staged_;
};

}  // namespace

void ServeAsOutpost() {
  const std::size_t number = std::stoul(Lookup(CurrentEnvironment(), "SLURM_PROCID"));
  const Descriptor input(STDIN_FILENO);
  const Descriptor output(STDOUT_FILENO);
  Outpost outpost;
  while (const std::optional<Order> order = ReadOrder(input, outpost.Mail())) {
    pb::OutpostAnswer answer;
    bool has_file = false;
    try {
      if (order->outposts() == 0 || number < order->outposts())
        has_file = outpost.Obey(*order, answer);
    } catch (const std::exception& error) {
      answer.set_error(Printable(error.what()));
    }
    answer.set_nanoseconds(Nanos(std::chrono::steady_clock::now().time_since_epoch()).count());
    WriteAnswer(number, answer, has_file ? outpost.Mail() : "",
                [&](std::string_view bytes) { WriteAll(output, bytes); });
  }
  outpost.EndRanks();
}

}  // namespace qaas
