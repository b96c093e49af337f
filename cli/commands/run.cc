// The commands that end in a results folder: run, blame, submit, wait, resume and report.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/campaign/results_marker.h"
#include "cli/commands/commands.h"
#include "cli/commands/finish_hook.h"
#include "cli/commands/output.h"
#include "cli/commands/results_folder.h"
#include "cli/commands/submission.h"
#include "cli/commands/sweep_run.h"
#include "common/errors.h"
#include "common/shell.h"

namespace qaas {
namespace {

Finish Present(const pb::Report& report, const fs::path& folder, Part part,
               const std::function<void()>& write) {
  const bool has_news = report.has_verdict() || report.has_blame() || report.has_sweep() ||
                        !report.regressions().empty();
  if (!report.problem().empty() && part != Part::kReader && AlarmCount(report) == 0)
    fmt::print(stderr, "qaas: {}\n", Printable(report.problem()));
  if (has_news || part == Part::kReader)
    fmt::print("{}", TerminalReport(report, TerminalAt(STDOUT_FILENO)));
  std::fflush(stdout);
  write();
  fmt::print(stderr, "Report: {}\n", ShortPath(folder / "report.html"));
  return {ExitCodeOf(report), SummaryOf(report), folder};
}

Finish Leave(std::optional<ControllerLink>& controller, const Strings& ids, Part part,
             int exit_code) {
  const std::string words = ShellJoin(ids);
  if (part == Part::kWatcher && controller->shared()) {
    fmt::print(stderr, "The campaign goes on. `qaas wait {}` follows it again.\n", words);
    return {exit_code, "qaas no longer follows " + words};
  }
  for (const std::string& id : ids) {
    if (controller->shared()) controller->Stop(id);
  }
  const std::string summary = StoppedText(words);
  fmt::print(stderr, "{}\n", summary);
  return {exit_code, summary};
}

Finish FollowOne(std::optional<ControllerLink>& controller, const pb::CampaignStatus& status,
                 const fs::path& folder, Part part) {
  try {
    if (const std::optional<std::string> stopped =
            FollowToTheEnd(controller.value(), status.id(), part)) {
      fmt::print(stderr, "{}\n", *stopped);
      return {kExitNotMeasured, *stopped};
    }
  } catch (const Interrupted& interrupted) {
    return Leave(controller, {status.id()}, part, interrupted.exit_code);
  }
  const pb::Report report = TakeReport(*controller, status, part);
  return Present(report, folder, part, [&] { WriteResults(*controller, status, report, folder); });
}

Finish FollowSweep(std::optional<ControllerLink>& controller, SweepRun& sweep, Part part) {
  try {
    const pb::Report report = sweep.Follow(controller, part);
    return Present(report, sweep.folder(), part,
                   [&] { WriteResultsFolder(report, sweep.folder()); });
  } catch (const Interrupted& interrupted) {
    return Leave(controller, sweep.Ids(), part, interrupted.exit_code);
  }
}

// The caller's latest, with what is left of its sweep.
std::vector<pb::CampaignStatus> FindStopped(ControllerLink& controller) {
  const pb::CampaignList list = controller.List();
  for (int i = list.campaigns_size() - 1; i >= 0; --i) {
    const pb::CampaignStatus& status = list.campaigns(i);
    if (status.state() != pb::CampaignStatus::STOPPED || status.results_folder().empty()) continue;
    const Strings ids = IdsInSweepOf(status);
    std::vector<pb::CampaignStatus> sweep;
    std::ranges::copy_if(list.campaigns(), std::back_inserter(sweep),
                         [&](const auto& other) { return Contains(ids, other.id()); });
    return sweep;
  }
  throw UserError("there is no stopped campaign; `qaas list` shows the ids");
}

// The campaign's own, unless it is another user's or was submitted on another machine.
fs::path ResultsFolderFor(const pb::CampaignStatus& status, const Arguments& arguments) {
  fs::path folder = status.results_folder();
  std::error_code out_of_reach;
  if (!arguments.out.empty()) {
    folder = OutFolder(arguments.out);
  } else if (folder.empty() ||
             (!arguments.access.empty() &&
              !fs::is_directory(folder.parent_path().parent_path(), out_of_reach))) {
    folder = UsualResultsFolder() / status.id();
  }
  CheckResultsFolder(folder);
  return folder;
}

// That of the sweep that they all began in. Empty if there is none.
std::string SweepFolderOf(const std::vector<pb::CampaignStatus>& campaigns) {
  const auto parent = [](const pb::CampaignStatus& status) {
    return fs::path(status.results_folder()).parent_path();
  };
  const fs::path folder = parent(campaigns.front());
  std::error_code out_of_reach;
  const bool shared_by_all = std::ranges::count(campaigns, folder, parent) == std::ssize(campaigns);
  return shared_by_all && !folder.empty() && fs::exists(folder / kResultsMarker, out_of_reach)
             ? folder
             : "";
}

Finish TakeUp(const Arguments& arguments, Part part) {
  std::optional<ControllerLink> controller(std::in_place, arguments);
  std::vector<pb::CampaignStatus> campaigns;
  for (const std::string& id : arguments.ids) campaigns.push_back(controller->Status(id));
  if (campaigns.empty()) campaigns = FindStopped(*controller);
  if (campaigns.size() == 1) {
    const fs::path folder = ResultsFolderFor(campaigns[0], arguments);
    if (part == Part::kResumer) controller->Resume(campaigns[0].id());
    return FollowOne(controller, campaigns[0], folder, part);
  }
  SweepRun sweep(arguments.out.empty() ? SweepFolderOf(campaigns) : arguments.out);
  sweep.TakeUp(campaigns);
  for (const pb::CampaignStatus& status : campaigns) {
    if (part == Part::kResumer && status.state() != pb::CampaignStatus::CANCELLED)
      controller->Resume(status.id());
  }
  return FollowSweep(controller, sweep, part);
}

Finish Run(const Arguments& arguments) {
  std::optional<ControllerLink> controller;
  if (arguments.files.size() > 1) {
    SweepRun sweep(arguments.out);
    sweep.SubmitAll(arguments, controller);
    return FollowSweep(controller, sweep, Part::kSubmitter);
  }
  const std::string& file = arguments.files.empty() ? arguments.file : arguments.files[0];
  const fs::path folder =
      arguments.out.empty() ? UsualResultsFolder() / "" : OutFolder(arguments.out);
  CheckResultsFolder(arguments.out.empty() ? folder / "ID" : folder);
  if (arguments.record || arguments.restart)
    CheckStartsSeries({CheckSubmission(file, arguments)}, arguments);
  const pb::CampaignStatus status = Submit(file, arguments, folder, controller);
  OutdateResults(status.results_folder(), status.id() + " has not run to its end",
                 kExitNotMeasured);
  return FollowOne(controller, status, status.results_folder(), Part::kSubmitter);
}

}  // namespace

int RunCommand(const Arguments& arguments) {
  return WithHook(arguments.on_finish, [&] {
    try {
      return Run(arguments);
    } catch (const std::exception& error) {
      if (!arguments.out.empty())
        OutdateResults(OutFolder(arguments.out), error.what(), ExitCodeFor(error));
      throw;
    }
  });
}

int SubmitCommand(const Arguments& arguments) {
  const Strings files = arguments.files.empty() ? Strings{arguments.file} : arguments.files;
  // So that a mistake in one queues none.
  std::vector<pb::Campaign> campaigns;
  for (const std::string& file : files) campaigns.push_back(CheckSubmission(file, arguments));
  CheckStartsSeries(campaigns, arguments);
  std::optional<ControllerLink> controller;
  for (const std::string& file : files) {
    try {
      fmt::print("{}\n", Submit(file, arguments, UsualResultsFolder() / "", controller).id());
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
  return WithHook(arguments.on_finish, [&] { return TakeUp(arguments, Part::kWatcher); });
}

int ResumeCommand(const Arguments& arguments) {
  return WithHook(arguments.on_finish, [&] { return TakeUp(arguments, Part::kResumer); });
}

int ReportCommand(const Arguments& arguments) {
  TakeUp(arguments, Part::kReader);
  return 0;
}

}  // namespace qaas
