// The commands that end in a results folder: run, submit, wait, resume and report.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/campaign/campaign_file.h"
#include "cli/campaign/queueing.h"
#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"
#include "cli/commands/progress_display.h"
#include "cli/commands/results_folder.h"
#include "common/refusal.h"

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

// Who submitted a campaign deletes it if it is bad input. Who only watches does not stop it.
enum class Part { kSubmitter, kResumer, kWatcher };

int FollowToTheEnd(ControllerLink& controller, const std::string& id, const fs::path& folder,
                   Part part) {
  CatchInterruptions();
  fmt::print(stderr, "Campaign {}\n", id);
  const std::optional<pb::CampaignEvent> last = ShowProgress(controller, id);
  if (!last && part == Part::kWatcher && controller.shared()) {
    fmt::print(stderr, "The campaign goes on. `qaas wait {}` follows it again.\n", id);
    return 128 + interrupted_by;
  }
  if (!last && controller.shared()) controller.Stop(id);
  if (!last || last->state() == pb::CampaignStatus::STOPPED) {
    const std::string why = last ? Printable(last->ending().message()) : "";
    fmt::print(stderr, "Stopped{}. `qaas resume {}` carries on.\n",
               why.empty() ? "" : ", as " + why, id);
    return last ? kExitNotMeasured : 128 + interrupted_by;
  }
  const pb::Ending& ending = last->ending();
  if (ending.kind() == pb::Ending::BAD_INPUT) {
    if (part == Part::kSubmitter) controller.Delete(id);
    throw UserError(ending.message());
  }
  if (ending.kind() != pb::Ending::VERDICT)
    fmt::print(stderr, "qaas: {}\n", Printable(ending.message()));
  Present(controller, controller.Report(id), folder);
  return ending.kind() == pb::Ending::VERDICT ? kExitVerdict : kExitNotMeasured;
}

// Without an id, the caller's latest that was stopped.
pb::CampaignStatus FindCampaign(ControllerLink& controller, const std::string& id) {
  if (!id.empty()) return controller.Status(id);
  const pb::CampaignList list = controller.List();
  for (int i = list.campaigns_size() - 1; i >= 0; --i) {
    const pb::CampaignStatus& status = list.campaigns(i);
    if (status.state() == pb::CampaignStatus::STOPPED && !status.results_folder().empty())
      return status;
  }
  throw UserError("there is no stopped campaign; `qaas list` shows the ids");
}

fs::path UsualFolder() { return fs::current_path() / "qaas-results"; }

// The campaign's own, unless it is another user's or was submitted on another machine.
fs::path ResultsFolderFor(const pb::CampaignStatus& status, const Arguments& arguments) {
  fs::path folder = status.results_folder();
  std::error_code out_of_reach;
  if (!arguments.out.empty()) {
    folder = OutFolder(arguments.out);
  } else if (!arguments.access.empty() &&
             !fs::is_directory(folder.parent_path().parent_path(), out_of_reach)) {
    folder = UsualFolder() / status.id();
  }
  CheckResultsFolder(folder);
  return folder;
}

CampaignRequest RequestFor(const std::string& file, const Arguments& arguments) {
  return {file, arguments.overrides, CurrentEnvironment()};
}

Venue VenueOf(const Arguments& arguments) {
  return {!arguments.access.empty(), arguments.slurm, CurrentEnvironment()};
}

// The link is made only once the file has been read, so that a mistake starts no controller.
pb::CampaignStatus Submit(const std::string& file, const Arguments& arguments,
                          std::optional<ControllerLink>& controller) {
  const TemporaryFolder packed;
  const BlobStore blobs(packed.path());
  pb::Campaign campaign = PackCampaign(RequestFor(file, arguments), Families::Load(), blobs);
  ChooseVenue(VenueOf(arguments), campaign);
  campaign.set_results_folder(arguments.out.empty() ? UsualFolder() / ""
                                                    : OutFolder(arguments.out));
  if (ValidUtf8(campaign.results_folder()) != campaign.results_folder())
    throw UserError("the results folder's path is not UTF-8; choose another with --out");
  if (!controller) controller.emplace(arguments);
  return controller->Submit(campaign, blobs);
}

}  // namespace

int RunCommand(const Arguments& arguments) {
  CheckResultsFolder(arguments.out.empty() ? UsualFolder() / "ID" : OutFolder(arguments.out));
  std::optional<ControllerLink> controller;
  const pb::CampaignStatus status = Submit(arguments.file, arguments, controller);
  return FollowToTheEnd(*controller, status.id(), status.results_folder(), Part::kSubmitter);
}

int SubmitCommand(const Arguments& arguments) {
  const Strings files = arguments.files.empty() ? Strings{arguments.file} : arguments.files;
  // So that a mistake in one queues none.
  for (const std::string& file : files) {
    pb::Campaign campaign = CheckCampaign(RequestFor(file, arguments), Families::Load());
    ChooseVenue(VenueOf(arguments), campaign);
  }
  std::optional<ControllerLink> controller;
  for (const std::string& file : files) {
    try {
      fmt::print("{}\n", Submit(file, arguments, controller).id());
    } catch (const std::exception&) {
      if (files.size() > 1) fmt::print(stderr, "{} and those after it are not queued:\n", file);
      throw;
    }
    std::fflush(stdout);
  }
  if (!controller->shared())
    fmt::print(stderr, "Without --access, a campaign runs only while `qaas wait ID` follows it.\n");
  return 0;
}

int WaitCommand(const Arguments& arguments) {
  ControllerLink controller(arguments);
  const pb::CampaignStatus status = controller.Status(arguments.id);
  return FollowToTheEnd(controller, status.id(), ResultsFolderFor(status, arguments),
                        Part::kWatcher);
}

int ResumeCommand(const Arguments& arguments) {
  ControllerLink controller(arguments);
  const pb::CampaignStatus status = FindCampaign(controller, arguments.id);
  const fs::path folder = ResultsFolderFor(status, arguments);
  controller.Resume(status.id());
  return FollowToTheEnd(controller, status.id(), folder, Part::kResumer);
}

int ReportCommand(const Arguments& arguments) {
  ControllerLink controller(arguments);
  const pb::Report report = controller.Report(arguments.id);
  if (!report.has_verdict()) fmt::print("{}", TerminalReport(report, TerminalAt(STDOUT_FILENO)));
  Present(controller, report, ResultsFolderFor(controller.Status(arguments.id), arguments));
  return 0;
}

}  // namespace qaas
