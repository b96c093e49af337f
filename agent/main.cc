// qaas-agent: offers this node's cores to a controller.
#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "agent/connection/agent.h"
#include "common/installation.h"

int main(int argc, char** argv) {
  CLI::App app("Offers the CPUs of its own affinity mask to a controller, which starts it.",
               "qaas-agent");
  std::string controller;
  std::string home;
  app.add_option("--controller", controller, "The controller's socket, as unix:PATH")
      ->required()
      ->type_name("ADDRESS");
  app.add_option("--home", home, "The folder for its compile cache")->required()->type_name("DIR");
  app.set_version_flag("--version", qaas::Version());
  CLI11_PARSE(app, argc, argv);

  std::signal(SIGPIPE, SIG_IGN);
  try {
    qaas::RunAgent({controller, std::filesystem::absolute(home)});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
