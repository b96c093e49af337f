#include "controller/coordinate/docket.h"

#include <fmt/format.h>

#include "common/daemon/log.h"
#include "common/names.h"
#include "common/refusal.h"
#include "common/slurm/pool.h"
#include "controller/coordinate/pools.h"
#include "controller/coordinate/suspect.h"
#include "proto/outcome.h"

namespace qaas {
namespace {

using Status = pb::CampaignStatus;

pb::Report BareReport(const CampaignRow& row) {
  pb::Report report;
  report.mutable_campaign()->set_id(row.status.id());
  report.mutable_campaign()->set_name(row.status.name());
  return report;
}

}  // namespace

pb::CampaignEvent LastEventOf(const Status& status) {
  pb::CampaignEvent event;
  event.set_state(status.state());
  pb::Ending& ending = *event.mutable_ending();
  ending.set_kind(status.ending());
  if (status.state() != Status::FINISHED) ending.set_message(status.summary());
  return event;
}

ActiveCampaign* Docket::Find(const std::string& id) {
  const auto found = active_.find(id);
  return found == active_.end() ? nullptr : &found->second;
}

std::string Docket::AccountOf(const std::string& owner) const {
  if (owner == kAdminName) return situation_.policy.admin_account;
  if (std::optional<std::string> account = situation_.store.users.AccountOf(owner)) return *account;
  throw Refusal(Refusal::Kind::kForbidden, "the user " + owner + " has been removed");
}

ActiveCampaign& Docket::Add(pb::Campaign campaign, const CampaignRow& row) {
  const std::string id = campaign.id();
  const std::string account = AccountOf(campaign.owner());
  // Clearing would keep their memory.
  google::protobuf::RepeatedPtrField<pb::Variant>().Swap(campaign.mutable_variants());
  campaign.clear_regression();
  scheduler_.AddCampaign(id, campaign.owner(), situation_.policy.LimitsOf(campaign.owner()).nodes);
  scheduler_.SetPriorities(id, row.priority, row.admin_priority);
  ActiveCampaign& active = active_[id] = {row, std::move(campaign), account, ++opened_};
  Touch(id);
  return active;
}

ActiveCampaign& Docket::Open(const CampaignRow& row) {
  const std::string& id = row.status.id();
  ActiveCampaign& active = Add(situation_.store.campaigns.Campaign(id), row);
  for (const std::string& key : situation_.store.campaigns.LostTasks(id))
    active.lost_tasks.insert(key);
  fleet_.Book(id);
  return active;
}

void Docket::ChoosePool(pb::Campaign& campaign) const {
  const bool has_agents =
      !scheduler_
           .NodesFor({.owner = campaign.owner(),
                      .account = AccountOf(campaign.owner()),
                      .labels = {campaign.node_labels().begin(), campaign.node_labels().end()},
                      .node_count = MostNodesOf(campaign)})
           .empty();
  SettlePool(situation_.policy, has_agents, campaign);
}

std::string Docket::OpenErrand(pb::Campaign campaign, const std::shared_ptr<Errand>& errand) {
  ChoosePool(campaign);
  // No campaign's id has a space.
  campaign.set_id(fmt::format("errand {}-{}", situation_.unix_seconds, opened_));
  campaign.set_submitted_unix(situation_.unix_seconds);
  fleet_.Revoke(campaign.id());
  ActiveCampaign& active = Add(std::move(campaign), {.priority = kHighestPriority});
  active.errand = errand;
  return active.id();
}

void Docket::Close(const std::string& id_of_active) {
  const auto entry = active_.extract(id_of_active);
  if (!entry) {
    fleet_.Revoke(id_of_active);
    return;
  }
  const ActiveCampaign& active = entry.mapped();
  const std::string& id = active.id();
  // Should the store fail below, nobody else knows of them.
  for (const auto& [follower, user] : active.followers) situation_.CloseOnFailure(follower);
  fleet_.Revoke(id);
  const double node_seconds = NodeSeconds(active);
  scheduler_.RemoveCampaign(id);
  dossiers_.Forget(id);
  touched_.erase(id);
  if (active.errand) return;

  situation_.store.campaigns.SetNodeSeconds(id, node_seconds);
  const pb::CampaignEvent last = LastEventOf(situation_.store.campaigns.Find(id).value().status);
  for (const auto& [follower, user] : active.followers) {
    situation_.CloseLater(follower, nullptr, [to = follower, last] { to->Send(last); });
  }
}

void Docket::Stop(const std::string& id, const std::string& why) {
  const ActiveCampaign* active = Find(id);
  if (active == nullptr) return;
  if (!active->errand) {
    situation_.store.campaigns.Reopen(id, Status::STOPPED, why);
    Log(Severity::kInfo, "campaign_stopped", {{"campaign", id}});
  }
  Close(id);
}

void Docket::Interrupt(const std::string& id, Status::State state, const std::string& why) {
  const std::string reason = Printable(why);
  if (const std::optional<pb::Report> report = ReportOrAbandon(id, reason))
    End(id, state, pb::Ending::NOT_MEASURED, *report);
}

std::optional<pb::Report> Docket::Conclude(const std::string& id, const pb::Ending& ending) {
  const bool refused = ending.kind() == pb::Ending::BAD_INPUT;
  std::optional<pb::Report> report = ReportOrAbandon(id, refused ? ending.message() : "");
  if (!report) return std::nullopt;
  const int code = ExitCodeOf(*report);
  End(id, code == kExitNotMeasured ? Status::FAILED : Status::FINISHED,
      refused                   ? pb::Ending::BAD_INPUT
      : code == kExitRegression ? pb::Ending::REGRESSION
      : code == kExitVerdict    ? pb::Ending::VERDICT
                                : pb::Ending::NOT_MEASURED,
      *report);
  return report;
}

std::optional<pb::Report> Docket::ReportOrAbandon(const std::string& id,
                                                  const std::string& interruption) {
  try {
    const Suspect suspect(id);
    const Dossier& dossier = dossiers_.Read(id);
    return ReportCampaign(dossier.campaign, situation_.families, dossier.history, interruption);
  } catch (const std::exception& error) {
    Abandon(id, interruption.empty() ? error.what() : interruption);
    return std::nullopt;
  }
}

void Docket::End(const std::string& id, Status::State state, pb::Ending::Kind kind,
                 const pb::Report& report) {
  situation_.store.campaigns.End(id, state, kind, report, situation_.unix_seconds);
  Log(Severity::kInfo, "campaign_ended", {{"campaign", id}, {"state", Status::State_Name(state)}});
  dossiers_.Forget(id);
  Close(id);
}

void Docket::Fail(const std::string& id, const std::string& reason) {
  const ActiveCampaign* active = Find(id);
  if (active == nullptr) return;
  if (active->errand) {
    active->errand->answer.set_exception(std::make_exception_ptr(std::runtime_error(reason)));
    Close(id);
  } else {
    Interrupt(id, Status::FAILED, reason);
  }
}

void Docket::Abandon(const std::string& id, const std::string& reason) {
  const std::optional<CampaignRow> row = situation_.store.campaigns.Find(id);
  if (!row || row->status.state() == Status::FINISHED) return;
  Log(Severity::kError, "campaign_abandoned", {{"campaign", id}, {"reason", reason}});
  pb::Report report = BareReport(*row);
  report.set_problem(Printable(reason));
  situation_.store.campaigns.End(id, Status::FAILED, pb::Ending::NOT_MEASURED, report,
                                 situation_.unix_seconds);
  dossiers_.Forget(id);
  Close(id);
}

void Docket::Touch(const std::string& id) {
  if (!active_.contains(id)) return;
  const bool is_new = touched_.insert(id).second;
  if (scheduler_.IsIdle(id)) {
    idle_turns_.push_back(id);
  } else if (is_new) {
    other_turns_.push_back(id);
  }
  Changed(id);
}

ActiveCampaign* Docket::NextToPlan(bool idle) {
  std::deque<std::string>& turns = idle ? idle_turns_ : other_turns_;
  while (!turns.empty()) {
    const std::string id = std::move(turns.front());
    turns.pop_front();
    if (touched_.erase(id) > 0) return &active_.at(id);
  }
  return nullptr;
}

void Docket::Follow(const std::string& id, const Follower& follower, const std::string& user) {
  ActiveCampaign& active = active_.at(id);
  active.followers[follower] = user;
  active.last_event.clear();
  Changed(id);
}

void Docket::Unfollow(const std::string& id, const Follower& follower) {
  ActiveCampaign* active = Find(id);
  if (active == nullptr || active->followers.erase(follower) == 0) return;
  if (active->followers.empty() && !situation_.policy.shared) Close(id);
}

void Docket::Dismiss(const std::string& user) {
  const auto revoked =
      std::make_exception_ptr(Refusal(Refusal::Kind::kUnknownToken, "your token has been revoked"));
  Strings own;
  for (auto& [id, active] : active_) {
    if (active.owner() != user) continue;
    own.push_back(id);
    std::erase_if(active.followers, [&](const auto& follower) {
      if (follower.second == user) situation_.CloseLater(follower.first, revoked);
      return follower.second == user;
    });
  }
  for (const std::string& id : own) {
    if (const auto& errand = active_.at(id).errand) errand->answer.set_exception(revoked);
    Stop(id);
  }
}

void Docket::HangUp(const std::exception_ptr& why) {
  for (const auto& [id, active] : active_) {
    for (const auto& [follower, user] : active.followers) follower->Close(why);
    if (active.errand) active.errand->answer.set_exception(why);
  }
}

void Docket::Changed(const std::string& id) {
  const ActiveCampaign* active = Find(id);
  if (active != nullptr && !active->followers.empty()) changed_.insert(id);
}

void Docket::Announce(bool all) {
  for (auto entry = active_.begin(); all && entry != active_.end(); ++entry) Changed(entry->first);
  for (const std::string& id : std::exchange(changed_, {})) {
    ActiveCampaign* active = Find(id);
    if (active == nullptr) continue;
    pb::CampaignEvent event;
    *event.mutable_progress() = active->progress;
    for (std::string& title : fleet_.Titles(id)) event.add_working_on(std::move(title));
    event.set_state(event.working_on().empty() ? Status::QUEUED : Status::RUNNING);
    if (event.working_on().empty() || !situation_.Trouble().empty())
      event.set_waiting(WhyWaiting(*active));
    if (std::exchange(active->last_event, event.SerializeAsString()) == active->last_event)
      continue;
    for (const auto& [follower, user] : active->followers)
      situation_.after_commit.emplace_back([to = follower, event] { to->Send(event); });
  }
}

double Docket::NodeSeconds(const ActiveCampaign& active) const {
  return active.row.node_seconds + scheduler_.LoadOf(active.id()).node_seconds;
}

std::string Docket::WhyWaiting(const ActiveCampaign& active) const {
  if (std::string trouble = situation_.Trouble(); !trouble.empty()) return trouble;
  if (active.missing) return "a stored file is damaged, and the nodes are asked for a copy";
  if (scheduler_.IsIdle(active.id())) return "it is being planned";
  if (!active.supply.waiting.empty()) return active.supply.waiting;
  if (active.brief.has_pool() && scheduler_.IsStranded(active.id()))
    return "Slurm is asked for nodes";
  const bool no_pool_fits = !situation_.policy.pools.empty() && !active.brief.has_pool() &&
                            !active.brief.node_labels().empty() &&
                            scheduler_.IsStranded(active.id());
  return scheduler_.WhyWaiting(active.id()) +
         (no_pool_fits ? "; it has no pool with its labels either" : "");
}

}  // namespace qaas
