#include "agent/run/program_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/run/mpi_launcher.h"
#include "common/errors.h"
#include "common/installation.h"

namespace qaas {
namespace {

std::vector<int> GoodCodes(const pb::Run& run) {
  if (run.exit_codes().empty()) return {0};
  return {run.exit_codes().begin(), run.exit_codes().end()};
}

LaunchedRanks RunAlone(const ProgramRun& program) {
  Launch launch = program.ranks.front();
  launch.on_output = program.on_output;
  const Launched launched = program.commands.Run(launch);
  if (launched.timed_out || !launched.stopped_because.empty() ||
      std::ranges::count(GoodCodes(program.run), launched.exit_code) == 0) {
    return {.seconds = launched.seconds,
            .failure = "the program " + launched.HowItEnded(),
            .timed_out = launched.timed_out};
  }
  return {.ranks = {launched}, .seconds = launched.seconds};
}

LaunchedRanks RunWithMpi(const ProgramRun& program, std::vector<int> good_codes) {
  const TemporaryFolder folder(program.spare_folder);
  RankNodes placed{.list_file = folder.path() / "nodes"};
  for (const std::size_t node : program.node_of_rank)
    placed.names.push_back(program.nodes.all()[node].name);
  MpiLauncher launcher;
  try {
    launcher = ChooseLauncher(program.run, program.bundle.mpi(), program.placeholders, placed,
                              program.environment);
  } catch (const UserError& error) {
    return {.failure = error.what()};
  }
  WriteFile(placed.list_file, Join(placed.names, "\n") + "\n");
  RankLaunch launch{.starter = {.command = launcher.command,
                                .environment = launcher.environment,
                                .folder = program.ranks.front().folder,
                                .merge_streams = true,
                                .on_output = program.on_launcher_output,
                                .reason_to_stop = program.ranks.front().reason_to_stop},
                    .ranks = program.ranks,
                    .good_codes = std::move(good_codes),
                    .folder = folder.path(),
                    .on_output = program.on_output};
  if (const std::size_t count = program.run.nodes(); count > 1) {
    RunNodes& nodes = program.nodes;
    nodes.CompareClocks();
    for (const std::size_t node : program.node_of_rank)
      launch.hosts.push_back({nodes.all()[node].host, nodes.all()[node].clock_offset});
    launch.stage = [&, count] { nodes.Stage(count, folder.path()); };
    launch.gather = [&, count] { nodes.Gather(count, folder.path(), {"**"}); };
  }
  return RunRanks(std::move(launch));
}

}  // namespace

LaunchedRanks RunProgram(const ProgramRun& program) {
  return program.run.ranks() == 0 ? RunAlone(program) : RunWithMpi(program, GoodCodes(program.run));
}

std::optional<LaunchedRanks> RunEmptyRanks(ProgramRun program) {
  const pb::MpiLibrary& library = program.bundle.mpi();
  if (library.path().empty()) return std::nullopt;
  for (Launch& rank : program.ranks) {
    rank.command = ShellJoin({HelperProgram("qaas-empty-rank"), library.path(),
                              pb::MpiLibrary::Family_Name(library.family())});
    rank.sampling.reset();
  }
  std::string output;
  program.on_output = [&](Stream /*stream*/, std::string_view bytes) { output += bytes; };
  program.on_launcher_output = [](Stream /*stream*/, std::string_view /*bytes*/) {};
  const LaunchedRanks launched = RunWithMpi(program, {0});
  if (program.run.ranks() > 1 && output.find("ranks: 1\n") != std::string::npos) {
    return LaunchedRanks{
        .failure = fmt::format("each rank would run alone and do all the work, since the launcher "
                               "is not that of the program's MPI library, {}; name the right one "
                               "with `run.launcher`",
                               library.path())};
  }
  return launched.failure.empty() ? std::optional(launched) : std::nullopt;
}

}  // namespace qaas
