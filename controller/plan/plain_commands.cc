#include "controller/plan/plain_commands.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "common/patterns/pattern.h"
#include "common/shell.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

struct LanguageSettings {
  Language language;
  std::string compiler;
  // The variant's, and all that most files got.
  Strings own_flags;
  Strings all_flags;
};

std::vector<LanguageSettings> SettingsOf(const pb::Recipe& recipe, const pb::BuildResult& build) {
  const pb::Toolchain* toolchain = FindToolchain(recipe, recipe.variant().compiler());
  std::vector<LanguageSettings> all;
  for (const Language language : kLanguages) {
    const auto group =
        std::ranges::find(build.flag_groups(), KeyOf(language), &pb::FlagGroup::step);
    if (group == build.flag_groups().end()) continue;
    LanguageSettings& settings = all.emplace_back(
        LanguageSettings{.language = language,
                         .own_flags = ReplacingFlags(recipe.variant().flags(), language),
                         .all_flags = ToStrings(group->flags())});
    if (toolchain != nullptr)
      settings.compiler = fs::path(ToolOf(*toolchain, language).path()).filename();
  }
  return all;
}

std::string Assignment(const std::string& name, const Strings& words) {
  return " " + name + "=" + ShellQuote(Join(words, " "));
}

// `type` is CMake's build type in capitals, or empty.
std::string ForCMake(const std::vector<LanguageSettings>& all, const std::string& type) {
  const PerLanguage<std::string> names{{"-DCMAKE_C", "-DCMAKE_CXX", "-DCMAKE_Fortran"}};
  std::string text;
  for (const LanguageSettings& settings : all) {
    const std::string& name = names[settings.language];
    if (!settings.compiler.empty()) text += Assignment(name + "_COMPILER", {settings.compiler});
    Strings flags = settings.own_flags;
    if (flags.empty()) continue;
    if (!type.empty() && Contains(settings.all_flags, "-DNDEBUG")) flags.emplace_back("-DNDEBUG");
    text += Assignment(name + "_FLAGS" + (type.empty() ? "" : "_" + type), flags);
  }
  return text;
}

const PerLanguage<std::string> kMakesCompilers{{"CC", "CXX", "FC"}};

// On Make's command line a variable replaces all that the Makefile gives it.
std::string ForMake(const std::vector<LanguageSettings>& all, bool links_with_flags) {
  const PerLanguage<std::string> flags{{"CFLAGS", "CXXFLAGS", "FFLAGS"}};
  std::string text;
  for (const LanguageSettings& settings : all) {
    if (!settings.compiler.empty())
      text += Assignment(kMakesCompilers[settings.language], {settings.compiler});
    if (!settings.own_flags.empty())
      text += Assignment(flags[settings.language], settings.all_flags);
  }
  if (links_with_flags && !all[0].own_flags.empty())
    text += Assignment("LDFLAGS", all[0].own_flags);
  return text;
}

// For a Makefile that keeps its include folders among its flags, and sets none that ours replace.
std::string ForMakeInCompiler(const std::vector<LanguageSettings>& all) {
  std::string text;
  for (const LanguageSettings& settings : all) {
    if (settings.compiler.empty()) continue;
    Strings words = {settings.compiler};
    Append(words, settings.own_flags);
    text += Assignment(kMakesCompilers[settings.language], words);
  }
  return text;
}

// Right after the tool's name, so that the command's own settings still win.
std::string Inserted(std::string command, const Pattern& tool, const std::string& text) {
  for (auto call = tool.Find(command); call; call = tool.Find(command, call->end + text.size()))
    command.insert(call->end, text);
  return command;
}

}  // namespace

Strings PlainCommands(const std::string& command, const pb::Recipe& recipe,
                      const pb::BuildResult& build) {
  const Pattern cmake(R"((?<![^\s;&|(])cmake(?=\s)(?!\s+(?:--build|--install|-E)\b))");
  const Pattern make(R"((?<![^\s;&|(])g?make(?![^\s;&|)]))");
  const std::vector<LanguageSettings> settings = SettingsOf(recipe, build);
  if (settings.empty()) return {};
  Strings commands;
  if (cmake.Find(command)) {
    const auto stated = Pattern(R"(CMAKE_BUILD_TYPE(?::STRING)?=["']?(\w+))").Find(command);
    const Strings types =
        stated ? Strings{boost::to_upper_copy(std::string(stated->value))} : Strings{"", "RELEASE"};
    for (const std::string& type : types)
      commands.push_back(Inserted(command, cmake, ForCMake(settings, type)));
  } else if (make.Find(command)) {
    for (const bool links_with_flags : {false, true})
      commands.push_back(Inserted(command, make, ForMake(settings, links_with_flags)));
    commands.push_back(Inserted(command, make, ForMakeInCompiler(settings)));
  }
  commands.erase(std::unique(commands.begin(), commands.end()), commands.end());
  return commands;
}

}  // namespace qaas
