#include "tests/service/cluster.h"

#include <fcntl.h>
#include <google/protobuf/util/json_util.h>
#include <sched.h>

#include <csignal>

#include "common/account.h"
#include "common/installation.h"

namespace qaas {
namespace {

int NthCpu(std::size_t number) {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  std::size_t to_skip = number % CPU_COUNT(&mask);
  for (int cpu = 0;; ++cpu) {
    if (CPU_ISSET(cpu, &mask) && to_skip-- == 0) return cpu;
  }
}

}  // namespace

Cluster::Cluster() : programs_(MainProgram("qaas-agent").parent_path()) {
  SetUpGrpc([](const char*) {});
  environment_["QAAS_ACCESS"] = home_ / "admin.access";
  Put(In("controller.yaml"), "");
  // Tasks of other accounts write here too.
  fs::permissions(In("."), fs::perms(0711));
  for (const char* counter : {"builds", "runs"})
    fs::permissions(Put(In(counter), ""), fs::perms(0666));
}

void Cluster::TearDown() {
  Strings names;
  for (const auto& [name, daemon] : daemons_)
    names.insert(name == "controller" ? names.end() : names.begin(), name);
  for (const std::string& name : names) {
    Signal(name, SIGCONT);
    EXPECT_EQ(Stop(name, SIGTERM), 0) << name;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(In("."))) {
    if (HasFailure() && entry.path().extension() == ".log")
      std::cerr << entry.path().filename() << ":\n" << LastLines(ReadFile(entry), 25) << "\n";
  }
  Project::TearDown();
}

void Cluster::Launch(const std::string& name, Command command, const std::string& ready) {
  const Descriptor log = Open(In(name + ".log"), O_WRONLY | O_CREAT | O_APPEND);
  const std::size_t before = LogOf(name).size();
  command.descriptors = {{1, log.get()}, {2, log.get()}};
  Subprocess& daemon = daemons_.insert_or_assign(name, Subprocess(command)).first->second;
  const auto is_ready = [&] { return LogOf(name).find(ready, before) != std::string::npos; };
  Eventually([&] { return is_ready() || daemon.WaitFor({}); });
  if (!is_ready()) throw std::runtime_error(name + " does not start:\n" + LogOf(name));
}

Command Cluster::ControllerCommand() const {
  Command command{.arguments = {MainProgram("qaas-controller"), "--home", home_, "--config",
                                In("controller.yaml")},
                  .environment = environment_};
  if (!listen_.empty()) Append(command.arguments, Strings{"--listen", listen_});
  return command;
}

void Cluster::StartController(const std::optional<std::string>& settings) {
  if (settings) Put(In("controller.yaml"), *settings);
  Launch("controller", ControllerCommand(), R"("event":"started")");
  if (!listen_.empty()) listen_ = ReadAccessFile(home_ / "admin.access").address;
}

Command Cluster::AgentCommand(const std::string& name, const AgentStart& how) {
  const int cpu = cpus_.try_emplace(name, NthCpu(cpus_.size())).first->second;
  Command command{.arguments = how.wrapper, .environment = environment_};
  Append(command.arguments,
         Strings{"taskset", "-c", std::to_string(cpu), programs_ / "qaas-agent", "--access",
                 how.access.empty() ? home_ / "agent.access" : how.access, "--home",
                 In("agents") / name, "--name", name, "--config",
                 Put(In(name + ".yaml"), how.settings)});
  for (const auto& [variable, value] : how.environment) command.environment[variable] = value;
  return command;
}

void Cluster::StartAgent(const std::string& name, const AgentStart& how) {
  Launch(name, AgentCommand(name, how), R"("event":"connected")");
}

void Cluster::InstallForOthers() {
  const fs::path build = programs_.parent_path();
  programs_ = In("installed/bin");
  fs::create_directory(In("installed"));
  for (const char* part : {"bin", "libexec", "share"})
    fs::copy(build / part, In("installed") / part, fs::copy_options::recursive);
  ASSERT_TRUE(Shell("chmod -R a+rX ../installed").ok());
}

int Cluster::Stop(const std::string& daemon, int signal) {
  Subprocess process = std::move(daemons_.extract(daemon).mapped());
  process.Signal(signal);
  if (!process.WaitFor(std::chrono::minutes(1))) process.Signal(SIGKILL);
  return process.Wait();
}

std::string Cluster::LogOf(const std::string& daemon) const {
  return ReadFile(In(daemon + ".log"));
}

bool Cluster::Logs(const std::string& daemon, const std::string& text) const {
  return Eventually([&] { return LogOf(daemon).find(text) != std::string::npos; });
}

fs::path Cluster::AddUser(const std::string& name, const std::string& account) {
  const std::string own = geteuid() == 0 ? "nobody" : OwnAccountName();
  const Captured added = Qaas({"user", "add", name, "--account", account.empty() ? own : account});
  if (!added.ok()) throw std::runtime_error(added.err);
  return Put(In(name + ".access"), added.out);
}

Captured Cluster::As(const fs::path& access, Strings arguments) const {
  Append(arguments, Strings{"--access", access});
  return Qaas(arguments);
}

void Cluster::WriteCampaign(const std::string& rest, int rounds) const {
  CopyProgram("sleeper.c");
  Write("qaas.yaml", "name: nap\nbuild:\n  command: echo >>" + In("builds").string() +
                         " && {cc} -O2 -DMS=150 sleeper.c -o sleeper\n  executable: sleeper\n"
                         "run: {prepare: 'echo >>" +
                         In("runs").string() +
                         "'}\ncheck: exit-code\nprofile: none\n"
                         "variants: [{name: quick, add_flags: -UMS -DMS=20}]\nmeasure: {rounds: " +
                         std::to_string(rounds) + "}\n" + rest);
}

void Cluster::WriteEndlessCampaign() const {
  WriteSleeper("run: {command: 'setsid sleep 901 & echo >>" + In("runs").string() +
               "; sleep 902'}\nvariants: orig\n");
}

std::uintmax_t Cluster::Count(const std::string& what) const { return fs::file_size(In(what)); }

void Cluster::AwaitRuns(std::uintmax_t count) const {
  if (!Eventually([&] { return Count("runs") >= count; }))
    throw std::runtime_error("the runs do not come:\n" + Qaas({"list"}).out);
}

std::string Cluster::Submit(const Strings& more) const {
  Strings arguments = {"submit", "qaas.yaml"};
  Append(arguments, more);
  const Captured submitted = Qaas(arguments);
  if (!submitted.ok()) throw std::runtime_error(submitted.err);
  return std::string(Trim(submitted.out));
}

pb::Report Cluster::Finish(const std::string& id) const {
  const Captured waited = Qaas({"wait", id, "--out", In("out")});
  if (!waited.ok()) throw std::runtime_error("qaas wait failed:\n" + waited.err);
  pb::Report report = ReadReport();
  EXPECT_EQ(report.verdict().best(), "quick");
  EXPECT_LE(report.campaign().run_count(), Count("runs"));
  for (const pb::VariantReport& variant : report.variants()) {
    // Times alone are equal by chance in one pair of 50,000.
    std::set<std::tuple<double, double, std::uint64_t>> measured;
    for (const auto& run : variant.runs()) {
      EXPECT_TRUE(measured.emplace(run.seconds(), run.cpu_seconds(), run.max_rss_bytes()).second)
          << "a run counts twice: " << variant.DebugString();
    }
  }
  return report;
}

pb::Queue Cluster::Queue() const {
  pb::Queue queue;
  EXPECT_TRUE(
      google::protobuf::util::JsonStringToMessage(Qaas({"queue", "--json"}).out, &queue).ok());
  return queue;
}

std::vector<fs::path> Cluster::InScratch(const std::string& name) const {
  std::vector<fs::path> found;
  for (const fs::directory_entry& scratch : fs::directory_iterator(In("scratch"))) {
    for (const fs::directory_entry& area : fs::directory_iterator(scratch)) {
      if (fs::exists(area.path() / name)) found.push_back(area.path() / name);
    }
  }
  return found;
}

}  // namespace qaas
