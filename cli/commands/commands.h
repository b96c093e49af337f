// Each command returns its exit code, or throws.
#pragma once

#include <string>

#include "common/errors.h"
#include "common/text.h"
#include "proto/outcome.h"

namespace qaas {

inline int ExitCodeFor(const std::exception& error) {
  return dynamic_cast<const UserError*>(&error) != nullptr ? kExitBadInput : kExitNotMeasured;
}

// What the command line said. Each command reads its own part.
struct Arguments {
  std::string file = "qaas.yaml";
  std::string folder = ".";
  std::string id;
  std::string variant;
  std::string out;
  std::string start;
  // A job file of QaaS.
  std::string from;
  // Empty: the private controller.
  std::string access;
  // Of a node, a user or a campaign.
  std::string name;
  std::string account;
  // For `qaas blame`, which is a run that has these.
  std::string good;
  std::string bad;
  std::string workload;
  std::string references;
  std::string on_finish;
  int priority = 0;
  Strings ids;
  Strings variants;
  Strings files;
  Strings overrides;
  Strings command;
  bool json = false;
  bool slurm = false;
  bool record = false;
  bool restart = false;
};

int InitCommand(const Arguments& arguments);
int PlanCommand(const Arguments& arguments);
int RunCommand(const Arguments& arguments);
int ResumeCommand(const Arguments& arguments);
int CancelCommand(const Arguments& arguments);
int ListCommand(const Arguments& arguments);
int DeleteCommand(const Arguments& arguments);
int ReportCommand(const Arguments& arguments);
int LogsCommand(const Arguments& arguments);
int HistoryCommand(const Arguments& arguments);
int AcceptCommand(const Arguments& arguments);
int ForgetCommand(const Arguments& arguments);
int WithCommand(const Arguments& arguments);
int ProfileCommand(const Arguments& arguments);
int DoctorCommand(const Arguments& arguments);
int SubmitCommand(const Arguments& arguments);
int WaitCommand(const Arguments& arguments);
int QueueCommand(const Arguments& arguments);
int NodesCommand(const Arguments& arguments);
int PriorityCommand(const Arguments& arguments);
int DrainCommand(const Arguments& arguments);
int UndrainCommand(const Arguments& arguments);
int BackupCommand(const Arguments& arguments);
int UserAddCommand(const Arguments& arguments);
int UserAgentCommand(const Arguments& arguments);
int UserRemoveCommand(const Arguments& arguments);
int UserListCommand(const Arguments& arguments);

}  // namespace qaas
