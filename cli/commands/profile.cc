// `qaas profile` needs no plan and keeps nothing, and its program must have the user's folder and
// streams. So it starts a qaas-task itself, with no controller between them.
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "aggregator/profile/profile_report.h"
#include "cli/commands/commands.h"
#include "cli/commands/output.h"
#include "cli/commands/results_folder.h"
#include "common/errors.h"
#include "common/installation.h"
#include "common/secrets.h"
#include "common/shell.h"
#include "common/subprocess.h"
#include "common/task_files.h"
#include "common/yaml/yaml_node.h"

namespace qaas {
namespace {

void CheckProgram(const Strings& command) {
  if (command.empty()) {
    throw UserError("give the command after --, as in: qaas profile -- ./solver input.dat");
  }
  const std::string& name = command.front();
  if (FindProgram(name, CurrentEnvironment())) return;
  std::error_code error;
  const std::string advice = IsProgram(name)           ? "; write ./" + name
                             : fs::exists(name, error) ? "; it is not executable"
                             : name.find(' ') != name.npos
                                 ? "; leave out the quotes, or put sh -c before a line of shell"
                                 : "";
  throw UserError("there is no command " + Quoted(name) + advice);
}

pb::ProfileResult RunTask(const Strings& command, double start_seconds) {
  pb::Assignment assignment;
  assignment.mutable_campaign()->mutable_profiling()->set_start_seconds(start_seconds);
  pb::CommandProfileTask& task = *assignment.mutable_task()->mutable_command_profile();
  task.mutable_arguments()->Assign(command.begin(), command.end());
  for (const std::string& entry : EnvironmentEntries(CurrentEnvironment()))
    task.add_environment(entry);

  const std::string scratch = Lookup(CurrentEnvironment(), "QAAS_SCRATCH");
  const TemporaryFolder folder(scratch.empty() ? fs::temp_directory_path() : fs::path(scratch));
  const fs::path& path = folder.path();
  WriteFile(path / kAssignmentFile, assignment.SerializeAsString());
  // The task would not inherit what nohup has done.
  const bool nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  // Ctrl-C reaches the program by itself.
  std::signal(SIGINT, SIG_IGN);
  const int exit_code = Subprocess({.arguments = {HelperProgram("qaas-task"), path, path, path,
                                                  std::to_string(getpid())},
                                    .own_session = nohup})
                            .Wait();
  std::signal(SIGINT, SIG_DFL);
  pb::TaskResult result;
  if (exit_code != 0 || !result.ParseFromString(ReadFile(path / kResultFile))) {
    throw std::runtime_error("the profile was stopped before it was made");
  }
  if (result.has_error()) throw std::runtime_error(result.error());
  return result.profile();
}

pb::CampaignSummary Summarise(const Strings& command) {
  pb::CampaignSummary summary;
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  summary.set_id(fmt::format("profile-{:%Y%m%d-%H%M%S}-{}", *localtime_r(&now, &local), getpid()));
  summary.set_name(Printable(fs::path(command.front()).filename().string()));
  summary.set_submitted(FormatTime(now));
  // As in: env API_KEY=... ./program --api-key ...
  Environment secrets;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const std::size_t equals = command[i].find('=');
    std::string name = command[i].substr(0, equals);
    std::ranges::replace(name, '-', '_');
    if (equals != std::string::npos) {
      secrets[name] = command[i].substr(equals + 1);
    } else if (name.starts_with('_') && i + 1 < command.size()) {
      secrets[name] = command[i + 1];
    }
  }
  secrets.merge(CurrentEnvironment());
  summary.set_run_command(Redactor(secrets, {}).Shown(ShellJoin(command)));
  (*summary.mutable_software())["qaas"] = Version();
  return summary;
}

}  // namespace

int ProfileCommand(const Arguments& arguments) {
  CheckProgram(arguments.command);
  const double start_seconds =
      arguments.start.empty() ? 0 : YamlNode::OfText("--start", arguments.start).Seconds();
  pb::Report report;
  *report.mutable_campaign() = Summarise(arguments.command);
  const fs::path folder =
      OutFolder(arguments.out.empty() ? "qaas-results/" + report.campaign().id() : arguments.out);
  CheckResultsFolder(folder);

  pb::ProfileResult result = RunTask(arguments.command, start_seconds);
  result.mutable_profile()->set_variant(report.campaign().name());
  *report.mutable_campaign()->mutable_machine() = result.machine();
  AddProfiles({&result}, report);

  // First, since a reader of our output, such as head, may have gone.
  WriteResultsFolder(report, folder);
  fmt::print("\n{}", TerminalReport(report, TerminalAt(STDOUT_FILENO)));
  std::fflush(stdout);
  fmt::print(stderr, "Report: {}\n", ShortPath(folder / "report.html"));
  return result.profile().partial() ? kExitNotMeasured : 0;
}

}  // namespace qaas
