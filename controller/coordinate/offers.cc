#include "controller/coordinate/offers.h"

#include <fmt/format.h>

#include "common/blobs/digest.h"
#include "common/errors.h"
#include "common/names.h"

namespace qaas {

NodeRow RowOf(const pb::Offer& offer, const Caller& caller, const Policy& policy,
              const pb::Allocation& allocation) {
  constexpr std::size_t kLargestOffer = 32 << 10;
  constexpr std::uint32_t kMostCpus = 65'536;
  if (offer.ByteSizeLong() > kLargestOffer || std::size_t(offer.labels_size()) > kMostLabels + 1 ||
      offer.cpu_count() == 0 || offer.cpu_count() > kMostCpus ||
      offer.job().node_count() > kMostCpus) {
    throw UserError(fmt::format("an agent may offer 1 to {} CPUs and {} labels, in at most {}",
                                kMostCpus, kMostLabels, FormatSize(kLargestOffer)));
  }
  if (policy.shared && !IsPlainName(offer.name()))
    throw UserError(fmt::format("a node's name has {}", kPlainNameRule));
  NodeRow row{.offer = offer, .user = caller.user, .allocation = allocation};
  if (!row.user.empty() && policy.shared) row.offer.set_name(row.user + "/" + offer.name());
  if (row.allocated()) *row.offer.mutable_name() += ":" + allocation.job_id();
  for (const auto& [name, value] : allocation.pool().labels())
    (*row.offer.mutable_labels())[name] = value;
  return row;
}

NodeTraits TraitsOf(const NodeRow& row, const Policy& policy) {
  const pb::Offer& offer = row.offer;
  NodeTraits traits{.name = offer.name(),
                    .node_class = offer.node_class(),
                    .cpu_count = offer.cpu_count(),
                    .core_count = offer.core_count(),
                    .labels = {offer.labels().begin(), offer.labels().end()},
                    .user = policy.shared ? row.user : std::string(kAdminName),
                    .account = offer.account(),
                    .node_count = std::max(1U, offer.job().node_count()),
                    .pool = row.allocation.pool().name(),
                    .slurm_account = row.allocation.slurm_account()};
  if (!offer.compilers().empty())
    traits.toolset = DigestOf(Join(offer.compilers(), "\n")).substr(0, 12);
  traits.labels["name"] = traits.name;
  traits.labels["class"] = traits.node_class;
  return traits;
}

}  // namespace qaas
