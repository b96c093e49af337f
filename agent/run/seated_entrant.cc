#include "agent/run/seated_entrant.h"

#include "agent/topology/machine.h"
#include "agent/topology/topology.h"
#include "common/errors.h"

namespace qaas {

Topology OfferedTopology() {
  pb::Machine machine;
  SetCpus(TopologyOf(LoadHwloc()), OfferedCpus(), machine);
  return OfferedBy(machine);
}

SeatedEntrant Seat(const pb::Campaign& campaign, const pb::RoundTask::Entrant& entrant,
                   const Topology& offered) {
  SeatedEntrant seated{campaign, entrant};
  const pb::Layout layout = entrant.has_layout() ? entrant.layout() : LayoutOf(campaign.run());
  pb::Run& run = *seated.campaign.mutable_run();
  run.set_ranks(layout.ranks());
  run.set_threads(layout.threads());
  run.set_placement(layout.placement());
  auto& vars = *seated.entrant.mutable_recipe()->mutable_variant()->mutable_vars();
  for (const auto& [name, value] : layout.vars()) vars[name] = value;
  try {
    seated.seating = Place(offered, layout);
  } catch (const UserError& error) {
    seated.problem = error.what();
    if (entrant.has_layout()) return seated;
    throw UserError("`run`: " + seated.problem + "; ask for fewer " +
                    (layout.ranks() > 1 ? "ranks or " : "") + "threads, or give qaas more CPUs");
  }
  return seated;
}

}  // namespace qaas
