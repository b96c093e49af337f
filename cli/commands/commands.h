// Each command returns its exit code, or throws.
#pragma once

#include <string>

#include "common/text.h"

namespace qaas {

inline constexpr int kExitVerdict = 0;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitNotMeasured = 3;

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
  // Of a node or a user.
  std::string name;
  std::string account;
  int priority = 0;
  Strings files;
  Strings overrides;
  Strings command;
  bool json = false;
  bool slurm = false;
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
