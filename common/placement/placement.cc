#include "common/placement/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <utility>

#include "common/errors.h"
#include "common/text.h"

namespace qaas {
namespace {

using Part = int Cpu::*;
constexpr std::array<Part, 3> kSharedParts = {&Cpu::socket, &Cpu::numa_node,
                                              &Cpu::last_level_cache};
// How many of those parts the CPUs of a domain have in common.
enum Depth { kMachine, kSocket, kNumaNode, kCache };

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

// Nested even where the parts are not: a NUMA node can span sockets, and a cache NUMA nodes.
std::vector<Topology> Domains(const Topology& cpus, Depth depth) {
  std::vector<Topology> domains = {cpus};
  for (const Part part : std::span(kSharedParts).first(depth)) {
    std::vector<Topology> inner;
    for (const Topology& domain : domains) {
      std::ranges::move(GroupBy(domain, part), std::back_inserter(inner));
    }
    domains = std::move(inner);
  }
  return domains;
}

std::vector<Topology> LargestFirst(std::vector<Topology> domains) {
  std::ranges::stable_sort(domains, std::greater(), std::ranges::size);
  return domains;
}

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

// At least `count`, on the fewest sockets, then on the fewest of their NUMA nodes and caches.
Topology Closest(Topology cpus, std::size_t count) {
  for (const Depth depth : {kCache, kNumaNode, kSocket}) {
    const std::vector<Topology> domains = Domains(cpus, depth);
    const auto enough = std::ranges::find_if(
        domains, [&](const Topology& domain) { return domain.size() >= count; });
    if (enough == domains.end()) continue;
    cpus = *enough;
    break;
  }
  for (const Depth depth : {kSocket, kNumaNode, kCache}) {
    Topology kept;
    for (const Topology& domain : LargestFirst(Domains(cpus, depth))) {
      if (kept.size() < count) kept.insert(kept.end(), domain.begin(), domain.end());
    }
    cpus = std::move(kept);
  }
  return cpus;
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

// How many CPUs each of some cores has.
using CoreSizes = std::vector<std::size_t>;

// Cores for as many ranks as can have their own, wasting few CPUs. This finds the most where cores
// are alike or have at most two CPUs; in general that is bin covering.
std::vector<CoreSizes> CoverRanks(const Topology& cpus, std::size_t threads) {
  std::multiset<std::size_t> free;
  for (const Topology& core : GroupBy(cpus, &Cpu::core)) free.insert(core.size());
  std::vector<CoreSizes> ranks;
  CoreSizes taken;
  for (std::size_t missing = threads; !free.empty();) {
    // The largest that is not too large, or else the smallest.
    auto core = free.upper_bound(missing);
    if (core != free.begin()) --core;
    taken.push_back(*core);
    missing -= std::min(missing, *core);
    free.erase(core);
    if (missing > 0) continue;
    ranks.push_back(std::exchange(taken, {}));
    missing = threads;
  }
  return ranks;
}

// Deals out all cores, as evenly as leaves each rank enough CPUs. CoverRanks must allow `ranks`.
std::vector<Topology> DealCores(const Topology& cpus, std::size_t ranks, std::size_t threads) {
  const std::vector<Topology> cores = GroupBy(cpus, &Cpu::core);
  std::multiset<std::size_t> spare;
  for (const Topology& core : cores) spare.insert(core.size());
  std::vector<CoreSizes> sizes = CoverRanks(cpus, threads);
  sizes.resize(ranks);
  for (const CoreSizes& own : sizes) {
    for (const std::size_t size : own) spare.erase(spare.find(size));
  }
  for (const std::size_t size : spare) {
    std::ranges::min_element(sizes, {}, std::ranges::size)->push_back(size);
  }

  // Cores of one size go to the ranks in order, so that a rank's are neighbours.
  std::multimap<std::size_t, std::size_t> rank_by_size;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    for (const std::size_t size : sizes[rank]) rank_by_size.emplace(size, rank);
  }
  std::vector<Topology> shares(ranks);
  for (const Topology& core : cores) {
    Topology& share = shares[rank_by_size.extract(rank_by_size.lower_bound(core.size())).mapped()];
    share.insert(share.end(), core.begin(), core.end());
  }
  return shares;
}

class Placer {
 public:
  explicit Placer(const pb::Layout& layout)
      : ranks_(layout.ranks()),
        threads_(std::max(1U, layout.threads())),
        spread_(layout.placement() == pb::Run::SPREAD) {}

  Seating Seat(const Topology& cpus) const {
    if (ranks_ == 0) return {Choose(cpus, threads_)};
    const bool needs_siblings = ranks_ * threads_ > CoreCount(cpus);
    // Ranks that share a core hold each other up more than remote memory does.
    for (const CoreUse use :
         needs_siblings ? std::vector{kOneRank, kAnyRanks} : std::vector{kOneThread}) {
      for (const Depth depth : {kNumaNode, kSocket, kMachine}) {
        if (std::optional<Seating> seating = SeatWithin(Domains(cpus, depth), use)) {
          return *seating;
        }
      }
    }
    throw std::logic_error("the ranks do not fit CPUs that are enough for them");
  }

 private:
  // Who may use a core: one thread, the threads of one rank, or any.
  enum CoreUse { kOneThread, kOneRank, kAnyRanks };

  // At most `count`.
  Topology Pick(const Topology& places, std::size_t count) const {
    Topology picked = spread_ ? TakingTurns(places, kSharedParts) : Closest(places, count);
    picked.resize(std::min(count, picked.size()));
    return picked;
  }

  // Whole cores first, and in the order of `cpus`.
  std::vector<int> Choose(const Topology& cpus, std::size_t count) const {
    std::set<int> chosen;
    for (const auto& [rank, siblings] : BySiblingRank(cpus)) {
      for (const Cpu& cpu : Pick(siblings, count - chosen.size())) chosen.insert(cpu.id);
    }
    std::vector<int> ids = IdsOf(cpus);
    std::erase_if(ids, [&](int id) { return !chosen.contains(id); });
    return ids;
  }

  std::size_t MostRanks(const Topology& domain, CoreUse use) const {
    if (use == kOneRank) return CoverRanks(domain, threads_).size();
    return (use == kAnyRanks ? domain.size() : CoreCount(domain)) / threads_;
  }

  // Where any core has two threads, none may idle.
  std::size_t FewestRanks(const Topology& domain, CoreUse use) const {
    return use == kOneThread ? 0 : (CoreCount(domain) + threads_ - 1) / threads_;
  }

  // Nothing unless each rank can stay within one of the domains.
  std::optional<Seating> SeatWithin(const std::vector<Topology>& domains, CoreUse use) const {
    std::vector<std::size_t> counts(domains.size());
    std::size_t seated = 0;
    // Room for one more rank is picked as a CPU would be. Its id is that of its domain.
    Topology vacancies;
    for (std::size_t i = 0; i < domains.size(); ++i) {
      counts[i] = FewestRanks(domains[i], use);
      seated += counts[i];
      const std::size_t most = MostRanks(domains[i], use);
      if (most < counts[i]) return std::nullopt;
      Cpu vacancy = domains[i].front();
      vacancy.id = static_cast<int>(i);
      vacancies.insert(vacancies.end(), most - counts[i], vacancy);
    }
    if (seated > ranks_ || seated + vacancies.size() < ranks_) return std::nullopt;
    for (const Cpu& vacancy : Pick(vacancies, ranks_ - seated)) ++counts[vacancy.id];

    Seating seating;
    for (std::size_t i = 0; i < domains.size(); ++i) {
      std::ranges::move(Divide(domains[i], counts[i], use), std::back_inserter(seating));
    }
    return seating;
  }

  Seating Divide(const Topology& cpus, std::size_t ranks, CoreUse use) const {
    Seating seating(ranks);
    if (use == kOneRank) {
      std::ranges::transform(DealCores(cpus, ranks, threads_), seating.begin(),
                             [&](const Topology& share) { return Choose(share, threads_); });
      return seating;
    }
    std::size_t taken = 0;
    for (const int cpu : Choose(cpus, ranks * threads_)) seating[taken++ / threads_].push_back(cpu);
    return seating;
  }

  std::size_t ranks_;
  std::size_t threads_;
  bool spread_;
};

}  // namespace

pb::Layout LayoutOf(const pb::Run& run) {
  pb::Layout layout;
  layout.set_ranks(run.ranks());
  layout.set_threads(std::max(1U, run.threads()));
  layout.set_placement(run.placement());
  layout.set_nodes(run.nodes());
  return layout;
}

std::uint64_t CpuCountOf(const pb::Layout& layout) {
  return std::uint64_t{std::max(1U, layout.ranks())} * std::max(1U, layout.threads());
}

std::uint32_t NodeCountOf(const pb::Layout& layout) { return std::max(1U, layout.nodes()); }

std::uint32_t Largest(const pb::Study::Counts& counts) {
  return counts.values().empty() ? 1 : std::max(1U, std::ranges::max(counts.values()));
}

pb::Layout ShareOf(const pb::Layout& layout, std::uint32_t node) {
  const std::uint32_t nodes = NodeCountOf(layout);
  pb::Layout share = layout;
  share.set_nodes(1);
  share.set_ranks(layout.ranks() / nodes + (node < layout.ranks() % nodes ? 1 : 0));
  return share;
}

Seating Place(const Topology& offered, const pb::Layout& layout) {
  return Placer(layout).Seat(UsableCpus(offered, layout));
}

std::vector<int> AllCpus(const Seating& seating) {
  std::vector<int> all;
  for (const std::vector<int>& cpus : seating) all.insert(all.end(), cpus.begin(), cpus.end());
  return all;
}

std::vector<std::uint32_t> TellingCoreCounts(const Topology& offered) {
  if (offered.empty()) return {1};
  const Topology cores = BySiblingRank(ByKind(offered).front()).at(0);
  std::set<std::uint32_t> counts;
  for (std::uint32_t count = 1; count < cores.size(); count *= 2) counts.insert(count);
  // Compact fills the largest first, so under a mask the boundaries are theirs.
  std::uint32_t filled = 0;
  for (const Topology& socket : LargestFirst(Domains(cores, kSocket))) {
    for (const Topology& node : LargestFirst(Domains(socket, kNumaNode))) {
      filled += node.size();
      counts.insert(filled);
    }
  }
  return {counts.begin(), counts.end()};
}

}  // namespace qaas
