#include "controller/coordinate/admission.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <random>

#include "aggregator/history/references.h"
#include "common/names.h"
#include "common/refusal.h"
#include "common/slurm/pool.h"

namespace qaas {
namespace {

void AtMost(std::uint64_t count, std::uint64_t most, std::string_view what) {
  if (count <= most) return;
  throw Refusal(Refusal::Kind::kOverLimit,
                fmt::format("the campaign has {} {}; the limit is {}", count, what, most));
}

void CheckLayout(std::uint64_t ranks, std::uint64_t threads) {
  AtMost(std::max<std::uint64_t>(ranks, 1) * threads, 1'000'000, "threads in one run");
}

void CheckStudy(const pb::Study& study) {
  constexpr int kMostPoints = 200;
  const auto count = [](int size) { return std::uint64_t(std::clamp(size, 1, kMostPoints + 1)); };
  AtMost(count(study.ranks().values_size()) * count(study.threads().values_size()) *
             count(study.placements_size()) * count(study.nodes_size()) *
             count(study.points_size()),
         kMostPoints, "or more points in a study");
  for (const std::uint32_t ranks : study.ranks().values()) {
    for (const std::uint32_t threads : study.threads().values()) CheckLayout(ranks, threads);
  }
  for (const pb::Layout& point : study.points()) CheckLayout(point.ranks(), point.threads());
}

// A campaign is its own first.
template <typename Workload>
void CheckWorkload(const Workload& workload) {
  AtMost(workload.metrics_size(), 100, "metrics");
  AtMost(workload.studies_size(), 20, "scaling studies");
  CheckLayout(workload.run().ranks(), workload.run().threads());
  for (const pb::Study& study : workload.studies()) CheckStudy(study);
}

}  // namespace

void CheckBounds(const pb::Campaign& campaign) {
  AtMost(campaign.ByteSizeLong(), 8 << 20, "bytes of settings");
  AtMost(campaign.name().size(), 255, "bytes in its name");
  AtMost(campaign.file().size() + campaign.results_folder().size() +
             campaign.regression().folder().size(),
         8192, "bytes in its paths");
  AtMost(campaign.variants_size(), 10'000, "variants");
  AtMost(campaign.presets_size(), 100, "presets");
  AtMost(campaign.compilers_size(), 100, "compilers");
  AtMost(campaign.workloads_size(), 100, "workloads");
  AtMost(campaign.measure().rounds(), 10'000, "rounds");
  AtMost(campaign.node_labels_size(), kMostLabels, "labels");
  // Each task has a copy of its compiler's setup. A preset gives fewer than 100 variants.
  std::uint64_t setup_bytes = 0;
  for (const pb::CompilerChoice& compiler : campaign.compilers())
    setup_bytes += compiler.ByteSizeLong();
  AtMost(setup_bytes * (campaign.variants_size() + (campaign.presets().empty() ? 0 : 100)),
         256 << 20, "bytes of compilers' setup scripts, counted for each variant");
  CheckWorkload(campaign);
  std::ranges::for_each(campaign.workloads(), CheckWorkload<pb::Workload>);
  AtMost(MostNodesOf(campaign), 65'536, "nodes in one run");
  AtMost(campaign.nodes_location().size(), 8192, "bytes in its paths");
  for (const auto& [name, value] : campaign.node_labels())
    AtMost(name.size() + value.size(), 255, "bytes in a label");
  CheckPriority(campaign.priority());
}

void CheckPriority(int priority) {
  if (priority < -kHighestPriority || priority > kHighestPriority)
    throw UserError(fmt::format("a priority is from -{0} to {0}", kHighestPriority));
}

void Admit(pb::Campaign& campaign, std::time_t now,
           const std::function<bool(const std::string&)>& id_is_taken) {
  constexpr std::size_t kLongestStem = 24;
  std::string stem;
  for (const unsigned char c : campaign.name()) {
    if (std::isalnum(c) != 0 || (!stem.empty() && (c == '-' || c == '_'))) stem += char(c);
  }
  std::tm local{};
  localtime_r(&now, &local);
  stem = fmt::format("{}-{:%Y%m%d-%H%M%S}",
                     stem.empty() ? "campaign" : stem.substr(0, kLongestStem), local);
  campaign.set_id(stem);
  for (int copy = 2; id_is_taken(campaign.id()); ++copy)
    campaign.set_id(fmt::format("{}-{}", stem, copy));

  campaign.set_seed(std::random_device()());
  campaign.set_submitted_unix(now);
  if (campaign.results_folder().ends_with('/')) *campaign.mutable_results_folder() += campaign.id();
}

Strings BlobsOf(const pb::Campaign& campaign) {
  Strings digests = {campaign.source().digest()};
  const auto add = [&](const auto& inputs) {
    for (const pb::Input& input : inputs) {
      if (input.has_digest()) digests.push_back(input.digest());
    }
  };
  add(campaign.build().inputs());
  add(campaign.run().inputs());
  for (const pb::Workload& workload : campaign.workloads()) add(workload.run().inputs());
  Append(digests, BlobsOf(campaign.regression().references()));
  return digests;
}

}  // namespace qaas
