// A point against the reference point, from the rounds that they share.
#pragma once

#include <optional>

#include "aggregator/scaling/study_record.h"

namespace qaas {

// How much more a point has than the reference.
struct Growth {
  double cpus = 1;
  double work = 1;
};

Growth GrowthOf(const pb::Layout& point, const pb::Layout& reference, bool weak);

struct PointSpeedup {
  pb::Estimate estimate;
  std::uint32_t pairs = 0;
};

// Of the reference's cost over the point's, by the campaign's ranking metric. Nothing without a
// pair.
std::optional<PointSpeedup> PairedRatio(const pb::Campaign& campaign, const PointRecord& point,
                                        const PointRecord& reference);

// With the added work of a weak study, which a rate counts already.
std::optional<PointSpeedup> SpeedupOf(const pb::Campaign& campaign, const PointRecord& point,
                                      const PointRecord& reference, bool weak);

// Narrow enough to stop measuring.
bool IsUseful(const pb::Estimate& speedup, double margin);

// Of a point that has runs.
double MedianSeconds(const PointRecord& point);

}  // namespace qaas
