#include "agent/profile/loop_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "agent/profile/loop_metrics.h"

namespace qaas {
namespace {

constexpr std::size_t kMostLoops = 300;
constexpr double kLeastListedShare = 0.001;
// A report of hundreds of profiles must still fit in one message.
constexpr std::size_t kMostListedBytes = 1 << 20;
constexpr double kLeastNotedShare = 0.05;

struct SampledLoop {
  const pb::Loop* analysed = nullptr;
  SampledLoop* parent = nullptr;
  double seconds = 0;
  double nest_seconds = 0;
  // With the loops in it. A function's cold part is a row of its own.
  std::map<const CodeRow*, double> cpu_by_row;
  // In the profile; 0 for one that is left out.
  std::uint32_t id = 0;

  const CodeRow& Row() const {
    return *std::ranges::max_element(cpu_by_row, {}, [](auto& row) { return row.second; })->first;
  }
};

// By module, and by index in its analysis.
using SampledLoops = std::map<std::pair<const CodeModule*, std::uint32_t>, SampledLoop>;

SampledLoops SumLoops(const CodeMap& code, const SiteSeconds& seconds) {
  SampledLoops loops;
  for (std::size_t site = 0; site < code.sites().size(); ++site) {
    const pb::Analysis::Place* place = code.sites()[site].place;
    if (place == nullptr || !place->has_loop() || seconds.cpu[site] <= 0) continue;
    const CodeRow& row = code.RowOf(site);
    const auto loop_at = [&](std::uint32_t index) {
      SampledLoop& loop = loops[{row.module, index}];
      loop.analysed = &row.module->analysis.loops(int(index));
      return &loop;
    };
    SampledLoop* loop = loop_at(place->loop());
    loop->seconds += seconds.wall[site];
    for (; loop != nullptr; loop = loop->parent) {
      loop->nest_seconds += seconds.wall[site];
      loop->cpu_by_row[&row] += seconds.cpu[site];
      if (loop->analysed->has_parent()) loop->parent = loop_at(loop->analysed->parent() - 1);
    }
  }
  return loops;
}

// Numbers the hottest and the loops around them, and drops the others.
void KeepHottest(std::vector<SampledLoop*>& loops) {
  std::ranges::stable_sort(loops, std::greater(),
                           [](const SampledLoop* loop) { return loop->analysed->share(); });
  for (std::size_t rank = 0; rank < std::min(loops.size(), kMostLoops); ++rank) {
    for (SampledLoop* loop = loops[rank]; loop != nullptr; loop = loop->parent) loop->id = 1;
  }
  std::erase_if(loops, [](const SampledLoop* loop) { return loop->id == 0; });
  for (std::size_t rank = 0; rank < loops.size(); ++rank) loops[rank]->id = rank + 1;
}

pb::Loop LoopOf(const SampledLoop& sampled) {
  pb::Loop loop = *sampled.analysed;
  const CodeRow& row = sampled.Row();
  loop.set_id(sampled.id);
  if (sampled.parent != nullptr) loop.set_parent(sampled.parent->id);
  loop.set_function(row.name);
  loop.set_module(row.module->name);
  loop.set_user_code(row.own);
  loop.set_seconds(sampled.seconds);
  loop.set_nest_seconds(sampled.nest_seconds);
  return loop;
}

void AddLoops(const std::vector<SampledLoop*>& kept, const SourceReader& read_source,
              const ShowText& show, pb::Profile& profile) {
  std::size_t listed_bytes = 0;
  for (const SampledLoop* sampled : kept) {
    pb::Loop& loop = *profile.add_loops() = LoopOf(*sampled);
    if (loop.id() > kMostListedLoops || loop.share() < kLeastListedShare ||
        listed_bytes > kMostListedBytes) {
      loop.clear_instructions();
      loop.clear_lines();
      continue;
    }
    if (!loop.lines().empty() && !loop.file().empty()) {
      AddSourceText(read_source(*sampled->Row().module, loop.file()), show, loop);
    }
    listed_bytes += loop.ByteSizeLong();
  }
}

bool WasSearchedForLoops(const CodeRow& row) {
  const pb::Analysis& analysis = row.module->analysis;
  return row.function != nullptr && row.function->has_address() &&
         (analysis.loops_problem().empty() || !analysis.loops().empty());
}

struct UserShares {
  double searched = 0;
  double unsearched = 0;
};

UserShares SharesOfUserCode(const CodeMap& code, const SiteSeconds& seconds) {
  UserShares shares;
  for (std::size_t site = 0; site < code.sites().size(); ++site) {
    const CodeRow& row = code.RowOf(site);
    if (!row.own) continue;
    (WasSearchedForLoops(row) ? shares.searched : shares.unsearched) +=
        seconds.cpu[site] / seconds.total_cpu;
  }
  return shares;
}

Strings NotesOn(const CodeMap& code, const std::vector<const pb::Loop*>& own_loops,
                double unsearched) {
  Strings notes;
  for (const CodeModule& module : code.modules()) {
    if (!module.own || module.analysis.loops_problem().empty()) continue;
    notes.push_back(fmt::format("{} loops of {} are missing: {}.",
                                module.analysis.loops().empty() ? "The" : "Some", module.name,
                                module.analysis.loops_problem()));
  }
  if (unsearched >= kLeastNotedShare) {
    notes.push_back(
        fmt::format("User code with {:.0f}% of the CPU time could not be searched for loops.",
                    100 * unsearched));
  }
  double unestimated = 0;
  for (const pb::Loop* loop : own_loops) unestimated += loop->has_cycles() ? 0 : loop->share();
  if (unestimated >= kLeastNotedShare) {
    notes.push_back(
        fmt::format("Loops with {:.0f}% of the CPU time have no estimate of their cycles, and add "
                    "nothing to the potentials.",
                    100 * unestimated));
  }
  return notes;
}

}  // namespace

void AddLoopTables(const CodeMap& code, const SiteSeconds& seconds, const SourceReader& read_source,
                   const ShowText& show, pb::Profile& profile) {
  SampledLoops sampled = SumLoops(code, seconds);
  std::vector<SampledLoop*> loops;
  std::vector<const pb::Loop*> own_loops;
  for (auto& [key, loop] : sampled) {
    loops.push_back(&loop);
    if (loop.Row().own) own_loops.push_back(loop.analysed);
  }
  KeepHottest(loops);
  AddLoops(loops, read_source, show, profile);

  const UserShares user = SharesOfUserCode(code, seconds);
  if (user.searched > user.unsearched) AddLoopMetrics(own_loops, profile);
  for (const std::string& note : NotesOn(code, own_loops, user.unsearched)) {
    profile.mutable_loop_summary()->add_notes(note);
  }
  // A helper program of another architecture may have another, so the hottest loop's counts.
  if (!loops.empty()) {
    *profile.mutable_loop_summary()->mutable_cpu() = loops.front()->Row().module->analysis.cpu();
  }
}

}  // namespace qaas
