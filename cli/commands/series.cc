// The commands that look after series: history, accept and forget.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "aggregator/compare/wording.h"
#include "aggregator/history/references.h"
#include "cli/campaign/references_folder.h"
#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"
#include "cli/commands/results_folder.h"
#include "common/errors.h"
#include "common/yaml/yaml_node.h"

namespace qaas {
namespace {

[[noreturn]] void FailForNone(const Arguments& arguments) {
  throw UserError(fmt::format("{} has no series of a campaign called {}", arguments.references,
                              Quoted(arguments.name)));
}

pb::SeriesHistory ReadHistory(const Arguments& arguments) {
  if (arguments.references.empty()) return ControllerLink(arguments).History(arguments.name);
  std::optional<pb::SeriesHistory> history =
      ReferencesFolder(arguments.references, arguments.name).History();
  if (!history) FailForNone(arguments);
  return std::move(*history);
}

void KeepVariants(const Strings& variants, pb::SeriesHistory& history) {
  if (variants.empty()) return;
  auto& all = *history.mutable_series();
  Strings known;
  for (const pb::SeriesHistory::Series& series : all) known.push_back(series.variant());
  for (const std::string& name : variants) {
    if (!Contains(known, name))
      throw UserError(fmt::format("{} has no series {}; {}", history.name(), Quoted(name),
                                  Suggestion(name, known)));
  }
  const auto is_unwanted = [&](const auto& series) {
    return !Contains(variants, series.variant());
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_unwanted), all.end());
}

}  // namespace

int HistoryCommand(const Arguments& arguments) {
  pb::SeriesHistory history = ReadHistory(arguments);
  KeepVariants(arguments.variants, history);
  if (arguments.json) {
    PrintJson(history);
  } else {
    fmt::print("{}",
               TerminalHistory(history, !arguments.variants.empty(), TerminalAt(STDOUT_FILENO)));
  }
  if (arguments.out.empty()) return 0;
  const fs::path folder = OutFolder(arguments.out);
  WriteHistoryPage(history, folder);
  std::fflush(stdout);
  fmt::print(stderr, "History: {}\n", ShortPath(folder / "history.html"));
  return 0;
}

int AcceptCommand(const Arguments& arguments) {
  ControllerLink controller(arguments);
  const pb::CampaignStatus status = controller.Status(arguments.id);
  const pb::Acceptance acceptance = controller.Accept(status.id(), arguments.variants);
  if (!status.references_folder().empty()) {
    const pb::Report report = controller.Report(status.id());
    ReferencesFolder(status.references_folder(), status.name())
        .Accept(report, ChooseBuilds(report, arguments.variants).builds,
                std::bind_front(&ControllerLink::Fetch, &controller, status.id()));
  }
  for (const std::string& line : acceptance.lines()) fmt::print("{}\n", Printable(line));
  return 0;
}

int ForgetCommand(const Arguments& arguments) {
  if (arguments.references.empty()) {
    ControllerLink(arguments).Forget(arguments.name);
  } else if (!ReferencesFolder(arguments.references, arguments.name).Forget()) {
    FailForNone(arguments);
  }
  fmt::print(
      stderr, "Forgot the series of {}.{}\n", Printable(arguments.name),
      arguments.references.empty() ? " Any in a folder stay, unless you give --references." : "");
  return 0;
}

}  // namespace qaas
