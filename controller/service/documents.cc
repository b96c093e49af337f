#include "controller/service/documents.h"

#include <algorithm>

#include "aggregator/history/series_history.h"
#include "common/errors.h"
#include "controller/coordinate/suspect.h"

namespace qaas {

pb::Report ReportFor(Engine& engine, const Caller& caller, const std::string& id) {
  Dossier dossier;
  std::optional<pb::Report> stored = engine.Ask([&](Coordinator& coordinator) {
    coordinator.desk.RowFor(caller, id);
    const CampaignRecords& campaigns = coordinator.situation.store.campaigns;
    std::optional<pb::Report> report = campaigns.Report(id);
    if (!report) dossier = {campaigns.Campaign(id), campaigns.Results(id)};
    return report;
  });
  if (stored) return std::move(*stored);
  const Suspect suspect(id);
  return ReportCampaign(dossier.campaign, engine.families(), dossier.history);
}

pb::SeriesHistory HistoryFor(Engine& engine, const Caller& caller, std::int64_t book) {
  std::string name;
  std::vector<pb::SeriesHistory> nights = engine.Ask([&](Coordinator& coordinator) {
    const std::vector<pb::HistoryEntry> visible = coordinator.views.Histories(caller);
    const auto entry = std::ranges::find(visible, book, &pb::HistoryEntry::number);
    if (entry == visible.end()) throw UserError("you have no such history");
    name = entry->name();
    return coordinator.situation.store.series.Nights(book);
  });
  return JoinNights(name, std::move(nights));
}

}  // namespace qaas
