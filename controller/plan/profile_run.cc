#include "controller/plan/profile_run.h"

#include "controller/plan/rounds.h"
#include "controller/plan/timing.h"

namespace qaas {
namespace {

std::string KeyOf(const Entry& entry, std::size_t number) {
  return "profile/" + entry.name() + (number > 0 ? "/" + std::to_string(number) : "");
}

}  // namespace

void FillProfileTask(const Entry& entry, pb::RoundTask::Entrant entrant,
                     const std::string& reference_digest, pb::Task& task) {
  pb::ProfileTask& work = *task.mutable_profile();
  *work.mutable_entrant() = std::move(entrant);
  work.set_reference_digest(reference_digest);
  work.set_compiled_files_digest(entry.build->compiled_files_digest());
  task.add_input_digests(work.compiled_files_digest());
}

bool HasProfile(const CampaignState& state, std::size_t index) {
  return state.profile_runs.contains(KeyOf(state.entry(index), 0));
}

const pb::ProfileResult* TakeProfile(CampaignState& state, std::size_t index, std::size_t number) {
  const Entry& entry = state.entry(index);
  const std::string key = KeyOf(entry, number);
  if (const pb::TaskResult* result = state.ledger.Take(key)) {
    if (state.profile_runs.insert(key).second) ++state.record.run_count;
    return &result->profile();
  }
  pb::Task& task = state.AddTask(key, "profile " + entry.name(), RunSeconds(state, index));
  SetRunInputs(state, {index}, task);
  FillProfileTask(entry, EntrantOf(state, index), state.reference_digest, task);
  return nullptr;
}

}  // namespace qaas
