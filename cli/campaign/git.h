#pragma once

#include <string>

#include "common/environment.h"
#include "common/files.h"

namespace qaas {

// An address, and the credentials that only its host may see.
struct GitLogin {
  std::string url;
  std::string user;
  std::string token;

  bool empty() const { return user.empty() && token.empty(); }
};

bool IsHttp(const std::string& url);
// Takes the user and the password out of an HTTP address.
GitLogin LoginIn(const std::string& url);

struct Repository {
  GitLogin login;
  // Empty: the default branch.
  std::string ref;
  // A file or folder, where the rest is not needed.
  std::string only;
};

// With its submodules, and without a prompt. The credentials reach no command line and no file.
// Throws UserError, whose message holds none.
void CloneRepository(const Repository& repository, const fs::path& folder,
                     const Environment& environment);

// The commit, and "-dirty" if a tracked file in `folder` differs from it. Empty where git tracks
// nothing there. Writes nothing.
std::string RevisionOf(const fs::path& folder, const Environment& environment);

std::string WithoutCredentials(std::string url);

}  // namespace qaas
