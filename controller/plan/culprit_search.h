// Which parts of a build carry a symptom, found by making some as the bad variant and the rest as
// the good one.
#pragma once

#include <compare>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>

#include "proto/report.pb.h"

namespace qaas {

// What is made as the bad variant.
struct Mixture {
  std::set<std::size_t> files;
  bool link = false;

  auto operator<=>(const Mixture&) const = default;
};

// How much of the symptom a mixture shows, from about 0 to about 1. Absent if it does not build.
// It may be asked the same again, and may throw to end the search.
using SymptomShare = std::function<std::optional<double>(const Mixture&)>;

struct Culprits {
  // Unspecified where the two variants' objects do not go together.
  pb::Blame::Cause cause = pb::Blame::CAUSE_UNSPECIFIED;
  // `link` is set where the search used the bad variant's link, be it to blame or not.
  Mixture mixture;
  // Sets of its files that each show the symptom alone.
  std::size_t groups = 0;
  // What the link shows alone.
  double link_share = 0;
};

// Takes about log₂(files) + 1 mixtures for each culprit, and two more.
Culprits FindCulprits(std::size_t file_count, const SymptomShare& share_of);

// From here on a mixture has the symptom, and below the other it has none to speak of.
inline constexpr double kMostOfSymptom = 0.7;
inline constexpr double kLeastOfSymptom = 0.15;

}  // namespace qaas
