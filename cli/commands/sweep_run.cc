#include "cli/commands/sweep_run.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "aggregator/sweep/sweep.h"
#include "cli/campaign/results_marker.h"
#include "cli/campaign/variant_names.h"
#include "cli/commands/output.h"
#include "cli/commands/results_folder.h"
#include "cli/commands/submission.h"
#include "common/errors.h"

namespace qaas {
namespace {

constexpr std::string_view kIdsFile = ".qaas-sweep";

void AddParts(pb::Report report, const std::string& folder, std::vector<SweepPart>& parts) {
  if (!report.has_sweep()) {
    parts.push_back({std::move(report), folder});
    return;
  }
  for (int i = 0; i < report.parts_size(); ++i) {
    const std::string& own = report.sweep().programs(i).folder();
    pb::Report& part = *report.mutable_parts(i);
    if (part.problem().empty()) part.set_problem(report.problem());
    parts.push_back({std::move(part), own.empty() ? "" : fs::path(folder) / own});
  }
}

}  // namespace

Strings IdsInSweepOf(const pb::CampaignStatus& campaign) {
  const fs::path file = fs::path(campaign.results_folder()).parent_path() / kIdsFile;
  std::error_code out_of_reach;
  Strings ids = fs::exists(file, out_of_reach) ? Split(ReadFile(file), '\n') : Strings();
  return Contains(ids, campaign.id()) ? ids : Strings{campaign.id()};
}

SweepRun::SweepRun(const std::string& out) {
  const std::time_t now = std::time(nullptr);
  folder_ = out.empty() ? NewResultsFolder("sweep", now) : OutFolder(out);
  CheckResultsFolder(folder_);
  summary_.set_id(fmt::format("sweep-{:%Y%m%d-%H%M%S}", fmt::localtime(now)));
  summary_.set_name("sweep");
  summary_.set_submitted(FormatTime(now));
}

SweepRun::Member& SweepRun::Add(const std::string& name, const std::string& origin) {
  if (const auto twin = std::ranges::find(members_, name, &Member::name); twin != members_.end()) {
    throw UserError(fmt::format(
        "{} and {} are both called {}; each campaign of a sweep needs a `name` of its own",
        twin->origin, origin, Quoted(name)));
  }
  const std::string stem = SafePart(name).empty() ? "program" : SafePart(name);
  std::string folder = stem;
  for (int copy = 2; IsResultsName(folder) || !folders_.insert(Lowered(folder)).second; ++copy)
    folder = fmt::format("{}-{}", stem, copy);
  return members_.emplace_back(Member{name, origin, folder});
}

void SweepRun::Attempt(Member& member, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    pb::Report& report = member.report.emplace();
    report.mutable_campaign()->set_name(member.name);
    report.set_problem(Printable(error.what()));
    report.set_exit_code(ExitCodeFor(error));
    member.folder.clear();
    member.status.reset();
    fmt::print(stderr, "qaas: {}\n", report.problem());
  }
}

void SweepRun::SubmitAll(const Arguments& arguments, std::optional<ControllerLink>& controller) {
  std::vector<pb::Campaign> campaigns;
  for (const std::string& file : arguments.files) {
    Member unread{Printable(file), file};
    Attempt(unread, [&] { campaigns.push_back(CheckSubmission(file, arguments)); });
    if (unread.report) {
      members_.push_back(std::move(unread));
    } else {
      Add(campaigns.back().name(), file);
    }
  }
  CheckStartsSeries(campaigns, arguments);
  MarkResultsFolder(folder_);
  const std::string unfinished = summary_.id() + " has not run to its end";
  OutdateResults(folder_, unfinished, kExitNotMeasured);
  // All now, so that a shared controller runs them side by side, each from tonight's source.
  for (Member& member : members_) {
    if (member.report) continue;
    Attempt(member, [&] {
      CheckResultsFolder(folder_ / member.folder);
      OutdateResults(folder_ / member.folder, unfinished, kExitNotMeasured);
      member.status = Submit(member.origin, arguments, folder_ / member.folder, controller);
    });
  }
  WriteFile(folder_ / kIdsFile, Join(Ids(), "\n") + "\n");
}

void SweepRun::TakeUp(const std::vector<pb::CampaignStatus>& campaigns) {
  for (const pb::CampaignStatus& status : campaigns)
    Add(status.name(), status.id()).status = status;
  MarkResultsFolder(folder_);
}

Strings SweepRun::Ids() const {
  Strings ids;
  for (const Member& member : members_) {
    if (member.status) ids.push_back(member.status->id());
  }
  return ids;
}

pb::Report SweepRun::Follow(std::optional<ControllerLink>& controller, Part part) {
  std::vector<SweepPart> parts;
  for (Member& member : members_) {
    Attempt(member, [&] {
      if (!member.status) return;
      const auto stopped = FollowToTheEnd(controller.value(), member.status->id(), part);
      member.report = TakeReport(*controller, *member.status, part);
      if (stopped) member.report->set_problem(*stopped);
      const std::string outcome = Printable(SummaryOf(*member.report));
      fmt::print(stderr, "{}: {}\n", Printable(member.name), outcome);
      try {
        WriteResults(*controller, *member.status, *member.report, folder_ / member.folder);
      } catch (const std::exception& error) {
        // A regression must still be told.
        member.report->set_problem(Printable(error.what()));
        fmt::print(stderr, "qaas: {}\n", member.report->problem());
      }
    });
    AddParts(std::move(member.report.value()), member.folder, parts);
  }
  return MakeSweep(summary_, std::move(parts));
}

}  // namespace qaas
