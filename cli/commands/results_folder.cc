#include "cli/commands/results_folder.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "aggregator/export/export.h"
#include "cli/campaign/results_marker.h"
#include "cli/campaign/variant_file.h"
#include "common/blobs/archive.h"
#include "common/refusal.h"
#include "common/shell.h"

namespace qaas {
namespace {

constexpr std::string_view kHistoryPage = "history.html";

// Its build could have left a link to anything.
fs::path FileWithin(const fs::path& folder, const fs::path& name) {
  std::error_code absent;
  fs::path file = fs::canonical(folder / name, absent);
  if (!IsWithin(file, folder) || !fs::is_regular_file(file))
    throw std::runtime_error("the best build's " + name.string() + " leads out of its folder");
  return file;
}

void DraftProgram(ControllerLink& controller, const pb::Report& report, const fs::path& folder) {
  const pb::BestBuild& best = report.best_build();
  const TemporaryFolder work;
  const BlobStore blobs(work.path() / "blobs");
  controller.Fetch(report.campaign().id(), best.bundle().digest(), blobs);
  Unpack(blobs.PathOf(best.bundle().digest()), work.path() / "bundle");

  if (!best.pgo_digest().empty()) {
    controller.Fetch(report.campaign().id(), best.pgo_digest(), blobs);
    Unpack(blobs.PathOf(best.pgo_digest()), work.path() / "profile");
    fs::copy(work.path() / "profile/pgo", folder / "pgo",
             fs::copy_options::recursive | fs::copy_options::skip_symlinks);
  }

  Strings files = ToStrings(best.bundle().own_libraries());
  files.push_back(best.bundle().executable());
  for (const fs::path file : files)
    fs::copy_file(FileWithin(work.path() / "bundle", file), folder / file.filename());
  if (!best.bundle().own_libraries().empty()) {
    // The program may have no search path of its own, and would then load installed copies.
    const std::string program = fs::path(best.bundle().executable()).filename();
    const fs::path starter = folder / (program + ".sh");
    WriteFile(starter, R"sh(#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
LD_LIBRARY_PATH=$here${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$here"/)sh" +
                           ShellQuote(program) + " \"$@\"\n");
    fs::permissions(starter, fs::status(folder / program).permissions());
  }
}

void DraftBest(ControllerLink& controller, const pb::Report& report, const fs::path& folder) {
  fs::create_directory(folder);
  try {
    // Only its owner is told a campaign's folder.
    if (controller.Status(report.campaign().id()).results_folder().empty()) {
      fmt::print(stderr, "best/ has no program, since the campaign is another user's.\n");
    } else {
      DraftProgram(controller, report, folder);
    }
  } catch (const BlobLost& error) {
    fmt::print(stderr, "qaas: best/ has no program, since {}; `qaas with` builds it again\n",
               error.what());
  }
  WriteFile(folder / "variant.yaml", VariantFileText(report.best_build().variant_file()));
}

void DraftFiles(const pb::Report& report, const fs::path& folder) {
  fs::create_directory(folder);
  for (const auto& [name, text] : ReportFiles(report)) WriteFile(folder / name, text);
}

void DraftStored(ControllerLink& controller, const pb::Report& report, const fs::path& draft) {
  fs::create_directory(draft / "logs");
  controller.ReadLogs(report.campaign().id(), "", [&](const pb::Log& log) {
    const fs::path name = fmt::format("{}.{}.log", log.variant(), log.step());
    WriteFile(draft / "logs" / name.filename(), log.text());
  });
  if (report.has_verdict() && report.has_best_build())
    DraftBest(controller, report, draft / "best");
  for (int i = 0; i < report.parts_size(); ++i) {
    if (report.sweep().programs(i).folder().empty()) continue;
    const pb::Report& workload = report.parts(i);
    const fs::path folder = draft / fs::path(report.sweep().programs(i).folder()).filename();
    DraftFiles(workload, folder);
    if (workload.has_verdict()) DraftBest(controller, workload, folder / "best");
  }
}

// The marker lists them, one to a line.
std::set<fs::path> OwnFiles(const fs::path& folder) {
  std::set<fs::path> own;
  if (!fs::exists(folder / kResultsMarker)) return own;
  for (const std::string& name : Split(ReadFile(folder / kResultsMarker), '\n')) {
    if (IsWithin(fs::weakly_canonical((folder / name).parent_path()), fs::canonical(folder)))
      own.insert(name);
  }
  return own;
}

void Mark(const fs::path& folder, const std::set<fs::path>& own) {
  WriteFile(folder / kResultsMarker, Join(ToStrings(own), "\n") + "\n");
}

}  // namespace

fs::path UsualResultsFolder() { return fs::current_path() / "qaas-results"; }

fs::path NewResultsFolder(const std::string& kind, std::time_t now) {
  const std::string stem = fmt::format("{}-{:%Y%m%d-%H%M%S}", kind, fmt::localtime(now));
  fs::path folder = UsualResultsFolder() / stem;
  for (int copy = 2; fs::exists(folder); ++copy)
    folder.replace_filename(fmt::format("{}-{}", stem, copy));
  return folder;
}

fs::path OutFolder(const std::string& out) {
  return WithoutLastSlash(fs::absolute(out).lexically_normal());
}

void CheckResultsFolder(const fs::path& folder) {
  fs::path existing = folder;
  std::error_code error;
  while (!fs::exists(existing, error)) existing = existing.parent_path();
  if (!fs::is_directory(existing) || access(existing.c_str(), W_OK | X_OK) != 0) {
    throw UserError(fmt::format("cannot write results in {}: choose another folder with --out",
                                existing.string()));
  }
  if (existing == folder && !fs::is_empty(folder) && !fs::exists(folder / kResultsMarker)) {
    throw UserError(
        fmt::format("{} holds files that qaas did not write: give --out a new or empty folder",
                    folder.string()));
  }
}

void MarkResultsFolder(const fs::path& folder) {
  CheckResultsFolder(folder);
  fs::create_directories(folder);
  Mark(folder, OwnFiles(folder));
}

void OutdateResults(const fs::path& folder, const std::string& why, int exit_code) {
  std::error_code out_of_reach;
  if (!fs::exists(folder / kResultsMarker, out_of_reach)) return;
  const std::set<fs::path> own = OwnFiles(folder);
  pb::Report report;
  report.mutable_campaign()->set_name(Printable(folder.filename().native()));
  report.set_problem(Printable(why));
  report.set_exit_code(exit_code);
  for (const auto& [name, text] : ReportFiles(report)) {
    if (own.contains(name) && !name.ends_with(".csv")) WriteFile(folder / name, text);
  }
}

void WriteHistoryPage(const pb::SeriesHistory& history, const fs::path& folder) {
  MarkResultsFolder(folder);
  std::set<fs::path> own = OwnFiles(folder);
  if (own.insert(kHistoryPage).second && fs::exists(fs::symlink_status(folder / kHistoryPage)))
    throw UserError((folder / kHistoryPage).string() + " is not a file that qaas wrote; move it");
  Mark(folder, own);
  WriteFile(folder / kHistoryPage, HistoryHtml(history));
}

void WriteResultsFolder(const pb::Report& report, const fs::path& folder,
                        ControllerLink* controller, const pb::SeriesHistory* history) {
  MarkResultsFolder(folder);
  const std::set<fs::path> old = OwnFiles(folder);
  const TemporaryFolder draft(folder);
  DraftFiles(report, draft.path());
  if (history != nullptr) WriteFile(draft.path() / kHistoryPage, HistoryHtml(*history));
  if (controller != nullptr) DraftStored(*controller, report, draft.path());

  std::set<fs::path> fresh;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft.path())) {
    if (entry.is_directory()) continue;
    const fs::path name = entry.path().lexically_relative(draft.path());
    if (fs::exists(fs::symlink_status(folder / name)) && !old.contains(name)) {
      throw UserError(fmt::format(
          "{} is not a file that qaas wrote; move it, or run `qaas report {} --out DIR`",
          (folder / name).string(), report.campaign().id()));
    }
    fresh.insert(name);
  }
  for (const fs::path& name : old) {
    fs::remove(folder / name);
    for (fs::path parent = name.parent_path(); parent.has_filename(); parent = parent.parent_path())
      rmdir((folder / parent).c_str());
  }
  Mark(folder, fresh);
  for (const fs::path& name : fresh) {
    fs::create_directories((folder / name).parent_path());
    fs::rename(draft.path() / name, folder / name);
  }
}

}  // namespace qaas
