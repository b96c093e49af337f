#include "agent/topology/topology.h"

#include <hwloc.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <map>
#include <set>

#include "agent/launch/affinity.h"
#include "agent/topology/machine.h"
#include "common/errors.h"
#include "common/placement/placement.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

using Placement = pb::Run::Placement;
constexpr Placement kSpread = pb::Run::SPREAD;
constexpr Placement kCompact = pb::Run::COMPACT;

// SMT siblings are n and n+192.
constexpr const char* kLargeNode = "pack:2 numa:4 l3:3 core:8 pu:2(indexes=2*192:1*2)";

template <typename Action>
auto OnMachine(const char* description, const Action& action) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  auto result = action();
  unsetenv("HWLOC_SYNTHETIC");
  return result;
}

std::vector<int> PlaceThreads(Topology topology, const std::vector<int>& offered,
                              std::size_t threads, Placement placement) {
  std::erase_if(topology, [&](const Cpu& cpu) { return std::ranges::count(offered, cpu.id) == 0; });
  pb::Layout layout;
  layout.set_threads(threads);
  layout.set_placement(placement);
  return qaas::Place(topology, layout).at(0);
}

std::string Place(const Topology& topology, std::size_t threads, Placement placement) {
  std::vector<int> all;
  for (const Cpu& cpu : topology) all.push_back(cpu.id);
  return FormatCpus(PlaceThreads(topology, all, threads, placement));
}

void AddKind(const Hwloc& hwloc, const char* cpus, int rank, std::string megahertz) {
  hwloc_bitmap_t set = hwloc_bitmap_alloc();
  hwloc_bitmap_list_sscanf(set, cpus);
  std::string name = "FrequencyMaxMHz";
  hwloc_info_s info{name.data(), megahertz.data()};
  hwloc_cpukinds_register(hwloc.get(), set, rank, 1, &info, 0);
  hwloc_bitmap_free(set);
}

TEST(Placement, SpreadsOverSocketsThenNumaNodesAndUsesSiblingsLast) {
  const Topology node = TopologyOf(OnMachine(kLargeNode, LoadHwloc));
  EXPECT_EQ(Place(node, 2, kSpread), "0,96");
  EXPECT_EQ(Place(node, 8, kSpread), "0,24,48,72,96,120,144,168");
  EXPECT_EQ(Place(node, 8, kCompact), "0-7");
  EXPECT_EQ(Place(node, 192, kSpread), "0-191");
  EXPECT_EQ(Place(node, 194, kCompact), "0-193");
  EXPECT_EQ(Place(node, 194, kSpread), "0-192,288");
}

TEST(Placement, KeepsPerformanceAndEfficiencyCoresApartButNotFavouredOnes) {
  const Hwloc hwloc = OnMachine("core:10 pu:1", LoadHwloc);
  AddKind(hwloc, "0-5", 0, "3800");
  AddKind(hwloc, "6-7", 1, "5100");
  AddKind(hwloc, "8-9", 2, "5200");
  const Topology laptop = TopologyOf(hwloc);
  EXPECT_EQ(Place(laptop, 4, kSpread), "6-9");
  EXPECT_EQ(Place(laptop, 5, kSpread), "0-4");
  EXPECT_THAT(MessageOf<UserError>([&] { Place(laptop, 7, kSpread); }),
              HasSubstr("7 threads need 7 CPUs, but the node offers 6 of one kind"));
}

TEST(Placement, HoldsOnAnyMachineUnderAnyMask) {
  EXPECT_TRUE(rc::check([] {
    const auto pick = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
    };
    const int cores = pick(1, 24);
    const int siblings = pick(1, 4);
    const int gap = pick(1, 3);
    const int per_cache = pick(1, 4);
    const int slow_cores = pick(0, cores);
    Topology machine;
    std::vector<int> offered;
    std::map<int, Cpu> offered_by_id;
    std::map<int, std::size_t> of_kind;
    for (int i = 0; i < cores * siblings; ++i) {
      const int core = i / siblings;
      const int cache = core / per_cache;
      machine.push_back({gap * (core + i % siblings * cores), core, cache, cache / 2, cache / 4,
                         core < slow_cores ? 0 : 1});
      if (i > 0 && pick(0, 3) == 0) continue;
      offered.push_back(machine.back().id);
      offered_by_id[offered.back()] = machine.back();
      ++of_kind[machine.back().kind];
    }
    const std::size_t most = std::max(of_kind[0], of_kind[1]);
    const std::size_t threads = pick(1, static_cast<int>(most));
    const Placement placement = pick(0, 1) == 0 ? kSpread : kCompact;
    RC_ASSERT_THROWS_AS(PlaceThreads(machine, offered, most + 1, placement), UserError);

    const std::vector<int> placed = PlaceThreads(machine, offered, threads, placement);
    RC_ASSERT(placed.size() == threads);
    RC_ASSERT(std::set(placed.begin(), placed.end()).size() == threads);
    const int kind = of_kind[1] >= threads ? 1 : 0;
    std::set<int> used_cores;
    std::set<int> usable_cores;
    for (const int id : placed) {
      RC_ASSERT(offered_by_id.at(id).kind == kind);
      used_cores.insert(offered_by_id.at(id).core);
    }
    for (const auto& [id, cpu] : offered_by_id) {
      if (cpu.kind == kind) usable_cores.insert(cpu.core);
    }
    RC_ASSERT(used_cores.size() == std::min(threads, usable_cores.size()));
  }));
}

TEST(Machine, CountsTheWholeTopologyWhichSetsItsClass) {
  const pb::Machine node = OnMachine(kLargeNode, DescribeMachine);
  EXPECT_THAT(
      (std::vector{node.sockets(), node.numa_nodes(), node.cores(), node.hardware_threads()}),
      ElementsAre(2, 8, 192, 384));
  ASSERT_EQ(node.caches_size(), 1);
  EXPECT_EQ(node.caches(0).name(), "L3");
  EXPECT_EQ(node.caches(0).count(), 24U);
  EXPECT_NE(node.node_class(), OnMachine("pack:2 core:4 pu:1", DescribeMachine).node_class());
}

TEST(Machine, ClassFollowsTheProcessorAndNotMaskHostOrMemory) {
  const pb::Machine whole = DescribeMachine();
  EXPECT_THAT(whole.cpu_model(), Not(IsEmpty()));
  const std::vector<int> offered = OfferedCpus();
  BindTo({offered.back()});
  pb::Machine other = DescribeMachine();
  BindTo(offered);
  EXPECT_EQ(other.offered_cpus(), std::to_string(offered.back()));
  other.set_host("elsewhere");
  other.set_memory_bytes(1);
  EXPECT_EQ(NodeClass(other), whole.node_class());
  other.clear_instruction_sets();
  EXPECT_NE(NodeClass(other), whole.node_class());
}

}  // namespace
}  // namespace qaas
