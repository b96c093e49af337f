#include "controller/coordinate/pools.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/blobs/digest.h"
#include "common/slurm/pool.h"

namespace qaas {
namespace {

bool HasLabels(const pb::Pool& pool, const pb::Campaign& campaign) {
  return std::ranges::all_of(campaign.node_labels(), [&](const auto& label) {
    const auto own = pool.labels().find(label.first);
    return own != pool.labels().end() && own->second == label.second;
  });
}

const pb::Pool* Named(const std::string& name, const Policy& policy) {
  const auto pool = std::ranges::find(policy.pools, name, &pb::Pool::name);
  return pool == policy.pools.end() ? nullptr : &*pool;
}

[[noreturn]] void Refuse(const pb::Campaign& campaign, const std::string& cause) {
  FailAt(campaign.nodes_location(), "nodes: " + cause);
}

const pb::Pool& AskedFor(const pb::Campaign& campaign, const Policy& policy) {
  const std::string& name = campaign.pool().name();
  if (name.empty()) Refuse(campaign, "a shared controller has its own pools; give `pool` a name");
  const pb::Pool* pool = Named(name, policy);
  if (pool == nullptr) {
    Strings names;
    names.reserve(policy.pools.size());
    for (const pb::Pool& known : policy.pools) names.push_back(known.name());
    Refuse(campaign,
           fmt::format("the controller has no pool {}; {}", Quoted(name),
                       names.empty() ? "it does not use Slurm" : Suggestion(name, names)));
  }
  if (!HasLabels(*pool, campaign)) Refuse(campaign, "the pool " + name + " lacks these `labels`");
  return *pool;
}

const pb::Pool* Choose(const pb::Campaign& campaign, const Policy& policy, bool has_agents) {
  if (campaign.has_pool()) return &AskedFor(campaign, policy);
  const bool charged = !campaign.slurm_account().empty();
  if (has_agents && !charged) return nullptr;
  for (const pb::Pool& pool : policy.pools) {
    if (HasLabels(pool, campaign)) return &pool;
  }
  if (charged) Refuse(campaign, "`account` is for Slurm, and the controller has no pool that fits");
  return nullptr;
}

}  // namespace

void SettlePool(const Policy& policy, bool has_agents, pb::Campaign& campaign) {
  if (!campaign.slurm_account().empty() && !IsSlurmName(campaign.slurm_account()))
    Refuse(campaign, "`account` is no name for Slurm");
  if (const std::size_t most = policy.LimitsOf(campaign.owner()).nodes;
      MostNodesOf(campaign) > most) {
    Refuse(campaign, fmt::format("a run of {} nodes is over {}'s limit of {}",
                                 MostNodesOf(campaign), campaign.owner(), most));
  }
  if (policy.shared) {
    const pb::Pool* pool = Choose(campaign, policy, has_agents);
    campaign.clear_pool();
    if (pool == nullptr) return;
    campaign.mutable_pool()->set_name(pool->name());
    // For the report.
    campaign.mutable_pool()->set_cpu_count(pool->cpu_count());
  } else if (campaign.has_pool()) {
    // So that campaigns that ask for the same share their jobs.
    campaign.mutable_pool()->set_name(DigestOf(campaign.pool().SerializeAsString()).substr(0, 12));
  }
}

const pb::Pool& PoolOf(const pb::Campaign& campaign, const Policy& policy) {
  const pb::Pool* pool = policy.shared ? Named(campaign.pool().name(), policy) : &campaign.pool();
  if (pool == nullptr)
    throw std::runtime_error("the controller no longer has the pool " + campaign.pool().name());
  return *pool;
}

}  // namespace qaas
