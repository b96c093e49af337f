#pragma once

#include <vector>

#include "agent/nodes/wire.h"
#include "common/slurm/own_job.h"
#include "common/subprocess.h"

namespace qaas {

// A qaas-task on each other node of the job, all under one srun. They sleep between orders.
class Outposts {
 public:
  // Keeps its files in `folder`.
  Outposts(const OwnJob& job, fs::path folder);
  Outposts(const Outposts&) = delete;
  ~Outposts();

  // One answer from each, whose files last until the next call. Throws Cancelled, in Slurm's words,
  // if srun ends.
  std::vector<Arrived> Ask(const pb::OutpostOrder& order, const fs::path& file = {});

 private:
  // Until the channel has these events.
  void Await(short events);
  [[noreturn]] void Fail(const std::string& otherwise);

  const std::size_t count_;
  const fs::path folder_;
  std::optional<TemporaryFolder> arrivals_;
  Descriptor channel_;
  Descriptor complaints_ = MemoryFile();
  std::optional<Subprocess> srun_;
};

}  // namespace qaas
