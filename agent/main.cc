// qaas-agent: offers this node's cores to a controller.
#include <CLI/CLI.hpp>
#include <csignal>

#include "agent/connection/agent.h"
#include "common/installation.h"
#include "common/rpc/channel.h"

int main(int argc, char** argv) {
  CLI::App app("Offers the CPUs of its own affinity mask to a controller.", "qaas-agent");
  app.footer(
      "As root it does each user's tasks as that user's account; otherwise only the tasks of its\n"
      "own account. SIGTERM ends its tasks, gives them back and stops it.");
  qaas::AgentOptions options;
  app.add_option("--access", options.access_file, "The controller's agent.access")
      ->type_name("FILE");
  app.add_option("--home", options.home, "A folder of its own, on this node")
      ->required()
      ->type_name("DIR");
  app.add_option("--name", options.name, "The node's name (default: the host's)")
      ->type_name("NAME");
  app.add_option("--config", options.file, "Settings, as in agent.yaml")->type_name("FILE");
  // How a private controller starts it.
  app.add_option("--private", options.private_address)->group("");
  // How the controller's Slurm jobs start it.
  app.add_flag("--allocated", options.allocated)->group("");
  app.set_version_flag("--version", qaas::Version());
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::signal(SIGPIPE, SIG_IGN);
  qaas::SetUpGrpc([](const char* message) {
    qaas::Log(qaas::Severity::kDebug, "grpc", {{"message", message}});
  });
  return qaas::ExitCodeOf("qaas-agent", [&] {
    const qaas::AgentSettings settings =
        qaas::ReadAgentSettings(options, qaas::CurrentEnvironment());
    qaas::StartLog(settings.log);
    qaas::RunAgent(settings);
  });
}
