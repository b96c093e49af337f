#include "cli/campaign/git.h"

#include <fmt/format.h>

#include "common/errors.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

Captured Git(const Strings& arguments, const fs::path& folder, Environment environment) {
  // Set inside a git hook, where they would turn each command on the user's own repository.
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}) {
    environment.erase(name);
  }
  environment["GIT_OPTIONAL_LOCKS"] = "0";
  environment["GIT_TERMINAL_PROMPT"] = "0";
  Strings command = {"git", "-c", "core.fsmonitor=false"};
  Append(command, arguments);
  return Capture({.arguments = command, .environment = environment, .folder = folder},
                 std::chrono::hours(1));
}

// ssh asks on the terminal whatever git is told.
Environment WithSilentSsh(Environment environment, const fs::path& folder) {
  if (!environment.contains("GIT_SSH") && !environment.contains("GIT_SSH_COMMAND") &&
      !Git({"config", "core.sshCommand"}, folder, environment).ok()) {
    environment["GIT_SSH_COMMAND"] = "ssh -o BatchMode=yes";
  }
  return environment;
}

}  // namespace

void CloneRepository(const std::string& url, const std::string& ref, const fs::path& folder,
                     const Environment& environment) {
  fs::create_directories(folder);
  const Environment silent = WithSilentSsh(environment, folder);
  const std::string shown = WithoutCredentials(url);
  const auto run = [&](const Strings& arguments, const std::string& action) {
    const Captured git = Git(arguments, folder, silent);
    if (git.ok()) return;
    std::string said = git.timed_out ? "no end after an hour" : git.err;
    if (const std::size_t query = url.find('?'); query != url.npos) {
      const std::string token = url.substr(query);
      for (std::size_t at = 0; (at = said.find(token)) != said.npos;) said.erase(at, token.size());
    }
    throw UserError(fmt::format("cannot {} {}:\n{}", action, shown, LastLines(said, 5)));
  };
  run({"clone", "--quiet", "--no-checkout", "--filter=blob:none", "--", url, "."}, "clone");
  const std::string wanted = ref.empty() ? "HEAD" : ref;
  run({"checkout", "--quiet", "--force", wanted, "--"}, "check out '" + wanted + "' of");
  run({"submodule", "--quiet", "update", "--init", "--recursive"}, "clone the submodules of");
}

std::string RevisionOf(const fs::path& folder, const Environment& environment) {
  const Captured commit = Git({"rev-parse", "--verify", "HEAD"}, folder, environment);
  if (!commit.ok() || Git({"ls-tree", "HEAD"}, folder, environment).out.empty()) return "";
  const Captured changes =
      Git({"status", "--porcelain", "--untracked-files=no", "--", "."}, folder, environment);
  return std::string(Trim(commit.out)) + (changes.ok() && changes.out.empty() ? "" : "-dirty");
}

std::string WithoutCredentials(std::string url) {
  const std::size_t scheme = url.find("://");
  if (scheme == url.npos) return url;
  const std::size_t host = scheme + 3;
  const std::size_t at = url.rfind('@', url.find('/', host));
  if (at != url.npos && at >= host) url.erase(host, at + 1 - host);
  return url.substr(0, url.find('?'));
}

}  // namespace qaas
