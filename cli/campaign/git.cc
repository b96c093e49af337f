#include "cli/campaign/git.h"

#include <fmt/format.h>

#include <charconv>

#include "common/errors.h"
#include "common/secrets.h"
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

// Settings under which git asks the environment for the credentials of this one host.
Strings CredentialSettings(const GitLogin& login) {
  if (login.empty()) return {};
  const std::string host = login.url.substr(0, login.url.find('/', login.url.find("://") + 3));
  if (login.token.empty()) return {"-c", "credential." + host + ".username=" + login.user};
  const std::string key = "credential." + host + ".helper=";
  const std::string answer =
      R"(!answer() { printf 'username=%s\npassword=%s\n' "$QAAS_GIT_USER" "$QAAS_GIT_TOKEN"; }; answer)";

  // The empty value switches off the user's own helpers, which would store the token.
  return {"-c", key, "-c", key + answer};
}

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const std::string_view digits = text.substr(1, 2);
    unsigned char byte = 0;
    const bool escape = text.front() == '%' && digits.size() == 2 &&
                        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    decoded += escape ? static_cast<char>(byte) : text.front();
    text.remove_prefix(escape ? 3 : 1);
  }
  return decoded;
}

}  // namespace

bool IsHttp(const std::string& url) {
  return url.starts_with("https://") || url.starts_with("http://");
}

GitLogin LoginIn(const std::string& url) {
  if (!IsHttp(url)) return {.url = url};
  const std::size_t start = url.find("://") + 3;
  const std::size_t at = url.rfind('@', url.find('/', start));
  if (at == url.npos) return {.url = url};
  const std::string both = url.substr(start, at - start);
  const std::size_t colon = both.find(':');
  GitLogin login{.url = url.substr(0, start) + url.substr(at + 1),
                 .user = PercentDecoded(both.substr(0, colon)),
                 .token = colon == both.npos ? "" : PercentDecoded(both.substr(colon + 1))};
  // Some hosts take a token in the name's place, and few names are that long.
  constexpr std::size_t kShortestToken = 20;
  if (login.token.empty() && login.user.size() >= kShortestToken)
    std::swap(login.user, login.token);
  return login;
}

void CloneRepository(const Repository& repository, const fs::path& folder,
                     const Environment& environment) {
  fs::create_directories(folder);
  const GitLogin& login = repository.login;
  const std::string& url = login.url;
  Environment silent = WithSilentSsh(environment, folder);
  // With a token, hosts take any name.
  silent["QAAS_GIT_USER"] = login.user.empty() ? "oauth2" : login.user;
  silent["QAAS_GIT_TOKEN"] = login.token;
  const Redactor redactor({{"TOKEN", login.token}}, {});
  const std::string shown = WithoutCredentials(url);
  const auto run = [&](const Strings& arguments, const std::string& action) {
    Strings words = CredentialSettings(login);
    Append(words, arguments);
    const Captured git = Git(words, folder, silent);
    if (git.ok()) return;
    std::string said = git.timed_out ? "no end after an hour" : redactor.Redact(git.err);
    if (const std::size_t query = url.find('?'); query != url.npos) {
      const std::string token = url.substr(query);
      for (std::size_t at = 0; (at = said.find(token)) != said.npos;) said.erase(at, token.size());
    }
    throw UserError(fmt::format("cannot {} {}:\n{}", action, shown, LastLines(said, 5)));
  };
  run({"clone", "--quiet", "--no-checkout", "--filter=blob:none", "--", url, "."}, "clone");
  if (!repository.only.empty()) {
    // A cone also holds the files beside each folder on its way, so it suits a file too.
    run({"sparse-checkout", "set", "--cone", "--skip-checks", "--", repository.only},
        "select '" + repository.only + "' in");
  }
  const std::string wanted = repository.ref.empty() ? "HEAD" : repository.ref;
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
