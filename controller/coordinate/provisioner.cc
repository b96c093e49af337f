#include "controller/coordinate/provisioner.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/slurm/pool.h"
#include "controller/coordinate/pools.h"

namespace qaas {
namespace {

// A campaign that has just had a result may not have been planned again yet.
constexpr double kShortestIdleSeconds = 2;
// Of queued work for each job that it has, before another is worth its start and its warm-up.
constexpr double kSecondsWorthAJob = 30;
constexpr double kUsualJobSeconds = 2 * 3600;
constexpr double kErrandSeconds = 120;

bool IsFor(const pb::Allocation& row, const pb::Campaign& campaign) {
  return !row.ending() && row.owner() == campaign.owner() &&
         row.pool().name() == campaign.pool().name() &&
         row.slurm_account() == campaign.slurm_account();
}

bool HasSizeFor(const pb::Allocation& row, const Demand& demand) {
  return row.node_count() >= demand.node_count && row.node_count() <= demand.most_nodes;
}

// Against the limits. One that cannot be cancelled must not block its pool.
bool Counts(const Allocations::Job& job) { return !job.row.ending() || job.mishaps == 0; }

std::string Awaited(const Allocations::Job& job) {
  if (job.row.job_id().empty())
    return "Slurm is asked for " + CountOf(job.row.node_count(), "node");
  const bool runs = job.status && job.status->phase() == JobStatus::Phase::kRunning;
  return fmt::format("Slurm's job {}, of {}, is {}{}", job.row.job_id(),
                     CountOf(job.row.node_count(), "node"),
                     job.status ? job.status->Describe() : "submitted",
                     runs ? ", but its agent has not connected" : "");
}

}  // namespace

void Provisioner::Provide() {
  const std::vector<Want> wants = Wants();
  for (const auto& [name, job] : allocations_.jobs()) GiveBackIfIdle(job, wants);
  std::vector<std::pair<std::string, std::string>> hopeless;
  for (const Want& want : wants) {
    try {
      if (want.served_by.empty()) {
        ProvideFirst(want);
      } else {
        ProvideFurther(want, wants);
      }
      const Supply& supply = want.active->supply;
      if (want.active->errand && !supply.waiting.empty() &&
          double(situation_.unix_seconds - want.active->brief.submitted_unix()) > kErrandSeconds) {
        throw std::runtime_error("no node can be asked: " + supply.waiting);
      }
    } catch (const StoreFailure&) {
      throw;
    } catch (const std::runtime_error& error) {
      hopeless.emplace_back(want.active->id(), error.what());
    }
  }
  for (const auto& [id, reason] : hopeless) docket_.Fail(id, reason);
}

// Those without a job first, by how long they have had none.
std::vector<Provisioner::Want> Provisioner::Wants() {
  std::vector<Want> wants;
  for (const auto& [id, known] : docket_.all()) {
    if (!known.brief.has_pool()) continue;
    ActiveCampaign& active = *docket_.Find(id);
    active.supply.waiting.clear();
    const std::optional<Backlog> backlog = scheduler_.BacklogOf(id);
    if (!backlog) continue;
    Want& want = wants.emplace_back(Want{&active, *backlog});
    for (const auto& [name, job] : allocations_.jobs()) {
      if (!IsFor(job.row, active.brief) || !HasSizeFor(job.row, *backlog->demand) ||
          !WhyNotServing(job, *backlog).empty()) {
        continue;
      }
      want.served_by.push_back(&job);
      allocations_.MarkNeeded(name);
    }
    std::optional<double>& since = active.supply.lacking_since;
    since = want.served_by.empty() ? std::optional(since.value_or(situation_.now)) : std::nullopt;
  }
  std::ranges::sort(wants, {}, [](const Want& want) {
    return std::pair(want.active->supply.lacking_since.value_or(HUGE_VAL), want.active->number);
  });
  return wants;
}

std::string Provisioner::WhyNotServing(const Job& job, const Backlog& backlog) const {
  const Fleet::Node* node = allocations_.NodeOf(job);
  if (node == nullptr) return "";
  if (node->row.drained) return "it is drained";
  if (!node->trouble.empty()) return node->trouble;
  const Fit fit = FitOf(scheduler_.Traits(job.node), *backlog.demand);
  if (fit == Fit::kBarred) return node->turned_down.empty() ? "it is unfit" : node->turned_down;
  if (fit != Fit::kFits)
    return ExplainMisfit(fit, *backlog.demand) + "; see the pool's `constraint`";
  const double left = std::max(0.0, node->ends_at - situation_.now);
  const double needed = SecondsToAllow(backlog.next_seconds);
  if (needed <= left) return "";
  return fmt::format("the job had {} left, and the next task needs {}", FormatDuration(left),
                     FormatDuration(needed));
}

void Provisioner::GiveBackIfIdle(const Job& job, const std::vector<Want>& wants) {
  const pb::Allocation& row = job.row;
  if (row.ending()) return;
  const Fleet::Node* node = allocations_.NodeOf(job);
  if (node != nullptr && !node->leases.empty()) allocations_.MarkNeeded(row.name());
  const double idle = situation_.now - job.needed_at;
  if (idle < kShortestIdleSeconds) return;

  bool in_the_way = false;
  std::string failure;
  for (const Want& want : wants) {
    const pb::Campaign& campaign = want.active->brief;
    const bool lacks = want.served_by.empty() && !want.active->errand;
    in_the_way |=
        lacks && (campaign.owner() == row.owner() || campaign.pool().name() == row.pool().name());
    if (campaign.id() == job.purpose.campaign && node != nullptr &&
        HasSizeFor(row, *want.backlog.demand))
      failure = "Slurm gave " + node->hosts() + ", but " + WhyNotServing(job, want.backlog);
  }
  const bool may_be_wanted = std::ranges::any_of(
      docket_.all(), [&](const auto& active) { return IsFor(row, active.second.brief); });
  // Slurm is being asked what has become of it.
  if (may_be_wanted && node != nullptr && !node->line) return;
  // One that is still queued costs nothing, and its successor would start at the back.
  const bool too_long = node != nullptr && idle >= row.pool().idle_seconds();
  if (in_the_way || !failure.empty() || !may_be_wanted || too_long)
    allocations_.End(row.name(), failure);
}

void Provisioner::ProvideFirst(const Want& want) {
  Supply& supply = want.active->supply;
  const pb::Campaign& campaign = want.active->brief;
  const pb::Pool& pool = PoolOf(campaign, situation_.policy);
  if (!supply.dead_end.empty()) throw std::runtime_error(supply.dead_end);
  if (supply.failures >= situation_.policy.attempts) {
    throw std::runtime_error(
        fmt::format("no Slurm job did any work, in {} in a row. The last time: {}",
                    CountOf(supply.failures, "attempt"), supply.last_failure));
  }
  if (const double needed = SecondsToAllow(want.backlog.next_seconds);
      pool.time_seconds() > 0 && needed > pool.time_seconds()) {
    throw std::runtime_error(fmt::format("its next task needs {}, and the pool's `time` is {}",
                                         FormatDuration(needed),
                                         FormatDuration(pool.time_seconds())));
  }
  // How the last one ends decides whether to ask again, and for how long.
  const bool awaits_verdict = std::ranges::any_of(allocations_.jobs(), [&](const auto& entry) {
    const Job& job = entry.second;
    const Fleet::Node* node = allocations_.NodeOf(job);
    return job.purpose.campaign == campaign.id() && node != nullptr &&
           (!node->worked || !node->line);
  });
  if (awaits_verdict || allocations_.MustWait(campaign.owner(), pool.name())) {
    supply.waiting = "Slurm is asked again shortly" +
                     (supply.last_failure.empty() ? "" : "; the last time: " + supply.last_failure);
  } else if (supply.waiting = LimitReached(want, pool); supply.waiting.empty()) {
    const bool asked_for = std::ranges::any_of(allocations_.jobs(), [&](const auto& entry) {
      const Job& job = entry.second;
      return job.node.empty() && IsFor(job.row, campaign) &&
             HasSizeFor(job.row, *want.backlog.demand);
    });
    if (!asked_for) Request(want, pool, false);
  } else if (!want.active->errand && !IsAtOwnLimit(want)) {
    MakeRoomFor(campaign.owner(), pool);
  }
  if (situation_.now - supply.lacking_since.value() < 3 * kShortestIdleSeconds &&
      supply.last_failure.empty()) {
    // Most likely its last job is only now being given back.
    supply.waiting =
        "it needs a new Slurm job, of " + CountOf(want.backlog.demand->node_count, "node");
  }
}

void Provisioner::ProvideFurther(const Want& want, const std::vector<Want>& wants) {
  const pb::Campaign& campaign = want.active->brief;
  std::uint32_t cpu_count = 0;
  std::size_t unused = 0;
  for (const Job* job : want.served_by) {
    const Fleet::Node* node = allocations_.NodeOf(*job);
    if (node != nullptr) cpu_count = node->row.offer.cpu_count();
    if (node == nullptr || node->leases.empty()) ++unused;
  }
  if (cpu_count == 0) {
    want.active->supply.waiting = Awaited(*want.served_by.front());
    return;
  }
  if (want.active->supply.further_failures >= situation_.policy.attempts) return;
  const pb::Pool& pool = PoolOf(campaign, situation_.policy);
  if (allocations_.MustWait(campaign.owner(), pool.name()) || !LimitReached(want, pool).empty())
    return;
  double seconds = 0;
  std::size_t tasks = 0;
  for (const Want& other : wants) {
    if (other.served_by != want.served_by) continue;
    seconds += other.backlog.alone_seconds + other.backlog.shared_seconds / cpu_count;
    tasks += other.backlog.tasks;
  }
  // One at each tick, so that those of the owner's other campaigns count it.
  const bool just_asked = std::ranges::any_of(
      allocations_.jobs(), [](const auto& job) { return !job.second.submitted; });
  if (!just_asked && tasks > unused && seconds > kSecondsWorthAJob * double(want.served_by.size()))
    Request(want, pool, true);
}

bool Provisioner::IsAtOwnLimit(const Want& want) const {
  std::size_t nodes = want.backlog.demand->node_count;
  for (const auto& [name, job] : allocations_.jobs()) {
    if (Counts(job) && job.row.owner() == want.active->owner()) nodes += job.row.node_count();
  }
  return nodes > situation_.policy.LimitsOf(want.active->owner()).nodes;
}

std::string Provisioner::LimitReached(const Want& want, const pb::Pool& pool) const {
  const std::string& owner = want.active->owner();
  if (IsAtOwnLimit(want))
    return fmt::format("{} is at the limit of {}", owner,
                       CountOf(situation_.policy.LimitsOf(owner).nodes, "node"));
  const auto jobs = std::ranges::count_if(allocations_.jobs(), [&](const auto& entry) {
    return Counts(entry.second) && entry.second.row.pool().name() == pool.name();
  });
  return jobs < pool.at_once() ? ""
                               : fmt::format("its pool is at the limit of {} at once",
                                             CountOf(pool.at_once(), "job"));
}

// An owner with no job in a full pool gets one of whoever has several, once its tasks are done.
void Provisioner::MakeRoomFor(const std::string& owner, const pb::Pool& pool) {
  std::map<std::string, std::vector<const Job*>> by_owner;
  std::size_t count = 0;
  for (const auto& [name, job] : allocations_.jobs()) {
    if (!Counts(job) || job.row.pool().name() != pool.name()) continue;
    const Fleet::Node* node = allocations_.NodeOf(job);
    if (job.row.ending() || job.row.owner() == owner || (node != nullptr && node->row.drained))
      return;
    by_owner[job.row.owner()].push_back(&job);
    ++count;
  }
  if (count < pool.at_once()) return;
  const auto& jobs = std::ranges::max_element(by_owner, {}, [](const auto& its) {
                       return its.second.size();
                     })->second;
  if (jobs.size() < 2) return;
  const Job& newest =
      *std::ranges::max(jobs, {}, [](const Job* job) { return job->row.asked_unix(); });
  if (allocations_.NodeOf(newest) == nullptr) {
    allocations_.End(newest.row.name());
  } else {
    fleet_.Drain(newest.node, true);
  }
}

void Provisioner::Request(const Want& want, const pb::Pool& pool, bool further) {
  const ActiveCampaign& active = *want.active;
  pb::Allocation row;
  row.set_owner(active.owner());
  row.set_account(active.account);
  row.set_slurm_account(active.brief.slurm_account());
  *row.mutable_pool() = pool;
  row.set_node_count(std::max(1U, want.backlog.demand->node_count));
  // Only a task of unknown length runs into the time limit.
  const double seconds =
      std::max(std::ldexp(kUsualJobSeconds, std::min(active.supply.time_limits_met, 4)),
               2 * SecondsToAllow(want.backlog.next_seconds));
  allocations_.Request(std::move(row), {active.id(), further, seconds,
                                        active.surveying ? MostNodesOf(active.brief) : 0});
}

}  // namespace qaas
