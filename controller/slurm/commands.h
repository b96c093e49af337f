// Runs Slurm's own commands.
#pragma once

#include <string>

#include "common/yaml/access_file.h"
#include "controller/slurm/order.h"

namespace qaas {

struct SlurmSite {
  // Goes before a command for another account than the controller's, which {user} stands for.
  Strings submit_as = {"sudo", "-n", "-u", "{user}"};
  // A line of shell that starts qaas-agent on a node. Empty: this installation's.
  std::string agent;
};

// Each takes as long as Slurm does, up to a few minutes. `access` lacks only the token.
SlurmAnswer SubmitJob(const SlurmOrder& order, const SlurmSite& site, Access access);
SlurmAnswer PollJobs(const SlurmOrder& order, const SlurmSite& site);
SlurmAnswer CancelJob(const SlurmOrder& order, const SlurmSite& site);

}  // namespace qaas
