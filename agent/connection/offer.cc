#include "agent/connection/offer.h"

#include <unistd.h>

#include <random>

#include "agent/topology/machine.h"
#include "common/account.h"
#include "common/blobs/digest.h"
#include "common/installation.h"
#include "common/placement/cpus.h"
#include "toolchain/discovery.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

Strings CompilersOnPath() {
  const Families families = Families::Load();
  CompilerFinder finder(families, CurrentEnvironment());
  Strings found;
  for (const Family& family : families.all()) {
    for (const pb::Toolchain& toolchain : finder.Installed(family)) {
      const std::string name = Describe(LeadingTool(toolchain));
      found.push_back(name);
      if (!toolchain.cxx().path().empty()) found.push_back(name + " C++");
      if (!toolchain.fortran().path().empty()) found.push_back(name + " Fortran");
    }
  }
  return found;
}

}  // namespace

pb::Offer MakeOffer(const AgentSettings& settings) {
  const pb::Machine machine = DescribeMachine();
  pb::Offer offer;
  offer.set_name(settings.name);
  offer.set_identity(DigestOf(machine.host() + "\n" + fs::canonical(settings.home).native()));
  std::random_device random;
  offer.set_instance(std::uniform_int_distribution<std::uint64_t>(1)(random));
  offer.set_node_class(machine.node_class());
  offer.set_cpu_model(machine.cpu_model());
  offer.set_cpus(machine.offered_cpus());
  offer.set_cpu_count(OfferedBy(machine).size());
  offer.set_core_count(CoreCount(OfferedBy(machine)));
  offer.mutable_labels()->insert(settings.labels.begin(), settings.labels.end());
  (*offer.mutable_labels())["arch"] = machine.architecture();
  if (geteuid() != 0) offer.set_account(OwnAccountName());
  offer.set_version(Version());
  if (settings.shared) {
    for (const std::string& compiler : CompilersOnPath()) offer.add_compilers(compiler);
  }
  return offer;
}

}  // namespace qaas
