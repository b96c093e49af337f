#pragma once

#include "tests/service/cluster.h"

namespace qaas {

// A real Slurm of two nodes, which see neither the project nor the home nor each other's scratch.
// Qaas() runs on its login host, as the account nobody, with a private controller.
class SlurmCluster : public Cluster {
 protected:
  void SetUp() override;
  // No job may be left.
  void TearDown() override;

  // As root.
  Captured OnHost(const std::string& host, const std::string& line) const;
  Command QaasCommand(Strings arguments) const override;
  // In the background, with its output in `run.log`.
  Subprocess Start(const Strings& arguments) const;

  // The lines of `squeue`, in that format, for the jobs in those states.
  Strings Jobs(const std::string& format = "%i", const std::string& states = "all") const;
  bool AllJobsHaveEnded() const;
  // Waits until a program of that name runs on a node.
  bool Runs(const std::string& program) const;

  // Before each command on the login host.
  Strings as_user_ = {"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"};
  // The nodes share the scratch folder too.
  bool shared_scratch_ = false;

 private:
  bool up_ = false;
};

}  // namespace qaas
