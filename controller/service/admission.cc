#include "controller/service/admission.h"

#include <fmt/chrono.h>
#include <unistd.h>

#include <cctype>
#include <ctime>
#include <random>

namespace qaas {

void Admit(pb::Campaign& campaign, const std::function<bool(const std::string&)>& id_is_taken) {
  constexpr std::size_t kLongestStem = 24;
  std::string stem;
  for (const unsigned char c : campaign.name()) {
    if (std::isalnum(c) != 0 || (!stem.empty() && (c == '-' || c == '_'))) stem += char(c);
  }
  const std::time_t now = std::time(nullptr);
  stem = fmt::format("{}-{:%Y%m%d-%H%M%S}",
                     stem.empty() ? "campaign" : stem.substr(0, kLongestStem), fmt::localtime(now));
  campaign.set_id(stem);
  for (int copy = 2; id_is_taken(campaign.id()); ++copy)
    campaign.set_id(fmt::format("{}-{}", stem, copy));

  campaign.set_seed(std::random_device()());
  campaign.set_submitted_unix(now);
  campaign.set_owner(std::to_string(geteuid()));
  if (campaign.results_folder().ends_with('/')) *campaign.mutable_results_folder() += campaign.id();
}

Strings BlobsOf(const pb::Campaign& campaign) {
  Strings digests = {campaign.source().digest()};
  for (const auto* inputs : {&campaign.build().inputs(), &campaign.run().inputs()}) {
    for (const pb::Input& input : *inputs) {
      if (input.has_digest()) digests.push_back(input.digest());
    }
  }
  return digests;
}

}  // namespace qaas
