#include "aggregator/scaling/study_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "aggregator/compare/wording.h"
#include "aggregator/scaling/point_speedup.h"
#include "aggregator/scaling/study_wording.h"
#include "proto/report_rows.h"

namespace qaas {
namespace {

using Point = pb::ScalingPoint;

// Adds `sentence` with the names of the measured points that pass the test, if any do.
template <typename Test>
void NoteWhere(const pb::ScalingStudy& study, fmt::format_string<std::string> sentence,
               const Test& test, Strings& notes) {
  Strings names;
  for (const Point& point : study.points()) {
    if (point.has_speedup() && test(point)) names.push_back(point.name());
  }
  if (!names.empty()) notes.push_back(fmt::format(sentence, ListOf(names)));
}

bool SharesCores(const Point& point, const pb::Machine& machine) {
  std::set<int> given;
  for (const pb::RankRun& rank : point.rank_runs()) {
    // The first node is the fullest.
    if (rank.node() == point.rank_runs(0).node())
      given.insert(rank.cpus().begin(), rank.cpus().end());
  }
  std::set<int> cores;
  return std::ranges::any_of(machine.cpus(), [&](const pb::Machine::Cpu& cpu) {
    return given.contains(cpu.id()) && !cores.insert(cpu.core()).second;
  });
}

void NotePrecision(const pb::ScalingStudy& study, double margin, Strings& notes) {
  const auto is_other = [&](const Point& point) { return point.name() != study.reference(); };
  NoteWhere(
      study, "There were too few rounds for an interval at {}.",
      [&](const Point& point) { return is_other(point) && !point.speedup().has_low(); }, notes);
  NoteWhere(
      study, "The interval stayed wide at {}; a longer run or a quieter node would narrow it.",
      [&](const Point& point) {
        constexpr double kWide = 0.05;
        return point.speedup().has_low() && !IsUseful(point.speedup(), std::max(kWide, margin));
      },
      notes);
  const pb::Estimate& best = PointOf(study, study.fastest()).speedup();
  NoteWhere(
      study, "Within the intervals, {} may be as fast as the fastest layout.",
      [&](const Point& point) {
        return point.name() != study.fastest() && best.has_low() &&
               point.speedup().high() >= best.low();
      },
      notes);
  NoteWhere(
      study, "Efficiency may be on either side of 70% at {}.",
      [&](const Point& point) {
        return point.has_efficiency_low() && point.efficiency_low() < kEfficientEnough &&
               point.efficiency_high() >= kEfficientEnough;
      },
      notes);
}

void NoteMpiFloor(const pb::ScalingStudy& study, Strings& notes) {
  constexpr double kWorthANote = 0.05;
  const Point& fastest = PointOf(study, study.fastest());
  if (fastest.mpi_floor_seconds() < kWorthANote * fastest.seconds()) return;
  notes.push_back(
      fmt::format("With {}, a run takes {}, and ranks that only start and end MPI {}. That {}; a "
                  "longer run, or a `metric` that the program times itself, would leave it out.",
                  fastest.name(), FormatDuration(fastest.seconds()),
                  FormatDuration(fastest.mpi_floor_seconds()),
                  study.mode() == "weak" ? "blurs the differences between the points"
                                         : "lowers the speed-ups and raises the serial fraction"));
}

}  // namespace

Strings NotesOn(const pb::ScalingStudy& study, const pb::Campaign& campaign,
                const pb::Machine& machine) {
  Strings notes;
  std::map<std::string, Strings> points_by_note;
  for (const Point& point : study.points()) {
    if (point.status() != Point::OK) continue;
    for (const std::string& note : point.notes()) points_by_note[note].push_back(point.name());
  }
  notes.reserve(points_by_note.size());
  for (const auto& [note, names] : points_by_note) notes.push_back(ListOf(names) + ": " + note);
  if (study.fastest().empty()) return notes;

  if (campaign.metrics().empty()) NoteMpiFloor(study, notes);
  NotePrecision(study, campaign.measure().margin(), notes);
  NoteWhere(
      study, "Threads share cores at {}, so the ideal there is out of reach.",
      [&](const Point& point) { return SharesCores(point, machine); }, notes);
  NoteWhere(
      study,
      "The speed-up is well above the ideal at {}. More cache can do that, and so can less work: "
      "check that each point does what the reference point does.",
      [](const Point& point) {
        constexpr double kWellAbove = 1.2;
        return point.efficiency() > kWellAbove;
      },
      notes);
  const Point& explained = PointOf(study, study.explained());
  const pb::ScalingLoss& loss = explained.loss();
  const double by_wall = 1 - loss.serial() - loss.imbalance() - loss.runtime() - loss.slowdown();
  constexpr double kApart = 0.03;
  if (explained.has_loss() && std::abs(by_wall - explained.efficiency()) > kApart) {
    notes.push_back(fmt::format(
        "The causes are of the whole run's wall time, by which the efficiency with {} is {}. By "
        "the metric it is {}.",
        explained.name(), FormatShare(by_wall), FormatShare(explained.efficiency())));
  }
  return notes;
}

}  // namespace qaas
