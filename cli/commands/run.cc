// The commands that end in a results folder: run, resume and report.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/campaign/campaign_file.h"
#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"
#include "cli/commands/progress_display.h"
#include "cli/commands/results_folder.h"
#include "common/errors.h"
#include "common/rpc/channel.h"

namespace qaas {
namespace {

volatile std::sig_atomic_t interrupted_by = 0;

// A second signal ends the command at once.
void CatchInterruptions() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { interrupted_by = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void Present(ControllerLink& controller, const pb::Report& report, const fs::path& folder) {
  if (report.has_verdict()) fmt::print("{}", TerminalReport(report, TerminalAt(STDOUT_FILENO)));
  std::fflush(stdout);
  WriteResultsFolder(report, folder, &controller);
  fmt::print(stderr, "Report: {}\n", ShortPath(folder / "report.html"));
}

std::optional<pb::CampaignEvent> ShowProgress(ControllerLink& controller, const std::string& id) {
  ProgressDisplay display;
  try {
    return controller.Follow(
        id, [&](const pb::CampaignEvent& event) { display.Show(event); },
        [&] {
          display.Tick();
          return interrupted_by == 0;
        });
  } catch (const ConnectionLost& error) {
    throw std::runtime_error(fmt::format("{}; `qaas resume {}` carries on", error.what(), id));
  }
}

int FollowToTheEnd(ControllerLink& controller, const std::string& id, const fs::path& folder) {
  CatchInterruptions();
  fmt::print(stderr, "Campaign {}\n", id);
  const std::optional<pb::CampaignEvent> last = ShowProgress(controller, id);
  if (!last) {
    fmt::print(stderr, "Stopped. `qaas resume {}` carries on.\n", id);
    return 128 + interrupted_by;
  }
  const pb::Ending& ending = last->ending();
  if (ending.kind() == pb::Ending::BAD_INPUT) {
    controller.Delete(id);
    throw UserError(ending.message());
  }
  if (ending.kind() != pb::Ending::VERDICT) fmt::print(stderr, "qaas: {}\n", ending.message());
  Present(controller, controller.Report(id), folder);
  return ending.kind() == pb::Ending::VERDICT ? kExitVerdict : kExitNotMeasured;
}

// Without an id, the latest that was stopped.
pb::CampaignStatus FindCampaign(ControllerLink& controller, const std::string& id) {
  const pb::CampaignList list = controller.List();
  for (int i = list.campaigns_size() - 1; i >= 0; --i) {
    const pb::CampaignStatus& status = list.campaigns(i);
    if (id.empty() ? status.state() == pb::CampaignStatus::STOPPED : status.id() == id)
      return status;
  }
  throw UserError(fmt::format("there is no {}; `qaas list` shows the ids",
                              id.empty() ? "stopped campaign" : "campaign '" + id + "'"));
}

fs::path ResultsFolderFor(const pb::CampaignStatus& status, const Arguments& arguments) {
  fs::path folder =
      arguments.out.empty() ? fs::path(status.results_folder()) : OutFolder(arguments.out);
  CheckResultsFolder(folder);
  return folder;
}

}  // namespace

int RunCommand(const Arguments& arguments) {
  const fs::path usual = fs::current_path() / "qaas-results";
  CheckResultsFolder(arguments.out.empty() ? usual / "ID" : OutFolder(arguments.out));

  std::optional<TemporaryFolder> packed(std::in_place);
  const BlobStore blobs(packed->path());
  pb::Campaign campaign = PackCampaign({arguments.file, arguments.overrides, CurrentEnvironment()},
                                       Families::Load(), blobs);
  campaign.set_results_folder(arguments.out.empty() ? usual / "" : OutFolder(arguments.out));
  if (ValidUtf8(campaign.results_folder()) != campaign.results_folder())
    throw UserError("the results folder's path is not UTF-8; choose another with --out");

  ControllerLink controller;
  const pb::CampaignStatus status = controller.Submit(campaign, blobs);
  packed.reset();
  return FollowToTheEnd(controller, status.id(), status.results_folder());
}

int ResumeCommand(const Arguments& arguments) {
  ControllerLink controller;
  const pb::CampaignStatus status = FindCampaign(controller, arguments.id);
  return FollowToTheEnd(controller, status.id(), ResultsFolderFor(status, arguments));
}

int ReportCommand(const Arguments& arguments) {
  ControllerLink controller;
  const pb::Report report = controller.Report(arguments.id);
  if (!report.has_verdict()) fmt::print("{}", TerminalReport(report, TerminalAt(STDOUT_FILENO)));
  Present(controller, report, ResultsFolderFor(FindCampaign(controller, arguments.id), arguments));
  return 0;
}

}  // namespace qaas
