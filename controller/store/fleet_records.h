// The nodes that have been seen, and the leases that they hold.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "controller/store/database.h"
#include "proto/agents.pb.h"

namespace qaas {

struct NodeRow {
  pb::Offer offer;
  // Whom alone its token lets it serve. Empty: anybody.
  std::string user;
  bool drained = false;
  std::int64_t seen_unix = 0;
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

 private:
  Database& database_;
};

}  // namespace qaas
