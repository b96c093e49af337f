#pragma once

#include <functional>

#include "agent/process/launch.h"
#include "agent/profile/categories.h"
#include "agent/profile/hardware_events.h"
#include "agent/profile/source_text.h"
#include "proto/task.pb.h"
#include "toolchain/families.h"

namespace qaas {

// What is known of the program's build.
struct ProfiledBuild {
  // Whether a file is the program, or was built with it.
  std::function<bool(const fs::path&)> is_own;
  pb::CompiledFiles compiled;
  // What it was built from. Empty where the sources are wherever the program says.
  fs::path tree;
};

// Profiles one launch.
class Profiler {
 public:
  // Keeps its files in `folder`. `node_of_rank` is empty without MPI.
  Profiler(fs::path folder, double start_seconds, Strings node_of_rank = {});

  SampleRequest Request(std::size_t rank = 0) const;
  const CategoryRules& categories() const { return categories_; }
  // While the files that the program loaded are still there.
  pb::ProfileResult Read(double run_seconds, const ProfiledBuild& build, const ShowText& show,
                         bool with_time_split = false) const;

 private:
  std::optional<Samples> SamplesOfRun() const;

  CategoryRules categories_;
  Families families_ = Families::Load();
  HardwareEvents events_;
  fs::path folder_;
  double start_seconds_;
  Strings node_of_rank_;
};

// `why` is a clause: "the program was killed by SIGSEGV".
void MarkPartial(const std::string& why, pb::Profile& profile);

}  // namespace qaas
