#include "cli/commands/following.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "cli/campaign/references_folder.h"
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

// Absent where it knows no such series, which it says by a plain UserError.
std::optional<pb::SeriesHistory> HistoryInController(ControllerLink& controller,
                                                     const std::string& name) {
  try {
    return controller.History(name);
  } catch (const Refusal&) {
    throw;
  } catch (const UserError&) {
    return std::nullopt;
  }
}

// It is empty where there is none to be had, as for another user's campaign. Absent where it
// cannot be read, which must not cost the night's report.
std::optional<pb::SeriesHistory> HistoryOf(ControllerLink& controller,
                                           const pb::CampaignStatus& status) {
  pb::SeriesHistory none;
  none.set_name(status.name());
  if (status.results_folder().empty()) return none;
  try {
    if (!status.references_folder().empty())
      return ReferencesFolder(status.references_folder(), status.name()).History().value_or(none);
    return HistoryInController(controller, status.name()).value_or(none);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "qaas: there is no history.html, since {}\n", Printable(error.what()));
    return std::nullopt;
  }
}

}  // namespace

std::string StoppedText(const std::string& ids, const std::string& why) {
  return fmt::format("Stopped{}. `qaas resume {}` carries on.", why.empty() ? "" : ", as " + why,
                     ids);
}

std::optional<std::string> FollowToTheEnd(ControllerLink& controller, const std::string& id,
                                          Part part) {
  if (part == Part::kReader) return std::nullopt;
  CatchInterruptions();
  fmt::print(stderr, "Campaign {}\n", id);
  const std::optional<pb::CampaignEvent> last = ShowProgress(controller, id);
  if (!last) throw Interrupted{128 + interrupted_by};
  if (last->state() == pb::CampaignStatus::STOPPED)
    return StoppedText(id, Printable(last->ending().message()));
  if (last->ending().kind() != pb::Ending::BAD_INPUT) return std::nullopt;
  if (part == Part::kSubmitter) controller.Delete(id);
  throw UserError(last->ending().message());
}

pb::Report TakeReport(ControllerLink& controller, const pb::CampaignStatus& status, Part part) {
  pb::Report report = controller.Report(status.id());
  if (part == Part::kReader || status.references_folder().empty()) return report;
  try {
    ReferencesFolder(status.references_folder(), status.name())
        .Record(report, std::bind_front(&ControllerLink::Fetch, &controller, status.id()));
  } catch (const std::exception& error) {
    report.set_problem(Printable(fmt::format(
        "the folder of references did not take in this night: {}; `qaas wait {}` tries again",
        error.what(), status.id())));
  }
  return report;
}

void WriteResults(ControllerLink& controller, const pb::CampaignStatus& status,
                  const pb::Report& report, const fs::path& folder) {
  std::optional<pb::SeriesHistory> history;
  if (std::ranges::any_of(PartsOf(report), &pb::Report::has_night))
    history = HistoryOf(controller, status);
  WriteResultsFolder(report, folder, &controller, history ? &*history : nullptr);
}

}  // namespace qaas
