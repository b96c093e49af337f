// The controller's state in memory, all of which follows from the store. It has no clock, thread or
// socket: its driver hands it events, calls Settle, commits, and only then lets anybody hear.
#pragma once

#include "controller/coordinate/bookkeeper.h"
#include "controller/coordinate/desk.h"
#include "controller/coordinate/intake.h"
#include "controller/coordinate/provisioner.h"
#include "controller/coordinate/views.h"

namespace qaas {

class Coordinator {
 public:
  // A shared controller takes up its queue again.
  Coordinator(Situation& situation, Vault& vault);
  Coordinator(const Coordinator&) = delete;

  void SetTime(double now, std::int64_t unix_seconds);
  void Receive(const AgentLine& line, const Caller& caller, pb::AgentMessage message);
  // Ends leases, enforces limits and tidies. Due every TickSeconds.
  void Tick();
  double TickSeconds() const;
  // Plans, and starts what can start.
  void Settle();
  // Settle has more to do.
  bool HasBacklog() const {
    return (placed_ || replanner.HasBacklog()) && situation.store_failure.empty();
  }
  // Ends every open call at once.
  void HangUp(const std::exception_ptr& why);

  Situation& situation;
  Vault& vault;
  Scheduler scheduler;
  Fleet fleet{situation, scheduler};
  Docket docket{situation, scheduler, fleet};
  Bookkeeper bookkeeper{situation, vault};
  Replanner replanner{situation, scheduler, fleet, docket, vault, bookkeeper};
  Intake intake{situation, fleet, docket, vault, replanner};
  Desk desk{situation, scheduler, fleet, docket, vault, bookkeeper};
  Allocations allocations{situation, fleet, docket};
  Provisioner provisioner{situation, scheduler, fleet, docket, allocations};
  Views views{situation, scheduler, fleet, docket};

 private:
  void TouchThoseThatWait(bool nodes_changed);
  void EnforceTimeLimits();

  double tidied_at_ = -HUGE_VAL;
  double swept_at_ = -HUGE_VAL;
  bool ticked_ = false;
  // More may have been held back for its size.
  bool placed_ = false;
};

}  // namespace qaas
