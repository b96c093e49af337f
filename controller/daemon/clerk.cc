#include "controller/daemon/clerk.h"

#include <condition_variable>

#include "common/daemon/log.h"

namespace qaas {

Clerk::Clerk(Engine& engine, SlurmSite site, AccessFor access_for)
    : engine_(engine),
      site_(std::move(site)),
      access_for_(std::move(access_for)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void Clerk::Run(const std::stop_token& stop) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (!stop.stop_requested()) {
    if (!CarryNext(false))
      stopped.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
  }
  while (CarryNext(true)) {
  }
}

bool Clerk::CarryNext(bool closing) const {
  try {
    // It is stored by now, so a job is never submitted that a later controller would not know of.
    const std::optional<SlurmOrder> order = engine_.Ask([&](Coordinator& coordinator) {
      if (closing) coordinator.allocations.Close();
      return coordinator.allocations.NextOrder();
    });
    if (!order) return false;
    const SlurmAnswer answer = Carry(*order);
    engine_.Ask([&](Coordinator& coordinator) { coordinator.allocations.Hear(*order, answer); });
    return true;
  } catch (const std::exception& error) {
    Log(Severity::kDebug, "slurm_order_held", {{"cause", error.what()}});
    return false;
  }
}

SlurmAnswer Clerk::Carry(const SlurmOrder& order) const {
  try {
    if (order.kind == SlurmOrder::Kind::kPoll) return PollJobs(order, site_);
    if (order.kind == SlurmOrder::Kind::kCancel) return CancelJob(order, site_);
    return SubmitJob(order, site_, access_for_(order.allocation.pool()));
  } catch (const std::exception& error) {
    return {Printable(error.what())};
  }
}

}  // namespace qaas
