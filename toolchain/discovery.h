// Finds the compilers that an environment offers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/environment.h"
#include "proto/recipe.pb.h"
#include "toolchain/families.h"

namespace qaas {

// A family's command within a program's name: "x86_64-linux-gnu-", "g++", "-12".
struct CommandName {
  const Family* family = nullptr;
  Language language = Language::kC;
  std::string prefix;
  std::string command;
  std::string suffix;
};

// By the name alone. The suffix is empty or a version, so gcc-ar and clang-tidy are none.
std::optional<CommandName> ParseCommandName(const std::string& name, const Families& families);

class CompilerFinder {
 public:
  CompilerFinder(const Families& families, Environment environment);

  // The first of each name on PATH that a family knows, passing over ccache's disguises.
  std::map<std::string, fs::path> CompilersOnPath() const;
  std::optional<fs::path> FindCommand(const std::string& name) const;

  // Its family and version are empty where no family knows it.
  pb::Tool Identify(const fs::path& program);
  // Newest first, named after the family.
  std::vector<pb::Toolchain> Installed(const Family& family);
  // Throws UserError where it is missing. The choice's setup is in the environment already.
  pb::Toolchain Resolve(const pb::CompilerChoice& choice);

  // The ar, ranlib or nm of the compiler's own version, or else the system's.
  std::optional<fs::path> Archiver(const pb::Tool& tool, const std::string& name) const;

 private:
  fs::path Require(const std::string& command) const;
  void AddSiblings(const pb::Tool& tool, pb::Toolchain& toolchain);
  pb::Toolchain Around(const fs::path& program, const std::string& name);

  const Families& families_;
  Environment environment_;
  std::map<fs::path, pb::Tool> identified_;
};

// `name`'s entry among the choices, or a choice of that name alone.
template <typename Choices>
pb::CompilerChoice ChoiceNamed(const Choices& choices, const std::string& name) {
  for (const pb::CompilerChoice& choice : choices) {
    if (choice.name() == name) return choice;
  }
  pb::CompilerChoice bare;
  bare.set_name(name);
  return bare;
}

// Loads the choice's setup, and resolves it. Throws UserError where either fails.
pb::Toolchain ResolveChoice(const pb::CompilerChoice& choice, const Families& families,
                            const Environment& environment);

}  // namespace qaas
