#include "agent/build/identity.h"

#include "common/blobs/digest.h"
#include "common/environment.h"

namespace qaas {

std::string EntrantIdentity(const std::string& code_digest, const pb::Recipe& recipe) {
  Hasher hasher;
  hasher.FeedField(code_digest);
  // Even a var that only the build uses may end up in a file that the program reads.
  for (const auto* settings : {&recipe.variant().vars(), &recipe.variant().env()}) {
    hasher.FeedField(
        Join(EnvironmentEntries({settings->begin(), settings->end()}), std::string(1, '\0')));
  }
  for (const pb::Toolchain& toolchain : recipe.toolchains()) {
    for (const std::string& module : toolchain.setup().modules()) hasher.FeedField(module);
    if (!toolchain.setup().script().empty()) hasher.FeedField(toolchain.setup().script());
  }
  return hasher.Finish();
}

}  // namespace qaas
