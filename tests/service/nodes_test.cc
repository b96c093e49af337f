// MPI across the two nodes of a real Slurm.
#include "tests/service/slurm_cluster.h"

namespace qaas {
namespace {

class TwoNodes : public SlurmCluster {
 protected:
  void WriteMpiCampaign(const std::string& mpi, const std::string& run,
                        const std::string& rest) const {
    CopyProgram("nodes.c");
    Write("deck", "1000");
    Write("linked", "1000");
    Write("qaas.yaml",
          "build: {command: mpicc." + mpi +
              " -O1 nodes.c -o nodes, executable: nodes}\n"
              "run: {ranks: 2, prepare: echo 120 >prepared, inputs: [deck, {from: linked, link: "
              "true}], " +
              run + "}\nnodes: {count: 2}\nmeasure: {rounds: 1, margin: 50%}\nvariants: [orig]\n" +
              rest);
  }

  void ExpectARankOnEachNode(const std::string& mpi, const std::string& run) const {
    WriteMpiCampaign(mpi, run,
                     "profile: none\ncheck: [{value: 'sum = (\\S+)', equals: 120000000}, "
                     "{contains: on n2, in: rank-1.out}, {command: grep n1 rank-0.out}]\n");
    const pb::Report report = Verdict({"--slurm"});
    EXPECT_EQ(report.campaign().nodes(), 2U);
    const pb::RunReport last = *VariantOf(report, "orig").runs().rbegin();
    ASSERT_EQ(last.rank_runs_size(), 2);
    EXPECT_EQ(last.node(), "n[1-2]");
    EXPECT_EQ(last.seconds(), std::max(last.rank_runs(0).seconds(), last.rank_runs(1).seconds()));
    for (int number = 0; number < 2; ++number) {
      const pb::RankRun& rank = last.rank_runs(number);
      EXPECT_EQ(rank.node(), "n" + std::to_string(number + 1));
      EXPECT_THAT(rank.thread_masks(),
                  AllOf(Not(IsEmpty()), testing::Each(std::to_string(rank.cpus(0)))));
    }
  }

  std::string FailureWith(const std::string& run) const {
    WriteMpiCampaign("openmpi", run, "check: exit-code\n");
    const Captured ran = Qaas({"run", "--slurm"});
    EXPECT_EQ(ran.exit_code, 3) << ran.err;
    return ran.err;
  }
};

TEST_F(TwoNodes, OpenMpisMpirun) { ExpectARankOnEachNode("openmpi", ""); }
TEST_F(TwoNodes, OpenMpiUnderSrun) { ExpectARankOnEachNode("openmpi", "launcher: srun"); }
// UCX sees that the two are one machine, and would look for memory to share.
TEST_F(TwoNodes, MpichsMpirun) { ExpectARankOnEachNode("mpich", "env: {UCX_TLS: tcp}"); }

class TwoNodesWithOneScratch : public TwoNodes {
 protected:
  TwoNodesWithOneScratch() { shared_scratch_ = true; }
};

TEST_F(TwoNodesWithOneScratch, MpichUnderSrun) {
  ExpectARankOnEachNode("mpich", "launcher: srun, env: {UCX_TLS: tcp}");
}

TEST_F(TwoNodes, AStudyOfNodeCountsProfilesEveryRankAndNode) {
  WriteMpiCampaign("openmpi", "", "check: [{value: 'sum = (\\S+)'}]\nscaling: {nodes: [1, 2]}\n");
  const pb::Report report = Verdict({"--slurm"});
  const pb::Profile& profile = report.profiles(0);
  EXPECT_FALSE(profile.partial()) << Join(profile.notes(), " ");
  EXPECT_EQ(FunctionOf(profile, "Work").threads(), 2U);
  Strings nodes;
  for (const pb::NodeProfile& node : profile.nodes()) {
    nodes.push_back(node.name());
    EXPECT_TRUE(node.categories().contains("binary")) << node.DebugString();
  }
  EXPECT_THAT(nodes, testing::UnorderedElementsAre("n1", "n2"));

  Strings points;
  for (const pb::ScalingPoint& point : report.scaling(0).points()) {
    points.push_back(point.name());
    EXPECT_EQ(point.status(), pb::ScalingPoint::OK) << point.reason();
    EXPECT_TRUE(point.has_mpi_floor_seconds());
  }
  EXPECT_THAT(points, ElementsAre("1 rank on 1 node", "2 ranks on 2 nodes"));
}

TEST_F(TwoNodes, AFaultOnTheOtherNodeIsNamed) {
  EXPECT_THAT(FailureWith("command: '{executable} crash'"),
              HasSubstr("rank 1 was killed by SIGSEGV"));
  EXPECT_THAT(FailureWith("command: '{executable} hang', timeout: 3s"),
              HasSubstr("was stopped after"));
}

TEST_F(TwoNodes, RanksThatALauncherPutsElsewhereAreNotTimed) {
  EXPECT_THAT(FailureWith("launcher: env -u SLURM_HOSTFILE -u SLURM_DISTRIBUTION srun -N1 -w n1"),
              HasSubstr("put it on n1, and not on n2"));
}

TEST_F(TwoNodes, MoreNodesThanThereAreAreRefusedBeforeAnyBuild) {
  WriteMpiCampaign("openmpi", "", "check: exit-code\nscaling: {nodes: [1, 3]}\n");
  EXPECT_THAT(Qaas({"run", "--slurm"}).err, HasSubstr("for 3 nodes, "));
  EXPECT_THAT(Jobs(), IsEmpty());
  const Captured here = Qaas({"run"});
  EXPECT_EQ(here.exit_code, 2);
  EXPECT_THAT(here.err, HasSubstr("qaas.yaml:3: nodes.count is 2, and a run can have 1 node here"));
}

}  // namespace
}  // namespace qaas
