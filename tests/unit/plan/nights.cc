#include "tests/unit/plan/nights.h"

#include <algorithm>
#include <stdexcept>

#include "aggregator/history/references.h"

namespace qaas {

Nights::Nights(int variants, std::uint64_t seed)
    : campaign(CampaignOf(variants, seed * 1'000'000)) {
  campaign.set_name("nightly");
  campaign.mutable_regression()->set_threshold(0.02);
  Change("orig", 1);
  for (const pb::Variant& variant : campaign.variants()) Change(variant.name(), 1);
}

void Nights::Change(const std::string& variant, double cost) {
  costs_[identities_[variant] = "code " + std::to_string(costs_.size())] = cost;
}

pb::Report Nights::Next(const std::function<void(Simulation&)>& prepare) {
  campaign.set_id("night-" + std::to_string(++count_));
  campaign.set_seed(campaign.seed() + 1);
  campaign.set_submitted_unix(std::int64_t(86400) * count_);
  Simulation simulation(campaign);
  *simulation.campaign.mutable_regression()->mutable_references() = references;
  simulation.noise = noise;
  std::map<std::string, std::string> identities = identities_;
  for (const pb::Reference& reference : references.references())
    identities.emplace(reference.variant() + "@reference", reference.identity());
  // Short, so that pairs share a task and the simulation plans less often.
  simulation.true_seconds = [&](const std::string& name) {
    return 1e-3 * machine * costs_.try_emplace(simulation.identity_of(name), 1).first->second;
  };
  simulation.identity_of = [&](const std::string& name) {
    return identities.contains(name) ? identities.at(name) : name;
  };
  if (prepare) prepare(simulation);
  pb::Report report = simulation.Finish();
  FollowNights(report, references);
  history = std::move(simulation.history);
  return report;
}

pb::Report Nights::Record() {
  return Next([](Simulation& simulation) {
    simulation.campaign.mutable_regression()->set_start(pb::RegressionSettings::RECORD);
  });
}

int Nights::RunsIn(pb::RoundTask::Phase phase) const {
  int runs = 0;
  for (const pb::CompletedTask& done : history) {
    if (done.task().round().phase() != phase) continue;
    for (const auto& round : done.result().round().rounds()) runs += round.runs_size();
  }
  return runs;
}

std::string Nights::ReferenceOf(const std::string& variant) const {
  const auto& all = references.references();
  const auto found = std::ranges::find(all, variant, &pb::Reference::variant);
  return found == all.end() ? "none" : found->origin().campaign_id();
}

const pb::Night::Entry& SeriesOf(const pb::Report& report, const std::string& variant) {
  for (const pb::Night::Entry& entry : report.night().series()) {
    if (entry.variant() == variant) return entry;
  }
  throw std::out_of_range("the night lacks " + variant);
}

}  // namespace qaas
