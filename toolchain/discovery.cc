#include "toolchain/discovery.h"

#include <algorithm>
#include <cstring>

#include "common/errors.h"
#include "common/patterns/pattern.h"
#include "common/subprocess.h"
#include "toolchain/mpi_commands.h"
#include "toolchain/recipes.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

bool IsVersionSuffix(std::string_view suffix) {
  return suffix.empty() || (suffix.size() > 1 && suffix[0] == '-' &&
                            suffix.find_first_not_of("0123456789.", 1) == std::string_view::npos);
}

bool IsRealProgram(const fs::path& file) {
  return IsProgram(file) &&
         !Contains(Strings{"ccache", "sccache", "distcc"}, fs::canonical(file).filename().native());
}

}  // namespace

std::optional<CommandName> ParseCommandName(const std::string& name, const Families& families) {
  // From the last, since a family that borrows another's commands comes before it.
  for (auto family = families.all().rbegin(); family != families.all().rend(); ++family) {
    for (const Language language : kLanguages) {
      for (const std::string& command : family->commands[language]) {
        const std::size_t at = name.rfind(command);
        if (at == std::string::npos || (at > 0 && name[at - 1] != '-')) continue;
        if (const std::string suffix = name.substr(at + command.size()); IsVersionSuffix(suffix)) {
          return CommandName{&*family, language, name.substr(0, at), command, suffix};
        }
      }
    }
  }
  return std::nullopt;
}

CompilerFinder::CompilerFinder(const Families& families, Environment environment)
    : families_(families), environment_(std::move(environment)) {}

std::map<std::string, fs::path> CompilerFinder::CompilersOnPath() const {
  std::map<std::string, fs::path> found;
  for (const fs::path folder : Split(Lookup(environment_, "PATH"), ':')) {
    std::error_code unreadable;
    if (folder.is_relative()) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      const std::string name = entry.path().filename();
      if (!found.contains(name) && ParseCommandName(name, families_) && IsRealProgram(entry)) {
        found[name] = entry;
      }
    }
  }
  return found;
}

std::optional<fs::path> CompilerFinder::FindCommand(const std::string& name) const {
  if (name.find('/') != std::string::npos) return FindProgram(name, environment_);
  for (const fs::path folder : Split(Lookup(environment_, "PATH"), ':')) {
    if (folder.is_absolute() && IsRealProgram(folder / name)) return folder / name;
  }
  return std::nullopt;
}

fs::path CompilerFinder::Require(const std::string& command) const {
  if (const std::optional<fs::path> program = FindCommand(command)) return *program;
  throw UserError("the compiler " + command + " is not installed on this node, or not on PATH");
}

pb::Tool CompilerFinder::Identify(const fs::path& program) {
  // All of Open MPI's wrappers are one file, which calls a compiler by the name that it was given.
  const auto [known, is_new] =
      identified_.try_emplace(IsMpiWrapper(program.filename()) ? program : fs::canonical(program));
  pb::Tool& tool = known->second;
  if (is_new) {
    const Captured version =
        Capture({.arguments = {program, "--version"}, .environment = environment_});
    const std::string text = Printable(version.out + version.err);
    constexpr std::size_t kLongestBanner = 300;
    const std::string_view start = Trim(text).substr(0, kLongestBanner);
    if (version.ok()) tool.set_banner(ValidUtf8(start.substr(0, start.find('\n'))));
    for (const Family& family : families_.all()) {
      const std::optional<Pattern::Match> match = Pattern(family.version_pattern).Find(text);
      if (!match) continue;
      tool.set_family(family.name);
      tool.set_version(std::string(match->value));
      break;
    }
  }
  tool.set_path(program);
  return tool;
}

void CompilerFinder::AddSiblings(const pb::Tool& tool, pb::Toolchain& toolchain) {
  const Family* family = families_.Find(tool.family());
  if (family == nullptr) return;
  const std::string major = "-" + tool.version().substr(0, tool.version().find('.'));
  for (const fs::path& path : {fs::path(tool.path()), fs::canonical(tool.path())}) {
    const std::optional<CommandName> name = ParseCommandName(path.filename(), families_);
    if (!name) continue;
    for (const Language language : kLanguages) {
      for (const std::string& command : family->commands[language]) {
        for (const std::string& suffix : {name->suffix, major}) {
          const fs::path sibling = path.parent_path() / (name->prefix + command + suffix);
          if (!ToolOf(toolchain, language).path().empty() || !IsRealProgram(sibling)) continue;
          if (const pb::Tool found = Identify(sibling); found.family() == tool.family()) {
            MutableToolOf(toolchain, language) = found;
          }
        }
      }
    }
  }
}

pb::Toolchain CompilerFinder::Around(const fs::path& program, const std::string& name) {
  std::optional<CommandName> parsed = ParseCommandName(program.filename(), families_);
  if (!parsed) parsed = ParseCommandName(fs::canonical(program).filename(), families_);
  pb::Toolchain toolchain;
  toolchain.set_name(name);
  const pb::Tool tool = Identify(program);
  MutableToolOf(toolchain, parsed ? parsed->language : Language::kC) = tool;
  AddSiblings(tool, toolchain);
  return toolchain;
}

std::vector<pb::Toolchain> CompilerFinder::Installed(const Family& family) {
  std::map<std::string, pb::Toolchain> by_version;
  for (const auto& [name, program] : CompilersOnPath()) {
    const CommandName parsed = ParseCommandName(name, families_).value();
    const bool in_family = std::ranges::any_of(
        family.commands.values,
        [&](const Strings& commands) { return Contains(commands, parsed.command); });
    // One with a prefix may compile for another machine.
    if (!in_family || !parsed.prefix.empty() || parsed.language == Language::kCxx) continue;
    const pb::Tool tool = Identify(program);
    if (tool.family() == family.name && !by_version.contains(tool.version())) {
      by_version[tool.version()] = Around(program, family.name);
    }
  }
  Strings versions;
  for (const auto& [version, toolchain] : by_version) versions.push_back(version);
  std::ranges::sort(versions, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) > 0;
  });
  std::vector<pb::Toolchain> toolchains;
  for (const std::string& version : versions) toolchains.push_back(by_version[version]);
  return toolchains;
}

pb::Toolchain CompilerFinder::Resolve(const pb::CompilerChoice& choice) {
  const PerLanguage<std::string> commands{{choice.cc(), choice.cxx(), choice.fc()}};
  if (commands != PerLanguage<std::string>{}) {
    pb::Toolchain toolchain;
    toolchain.set_name(choice.name());
    std::vector<pb::Tool> stated;
    for (const Language language : kLanguages) {
      if (commands[language].empty()) continue;
      MutableToolOf(toolchain, language) =
          stated.emplace_back(Identify(Require(commands[language])));
    }
    for (const pb::Tool& tool : stated) AddSiblings(tool, toolchain);
    return toolchain;
  }

  // A family's name means its plain command, as a loaded module intends, or else its newest.
  if (const Family* family = families_.Find(choice.name())) {
    for (const std::string& command : family->commands[Language::kC]) {
      const std::optional<fs::path> program = FindCommand(command);
      if (program && (command == choice.name() || Identify(*program).family() == family->name)) {
        return Around(*program, choice.name());
      }
    }
    if (const auto installed = Installed(*family); !installed.empty()) return installed.front();
  }
  return Around(Require(choice.name()), choice.name());
}

std::optional<fs::path> CompilerFinder::Archiver(const pb::Tool& tool,
                                                 const std::string& name) const {
  const Family* family = families_.Find(tool.family());
  if (family == nullptr || !family->archivers.contains(name)) return FindCommand(name);
  const std::string& own = family->archivers.at(name);
  const fs::path real = fs::canonical(tool.path());
  std::vector<fs::path> places;
  if (const auto parsed = ParseCommandName(real.filename(), families_)) {
    places.push_back(real.parent_path() / (parsed->prefix + own + parsed->suffix));
  }
  places.push_back(real.parent_path() / own);
  // Intel keeps its own a level down.
  places.push_back(real.parent_path() / "compiler" / own);
  const auto found = std::ranges::find_if(places, IsProgram);
  return found != places.end() ? *found : FindCommand(name);
}

pb::Toolchain ResolveChoice(const pb::CompilerChoice& choice, const Families& families,
                            const Environment& environment) {
  pb::Toolchain toolchain =
      CompilerFinder(families, ApplySetup(choice.setup(), environment)).Resolve(choice);
  if (choice.has_setup()) *toolchain.mutable_setup() = choice.setup();
  return toolchain;
}

}  // namespace qaas
