#include "controller/coordinate/bookkeeper.h"

#include <fmt/format.h>

#include <algorithm>

#include "aggregator/compare/wording.h"
#include "aggregator/history/references.h"
#include "aggregator/history/series_history.h"
#include "common/errors.h"

namespace qaas {

void Bookkeeper::Supply(pb::Campaign& campaign) const {
  if (!campaign.has_regression() || !campaign.regression().folder().empty()) return;
  pb::RegressionSettings& settings = *campaign.mutable_regression();
  settings.clear_references();
  const auto book = records_.Find(campaign.owner(), campaign.name());
  if (!book || settings.start() == pb::RegressionSettings::RESTART) return;
  *settings.mutable_references() = records_.References(*book);
  for (const std::string& digest : BlobsOf(settings.references())) {
    if (vault_.Has(campaign.owner(), digest)) continue;
    throw std::runtime_error(
        fmt::format("a reference of {} is damaged; `qaas run --restart` starts its series anew",
                    campaign.name()));
  }
}

void Bookkeeper::Record(const pb::CampaignStatus& campaign, const pb::Report& report) {
  const pb::SeriesHistory night = PointsOf(report);
  if (night.series().empty()) return;
  const SeriesRecords::Book book = records_.FindOrAdd(campaign.owner(), campaign.name());
  if (records_.Night(book, campaign.id())) return;
  records_.PutNight(book, night);
  if (!campaign.references_folder().empty()) return;
  pb::References references = records_.References(book);
  FollowNights(report, references);
  SetReferences(book, campaign.owner(), references);
}

pb::Acceptance Bookkeeper::Accept(const pb::CampaignStatus& campaign, const pb::Report& report,
                                  const Strings& variants) {
  const Accepted accepted = ChooseBuilds(report, variants);
  for (const std::string& digest : BlobsOf(accepted.builds)) {
    if (!vault_.Has(campaign.owner(), digest))
      throw UserError(campaign.id() +
                      " ended so long ago that its builds are gone; accept a later one");
  }
  const SeriesRecords::Book book = records_.FindOrAdd(campaign.owner(), campaign.name());
  pb::SeriesHistory night = records_.Night(book, campaign.id()).value_or(PointsOf(report));
  MarkAccepted(accepted.builds, night);
  records_.PutNight(book, night);
  if (campaign.references_folder().empty()) {
    pb::References references = records_.References(book);
    Replace(accepted.builds, references);
    SetReferences(book, campaign.owner(), references);
  }
  return accepted.told;
}

SeriesRecords::Book Bookkeeper::BookOf(const std::string& owner, const std::string& name) const {
  if (const auto book = records_.Find(owner, name)) return *book;
  Strings names;
  for (const pb::HistoryEntry& entry : records_.List(owner)) names.push_back(entry.name());
  throw UserError(fmt::format(
      "no campaign called '{}' has series here{}. For those in a folder, give --references DIR",
      ValidUtf8(name.substr(0, 100)), names.empty() ? "" : ", but only " + ListOf(names)));
}

void Bookkeeper::Forget(const std::string& owner, const std::string& name) {
  const SeriesRecords::Book book = BookOf(owner, name);
  vault_.KeepForBook(book, owner, {});
  records_.Delete(book);
}

void Bookkeeper::SetReferences(SeriesRecords::Book book, const std::string& owner,
                               const pb::References& references) {
  records_.SetReferences(book, references);
  vault_.KeepForBook(book, owner, BlobsOf(references));
}

}  // namespace qaas
