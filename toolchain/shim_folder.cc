#include "toolchain/shim_folder.h"

#include <algorithm>

#include "common/installation.h"
#include "toolchain/discovery.h"
#include "toolchain/mpi_commands.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

// The first of each is what a project gets that asks for no compiler in particular.
const PerLanguage<Strings> kUsualNames{{
    Strings{"cc", "gcc", "clang"},
    Strings{"c++", "g++", "clang++"},
    Strings{"gfortran", "f95", "f77"},
}};
const PerLanguage<Strings> kVariables{{Strings{"CC"}, Strings{"CXX"}, Strings{"FC", "F77", "F90"}}};

Compiler CompilerOf(const std::string& path, const Family* family, Language language) {
  if (family == nullptr) return {.path = path, .debug_flag = "-g"};
  return {.path = path,
          .debug_flag = family->debug_flag,
          .path_map_flag = family->path_map_flag[language],
          .remarks = {family->remark_flags, family->lto_remark_flags},
          .family = family->name,
          .default_level = family->default_level};
}

// Without running it.
Compiler CompilerByName(const fs::path& path, const Families& families, Language language) {
  std::optional<CommandName> parsed = ParseCommandName(fs::canonical(path).filename(), families);
  if (!parsed) parsed = ParseCommandName(path.filename(), families);
  return CompilerOf(path, parsed ? parsed->family : nullptr, language);
}

Treatment TreatmentOf(const pb::Toolchain* toolchain, const pb::Flags& flags,
                      const Families& families) {
  Treatment treatment{.added = ToStrings(flags.add())};
  for (const Language language : kLanguages) {
    treatment.replacing[language] = ReplacingFlags(flags, language);
    if (toolchain == nullptr) continue;
    const pb::Tool& tool = ToolOf(*toolchain, language);
    const Family* family = families.Find(tool.family());
    treatment.compilers[language] = CompilerOf(tool.path(), family, language);
    if (family != nullptr && language == Language::kFortran) {
      treatment.compilers[language].lacks = family->fortran_lacks;
    }
  }
  return treatment;
}

Treatment TreatmentOf(const pb::FileRule& rule, const pb::Recipe& recipe, const Treatment& variant,
                      const Families& families) {
  Treatment treatment = TreatmentOf(FindToolchain(recipe, rule.compiler()), rule.flags(), families);
  treatment.glob = rule.glob();
  if (rule.compiler().empty()) treatment.compilers = variant.compilers;
  for (const Language language : kLanguages) {
    if (treatment.replacing[language].empty())
      treatment.replacing[language] = variant.replacing[language];
  }
  treatment.added.insert(treatment.added.begin(), variant.added.begin(), variant.added.end());
  return treatment;
}

std::vector<Treatment> FileRulesOf(const pb::Variant& variant, const Treatment& whole,
                                   const pb::Recipe& recipe, const Strings& keep_flags,
                                   const Families& families) {
  std::vector<Treatment> rules;
  for (const pb::FileRule& rule : variant.files())
    rules.push_back(TreatmentOf(rule, recipe, whole, families));
  for (const std::string& glob : keep_flags)
    rules.push_back({.glob = glob, .compilers = whole.compilers});
  return rules;
}

void AddBlend(ShimConfig& config, const pb::Recipe& recipe, const Strings& keep_flags,
              const Families& families) {
  const pb::Blend& blend = recipe.blend();
  const pb::Variant& other = blend.other();
  const Treatment whole =
      TreatmentOf(FindToolchain(recipe, other.compiler()), other.flags(), families);
  if (blend.link()) {
    config.link = whole;
    config.link_flags = ToStrings(other.flags().link());
  }
  if (blend.files().empty()) return;
  std::vector<Treatment> rules = FileRulesOf(other, whole, recipe, keep_flags, families);
  rules.push_back(whole);
  for (Treatment& rule : rules) {
    rule.only = ToStrings(blend.files());
    std::ranges::sort(rule.only);
  }
  config.file_rules.insert(config.file_rules.begin(), rules.begin(), rules.end());
}

void AddStandIns(ShimConfig& config, const Families& families, const CompilerFinder& finder) {
  const auto add = [&](const std::string& name, Language language) {
    const std::optional<fs::path> real = finder.FindCommand(name);
    if (!real && config.variant.compilers[language].path.empty()) return;
    StandIn& stand_in = config.compilers[name] = {.language = language};
    if (real) stand_in.real = CompilerByName(*real, families, language);
  };
  for (const auto& [name, path] : finder.CompilersOnPath()) {
    const CommandName parsed = ParseCommandName(name, families).value();
    // Others are wrappers, such as c99-gcc, which call a compiler by its plain name.
    if (parsed.prefix.empty() || parsed.prefix.find("-linux-") != std::string::npos)
      add(name, parsed.language);
  }
  for (const Language language : kLanguages) {
    for (const std::string& name : kUsualNames[language]) add(name, language);
    const fs::path chosen = config.variant.compilers[language].path;
    if (chosen.empty()) continue;
    config.commands[language] = chosen.filename();
    add(chosen.filename(), language);
  }
}

// A CC with a full path, as Spack sets it, would lead past the shim.
void CatchStatedCompilers(ShimConfig& config, const Families& families,
                          const Environment& environment) {
  for (const Language language : kLanguages) {
    const fs::path stated = Lookup(environment, kVariables[language].front());
    if (!stated.is_absolute() || !IsProgram(stated) || IsMpiWrapper(stated)) continue;
    std::string name = stated.filename();
    const auto namesake = config.compilers.find(name);
    if (namesake != config.compilers.end() && namesake->second.real.path != stated)
      name = "own-" + name;
    config.compilers[name] = {language, CompilerByName(stated, families, language)};
    config.commands[language] = name;
  }
}

// So would the compiler that an MPI wrapper calls by its full path, as a site's often does.
void CatchWrappedCompiler(ShimConfig& config, Language language, const Families& families,
                          const CompilerFinder& finder, const Environment& environment) {
  const std::string stated = Lookup(environment, kVariables[language].front());
  const std::optional<fs::path> wrapper = IsMpiWrapper(stated)
                                              ? FindProgram(Split(stated, ' ').front(), environment)
                                              : UsualMpiWrapper(language, environment);
  const Strings wrapped = wrapper ? WrappedCommand(*wrapper, environment) : Strings();
  if (wrapped.empty() || config.compilers.contains(wrapped.front())) return;
  const std::optional<fs::path> real = finder.FindCommand(wrapped.front());
  if (!real || real->filename() == "ccache") return;
  std::optional<WrapperSetting> setting =
      CompilerSettingOf(*wrapper, wrapped, language, environment);
  if (!setting) return;
  const std::string name = "wrapped-" + KeyOf(language) + "-" + real->filename().string();
  config.compilers[name] = {language, CompilerByName(*real, families, language)};
  setting->words.front() = name;
  config.wrapper_variables[setting->variable] = Join(setting->words, " ");
}

// A wrapper in CC stays there, or the project would lose MPI. It calls the variant's compiler.
bool KeepsWrapper(const ShimConfig& config, const std::string& stated, Language language) {
  return IsMpiWrapper(stated) && !IsMpiWrapper(config.commands[language]);
}

void AddArchivers(ShimConfig& config, const pb::Toolchain& toolchain, const Families& families,
                  const CompilerFinder& finder) {
  const pb::Tool& tool = LeadingTool(toolchain);
  for (const std::string name : {"ar", "ranlib", "nm"}) {
    const std::optional<fs::path> program = finder.Archiver(tool, name);
    if (!program) continue;
    Strings words = {*program};
    // Without Clang's own archiver, the system's would read its bytecode with the oldest plugin.
    const fs::path plugin =
        fs::canonical(tool.path()).parent_path().parent_path() / "lib/LLVMgold.so";
    if (program->filename() == name && fs::exists(plugin))
      Append(words, Strings{"--plugin", plugin});
    config.tools[name] = ShellJoin(words);
    // CMake looks for llvm-ar or gcc-ar first, and would find another version's.
    for (const Family& family : families.all()) {
      if (family.archivers.contains(name))
        config.tools[family.archivers.at(name)] = ShellJoin(words);
    }
  }
}

std::string OwnCommand(const ShimConfig& config, const Environment& environment,
                       Language language) {
  if (std::string given = Lookup(environment, kVariables[language].front()); !given.empty())
    return given;
  const Strings& names = kUsualNames[language];
  if (language == Language::kFortran || !config.compilers.contains(names.front()))
    return names.front();
  // "cc" under the name of the compiler that it is.
  for (const std::string& name : names) {
    if (name != names.front() && config.compilers.contains(name) &&
        fs::equivalent(config.compilers.at(name).real.path,
                       config.compilers.at(names.front()).real.path)) {
      return name;
    }
  }
  return names.front();
}

}  // namespace

ShimConfig ConfigureShim(const pb::Recipe& recipe, const Strings& keep_flags, const fs::path& root,
                         const Families& families, const Environment& environment) {
  const pb::Variant& variant = recipe.variant();
  const pb::Toolchain* toolchain = FindToolchain(recipe, variant.compiler());
  ShimConfig config{.root = root,
                    .rules = families.rules(),
                    .variant = TreatmentOf(toolchain, variant.flags(), families),
                    .link_flags = ToStrings(variant.flags().link())};
  config.file_rules = FileRulesOf(variant, config.variant, recipe, keep_flags, families);
  if (recipe.has_blend()) AddBlend(config, recipe, keep_flags, families);
  for (const Language language : kLanguages) {
    for (const std::string& name : MpiWrapperVariables(language)) {
      if (environment.contains(name)) config.users_wrapper_variables[name] = environment.at(name);
    }
  }
  const CompilerFinder finder(families, environment);
  AddStandIns(config, families, finder);
  const pb::Variant& linked_as = recipe.blend().link() ? recipe.blend().other() : variant;
  if (const pb::Toolchain* linker = FindToolchain(recipe, linked_as.compiler()))
    AddArchivers(config, *linker, families, finder);
  if (toolchain != nullptr) return config;
  if (!IsAsShipped(variant) || recipe.has_blend())
    CatchStatedCompilers(config, families, environment);
  for (const Language language : kLanguages)
    CatchWrappedCompiler(config, language, families, finder, environment);
  return config;
}

PerLanguage<std::string> CompilerCommands(const ShimConfig& config,
                                          const Environment& environment) {
  PerLanguage<std::string> commands = config.commands;
  for (const Language language : kLanguages) {
    if (commands[language].empty()) commands[language] = OwnCommand(config, environment, language);
  }
  return commands;
}

void AddCompilerPlaceholders(const ShimConfig& config, const Environment& environment,
                             Placeholders& known) {
  PerLanguage<std::string> commands = CompilerCommands(config, environment);
  for (const Language language : kLanguages) {
    const std::string stated = Lookup(environment, kVariables[language].front());
    if (KeepsWrapper(config, stated, language)) commands[language] = stated;
  }
  // Not quoted, since a CC may be "gcc -std=c11".
  known.values["cc"] = commands[Language::kC];
  known.values["cxx"] = commands[Language::kCxx];
  known.values["fc"] = commands[Language::kFortran];
}

ShimFolder::ShimFolder(fs::path folder, const ShimConfig& config, Environment environment)
    : folder_(std::move(folder)), environment_(std::move(environment)) {
  const fs::path links = folder_ / kShimLinks;
  fs::create_directories(links);
  WriteFile(folder_ / kShimConfigFile, Encode(config));
  WriteFile(folder_ / kShimLogFile, "");
  Strings names;
  for (const auto& [name, stand_in] : config.compilers) names.push_back(name);
  for (const auto& [name, path] : config.tools) names.push_back(name);
  for (const char* cache : {"ccache", "sccache", "distcc"}) {
    if (FindProgram(cache, environment_)) names.emplace_back(cache);
  }
  const fs::path shim = HelperProgram("qaas-shim");
  for (const std::string& name : names) {
    std::error_code absent;
    if (fs::read_symlink(links / name, absent) == shim) continue;
    fs::remove(links / name);
    fs::create_symlink(shim, links / name);
  }

  for (const Language language : kLanguages) {
    const std::string& command = config.commands[language];
    if (command.empty()) continue;
    for (const std::string& variable : kVariables[language]) {
      if (!KeepsWrapper(config, Lookup(environment_, variable), language))
        environment_[variable] = command;
    }
    if (config.variant.compilers[language].path.empty()) continue;
    for (const std::string& variable : MpiWrapperVariables(language))
      environment_[variable] = command;
  }
  for (const auto& [name, value] : config.wrapper_variables) environment_[name] = value;
  PrependPath(environment_, "PATH", links);
  // For a project that calls ccache by its full path.
  environment_["CCACHE_DISABLE"] = "1";
}

std::vector<LoggedStep> ShimFolder::ReadLog() const {
  return DecodeShimLog(ReadFile(folder_ / kShimLogFile));
}

}  // namespace qaas
