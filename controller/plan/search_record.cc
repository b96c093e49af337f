#include "controller/plan/search_record.h"

#include <fmt/format.h>

#include "aggregator/compare/wording.h"

namespace qaas {

void RecordStep(CampaignState& state, pb::Search::Step::Kind kind, std::size_t first,
                std::size_t leader, const std::string& outcome) {
  pb::Search::Step& step = *state.search.add_steps();
  step.set_kind(kind);
  step.set_leader(state.entry(leader).name());
  std::size_t twins = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  std::size_t cut = 0;
  for (std::size_t index = first; index < state.roster->size(); ++index) {
    const Entry& entry = state.entry(index);
    if (entry.hidden) continue;
    step.add_variants(entry.name());
    twins += entry.same_as ? 1 : 0;
    (entry.status == pb::VariantReport::SKIPPED ? skipped : failed) += entry.failed() ? 1 : 0;
    cut += entry.cut_by_budget ? 1 : 0;
  }
  Strings fates;
  if (twins > 0) fates.push_back(fmt::format("{} had another's code", twins));
  if (failed > 0) fates.push_back(fmt::format("{} failed", failed));
  if (skipped > 0) fates.push_back(fmt::format("{} could not be tried here", skipped));
  if (cut > 0) fates.push_back(fmt::format("{} found no time in the budget", cut));
  const std::string tally = CountOf(step.variants_size(), "variant") +
                            (fates.empty() ? "" : ", of which " + ListOf(fates));
  step.set_summary(step.variants().empty() ? outcome : tally + ". " + outcome);
}

std::string PartsText(const CampaignState& state, const Tuning& tuning,
                      const std::vector<TuningPart>& parts) {
  Strings texts;
  for (const TuningPart& part : parts) {
    texts.push_back("`" + state.roster->tuner().Describe(tuning, part) + "`" +
                    (part.file.empty() ? "" : " for `" + part.file + "`"));
  }
  return ListOf(texts);
}

std::string GainsText(const CampaignState& state, const Entries& before, const Entries& after) {
  Strings clauses;
  for (const std::size_t now : after) {
    const Tuning tuning = TuningOf(state.entry(now)).value();
    for (const std::size_t then : before) {
      if (then == now || state.entry(then).toolchain != tuning.whole.toolchain) continue;
      std::vector<TuningPart> parts;
      for (const std::string& name : Tuner::Beyond(tuning, TuningOf(state.entry(then)).value()))
        parts.push_back({.option = name});
      if (parts.empty()) continue;
      clauses.push_back(tuning.whole.toolchain->name() + " took on " +
                        PartsText(state, tuning, parts));
    }
  }
  return clauses.empty() ? "Nothing was taken on." : Join(clauses, "; ") + ".";
}

}  // namespace qaas
