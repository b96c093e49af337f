#pragma once

#include <functional>
#include <thread>

#include "controller/service/engine.h"
#include "controller/slurm/commands.h"

namespace qaas {

// Carries the coordinator's orders to Slurm, one at a time, on a thread of its own. Its destructor
// gives every allocation back, so the engine must still run then.
class Clerk {
 public:
  // How a pool's agents reach the controller.
  using AccessFor = std::function<Access(const pb::Pool&)>;

  Clerk(Engine& engine, SlurmSite site, AccessFor access_for);

 private:
  void Run(const std::stop_token& stop) const;
  // Whether there was an order.
  bool CarryNext(bool closing) const;
  SlurmAnswer Carry(const SlurmOrder& order) const;

  Engine& engine_;
  const SlurmSite site_;
  const AccessFor access_for_;
  std::jthread thread_;
};

}  // namespace qaas
