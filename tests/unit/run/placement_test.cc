#include "common/placement/placement.h"

#include <hwloc.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <set>

#include "agent/topology/topology.h"
#include "common/errors.h"
#include "common/text.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

using Placement = pb::Run::Placement;
constexpr Placement kSpread = pb::Run::SPREAD;
constexpr Placement kCompact = pb::Run::COMPACT;

Hwloc Synthetic(const char* description) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  Hwloc hwloc = LoadHwloc();
  unsetenv("HWLOC_SYNTHETIC");
  return hwloc;
}

// 2×96 cores, in NUMA nodes of 32 and caches of 8. SMT siblings are n and n+192.
Topology LargeNode() {
  return TopologyOf(Synthetic("pack:2 numa:3 l3:4 core:8 pu:2(indexes=2*192:1*2)"));
}

Topology Masked(Topology topology, const char* mask) {
  hwloc_bitmap_t set = hwloc_bitmap_alloc();
  hwloc_bitmap_list_sscanf(set, mask);
  std::erase_if(topology, [&](const Cpu& cpu) { return hwloc_bitmap_isset(set, cpu.id) == 0; });
  hwloc_bitmap_free(set);
  return topology;
}

void AddKind(const Hwloc& hwloc, const char* cpus, int rank, std::string megahertz) {
  hwloc_bitmap_t set = hwloc_bitmap_alloc();
  hwloc_bitmap_list_sscanf(set, cpus);
  std::string name = "FrequencyMaxMHz";
  hwloc_info_s info{name.data(), megahertz.data()};
  hwloc_cpukinds_register(hwloc.get(), set, rank, 1, &info, 0);
  hwloc_bitmap_free(set);
}

pb::Layout Layout(std::size_t ranks, std::size_t threads, Placement placement) {
  pb::Layout layout;
  layout.set_ranks(ranks);
  layout.set_threads(threads);
  layout.set_placement(placement);
  return layout;
}

// Each rank's CPUs, with a space between ranks.
std::string Ranks(const Topology& offered, std::size_t ranks, std::size_t threads,
                  Placement placement) {
  const Seating seating = Place(offered, Layout(ranks, threads, placement));
  Strings masks(seating.size());
  std::ranges::transform(seating, masks.begin(), FormatCpus);
  return Join(masks, " ");
}

std::string Threads(const Topology& offered, std::size_t threads, Placement placement) {
  return Ranks(offered, 0, threads, placement);
}

TEST(Placement, SpreadsThreadsOverSocketsThenNumaNodesThenCachesAndUsesSiblingsLast) {
  const Topology node = LargeNode();
  EXPECT_EQ(Threads(node, 2, kSpread), "0,96");
  EXPECT_EQ(Threads(node, 8, kSpread), "0,8,32,64,96,104,128,160");
  EXPECT_EQ(Threads(node, 8, kCompact), "0-7");
  EXPECT_EQ(Threads(node, 100, kCompact), "0-99");
  EXPECT_EQ(Threads(node, 192, kSpread), "0-191");
  EXPECT_EQ(Threads(node, 194, kCompact), "0-193");
  EXPECT_EQ(Threads(node, 194, kSpread), "0-192,288");
}

TEST(Placement, SeatsRanksThatFillTheNodeAlikeUnderBothPlacements) {
  const Topology node = LargeNode();
  for (const Placement placement : {kCompact, kSpread}) {
    EXPECT_EQ(Ranks(node, 1, 192, placement), "0-191");
    EXPECT_EQ(Ranks(node, 2, 96, placement), "0-95 96-191");
    EXPECT_EQ(Ranks(node, 6, 32, placement), "0-31 32-63 64-95 96-127 128-159 160-191");
    EXPECT_EQ(Ranks(node, 12, 16, placement),
              "0-15 16-31 32-47 48-63 64-79 80-95 96-111 112-127 128-143 144-159 160-175 176-191");
    // Only six would fit NUMA nodes, so these keep to their sockets.
    EXPECT_EQ(Ranks(node, 8, 24, placement),
              "0-23 24-47 48-71 72-95 96-119 120-143 144-167 168-191");
    EXPECT_EQ(Ranks(node, 3, 64, placement), "0-63 64-127 128-191");
    EXPECT_EQ(Ranks(node, 6, 64, placement),
              "0-31,192-223 32-63,224-255 64-95,256-287 96-127,288-319 128-159,320-351 "
              "160-191,352-383");

    const Seating on_cores = Place(node, Layout(192, 1, placement));
    const Seating on_siblings = Place(node, Layout(384, 1, placement));
    for (int rank = 0; rank < 192; ++rank) EXPECT_THAT(on_cores.at(rank), ElementsAre(rank));
    for (int rank = 0; rank < 384; ++rank) {
      EXPECT_THAT(on_siblings.at(rank), ElementsAre(rank / 2 + rank % 2 * 192));
    }
  }
}

TEST(Placement, PacksOrSpreadsRanksThatLeaveRoomAndKeepsEachInItsNumaNode) {
  const Topology node = LargeNode();
  EXPECT_EQ(Ranks(node, 1, 4, kCompact), "0-3");
  EXPECT_EQ(Ranks(node, 1, 4, kSpread), "0,8,16,24");
  EXPECT_EQ(Ranks(node, 4, 4, kCompact), "0-3 4-7 8-11 12-15");
  EXPECT_EQ(Ranks(node, 4, 4, kSpread), "0,8,16,24 32,40,48,56 96,104,112,120 128,136,144,152");
  EXPECT_EQ(Ranks(node, 4, 1, kSpread), "0 32 96 128");
  EXPECT_EQ(Ranks(node, 4, 24, kCompact), "0-23 32-55 64-87 96-119");
  EXPECT_EQ(Ranks(node, 2, 48, kCompact), "0-47 48-95");
  EXPECT_EQ(Ranks(node, 2, 64, kCompact), "0-63 96-159");
}

TEST(Placement, GivesSiblingsToOneRankAndListsThemSideBySide) {
  const Topology node = LargeNode();
  EXPECT_THAT(Ranks(node, 12, 24, kCompact),
              testing::StartsWith("0-15,192-199 16-31,208-215 32-47,224-231 "));
  EXPECT_THAT(Place(node, Layout(96, 4, kSpread)).at(1), ElementsAre(2, 194, 3, 195));
  // Within NUMA nodes, two of these ranks would share a core.
  const Topology small = TopologyOf(Synthetic("numa:2 core:3 pu:2"));
  EXPECT_EQ(Ranks(small, 3, 3, kCompact), "0-2 4-6 8-10");
  EXPECT_EQ(Ranks(small, 4, 3, kCompact), "0-2 3-5 6-8 9-11");
}

TEST(Placement, UnderAMaskPrefersTheNumaNodesThatHaveRoom) {
  const Topology unequal = Masked(LargeNode(), "30-63,96-103");
  EXPECT_EQ(Threads(unequal, 2, kCompact), "30-31");
  EXPECT_EQ(Threads(unequal, 4, kCompact), "32-35");
  EXPECT_EQ(Threads(unequal, 34, kCompact), "30-63");
  EXPECT_EQ(Threads(unequal, 40, kCompact), "32-63,96-103");
  EXPECT_EQ(Threads(unequal, 4, kSpread), "30,32,96-97");
  EXPECT_EQ(Ranks(unequal, 2, 8, kCompact), "32-39 40-47");
  EXPECT_EQ(Ranks(unequal, 2, 8, kSpread), "32-33,40-41,48-49,56-57 96-103");
  EXPECT_EQ(Ranks(unequal, 5, 8, kSpread), "32-39 40-47 48-55 56-63 96-103");
}

TEST(Placement, TakesHalfOfACoreAsACore) {
  const Topology halves = Masked(LargeNode(), "0-2,192-193,195");
  EXPECT_EQ(Threads(halves, 4, kCompact), "0-2,195");
  EXPECT_EQ(Ranks(halves, 2, 2, kSpread), "0-1 2,195");
  EXPECT_EQ(Ranks(halves, 2, 3, kCompact), "0,2,192 1,193,195");
  EXPECT_EQ(Ranks(halves, 3, 2, kCompact), "0,192 1,193 2,195");
}

TEST(Placement, FollowsTheTopologyAndNotTheNumbering) {
  const Topology gaps =
      TopologyOf(Synthetic("pack:2 numa:1 core:4 pu:1(indexes=0,4,8,20,1,5,9,21)"));
  EXPECT_EQ(Threads(gaps, 3, kCompact), "0,4,8");
  EXPECT_EQ(Ranks(gaps, 2, 4, kCompact), "0,4,8,20 1,5,9,21");
  EXPECT_EQ(Ranks(gaps, 2, 2, kSpread), "0,4 1,5");
}

TEST(Placement, KeepsRanksWithinSocketsThatShareANumaNode) {
  EXPECT_EQ(Ranks(TopologyOf(Synthetic("pack:2 core:4 pu:1")), 2, 3, kCompact), "0-2 4-6");
}

TEST(Placement, KeepsPerformanceAndEfficiencyCoresApartButNotFavouredOnes) {
  const Hwloc hwloc = Synthetic("core:10 pu:1");
  AddKind(hwloc, "0-5", 0, "3800");
  AddKind(hwloc, "6-7", 1, "5100");
  AddKind(hwloc, "8-9", 2, "5200");
  const Topology laptop = TopologyOf(hwloc);
  EXPECT_EQ(Threads(laptop, 4, kSpread), "6-9");
  EXPECT_EQ(Threads(laptop, 5, kSpread), "0-4");
  EXPECT_EQ(Ranks(laptop, 2, 2, kSpread), "6-7 8-9");
  EXPECT_EQ(Ranks(laptop, 2, 3, kSpread), "0-2 3-5");
  EXPECT_THAT(MessageOf<UserError>([&] { Threads(laptop, 7, kSpread); }),
              HasSubstr("7 threads need 7 CPUs, but the node offers 6 of one kind"));
  EXPECT_THAT(TellingCoreCounts(laptop), ElementsAre(1, 2, 4));
}

TEST(Placement, SaysWhatTheNodeLacks) {
  const Topology few = Masked(LargeNode(), "0-3,8");
  EXPECT_EQ(MessageOf<UserError>([&] { Ranks(few, 2, 3, kSpread); }),
            "2 ranks of 3 threads need 6 CPUs, but the node offers 5 (its mask is 0-3,8)");
  // The product does not fit 32 bits.
  EXPECT_THROW(Ranks(few, 65536, 65536, kSpread), UserError);
  EXPECT_THROW(Threads({}, 1, kSpread), UserError);
}

TEST(TellingCoreCounts, ArePowersOfTwoAndTheBoundariesThatCompactMeets) {
  const Topology node = LargeNode();
  EXPECT_THAT(TellingCoreCounts(node), ElementsAre(1, 2, 4, 8, 16, 32, 64, 96, 128, 160, 192));
  EXPECT_THAT(TellingCoreCounts(Masked(node, "1-191")),
              ElementsAre(1, 2, 4, 8, 16, 32, 64, 96, 128, 160, 191));
  EXPECT_THAT(TellingCoreCounts(Masked(node, "30-63,96-103")),
              ElementsAre(1, 2, 4, 8, 16, 32, 34, 42));
  EXPECT_THAT(TellingCoreCounts(Masked(node, "0,192")), ElementsAre(1));
  EXPECT_THAT(TellingCoreCounts({}), ElementsAre(1));
}

using Part = int Cpu::*;
using Counts = std::map<int, std::size_t>;

int Pick(int low, std::size_t high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, static_cast<int>(high) + 1));
}

// rapidcheck's hundred cases are too few to meet the rarer masks.
void CheckOften(const std::function<void()>& property) {
  EXPECT_TRUE(rc::check([&] {
    for (int i = 0; i < 10; ++i) property();
  }));
}

// With gaps in its numbering, often two kinds of core, and a mask that may split cores.
Topology AnyOffer(int most_cores, int most_siblings) {
  const int cores = Pick(1, most_cores);
  const int siblings = Pick(1, most_siblings);
  const int gap = Pick(1, 3);
  const int per_cache = Pick(1, 3);
  const int per_node = per_cache * Pick(1, 2);
  const int per_socket = per_node * Pick(1, 3);
  const int slow_cores = Pick(0, 2) == 0 ? Pick(0, cores) : 0;
  const int masked_in_eight = Pick(0, 3);
  Topology offered;
  for (int i = 0; i < cores * siblings; ++i) {
    if (i > 0 && Pick(0, 7) < masked_in_eight) continue;
    const int core = i / siblings;
    offered.push_back({gap * (core + i % siblings * cores), core, core / per_cache, core / per_node,
                       core / per_socket, core < slow_cores ? 0 : 1});
  }
  return offered;
}

Counts CountBy(const Topology& cpus, Part part) {
  Counts counts;
  for (const Cpu& cpu : cpus) ++counts[cpu.*part];
  return counts;
}

Topology Where(Topology cpus, Part part, int value) {
  std::erase_if(cpus, [&](const Cpu& cpu) { return cpu.*part != value; });
  return cpus;
}

Topology OneOfEachCore(Topology cpus) {
  cpus.erase(std::ranges::unique(cpus, {}, &Cpu::core).begin(), cpus.end());
  return cpus;
}

Topology FastestOf(const Topology& cpus) {
  return Where(cpus, &Cpu::kind, CountBy(cpus, &Cpu::kind).rbegin()->first);
}

// A layout of at most `most_cpus`, as it was placed.
struct Placed {
  Placed(const Topology& offered, std::size_t most_cpus, Placement placement) {
    mpi = Pick(0, 3) > 0;
    threads = Pick(1, mpi && Pick(0, 2) > 0 ? std::min<std::size_t>(most_cpus, 5) : most_cpus);
    const std::size_t count = mpi ? Pick(1, most_cpus / threads) : 1;
    RC_LOG() << (mpi ? count : 0) << " ranks of " << threads << " threads on\n";
    for (const Cpu& cpu : offered) {
      RC_LOG() << cpu.id << ": core " << cpu.core << ", NUMA node " << cpu.numa_node << ", socket "
               << cpu.socket << ", kind " << cpu.kind << "\n";
    }
    for (const std::vector<int>& ids :
         Place(offered, Layout(mpi ? count : 0, threads, placement))) {
      RC_LOG() << "rank on " << FormatCpus(ids) << "\n";
      RC_ASSERT(ids.size() == threads);
      Topology& rank = ranks.emplace_back();
      for (const int id : ids) {
        RC_ASSERT(CountBy(offered, &Cpu::id).contains(id));
        rank.push_back(Where(offered, &Cpu::id, id).front());
      }
      all.insert(all.end(), rank.begin(), rank.end());
    }
    RC_ASSERT(ranks.size() == count);
  }

  bool EachRankWithin(Part part) const {
    return std::ranges::all_of(
        ranks, [&](const Topology& rank) { return CountBy(rank, part).size() == 1; });
  }

  bool mpi = false;
  std::size_t threads = 0;
  std::vector<Topology> ranks;
  Topology all;
};

Placement AnyPlacement() { return Pick(0, 1) == 0 ? kSpread : kCompact; }

// The cores that whole ranks can use when each stays within one part.
Topology RoomWithin(const Topology& cores, Part part, std::size_t threads) {
  Topology room;
  for (const auto& [value, count] : CountBy(cores, part)) {
    const Topology domain = Where(cores, part, value);
    room.insert(room.end(), domain.begin(), domain.end() - static_cast<int>(count % threads));
  }
  return room;
}

TEST(PlacementOnAnyMachine, UsesOfferedCpusOfOneKindOnceAndEveryCoreBeforeASibling) {
  CheckOften([] {
    const Topology offered = AnyOffer(24, 4);
    Counts of_kind = CountBy(offered, &Cpu::kind);
    const std::size_t most = std::max(of_kind[0], of_kind[1]);
    RC_ASSERT_THROWS_AS(Place(offered, Layout(0, most + 1, kSpread)), UserError);
    RC_ASSERT_THROWS_AS(Place(offered, Layout(most + 1, 1, kCompact)), UserError);

    const Topology all = Placed(offered, most, AnyPlacement()).all;
    RC_ASSERT(CountBy(all, &Cpu::id).size() == all.size());
    const int kind = of_kind[1] >= all.size() ? 1 : 0;
    RC_ASSERT(Where(all, &Cpu::kind, kind).size() == all.size());
    const std::size_t cores = OneOfEachCore(Where(offered, &Cpu::kind, kind)).size();
    RC_ASSERT(CountBy(all, &Cpu::core).size() == std::min(all.size(), cores));
  });
}

// Tries every way to give whole cores to ranks that lack so many CPUs.
bool CanOwnCores(std::vector<int> core_sizes, std::vector<int> lacking) {
  if (std::ranges::max(lacking) <= 0) return true;
  if (core_sizes.empty()) return false;
  const int size = core_sizes.back();
  core_sizes.pop_back();
  std::set<int> tried;
  for (int& lack : lacking) {
    if (lack <= 0 || !tried.insert(lack).second) continue;
    lack -= size;
    if (CanOwnCores(core_sizes, lacking)) return true;
    lack += size;
  }
  return false;
}

TEST(PlacementOnAnyMachine, RanksShareACoreOnlyWhereTheyMust) {
  CheckOften([] {
    const Topology offered = FastestOf(AnyOffer(10, 2));
    const Placed placed(offered, offered.size(), AnyPlacement());
    std::size_t cores_by_rank = 0;
    for (const Topology& rank : placed.ranks) cores_by_rank += CountBy(rank, &Cpu::core).size();
    const bool shared = cores_by_rank > CountBy(placed.all, &Cpu::core).size();
    std::vector<int> sizes;
    std::ranges::transform(CountBy(offered, &Cpu::core), std::back_inserter(sizes),
                           [](const auto& core) { return static_cast<int>(core.second); });
    const std::vector<int> lacking(placed.ranks.size(), static_cast<int>(placed.threads));
    RC_ASSERT(shared != CanOwnCores(sizes, lacking));
  });
}

TEST(PlacementOnAnyMachine, RanksStayWithinNumaNodesOrSocketsWheneverWholeCoresAllow) {
  CheckOften([] {
    const Topology offered = FastestOf(AnyOffer(36, 2));
    const Topology cores = OneOfEachCore(offered);
    const Placed placed(offered, cores.size(), AnyPlacement());
    if (!placed.mpi) return;
    for (const Part part : {&Cpu::numa_node, &Cpu::socket}) {
      RC_ASSERT(placed.EachRankWithin(part) ==
                (RoomWithin(cores, part, placed.threads).size() >= placed.all.size()));
    }
  });
}

// The cores that a placement can use, and the steps in which it must fill their parts.
struct Choice {
  Choice(const Topology& cores, const Placed& placed) : of_sockets(cores), of_nodes(cores) {
    if (!placed.mpi || !placed.EachRankWithin(&Cpu::socket)) return;
    socket_step = placed.threads;
    of_sockets = RoomWithin(cores, &Cpu::socket, placed.threads);
    if (!placed.EachRankWithin(&Cpu::numa_node)) return;
    node_step = placed.threads;
    of_sockets = of_nodes = RoomWithin(cores, &Cpu::numa_node, placed.threads);
  }

  Topology of_sockets;
  Topology of_nodes;
  std::size_t socket_step = 1;
  std::size_t node_step = 1;
};

// None that has room left is more than a step behind another.
bool IsBalanced(const Counts& room, Counts used, std::size_t step) {
  std::size_t most = 0;
  for (const auto& [part, count] : used) most = std::max(most, count);
  return std::ranges::all_of(room, [&](const auto& part) {
    return used[part.first] == part.second || used[part.first] + step >= most;
  });
}

TEST(PlacementOnAnyMachine, SpreadIsBalancedOverSocketsAndTheirNumaNodes) {
  CheckOften([] {
    const Topology offered = FastestOf(AnyOffer(36, 2));
    const Topology cores = OneOfEachCore(offered);
    const Placed placed(offered, cores.size(), kSpread);
    const Choice choice(cores, placed);
    const Counts sockets = CountBy(choice.of_sockets, &Cpu::socket);
    RC_ASSERT(IsBalanced(sockets, CountBy(placed.all, &Cpu::socket), choice.socket_step));
    for (const auto& [socket, count] : sockets) {
      const auto nodes = [&](const Topology& cpus) {
        return CountBy(Where(cpus, &Cpu::socket, socket), &Cpu::numa_node);
      };
      RC_ASSERT(IsBalanced(nodes(choice.of_nodes), nodes(placed.all), choice.node_step));
    }
  });
}

std::size_t FewestThatHold(const Counts& room, std::size_t count) {
  std::multiset<std::size_t, std::greater<>> sizes;
  for (const auto& [part, size] : room) sizes.insert(size);
  std::size_t parts = 0;
  for (const std::size_t size : sizes) {
    if (count > 0) ++parts;
    count -= std::min(count, size);
  }
  return parts;
}

TEST(PlacementOnAnyMachine, CompactUsesTheFewestSocketsAndTheFewestOfTheirNumaNodes) {
  CheckOften([] {
    const Topology offered = FastestOf(AnyOffer(36, 2));
    const Topology cores = OneOfEachCore(offered);
    const Placed placed(offered, cores.size(), kCompact);
    const Choice choice(cores, placed);
    const Counts sockets = CountBy(placed.all, &Cpu::socket);
    const std::size_t count = placed.all.size();
    RC_ASSERT(sockets.size() == FewestThatHold(CountBy(choice.of_sockets, &Cpu::socket), count));

    const std::size_t nodes = CountBy(placed.all, &Cpu::numa_node).size();
    if (FewestThatHold(CountBy(cores, &Cpu::numa_node), count) == 1) RC_ASSERT(nodes == 1U);
    Topology room = choice.of_nodes;
    std::erase_if(room, [&](const Cpu& cpu) { return !sockets.contains(cpu.socket); });
    if (choice.socket_step == choice.node_step) {
      RC_ASSERT(nodes == FewestThatHold(CountBy(room, &Cpu::numa_node), count));
      return;
    }
    // Ranks that are kept within sockets fix each socket's part.
    for (const auto& [socket, used] : sockets) {
      RC_ASSERT(CountBy(Where(placed.all, &Cpu::socket, socket), &Cpu::numa_node).size() ==
                FewestThatHold(CountBy(Where(room, &Cpu::socket, socket), &Cpu::numa_node), used));
    }
  });
}

TEST(TellingCoreCounts, RiseFromOneToAllFastCoresAtMostByDoubling) {
  CheckOften([] {
    const Topology offered = AnyOffer(36, 4);
    const Topology cores = OneOfEachCore(FastestOf(offered));
    const std::vector<std::uint32_t> counts = TellingCoreCounts(offered);
    RC_ASSERT(counts.front() == 1U);
    RC_ASSERT(counts.back() == cores.size());
    for (std::size_t i = 1; i < counts.size(); ++i) {
      RC_ASSERT(counts[i] > counts[i - 1] && counts[i] <= 2 * counts[i - 1]);
    }
    std::size_t largest_socket = 0;
    for (const auto& [socket, size] : CountBy(cores, &Cpu::socket)) {
      largest_socket = std::max(largest_socket, size);
    }
    RC_ASSERT(std::ranges::count(counts, largest_socket) == 1);
  });
}

}  // namespace
}  // namespace qaas
