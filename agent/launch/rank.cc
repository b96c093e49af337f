#include "agent/launch/rank.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/launch/launcher.h"
#include "agent/launch/process_tree.h"
#include "agent/launch/program.h"
#include "common/account.h"
#include "common/errors.h"

namespace qaas {
namespace {

// The innermost launcher's come first, since mpirun may itself run in a Slurm step.
std::size_t OwnRank(const Environment& environment) {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK",
                           "MV2_COMM_WORLD_RANK", "PALS_RANKID", "ALPS_APP_PE", "SLURM_PROCID"}) {
    if (environment.contains(name)) return std::stoul(environment.at(name));
  }
  return 0;
}

void Redirect(int stream, const fs::path& file) {
  if (dup2(Open(file, O_WRONLY | O_CREAT | O_APPEND).get(), stream) < 0) {
    ThrowErrno("cannot redirect a rank's output");
  }
}

// The moment at which the first rank asked, so that the ranks' profiles fit together.
Nanos SharedOrigin(const fs::path& folder) {
  std::error_code came_second;
  fs::create_symlink(std::to_string(LaunchClock::now().time_since_epoch().count()),
                     folder / "origin", came_second);
  return Nanos(std::stoll(fs::read_symlink(folder / "origin")));
}

LaunchReport Launch(LaunchRequest request, Environment inherited, const RankFiles& files) {
  try {
    if (request.host != HostName()) {
      throw std::runtime_error("the launcher put it on " + HostName() + ", and not on " +
                               request.host + "; leave the choice of nodes to qaas");
    }
    request.environment.merge(inherited);
    if (request.sampling && !request.sampling->origin)
      request.sampling->origin = SharedOrigin(files.request.parent_path());
    Redirect(STDOUT_FILENO, files.out);
    Redirect(STDERR_FILENO, files.err);
    return LaunchAndReap(request, BecomeLauncher(request), -1);
  } catch (const std::exception& error) {
    EndChildren();
    return {.error = error.what()};
  }
}

}  // namespace

int ServeRank(const fs::path& folder) {
  const Environment inherited = CurrentEnvironment();
  const std::size_t rank = OwnRank(inherited);
  const RankFiles files(folder, rank);
  if (!fs::exists(files.request)) {
    throw std::runtime_error("rank " + std::to_string(rank) + " is more than was asked for");
  }
  if (!fs::create_directory(files.claim)) {
    throw std::runtime_error("two processes were both started as rank " + std::to_string(rank));
  }
  const LaunchRequest request = DecodeLaunchRequest(ReadFile(files.request)).value();
  const LaunchReport report = Launch(request, inherited, files);
  WriteFile(files.report, Encode(report));
  return report.EndedWell(request.good_codes) ? 0 : 1;
}

}  // namespace qaas
