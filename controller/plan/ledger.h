// A campaign's history, and a clock that shows the working time as of the results taken so far.
// A decision that reads this clock comes out the same however much history follows it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "controller/plan/planner.h"

namespace qaas {

class Ledger {
 public:
  explicit Ledger(const History& history);

  const History& history() const { return history_; }
  // Each workload has its own tasks, but for those that all share: the survey and the builds.
  void SetWorkload(const std::string& workload);
  std::string OwnKey(const std::string& key) const { return prefix_ + key; }
  // Null if the task has not ended; or not within the first `length` results.
  const pb::TaskResult* Take(const std::string& key);
  const pb::TaskResult* TakeShared(const std::string& key, std::size_t length);

  // The length of history that holds all that was taken.
  std::size_t position() const { return position_; }
  void AdvanceTo(std::size_t length);
  // Time in which at least one task was working.
  double WorkedWithin(std::size_t length) const { return worked_[length]; }
  double Worked() const { return worked_[position_]; }

 private:
  const History& history_;
  std::unordered_map<std::string_view, std::size_t> index_by_key_;
  std::vector<double> worked_;
  std::size_t position_ = 0;
  std::string prefix_;
};

}  // namespace qaas
