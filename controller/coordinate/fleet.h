// The nodes, their agents' connections, and the leases that they hold.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "controller/coordinate/situation.h"
#include "controller/schedule/scheduler.h"
#include "proto/agents.pb.h"

namespace qaas {

// One open call. Both functions only queue their work, and do nothing once it has ended.
template <typename Message>
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void Send(Message message) = 0;
  // Null for a call that ends well.
  virtual void Close(const std::exception_ptr& why) = 0;
};

using AgentLine = std::shared_ptr<Listener<pb::ControllerMessage>>;

struct EndedLease : LeaseRow {
  // Empty where the task is not to blame.
  std::string cause_of_loss;
};

class Fleet {
 public:
  struct Node {
    NodeRow row;
    // Null while it is offline.
    AgentLine line;
    std::weak_ptr<pb::ControllerMessage> pending;
    double heard = 0;
    std::string trouble;
    // Why it could not do its last task, if it could not.
    std::string turned_down;
    // It has done a task.
    bool worked = false;
    // Of its Slurm job.
    double ends_at = HUGE_VAL;
    // By attempt.
    std::set<std::uint32_t> leases;
    // Tasks that its agent still has though nobody wants them. It takes no other meanwhile.
    std::set<std::uint32_t> strays;
    Strings compilers() const { return ToStrings(row.offer.compilers()); }
    // As results name it. A job's id would make each job on one host look like another machine.
    const std::string& hosts() const {
      return row.allocated() ? row.offer.job().node_list() : row.offer.name();
    }
  };
  struct Lease {
    LeaseRow row;
    // The scheduler knows of it, as its campaign is active.
    bool booked = false;
  };

  // Every stored lease gets a whole term in which its agent may come back.
  Fleet(Situation& situation, Scheduler& scheduler);

  // Those that return leases have ended them.
  std::vector<EndedLease> Join(const AgentLine& line, NodeRow row, const pb::Hello& hello);
  std::vector<EndedLease> Hear(const AgentLine& line, const pb::Heartbeat& heartbeat);
  // Acknowledges it. Absent unless that node holds that lease.
  std::optional<EndedLease> Complete(const AgentLine& line, const pb::Lease& lease);
  // Its leases last until their term is over.
  void Drop(const AgentLine& line);
  std::vector<EndedLease> Expire();
  // Those that the user started.
  std::vector<EndedLease> Dismiss(const std::string& user);
  std::vector<EndedLease> Forget(const std::string& name);
  void HangUp(const std::exception_ptr& why);

  void Assign(const Booking& booking, const pb::Campaign& brief, const std::string& account);
  // For a campaign that has just been added to the scheduler.
  void Book(const std::string& campaign);
  // No result of its tasks in hand will count.
  void Revoke(const std::string& campaign);
  // `lack` is empty where the node did the task.
  void NoteOutcome(const std::string& node, const std::string& lack) {
    nodes_.at(node).turned_down = lack;
    nodes_.at(node).worked |= lack.empty();
  }
  void AskFor(const pb::WantedBlob& wanted);
  void Drain(const std::string& name, bool drained);

  const std::map<std::string, Node>& nodes() const { return nodes_; }
  const Lease& lease(std::uint32_t attempt) const { return leases_.at(attempt); }
  // Of the first few of its tasks in hand.
  Strings Titles(const std::string& campaign) const;
  // One that is connected, and no allocation's.
  bool HasOwnAgent() const;
  // Whether the nodes or their offers have changed since the last call.
  bool TakeChange() { return std::exchange(changed_, false); }

 private:
  Node* NodeOn(const AgentLine& line);
  void Admit(const NodeRow& row);
  pb::ControllerMessage& MessageTo(Node& node);
  void Disconnect(Node& node, const std::exception_ptr& why);
  EndedLease End(std::uint32_t attempt, const std::string& cause_of_loss);
  void EndAll(Node& node, const std::string& cause_of_loss, std::vector<EndedLease>& ended);
  void RevokeStray(Node& node, const pb::Lease& lease);
  void Forget(const std::string& name, std::vector<EndedLease>& ended);
  void Publish(const Node& node);

  Situation& situation_;
  Scheduler& scheduler_;
  std::map<std::string, Node> nodes_;
  std::map<AgentLine, std::string> names_;
  std::map<std::uint32_t, Lease> leases_;
  std::set<std::pair<std::string, std::uint32_t>> leases_by_campaign_;
  bool changed_ = false;
};

}  // namespace qaas
