#include "agent/run/seated_entrant.h"

#include "common/errors.h"

namespace qaas {

namespace {

pb::Layout LayoutFor(const pb::Campaign& campaign, const pb::RoundTask::Entrant& entrant) {
  return entrant.has_layout() ? entrant.layout() : LayoutOf(campaign.run());
}

}  // namespace

RunNodes NodesFor(const pb::Campaign& campaign,
                  const std::vector<const pb::RoundTask::Entrant*>& entrants,
                  const Workspace& workspace) {
  std::uint32_t count = 1;
  Strings digests;
  for (const pb::RoundTask::Entrant* entrant : entrants) {
    count = std::max(count, NodeCountOf(LayoutFor(campaign, *entrant)));
    Append(digests, BlobsOfRun(campaign.run(), *entrant));
  }
  return {count, digests, workspace};
}

Strings BlobsOfRun(const pb::Run& run, const pb::RoundTask::Entrant& entrant) {
  Strings digests = {entrant.bundle().digest()};
  if (!entrant.inputs_digest().empty()) digests.push_back(entrant.inputs_digest());
  for (const pb::Input& input : run.inputs()) {
    if (input.has_digest() && input.link()) digests.push_back(input.digest());
  }
  return digests;
}

SeatedEntrant Seat(const pb::Campaign& campaign, const pb::RoundTask::Entrant& entrant,
                   const RunNodes& nodes) {
  SeatedEntrant seated{campaign, entrant};
  const pb::Layout layout = LayoutFor(campaign, entrant);
  pb::Run& run = *seated.campaign.mutable_run();
  run.set_ranks(layout.ranks());
  run.set_threads(layout.threads());
  run.set_placement(layout.placement());
  run.set_nodes(NodeCountOf(layout));
  auto& vars = *seated.entrant.mutable_recipe()->mutable_variant()->mutable_vars();
  for (const auto& [name, value] : layout.vars()) vars[name] = value;
  try {
    for (std::uint32_t node = 0; node < run.nodes(); ++node) {
      for (std::vector<int>& cpus : Place(nodes.all().at(node).offered, ShareOf(layout, node))) {
        seated.seating.push_back(std::move(cpus));
        seated.nodes.push_back(node);
      }
    }
  } catch (const UserError& error) {
    seated.problem = error.what();
    if (entrant.has_layout()) return seated;
    throw UserError("`run`: " + seated.problem + "; ask for fewer " +
                    (layout.ranks() > 1 ? "ranks or " : "") + "threads, or give qaas more CPUs");
  }
  return seated;
}

}  // namespace qaas
