#include "controller/plan/builds.h"

#include <fmt/format.h>

#include <algorithm>

#include "controller/plan/training.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

std::string KeyOf(const Entry& entry, std::size_t index) {
  if (entry.IsPilot(index)) {
    const auto& candidates = entry.preset_compiler->surveyed->candidates();
    for (int i = 1; i < candidates.size(); ++i) {
      if (entry.toolchain == &candidates[i]) return fmt::format("rebuild-{}/{}", i, entry.name());
    }
  }
  return "build/" + entry.name();
}

const pb::TaskResult* TakePilotBuild(CampaignState& state, std::size_t index, std::size_t length) {
  const Entry& pilot = state.entry(index);
  PresetCompiler& compiler = *pilot.preset_compiler;
  const pb::TaskResult* newest = nullptr;
  Strings failures;
  for (const pb::Toolchain& candidate : compiler.surveyed->candidates()) {
    // An older one must not hide that the series' compiler has stopped building the project.
    if (newest != nullptr && !pilot.known_compilers.empty() &&
        pilot.known_compilers.find(LeadingTool(candidate).version()) == std::string::npos)
      continue;
    state.roster->UseCandidate(compiler, candidate);
    const pb::TaskResult* result = state.ledger.TakeShared(KeyOf(pilot, index), length);
    if (result == nullptr) return nullptr;
    if (result->build().status() == pb::BuildResult::BUILT) {
      if (!failures.empty()) {
        state.record.notes.push_back(
            fmt::format("{} was used, since this project did not build with {}.",
                        Describe(LeadingTool(candidate)), Join(failures, " or ")));
      }
      compiler.pilot.reset();
      return result;
    }
    if (newest == nullptr) newest = result;
    failures.push_back(
        fmt::format("{} ({})", Describe(LeadingTool(candidate)), result->build().reason()));
  }
  state.roster->UseCandidate(compiler, compiler.surveyed->candidates(0));
  for (const std::size_t other : compiler.variants) {
    state.entry(other).Skip(
        fmt::format("{} did not build with {}", pilot.name(), Join(failures, " or ")));
  }
  compiler.pilot.reset();
  return newest;
}

template <typename Map>
bool SameSettings(const Map& a, const Map& b) {
  return a.size() == b.size() && std::all_of(a.begin(), a.end(), [&](const auto& setting) {
           const auto other = b.find(setting.first);
           return other != b.end() && other->second == setting.second;
         });
}

}  // namespace

void RecordBuild(const pb::BuildResult& build, Entry& entry) {
  entry.build = &build;
  if (build.status() == pb::BuildResult::BUILT) return;
  entry.status = build.status() == pb::BuildResult::SKIPPED     ? pb::VariantReport::SKIPPED
                 : build.status() == pb::BuildResult::TIMED_OUT ? pb::VariantReport::TIMED_OUT
                                                                : pb::VariantReport::BUILD_FAILED;
  entry.reason = build.reason();
  entry.log_tail = build.log_tail();
}

const pb::TaskResult* TakeBuild(CampaignState& state, std::size_t index, std::size_t length) {
  Entry& entry = state.entry(index);
  if (entry.variant->pgo()) {
    const pb::TaskResult* last_step = TakeTraining(state, index, length);
    if (entry.training == nullptr) return last_step;
  }
  const pb::TaskResult* result = entry.IsPilot(index)
                                     ? TakePilotBuild(state, index, length)
                                     : state.ledger.TakeShared(KeyOf(entry, index), length);
  if (result != nullptr) RecordBuild(result->build(), entry);
  return result;
}

void ListBuild(CampaignState& state, std::size_t index, double estimated_seconds) {
  const Entry& entry = state.entry(index);
  if (entry.variant->pgo() && entry.training == nullptr) {
    ListTraining(state, index, estimated_seconds);
    return;
  }
  std::string title = "build " + entry.name();
  if (entry.IsPilot(index)) title += " with " + Describe(LeadingTool(*entry.toolchain));
  FillBuildTask(state, index,
                state.AddSharedTask(KeyOf(entry, index), std::move(title), estimated_seconds));
}

pb::BuildTask& FillBuildTask(const CampaignState& state, std::size_t index, pb::Task& task) {
  const Entry& entry = state.entry(index);
  task.add_input_digests(state.campaign.source().digest());
  for (const pb::Input& input : state.campaign.build().inputs()) {
    if (!input.digest().empty()) task.add_input_digests(input.digest());
  }

  pb::BuildTask& build = *task.mutable_build();
  *build.mutable_recipe() = state.roster->RecipeOf(index);
  if (entry.build_timeout_seconds && !entry.built())
    build.set_timeout_seconds(*entry.build_timeout_seconds);
  if (entry.training != nullptr) {
    pb::BuildTask::Pgo& pgo = *build.mutable_pgo();
    pgo.set_data_digest(entry.built() ? entry.build->pgo_digest()
                                      : entry.training->counts_digest());
    if (!entry.built()) *pgo.mutable_merged_by() = entry.instrumented->link_driver();
    task.add_input_digests(pgo.data_digest());
  }
  const Entry& baseline = state.baseline();
  if (baseline.build != nullptr) {
    *build.mutable_facts() = baseline.build->facts();
  }
  build.set_configured_as_baseline(SameSettings(entry.variant->vars(), baseline.variant->vars()) &&
                                   SameSettings(entry.variant->env(), baseline.variant->env()));
  return build;
}

}  // namespace qaas
