#include "controller/coordinate/replanner.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/daemon/log.h"
#include "controller/coordinate/pools.h"
#include "controller/coordinate/suspect.h"

namespace qaas {
namespace {

// In tasks listed and results read, each of which takes about 20 µs. The first is for campaigns
// that have tasks to go on with, and the second is how long callers may be kept waiting.
constexpr double kWorkASecond = 1000;
constexpr std::size_t kWorkAtOnce = 500;

QueuedTask Packed(const pb::Task& task, std::shared_ptr<const Demand> demand,
                  const ActiveCampaign& active) {
  QueuedTask queued = Queued(task);
  queued.demand = std::move(demand);
  queued.payload = task.SerializeAsString();
  queued.weight = queued.payload.size() + active.brief_bytes;
  if (queued.use == QueuedTask::Use::kShared && active.lost_tasks.contains(task.key()))
    queued.use = QueuedTask::Use::kAlone;
  return queued;
}

}  // namespace

void Replanner::PlanSome() {
  credit_ = std::min(kWorkASecond, credit_ + kWorkASecond * (situation_.now - credited_at_));
  credited_at_ = situation_.now;
  for (const std::size_t end = work_ + kWorkAtOnce; work_ < end;) {
    ActiveCampaign* active = docket_.NextToPlan(true);
    if (active == nullptr && credit_ > 0) active = docket_.NextToPlan(false);
    if (active == nullptr) break;
    const std::string id = active->id();
    const bool idle = scheduler_.IsIdle(id);
    const std::size_t before = work_++;
    try {
      const Suspect suspect(id);
      Replan(*active);
    } catch (const StoreFailure&) {
      throw;
    } catch (const std::exception& error) {
      docket_.Fail(id, error.what());
    }
    if (!idle) credit_ -= double(work_ - before);
    docket_.Changed(id);
  }
}

bool Replanner::HasBacklog() const {
  return docket_.HasTurns(true) || (credit_ > 0 && docket_.HasTurns(false));
}

void Replanner::GiveUp(const std::string& reason) {
  no_agent_reason_ = reason;
  for (const auto& [id, active] : docket_.all()) docket_.Touch(id);
}

void Replanner::Replan(ActiveCampaign& active) {
  if (AwaitsBlob(active)) return;
  Plan plan;
  if (active.errand) {
    plan.tasks = {active.errand->task};
  } else {
    const Dossier& dossier = docket_.dossiers().Read(active.id());
    plan = PlanCampaign(dossier.campaign, situation_.families, dossier.history);
    work_ += plan.tasks.size() + dossier.history.size();
  }
  if (plan.ending) {
    const pb::CampaignStatus status = active.row.status;
    if (const std::optional<pb::Report> report = docket_.Conclude(status.id(), *plan.ending))
      bookkeeper_.Record(status, *report);
    return;
  }
  if (!no_agent_reason_.empty() && !active.brief.has_pool())
    throw std::runtime_error(no_agent_reason_);
  if (const std::string trouble = situation_.Trouble();
      !trouble.empty() && !situation_.policy.shared) {
    throw std::runtime_error(trouble + "; free some space, then use `qaas resume`");
  }
  active.progress = plan.progress;
  active.surveying = plan.tasks.at(0).has_survey();
  if (active.surveying) {
    Survey(active, plan.tasks[0]);
  } else {
    Enqueue(active, plan.tasks);
  }
}

// Where no copy comes, the campaign goes back to the task that made the file.
bool Replanner::AwaitsBlob(ActiveCampaign& active) {
  constexpr int kMostRewinds = 3;
  if (!active.missing) return false;
  const std::string digest = active.missing->digest;
  const bool mended = vault_.Has(active.owner(), digest);
  if (!mended && (situation_.now < active.missing->deadline || vault_.IsArriving(digest))) {
    scheduler_.SetTasks(active.id(), {});
    return true;
  }
  active.missing.reset();
  if (mended) return false;

  const History& history = docket_.dossiers().Read(active.id()).history;
  const auto maker = std::ranges::find_if(history, [&](const pb::CompletedTask& completed) {
    return Contains(completed.result().output_digests(), digest);
  });
  if (maker == history.end() || ++active.rewinds > kMostRewinds) {
    throw std::runtime_error(fmt::format(
        "the stored file {}, {}, is damaged, and no node has a copy; submit the campaign again",
        digest,
        maker == history.end() ? "the source, an input or a reference" : "which a task made"));
  }
  Log(Severity::kWarning, "campaign_rewound",
      {{"campaign", active.id()}, {"task", maker->task().key()}});
  fleet_.Revoke(active.id());
  situation_.store.campaigns.Rewind(active.id(), maker->task().key());
  docket_.dossiers().Forget(active.id());
  return false;
}

Prospect Replanner::ProspectOf(const std::string& node) const {
  const NodeTraits& traits = scheduler_.Traits(node);
  const Fleet::Node& known = fleet_.nodes().at(node);
  return {node,
          traits.node_class,
          traits.toolset,
          known.compilers(),
          traits.node_count,
          known.row.offer.job().limit_seconds()};
}

void Replanner::Survey(ActiveCampaign& active, const pb::Task& task) {
  Demand demand = DemandOf(task, active.brief, active.account, active.bars);
  const bool pooled = active.brief.has_pool();
  // Where no node is large enough, the largest shows what can be done.
  const std::uint32_t wanted = std::exchange(demand.cpu_count, 0);
  for (const NodeTraits* node : scheduler_.NodesFor(demand)) {
    if (situation_.policy.shared && !pooled)
      demand.cpu_count = std::max(demand.cpu_count, std::min(wanted, node->cpu_count));
  }

  if (!active.scouting.empty()) {
    std::vector<Prospect> prospects;
    for (const NodeTraits* node : scheduler_.NodesFor(demand)) {
      const Fleet::Node& known = fleet_.nodes().at(node->name);
      // One that is only now offline may be on its way back, as after a restart.
      if (!known.row.drained && situation_.now - known.heard <= situation_.policy.lease_seconds)
        prospects.push_back(ProspectOf(node->name));
    }
    // A pool's nodes are taken to be alike.
    if (!pooled) demand.only = active.scouting.WorthAsking(task.survey(), prospects);
    if (demand.only.empty() && scheduler_.LoadOf(active.id()).running == 0) {
      pb::CompletedTask completed;
      *completed.mutable_task() = task;
      *completed.mutable_result() = active.scouting.Merged(prospects);
      pb::SurveyResult& survey = *completed.mutable_result()->mutable_survey();
      if (pooled) {
        survey.set_node_count(PoolOf(active.brief, situation_.policy).at_once());
        survey.clear_most_nodes();
      }
      survey.set_node_count(std::min<std::size_t>(
          survey.node_count(), situation_.policy.LimitsOf(active.owner()).nodes));
      if (active.errand) {
        active.errand->answer.set_value(survey);
        docket_.Stop(std::string(active.id()));
        return;
      }
      active.scouting = {};
      docket_.dossiers().AddResult(active.id(), std::move(completed), 0);
      situation_.counters.set_results_stored(situation_.counters.results_stored() + 1);
      Replan(active);
      return;
    }
  }
  CheckHope(active, task, demand);
  scheduler_.SetTasks(active.id(), {Packed(task, std::make_shared<Demand>(demand), active)});
  if (active.errand && situation_.policy.shared && !pooled && !scheduler_.HasOpenNode(demand) &&
      active.scouting.empty()) {
    throw std::runtime_error("no node can be asked: " + scheduler_.WhyWaiting(active.id()));
  }
}

void Replanner::Enqueue(ActiveCampaign& active, const std::vector<pb::Task>& tasks) {
  std::map<Demand, std::shared_ptr<const Demand>> demands;
  std::vector<QueuedTask> queue;
  queue.reserve(tasks.size());
  for (const pb::Task& task : tasks) {
    auto& [demand, shared] =
        *demands.try_emplace(DemandOf(task, active.brief, active.account, active.bars)).first;
    if (!shared) {
      CheckHope(active, task, demand);
      shared = std::make_shared<Demand>(demand);
    }
    queue.push_back(Packed(task, shared, active));
  }
  scheduler_.SetTasks(active.id(), std::move(queue));
  StopIfOutOfTime(active);
}

// A private controller that runs in a Slurm job will get no other.
void Replanner::StopIfOutOfTime(const ActiveCampaign& active) {
  if (situation_.policy.shared || active.brief.has_pool()) return;
  const std::optional<Backlog> backlog = scheduler_.BacklogOf(active.id());
  if (!backlog || scheduler_.LoadOf(active.id()).running > 0) return;
  const double needed = SecondsToAllow(backlog->next_seconds);
  for (const NodeTraits* node : scheduler_.NodesFor(*backlog->demand)) {
    const double left = std::max(0.0, node->ends_at - situation_.now);
    if (needed <= left) continue;
    docket_.Stop(std::string(active.id()),
                 fmt::format("its Slurm job had {} left, and its next task needs {}",
                             FormatDuration(left), FormatDuration(needed)));
    return;
  }
}

// A shared controller waits for a node with the right labels or class, which may yet join.
void Replanner::CheckHope(const ActiveCampaign& active, const pb::Task& task,
                          const Demand& demand) const {
  const bool shared = situation_.policy.shared;
  if (active.brief.has_pool() || (!shared && !fleet_.HasOwnAgent())) return;
  const Fit nearest = scheduler_.NearestFit(demand).value_or(Fit::kFits);
  if (nearest == Fit::kFits || (shared && nearest <= Fit::kOtherClass)) return;
  if (nearest == Fit::kBarred) {
    throw std::runtime_error(fmt::format("no node can take its task '{}'; {}", task.title(),
                                         active.bars.ReasonFor(task)));
  }
  throw std::runtime_error(ExplainMisfit(nearest, demand) +
                           (nearest == Fit::kOtherClass ? "; resume it there" : ""));
}

}  // namespace qaas
