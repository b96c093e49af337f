// All that the shim needs to know about one build. It lives in a file beside the shim's links,
// since build tools may scrub the environment.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/environment.h"
#include "common/files.h"
#include "common/language.h"
#include "common/text.h"
#include "toolchain/shim/flag_rules.h"

namespace qaas {

// Within the shim's folder.
inline constexpr std::string_view kShimLinks = "bin";
inline constexpr std::string_view kShimConfigFile = "config";
inline constexpr std::string_view kShimLogFile = "log";
// Among the units that remarks are wanted of.
inline constexpr std::string_view kEveryUnit = "*";

// How a compiler is asked for its vectoriser's remarks.
struct RemarkFlags {
  // `{folder}` stands for an empty folder to write them in. Empty: it cannot be asked.
  Strings always;
  // Besides, for a link that generates the code.
  Strings lto_link;
};

// What one family's compiles and links get, to be instrumented or to use a profile.
struct PgoFlags {
  // In these two, `{unit}` stands for a name of the compile.
  Strings compile;
  // The file that holds its profile, where each has its own.
  std::string unit_data;
  Strings link;
  // Globs of the compiler's messages: that it has no profile, and that it has one of other code.
  Strings missing;
  Strings stale;
};

struct Compiler {
  // Empty: there is none.
  std::string path;
  std::string debug_flag;
  std::string path_map_flag;
  // Stands for the whole toolchain and the node class. Empty: not to be cached.
  std::string cache_key;
  // Globs of other compilers' flags that it refuses, and that a program can do without.
  Strings lacks;
  RemarkFlags remarks;
  std::string family;
  // Where `debug_flag` alone would turn off the optimisation that it does by default.
  std::string default_level;
};

// How some source files are compiled.
struct Treatment {
  // Empty: any file.
  std::string glob;
  // Where a language has none, the one that the project called.
  PerLanguage<Compiler> compilers;
  // Empty: the project's own stay.
  PerLanguage<Strings> replacing;
  Strings added;
  // Sorted. Where there are any, it is for no other file.
  Strings only;
};

// A name that the shim answers to as a compiler.
struct StandIn {
  Language language = Language::kC;
  Compiler real;
};

struct ShimConfig {
  // The copy of the source.
  fs::path root;
  // Where set, no object or program may be written outside it.
  fs::path fence;
  FlagRules rules;
  std::map<std::string, StandIn> compilers;
  // Names that go straight to another program, such as ar.
  std::map<std::string, std::string> tools;

  // What CC, CXX and FC become, where they do not stay. The shim itself has no use for them.
  PerLanguage<std::string> commands;
  // Likewise: what leads MPI's wrappers to the shim, where the variant names no compiler.
  Environment wrapper_variables;
  // Those that the user set, for a variant whose compiler is itself a wrapper.
  Environment users_wrapper_variables;

  Treatment variant;
  // The first that matches a file applies, in place of `variant`.
  std::vector<Treatment> file_rules;
  // For the link, in place of `variant`.
  std::optional<Treatment> link;
  Strings link_flags;
  // A target flag is replaced if it matches one of the former and none of the latter.
  Strings project_target_flags;
  Strings file_target_flags;

  // The sources whose compiles are asked for remarks. If there are any, so is each link with LTO.
  Strings remark_units;

  // By family.
  std::map<std::string, PgoFlags> pgo;
  bool uses_profile = false;

  std::string ccache;
  Environment ccache_environment;
};

std::string Encode(const ShimConfig& config);
ShimConfig DecodeShimConfig(std::string_view bytes);

// The variables by which MPI's compiler wrappers are told which compiler to call.
Strings MpiWrapperVariables(Language language);

}  // namespace qaas
