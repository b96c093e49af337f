#include "agent/process/launch.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "agent/launch/affinity.h"
#include "agent/launch/command_line.h"
#include "agent/launch/limits.h"
#include "common/subprocess.h"
#include "tests/support/testing.h"
#include "tests/unit/run/subjects.h"

namespace qaas {
namespace {

// Every process of the tree shares one lock, so the lock is free just when the tree is gone.
constexpr std::string_view kSprawl =
    "exec 9>tree.lock; flock 9; setsid sleep 60 & (setsid sh -c 'trap \"\" TERM; sleep 60' &); "
    "echo ready; ";

class LaunchTest : public testing::Test {
 protected:
  LaunchTest() {
    launch.environment = {{"PATH", "/usr/bin:/bin"}};
    launch.folder = folder.path();
    launch.timeout_seconds = 60;
    launch.on_output = [this](Stream stream, std::string_view bytes) {
      (stream == Stream::kStdout ? out : err) += bytes;
    };
  }

  Launched Run(std::string_view command) {
    out = err = "";
    launch.command = command;
    return commands.Run(launch);
  }

  Launched RunC(std::string_view source, std::string_view flags = "") {
    Compile(folder.path() / "subject", source, flags);
    return Run("./subject");
  }

  bool IsFree(const char* lock) const {
    return flock(Open(folder.path() / lock, O_RDONLY).get(), LOCK_EX | LOCK_NB) == 0;
  }

  // A supervised process that holds cpu.lock and runs kSprawl. It exits 7 once it is cancelled.
  pid_t StartTask() {
    const Descriptor lock = Open(Put(folder.path() / "cpu.lock", ""), O_RDONLY);
    flock(lock.get(), LOCK_EX);
    launch.on_output = [](Stream, std::string_view) { raise(SIGSTOP); };
    const pid_t task = fork();
    if (task == 0) {
      setpgid(0, 0);
      SuperviseLaunches(lock.get());
      try {
        Run(std::string(kSprawl) + "ls -l /proc/$$/fd/ >descriptors; sleep 60");
      } catch (const Cancelled&) {
        _exit(7);
      }
      _exit(0);
    }
    waitpid(task, nullptr, WUNTRACED);
    kill(task, SIGCONT);
    return task;
  }

  TemporaryFolder folder;
  Launch launch;
  CommandRunner commands;
  std::string out;
  std::string err;
};

TEST(CommandLine, PlainCommandsNeedNoShell) {
  EXPECT_THAT(PlainWords("'/a b/p' --n=4 \"x y\" '' a\\ b '$x;'\n"),
              ElementsAre("/a b/p", "--n=4", "x y", "", "a b", "$x;"));
  for (const char* line : {"p < in", "p *.c", "p $X", "p \"$X\"", "X=1 p", "cd b", "exit 3", "p ~",
                           "p # c", "p\nq", "p 'a", "time p", "p {a,b}", "! p", ""}) {
    EXPECT_THAT(PlainWords(line), IsEmpty()) << line;
  }
}

TEST(CommandLine, OneProgramReplacesItsShell) {
  for (const std::string line : {"p < in", "'/a b/p' $((8/2)) >log 2>&1\n"}) {
    EXPECT_EQ(ShellLine(line), "exec " + line);
  }
  for (const char* line :
       {"p; q", "p && q", "p | q", "p\nq", "X=1 p", "$P a", "p$X", "ulimit -s"}) {
    EXPECT_EQ(ShellLine(line), line);
  }
}

TEST_F(LaunchTest, ReportsExitCodeAndEachStream) {
  EXPECT_EQ(Run("echo a; echo b >&2; echo c; exit 3").HowItEnded(), "exited with code 3");
  EXPECT_EQ(out + "|" + err, "a\nc\n|b\n");
  launch.merge_streams = true;
  EXPECT_TRUE(Run("echo a; echo b >&2; echo c").ok());
  EXPECT_EQ(out, "a\nb\nc\n");
}

TEST_F(LaunchTest, NamesTheSignalOfARedirectedProgramAndLeavesNoCore) {
  Put(folder.path() / "crash", "#!/bin/sh\nkill -SEGV $$");
  EXPECT_EQ(Run("./crash > /dev/null").HowItEnded(), "was killed by SIGSEGV");
  Run("ulimit -c; ls");
  EXPECT_EQ(out, "0\ncrash\n");
}

TEST_F(LaunchTest, RunsWhatOnlyAShellCan) {
  fs::permissions(Put(folder.path() / "bare", "echo \"$X$1\""), fs::perms::owner_all);
  Run("./bare a");
  EXPECT_EQ(out, "a\n");
  Run("X=1 ./bare b");
  EXPECT_EQ(out, "1b\n");
  EXPECT_EQ(Run("no-such-program").exit_code, 127);
  EXPECT_THAT(err, HasSubstr("no-such-program"));
}

TEST_F(LaunchTest, ProgramGetsItsEnvironmentAndNothingElse) {
  const Descriptor stray(dup(STDERR_FILENO));
  Run("env");
  EXPECT_EQ(out, "PATH=/usr/bin:/bin\nPWD=" + folder.path().string() + "\n");
  Run("ls /proc/$$/fd; readlink /proc/$$/fd/0");
  EXPECT_EQ(out, "0\n1\n2\n/dev/null\n");
}

TEST_F(LaunchTest, NoSignalIsBlockedOrIgnored) {
  const auto before = std::signal(SIGUSR1, SIG_IGN);
  Run("grep -E '^Sig(Blk|Ign)' /proc/self/status");
  std::signal(SIGUSR1, before);
  EXPECT_EQ(out, "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
}

TEST_F(LaunchTest, PeakMemoryIsTheProgramsOwn) {
  [[maybe_unused]] const std::string ballast(200 << 20, 'x');
  EXPECT_LT(Run("/bin/true").max_rss_bytes, 10U << 20);
  EXPECT_GT(Run("dd if=/dev/zero of=/dev/null bs=40M count=1").max_rss_bytes, 40U << 20);
}

TEST_F(LaunchTest, MainAndOtherThreadsHaveLargeStacks) {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  if (stack.rlim_max < (256U << 20) || stack.rlim_cur == RLIM_INFINITY) {
    GTEST_SKIP() << "the inherited stack limit leaves nothing to raise";
  }
  EXPECT_TRUE(RunC(R"(#include <pthread.h>
    #include <string.h>
    void* deep(void* x) { char a[64 << 20]; memset(a, 1, sizeof a); return x; }
    int main() { pthread_t t; deep(0); return pthread_create(&t, 0, deep, 0) || pthread_join(t, 0); })",
                   "-pthread")
                  .ok());
}

TEST(StackLimit, FitsTheOtherLimitsAndNeverFalls) {
  constexpr rlim_t kMib = 1 << 20;
  constexpr rlim_t kNone = RLIM_INFINITY;
  EXPECT_EQ(StackLimit({8 * kMib, kNone}, 65536 * kMib, kNone), 1024 * kMib);
  EXPECT_EQ(StackLimit({8 * kMib, 64 * kMib}, 65536 * kMib, kNone), 64 * kMib);
  EXPECT_EQ(StackLimit({8 * kMib, kNone}, 512 * kMib, kNone), 256 * kMib);
  EXPECT_EQ(StackLimit({8 * kMib, kNone}, 65536 * kMib, 1024 * kMib), 8 * kMib);
  EXPECT_EQ(StackLimit({kNone, kNone}, 512 * kMib, kNone), kNone);
}

TEST_F(LaunchTest, TimeEndsWithTheMainProcessAndSoDoesTheTree) {
  const Launched launched = Run(std::string(kSprawl) + "sleep 0.1");
  EXPECT_TRUE(launched.ok());
  EXPECT_GE(launched.seconds, 0.1);
  EXPECT_TRUE(IsFree("tree.lock"));
}

TEST_F(LaunchTest, TimeOutEndsTheTree) {
  launch.timeout_seconds = 0.5;
  Put(folder.path() / "tree.lock", "");
  const Launched launched = Run(std::string(kSprawl) + "sleep 60");
  EXPECT_TRUE(launched.timed_out);
  EXPECT_THAT(launched.HowItEnded(), HasSubstr("was stopped after "));
  EXPECT_TRUE(IsFree("tree.lock"));
}

TEST_F(LaunchTest, EndsAProcessThatKeepsForkingIntoNewSessions) {
  Compile(folder.path() / "hop", R"(#include <fcntl.h>
    #include <unistd.h>
    int main() {
      for (int i = 0; i < 10000; ++i) { if (fork()) return 0; setsid(); usleep(2000); }
      creat("outlived", 0600);
    })");
  EXPECT_TRUE(Run("exec 9>tree.lock; flock 9; ./hop; sleep 0.1").ok());
  EXPECT_TRUE(IsFree("tree.lock"));
  EXPECT_FALSE(fs::exists(folder.path() / "outlived"));
}

TEST_F(LaunchTest, SigtermCancelsOnceTheTreeIsGone) {
  const pid_t task = StartTask();
  kill(task, SIGTERM);
  int status = 0;
  while (waitpid(task, &status, WUNTRACED) == task && WIFSTOPPED(status)) kill(task, SIGCONT);
  EXPECT_EQ(WEXITSTATUS(status), 7);
  EXPECT_TRUE(IsFree("tree.lock"));
}

TEST_F(LaunchTest, AfterSigkillTheCpuLockOutlastsTheTreeWhichNeverHadIt) {
  const pid_t task = StartTask();
  const fs::path listing = folder.path() / "descriptors";
  while (!fs::exists(listing) || fs::is_empty(listing)) usleep(1000);
  EXPECT_THAT(ReadFile(listing), AllOf(HasSubstr("tree.lock"), Not(HasSubstr("cpu.lock"))));
  EXPECT_FALSE(IsFree("cpu.lock"));
  kill(-task, SIGKILL);
  waitpid(task, nullptr, 0);
  ASSERT_TRUE(
      Capture({.arguments = {"flock", "-w", "30", folder.path() / "cpu.lock", "true"}}).ok());
  EXPECT_TRUE(IsFree("tree.lock"));
}

TEST_F(LaunchTest, AFailingReaderOfTheOutputEndsTheTree) {
  launch.on_output = [](Stream, std::string_view) { throw std::length_error("full"); };
  EXPECT_THROW(Run(std::string(kSprawl) + "sleep 60"), std::length_error);
  EXPECT_TRUE(IsFree("tree.lock"));
}

TEST_F(LaunchTest, StopsForAStatedReason) {
  launch.reason_to_stop = [] { return "it is late"; };
  EXPECT_EQ(Run("sleep 60").HowItEnded(), "was stopped because it is late");
}

TEST_F(LaunchTest, BindsTheProgramAndReadsItsOutputElsewhere) {
  const std::vector<int> offered = AffinityOf(0);
  if (offered.size() < 2) GTEST_SKIP() << "needs two CPUs";
  launch.cpus = {offered.back()};
  std::vector<int> reader;
  launch.on_output = [&](Stream, std::string_view) { reader = AffinityOf(0); };
  EXPECT_EQ(Run("nproc").cpus, launch.cpus);
  EXPECT_EQ(reader, std::vector(offered.begin(), offered.end() - 1));
  EXPECT_EQ(AffinityOf(0), offered);
  EXPECT_THAT(Run("taskset -c " + std::to_string(offered[0]) + " true < /dev/null").cpus,
              ElementsAre(offered[0]));
}

TEST_F(LaunchTest, RefusesACpuThatDoesNotExist) {
  launch.cpus = {AffinityOf(0).front(), 8191};
  EXPECT_THAT(MessageOf<std::runtime_error>([&] { Run("true"); }), HasSubstr("cannot bind"));
}

TEST_F(LaunchTest, LosesNoByteOfAFlood) {
  Run("head -c 30000000 /dev/zero; printf end");
  EXPECT_EQ(out.size(), 30000003U);
  EXPECT_TRUE(out.ends_with("end"));
}

class SharedLauncher : public LaunchTest {
 protected:
  SharedLauncher() { launch.cpus = {AffinityOf(0).front()}; }

  pid_t LauncherId() {
    Run("echo $PPID");
    return std::stoi(out);
  }
};

TEST_F(SharedLauncher, CountsForEachCommandOnlyWhatThatUsed) {
  const pid_t first = LauncherId();
  // The work is an orphan's, so that it is counted apart from the main process.
  Compile(folder.path() / "busy", R"(#include <string.h>
    #include <time.h>
    char ballast[80 << 20];
    int main() { memset(ballast, 1, sizeof ballast); while (clock() < CLOCKS_PER_SEC / 2) {} })");
  const Launched busy = Run("(./busy &) | cat");
  EXPECT_GT(busy.max_rss_bytes, 80U << 20);
  EXPECT_GE(busy.cpu_seconds, 0.49);
  const Launched idle = Run("/bin/true");
  EXPECT_LT(idle.max_rss_bytes, 40U << 20);
  EXPECT_LT(idle.cpu_seconds, 0.49);
  EXPECT_EQ(LauncherId(), first);
}

TEST_F(SharedLauncher, ItsOwnGrowthIsNoPartOfALaterPeakMemory) {
  const std::uint64_t before = Run("/bin/true").max_rss_bytes;
  const Environment usual = launch.environment;
  for (int i = 0; i < 1000; ++i) launch.environment["V" + std::to_string(i)].assign(1200, 'x');
  for (int i = 0; i < 2; ++i) ASSERT_TRUE(Run("/bin/true").ok());
  launch.environment = usual;
  EXPECT_LT(Run("/bin/true").max_rss_bytes, before + (1U << 20));
}

TEST_F(SharedLauncher, PassesNothingOfOneCommandOnToTheNext) {
  const pid_t first = LauncherId();
  const std::string survey =
      "ls /proc/$$/fd; grep -h flags /proc/$$/fdinfo/[12]; grep -E '^Sig(Blk|Ign)' "
      "/proc/self/status";
  Run(survey);
  const std::string when_new = out;
  launch.environment["LEFT"] = "over";
  launch.timeout_seconds = 0.5;
  Put(folder.path() / "tree.lock", "");
  EXPECT_TRUE(Run(std::string(kSprawl) + "echo x | dd oflag=nonblock; sleep 60").timed_out);
  EXPECT_TRUE(IsFree("tree.lock"));

  launch.environment.erase("LEFT");
  launch.timeout_seconds = 60;
  launch.cpus = {AffinityOf(0).back()};
  launch.folder = "/";
  EXPECT_EQ(Run("env").cpus, launch.cpus);
  EXPECT_EQ(out + err, "PATH=/usr/bin:/bin\nPWD=/\n");
  Run(survey);
  EXPECT_EQ(out, when_new);
  EXPECT_EQ(LauncherId(), first);
}

TEST_F(SharedLauncher, ACommandWithoutCpusIsNotHeldToThoseOfTheLast) {
  Run("true");
  launch.cpus.clear();
  EXPECT_EQ(Run("true").cpus, AffinityOf(0));
}

TEST_F(SharedLauncher, ACommandWithoutAFolderIsNotLeftInThatOfTheLast) {
  Run("true");
  launch.folder.clear();
  Run("/bin/pwd -P");
  EXPECT_EQ(out, fs::current_path().string() + "\n");
}

TEST_F(SharedLauncher, OneThatDiesIsReplacedAndBlamedOnlyOnTheCommandInHand) {
  EXPECT_EQ(Run("kill -KILL $PPID").HowItEnded(), "was stopped because its launcher was killed");
  const pid_t idle = LauncherId();
  kill(idle, SIGKILL);
  siginfo_t ended{};
  waitid(P_PID, idle, &ended, WEXITED | WNOWAIT);
  EXPECT_TRUE(Run("true").ok());
}

TEST_F(SharedLauncher, AStopThatComesTooLateSparesTheNextCommand) {
  launch.reason_to_stop = [&] {
    Put(folder.path() / "end", "");
    usleep(300'000);
    return "it is late";
  };
  EXPECT_EQ(Run("until [ -e end ]; do sleep 0.01; done").stopped_because, "it is late");
  launch.reason_to_stop = {};
  EXPECT_TRUE(Run("sleep 0.1").ok());
}

TEST_F(SharedLauncher, AnIdleOneHoldsTheCpuLockUntilItsTaskIsKilled) {
  const fs::path lock = Put(folder.path() / "cpu.lock", "");
  const pid_t task = fork();
  if (task == 0) {
    Descriptor held = Open(lock, O_RDONLY);
    flock(held.get(), LOCK_EX);
    SuperviseLaunches(held.get());
    Run("true");
    held.Close();
    raise(SIGSTOP);
    _exit(0);
  }
  waitpid(task, nullptr, WUNTRACED);
  EXPECT_FALSE(IsFree("cpu.lock"));
  kill(task, SIGKILL);
  waitpid(task, nullptr, 0);
  EXPECT_TRUE(Capture({.arguments = {"flock", "-w", "30", lock, "true"}}).ok());
}

}  // namespace
}  // namespace qaas
