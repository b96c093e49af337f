#include "tests/unit/profile/invented/invented_run.h"

#include <algorithm>

#include "common/installation.h"

namespace qaas {
namespace {

constexpr std::uint64_t kFunctionBytes = 4096;
constexpr std::uint64_t kModuleBytes = 1 << 30;
const Strings kModules = {"solver", "libgomp.so.1", "libc.so.6"};

}  // namespace

const CategoryRules& TestCategories() {
  static const CategoryRules rules(DataFolder() / "profile/categories.yaml");
  return rules;
}

InventedRun::InventedRun(Nanos from, Nanos period, SliceLog slices)
    : period_(period), tally_(from, period, std::move(slices)) {
  Add(now, 1, Event::Named{"solver", true});
  for (std::size_t i = 0; i < kModules.size(); ++i) {
    Add(now, 1,
        Event::Mapped{RunAddress{(i + 1) * kModuleBytes}, kModuleBytes, 0,
                      (i == 0 ? "/build/" : "/usr/lib/") + kModules[i]});
  }
}

RunAddress InventedRun::AddressOf(const std::string& function) {
  const Strings place = Split(function, '+');
  const Strings parts = Split(place.front(), ':');
  const std::string& module = parts.size() > 1 ? parts.front() : kModules.front();
  Strings& names = functions_[module];
  if (!Contains(names, parts.back())) names.push_back(parts.back());
  return RunAddress{(std::ranges::find(kModules, module) - kModules.begin() + 1) * kModuleBytes +
                    (std::ranges::find(names, parts.back()) - names.begin()) * kFunctionBytes +
                    (place.size() > 1 ? std::stoul(place.back()) : 0)};
}

void InventedRun::Add(Nanos time, std::uint32_t tid, const decltype(Event::what)& what,
                      std::uint32_t pid) {
  tally_.Add({time, pid, tid, (tid - 1) % 256, what});
}

void InventedRun::Run(const Strings& functions, Nanos length) {
  const auto for_each_thread = [&](const auto& action) {
    for (std::uint32_t tid = 1; tid <= functions.size(); ++tid) {
      if (!functions[tid - 1].empty()) action(tid, functions[tid - 1]);
    }
  };
  for_each_thread([&](std::uint32_t tid, const auto&) {
    Add(now, tid, Event::Named{"solver"});
    Add(now, tid, Event::Switched{true});
  });
  for (const Nanos end = now + length; now < end;) {
    now += period_;
    for_each_thread([&](std::uint32_t tid, const std::string& function) {
      Add(now, tid, Event::Sampled{AddressOf(function)});
    });
  }
  for_each_thread([&](std::uint32_t tid, const auto&) { Add(now, tid, Event::Switched{false}); });
}

Samples InventedRun::Finish() {
  Samples samples = std::move(tally_).Finish(now);
  samples.cpu_count = 256;
  samples.run_cpu = samples.run_seen;
  return samples;
}

pb::Analysis InventedRun::Analyze(const pb::AnalysisRequest& request) const {
  const std::string module = fs::path(request.path()).filename();
  pb::Analysis analysis;
  analysis.add_units()->set_file("solver.c");
  analysis.mutable_units(0)->set_producer(producer);
  if (!functions_.contains(module)) return {};
  for (const std::string& name : functions_.at(module)) {
    pb::Analysis::Function& function = *analysis.add_functions();
    function.set_name(name);
    function.set_symbol(name);
    function.set_address(kFunctionBytes * analysis.functions_size());
    if (request.with_source() && !producer.empty()) function.set_unit(0);
    analysis.add_sources()->set_name(name);
  }
  for (const std::uint64_t offset : request.file_offsets()) {
    pb::Analysis::Place& place = *analysis.add_places();
    place.set_function(offset / kFunctionBytes);
    place.add_frames(place.function());
  }
  if (request.has_loops()) AddLoops(request, analysis);
  return analysis;
}

void InventedRun::AddLoops(const pb::AnalysisRequest& request, pb::Analysis& analysis) const {
  analysis.set_loops_problem(loops_problem);
  for (const pb::Loop& loop : loops) {
    pb::Loop& added = *analysis.add_loops() = loop;
    added.set_id(analysis.loops_size());
  }
  for (int i = 0; i < request.file_offsets_size(); ++i) {
    const int id = int(request.file_offsets(i) % kFunctionBytes);
    if (id == 0 || id > analysis.loops_size()) continue;
    analysis.mutable_places(i)->set_loop(id - 1);
    pb::Loop& loop = *analysis.mutable_loops(id - 1);
    loop.set_share(loop.share() + request.loops().shares(i));
  }
}

pb::ProfileResult InventedRun::Tabulated(Samples samples) const {
  static const HardwareEvents events(DataFolder() / "profile/flops.yaml");
  static const Families families = Families::Load();
  return Tabulate(std::move(samples),
                  {.categories = TestCategories(),
                   .events = events,
                   .families = families,
                   .lookups = {[](const fs::path& file) { return IsWithin(file, "/build"); },
                               [&](const auto&, const auto& request) { return Analyze(request); }},
                   .compiled = compiled,
                   .nodes = {"node1"},
                   .read_source = [&](const auto&, const auto&) { return SourceFile{source}; },
                   .show = std::identity(),
                   .with_time_split = true});
}

const pb::FunctionProfile& FunctionIn(const pb::Profile& profile, const std::string& name) {
  const auto found = std::ranges::find(profile.functions(), name, &pb::FunctionProfile::name);
  if (found == profile.functions().end()) throw std::out_of_range("the profile lacks " + name);
  return *found;
}

}  // namespace qaas
