#include "controller/plan/plain_commands.h"

#include <fmt/format.h>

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

struct Setting {
  std::string name;
  Strings words;
};
using Settings = std::vector<Setting>;

// A character or a quoted part of a shell word.
constexpr std::string_view kWordPart = R"((?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s;&|()<>"'\\]))";

// With the blanks before it. CMake allows a type after the name.
Pattern SettingOf(const std::string& name) {
  return Pattern(fmt::format(R"((?:\s|\\\n)+{}(?::\w+)?={}*+)", name, kWordPart));
}

// `type` is CMake's build type in capitals, or empty.
Settings ForCMake(const std::vector<LanguageSettings>& all, const std::string& type,
                  const std::string& command) {
  const PerLanguage<std::string> names{{"-DCMAKE_C", "-DCMAKE_CXX", "-DCMAKE_Fortran"}};
  Settings settings;
  for (const LanguageSettings& language : all) {
    const std::string& name = names[language.language];
    if (!language.compiler.empty()) settings.push_back({name + "_COMPILER", {language.compiler}});
    if (language.own_flags.empty()) continue;
    Setting flags = {name + "_FLAGS" + (type.empty() ? "" : "_" + type), language.own_flags};
    if (SettingOf(flags.name).Find(command)) {
      flags.words = language.all_flags;
    } else if (!type.empty() && Contains(language.all_flags, "-DNDEBUG")) {
      flags.words.emplace_back("-DNDEBUG");
    }
    settings.push_back(flags);
  }
  return settings;
}

const PerLanguage<std::string> kMakesCompilers{{"CC", "CXX", "FC"}};

// On Make's command line a variable replaces all that the Makefile gives it.
Settings ForMake(const std::vector<LanguageSettings>& all, bool links_with_flags) {
  const PerLanguage<std::string> flags{{"CFLAGS", "CXXFLAGS", "FFLAGS"}};
  Settings settings;
  for (const LanguageSettings& language : all) {
    if (!language.compiler.empty())
      settings.push_back({kMakesCompilers[language.language], {language.compiler}});
    if (!language.own_flags.empty())
      settings.push_back({flags[language.language], language.all_flags});
  }
  if (links_with_flags && !all[0].own_flags.empty())
    settings.push_back({"LDFLAGS", all[0].own_flags});
  return settings;
}

// For a Makefile that keeps its include folders among its flags, and sets none that ours replace.
Settings ForMakeInCompiler(const std::vector<LanguageSettings>& all) {
  Settings settings;
  for (const LanguageSettings& language : all) {
    if (language.compiler.empty()) continue;
    settings.push_back({kMakesCompilers[language.language], {language.compiler}});
    Append(settings.back().words, language.own_flags);
  }
  return settings;
}

// They come first, in place of those of the same names.
std::string ArgumentsWith(std::string arguments, const Settings& settings) {
  std::string text;
  for (const Setting& setting : settings) {
    text += " " + setting.name + "=" + ShellQuote(Join(setting.words, " "));
    const Pattern own = SettingOf(setting.name);
    while (const auto found = own.Find(arguments))
      arguments.erase(found->begin, found->end - found->begin);
  }
  return text + arguments;
}

// The value of a match is the call's arguments.
Pattern CallOf(std::string_view tool) {
  return Pattern(fmt::format(R"((?<![^\s;&|(]){}((?:[ \t]|\\\n|{})*+))", tool, kWordPart));
}

std::string CommandWith(const std::string& command, const Pattern& tool, const Settings& settings) {
  std::string changed;
  std::size_t copied = 0;
  while (const auto call = tool.Find(command, copied)) {
    changed += command.substr(copied, call->end - call->value.size() - copied);
    changed += ArgumentsWith(std::string(call->value), settings);
    copied = call->end;
  }
  return changed + command.substr(copied);
}

}  // namespace

Strings PlainCommands(const std::string& command, const pb::Recipe& recipe,
                      const pb::BuildResult& build) {
  const Pattern cmake = CallOf(R"(cmake(?=\s)(?!\s+(?:--build|--install|-E)\b))");
  const Pattern make = CallOf(R"(g?make(?![^\s;&|)]))");
  const std::vector<LanguageSettings> settings = SettingsOf(recipe, build);
  if (settings.empty()) return {};
  Strings commands;
  if (cmake.Find(command)) {
    const auto stated = Pattern(R"(CMAKE_BUILD_TYPE(?::STRING)?=["']?(\w+))").Find(command);
    const Strings types =
        stated ? Strings{boost::to_upper_copy(std::string(stated->value))} : Strings{"", "RELEASE"};
    for (const std::string& type : types)
      commands.push_back(CommandWith(command, cmake, ForCMake(settings, type, command)));
  } else if (make.Find(command)) {
    for (const bool links_with_flags : {false, true})
      commands.push_back(CommandWith(command, make, ForMake(settings, links_with_flags)));
    commands.push_back(CommandWith(command, make, ForMakeInCompiler(settings)));
  }
  commands.erase(std::unique(commands.begin(), commands.end()), commands.end());
  return commands;
}

}  // namespace qaas
