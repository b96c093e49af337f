#include "agent/run/round.h"

#include <fcntl.h>
#include <google/protobuf/text_format.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include "agent/run/findings.h"
#include "agent/topology/machine.h"
#include "common/blobs/archive.h"
#include "common/errors.h"
#include "common/subprocess.h"
#include "tests/support/testing.h"
#include "tests/unit/run/subjects.h"

namespace qaas {
namespace {

using Result = pb::RunResult;

class RoundTest : public testing::Test {
 protected:
  RoundTest() : workspace(scratch.path() / "it's here", scratch.path() / "a task") {
    Configure("run { command: '{executable}' threads: 1 exit_codes: 0 }");
    (*campaign.mutable_inherited_env())["PATH"] = "/usr/bin:/bin";
  }

  void Configure(const std::string& text) {
    ASSERT_TRUE(google::protobuf::TextFormat::MergeFromString(text, &campaign));
  }

  std::string Archive(const fs::path& from, const fs::path& name) {
    ArchiveWriter writer(scratch.path() / "draft");
    writer.AddTree(from, name);
    writer.Finish();
    return workspace.PublishFile(scratch.path() / "draft");
  }

  // Its bundle is all that `files` holds, with the script as its program.
  pb::RoundTask::Entrant& Enter(const std::string& script) {
    if (!script.empty()) Put(files / "tree/program", "#!/bin/sh\n" + script);
    pb::RoundTask::Entrant& entrant = *task.add_entrants();
    entrant.mutable_recipe()->mutable_variant()->set_name(std::string(task.entrants_size(), 'v'));
    entrant.mutable_bundle()->set_digest(Archive(files, "."));
    entrant.mutable_bundle()->set_executable("tree/program");
    entrant.mutable_bundle()->add_library_folders("lib");
    entrant.set_timeout_seconds(60);
    entrant.set_first_run(true);
    return entrant;
  }

  // All runs of so many rounds, each in the order of entry.
  std::vector<Result> Run(int rounds = 1) {
    task.clear_rounds();
    for (int i = 0; i < rounds; ++i) {
      pb::RoundTask::Round& round = *task.add_rounds();
      round.set_padding_bytes(100 * i);
      for (int index = 0; index < task.entrants_size(); ++index) round.add_order(index);
    }
    result = RunRounds(campaign, task, workspace);
    std::vector<Result> runs;
    for (const auto& round : result.rounds()) {
      runs.insert(runs.end(), round.runs().begin(), round.runs().end());
    }
    return runs;
  }

  Strings Statuses(int rounds = 1) {
    Strings names;
    for (const Result& run : Run(rounds)) names.push_back(Result::Status_Name(run.status()));
    return names;
  }

  const Result& At(int round, int run) const { return result.rounds(round).runs(run); }

  TemporaryFolder scratch;
  fs::path files = scratch.path() / "bundle";
  Workspace workspace;
  pb::Campaign campaign;
  pb::RoundTask task;
  pb::RoundResult result;
};

TEST_F(RoundTest, EachFailureIsAResultAndSitsOutWhileTheRestGoOn) {
  Configure(R"(checks { value { pattern: 'e=(\\S+)' } } metrics { pattern: 'r=(\\S+)' })");
  Enter("echo e=1 r=2.5");
  Enter("echo e=2 r=9");
  Enter("echo e=1 r=9; echo oops >&2; exit 4");
  Enter("sleep 60").set_timeout_seconds(0.1);
  EXPECT_THAT(Statuses(2), ElementsAre("OK", "WRONG_OUTPUT", "RUN_FAILED", "TIMED_OUT", "OK"));
  EXPECT_EQ(At(0, 0).output(), "e=1 r=2.5\n");
  EXPECT_EQ(At(0, 1).metrics_size(), 0);
  EXPECT_EQ(At(0, 2).reason(), "the program exited with code 4");
  EXPECT_EQ(At(0, 2).output(), "e=1 r=9\n[stderr]\noops\n");
  EXPECT_FALSE(At(0, 3).has_seconds());
  EXPECT_EQ(At(1, 0).output(), "");
  EXPECT_EQ(At(1, 0).metrics(0).value(), 2.5);
  EXPECT_GT(At(1, 0).seconds(), 0);
  EXPECT_EQ(At(1, 0).cpus(), FormatCpus({At(1, 0).rank_runs(0).cpus(0)}));
}

TEST_F(RoundTest, ALaterTaskIsHeldToTheFirstOnesReference) {
  Configure("checks { same {} in: 'stdout' }");
  Enter("echo right");
  Run();
  EXPECT_TRUE(Contains(workspace.published(), result.reference_digest()));
  task.set_reference_digest(result.reference_digest());
  Enter("echo wrong");
  task.mutable_entrants()->SwapElements(0, 1);
  EXPECT_THAT(Statuses(), ElementsAre("WRONG_OUTPUT", "OK"));
  EXPECT_EQ(result.reference_digest(), "");
}

TEST_F(RoundTest, NoVariantStandsInForABaselineThatFails) {
  Configure("checks { contains: 'PASSED' } checks { lacks: 'NOT PASSED' }");
  Enter("echo NOT PASSED");
  Enter("echo PASSED");
  EXPECT_THAT(Statuses(2), ElementsAre("WRONG_OUTPUT"));
  EXPECT_EQ(result.reference_digest(), "");
}

TEST_F(RoundTest, OnlyListedExitCodesPass) {
  campaign.mutable_run()->set_exit_codes(0, 3);
  Enter("exit 3");
  Enter("exit 0");
  EXPECT_THAT(Statuses(), ElementsAre("OK", "RUN_FAILED"));
}

TEST_F(RoundTest, EveryRunHasAFreshFolderWithItsOwnInputs) {
  const fs::path mesh = Put(scratch.path() / "mesh", "node\n");
  const std::string deck = Archive(Put(scratch.path() / "deck", "deck\n"), "input");
  Configure("run { inputs { name: 'a/deck' digest: '" + deck + "' }" +
            "inputs { name: 'model' link: true digest: '" + deck + "' }" +
            "inputs { name: 'mesh' node_path: '" + mesh.string() + "' }" +
            "inputs { name: 'built' build_path: 'decks{threads}' } prepare: 'echo made >> log' }" +
            "checks { same {} }");
  Put(files / "tree/decks1/big", "big\n");
  Enter(
      "echo ran | tee -a log a/deck built/big \"$TMPDIR/t\" >/dev/null; "
      "cat log a/deck built/big model mesh \"$TMPDIR/t\"; find . -type l -o ! -perm -u+w | sort");
  EXPECT_THAT(Statuses(2), ElementsAre("OK", "OK"));
  EXPECT_EQ(At(0, 0).output(),
            "made\nran\ndeck\nran\nbig\nran\ndeck\nnode\nran\n./mesh\n./model\n");
  EXPECT_TRUE(fs::is_empty(workspace.folder()));
  EXPECT_EQ(ReadFile(mesh), "node\n");
}

TEST_F(RoundTest, NoRunSeesWhatAnotherDidToItsFolders) {
  const std::string survey =
      R"(cd ..; stat -c '%n %F %a %h' . * && find . -mindepth 2; find . -mtime +1; )";
  Configure("checks { same {} in: 'stdout' }");
  Enter(survey);
  for (const char* deed : {"touch run/.a", "mkdir tmp/a", "touch a", "chmod 500 run", "chmod 755 .",
                           "rmdir tmp", "rmdir run; ln -s tmp run", "touch -d 2001-01-01 run",
                           "touch -d 2001-01-01 .", "rm -r \"$PWD\""}) {
    Enter(survey + deed);
    Enter(survey);
  }
  EXPECT_THAT(Statuses(), AllOf(testing::SizeIs(21), testing::Each("OK")));
  EXPECT_THAT(At(0, 0).output(), HasSubstr("tmp directory"));
  EXPECT_TRUE(fs::is_empty(workspace.folder()));
}

TEST_F(RoundTest, RunsShareALauncherAndUntouchedFoldersButNoPath) {
  const fs::path log = scratch.path() / "log";
  Enter("{ pwd -P; stat -c \"%i %z $PPID\" .; } >>" + log.string());
  // The first also writes the reference.
  EXPECT_THAT(Statuses(3), testing::Each("OK"));
  const Strings lines = Split(ReadFile(log), '\n');
  EXPECT_THAT(lines.at(4), AllOf(Not(lines[2]), testing::SizeIs(lines[2].size())));
  EXPECT_EQ(lines.at(5), lines[3]);
  EXPECT_TRUE(fs::is_empty(workspace.folder()));
}

TEST_F(RoundTest, AMissingInputOrAFailedPrepareKeepsTheProgramFromRunning) {
  Enter("echo toy problem");
  Configure("run { prepare: 'echo no mesh; exit 2' }");
  EXPECT_EQ(Run()[0].reason(), "`prepare` exited with code 2");
  EXPECT_EQ(At(0, 0).output(), "[prepare]\nno mesh\n");
  Configure("run { inputs { name: 'in' build_path: 'deck.in' } }");
  EXPECT_EQ(Run()[0].reason(), "the input {build}/deck.in does not exist");
  EXPECT_EQ(At(0, 0).status(), Result::RUN_FAILED);
}

TEST_F(RoundTest, NoInputIsWrittenThroughAnothersLink) {
  const fs::path data = Put(scratch.path() / "data/own", "").parent_path();
  Configure("run { inputs { name: 'd' node_path: '" + data.string() + "' }" +
            "inputs { name: 'd/x' build_path: 'program' } }");
  Enter("true");
  EXPECT_THAT(Run()[0].reason(), HasSubstr("linked input"));
  EXPECT_FALSE(fs::exists(data / "x"));
}

TEST_F(RoundTest, EnvironmentIsStatedAndSetupsLoadOnce) {
  const std::string count = "echo >> " + (scratch.path() / "loads").string();
  campaign.mutable_setup()->set_script(count + "; export KMP_AFFINITY=x GOMP_CPU_AFFINITY=0 S=set");
  Configure(
      "run { env { key: 'A' value: '{build}/{threads}' } env { key: 'B' value: 'run' }"
      "prepare: 'test -z \"$LD_LIBRARY_PATH\" -a $S = set' }");
  for (int i = 0; i < 2; ++i) {
    pb::Recipe& recipe =
        *Enter("env | grep -E '^([A-Z]|LC_ALL|PWD|TMPDIR|(LD_LIBRARY_)?PATH|(G?OMP|KMP|QAAS)_.*)='")
             .mutable_recipe();
    recipe.add_toolchains()->mutable_setup()->set_script(count + "; export T=tool");
    (*recipe.mutable_variant()->mutable_vars())["blas"] = "open";
    (*recipe.mutable_variant()->mutable_env())["B"] = "{blas}";
  }
  const Result run = Run(2)[0];
  EXPECT_THAT(Split(run.output(), '\n'),
              testing::UnorderedElementsAreArray(Strings{
                  "A={build}/1", "B=open", "S=set", "T=tool", "LC_ALL=C", "PATH=/usr/bin:/bin",
                  "OMP_NUM_THREADS=1", "OMP_PLACES={" + run.cpus() + "}", "OMP_PROC_BIND=spread",
                  "LD_LIBRARY_PATH={bundle}/lib", "TMPDIR=$TMPDIR", "PWD={run}", "QAAS_PADDING="}));
  EXPECT_EQ(ReadFile(scratch.path() / "loads"), "\n\n");
}

TEST_F(RoundTest, VariantsHaveEqualPathsAndRoundsDiffer) {
  Configure(R"(metrics { pattern: '\\d+' })");
  Enter("(echo \"$0\"; env) | wc -c");
  Enter("(echo \"$0\"; env) | wc -c # another bundle");
  Run(2);
  EXPECT_EQ(At(0, 1).metrics(0).value(), At(0, 0).metrics(0).value());
  EXPECT_EQ(At(1, 0).metrics(0).value(), At(0, 0).metrics(0).value() + 100);
}

TEST_F(RoundTest, TheBundlesLibraryGoesBeforeTheSystems) {
  const fs::path system = scratch.path() / "system";
  Compile(system / "libk.so", "int k() { return 1; }", "-shared -fPIC");
  Compile(files / "lib/libk.so", "int k() { return 0; }", "-shared -fPIC");
  Compile(files / "tree/program", "int k(); int main() { return k(); }",
          "-lk -L" + system.string());
  (*campaign.mutable_run()->mutable_env())["LD_LIBRARY_PATH"] = system;
  Enter("");
  Enter("").mutable_bundle()->clear_library_folders();
  EXPECT_THAT(Statuses(), ElementsAre("OK", "RUN_FAILED"));
}

TEST_F(RoundTest, CommandChecksSeeBothRunsAndOnceMeansOnce) {
  const fs::path calls = scratch.path() / "calls";
  Configure(
      "checks { command { command: 'cmp out {reference}/out' } }"
      "checks { command { once: true command: 'echo >> " +
      calls.string() + "; cmp {stdout} {reference_stdout}' } }");
  Enter("echo a; echo 1 > out");
  Enter("echo a; echo 2 > out");
  Enter("echo b; echo 1 > out");
  Enter("echo b; echo 1 > out").set_first_run(false);
  EXPECT_THAT(Statuses(2), ElementsAre("OK", "WRONG_OUTPUT", "WRONG_OUTPUT", "OK", "OK", "OK"));
  EXPECT_THAT(At(0, 1).reason(), HasSubstr("exited with code 1: 'out {reference}/out differ"));
  EXPECT_EQ(ReadFile(calls), "\n\n");
}

TEST_F(RoundTest, ResultsHoldNoSecretAndOnlyPrintableText) {
  Configure(R"(pass_env { key: 'LICENCE' value: 'hunter22' }
               checks { value { pattern: 'e=(\\S+)' below: 1 } })");
  auto& variant =
      *Enter(R"(printf "e=$LICENCE \377\033$API_TOKEN $0")").mutable_recipe()->mutable_variant();
  (*variant.mutable_env())["API_TOKEN"] = "t0ps3cret";
  EXPECT_THAT(Run()[0].reason(), HasSubstr("is '[hidden]'"));
  EXPECT_EQ(At(0, 0).output(), "e=[hidden] [hidden] {executable}");
}

TEST_F(RoundTest, AFloodIsCheckedInBoundedMemory) {
  Configure(R"(checks { value { pattern: 'e=(\\S+)' equals: '7' } } checks { lacks: 'bad' })");
  Enter("head -c 600000000 /dev/zero; echo e=7");
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_SELF, &before);
  EXPECT_THAT(Statuses(), ElementsAre("OK"));
  getrusage(RUSAGE_SELF, &after);
  EXPECT_LT(after.ru_maxrss - before.ru_maxrss, 100 << 10);
  EXPECT_THAT(At(0, 0).output(), testing::EndsWith("bytes left out]\ne=7\n"));
  EXPECT_THAT(At(0, 0).findings(), testing::Contains(HasSubstr("checked while it ran")));
}

TEST_F(RoundTest, ARunThatFillsItsDiskIsStopped) {
  if (!Capture({.arguments = {"unshare", "-rm", "mount", "-t", "tmpfs", "x", scratch.path()}})
           .ok()) {
    GTEST_SKIP() << "needs a user namespace, for a small disk of its own";
  }
  Enter("head -c 9000000 /dev/zero > big; sleep 60");
  fs::create_directories(workspace.folder());
  const auto on_small_disk = [&] {
    const std::string user = "0 " + std::to_string(geteuid()) + " 1";
    const std::string group = "0 " + std::to_string(getegid()) + " 1";
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) _exit(1);
    WriteAll(Open("/proc/self/setgroups", O_WRONLY), "deny");
    WriteAll(Open("/proc/self/uid_map", O_WRONLY), user);
    WriteAll(Open("/proc/self/gid_map", O_WRONLY), group);
    if (mount("x", workspace.folder().c_str(), "tmpfs", 0, "size=8m") != 0) _exit(1);
    std::fputs(Run()[0].reason().c_str(), stderr);
    _exit(0);
  };
  EXPECT_EXIT(on_small_disk(), testing::ExitedWithCode(0),
              "stopped because the disk .* nearly full");
}

TEST_F(RoundTest, MoreThreadsThanCpusIsAnError) {
  campaign.mutable_run()->set_threads(OfferedCpus().size() + 1);
  Enter("true");
  EXPECT_THAT(MessageOf<UserError>([&] { Run(); }), HasSubstr("ask for fewer threads"));
}

TEST_F(RoundTest, OpenMpThreadsGetOneCpuEach) {
  if (OfferedCpus().size() < 2) GTEST_SKIP() << "needs two CPUs";
  campaign.mutable_run()->set_threads(2);
  Compile(files / "tree/program", R"(#include <sched.h>
    #include <stdio.h>
    int main() {
    #pragma omp parallel
      { cpu_set_t s; sched_getaffinity(0, sizeof s, &s); printf("%d:%d\n", CPU_COUNT(&s), sched_getcpu()); }
    })",
          "-fopenmp");
  Enter("");
  Enter("sleep 0.1");
  EXPECT_THAT(Statuses(), ElementsAre("OK", "OK"));
  const Strings threads = Split(At(0, 0).output(), '\n');
  ASSERT_THAT(threads, ElementsAre(testing::StartsWith("1:"), testing::StartsWith("1:")));
  EXPECT_NE(threads[0], threads[1]);
  EXPECT_THAT(At(0, 1).findings(), ElementsAre(HasSubstr("ignore OMP_NUM_THREADS")));
}

TEST_F(RoundTest, AProgramThatLeavesItsMaskFails) {
  if (OfferedCpus().size() < 2) GTEST_SKIP() << "needs two CPUs";
  Enter("exec taskset -c " + DescribeMachine().offered_cpus() + " true");
  EXPECT_THAT(Statuses(), ElementsAre("RUN_FAILED"));
  EXPECT_THAT(At(0, 0).reason(), HasSubstr("moved itself to CPUs"));
  EXPECT_EQ(At(0, 0).findings_size(), 1);
}

TEST(Findings, TellThreadsThatAreStackedFromThoseThatLeft) {
  const Seating seating = {{0, 1}, {2, 3}};
  std::vector<Launched> ranks = {
      {.seconds = 1, .cpu_seconds = 2, .cpus = {0}, .thread_masks = {{0}, {1}}},
      {.seconds = 1, .cpu_seconds = 2, .cpus = {2}, .thread_masks = {{2}, {2, 3}}}};
  EXPECT_THAT(CpuFindings(seating, ranks), IsEmpty());
  ranks[1].thread_masks = {{2}, {2}};
  EXPECT_EQ(PlacementFault(seating, ranks, true), "");
  EXPECT_THAT(CpuFindings(seating, ranks), ElementsAre(HasSubstr("stacked")));
  ranks[1].thread_masks = {{2}, {1}};
  EXPECT_THAT(PlacementFault(seating, ranks, true),
              HasSubstr("rank 1 moved a thread to CPUs 1, but was given 2-3"));
}

TEST_F(RoundTest, FailsARunOfWhichAnotherThanTheMainThreadLeftItsCpus) {
  Enter("taskset -c " + FormatCpus(OfferedCpus()) + " sleep 1; true");
  EXPECT_THAT(Run().at(0).reason(), HasSubstr("the program moved a thread to CPUs"));
}

TEST(Findings, CompareCpuTimeWithTheThreadCount) {
  const auto findings = [](double seconds, double cpu_seconds) {
    const std::vector<Launched> ranks = {
        {.seconds = seconds, .cpu_seconds = cpu_seconds, .cpus = {0}}};
    Strings all = CpuFindings({{0, 1, 2, 3}}, ranks);
    Append(all, IdleFindings({{0, 1, 2, 3}}, ranks));
    return all;
  };
  EXPECT_THAT(findings(1, 3.9), IsEmpty());
  EXPECT_THAT(findings(0.01, 0.01), IsEmpty());
  EXPECT_THAT(findings(1, 1), ElementsAre(HasSubstr("about one CPU")));
  EXPECT_EQ(findings(1, 1), findings(3, 2.9));
  EXPECT_THAT(findings(1, 1.9), ElementsAre(HasSubstr("fewer than half")));
  EXPECT_THAT(findings(1, 8), ElementsAre(HasSubstr("left their mask")));
}

}  // namespace
}  // namespace qaas
