#include "cli/campaign/repository.h"

namespace qaas {

Repository ReadRepository(const YamlMap& map, const PathBase& base, const GitLogin& login) {
  const YamlNode git = map.Require("git");
  std::string url = git.Line();
  if (url.find(':') == url.npos) url = base.Existing(git);
  Repository repository{.login = url == login.url ? login : LoginIn(url)};
  if (const auto ref = map.Find("ref")) {
    repository.ref = ref->Line();
    if (repository.ref.starts_with('-')) ref->Fail("expected a branch, a tag or a commit");
  }
  return repository;
}

}  // namespace qaas
