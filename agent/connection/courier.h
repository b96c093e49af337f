#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

#include "agent/connection/link.h"

namespace qaas {

// Moves blobs over whichever connection is up, and tries again until it has. For any thread.
class Courier {
 public:
  using Transfer = std::function<void(const Peer&, grpc::ClientContext&)>;
  // Thrown by Carry.
  struct Recalled {};

  // What one task fetches, which its revocation ends. Only the courier looks inside.
  struct Trips {
    grpc::ClientContext* call = nullptr;
    bool recalled = false;
  };

  // Null while there is none. Transfers over the last one start again.
  void SetLink(std::shared_ptr<AgentLink> link);
  // Passes on what trying again would not mend.
  void Carry(Trips& trips, const Transfer& transfer);
  void Recall(Trips& trips);
  void RecallAll();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<AgentLink> link_;
  std::set<grpc::ClientContext*> calls_;
  bool all_recalled_ = false;
};

}  // namespace qaas
