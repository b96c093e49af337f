#include "controller/coordinate/allocations.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/blobs/digest.h"
#include "common/daemon/log.h"
#include "common/names.h"
#include "common/refusal.h"

namespace qaas {
namespace {

using Phase = JobStatus::Phase;

constexpr double kSecondsBetweenSubmissions = 1;
// Polls thin out as a job goes on waiting. One whose agent is connected gets none.
constexpr double kShortestPause = 2;
constexpr double kLongestPause = 60;
// Longer than an agent tries, so that its own words come first.
constexpr double kSecondsToConnect = 300;
constexpr int kMostOddStates = 3;
constexpr int kFewestFailedPolls = 5;
// About two hours' worth. Only a campaign that is under way has that patience.
constexpr int kMostPassingFailures = 120;

Caller AgentOf(const pb::Allocation& row) {
  return {Caller::Role::kAgent, row.owner(), row.name()};
}

double PauseAfter(int failures) {
  return std::min(kLongestPause, std::ldexp(kShortestPause, std::min(failures, 10) - 1));
}

// Slurm is busy or away, or the user's other jobs fill their limit.
bool MayPass(const std::string& error) {
  return MatchesAny({"*Unable to contact*", "*timed out*", "*temporarily*", "*MaxSubmit*"}, error);
}

std::string Tell(const JobStatus& status) {
  return fmt::format("Slurm's job {} is {}{}", status.id, status.Describe(),
                     status.comment.empty() ? "" : ": " + LastLines(status.comment, 1));
}

}  // namespace

Allocations::Allocations(Situation& situation, Fleet& fleet, Docket& docket)
    : situation_(situation), fleet_(fleet), docket_(docket) {
  const double now = situation_.now;
  for (const pb::Allocation& row : situation_.store.fleet.Allocations())
    jobs_[row.name()] = {.row = row, .submitted = true, .needed_at = now, .since = now};
  for (const auto& [name, node] : fleet_.nodes()) Welcome(node.row);
}

const Fleet::Node* Allocations::NodeOf(const Job& job) const {
  const auto node = fleet_.nodes().find(job.node);
  return node == fleet_.nodes().end() ? nullptr : &node->second;
}

bool Allocations::IsConnected(const Job& job) const {
  const Fleet::Node* node = NodeOf(job);
  return node != nullptr && node->line;
}

double Allocations::AgeOf(const Job& job) const {
  return double(situation_.unix_seconds - job.row.asked_unix());
}

bool Allocations::MustWait(const std::string& owner, const std::string& pool) const {
  const auto pause = pauses_.find({owner, pool});
  return closed_ || (pause != pauses_.end() && situation_.now < pause->second.until);
}

void Allocations::Request(pb::Allocation row, const Purpose& purpose) {
  row.set_name("qaas-" + RandomHex().substr(0, 10));
  row.set_asked_unix(situation_.unix_seconds);
  situation_.store.fleet.SaveAllocation(row);
  jobs_[row.name()] = {.row = row, .purpose = purpose, .needed_at = situation_.now};
}

void Allocations::End(const std::string& name, const std::string& failure) {
  Job& job = jobs_.at(name);
  if (job.row.ending()) return;
  Log(failure.empty() ? Severity::kInfo : Severity::kWarning, "allocation_ended",
      {{"job", job.row.job_id()}, {"user", job.row.owner()}, {"cause", failure}});
  const Fleet::Node* node = NodeOf(job);
  if (!failure.empty() && !job.worked && (node == nullptr || !node->worked)) Blame(job, failure);
  if (node != nullptr) {
    for (const EndedLease& lease : fleet_.Forget(job.node)) docket_.Touch(lease.campaign);
  }
  situation_.store.users.RevokeToken(AgentOf(job.row));
  situation_.PublishTokens();
  job.row.set_ending(true);
  job.mishaps = 0;
  job.due = 0;
  situation_.store.fleet.SaveAllocation(job.row);
}

void Allocations::Close() {
  closed_ = true;
  for (const auto& [name, job] : jobs_) End(name);
}

void Allocations::Blame(const Job& job, const std::string& failure) {
  Pause& pause = pauses_[{job.row.owner(), job.row.pool().name()}];
  // An old failure says nothing of this one.
  if (situation_.now > pause.until + kLongestPause) pause.failures = 0;
  ++pause.failures;
  pause.until = situation_.now + PauseAfter(pause.failures);
  ActiveCampaign* active = docket_.Find(job.purpose.campaign);
  if (active == nullptr) return;
  Supply& supply = active->supply;
  supply.last_failure = failure;
  if (job.purpose.further) {
    ++supply.further_failures;
  } else if (active->surveying || !MayPass(failure) ||
             ++supply.passing_failures > kMostPassingFailures) {
    ++supply.failures;
  }
}

void Allocations::Remove(const Job& job) {
  const std::string name = job.row.name();
  situation_.store.fleet.ForgetAllocation(name);
  jobs_.erase(name);
}

pb::Allocation Allocations::Vouch(const Caller& caller, const pb::Offer& offer) const {
  if (caller.allocation.empty()) return {};
  const auto found = jobs_.find(caller.allocation);
  if (found == jobs_.end() || found->second.row.ending())
    throw Refusal(Refusal::Kind::kUnknownToken, "its job has been given back");
  const Job& job = found->second;
  if (job.row.job_id().empty()) throw ConnectionLost("Slurm has not told its job's id yet");
  const auto refuse = [](const std::string& cause) {
    throw Refusal(Refusal::Kind::kForbidden, cause);
  };
  if (offer.job().id() != job.row.job_id())
    refuse("this token is for Slurm's job " + job.row.job_id() + " alone");
  if (const std::string account = offer.account().empty() ? "root" : offer.account();
      account != job.row.account()) {
    refuse(fmt::format("the job runs as {}, and not as {}; see `slurm.submit_as`", account,
                       job.row.account()));
  }
  if (offer.job().node_count() != job.row.node_count()) {
    refuse(fmt::format("the job has {}, and not {}", CountOf(offer.job().node_count(), "node"),
                       job.row.node_count()));
  }
  const Fleet::Node* node = NodeOf(job);
  if (node != nullptr && node->row.offer.instance() != offer.instance())
    refuse("this job has had its agent already");
  return job.row;
}

void Allocations::Welcome(const NodeRow& node) {
  const auto job = jobs_.find(node.allocation.name());
  if (job == jobs_.end()) return;
  job->second.node = node.offer.name();
  job->second.needed_at = situation_.now;
}

void Allocations::Watch() {
  const double now = situation_.now;
  for (auto& [name, job] : jobs_) {
    if (job.row.ending()) continue;
    const Fleet::Node* node = NodeOf(job);
    if (node != nullptr && node->worked && !std::exchange(job.worked, true)) {
      ActiveCampaign* active = docket_.Find(job.purpose.campaign);
      if (active != nullptr) active->supply.failures = active->supply.passing_failures = 0;
    }
    // Its port and its certificate went with the controller that asked for it.
    if (!situation_.policy.shared && job.purpose.campaign.empty()) {
      End(name);
    } else if (IsConnected(job)) {
      job.since = now;
      job.due = 0;
      job.status.reset();
    } else if (job.status && job.status->phase() == Phase::kRunning) {
      const double patience = node != nullptr ? situation_.policy.lease_seconds : kSecondsToConnect;
      if (now - job.since > patience) End(name, Tell(*job.status) + ", but its agent is silent");
    } else if ((node == nullptr ? AgeOf(job) : now - job.since) > job.row.pool().wait_seconds()) {
      End(name, fmt::format("{} after the pool's `wait` of {}",
                            job.status ? Tell(*job.status) : "Slurm has given no nodes",
                            FormatDuration(job.row.pool().wait_seconds())));
    }
  }
}

std::optional<SlurmOrder> Allocations::NextOrder() {
  if (!situation_.store_failure.empty()) return std::nullopt;
  for (auto entry = jobs_.begin(); entry != jobs_.end();) {
    const Job& job = (entry++)->second;
    if (!job.row.ending() || job.due > situation_.now) continue;
    if (job.submitted && (!job.status || job.status->phase() != Phase::kEnded))
      return SlurmOrder{SlurmOrder::Kind::kCancel, job.row.account(), {job.row.name()}};
    Remove(job);
  }
  for (auto& [name, job] : jobs_) {
    if (!job.submitted && situation_.now - submitted_at_ >= kSecondsBetweenSubmissions)
      return Submit(job);
  }
  for (const auto& [name, job] : jobs_) {
    if (job.submitted && !job.row.ending() && !IsConnected(job) && job.due <= situation_.now)
      return Poll(job.row.account());
  }
  return std::nullopt;
}

SlurmOrder Allocations::Submit(Job& job) {
  job.submitted = true;
  submitted_at_ = situation_.now;
  const std::string token = situation_.store.users.NewToken(AgentOf(job.row));
  situation_.PublishTokens();
  return {SlurmOrder::Kind::kSubmit,  job.row.account(),      {job.row.name()}, job.row, token,
          job.purpose.wanted_seconds, job.purpose.later_nodes};
}

// Of all the account's jobs at once.
SlurmOrder Allocations::Poll(const std::string& account) {
  SlurmOrder order{SlurmOrder::Kind::kPoll, account};
  for (const auto& [name, job] : jobs_) {
    if (job.submitted && !job.row.ending() && !IsConnected(job) && job.row.account() == account)
      order.names.push_back(name);
  }
  return order;
}

void Allocations::Hear(const SlurmOrder& order, const SlurmAnswer& answer) {
  for (const std::string& name : order.names) {
    const auto found = jobs_.find(name);
    if (found == jobs_.end()) continue;
    Job& job = found->second;
    if (order.kind == SlurmOrder::Kind::kCancel) {
      HearOfCancellation(job, answer);
    } else if (job.row.ending()) {
      continue;
    } else if (order.kind == SlurmOrder::Kind::kSubmit) {
      HearOfSubmission(job, answer);
    } else if (!IsConnected(job)) {
      HearOfPoll(job, answer);
    }
  }
}

void Allocations::HearOfSubmission(Job& job, const SlurmAnswer& answer) {
  job.since = situation_.now;
  job.due = job.since + kShortestPause;
  // It is cancelled all the same, since an sbatch that times out may yet have got through.
  if (!answer.error.empty()) return End(job.row.name(), answer.error);
  job.row.set_job_id(answer.job_id);
  situation_.store.fleet.SaveAllocation(job.row);
  Log(Severity::kInfo, "allocation_asked",
      {{"job", answer.job_id}, {"user", job.row.owner()}, {"pool", job.row.pool().name()}});
}

void Allocations::HearOfPoll(Job& job, const SlurmAnswer& answer) {
  const std::string& name = job.row.name();
  const double now = situation_.now;
  job.due = now + std::clamp((now - job.since) / 4, kShortestPause, kLongestPause);
  if (!answer.error.empty()) {
    job.due = std::max(job.due, now + PauseAfter(++job.mishaps));
    // The longer it has queued, the more its place is worth.
    if (job.mishaps >= kFewestFailedPolls + AgeOf(job) / (2 * kLongestPause))
      End(name, answer.error);
    return;
  }
  // The first, which of a job in several parts is the one with the script.
  const auto listed = std::ranges::find(answer.jobs, name, &JobStatus::name);
  if (listed == answer.jobs.end())
    return End(name, fmt::format("Slurm no longer knows its job {}", job.row.job_id()));
  if (job.row.job_id().empty()) {
    job.row.set_job_id(listed->id.substr(0, listed->id.find_first_not_of("0123456789")));
    situation_.store.fleet.SaveAllocation(job.row);
  }
  const Phase phase = listed->phase();
  if (phase == Phase::kRunning && job.status && job.status->phase() != phase) job.since = now;
  job.status = *listed;
  if (listed->state == "TIMEOUT" || listed->reason == "TimeLimit") return HearOfTimeLimit(job);
  job.mishaps = phase == Phase::kStuck ? job.mishaps + 1 : 0;
  // Its token would admit no second agent.
  const bool requeued = !job.node.empty() && listed->state == "PENDING";
  if (phase == Phase::kEnded || requeued || job.mishaps >= kMostOddStates) End(name, Tell(*listed));
}

void Allocations::HearOfTimeLimit(Job& job) {
  const double limit = job.status.value().limit_seconds.value_or(0);
  if (ActiveCampaign* active = docket_.Find(job.purpose.campaign)) {
    ++active->supply.time_limits_met;
    // One task has used up a whole job, and the next job would be no longer.
    if (!job.node.empty() && !job.worked &&
        (job.row.pool().time_seconds() > 0 || limit < job.purpose.wanted_seconds)) {
      active->supply.dead_end =
          fmt::format("{}: one task takes longer than the {} that the pool or its partition allows",
                      Tell(*job.status), FormatDuration(limit));
    }
  }
  End(job.row.name(), Tell(*job.status));
}

void Allocations::HearOfCancellation(Job& job, const SlurmAnswer& answer) {
  // What refused its sbatch refuses this too.
  const bool never_submitted =
      job.row.job_id().empty() && !job.purpose.campaign.empty() && !MayPass(answer.error);
  if (answer.error.empty() || never_submitted) return Remove(job);
  Log(Severity::kError, "scancel_failed", {{"name", job.row.name()}, {"cause", answer.error}});
  ++job.mishaps;
  job.due = situation_.now + std::min(job.mishaps, 10) * PauseAfter(job.mishaps);
  // Without its token, its agent ends the job as soon as it runs.
  if (AgeOf(job) > 2 * job.row.pool().wait_seconds() && job.mishaps > 10) Remove(job);
}

}  // namespace qaas
