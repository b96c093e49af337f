// What a task asks of a node, and what a node has.
#pragma once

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

  auto operator<=>(const Demand&) const = default;
};

// The first test that a node fails. The later in this list, the nearer it came.
enum class Fit { kOtherOwner, kLacksLabels, kOtherClass, kTooSmall, kOtherToolset, kBarred, kFits };

Fit FitOf(const NodeTraits& node, const Demand& demand);

// Why no node fits, where `nearest` is the best that any did.
std::string ExplainMisfit(Fit nearest, const Demand& demand);

}  // namespace qaas
