#include "controller/coordinate/views.h"

#include <algorithm>

#include "common/installation.h"
#include "common/names.h"

namespace qaas {
namespace {

using Status = pb::CampaignStatus;

bool MaySee(const Caller& caller, const std::string& owner) {
  return caller.role == Caller::Role::kAdmin || caller.user == owner;
}

std::string OwnerFilter(const Caller& caller) {
  return caller.role == Caller::Role::kAdmin ? "" : caller.user;
}

pb::NodeStatus::State StateOf(const Fleet::Node& node) {
  const bool busy = !node.leases.empty() || !node.strays.empty();
  if (!node.line) return pb::NodeStatus::OFFLINE;
  if (node.row.drained) return busy ? pb::NodeStatus::DRAINING : pb::NodeStatus::DRAINED;
  if (!node.trouble.empty()) return pb::NodeStatus::TROUBLED;
  return busy ? pb::NodeStatus::BUSY : pb::NodeStatus::IDLE;
}

}  // namespace

Status Views::StatusOf(const Caller& caller, const CampaignRow& row) const {
  Status status = row.status;
  // Or a user could choose where the admin writes.
  if (caller.user != status.owner()) {
    status.clear_results_folder();
    status.clear_references_folder();
  }
  const auto found = docket_.all().find(status.id());
  if (found == docket_.all().end()) {
    if (status.state() == Status::QUEUED) status.set_state(Status::STOPPED);
    return status;
  }
  const ActiveCampaign& active = found->second;
  const bool running = scheduler_.LoadOf(status.id()).running > 0;
  status.set_state(running ? Status::RUNNING : Status::QUEUED);
  status.set_summary(running ? active.progress.phase() + ": " + active.progress.detail()
                             : docket_.WhyWaiting(active));
  return status;
}

pb::CampaignList Views::Campaigns(const Caller& caller) const {
  pb::CampaignList list;
  for (const CampaignRow& row : situation_.store.campaigns.OwnedBy(OwnerFilter(caller)))
    *list.add_campaigns() = StatusOf(caller, row);
  return list;
}

pb::Queue Views::Queue(const Caller& caller) const {
  std::vector<const ActiveCampaign*> campaigns;
  for (const auto& [id, active] : docket_.all()) {
    if (!active.errand) campaigns.push_back(&active);
  }
  std::ranges::sort(campaigns, {}, [](const ActiveCampaign* active) {
    return std::pair(active->brief.submitted_unix(), active->number);
  });
  pb::Queue queue;
  for (const ActiveCampaign* active : campaigns) {
    const CampaignLoad load = scheduler_.LoadOf(active->id());
    pb::QueueEntry& entry = *queue.add_campaigns();
    entry.set_id(active->id());
    entry.set_name(active->brief.name());
    entry.set_owner(active->owner());
    entry.set_state(load.running > 0 ? Status::RUNNING : Status::QUEUED);
    entry.set_submitted(active->row.status.submitted());
    entry.set_priority(active->row.priority);
    entry.set_admin_priority(active->row.admin_priority);
    entry.set_queued_tasks(load.queued);
    entry.set_running_tasks(load.running);
    if (load.queued > 0 || load.running == 0 || !situation_.Trouble().empty())
      entry.set_waiting(docket_.WhyWaiting(*active));
    *entry.mutable_progress() = active->progress;
    if (!MaySee(caller, active->owner())) entry.mutable_progress()->clear_detail();
    entry.set_node_seconds(active->row.node_seconds + load.node_seconds);
  }
  return queue;
}

pb::NodeStatus Views::NodeOf(const Caller& caller, const Fleet::Node& node) const {
  const pb::Offer& offer = node.row.offer;
  const NodeTraits& traits = scheduler_.Traits(offer.name());
  pb::NodeStatus status;
  status.set_name(offer.name());
  status.set_state(StateOf(node));
  status.set_note(node.line ? node.trouble
                            : "last seen " + FormatTime(node.row.seen_unix) +
                                  (node.row.drained ? "; drained" : ""));
  // The reason may quote a user's setup script.
  if (status.state() == pb::NodeStatus::IDLE && !node.turned_down.empty()) {
    status.set_note("it turned its last task down" +
                    (caller.role == Caller::Role::kAdmin ? ": " + node.turned_down : ""));
  }
  status.set_node_class(offer.node_class());
  status.set_cpu_model(offer.cpu_model());
  status.set_cpus(offer.cpus());
  status.set_cpu_count(offer.cpu_count());
  *status.mutable_labels() = offer.labels();
  for (const std::string& compiler : offer.compilers()) {
    if (compiler.ends_with(" Fortran") && !status.compilers().empty()) {
      *status.mutable_compilers()->rbegin() += " with Fortran";
    } else if (!compiler.ends_with(" C++")) {
      // Nearly all have that.
      status.add_compilers(compiler);
    }
  }
  status.set_serves(!traits.user.empty()      ? "the user " + traits.user
                    : !traits.account.empty() ? "the account " + traits.account
                                              : "everybody");
  status.set_version(offer.version());
  status.set_slurm_job(offer.job().id());
  status.set_slurm_nodes(offer.job().node_list());
  for (const std::uint32_t attempt : node.leases) {
    const LeaseRow& lease = fleet_.lease(attempt).row;
    const auto active = docket_.all().find(lease.campaign);
    if (active == docket_.all().end()) continue;
    pb::NodeStatus::Work& work = *status.add_tasks();
    work.set_campaign(lease.campaign);
    work.set_owner(active->second.owner());
    if (MaySee(caller, work.owner())) work.set_title(lease.task.title());
    work.set_cpu_count(lease.cpu_count);
  }
  return status;
}

pb::NodeList Views::Nodes(const Caller& caller) const {
  pb::NodeList list;
  for (const auto& [name, node] : fleet_.nodes()) *list.add_nodes() = NodeOf(caller, node);
  return list;
}

pb::UserList Views::Users() const {
  std::map<std::string, std::string> accounts = situation_.store.users.Accounts();
  accounts.emplace(kAdminName, situation_.policy.admin_account);
  pb::UserList list;
  for (const auto& [name, account] : accounts) {
    pb::User& user = *list.add_users();
    user.set_name(name);
    user.set_account(account);
    user.set_campaigns(situation_.store.campaigns.CountQueued(name));
    user.set_nodes(scheduler_.NodesOf(name));
    user.set_disk_bytes(situation_.store.blobs.BytesOf(name));
    const UserLimits& limits = situation_.policy.LimitsOf(name);
    const UserLimits none;
    if (limits.campaigns != none.campaigns) user.set_most_campaigns(limits.campaigns);
    if (limits.nodes != none.nodes) user.set_most_nodes(limits.nodes);
    if (limits.disk_bytes != none.disk_bytes) user.set_most_disk_bytes(limits.disk_bytes);
    if (limits.node_seconds != none.node_seconds) user.set_most_node_seconds(limits.node_seconds);
  }
  return list;
}

std::vector<pb::HistoryEntry> Views::Histories(const Caller& caller) const {
  return situation_.store.series.List(OwnerFilter(caller));
}

pb::Overview Views::Overview(const Caller& caller) const {
  constexpr int kMostPast = 200;
  pb::Overview overview;
  overview.set_user(caller.user);
  overview.set_admin(caller.role == Caller::Role::kAdmin);
  overview.set_version(Version());
  *overview.mutable_queue() = Queue(caller);
  *overview.mutable_nodes() = Nodes(caller);
  for (const CampaignRow& row :
       situation_.store.campaigns.LatestUnqueued(OwnerFilter(caller), kMostPast)) {
    *overview.add_past() = StatusOf(caller, row);
  }
  for (pb::HistoryEntry& entry : Histories(caller)) *overview.add_histories() = std::move(entry);
  pb::Counters& counters = *overview.mutable_counters() = situation_.counters;
  counters.set_blob_bytes(situation_.store.blobs.BlobBytes());
  counters.set_store_bytes(situation_.store.database.FileBytes());
  counters.set_free_disk_bytes(situation_.free_disk_bytes);
  overview.set_trouble(situation_.Trouble());
  return overview;
}

}  // namespace qaas
