#include "controller/plan/study_points.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/errors.h"
#include "common/placement/placement.h"
#include "common/secrets.h"

namespace qaas {
namespace {

using Counts = std::vector<std::uint32_t>;
// Ranks and threads.
using Sizes = std::set<std::pair<std::uint32_t, std::uint32_t>>;
using Vars = std::map<std::string, std::string>;

// The counts that bring the CPUs to a telling number, or just below it, beside `other` of the
// other.
std::set<std::uint32_t> AutomaticBeside(std::uint32_t other, const Counts& telling) {
  std::set<std::uint32_t> counts = {1};
  for (const std::uint32_t cores : telling) {
    if (cores % other == 0) counts.insert(cores / other);
  }
  for (std::uint32_t count = 2; count <= telling.back() / other; count *= 2) counts.insert(count);
  counts.insert(std::max(1U, telling.back() / other));
  return counts;
}

Sizes SizesOf(const pb::Study& study, const Counts& telling) {
  Sizes sizes;
  if (study.ranks().automatic() && study.threads().automatic()) {
    // Each alone, and the ways to fill the node. All pairs would be a hundred points.
    for (const std::uint32_t count : telling) {
      sizes.insert({{count, 1}, {1, count}});
      if (telling.back() % count != 0) continue;
      sizes.insert({{count, telling.back() / count}, {telling.back() / count, count}});
    }
    return sizes;
  }
  for (const std::uint32_t ranks : study.ranks().values()) {
    for (const std::uint32_t threads : study.threads().values()) sizes.emplace(ranks, threads);
    if (!study.threads().automatic()) continue;
    for (const auto threads : AutomaticBeside(std::max(1U, ranks), telling))
      sizes.emplace(ranks, threads);
  }
  if (!study.ranks().automatic()) return sizes;
  for (const std::uint32_t threads : study.threads().values()) {
    for (const auto ranks : AutomaticBeside(threads, telling)) sizes.emplace(ranks, threads);
  }
  return sizes;
}

std::vector<pb::Layout> LayoutsOf(const pb::Study& study, const Topology& offered) {
  std::vector<pb::Layout> layouts(study.points().begin(), study.points().end());
  const Counts node_counts =
      study.nodes().empty() ? Counts{1} : Counts(study.nodes().begin(), study.nodes().end());
  for (const auto& [ranks, threads] : SizesOf(study, TellingCoreCounts(offered))) {
    for (const std::uint32_t nodes : node_counts) {
      for (const int placement : study.placements()) {
        pb::Layout& layout = layouts.emplace_back();
        layout.set_ranks(study.ranks_per_node() ? ranks * nodes : ranks);
        layout.set_threads(threads);
        layout.set_placement(pb::Run::Placement(placement));
        layout.set_nodes(std::clamp(layout.ranks(), 1U, nodes));
      }
    }
  }
  std::ranges::stable_sort(layouts, {}, [](const pb::Layout& layout) {
    return std::tuple(CpuCountOf(layout), layout.ranks(), NodeCountOf(layout));
  });
  return layouts;
}

PointRecord PointFor(const pb::Layout& layout) {
  PointRecord point{layout};
  point.row.set_ranks(std::max(1U, layout.ranks()));
  point.row.set_threads(layout.threads());
  point.row.set_nodes(NodeCountOf(layout));
  point.row.set_placement(layout.placement() == pb::Run::COMPACT ? "compact" : "spread");
  *point.row.mutable_vars() = layout.vars();
  return point;
}

Vars VarsOf(const PointRecord& point) {
  return {point.layout.vars().begin(), point.layout.vars().end()};
}

// With no more than tells it from the others.
std::string NameOf(const PointRecord& point, const std::vector<PointRecord>& all) {
  const pb::Layout& layout = point.layout;
  Strings counts;
  if (layout.ranks() > 0) counts.push_back(CountOf(layout.ranks(), "rank"));
  if (layout.ranks() == 0 ||
      std::ranges::any_of(all, [](const PointRecord& any) { return any.layout.threads() > 1; })) {
    counts.push_back(CountOf(layout.threads(), "thread"));
  }
  bool other_placement = false;
  bool other_vars = false;
  for (const PointRecord& other : all) {
    if (other.layout.ranks() != layout.ranks() || other.layout.threads() != layout.threads() ||
        other.row.nodes() != point.row.nodes()) {
      continue;
    }
    other_placement = other_placement || other.layout.placement() != layout.placement();
    other_vars = other_vars || VarsOf(other) != VarsOf(point);
  }
  Strings details;
  if (other_placement) details.push_back(point.row.placement());
  for (const auto& [name, value] : other_vars ? VarsOf(point) : Vars()) {
    if (!LooksSecret(name))
      details.push_back(Printable(Join(Strings{name, Redactor().Redact(value)}, "=")));
  }
  const bool any_spans_nodes =
      std::ranges::any_of(all, [](const PointRecord& any) { return any.row.nodes() > 1; });
  return Join(counts, " × ") +
         (any_spans_nodes ? " on " + CountOf(point.row.nodes(), "node") : "") +
         (details.empty() ? "" : " (" + Join(details, ", ") + ")");
}

}  // namespace

std::vector<PointRecord> PointsOf(const pb::Study& study, const pb::SurveyResult& survey) {
  const Topology offered = OfferedBy(survey.machine());
  std::vector<PointRecord> points;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, Seating, Vars>, std::size_t>
      known;
  std::optional<int> first_kind;
  for (const pb::Layout& layout : LayoutsOf(study, offered)) {
    PointRecord point = PointFor(layout);
    Seating seating;
    try {
      if (survey.most_nodes() > 0 && NodeCountOf(layout) > survey.most_nodes()) {
        throw UserError(fmt::format("it needs {} nodes, and a run can have {} here", layout.nodes(),
                                    survey.most_nodes()));
      }
      seating = Place(offered, ShareOf(layout, 0));
      const int kind = std::ranges::find(offered, seating[0][0], &Cpu::id)->kind;
      if (kind != first_kind.value_or(kind)) {
        throw UserError("it fits only on another kind of core than the smaller points ran on");
      }
      first_kind = kind;
    } catch (const UserError& error) {
      point.row.set_status(pb::ScalingPoint::SKIPPED);
      point.row.set_reason(error.what());
    }
    const auto [same, is_new] = known.try_emplace(
        {layout.ranks(), layout.threads(), NodeCountOf(layout), seating, VarsOf(point)},
        points.size());
    if (is_new) {
      points.push_back(std::move(point));
    } else if (points[same->second].layout.placement() != layout.placement()) {
      points[same->second].row.set_either_placement(true);
    }
  }
  std::map<std::string, int> uses;
  for (PointRecord& point : points) {
    const std::string name = NameOf(point, points);
    const int use = ++uses[name];
    point.row.set_name(use == 1 ? name : name + " #" + std::to_string(use));
  }
  return points;
}

}  // namespace qaas
