// What a campaign did about its series, as the planner hands it over.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "aggregator/history/judging.h"

namespace qaas {

// All indexes, but that of a duel, are among the campaign's variants.
struct SeriesRecord {
  std::size_t variant = 0;
  std::string preset_compiler;
  // Null for a new series.
  const pb::Reference* reference = nullptr;
  // What runs for the reference, once it had to.
  std::optional<std::size_t> stand_in;
  std::optional<std::size_t> duel;

  bool HasCodeOf(const VariantRecord& tonight) const {
    return tonight.built() && tonight.build->identity() == reference->identity();
  }
};

struct NightRecord {
  std::vector<SeriesRecord> series;
  std::vector<Duel> duels;
  // By their references' identity.
  std::map<std::string, std::size_t> stand_ins;
  // Of both sides of each slowdown: several of a short program.
  std::map<std::size_t, std::vector<const pb::ProfileResult*>> profiles;
  // The baseline fails just as its reference does, so the fault is not in tonight's build.
  bool baseline_excused = false;
  Strings notes;
};

}  // namespace qaas
