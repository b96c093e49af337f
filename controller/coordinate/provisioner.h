// Decides which Slurm jobs to ask for, and which to give back, from the tasks that are queued.
#pragma once

#include <vector>

#include "controller/coordinate/allocations.h"

namespace qaas {

class Provisioner {
 public:
  Provisioner(Situation& situation, const Scheduler& scheduler, Fleet& fleet, Docket& docket,
              Allocations& allocations)
      : situation_(situation),
        scheduler_(scheduler),
        fleet_(fleet),
        docket_(docket),
        allocations_(allocations) {}

  // Due at each tick.
  void Provide();

 private:
  using Job = Allocations::Job;
  // A campaign with a pool and queued tasks.
  struct Want {
    ActiveCampaign* active = nullptr;
    Backlog backlog;
    // The jobs that could take its next task, now or once they run.
    std::vector<const Job*> served_by;
  };

  std::vector<Want> Wants();
  // Empty where it could.
  std::string WhyNotServing(const Job& job, const Backlog& backlog) const;
  void GiveBackIfIdle(const Job& job, const std::vector<Want>& wants);
  // Throws std::runtime_error where the campaign cannot go on.
  void ProvideFirst(const Want& want);
  void ProvideFurther(const Want& want, const std::vector<Want>& wants);
  bool IsAtOwnLimit(const Want& want) const;
  // Empty if another job of that size may be asked for.
  std::string LimitReached(const Want& want, const pb::Pool& pool) const;
  void MakeRoomFor(const std::string& owner, const pb::Pool& pool);
  void Request(const Want& want, const pb::Pool& pool, bool further);

  Situation& situation_;
  const Scheduler& scheduler_;
  Fleet& fleet_;
  Docket& docket_;
  Allocations& allocations_;
};

}  // namespace qaas
