#include "controller/coordinate/coordinator.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/refusal.h"
#include "controller/coordinate/offers.h"

namespace qaas {

Coordinator::Coordinator(Situation& of_controller, Vault& its_vault)
    : situation(of_controller), vault(its_vault) {
  scheduler.SetTime(situation.now);
  if (!situation.policy.shared) return;
  for (const CampaignRow& row : situation.store.campaigns.Queued()) docket.Open(row);
}

void Coordinator::SetTime(double now, std::int64_t unix_seconds) {
  situation.now = now;
  situation.unix_seconds = unix_seconds;
  scheduler.SetTime(now);
}

void Coordinator::Receive(const AgentLine& line, const Caller& caller, pb::AgentMessage message) {
  if (!situation.store_failure.empty()) throw ConnectionLost(situation.store_failure);
  if (message.has_hello()) {
    if (!caller.user.empty()) docket.AccountOf(caller.user);
    const pb::Offer& offer = message.hello().offer();
    NodeRow row = RowOf(offer, caller, situation.policy, allocations.Vouch(caller, offer));
    allocations.Welcome(row);
    intake.Lose(fleet.Join(line, std::move(row), message.hello()));
    if (!situation.policy.shared) TouchThoseThatWait(true);
  } else if (message.has_completion()) {
    intake.Complete(line, std::move(*message.mutable_completion()));
  } else {
    intake.Lose(fleet.Hear(line, message.heartbeat()));
  }
}

double Coordinator::TickSeconds() const {
  return std::min(1.0, situation.policy.lease_seconds / 8);
}

void Coordinator::Tick() {
  ticked_ = true;
  if (!situation.store_failure.empty()) return;
  intake.Lose(fleet.Expire());
  TouchThoseThatWait(fleet.TakeChange());
  EnforceTimeLimits();
  allocations.Watch();
  provisioner.Provide();

  const Policy& policy = situation.policy;
  const double tidy_every =
      std::min({10.0, policy.keep_working_files_seconds, policy.keep_campaigns_seconds});
  if (situation.now - tidied_at_ >= tidy_every) {
    tidied_at_ = situation.now;
    desk.Tidy();
  }
  if (situation.now - swept_at_ >= std::min(3600.0, policy.keep_uploads_seconds)) {
    swept_at_ = situation.now;
    vault.Sweep(situation.unix_seconds - std::int64_t(policy.keep_uploads_seconds));
  }
}

// For something other than the end of a task.
void Coordinator::TouchThoseThatWait(bool nodes_changed) {
  const bool shared = situation.policy.shared;
  const bool all = !shared && (nodes_changed || !situation.Trouble().empty());
  for (const auto& [id, active] : docket.all()) {
    if (all || active.missing || !active.scouting.empty() ||
        (!shared && !active.brief.has_pool() && scheduler.LoadOf(id).running == 0) ||
        (nodes_changed && (active.surveying || scheduler.IsStranded(id))))
      docket.Touch(id);
  }
}

void Coordinator::EnforceTimeLimits() {
  std::vector<std::pair<std::string, std::string>> over;
  for (const auto& [id, active] : docket.all()) {
    const double limit = situation.policy.LimitsOf(active.owner()).node_seconds;
    if (std::isinf(limit) || docket.NodeSeconds(active) <= limit) continue;
    over.emplace_back(
        id, fmt::format("the campaign has used up {}'s limit of {} of node time; with a smaller "
                        "measure.budget a verdict comes in time",
                        active.owner(), FormatDuration(limit)));
  }
  for (const auto& [id, reason] : over) docket.Fail(id, reason);
}

void Coordinator::Settle() {
  constexpr std::size_t kMostBytesAtOnce = 16 << 20;
  placed_ = false;
  if (situation.store_failure.empty()) replanner.PlanSome();
  if (situation.Trouble().empty()) {
    const std::vector<Booking> started = scheduler.Place(kMostBytesAtOnce);
    placed_ = !started.empty();
    for (const Booking& booking : started) {
      const ActiveCampaign& active = *docket.Find(booking.campaign);
      fleet.Assign(booking, active.brief, active.account);
      docket.Changed(booking.campaign);
    }
  }
  docket.Announce(std::exchange(ticked_, false));
}

void Coordinator::HangUp(const std::exception_ptr& why) {
  fleet.HangUp(why);
  docket.HangUp(why);
}

}  // namespace qaas
