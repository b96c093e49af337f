// qaas-controller: plans campaigns, leases their tasks and stores the results.
#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "common/installation.h"
#include "common/rpc/channel.h"
#include "controller/daemon/private_controller.h"
#include "controller/daemon/shared_controller.h"

namespace qaas {
namespace {

void LogGrpc(const char* message) { Log(Severity::kDebug, "grpc", {{"message", message}}); }

int RunPrivately(const std::string& folder) {
  // It may outlive the command that started it, and must not hold that one's pipes open.
  closefrom(STDERR_FILENO + 1);
  try {
    const Home home(folder);
    const Descriptor claim = home.Claim();
    if (!claim) return kHomeIsTaken;
    const Descriptor log = Open(home.LogFile(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    dup2(log.get(), STDERR_FILENO);
    StartLog(Severity::kWarning);
    ServePrivately(home, [&] {
      std::cout << kReadyLine << std::flush;
      dup2(log.get(), STDOUT_FILENO);
    });
    return 0;
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}

void RunShared(const std::string& folder, const ControllerOptions& options) {
  const ControllerSettings settings = ReadControllerSettings(options);
  const Home home(folder, "give --home a folder of your own");
  const Descriptor claim = home.Claim();
  if (!claim) {
    throw std::runtime_error("another controller, on the host " + home.Holder().value_or("") +
                             ", has the home " + home.folder().string());
  }
  StartLog(settings.log);
  ServeShared(home, settings);
}

}  // namespace
}  // namespace qaas

int main(int argc, char** argv) {
  CLI::App app(
      "Plans campaigns for many users, leases their tasks to agents and stores the results.",
      "qaas-controller");
  app.footer(
      "It writes admin.access and agent.access into its home. Give the first to qaas, and the\n"
      "second to qaas-agent, with --access. SIGTERM stops it; the next start carries on.");
  std::string folder;
  qaas::ControllerOptions options;
  bool is_private = false;
  app.add_option("--home", folder, "The folder that holds the campaigns")
      ->required()
      ->type_name("DIR");
  app.add_option("--listen", options.listen,
                 "Serve there, with TLS (default: only on a socket of this account's)")
      ->type_name("HOST:PORT");
  app.add_option("--dashboard", options.dashboard, "Serve the dashboard and the metrics there")
      ->type_name("HOST:PORT");
  app.add_option("--config", options.file, "Settings, as in controller.yaml")->type_name("FILE");
  // How qaas starts it.
  app.add_flag("--private", is_private)->group("");
  app.set_version_flag("--version", qaas::Version());
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  std::signal(SIGPIPE, SIG_IGN);
  qaas::SetUpGrpc(qaas::LogGrpc);
  if (is_private && (options.file + options.listen + options.dashboard).empty())
    return qaas::RunPrivately(folder);
  return qaas::ExitCodeOf("qaas-controller", [&] {
    if (is_private) throw qaas::UserError("--private takes no option but --home");
    qaas::RunShared(folder, options);
  });
}
