// `qaas profile`, with each sampler.
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "common/installation.h"
#include "common/shell.h"
#include "tests/support/project/project.h"

namespace qaas {
namespace {

// The subjects go by their own CPU clocks, and this leaves room for a hypervisor's theft.
constexpr double kSlack = 0.1;

bool PerfIsAllowed() {
  perf_event_attr event{.type = PERF_TYPE_SOFTWARE, .size = sizeof event};
  event.exclude_kernel = 1;
  return std::stoi(ReadFile("/proc/sys/kernel/perf_event_paranoid")) <= 2 &&
         Descriptor(int(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0)));
}

class Profiling : public Project, public testing::WithParamInterface<std::string> {
 protected:
  Profiling() {
    for (const char* name : {"spin.h", "shares.c", "family.c", "without_perf.c"}) CopyProgram(name);
    if (timers()) Build("gcc without_perf.c -o without_perf");
  }

  bool timers() const { return GetParam() == "WithoutPerf" || !PerfIsAllowed(); }
  void Build(const std::string& line) const {
    const Captured built = Shell(line);
    if (!built.ok()) throw std::runtime_error(built.err);
  }
  void BuildC(const std::string& source) const {
    Write("subject.c",
          "#include <fcntl.h>\n#include <stdlib.h>\n#include <unistd.h>\n#include <sys/wait.h>\n"
          "#include \"spin.h\"\n" +
              source);
    Build("gcc -O1 -g subject.c -o subject");
  }

  std::string Line(const std::string& arguments) const {
    const std::string wrapper = timers() ? "./without_perf "
                                : GetParam() == "WithoutRights" && geteuid() == 0
                                    ? "setpriv --bounding-set=-all --inh-caps=-all "
                                    : "";
    return wrapper + ShellQuote(MainProgram("qaas").string()) + " profile --out ../out " +
           arguments;
  }
  pb::Profile Profile(const std::string& arguments, int exit_code = 0) {
    shown_ = Shell(Line(arguments));
    EXPECT_EQ(shown_.exit_code, exit_code) << shown_.err;
    return ReadReport().profiles().at(0);
  }

  Captured shown_;
};

INSTANTIATE_TEST_SUITE_P(, Profiling, testing::Values("AsItIs", "WithoutRights", "WithoutPerf"),
                         [](const auto& mode) { return mode.param; });

TEST_P(Profiling, KnownSharesComeOutWithTheirLines) {
  Build("gcc -O2 -g shares.c -o shares");
  const pb::Profile profile = Profile("-- ./shares");
  EXPECT_EQ(profile.sampling().sampler(),
            timers() ? pb::Sampling::TIMER : pb::Sampling::PERF_EVENT);
  EXPECT_NEAR(FunctionOf(profile, "half").share(), 0.5, kSlack);
  EXPECT_NEAR(FunctionOf(profile, "three_tenths").share(), 0.3, kSlack);
  EXPECT_NEAR(FunctionOf(profile, "fifth").share(), 0.2, kSlack);
  EXPECT_EQ(FunctionOf(profile, "half").lines(0).line(), 12);
  EXPECT_THAT(profile.compile_options(0).missing(), ElementsAre("-march", "-funroll-loops"));
  EXPECT_THAT(shown_.out, AllOf(testing::StartsWith("answer = 42"), HasSubstr("shares.c:12")));
  EXPECT_THAT(ReadFile(In("out/summary.md")), HasSubstr("`three_tenths`"));
  EXPECT_TRUE(fs::is_empty(In("scratch")));
}

TEST_P(Profiling, ThreadsChildrenAndOpenedLibrariesAreFollowed) {
  Build(
      "for n in first second; do gcc -O1 -g -shared -fPIC -DPLUGIN=in_$n family.c -o lib$n.so; done"
      " && gcc -O1 -g family.c -o family -Wl,--no-as-needed -lm");
  const pb::Profile profile = Profile("-- sh -c 'cd . && exec ./family'");
  for (const char* name : {"in_thread", "in_child", "in_first", "in_second"}) {
    EXPECT_NEAR(FunctionOf(profile, name).share(), 0.25, kSlack) << name;
  }
  EXPECT_NEAR(profile.categories().at("libsecond.so"), 0.25, kSlack);
  EXPECT_EQ(profile.process_count(), 2);
  EXPECT_EQ(profile.thread_count(), 3);
  const auto libm = std::ranges::find(profile.libraries(), "math", &pb::LibraryProfile::category);
  ASSERT_NE(libm, profile.libraries().end());
  EXPECT_LT(libm->share(), 0.01);
  EXPECT_TRUE(profile.libraries(0).seen());
  EXPECT_FALSE(profile.libraries().rbegin()->seen());
}

TEST_P(Profiling, KernelTimeIsSystemTime) {
  const pb::Profile profile = Profile("-- dd if=/dev/urandom of=/dev/null bs=1M count=200");
  EXPECT_GT(profile.categories().at("system"), 0.7);
}

TEST_P(Profiling, ADelayedStartSkipsTheSetUp) {
  BuildC(
      "void set_up(void) { SPIN(100); } void solve(void) { SPIN(200); }\n"
      "int main(void) { set_up(); sleep(2); solve(); }");
  Build("gcc -O0 -g subject.c -o subject");
  const pb::Profile profile = Profile("--start 1.9s -- ./subject");
  EXPECT_GT(FunctionOf(profile, "solve").share(), 0.8);
  EXPECT_THROW(FunctionOf(profile, "set_up"), std::runtime_error);
  EXPECT_THAT(Profile("--start 1h -- true").notes(), ElementsAre(HasSubstr("before the delayed")));
}

TEST_P(Profiling, ACrashLeavesAPartialProfileThatSaysSo) {
  BuildC("int main(void) { SPIN(200); abort(); }");
  const pb::Profile profile = Profile("-- ./subject", 3);
  EXPECT_TRUE(profile.partial());
  EXPECT_THAT(shown_.out, HasSubstr("partial: the program was killed by SIGABRT"));
  EXPECT_GT(FunctionOf(profile, "main").share(), 0.8);
}

TEST_P(Profiling, AThousandForksAreAllCounted) {
  BuildC(
      "int main(void) { for (int i = 0; i < 1000; ++i) { if (!fork()) _exit(0); wait(0); }\n"
      "SPIN(100); }");
  const pb::Profile profile = Profile("-- ./subject");
  EXPECT_EQ(profile.process_count(), 1001);
  EXPECT_GT(FunctionOf(profile, "main").share(), 0);
}

TEST_P(Profiling, AStaticProgramIsProfiledOrSaidToBeMissed) {
  Build("gcc -O2 -static shares.c -o shares");
  const pb::Profile profile = Profile("-- ./shares 300");
  if (timers()) {
    EXPECT_THAT(profile.functions(), IsEmpty());
    EXPECT_THAT(profile.notes(), ElementsAre(AllOf(HasSubstr("empty"), HasSubstr("static"))));
  } else {
    EXPECT_NEAR(FunctionOf(profile, "half").share(), 0.5, kSlack);
  }
}

TEST_P(Profiling, AFileThatChangesLosesItsNamesAndNoMore) {
  Build("gcc -O2 shares.c -o kept && cp kept cut && cp kept gone");
  const pb::Profile profile =
      Profile("-- sh -c './cut 400; ./gone 400; ./kept 400; truncate -s 900 cut; rm gone'");
  EXPECT_EQ(FunctionOf(profile, "half").module(), "kept");
  EXPECT_NEAR(FunctionOf(profile, "[unnamed]").share(), 0.33, kSlack);
  EXPECT_THAT(Join(profile.notes(), " "),
              AllOf(HasSubstr("cut have no names, since it was changed"),
                    HasSubstr("gone have no names, since it was deleted")));
}

TEST_P(Profiling, TheProgramKeepsItsInputArgumentsAndEnvironment) {
  environment_["MY_TOKEN"] = "sesame-123";
  const Captured ran = Shell("echo typed | " + Line("-- sh -c 'cat; echo \"$1|$2|$MY_TOKEN\"' - "
                                                    "'a $b' $MY_TOKEN"));
  EXPECT_THAT(ran.out, testing::StartsWith("typed\na $b|sesame-123|sesame-123\n"));
  EXPECT_THAT(ReadFile(In("out/report.json")), Not(HasSubstr("sesame")));
}

TEST_P(Profiling, ProfiledCommandsWorkInAPipelineAndKeepTheirDescriptorsAndLimits) {
  Write("both.sh", Line("-- cat <(seq 50000) /dev/fd/4 4< <(seq 50001 100000) 2>&1") + " | " +
                       boost::replace_all_copy(
                           Line("-- sh -c 'grep -c ^99999$; ulimit -s' - --token sesame-123"),
                           "../out", "../second"));
  const Captured ran = Shell("ulimit -S -s 4000; bash both.sh");
  EXPECT_THAT(ran.out, testing::StartsWith("1\n4000\n"));
  EXPECT_THAT(ReadFile(In("second/report.json")), Not(HasSubstr("sesame")));
}

TEST_P(Profiling, TheProgramsStacksAndSignalsAreLeftAlone) {
  CopyProgram("touchy.c");
  Build("gcc -O1 -g touchy.c -o touchy -Wl,-z,now");
  EXPECT_GT(FunctionOf(Profile("-- ./touchy"), "on_small_stack").share(), 0.8);
}

TEST_P(Profiling, AThreadThatStartsShortOnesKeepsItsOwnSamples) {
  BuildC(R"(#include <pthread.h>
#define WORK for (volatile int i = 0; i < 100000; ++i)
void* task(void* unused) { WORK; return 0; }
__attribute__((noinline)) void serial(void) { WORK; }
int main(void) {
  for (pthread_t thread; cpu_ms() < 600; serial()) {
    pthread_create(&thread, 0, task, 0);
    pthread_join(thread, 0);
  }
})");
  const pb::Profile profile =
      Profile("-- taskset -c " + std::to_string(sched_getcpu()) + " ./subject");
  EXPECT_GT(FunctionOf(profile, "serial").share(), 0.1);
}

TEST_P(Profiling, CtrlCLeavesAPartialProfile) {
  BuildC("int main(void) { SPIN(200); creat(\"ready\", 0600); pause(); }");
  Subprocess command({.arguments = {"sh", "-c", "exec " + Line("-- ./subject") + " >/dev/null"},
                      .environment = environment_,
                      .folder = In("project"),
                      .own_session = true});
  ASSERT_TRUE(Eventually([&] { return fs::exists(In("project/ready")); }));
  kill(-command.pid(), SIGINT);
  EXPECT_EQ(command.Wait(), 3);
  EXPECT_THAT(ReadReport().profiles(0).notes(0), HasSubstr("SIGINT"));
  EXPECT_GT(FunctionOf(ReadReport().profiles(0), "main").share(), 0.8);
}

}  // namespace
}  // namespace qaas
