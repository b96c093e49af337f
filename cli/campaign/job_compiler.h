// The keys USER_CC and USER_CC_VERSION of a job file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/campaign/job_section.h"
#include "common/environment.h"
#include "proto/recipe.pb.h"
#include "toolchain/families.h"

namespace qaas {

// What a command's name leads to, with a path without links.
using CompilerLookup = std::function<std::optional<pb::Tool>(const std::string& command)>;

// Runs a compiler's --version, and nothing else.
CompilerLookup CompilersOnPath(const Families& families, const Environment& environment);

struct JobCompiler {
  bool mpi = false;
  // CC and its kin, which make it the compiler of `orig`.
  Environment variables;
  // Where its name leads to another version or family than the job asks for.
  std::optional<JobNote> mismatch;
};

// Whether the flag picks the compiler behind an MPI wrapper, as -cxx=icpx does.
bool PicksWrappedCompiler(const std::string& flag);

// `flags` are all those of the section.
JobCompiler ReadJobCompiler(const JobSection& section, const Strings& flags,
                            const CompilerLookup& lookup, std::vector<JobNote>& notes);

}  // namespace qaas
