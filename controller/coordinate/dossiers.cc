#include "controller/coordinate/dossiers.h"

#include <algorithm>

namespace qaas {
namespace {

constexpr std::size_t kMostKept = 32;
// As stored. In memory they take several times as much.
constexpr std::size_t kMostBytes = 4 << 20;

}  // namespace

std::list<Dossiers::Kept>::iterator Dossiers::Find(const std::string& id) {
  return std::ranges::find_if(kept_,
                              [&](const Kept& kept) { return kept.dossier.campaign.id() == id; });
}

const Dossier& Dossiers::Read(const std::string& id) {
  if (const auto found = Find(id); found != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, found);
  } else {
    Kept& kept = kept_.emplace_front(Dossier{records_.Campaign(id), records_.Results(id)});
    kept.bytes = kept.dossier.campaign.ByteSizeLong();
    for (const pb::CompletedTask& completed : kept.dossier.history)
      kept.bytes += completed.ByteSizeLong();
  }
  auto end = std::next(kept_.begin());
  for (std::size_t bytes = 0, count = 1; end != kept_.end() && count < kMostKept; ++end, ++count) {
    bytes += end->bytes;
    if (bytes > kMostBytes) break;
  }
  kept_.erase(end, kept_.end());
  return kept_.front().dossier;
}

bool Dossiers::AddResult(const std::string& id, pb::CompletedTask completed, double node_seconds) {
  if (!records_.AddResult(id, completed, node_seconds)) return false;
  if (const auto kept = Find(id); kept != kept_.end()) {
    kept->bytes += completed.GetCachedSize();
    kept->dossier.history.push_back(std::move(completed));
  }
  return true;
}

void Dossiers::Forget(const std::string& id) {
  if (const auto kept = Find(id); kept != kept_.end()) kept_.erase(kept);
}

}  // namespace qaas
