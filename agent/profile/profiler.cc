#include "agent/profile/profiler.h"

#include <algorithm>

#include "agent/profile/analyzer.h"
#include "agent/profile/tabulate.h"
#include "agent/sample/merge.h"
#include "agent/topology/machine.h"
#include "common/account.h"
#include "common/installation.h"

namespace qaas {
namespace {

// For a compiler that cannot map paths, or else each variant's files would be others.
void MakeRelative(const fs::path& root, pb::Analysis& analysis) {
  const auto relative = [&](const fs::path& file) {
    return IsWithin(file, root) ? file.lexically_relative(root) : file;
  };
  const auto shorten = [&](auto& items) {
    for (auto& item : items) item.set_file(relative(item.file()));
  };
  shorten(*analysis.mutable_places());
  shorten(*analysis.mutable_sources());
  shorten(*analysis.mutable_units());
  shorten(*analysis.mutable_loops());
  for (pb::Loop& loop : *analysis.mutable_loops()) loop.set_unit(relative(loop.unit()));
}

bool SpansNodes(const Strings& node_of_rank) {
  return !node_of_rank.empty() && node_of_rank.front() != node_of_rank.back();
}

}  // namespace

Profiler::Profiler(fs::path folder, double start_seconds, Strings node_of_rank)
    : categories_(DataFolder() / "profile/categories.yaml", SpansNodes(node_of_rank)),
      events_(DataFolder() / "profile/flops.yaml"),
      folder_(std::move(folder)),
      start_seconds_(start_seconds),
      node_of_rank_(std::move(node_of_rank)) {}

SampleRequest Profiler::Request(std::size_t rank) const {
  return {folder_ / ("samples-" + std::to_string(rank)), start_seconds_, events_.codes()};
}

// A rank that mpirun killed leaves none.
std::optional<Samples> Profiler::SamplesOfRun() const {
  std::optional<RankMerger> merger;
  for (std::uint32_t rank = 0; rank < std::max<std::size_t>(1, node_of_rank_.size()); ++rank) {
    const fs::path file = Request(rank).file;
    if (!fs::exists(file)) continue;
    Samples samples = ReadSamples(file);
    if (node_of_rank_.empty()) return samples;
    if (node_of_rank_[rank] != node_of_rank_.front()) RecogniseCopies(samples);
    if (!merger) merger.emplace();
    merger->Add(std::move(samples), rank);
  }
  if (!merger) return std::nullopt;
  Samples all = std::move(*merger).Finish();
  if (SpansNodes(node_of_rank_)) DropLeadIn(all);
  return all;
}

pb::ProfileResult Profiler::Read(double run_seconds, const ProfiledBuild& build,
                                 const ShowText& show, bool with_time_split) const {
  std::optional<Samples> samples = SamplesOfRun();
  if (!samples) return {};
  const auto analyze = [&](const Samples::Module& module, const pb::AnalysisRequest& request) {
    pb::Analysis analysis = AnalyzeModule(module, request);
    if (!build.compiled.root().empty()) MakeRelative(build.compiled.root(), analysis);
    return analysis;
  };
  const auto read_source = [&](const CodeModule& module, const std::string& file) {
    if (!module.own) return SourceFile{.problem = "it is not the program's own code"};
    return build.tree.empty() ? ReadRecordedSource(file, module.path)
                              : ReadBundledSource(file, module.path, build.tree);
  };
  pb::ProfileResult result = Tabulate(
      std::move(*samples), {.categories = categories_,
                            .events = events_,
                            .families = families_,
                            .lookups = {build.is_own, analyze},
                            .compiled = build.compiled,
                            .nodes = node_of_rank_.empty() ? Strings{HostName()} : node_of_rank_,
                            .read_source = read_source,
                            .show = show,
                            .with_time_split = with_time_split});
  result.set_run_seconds(run_seconds);
  return result;
}

void MarkPartial(const std::string& why, pb::Profile& profile) {
  profile.set_partial(true);
  profile.add_notes("The profile is partial: " + why + ".");
  auto& notes = *profile.mutable_notes();
  std::rotate(notes.pointer_begin(), notes.pointer_end() - 1, notes.pointer_end());
}

}  // namespace qaas
