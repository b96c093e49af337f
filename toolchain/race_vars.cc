#include "toolchain/race_vars.h"

#include <algorithm>
#include <tuple>

namespace qaas {

const pb::Layout* PointLendingVars(const pb::Campaign& campaign) {
  const pb::Run& run = campaign.run();
  const auto likeness = [&](const pb::Layout& point) {
    return std::tuple(point.ranks() == run.ranks(), point.threads() == run.threads(),
                      point.placement() == run.placement());
  };
  const auto has_no_default = [&](const auto& var) {
    return std::ranges::none_of(campaign.variants(), [&](const pb::Variant& variant) {
      return variant.vars().contains(var.first);
    });
  };
  const pb::Layout* lender = nullptr;
  for (const pb::Study& study : campaign.studies()) {
    for (const pb::Layout& point : study.points()) {
      if ((lender == nullptr || likeness(point) > likeness(*lender)) &&
          std::any_of(point.vars().begin(), point.vars().end(), has_no_default)) {
        lender = &point;
      }
    }
  }
  return lender;
}

}  // namespace qaas
