// The nodes that have been seen, the leases that they hold, and the Slurm jobs asked for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "controller/store/database.h"
#include "proto/agents.pb.h"
#include "proto/allocation.pb.h"

namespace qaas {

struct NodeRow {
  pb::Offer offer;
  // Whom alone its token lets it serve. Empty: anybody.
  std::string user;
  bool drained = false;
  std::int64_t seen_unix = 0;
  // Without a name, unless the controller asked Slurm for it.
  pb::Allocation allocation;

  bool allocated() const { return !allocation.name().empty(); }
};

struct LeaseRow {
  std::uint32_t attempt = 0;
  std::string campaign;
  std::string node;
  std::uint32_t cpu_count = 0;
  pb::Task task;
};

class FleetRecords {
 public:
  explicit FleetRecords(Database& database) : database_(database) {}

  std::vector<NodeRow> Nodes() const;
  void SaveNode(const NodeRow& node);
  void ForgetNode(const std::string& name);

  std::vector<LeaseRow> Leases() const;
  // Returns its attempt number.
  std::uint32_t AddLease(const LeaseRow& lease);
  // False if it was over already.
  bool EndLease(std::uint32_t attempt);

  std::vector<pb::Allocation> Allocations() const;
  void SaveAllocation(const pb::Allocation& allocation);
  void ForgetAllocation(const std::string& name);

 private:
  Database& database_;
};

}  // namespace qaas
