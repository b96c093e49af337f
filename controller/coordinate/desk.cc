#include "controller/coordinate/desk.h"

#include <fmt/format.h>

#include "common/daemon/log.h"
#include "common/names.h"
#include "common/refusal.h"
#include "controller/coordinate/admission.h"
#include "proto/outcome.h"

namespace qaas {
namespace {

using Status = pb::CampaignStatus;
using Role = Caller::Role;

bool HasEnded(const CampaignRow& row) {
  return row.status.state() != Status::QUEUED && row.status.state() != Status::STOPPED;
}

void CheckIsNotAdmin(const std::string& user) {
  if (user != kAdminName) return;
  throw UserError(
      "the admin's files are in the controller's home; to replace one, delete it there and restart "
      "the controller");
}

}  // namespace

CampaignRow Desk::RowFor(const Caller& caller, const std::string& id) const {
  const std::optional<CampaignRow> row = situation_.store.campaigns.Find(id);
  if (!row) {
    throw UserError(
        fmt::format("there is no campaign '{}'; `qaas list` shows the ids", id.substr(0, 100)));
  }
  const bool for_anybody =
      caller.role == Role::kAdmin || (caller.role == Role::kAgent && caller.user.empty());
  if (!for_anybody && row->status.owner() != caller.user)
    throw Refusal(Refusal::Kind::kForbidden, id + " is another user's campaign");
  return *row;
}

std::string Desk::OwnerFor(const Caller& caller, const pb::BlobId& blob) const {
  if (blob.campaign().empty() && caller.role != Role::kAgent) return caller.user;
  return RowFor(caller, blob.campaign()).status.owner();
}

void Desk::CheckRoomFor(const std::string& owner) const {
  const std::int64_t most = situation_.policy.LimitsOf(owner).campaigns;
  if (situation_.store.campaigns.CountQueued(owner) < most) return;
  throw Refusal(Refusal::Kind::kOverLimit,
                fmt::format("{} is at the limit of {} in the queue; wait for one, or cancel one",
                            owner, CountOf(most, "campaign")));
}

pb::CampaignStatus Desk::Submit(const Caller& caller, pb::Submission submission) {
  CampaignRecords& campaigns = situation_.store.campaigns;
  const std::string& owner = caller.user;
  if (!IsPlainName(submission.request_id())) throw UserError("a submission came without its id");
  if (const auto earlier = campaigns.FindRequest(owner, submission.request_id()))
    return earlier->status;

  pb::Campaign& campaign = *submission.mutable_campaign();
  campaign.set_owner(owner);
  docket_.AccountOf(owner);
  CheckBounds(campaign);
  docket_.ChoosePool(campaign);
  CheckRoomFor(owner);
  vault_.CheckLimit(owner, campaign.ByteSizeLong());
  if (const std::string trouble = situation_.Trouble(); !trouble.empty())
    throw std::runtime_error(trouble);
  bookkeeper_.Supply(campaign);
  const Strings digests = BlobsOf(campaign);
  for (const std::string& digest : digests) {
    if (!vault_.Has(owner, digest))
      throw Refusal(Refusal::Kind::kForbidden, "a file of the campaign has not been uploaded");
  }

  Admit(campaign, situation_.unix_seconds,
        [&](const std::string& id) { return campaigns.Find(id).has_value(); });
  const bool shared = situation_.policy.shared;
  campaigns.Add(campaign, submission.request_id(), shared ? Status::QUEUED : Status::STOPPED);
  for (const std::string& digest : digests)
    situation_.store.blobs.Use(campaign.id(), owner, digest);
  Log(Severity::kInfo, "campaign_submitted", {{"campaign", campaign.id()}, {"user", owner}});
  const CampaignRow row = campaigns.Find(campaign.id()).value();
  if (shared) docket_.Open(row);
  return row.status;
}

void Desk::Follow(const Caller& caller, const std::string& id, const Follower& follower) {
  const CampaignRow row = RowFor(caller, id);
  if (!situation_.policy.shared && !HasEnded(row) && docket_.Find(id) == nullptr) docket_.Open(row);
  if (docket_.Find(id) != nullptr) {
    docket_.Follow(id, follower, caller.user);
  } else {
    situation_.CloseLater(follower, nullptr,
                          [follower, last = LastEventOf(row.status)] { follower->Send(last); });
  }
}

void Desk::Stop(const Caller& caller, const std::string& id) {
  RowFor(caller, id);
  docket_.Stop(id);
}

void Desk::Resume(const Caller& caller, const std::string& id) {
  const CampaignRow row = RowFor(caller, id);
  const Status::State state = row.status.state();
  if (state == Status::CANCELLED) throw UserError(id + " was cancelled; `qaas run` starts afresh");
  if (state == Status::FINISHED || docket_.Find(id) != nullptr) return;
  if (!row.has_working_files)
    throw UserError(id + " ended so long ago that its builds are gone; `qaas run` starts afresh");
  const bool shared = situation_.policy.shared;
  docket_.AccountOf(row.status.owner());
  CheckRoomFor(row.status.owner());
  // What failed may have been the node, such as its disk, and not the campaign.
  situation_.store.campaigns.Reopen(id, shared ? Status::QUEUED : Status::STOPPED);
  if (shared) docket_.Open(situation_.store.campaigns.Find(id).value());
}

void Desk::Cancel(const Caller& caller, const std::string& id) {
  const CampaignRow row = RowFor(caller, id);
  if (row.status.state() == Status::CANCELLED) return;
  if (HasEnded(row)) throw UserError(id + " has ended already");
  docket_.Interrupt(id, Status::CANCELLED,
                    caller.user == row.status.owner() ? "The campaign was cancelled."
                                                      : "The admin cancelled the campaign.");
}

void Desk::Delete(const Caller& caller, const std::string& id) {
  const CampaignRow row = RowFor(caller, id);
  if (docket_.Find(id) != nullptr) throw UserError(id + " is in the queue; cancel it first");
  Remove(row);
}

void Desk::Remove(const CampaignRow& row) {
  const std::string& id = row.status.id();
  fleet_.Revoke(id);
  docket_.dossiers().Forget(id);
  vault_.Release(id, row.status.owner());
  situation_.store.campaigns.Delete(id);
  Log(Severity::kInfo, "campaign_deleted", {{"campaign", id}});
}

void Desk::SetPriority(const Caller& caller, const std::string& id, int priority) {
  CampaignRow row = RowFor(caller, id);
  if (HasEnded(row)) throw UserError(id + " has ended already");
  CheckPriority(priority);
  const bool for_all = caller.role == Role::kAdmin && situation_.policy.shared;
  (for_all ? row.admin_priority : row.priority) = priority;
  situation_.store.campaigns.SetPriorities(id, row.priority, row.admin_priority);
  if (ActiveCampaign* active = docket_.Find(id)) {
    active->row.priority = row.priority;
    active->row.admin_priority = row.admin_priority;
    scheduler_.SetPriorities(id, row.priority, row.admin_priority);
  }
}

pb::Acceptance Desk::Accept(const Caller& caller, const std::string& id, const Strings& variants) {
  const CampaignRow row = RowFor(caller, id);
  if (row.status.owner() != caller.user)
    throw Refusal(Refusal::Kind::kForbidden, "only its owner accepts a campaign's builds");
  const std::optional<pb::Report> report = situation_.store.campaigns.Report(id);
  if (!report) throw UserError(id + " has not run to its end, so its builds cannot be references");
  return bookkeeper_.Accept(row.status, *report, variants);
}

std::string Desk::AddUser(const pb::User& user) {
  constexpr std::size_t kMostUsers = 10'000;
  UserRecords& users = situation_.store.users;
  if (!IsPlainName(user.name()) || !IsPlainName(user.account()))
    throw UserError(fmt::format("the name of a user or an account has {}", kPlainNameRule));
  if (user.account() == "root")
    throw UserError("no user's campaigns may run as root; give another --account");
  if (user.account() == "qaas")
    throw UserError("the account qaas can read every user's campaigns; give another --account");
  CheckIsNotAdmin(user.name());
  if (users.AccountOf(user.name())) {
    throw UserError(fmt::format("there is a user {} already; remove it first for a new access file",
                                user.name()));
  }
  if (users.Accounts().size() >= kMostUsers)
    throw Refusal(Refusal::Kind::kOverLimit, fmt::format("the limit is {} users", kMostUsers));
  users.Add(user.name(), user.account());
  Log(Severity::kInfo, "user_added", {{"user", user.name()}, {"account", user.account()}});
  return users.NewToken({Role::kUser, user.name()});
}

void Desk::CheckIsUser(const std::string& user) const {
  CheckIsNotAdmin(user);
  if (!situation_.store.users.AccountOf(user))
    throw UserError(fmt::format("there is no user '{}'; `qaas user list` shows them", user));
}

std::string Desk::AddAgentAccess(const std::string& user) {
  CheckIsUser(user);
  for (const EndedLease& lease : fleet_.Dismiss(user)) docket_.Touch(lease.campaign);
  Log(Severity::kInfo, "agent_access_made", {{"user", user}});
  return situation_.store.users.NewToken({Role::kAgent, user});
}

void Desk::RemoveUser(const std::string& user) {
  CheckIsUser(user);
  docket_.Dismiss(user);
  fleet_.Dismiss(user);
  situation_.store.users.Remove(user);
  Log(Severity::kInfo, "user_removed", {{"user", user}});
}

void Desk::Tidy() {
  constexpr int kMostAtOnce = 20;
  CampaignRecords& campaigns = situation_.store.campaigns;
  const Policy& policy = situation_.policy;
  const auto ended_before = [&](double age, bool with_working_files) {
    return std::isinf(age) ? Strings()
                           : campaigns.EndedBefore(situation_.unix_seconds - std::int64_t(age),
                                                   with_working_files, kMostAtOnce);
  };
  for (const std::string& id : ended_before(policy.keep_campaigns_seconds, false))
    Remove(campaigns.Find(id).value());
  for (const std::string& id : ended_before(policy.keep_working_files_seconds, true)) {
    std::set<std::string> results;
    const pb::Report report = campaigns.Report(id).value();
    for (const pb::Report* part : PartsOf(report))
      results.insert({part->best_build().bundle().digest(), part->best_build().pgo_digest()});
    for (const pb::CompletedTask& completed : campaigns.Results(id))
      results.insert(completed.result().build().log_digest());
    vault_.Release(id, campaigns.Find(id).value().status.owner(), results);
    campaigns.ForgetWorkingFiles(id);
    Log(Severity::kInfo, "working_files_removed", {{"campaign", id}});
  }
}

}  // namespace qaas
