#include <fmt/format.h>

#include "tests/unit/campaign/project.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

using ScalingKeys = ProjectTest;

// "[1, 2, 3]", with each number put into `pattern`.
std::string ListTo(int last, const char* pattern = "{}") {
  Strings items;
  items.reserve(last);
  for (int i = 1; i <= last; ++i) items.push_back(fmt::format(fmt::runtime(pattern), i));
  return "[" + Join(items, ", ") + "]";
}

std::string RaceCommand(const pb::Campaign& campaign, const pb::Variant& variant = {}) {
  return CommonPlaceholders(campaign, variant).InCommand(campaign.run().command());
}

TEST_F(ScalingKeys, WithoutRanksThereIsNoMpi) {
  const pb::Campaign campaign = Read(kSmallest + R"(
run: {command: "x {ranks}", placement: compact}
scaling: [{threads: auto}, {points: [{}, {threads: 2}], mode: weak, variants: best}])");
  EXPECT_EQ(campaign.run().ranks(), 0);
  EXPECT_EQ(RaceCommand(campaign), "x 1");
  ExpectMessage(campaign.studies(0),
                "ranks {values: 0} threads {automatic: true} placements: COMPACT");
  ExpectMessage(campaign.studies(1),
                "points {threads: 1 placement: COMPACT} "
                "points {threads: 2 placement: COMPACT} weak: true");
}

TEST_F(ScalingKeys, RanksGrowWithTheNodesUnlessTheyAreListed) {
  const pb::Campaign campaign = Read(kSmallest + R"(
run: {command: "x {nodes} {ranks}", ranks: 8}
nodes: {count: 2}
scaling: [{nodes: [1, 4]}, {ranks: [1, 16]}, {points: [{ranks: 1}, {ranks: 6, nodes: 3}]}])");
  EXPECT_EQ(RaceCommand(campaign), "x 2 8");
  ExpectMessage(campaign.studies(0),
                "ranks {values: 4} threads {values: 1} placements: SPREAD nodes: [1, 4] "
                "ranks_per_node: true");
  ExpectMessage(campaign.studies(1),
                "ranks {values: [1, 16]} threads {values: 1} placements: SPREAD nodes: 2");
  ExpectMessage(campaign.studies(2),
                "points {ranks: 1 threads: 1} points {ranks: 6 threads: 1 nodes: 3}");
}

TEST_F(ScalingKeys, RanksInOnePointTurnMpiOnEverywhere) {
  const pb::Campaign campaign = Read(kSmallest + R"(
run: {threads: 2, launcher: mpirun}
scaling: [{threads: [4, 1]}, {points: [{threads: 1}, {ranks: 3}]}])");
  ExpectMessage(campaign.run(), "command: '{executable}' threads: 2 ranks: 1 exit_codes: 0");
  ExpectMessage(campaign.studies(0),
                "ranks {values: 1} threads {values: [4, 1]} placements: SPREAD");
  ExpectMessage(campaign.studies(1), "points {ranks: 1 threads: 1} points {ranks: 3 threads: 2}");
}

TEST_F(ScalingKeys, AStudyTakesWhatItLeavesOutFromTheRun) {
  const pb::Campaign campaign = Read(kSmallest + R"(run: {command: "x {ranks}", ranks: 4}
scaling: {threads: 2, placement: [compact, spread], variants: [orig, gcc_O3]})");
  EXPECT_EQ(RaceCommand(campaign), "x 4");
  pb::Study study = campaign.studies(0);
  EXPECT_THAT(study.variants_location(), testing::EndsWith("qaas.yaml:4"));
  study.clear_variants_location();
  ExpectMessage(study,
                "ranks {values: 4} threads {values: 2} placements: [COMPACT, SPREAD] "
                "variants: ['orig', 'gcc_O3']");
}

TEST_F(ScalingKeys, ALauncherIsKeptAsWritten) {
  for (const std::string line :
       {"srun --mpi=pmix", "mpiexec.mpich", "mpirun -np {ranks}", "nice -n 5 mpirun"}) {
    EXPECT_EQ(Read(kSmallest + "run: {ranks: 2, launcher: '" + line + "'}").run().launcher(), line);
  }
}

TEST_F(ScalingKeys, ALaunchersNameAsAnArgumentStartsNothing) {
  for (const std::string line :
       {"{executable} --label mpirun > mpirun.log", "echo srun; {executable}"}) {
    EXPECT_EQ(Read(kSmallest + "run: {ranks: 2, command: '" + line + "'}").run().command(), line);
  }
}

TEST_F(ScalingKeys, TheRaceTakesTheVarsOfThePointMostLikeIt) {
  const std::string text = kSmallest + R"(run: {command: "x {ranks} {grid}"}
scaling:
  points:
    - {ranks: 2, vars: {grid: 2 1}}
    - {ranks: 4, vars: {grid: 2 2}}
    - {ranks: 4, threads: 2, vars: {grid: 4 1}}
)";
  EXPECT_EQ(RaceCommand(Read(text)), "x 2 2 1");
  EXPECT_EQ(RaceCommand(Read(text, {"run.ranks=4"})), "x 4 2 2");
  EXPECT_EQ(RaceCommand(Read(text, {"run.ranks=3"})), "x 3 2 1");
  EXPECT_EQ(RaceCommand(Read(text, {"run.ranks=4", "run.threads=2", "scaling.points.1.threads=1"})),
            "x 4 4 1");
}

TEST_F(ScalingKeys, AVariantsVarServesTheRaceAndPointsThatLackIt) {
  const pb::Campaign campaign = Read(kSmallest + R"(run: {command: "x {n}"}
variants: [{name: a, vars: {n: 5}}]
baseline: a
scaling: [{points: [{ranks: 2, vars: {n: 7}}, {ranks: 4}]}, {threads: auto}])");
  EXPECT_EQ(RaceCommand(campaign, campaign.variants(0)), "x 5");
  EXPECT_EQ(campaign.run().ranks(), 1);
}

TEST_F(ScalingKeys, ABuildMayUseACountThatNoStudyVaries) {
  const std::string text =
      "build: {executable: a, command: 'make T={threads}'}\ncheck: exit-code\n";
  EXPECT_EQ(Read(text + "scaling: {ranks: auto}").studies_size(), 1);
}

TEST_F(ScalingKeys, EachMistakeIsRefusedWithItsLineAndRemedy) {
  struct Mistake {
    std::string text;
    int line;
    std::string cause;
  };
  const std::string run = kSmallest + "run:\n  ranks: 2\n  ";
  const std::string study = kSmallest + "scaling:\n  ";
  const std::string uses = kSmallest + "run: {command: 'x {n}'}\nscaling:\n";
  const std::string points =
      "  - points:\n    - {vars: {n: 1}}\n    - {threads: 2, vars: {n: 2}}\n";
  const std::string build = "check: exit-code\nbuild:\n  executable: a\n  ";
  const std::vector<Mistake> mistakes = {
      {kSmallest + "run: {ranks: 0}", 3, "from 1 to"},
      {kSmallest + "run: {ranks: 65536, threads: 65536}", 3, "ask for fewer"},
      {kSmallest + "run: {launcher: srun}", 3, "give `ranks`"},
      {run + "launcher: mpirun -np 4", 5, "write {ranks}"},
      {run + "launcher: go -np {rank}", 5, "did you mean {ranks}?"},
      {run + "launcher: srun {executable}", 5, "move {executable}"},
      {run + "launcher: srun 'a", 5, "quote is not closed"},
      {run + "command: mpirun -n 2 {executable}", 5, "remove 'mpirun'"},
      {run + "command: cd a && A=1 time /opt/bin/mpiexec.hydra {executable}", 5, "to `launcher`"},
      {kSmallest + "run: {command: 'srun {executable}'}\nscaling: {ranks: auto}", 3, "'srun'"},
      {kSmallest + "scaling: []", 3, "give a study"},
      {kSmallest + "scaling: auto", 3, "expected a map"},
      {kSmallest + "scaling: " + ListTo(21, "{{threads: [{}, 99]}}"), 3, "limit is 20"},
      {study + "nodes: [1, 2]", 4, "only MPI runs across nodes"},
      {study + "points: [{nodes: 2}]", 4, "at least as many `ranks`"},
      {study + "nodes: [1, 4]\n  ranks: [1, 2]", 4, "4 nodes need at least as many"},
      {kSmallest + "nodes: {count: 2}", 3, "give `run.ranks`"},
      {run + "\nnodes: {count: 3}", 6, "3 nodes need at least as many"},
      {kSmallest + "run: {ranks: 3}\nnodes: {count: 2}\nscaling: {nodes: [1, 2]}", 5, "evenly"},
      {kSmallest + "nodes: {pool: a b}", 3, "only letters"},
      {kSmallest + "nodes: {account: 'p1; id'}", 3, "only letters"},
      {kSmallest + "nodes: {pool: {time: 30s}}", 3, "shortest is 1m"},
      {kSmallest + "nodes: {pool: {cpus: 4}}", 3, "`exclusive: false`"},
      {kSmallest + "nodes: {pool: {exclusive: false}}", 3, "with `cpus`"},
      {kSmallest + "nodes: {pool: {options: [-N 4]}}", 3, "long form"},
      {kSmallest + "nodes: {pool: {options: [--job-n=x]}}", 3, "could not follow"},
      {build + "command: make N={nodes}\nrun: {ranks: 1}\nscaling: {nodes: [1, 2]}", 4,
       "varies {nodes}"},
      {study + "thread: auto", 4, "did you mean 'threads'?"},
      {kSmallest + "scaling: {threads: 4}", 3, "one layout"},
      {kSmallest + "scaling: {placement: [compact, spread]}", 3, "one layout"},
      {study + "points: [{threads: 2}]", 4, "at least two points"},
      {study + "threads: []", 4, "at least one value"},
      {study + "threads:\n  - 1\n  - 2\n  - 02", 7, "'02' is listed twice"},
      {study + "placement: [spread, spread]", 4, "listed twice"},
      {study + "points:\n  - {threads: 1}\n  - {}", 6, "listed twice"},
      {study + "threads: [0, 1]", 4, "from 1 to"},
      {study + "ranks: [1, -2]", 4, "from 1 to"},
      {study + "ranks: [1, 99999999999999999999]", 4, "from 1 to"},
      {study + "threads: 1, 2, 4", 4, "a list such as"},
      {study + "threads: 1-4", 4, "a list such as"},
      {study + "threads: all", 4, "expected auto"},
      {study + "threads: [1, auto]", 4, "auto alone"},
      {study + "threads: " + ListTo(201), 4, "limit is 200"},
      {study + "points: " + ListTo(201, "{{threads: {}}}"), 4, "limit is 200"},
      {kSmallest + "scaling: {ranks: " + ListTo(15) + ", threads: " + ListTo(14) + "}", 3,
       "210 points"},
      {study + "points: [{}, {ranks: 2}]\n  threads: 2", 5, "beside `points`"},
      {study + "threads: auto\n  mode: week", 5, "did you mean 'weak'?"},
      {study + "threads: auto\n  mode: weak\n  ranks: 2", 5, "has one rank count"},
      {study + "threads: auto\n  variants: [orig, orig]", 5, "listed twice"},
      {study + "points: [{}, {vars: {ranks: 2}}]", 4, "built in"},
      {kSmallest + "scaling:\n" + points, 5, "does not use the var 'n'"},
      {uses + points + "    - {threads: 4}", 8, "does not define {n}"},
      {uses + points + "  - threads: auto", 8, "no value for {n}"},
      {build + "command: make T={threads}\nscaling: {threads: auto}", 4, "one build serves"},
      {build + "env: {NP: '{ranks}'}\nscaling: {ranks: [1, 2]}", 4, "varies {ranks}"},
      {build + "command: make {n}\nscaling:\n" + points, 4, "varies {n}"},
  };
  for (const auto& [text, line, cause] : mistakes) {
    EXPECT_THAT(Refusal(text),
                AllOf(HasSubstr("qaas.yaml:" + std::to_string(line) + ": "), HasSubstr(cause)))
        << text;
  }
}

}  // namespace
}  // namespace qaas
