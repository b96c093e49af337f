// qaas-controller: plans campaigns, leases their tasks and stores the results.
#include <fcntl.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "common/installation.h"
#include "controller/service/private_controller.h"

int main(int argc, char** argv) {
  CLI::App app(
      "Plans campaigns, leases their tasks and stores the results. qaas starts it, and it exits "
      "after its last client.",
      "qaas-controller");
  std::string folder;
  app.add_option("--home", folder, "The folder that holds the campaigns")
      ->required()
      ->type_name("DIR");
  app.set_version_flag("--version", qaas::Version());
  CLI11_PARSE(app, argc, argv);

  // It may outlive the command that started it, and must not hold that one's pipes open.
  closefrom(STDERR_FILENO + 1);
  std::signal(SIGPIPE, SIG_IGN);
  try {
    const qaas::Home home(folder);
    const qaas::Descriptor claim = home.Claim();
    if (!claim) return qaas::kHomeIsTaken;
    const qaas::Descriptor log =
        qaas::Open(home.LogFile(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    dup2(log.get(), STDERR_FILENO);
    spdlog::set_default_logger(spdlog::stderr_logger_mt("controller"));
    qaas::ServePrivately(home, [&] {
      std::cout << qaas::kReadyLine << std::flush;
      dup2(log.get(), STDOUT_FILENO);
    });
    return 0;
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
