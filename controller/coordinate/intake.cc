#include "controller/coordinate/intake.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/daemon/log.h"
#include "controller/coordinate/result_faults.h"

namespace qaas {

void Intake::Complete(const AgentLine& line, pb::Completion completion) {
  std::optional<EndedLease> lease = fleet_.Complete(line, completion.lease());
  if (!lease) {
    if (completion.has_result()) Discard();
  } else if (completion.has_result()) {
    TakeResult(std::move(*lease), std::move(*completion.mutable_result()));
  } else if (completion.has_missing_digest()) {
    Miss(std::move(*lease), completion.missing_digest());
  } else {
    if (completion.has_cause_of_death())
      lease->cause_of_loss = lease->node + ": " + LastLines(completion.cause_of_death(), 5);
    Lose({*lease});
  }
}

void Intake::Lose(const std::vector<EndedLease>& leases) {
  for (const EndedLease& lease : leases) {
    ActiveCampaign* active = docket_.Find(lease.campaign);
    if (active == nullptr) continue;
    docket_.Touch(lease.campaign);
    if (lease.cause_of_loss.empty()) continue;
    const std::string& key = lease.task.key();
    Log(Severity::kWarning, "task_lost",
        {{"campaign", lease.campaign}, {"task", key}, {"cause", lease.cause_of_loss}});
    situation_.counters.set_tasks_lost(situation_.counters.tasks_lost() + 1);
    active->lost_tasks.insert(key);
    if (active->errand) {
      docket_.Fail(lease.campaign, lease.cause_of_loss);
    } else if (const int count = situation_.store.campaigns.CountLoss(lease.campaign, key);
               count >= situation_.policy.attempts) {
      docket_.Fail(lease.campaign,
                   fmt::format("the task '{}' was lost {}, so it may be what kills its nodes. The "
                               "last time, {}. `qaas resume` tries again",
                               lease.task.title(), CountOf(count, "time"), lease.cause_of_loss));
    }
  }
}

void Intake::AskForCopy(const std::string& campaign, const std::string& owner,
                        const std::string& digest) {
  pb::WantedBlob wanted;
  wanted.set_digest(digest);
  wanted.set_campaign(campaign);
  wanted.set_owner(owner);
  wanted.set_account(docket_.AccountOf(owner));
  fleet_.AskFor(wanted);
}

void Intake::TakeResult(EndedLease lease, pb::TaskResult result) {
  const std::string id = lease.campaign;
  const std::string fault = FaultIn(result, lease.task);
  ActiveCampaign* active = docket_.Find(id);
  if (active == nullptr) {
    // Its controller died, and nobody has resumed it yet.
    const std::optional<CampaignRow> row = situation_.store.campaigns.Find(id);
    if (row && fault.empty() && !result.has_error() && !result.has_unfit() && !result.has_survey())
      Store(std::move(lease), row->status.owner(), std::move(result));
    return;
  }
  docket_.Touch(id);
  const std::string lack = LastLines(result.unfit(), 5);
  fleet_.NoteOutcome(lease.node, lack);
  if (result.has_error()) {
    // Not stored, so that `qaas resume` tries the task again.
    docket_.Fail(id, (situation_.policy.shared ? "on " + lease.node + ": " : "") +
                         LastLines(result.error(), 20));
  } else if (result.has_unfit()) {
    Log(Severity::kWarning, "task_turned_down",
        {{"campaign", id}, {"task", lease.task.key()}, {"node", lease.node}, {"cause", lack}});
    active->bars.Add(lease.task, lease.node, lack);
  } else if (!fault.empty()) {
    docket_.Fail(id, fmt::format("the result of '{}' from {} is unsound: {}", lease.task.title(),
                                 lease.node, fault));
  } else if (result.has_survey()) {
    active->scouting.Add(replanner_.ProspectOf(lease.node), result.survey());
  } else {
    Store(std::move(lease), active->owner(), std::move(result));
  }
}

void Intake::Store(EndedLease lease, const std::string& owner, pb::TaskResult result) {
  const std::string id = lease.campaign;
  if (!std::ranges::all_of(result.output_digests(),
                           [&](const auto& digest) { return vault_.Has(owner, digest); })) {
    lease.cause_of_loss = fmt::format("the files that it made on {} did not arrive", lease.node);
    Discard();
    Lose({lease});
    return;
  }
  for (const std::string& digest : result.output_digests())
    situation_.store.blobs.Use(id, owner, digest);
  pb::CompletedTask completed;
  *completed.mutable_task() = std::move(lease.task);
  *completed.mutable_result() = std::move(result);
  completed.mutable_result()->set_node(fleet_.nodes().at(lease.node).hosts());
  Log(Severity::kDebug, "task_done", {{"campaign", id}, {"task", completed.task().key()}});
  const ActiveCampaign* active = docket_.Find(id);
  if (!docket_.dossiers().AddResult(id, std::move(completed),
                                    active != nullptr ? docket_.NodeSeconds(*active) : 0)) {
    Discard();
    return;
  }
  situation_.counters.set_results_stored(situation_.counters.results_stored() + 1);
}

void Intake::Miss(EndedLease lease, const std::string& digest) {
  ActiveCampaign* active = docket_.Find(lease.campaign);
  if (active == nullptr) return;
  if (!IsDigest(digest) || vault_.Has(active->owner(), digest)) {
    lease.cause_of_loss = lease.node + " could not fetch one of its files";
  } else if (!active->missing) {
    active->missing = {digest, situation_.now + situation_.policy.lease_seconds / 2};
    AskForCopy(active->id(), active->owner(), digest);
  }
  Lose({lease});
}

void Intake::Discard() {
  situation_.counters.set_results_discarded(situation_.counters.results_discarded() + 1);
}

}  // namespace qaas
