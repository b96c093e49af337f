#include "controller/plan/ledger.h"

#include <algorithm>
#include <map>

namespace qaas {
namespace {

// `busy` maps the ends of disjoint intervals to their starts. Returns the time that is new.
double Cover(std::map<double, double>& busy, double start, double end) {
  double covered = 0;
  for (auto other = busy.lower_bound(start); other != busy.end() && other->second <= end;) {
    covered += other->first - other->second;
    start = std::min(start, other->second);
    end = std::max(end, other->first);
    other = busy.erase(other);
  }
  busy.emplace(end, start);
  return end - start - covered;
}

}  // namespace

Ledger::Ledger(const History& history) : history_(history), worked_(history.size() + 1) {
  std::map<double, double> busy;
  index_by_key_.reserve(history.size());
  for (std::size_t i = 0; i < history.size(); ++i) {
    const pb::TaskResult& result = history[i].result();
    const double start = result.started_unix();
    worked_[i + 1] = worked_[i] + Cover(busy, start, start + result.seconds());
    index_by_key_.emplace(history[i].task().key(), i);
  }
}

void Ledger::SetWorkload(const std::string& workload) {
  prefix_ = workload.empty() ? "" : workload + ":";
}

const pb::TaskResult* Ledger::Take(const std::string& key) {
  return TakeShared(OwnKey(key), history_.size());
}

const pb::TaskResult* Ledger::TakeShared(const std::string& key, std::size_t length) {
  const auto found = index_by_key_.find(key);
  if (found == index_by_key_.end() || found->second >= length) return nullptr;
  AdvanceTo(found->second + 1);
  return &history_[found->second].result();
}

void Ledger::AdvanceTo(std::size_t length) { position_ = std::max(position_, length); }

}  // namespace qaas
