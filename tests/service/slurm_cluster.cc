#include "tests/service/slurm_cluster.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace qaas {
namespace {

constexpr const char* kScript = QAAS_SOURCE_DIR "/scripts/slurm-cluster";

// One for each node, so that their ranks do not take turns.
std::string TwoCpus() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  Strings cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE && cpus.size() < 2; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.push_back(std::to_string(cpu));
  }
  return cpus.front() + " " + cpus.back();
}

}  // namespace

void SlurmCluster::SetUp() {
  environment_.erase("QAAS_ACCESS");
  environment_["PATH"] += ":/usr/sbin:/sbin";
  if (geteuid() != 0 ||
      !Shell("for p in slurmctld slurmd sbatch munged ip; do command -v $p || exit; done && "
             "unshare --net --pid --fork --mount-proc ip link add one type veth peer name two")
           .ok()) {
    GTEST_SKIP() << "a Slurm cluster takes root, namespaces, and Slurm's programs";
  }
  InstallForOthers();
  ASSERT_TRUE(Shell("cd .. && mkdir -p home tmp && chmod 1777 project user scratch tmp . && chown "
                    "nobody home")
                  .ok());
  environment_["TMPDIR"] = In("tmp");
  environment_["SLURM_CONF"] = In("slurm/slurm.conf");
  Command up{{kScript, "up", In("slurm")}, environment_};
  up.environment["OWNER_PID"] = std::to_string(getpid());
  up.environment["NODE_CPUS"] = TwoCpus();
  for (const char* folder : {"project", "home", "controller", "tmp", "scratch"}) {
    if (fs::exists(In(folder)) && !(shared_scratch_ && std::string_view(folder) == "scratch"))
      up.environment["NODE_LOCAL"] += In(folder).string() + " ";
  }
  const Captured started = Capture(up);
  ASSERT_TRUE(started.ok()) << started.err;
  up_ = true;
}

void SlurmCluster::TearDown() {
  if (daemons_.contains("controller")) {
    EXPECT_EQ(Stop("controller", SIGTERM), 0);
  }
  if (up_) {
    EXPECT_TRUE(AllJobsHaveEnded()) << Join(Jobs("%i %T %r %k"), "\n");
    for (const char* node : {"n1", "n2"}) {
      EXPECT_EQ(OnHost(node, "find " + In("tmp").string() + " " + In("scratch").string() +
                                 " -maxdepth 1 -name 'qaas-*'")
                    .out,
                "")
          << "left on " << node;
    }
    if (HasFailure()) std::cerr << Join(Jobs("%i %T %r %k"), "\n") << "\n";
    EXPECT_TRUE(Capture({{kScript, "down", In("slurm")}, environment_}).ok());
  }
  Cluster::TearDown();
}

Captured SlurmCluster::OnHost(const std::string& host, const std::string& line) const {
  return Capture({{In("slurm/on"), host, "sh", "-c", line}, environment_, "/"});
}

Command SlurmCluster::QaasCommand(Strings arguments) const {
  Command command{{In("slurm/on"), "ctl"}, environment_, In("project")};
  Append(command.arguments, as_user_);
  command.arguments.push_back(programs_ / "qaas");
  Append(command.arguments, arguments);
  return command;
}

Subprocess SlurmCluster::Start(const Strings& arguments) const {
  const Descriptor log = Open(In("run.log"), O_WRONLY | O_CREAT | O_APPEND);
  Command command = QaasCommand(arguments);
  command.descriptors = {{1, log.get()}, {2, log.get()}};
  return Subprocess(command);
}

Strings SlurmCluster::Jobs(const std::string& format, const std::string& states) const {
  return Split(OnHost("ctl", "squeue -h -S i -t " + states + " -o '" + format + "'").out, '\n');
}

bool SlurmCluster::AllJobsHaveEnded() const {
  return Eventually([&] { return Jobs("%i", "PENDING,RUNNING,SUSPENDED,COMPLETING").empty(); });
}

bool SlurmCluster::Runs(const std::string& program) const {
  return Eventually([&] { return !Processes("/tree/" + program).empty(); });
}

}  // namespace qaas
