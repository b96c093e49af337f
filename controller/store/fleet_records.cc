#include "controller/store/fleet_records.h"

namespace qaas {

std::vector<NodeRow> FleetRecords::Nodes() const {
  std::vector<NodeRow> nodes;
  for (SqlRows rows =
           database_.Read("SELECT offer, user, drained, seen_unix, allocation FROM nodes");
       rows.Next();) {
    nodes.push_back({rows.Parsed<pb::Offer>(0), rows.Text(1), rows.Integer(2) != 0, rows.Integer(3),
                     rows.Parsed<pb::Allocation>(4)});
  }
  return nodes;
}

void FleetRecords::SaveNode(const NodeRow& node) {
  database_.Write(
      "INSERT OR REPLACE INTO nodes VALUES (?, ?, ?, ?, ?, ?)",
      {node.offer.name(), node.user, node.drained, node.seen_unix, node.offer, node.allocation});
}

void FleetRecords::ForgetNode(const std::string& name) {
  database_.Write("DELETE FROM nodes WHERE name = ?", {name});
}

std::vector<LeaseRow> FleetRecords::Leases() const {
  std::vector<LeaseRow> leases;
  for (SqlRows rows = database_.Read("SELECT attempt, campaign, node, cpu_count, task FROM leases");
       rows.Next();) {
    leases.push_back({std::uint32_t(rows.Integer(0)), rows.Text(1), rows.Text(2),
                      std::uint32_t(rows.Integer(3)), rows.Parsed<pb::Task>(4)});
  }
  return leases;
}

std::uint32_t FleetRecords::AddLease(const LeaseRow& lease) {
  return database_.WriteReturning(
      "INSERT INTO leases (campaign, node, cpu_count, task) VALUES (?, ?, ?, ?) RETURNING attempt",
      {lease.campaign, lease.node, lease.cpu_count, lease.task});
}

bool FleetRecords::EndLease(std::uint32_t attempt) {
  return database_.Write("DELETE FROM leases WHERE attempt = ?", {attempt}) > 0;
}

std::vector<pb::Allocation> FleetRecords::Allocations() const {
  std::vector<pb::Allocation> allocations;
  for (SqlRows rows = database_.Read("SELECT allocation FROM allocations"); rows.Next();)
    allocations.push_back(rows.Parsed<pb::Allocation>(0));
  return allocations;
}

void FleetRecords::SaveAllocation(const pb::Allocation& allocation) {
  database_.Write("INSERT OR REPLACE INTO allocations VALUES (?, ?)",
                  {allocation.name(), allocation});
}

void FleetRecords::ForgetAllocation(const std::string& name) {
  database_.Write("DELETE FROM allocations WHERE name = ?", {name});
}

}  // namespace qaas
