// A variant's build, in the form in which later nights get it.
#pragma once

#include "aggregator/compare/campaign_record.h"
#include "common/secrets.h"

namespace qaas {

// Equal for runs whose times compare, as far as the settings tell.
std::string ConditionsOf(const pb::Campaign& campaign);

// `row` is the variant's, without its secrets.
pb::BuildOrigin OriginOf(const pb::Campaign& campaign, const VariantRecord& variant,
                         const pb::VariantReport& row);
// What it takes to run the build again. The caller adds its place in its series.
pb::Reference KeptBuildOf(const VariantRecord& variant, const Redactor& redactor);

}  // namespace qaas
