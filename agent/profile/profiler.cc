#include "agent/profile/profiler.h"

#include <algorithm>

#include "agent/profile/analyzer.h"
#include "agent/profile/tabulate.h"
#include "agent/topology/machine.h"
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

}  // namespace

Profiler::Profiler(const fs::path& folder, double start_seconds)
    : categories_(DataFolder() / "profile/categories.yaml"),
      events_(DataFolder() / "profile/flops.yaml"),
      request_{folder / "samples", start_seconds, events_.codes()} {}

pb::ProfileResult Profiler::Read(const Launched& launched, const ProfiledBuild& build,
                                 const ShowText& show) const {
  if (!fs::exists(request_.file)) return {};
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
  pb::ProfileResult result =
      Tabulate(ReadSamples(request_.file), {.categories = categories_,
                                            .events = events_,
                                            .families = families_,
                                            .lookups = {build.is_own, analyze},
                                            .compiled = build.compiled,
                                            .node = HostName(),
                                            .read_source = read_source,
                                            .show = show});
  result.set_run_seconds(launched.seconds);
  return result;
}

void MarkPartial(const std::string& why, pb::Profile& profile) {
  profile.set_partial(true);
  profile.add_notes("The profile is partial: " + why + ".");
  auto& notes = *profile.mutable_notes();
  std::rotate(notes.pointer_begin(), notes.pointer_end() - 1, notes.pointer_end());
}

}  // namespace qaas
