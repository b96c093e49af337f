#include "aggregator/export/search_wording.h"

#include "aggregator/export/wording.h"

namespace qaas {
namespace {

std::string TitleOf(pb::Search::Step::Kind kind) {
  switch (kind) {
    case pb::Search::Step::SETS:
      return "Fixed sets";
    case pb::Search::Step::LEADERS:
      return "PGO and LTO";
    case pb::Search::Step::FLAGS:
      return "Further flags";
    case pb::Search::Step::MIX:
      return "The mix";
    default:
      return "Trimming";
  }
}

std::string RemarkOn(const pb::Search::Worth& worth) {
  if (!worth.problem().empty()) return worth.problem();
  if (worth.speedup().low() > 1) return "";
  return worth.speedup().high() < 1 ? "better without it" : "not shown to matter";
}

}  // namespace

std::vector<WorthRow> WorthRows(const pb::Search& search) {
  std::vector<WorthRow> rows;
  for (const pb::Search::Worth& worth : search.worths()) {
    rows.push_back({worth.setting() + (worth.file().empty() ? "" : " for " + worth.file()),
                    worth.has_speedup() ? SpeedupText(worth.speedup().value()) : "",
                    IntervalText(worth.speedup()), RemarkOn(worth)});
  }
  return rows;
}

Strings StepParagraphs(const pb::Search& search) {
  Strings paragraphs;
  for (const pb::Search::Step& step : search.steps())
    paragraphs.push_back(TitleOf(step.kind()) + ": " + step.summary());
  return paragraphs;
}

}  // namespace qaas
