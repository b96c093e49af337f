#include "aggregator/stats/race_table.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "aggregator/stats/averages.h"

namespace qaas {

double RaceTable::AddRound(const std::vector<Observation>& round,
                           std::optional<std::size_t> anchor) {
  std::optional<double> of_anchor;
  std::vector<double> changes;
  std::vector<double> earlier_runs;
  changes.reserve(round.size());
  earlier_runs.reserve(round.size());
  for (const auto& [entrant, cost] : round) {
    if (entrant >= rows_.size()) rows_.resize(entrant + 1);
    const Row& row = rows_[entrant];
    if (row.costs.empty()) continue;
    earlier_runs.push_back(double(row.costs.size()));
    changes.push_back(cost - row.sum / earlier_runs.back());
    if (entrant == anchor) of_anchor = changes.back();
  }

  if (changes.size() > 1) {
    const auto count = double(changes.size());
    const double mean = std::accumulate(changes.begin(), changes.end(), 0.0) / count;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      // Scaled to one run: a change also holds the error of the earlier runs' mean, and has lost
      // some of its own to the round's.
      const double variance = (1 + 1 / earlier_runs[i]) * (1 - 1 / count);
      const double residual = std::abs(changes[i] - mean) / std::sqrt(variance);
      residual_sum_ += residual;
      largest_residual_ = std::max(largest_residual_, residual);
    }
    residual_count_ += changes.size();
    degrees_of_freedom_ += changes.size() - 1;
  }

  const double drift = changes.empty() ? 0 : of_anchor.value_or(Median(std::move(changes)));
  for (const auto& [entrant, cost] : round) {
    rows_[entrant].costs.push_back(cost - drift);
    rows_[entrant].sum += cost - drift;
  }
  return drift;
}

RaceTable RaceTable::Afresh() const {
  RaceTable fresh = *this;
  fresh.rows_.clear();
  return fresh;
}

double RaceTable::Absorb(const RaceTable& later, std::size_t anchor) {
  const double drift = RunsOf(anchor) > 0 && later.RunsOf(anchor) > 0
                           ? later.StandingOf(anchor).cost - StandingOf(anchor).cost
                           : 0;
  std::vector<Row> rows = std::move(rows_);
  rows.resize(std::max(rows.size(), later.rows_.size()));
  for (std::size_t entrant = 0; entrant < later.rows_.size(); ++entrant) {
    for (const double cost : later.rows_[entrant].costs) {
      rows[entrant].costs.push_back(cost - drift);
      rows[entrant].sum += cost - drift;
    }
  }
  *this = later;
  rows_ = std::move(rows);
  return drift;
}

void RaceTable::CopyRuns(std::size_t from, std::size_t to) {
  rows_.resize(std::max({rows_.size(), from + 1, to + 1}));
  rows_[to] = rows_[from];
}

std::size_t RaceTable::RunsOf(std::size_t entrant) const {
  return entrant < rows_.size() ? rows_[entrant].costs.size() : 0;
}

Standing RaceTable::StandingOf(std::size_t entrant) const {
  std::vector<double> costs = rows_.at(entrant).costs;
  std::sort(costs.begin(), costs.end());
  Standing standing{.runs = costs.size(), .cost = MiddleMean(costs)};
  if (costs.size() > 1) costs.pop_back();
  standing.lenient_cost = std::min(standing.cost, MiddleMean(costs));
  return standing;
}

std::optional<double> RaceTable::Noise() const {
  if (residual_count_ == 0) return std::nullopt;
  return std::sqrt(std::numbers::pi / 2) * residual_sum_ / double(residual_count_);
}

double RaceTable::ErrorOver(std::size_t rounds) const {
  return Noise().value_or(0) * std::sqrt(2 / double(rounds));
}

double RaceTable::ClearMultiple() const {
  namespace policies = boost::math::policies;
  // Three digits are plenty, and this runs for each round of each planning.
  using Quick = policies::policy<policies::promote_double<false>, policies::digits10<3>>;
  return quantile(boost::math::students_t_distribution<double, Quick>(double(degrees_of_freedom_)),
                  0.99);
}

}  // namespace qaas
