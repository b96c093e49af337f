// What a task asks of a node, and what a node has.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace qaas {

using Labels = std::map<std::string, std::string>;

struct NodeTraits {
  enum class Availability { kOpen, kEndingTasks, kTroubled, kDrained, kOffline };

  std::string name;
  std::string node_class;
  std::string toolset;
  std::uint32_t cpu_count = 0;
  std::uint32_t core_count = 0;
  Labels labels;
  // It serves only this user; or else only the users of this account; or else anybody.
  std::string user;
  std::string account;
  Availability availability = Availability::kOpen;
  // An agent in a Slurm job stands for all of that job's nodes, until the job ends.
  std::uint32_t node_count = 1;
  double ends_at = HUGE_VAL;
  // Empty unless the controller asked for that job.
  std::string pool;
  std::string slurm_account;
};

// What is empty or 0 asks for nothing.
struct Demand {
  std::string owner;
  std::string account;
  Labels labels;
  std::string node_class;
  std::string toolset;
  std::uint32_t cpu_count = 0;
  std::uint32_t core_count = 0;
  // By name.
  std::set<std::string> only;
  std::set<std::string> barred;
  std::uint32_t node_count = 0;
  // These two must be the node's, even where they are empty.
  std::string pool;
  std::string slurm_account;
  // Of a pool's allocation, which small work must not keep.
  std::uint32_t most_nodes = 0;

  auto operator<=>(const Demand&) const = default;
};

// The first test that a node fails. The later in this list, the nearer it came.
enum class Fit {
  kOtherOwner,
  kOtherPool,
  kLacksLabels,
  kOtherClass,
  kTooSmall,
  kOtherToolset,
  kBarred,
  kFits
};

Fit FitOf(const NodeTraits& node, const Demand& demand);

// What a task of that estimate must have left of a job: enough for its files and a slow run too.
inline double SecondsToAllow(double estimated_seconds) { return 1.2 * estimated_seconds + 10; }

// Why no node fits, where `nearest` is the best that any did.
std::string ExplainMisfit(Fit nearest, const Demand& demand);

}  // namespace qaas
