#include "aggregator/history/references.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "aggregator/compare/wording.h"
#include "common/errors.h"
#include "proto/outcome.h"

namespace qaas {
namespace {

// Nothing else may change the references while it lives.
class ReferenceIndex {
 public:
  explicit ReferenceIndex(pb::References& references) : references_(references) {
    for (pb::Reference& reference : *references.mutable_references())
      places_.try_emplace(KeyOf(reference), &reference);
  }

  pb::Reference* Find(const std::string& workload, const std::string& node_class,
                      const std::string& variant) {
    const auto place = places_.find({workload, node_class, variant});
    return place == places_.end() ? nullptr : place->second;
  }

  void Put(const pb::Reference& build) {
    pb::Reference*& place = places_[KeyOf(build)];
    if (place == nullptr) place = references_.add_references();
    *place = build;
  }

 private:
  using Key = std::tuple<std::string, std::string, std::string>;

  static Key KeyOf(const pb::Reference& build) {
    return {build.workload(), build.node_class(), build.variant()};
  }

  pb::References& references_;
  std::map<Key, pb::Reference*> places_;
};

bool HasSucceeded(const pb::Report& part) { return part.has_verdict() && part.problem().empty(); }

// All go, those of other kinds of node too, but for those of a workload that failed tonight.
void DropRestarted(const pb::Report& report, pb::References& references) {
  bool restarted = false;
  std::set<std::string> failed;
  for (const pb::Report* part : PartsOf(report)) {
    if (HasSucceeded(*part)) {
      restarted = part->night().restart();
    } else {
      failed.insert(part->campaign().workload());
    }
  }
  if (!restarted) return;
  auto& all = *references.mutable_references();
  const auto goes = [&](const pb::Reference& old) {
    return !failed.contains(old.workload()) &&
           old.origin().submitted() <= report.campaign().submitted();
  };
  all.erase(std::remove_if(all.begin(), all.end(), goes), all.end());
}

void FollowNight(const pb::Report& report, ReferenceIndex& references) {
  const pb::Night& night = report.night();
  const std::string& workload = report.campaign().workload();
  const std::string& node_class = report.campaign().machine().node_class();
  for (const pb::Night::Entry& entry : night.series()) {
    pb::Reference* current = references.Find(workload, node_class, entry.variant());
    if (current != nullptr && current->origin().campaign_id() != entry.reference().campaign_id())
      continue;
    if (entry.becomes_reference()) {
      references.Put(entry.build());
    } else if (current != nullptr) {
      if (entry.has_level()) current->set_unresolved(entry.outcome() == pb::Regression::UNRESOLVED);
      if (!entry.has_reference_seconds()) continue;
      current->set_seconds(entry.reference_seconds());
      current->set_conditions(night.conditions());
    }
  }
}

std::string WhyNot(const pb::Report& part, const pb::Night::Entry& entry) {
  return HasSucceeded(part) ? entry.summary() : "Its night failed.";
}

}  // namespace

std::set<std::string> BlobsOf(const pb::References& references) {
  std::set<std::string> digests;
  for (const pb::Reference& reference : references.references())
    digests.insert({reference.bundle().digest(), reference.compiled_files_digest()});
  digests.erase("");
  return digests;
}

void FollowNights(const pb::Report& report, pb::References& references) {
  DropRestarted(report, references);
  ReferenceIndex index(references);
  for (const pb::Report* part : PartsOf(report)) FollowNight(*part, index);
}

Accepted ChooseBuilds(const pb::Report& report, const Strings& variants) {
  const std::string& id = report.campaign().id();
  Accepted accepted;
  std::set<std::string> known;
  for (const pb::Report* part : PartsOf(report)) {
    const std::string& workload = part->campaign().workload();
    for (const pb::Night::Entry& entry : part->night().series()) {
      known.insert(entry.variant());
      if (!variants.empty() && !Contains(variants, entry.variant())) continue;
      const std::string name = entry.variant() + (workload.empty() ? "" : " on " + workload);
      if (entry.has_build()) {
        *accepted.builds.add_references() = entry.build();
        accepted.told.add_lines(fmt::format("{} now has its reference from {}.", name, id));
        continue;
      }
      std::string refusal = fmt::format("{} cannot be accepted. {}", name, WhyNot(*part, entry));
      if (!variants.empty()) throw UserError(refusal);
      accepted.told.add_lines(std::move(refusal));
    }
  }
  if (known.empty())
    throw UserError(id + " has no series: it has no `regression`, or has not run to its end");
  for (const std::string& name : variants) {
    if (!known.contains(name)) {
      throw UserError(
          fmt::format("{} has no series '{}', but {}", id, name, ListOf(ToStrings(known))));
    }
  }
  if (accepted.builds.references().empty()) {
    throw UserError(
        fmt::format("{} failed, so none of its builds can be a reference; if its answers "
                    "are the right ones now, use `qaas run --restart`",
                    id));
  }
  return accepted;
}

void Replace(const pb::References& builds, pb::References& references) {
  ReferenceIndex index(references);
  for (const pb::Reference& build : builds.references()) index.Put(build);
}

}  // namespace qaas
