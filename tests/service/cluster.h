#pragma once

#include <map>
#include <optional>

#include "common/rpc/channel.h"
#include "proto/queue.pb.h"
#include "tests/support/project/project.h"

namespace qaas {

// A shared controller on loopback and its agents, all real. Qaas() is the admin.
class Cluster : public Project {
 protected:
  struct AgentStart {
    std::string settings;
    // Before the program, such as `nsenter` and its options.
    Strings wrapper;
    fs::path access;
    Environment environment;
  };

  Cluster();
  // Each daemon that is left must stop well when it is asked to.
  void TearDown() override;

  // Again with the same home, port and settings, unless others are given. Waits until it serves.
  void StartController(const std::optional<std::string>& settings = std::nullopt);
  virtual Command ControllerCommand() const;
  // With one CPU, of which the agents take turns. Waits until it has connected.
  void StartAgent(const std::string& name, const AgentStart& how = {});
  Command AgentCommand(const std::string& name, const AgentStart& how);
  // The checkout may be out of other accounts' reach. Changes `programs_`.
  void InstallForOthers();
  // By name: "controller", or an agent's.
  void Signal(const std::string& daemon, int signal) const { daemons_.at(daemon).Signal(signal); }
  int Stop(const std::string& daemon, int signal);
  std::string LogOf(const std::string& daemon) const;
  bool Logs(const std::string& daemon, const std::string& text) const;

  fs::path AddUser(const std::string& name, const std::string& account = "");
  Captured As(const fs::path& access, Strings arguments) const;
  // Two builds and a few rounds, each of which leaves a line in a file. `quick` is the faster.
  void WriteCampaign(const std::string& rest = "", int rounds = 4) const;
  // Its first run never ends.
  void WriteEndlessCampaign() const;
  std::uintmax_t Count(const std::string& what) const;
  void AwaitRuns(std::uintmax_t count) const;
  std::string Submit(const Strings& more = {}) const;
  // Waits, expects `quick` to win and each stored run to be one that was made, and returns the
  // report.
  pb::Report Finish(const std::string& id) const;
  pb::Queue Queue() const;
  // The folders of that name in the agents' scratch.
  std::vector<fs::path> InScratch(const std::string& name) const;

  fs::path home_ = In("controller");
  std::string listen_ = "127.0.0.1:0";
  // Where the agents' programs are.
  fs::path programs_;
  std::map<std::string, Subprocess> daemons_;

 private:
  void Launch(const std::string& name, Command command, const std::string& ready);

  std::map<std::string, int> cpus_;
};

}  // namespace qaas
