#include "agent/topology/topology.h"

#include <cstdlib>

#include "agent/launch/affinity.h"
#include "agent/sample/system_cpus.h"
#include "agent/topology/machine.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

// SMT siblings are n and n+192.
constexpr const char* kLargeNode = "pack:2 numa:4 l3:3 core:8 pu:2(indexes=2*192:1*2)";

template <typename Action>
auto OnMachine(const char* description, const Action& action) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  auto result = action();
  unsetenv("HWLOC_SYNTHETIC");
  return result;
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

TEST(Machine, TheKernelsEfficiencyCoresRankBelowTheOthersThoughHwlocSeesOneKind) {
  const TemporaryFolder folder;
  EXPECT_THAT(CpusListedIn(folder.path() / "cpus"), IsEmpty());
  const std::vector<int> efficient = CpusListedIn(Put(folder.path() / "cpus", "1,3-4\n"));
  std::vector<int> kinds;
  for (const Cpu& cpu : TopologyOf(OnMachine("core:5 pu:1", LoadHwloc), efficient))
    kinds.push_back(cpu.kind);
  EXPECT_THAT(kinds, ElementsAre(1, 0, 1, 0, 0));
}

}  // namespace
}  // namespace qaas
