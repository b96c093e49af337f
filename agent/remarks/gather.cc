#include "agent/remarks/gather.h"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <set>

#include "agent/remarks/gcc_record.h"
#include "agent/remarks/llvm_record.h"
#include "agent/remarks/matching.h"
#include "agent/remarks/record_paths.h"
#include "toolchain/recipes.h"
#include "toolchain/shim/shim_config.h"

namespace qaas {
namespace {

using Outcome = LoopMatch::Outcome;

VectoriserAttempts ReadRecords(const fs::path& folder) {
  VectoriserAttempts all;
  for (const fs::path& file : std::set<fs::path>{fs::directory_iterator(folder), {}}) {
    std::ifstream record(file);
    std::string start;
    std::getline(record, start);
    record.seekg(0);
    std::ranges::move(start.starts_with("--- !") ? ReadLlvmRecord(record) : ReadGccRecord(record),
                      std::back_inserter(all));
  }
  return all;
}

void ResolveFiles(const RecordPaths& paths, VectoriserAttempts& attempts) {
  const auto exists = [](const fs::path& file) {
    std::error_code unreadable;
    return fs::is_regular_file(file, unreadable);
  };
  std::map<std::string, std::string> resolved;
  const auto resolve = [&](SourcePoint& point) {
    const auto [entry, is_new] = resolved.try_emplace(point.file);
    if (is_new) entry->second = paths.Resolve(point.file, exists);
    point.file = entry->second;
  };
  for (VectoriserAttempt& attempt : attempts) {
    resolve(attempt.point);
    for (VectoriserMessage& message : attempt.messages) resolve(message.point);
  }
}

Strings LinesOf(const fs::path& file) {
  Strings lines;
  if (std::error_code unreadable; !fs::is_regular_file(file, unreadable)) return lines;
  std::ifstream text(file);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

std::string NoteOn(Outcome outcome, const Strings& places) {
  const std::string loops =
      fmt::format("the loop{} at {}", places.size() > 1 ? "s" : "", Join(places, ", "));
  switch (outcome) {
    case Outcome::kNotAsked:
      return "No compiler that qaas can ask for remarks was seen to compile " + loops + ".";
    case Outcome::kVectoriserSilent:
      return "The compiler gave no reason for " + loops +
             ", nor for any loop compiled alongside, as when its flags leave the vectoriser off.";
    case Outcome::kAmbiguous:
      return "The compiler saw several loops or copies in place of " + loops +
             ", and gave no reason that holds for them all.";
    default:
      return "No remark of the compiler could be tied to " + loops + ".";
  }
}

}  // namespace

Strings UnitsToAsk(const pb::BuildTask& task) {
  std::set<std::string> units;
  for (const pb::LoopRemarks& loop : task.remarks_for()) {
    units.emplace(loop.unit().empty() ? kEveryUnit : loop.unit());
    // Under LTO its own file's compile may have vectorised it, before it was inlined elsewhere.
    units.insert(loop.file());
  }
  return ToStrings(units);
}

GatheredRemarks GatherRemarks(const pb::BuildTask& task, const std::vector<LoggedStep>& log,
                              const fs::path& root, const Families& families,
                              CompilerFinder& finder) {
  std::vector<StepRemarks> steps;
  for (const LoggedStep& step : log) {
    if (step.remarks_folder.empty() || step.exit_code != 0) continue;
    steps.push_back({Describe(finder.Identify(step.compiler)),
                     step.links ? "" : step.sources.at(0).path, ReadRecords(step.remarks_folder)});
    ResolveFiles(RecordPaths(root, step, log), steps.back().attempts);
  }

  GatheredRemarks gathered;
  std::map<Outcome, Strings> unexplained;
  for (const pb::LoopRemarks& loop : task.remarks_for()) {
    const LoopMatch match = MatchLoop(loop, LinesOf(root / loop.file()), steps, families);
    if (match.outcome == Outcome::kExplained) {
      gathered.loops.emplace_back(loop).mutable_remarks()->Assign(match.remarks.begin(),
                                                                  match.remarks.end());
    } else if (std::string place = fmt::format("`{}:{}`", loop.file(), loop.line());
               !Contains(unexplained[match.outcome], place)) {
      unexplained[match.outcome].push_back(std::move(place));
    }
  }
  for (const auto& [outcome, places] : unexplained) {
    gathered.notes.push_back(NoteOn(outcome, places));
  }
  return gathered;
}

}  // namespace qaas
