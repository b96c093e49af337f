#include "controller/coordinate/result_faults.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace qaas {
namespace {

bool IsTime(double seconds) { return std::isfinite(seconds) && seconds >= 0; }

// The time and the first metric of a good run are compared as logarithms.
bool HasSoundFigures(const pb::RunResult& run) {
  if (!IsTime(run.seconds())) return false;
  if (run.status() != pb::RunResult::OK) return true;
  const auto finite = [](const pb::MetricValue& metric) { return std::isfinite(metric.value()); };
  return run.seconds() > 0 && std::ranges::all_of(run.metrics(), finite) &&
         (run.metrics().empty() || run.metrics(0).value() > 0);
}

std::string FaultInRounds(const pb::RoundResult& result, const pb::RoundTask& task) {
  if (result.rounds_size() > task.rounds_size()) return "it has too many rounds";
  const auto& entrants = task.entrants();
  for (const pb::RoundResult::Round& round : result.rounds()) {
    if (round.runs_size() > entrants.size()) return "it has too many runs";
    for (const pb::RunResult& run : round.runs()) {
      if (run.entrant() >= std::uint32_t(entrants.size()) ||
          entrants[int(run.entrant())].recipe().variant().name() != run.variant()) {
        return "it has a run that was not asked for";
      }
      if (!HasSoundFigures(run)) return "a run's time or metric cannot be";
    }
  }
  return "";
}

bool LoopsNest(const pb::Profile& profile) {
  // By id, which counts from 1: the loop from which it was first reached.
  std::vector<int> reached_from(profile.loops_size() + 1);
  for (int start = 1; start <= profile.loops_size(); ++start) {
    for (int id = start; reached_from[id] == 0;) {
      reached_from[id] = start;
      const pb::Loop& loop = profile.loops(id - 1);
      if (!loop.has_parent()) break;
      if (loop.parent() == 0 || loop.parent() >= reached_from.size()) return false;
      id = int(loop.parent());
      if (reached_from[id] == start) return false;
    }
  }
  return true;
}

bool ChainsHaveFunctions(const pb::SourceTimes& times) {
  return std::ranges::all_of(times.chains(), [&](const pb::SourceTimes::Chain& chain) {
    return !chain.frames().empty() &&
           std::ranges::max(chain.frames()) < std::uint32_t(times.functions_size());
  });
}

}  // namespace

std::string FaultIn(const pb::TaskResult& result, const pb::Task& task) {
  if (result.has_error() || result.has_unfit()) return "";
  if (int(result.outcome_case()) != int(task.work_case())) return "it is of another kind of task";
  if (!IsTime(result.seconds()) || !IsTime(result.started_unix())) return "its times are no times";
  if (result.output_digests_size() > 1000) return "it has too many files";
  if (!LoopsNest(result.profile().profile())) return "its loops do not nest";
  if (!ChainsHaveFunctions(result.profile().source_times())) return "it has time in no function";
  return FaultInRounds(result.round(), task.round());
}

}  // namespace qaas
