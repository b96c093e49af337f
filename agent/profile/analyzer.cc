#include "agent/profile/analyzer.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "agent/process/launch.h"
#include "common/installation.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

constexpr auto kLongestAnalysis = std::chrono::minutes(10);

pb::Analysis Problem(const std::string& why) {
  pb::Analysis analysis;
  analysis.set_problem(why);
  return analysis;
}

// Ids count from 1, and no loop lies within itself.
bool AreNested(const google::protobuf::RepeatedPtrField<pb::Loop>& loops) {
  for (int index = 0; index < loops.size(); ++index) {
    if (std::cmp_not_equal(loops[index].id(), index + 1)) return false;
    int depth = 0;
    for (const pb::Loop* loop = &loops[index]; loop->has_parent();
         loop = &loops[int(loop->parent()) - 1]) {
      if (loop->parent() == 0 || std::cmp_greater(loop->parent(), loops.size())) return false;
      if (++depth == loops.size()) return false;
    }
  }
  return true;
}

bool Answers(const pb::Analysis& analysis, const pb::AnalysisRequest& request) {
  if (analysis.places().empty()) return !analysis.problem().empty() && analysis.loops().empty();
  const auto within = [](std::uint32_t index, const auto& list) {
    return std::cmp_less(index, list.size());
  };
  const auto is_sound = [&](const pb::Analysis::Place& place) {
    if (!within(place.function(), analysis.functions())) return false;
    if (place.has_loop() && !within(place.loop(), analysis.loops())) return false;
    const pb::Analysis::Function& function = analysis.functions(int(place.function()));
    return (!function.has_unit() || within(function.unit(), analysis.units())) &&
           std::ranges::all_of(place.frames(),
                               [&](auto frame) { return within(frame, analysis.sources()); });
  };
  return analysis.places_size() == request.file_offsets_size() &&
         std::ranges::all_of(analysis.places(), is_sound) && AreNested(analysis.loops());
}

pb::Analysis Ask(const pb::AnalysisRequest& request) {
  const Descriptor in = MemoryFile(request.SerializeAsString());
  const Descriptor out = MemoryFile();
  const Descriptor nowhere = Open("/dev/null", O_WRONLY);
  Subprocess analyzer({.arguments = {HelperProgram("qaas-analyze")},
                       .descriptors = {{0, in.get()}, {1, out.get()}, {2, nowhere.get()}},
                       .own_session = true});
  const auto deadline = std::chrono::steady_clock::now() + kLongestAnalysis;
  while (!analyzer.WaitFor(std::chrono::milliseconds(100))) {
    ThrowIfCancelled();
    if (std::chrono::steady_clock::now() > deadline) analyzer.Signal(SIGKILL);
  }
  Rewind(out);
  pb::Analysis analysis;
  if (analyzer.Wait() != 0 || !analysis.ParseFromString(ReadAll(out)) ||
      !Answers(analysis, request)) {
    return Problem("qaas-analyze could not read it");
  }
  return analysis;
}

}  // namespace

pb::Analysis AnalyzeModule(const Samples::Module& module, const pb::AnalysisRequest& request) {
  const std::string stamp = FileStamp(module.path);
  if (stamp.empty()) return Problem("it was deleted before the run ended");
  if (stamp != module.stamp) return Problem("it was changed before the run ended");
  return Ask(request);
}

std::string MicroArchitecture() {
  const std::string name(
      Trim(Capture({.arguments = {HelperProgram("qaas-analyze"), "--cpu"}}).out));
  return name == "generic" ? "" : Printable(name);
}

}  // namespace qaas
