#include "cli/campaign/queueing.h"

#include <fmt/format.h>

#include "cli/campaign/fields.h"
#include "cli/campaign/layout.h"
#include "common/errors.h"
#include "common/names.h"
#include "common/slurm/own_job.h"
#include "common/slurm/pool.h"
#include "common/yaml/labels.h"

namespace qaas {

namespace {

YamlMap NodesMap(const YamlMap& top) {
  return {top.OrNothing("nodes"), {"count", "labels", "pool", "account"}};
}

// A name is one of a shared controller's pools, or with --slurm a partition.
pb::Pool ReadPoolChoice(const YamlNode& node) {
  if (node.kind() == YamlNode::Kind::kMap) return ReadPool(node, PoolOwner::kUser);
  pb::Pool pool;
  pool.set_name(ReadSlurmName(node));
  return pool;
}

}  // namespace

void ReadNodeCount(const YamlMap& top, const YamlMap& run_keys, pb::Run& run) {
  const std::optional<YamlNode> node = NodesMap(top).Find("count");
  const std::uint32_t count = node ? ReadCount(*node) : 1;
  if (count == 1) return;
  if (run.ranks() == 0) node->Fail("only MPI runs across nodes; give `run.ranks`, or write 1");
  if (!run_keys.Find("ranks")) run.set_ranks(count);
  if (run.ranks() < count) {
    node->Fail(fmt::format(
        "{} nodes need at least as many `run.ranks`, which count those of all nodes", count));
  }
  run.set_nodes(count);
}

void ReadQueueing(const YamlMap& top, pb::Campaign& campaign) {
  const YamlMap nodes = NodesMap(top);
  campaign.set_nodes_location(top.Find("nodes").value_or(top.node()).location());
  if (const auto pool = nodes.Find("pool")) *campaign.mutable_pool() = ReadPoolChoice(*pool);
  if (const auto account = nodes.Find("account"))
    campaign.set_slurm_account(ReadSlurmName(*account));
  Fill(campaign.mutable_node_labels(), ReadLabels(nodes.OrNothing("labels")));
  if (const auto priority = top.Find("priority"))
    campaign.set_priority(int(priority->Integer(-kHighestPriority, kHighestPriority)));
}

void ChooseVenue(const Venue& venue, pb::Campaign& campaign) {
  const std::string& location = campaign.nodes_location();
  if (venue.shared) {
    if (venue.slurm) throw UserError("a shared controller asks Slurm itself; leave out --slurm");
    return;
  }
  if (!venue.slurm) {
    if (campaign.has_pool() || !campaign.slurm_account().empty()) {
      FailAt(location,
             "nodes: `pool` and `account` are for asking Slurm; add --slurm, or to run here remove "
             "them, as with --set nodes.pool= --set nodes.account=");
    }
    if (const std::string job = Lookup(venue.submitter, "SLURM_JOB_ID");
        !job.empty() && !OwnJobIn(venue.submitter)) {
      throw UserError("this shell has Slurm's job " + Quoted(job) +
                      ", but is on none of its nodes; put `srun -N1 -n1 --overlap` before the "
                      "command, or add --slurm");
    }
    return;
  }
  if (!FindProgram("sbatch", venue.submitter))
    throw UserError("--slurm needs Slurm's commands, and sbatch is not in the PATH");
  if (!campaign.node_labels().empty())
    FailAt(location,
           "nodes: with --slurm, `labels` name nothing; choose with `pool: {constraint: ...}`");
  if (campaign.pool().at_once() > 0) return;
  const std::string partition = campaign.pool().name();
  *campaign.mutable_pool() = ReadPool(YamlNode::OfNothing(location), PoolOwner::kUser);
  campaign.mutable_pool()->set_partition(partition);
}

}  // namespace qaas
