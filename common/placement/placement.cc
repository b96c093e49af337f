#include "common/placement/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "common/errors.h"
#include "common/text.h"

namespace qaas {
namespace {

using Part = int Cpu::*;
constexpr std::array<Part, 3> kSharedParts = {&Cpu::socket, &Cpu::numa_node,
                                              &Cpu::last_level_cache};

// In the order of their first CPUs.
std::vector<Topology> GroupBy(const Topology& cpus, Part part) {
  std::vector<Topology> groups;
  std::map<int, std::size_t> places;
  for (const Cpu& cpu : cpus) {
    const auto [place, is_new] = places.try_emplace(cpu.*part, groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(cpu);
  }
  return groups;
}

std::size_t CoreCount(const Topology& cpus) { return GroupBy(cpus, &Cpu::core).size(); }

std::vector<int> IdsOf(const Topology& cpus) {
  std::vector<int> ids(cpus.size());
  std::ranges::transform(cpus, ids.begin(), &Cpu::id);
  return ids;
}

// Takes turns among the sockets, within each among its NUMA nodes, and so on.
Topology TakingTurns(const Topology& cpus, std::span<const Part> parts) {
  if (parts.empty()) return cpus;
  std::vector<Topology> groups = GroupBy(cpus, parts.front());
  for (Topology& group : groups) group = TakingTurns(group, parts.subspan(1));
  Topology order;
  for (std::size_t turn = 0; order.size() < cpus.size(); ++turn) {
    for (const Topology& group : groups) {
      if (turn < group.size()) order.push_back(group[turn]);
    }
  }
  return order;
}

// The first CPU of each core, then the second of each, and so on.
std::map<int, Topology> BySiblingRank(const Topology& cpus) {
  std::map<int, int> seen_of_core;
  std::map<int, Topology> ranks;
  for (const Cpu& cpu : cpus) ranks[seen_of_core[cpu.core]++].push_back(cpu);
  return ranks;
}

// The fastest first.
std::vector<Topology> ByKind(const Topology& cpus) {
  std::vector<Topology> kinds = GroupBy(cpus, &Cpu::kind);
  std::ranges::sort(kinds, std::greater(), [](const Topology& kind) { return kind[0].kind; });
  return kinds;
}

Topology UsableCpus(const Topology& offered, const pb::Layout& layout) {
  const std::vector<Topology> kinds = ByKind(offered);
  std::size_t most = 0;
  for (const Topology& kind : kinds) {
    if (kind.size() >= CpuCountOf(layout)) return kind;
    most = std::max(most, kind.size());
  }
  throw UserError(fmt::format(
      "{}{} need {}, but the node offers {}{} (its mask is {})",
      layout.ranks() > 0 ? CountOf(layout.ranks(), "rank") + " of " : "",
      CountOf(layout.threads(), "thread"), CountOf(CpuCountOf(layout), "CPU"), most,
      kinds.size() > 1 ? " of one kind, and performance and efficiency cores are never mixed" : "",
      FormatCpus(IdsOf(offered))));
}

class Placer {
 public:
  explicit Placer(const pb::Layout& layout)
      : threads_(layout.threads()), spread_(layout.placement() == pb::Run::SPREAD) {}

  // Whole cores first, and in the order of `cpus`.
  std::vector<int> Choose(const Topology& cpus, std::size_t count) const {
    std::set<int> chosen;
    for (const auto& [rank, siblings] : BySiblingRank(cpus)) {
      for (const Cpu& cpu : spread_ ? TakingTurns(siblings, kSharedParts) : siblings) {
        if (chosen.size() < count) chosen.insert(cpu.id);
      }
    }
    std::vector<int> ids = IdsOf(cpus);
    std::erase_if(ids, [&](int id) { return !chosen.contains(id); });
    return ids;
  }

  Seating PlaceRanks(const Topology& cpus, std::size_t ranks) const {
    for (const Part part : {&Cpu::numa_node, &Cpu::socket}) {
      const std::optional<std::map<int, std::size_t>> counts = Distribute(cpus, part, ranks);
      if (!counts) continue;
      Seating seating;
      for (const Topology& domain : GroupBy(cpus, part)) {
        std::ranges::move(Divide(domain, counts->at(domain[0].*part)), std::back_inserter(seating));
      }
      return seating;
    }
    return Divide(cpus, ranks);
  }

 private:
  // The number of ranks in each domain. Nothing if not all fit, or a core would idle beside a
  // shared one.
  std::optional<std::map<int, std::size_t>> Distribute(const Topology& cpus, Part part,
                                                       std::size_t ranks) const {
    const bool needs_siblings = ranks * threads_ > CoreCount(cpus);
    std::map<int, std::size_t> counts;
    std::map<int, std::size_t> seats;
    for (const Cpu& cpu : cpus) counts[cpu.*part] = 0;
    std::size_t left = ranks;
    // A domain gets a rank when the CPUs that come in turn have begun one, if it can finish it.
    std::map<int, std::size_t> room;
    for (const Topology& domain : GroupBy(cpus, part)) {
      room[domain[0].*part] = (needs_siblings ? domain.size() : CoreCount(domain)) / threads_;
    }
    for (const auto& [rank, siblings] : BySiblingRank(cpus)) {
      const bool in_turns = spread_ || needs_siblings;
      for (const Cpu& cpu : in_turns ? TakingTurns(siblings, kSharedParts) : siblings) {
        const int domain = cpu.*part;
        if (seats[domain]++ % threads_ != 0 || left == 0 || counts[domain] == room[domain])
          continue;
        ++counts[domain];
        --left;
      }
    }
    const auto leaves_cores_idle = [&](const Topology& domain) {
      return counts[domain[0].*part] * threads_ < CoreCount(domain);
    };
    if (left > 0 ||
        (needs_siblings && std::ranges::any_of(GroupBy(cpus, part), leaves_cores_idle))) {
      return std::nullopt;
    }
    return counts;
  }

  // Where threads must share cores, those of one rank do. Nothing if the cores do not divide so.
  std::optional<Seating> DivideByCores(const Topology& cpus, std::size_t ranks) const {
    const std::vector<Topology> cores = GroupBy(cpus, &Cpu::core);
    Seating seating;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      Topology share;
      for (std::size_t core = rank * cores.size() / ranks; core < (rank + 1) * cores.size() / ranks;
           ++core) {
        share.insert(share.end(), cores[core].begin(), cores[core].end());
      }
      if (share.size() < threads_) return std::nullopt;
      seating.push_back(Choose(share, threads_));
    }
    return seating;
  }

  Seating Divide(const Topology& cpus, std::size_t ranks) const {
    if (ranks * threads_ > CoreCount(cpus)) {
      if (std::optional<Seating> seating = DivideByCores(cpus, ranks)) return *seating;
    }
    Seating seating(ranks);
    std::size_t taken = 0;
    for (const int cpu : Choose(cpus, ranks * threads_)) seating[taken++ / threads_].push_back(cpu);
    return seating;
  }

  std::size_t threads_;
  bool spread_;
};

}  // namespace

pb::Layout LayoutOf(const pb::Run& run) {
  pb::Layout layout;
  layout.set_ranks(run.ranks());
  layout.set_threads(std::max(1U, run.threads()));
  layout.set_placement(run.placement());
  return layout;
}

std::uint64_t CpuCountOf(const pb::Layout& layout) {
  return std::uint64_t{std::max(1U, layout.ranks())} * layout.threads();
}

Seating Place(const Topology& offered, const pb::Layout& layout) {
  const Topology usable = UsableCpus(offered, layout);
  const Placer placer(layout);
  if (layout.ranks() == 0) return {placer.Choose(usable, layout.threads())};
  return placer.PlaceRanks(usable, layout.ranks());
}

std::vector<int> AllCpus(const Seating& seating) {
  std::vector<int> all;
  for (const std::vector<int>& cpus : seating) all.insert(all.end(), cpus.begin(), cpus.end());
  return all;
}

std::vector<std::uint32_t> TellingCoreCounts(const Topology& offered) {
  std::set<std::uint32_t> counts = {1};
  if (offered.empty()) return {1};
  const Topology fastest = ByKind(offered).front();
  for (std::uint32_t count = 2; count < CoreCount(fastest); count *= 2) counts.insert(count);
  for (const Part part : {&Cpu::numa_node, &Cpu::socket}) {
    std::uint32_t cores = 0;
    for (const Topology& domain : GroupBy(fastest, part)) counts.insert(cores += CoreCount(domain));
  }
  return {counts.begin(), counts.end()};
}

}  // namespace qaas
