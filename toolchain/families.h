// What is known about compilers, read from configs/compilers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/environment.h"
#include "common/files.h"
#include "common/language.h"
#include "common/text.h"
#include "proto/machine.pb.h"
#include "proto/recipe.pb.h"
#include "toolchain/shim/flag_rules.h"

namespace qaas {

// Names of options, at most one of each axis: {"O3", "native", "lto"}. Empty: the project's own.
using FlagSet = Strings;

// One family's spelling of an option.
struct Spelling {
  // Empty: any.
  std::string architecture;
  Strings flags;
  // Where its Fortran compiler differs. Empty flags: it has no such option.
  std::optional<Strings> fortran_flags;
  // Besides, in a set with LTO.
  Strings with_lto;
  // The first major version that takes it.
  int since = 0;
};

// `{data}` stands for the profile's folder, and `{unit}` for a name of the compile.
struct PgoSupport {
  Strings instrument;
  Strings instrument_link;
  // Besides, for a program whose threads count at once.
  Strings threaded;
  // Has an instrumented program write into `{data}`.
  Environment env;
  // A tool of the compiler's and its arguments, which the files that were written follow.
  Strings merge;
  Strings use;
  // The rest is as in the shim's PgoFlags.
  std::string unit_data;
  Strings missing;
  Strings stale;
};

struct Family {
  std::string name;
  // Finds the version in the output of --version.
  std::string version_pattern;
  // Command names by language, the preferred one first.
  PerLanguage<Strings> commands;
  // Its own ar, ranlib and nm, which LTO needs.
  std::map<std::string, std::string> archivers;
  std::string openmp_flag;
  std::string debug_flag;
  // Empty where the compiler has none.
  PerLanguage<std::string> path_map_flag;
  // For a family that relaxes floating point by default: what makes it strict.
  Strings strict_math_flags;
  bool optimises_by_default = false;
  // As in the shim's Compiler.
  std::string default_level;
  // Flags of other compilers that its Fortran compiler refuses, and that are safe to drop.
  Strings fortran_lacks;
  // ccache understands its command line.
  bool cacheable = false;
  // Its C and C++ objects link with those of other such families, and need no library of its own.
  bool mixable = false;
  // As in the shim's RemarkFlags.
  Strings remark_flags;
  Strings lto_remark_flags;
  std::optional<PgoSupport> pgo;
  Strings runtime_libraries;
  std::map<std::string, std::vector<Spelling>> options;
};

struct Option {
  std::string name;
  std::string axis;
  bool relaxes_math = false;
  // The node needs one of these instruction sets. Empty: none.
  Strings needs;
  // What its axis falls back to, since the axis cannot be left empty.
  bool floor = false;
  // It stands for `pgo: true`, and has no flags.
  bool trains = false;
  // An option that implies it. Empty: none.
  std::string part_of;
};

struct SearchPlan {
  // Each is added to each compiler's best set.
  std::vector<FlagSet> on_leaders;
  // Tried one by one, the likeliest first.
  Strings options;
};

struct Preset {
  std::vector<FlagSet> sets;
  // Set where a second stage combines the options that gained on this one.
  std::optional<FlagSet> centre;
  std::optional<SearchPlan> search;
};

// What some of the compilers' remarks mean for the user.
struct RemarkAdvice {
  // Globs.
  Strings messages;
  std::string advice;
};

class Families {
 public:
  // The installation's, then those in $QAAS_COMPILERS, which add to them or replace them.
  static Families Load();
  static Families Load(const std::vector<fs::path>& folders);

  // In the order in which their version patterns are tried.
  const std::vector<Family>& all() const { return families_; }
  const Family* Find(const std::string& name) const;
  const FlagRules& rules() const { return rules_; }
  const std::map<std::string, Preset>& presets() const { return presets_; }
  const Option& option(const std::string& name) const;
  // Empty for a remark that is not known.
  std::string AdviceOn(const std::string& message) const;

  // Of the first of these presets that has one. Null if none has.
  const SearchPlan* SearchOf(const Strings& presets) const;
  // Null for an axis that may be empty.
  const Option* FloorOf(const std::string& axis) const;

  // Whether this toolchain can spell the option, and it can matter on this machine.
  bool IsUsable(const std::string& name, const pb::Toolchain& toolchain, const pb::Machine& machine,
                bool allow_relaxed_math) const;
  // The option as a reader knows it: its flags, or "PGO".
  std::string Spell(const std::string& name, const pb::Toolchain& toolchain,
                    const pb::Machine& machine) const;
  // The preset's sets whose options are all usable.
  std::vector<FlagSet> SetsFor(const std::string& preset, const pb::Toolchain& toolchain,
                               const pb::Machine& machine, bool allow_relaxed_math) const;
  // Named "gcc_O3_native", or "gcc_default", whatever the order of `set`.
  pb::Variant MakeVariant(const pb::Toolchain& toolchain, FlagSet set,
                          const pb::Machine& machine) const;

 private:
  void Read(const fs::path& file);

  std::vector<Family> families_;
  std::vector<Option> options_;
  std::map<std::string, Preset> presets_;
  FlagRules rules_;
  std::vector<RemarkAdvice> advice_;
};

}  // namespace qaas
