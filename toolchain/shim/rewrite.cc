#include "toolchain/shim/rewrite.h"

#include <algorithm>

#include "common/errors.h"
#include "toolchain/shim/pgo_step.h"

namespace qaas {
namespace {

using Kind = Argument::Kind;
using Mode = CommandLine::Mode;

// What is done to one source, or to the link.
struct Choice {
  Compiler compiler;
  bool borrowed = false;
  bool replaces = false;
  Strings flags;
  // No linker reads two families' bytecode.
  bool forbids_lto = false;

  bool operator==(const Choice& other) const {
    return compiler.path == other.compiler.path && replaces == other.replaces &&
           flags == other.flags && forbids_lto == other.forbids_lto;
  }
};

bool ShapesCode(const Argument& flag) {
  static const Strings bookkeeping = {"-c",
                                      "-S",
                                      "-I*",
                                      "-L*",
                                      "-J*",
                                      "-M",
                                      "-M[DFGJMPQT]*",
                                      "-MMD",
                                      "-isystem*",
                                      "-iquote*",
                                      "-idirafter*",
                                      "-module",
                                      "-module-dir*",
                                      "-W[!l]*",
                                      "-Wl,-rpath*",
                                      "-Wl,--dependency-file*",
                                      "-Wl[!,]*",
                                      "-W",
                                      "-w",
                                      "-pedantic*",
                                      "-pipe",
                                      "-fdiagnostics-*"};
  return flag.kind == Kind::kFlag && !flag.IsFlagOf(bookkeeping);
}

bool HasLto(const Strings& flags) {
  bool lto = false;
  for (const std::string& flag : flags) {
    if (MatchesAny({"-flto", "-flto=*", "-fno-lto"}, flag)) lto = flag != "-fno-lto";
  }
  return lto;
}

class Rewriter {
 public:
  Rewriter(const ShimConfig& config, const Call& call)
      : config_(config),
        rules_(config.rules),
        call_(call),
        stand_in_(config.compilers.at(call.name)),
        line_(ParseCommandLine(call.words, stand_in_.language, config.rules)) {}

  std::vector<Step> Steps() const {
    if (IsProbe()) {
      return {
          {.compiler = Choose(config_.variant, stand_in_.language).compiler, .words = call_.words}};
    }
    const std::vector<Argument> sources = Sources();
    const Choice main = line_.mode == Mode::kLink ? ChooseForLink() : ChooseFor(sources.front());
    const auto agrees = [&](const Argument& source) { return ChooseFor(source) == main; };
    const std::size_t parts = sources.size() + (line_.mode == Mode::kLink ? 1 : 0);
    // Each source has a profile of its own.
    const bool apart = !config_.pgo.empty() && parts > 1;
    if (line_.mode != Mode::kPreprocess && (apart || !std::ranges::all_of(sources, agrees))) {
      return SplitSteps(main);
    }
    Step whole = Apply(main, line_);
    if (whole.remark_flags.empty() || parts == 1) return {std::move(whole)};
    std::vector<Step> steps = SplitSteps(main);
    // The whole call goes past the cache, which respells paths and so would change __FILE__.
    for (Step& step : steps) step.compiler.cache_key.clear();
    return steps;
  }

 private:
  std::vector<Argument> Sources() const {
    std::vector<Argument> sources;
    std::ranges::copy_if(line_.arguments, std::back_inserter(sources),
                         [](const Argument& argument) { return argument.kind == Kind::kSource; });
    return sources;
  }

  fs::path Absolute(const fs::path& file) const { return (call_.folder / file).lexically_normal(); }

  std::string InProject(const fs::path& file) const {
    return IsWithin(file, config_.root) ? file.lexically_relative(config_.root) : file;
  }

  // Known by its paths, or by making nothing.
  bool IsProbe() const {
    const auto in_probe = [&](const fs::path& file) {
      return std::ranges::any_of(rules_.probe_paths, [&](const std::string& glob) {
        return PathMatches(glob, InProject(Absolute(file)));
      });
    };
    bool has_input = false;
    for (const Argument& argument : line_.arguments) {
      const std::string& word = argument.words[0];
      if (argument.kind == Kind::kSource &&
          (word == "-" || word == "/dev/null" || in_probe(word))) {
        return true;
      }
      has_input |= argument.kind == Kind::kSource ||
                   (argument.kind == Kind::kLinkInput && line_.mode == Mode::kLink);
    }
    return !has_input || line_.output == "/dev/null" || in_probe(line_.output);
  }

  Choice Choose(const Treatment& treatment, Language language) const {
    // A C or C++ driver takes both languages, and knows best which libraries it links.
    const bool crosses =
        (language == Language::kFortran) != (stand_in_.language == Language::kFortran);
    Choice choice{.compiler = treatment.compilers[crosses ? language : stand_in_.language],
                  .replaces = !treatment.replacing[language].empty(),
                  .flags = treatment.replacing[language]};
    Append(choice.flags, treatment.added);
    if (choice.compiler.path.empty()) {
      choice.compiler = stand_in_.real;
      choice.borrowed = std::ranges::any_of(
          treatment.compilers.values, [](const Compiler& other) { return !other.path.empty(); });
    }
    if (choice.compiler.path.empty()) {
      throw UserError(call_.name + ": this variant has no " + TitleOf(language) + " compiler");
    }
    return choice;
  }

  const Treatment& ForLink() const { return config_.link ? *config_.link : config_.variant; }

  Choice ChooseFor(const Argument& source) const {
    const std::string path = InProject(call_.origin_of(Absolute(source.words[0])));
    const auto rule = std::ranges::find_if(config_.file_rules, [&](const Treatment& candidate) {
      return (candidate.only.empty() || std::ranges::binary_search(candidate.only, path)) &&
             (candidate.glob.empty() || PathMatches(candidate.glob, path));
    });
    Choice choice =
        Choose(rule != config_.file_rules.end() ? *rule : config_.variant, source.language);
    choice.forbids_lto = choice.compiler.path != Choose(ForLink(), source.language).compiler.path;
    return choice;
  }

  Choice ChooseForLink() const {
    Choice choice = Choose(ForLink(), stand_in_.language);
    // Objects of another language may be bytecode.
    for (const Strings& flags : ForLink().replacing.values) {
      for (const std::string& flag : flags) {
        if (MatchesAny(rules_.lto, flag) && !Contains(choice.flags, flag))
          choice.flags.push_back(flag);
      }
    }
    return choice;
  }

  // Each source alone and in order, since a Fortran module must come before its users.
  std::vector<Step> SplitSteps(const Choice& for_link) const {
    std::vector<Step> steps;
    CommandLine link{Mode::kLink, {}, line_.output};
    for (const Argument& argument : line_.arguments) {
      if (argument.kind == Kind::kSource) {
        const std::string object = call_.spare_objects + std::to_string(steps.size()) + ".o";
        steps.push_back(Apply(ChooseFor(argument), CompileAlone(argument, object)));
        link.arguments.push_back({.kind = Kind::kLinkInput, .words = {object}});
      } else if (!StatesLanguage(argument)) {
        link.arguments.push_back(argument);
      }
    }
    if (line_.mode == Mode::kLink) steps.push_back(Apply(for_link, link));
    return steps;
  }

  static bool StatesLanguage(const Argument& argument) {
    return argument.IsFlagOf({"-x", "-x[acfn]*"});
  }

  CommandLine CompileAlone(const Argument& source, const std::string& object) const {
    CommandLine line{.mode = Mode::kCompile};
    for (const Argument& flag : line_.arguments) {
      if (flag.kind == Kind::kFlag && !flag.IsFlagOf(rules_.link_only) && !StatesLanguage(flag) &&
          flag.words[0] != "-shared") {
        line.arguments.push_back(flag);
      }
    }
    if (!source.stated_language.empty())
      line.arguments.push_back({.words = {"-x", source.stated_language}});
    line.arguments.push_back(source);
    if (line_.mode == Mode::kLink) {
      line.output = object;
      line.arguments.push_back({.words = {"-c"}});
      line.arguments.push_back({.kind = Kind::kOutput, .words = {"-o", object}});
    }
    return line;
  }

  bool IsTarget(const Argument& flag) const {
    return flag.IsFlagOf(rules_.target_cpu) || flag.IsFlagOf(rules_.target_extension);
  }

  bool IsReplaced(const Argument& flag) const {
    if (IsTarget(flag)) {
      return flag.IsFlagOf(config_.project_target_flags) &&
             !flag.IsFlagOf(config_.file_target_flags);
    }
    return flag.IsFlagOf(rules_.optimisation) || flag.IsFlagOf(rules_.relaxed_math) ||
           flag.IsFlagOf(rules_.lto);
  }

  Step Apply(const Choice& choice, const CommandLine& line) const {
    const bool links = line.mode == Mode::kLink;
    LoggedStep log{.command = call_.name,
                   .compiler = choice.compiler.path,
                   .driver = stand_in_.language,
                   .links = links,
                   .borrowed_compiler = choice.borrowed,
                   .folder = call_.folder};
    std::vector<Argument> arguments;
    // A file's own target flags go after the variant's, which would undo them.
    std::vector<Argument> own_targets;
    for (const Argument& argument : line.arguments) {
      if (IsTarget(argument)) log.target_flags.push_back(argument.Text());
      if ((choice.replaces && IsReplaced(argument)) || argument.IsFlagOf(choice.compiler.lacks) ||
          (choice.forbids_lto && argument.IsFlagOf(rules_.lto))) {
        Append(log.removed, argument.words);
      } else {
        (choice.replaces && IsTarget(argument) ? own_targets : arguments).push_back(argument);
      }
    }
    const bool compiles = std::ranges::count(arguments, Kind::kSource, &Argument::kind) > 0;
    for (const Argument& flag : ParseFlags(choice.flags, rules_)) {
      if (!compiles && flag.IsFlagOf(rules_.compile_only)) continue;
      if (!links && flag.IsFlagOf(rules_.link_only)) continue;
      if (choice.forbids_lto && flag.IsFlagOf(rules_.lto)) continue;
      arguments.push_back(flag);
    }
    arguments.insert(arguments.end(), own_targets.begin(), own_targets.end());
    if (links)
      std::ranges::move(ParseFlags(config_.link_flags, rules_), std::back_inserter(arguments));

    Describe(line, arguments, log);
    for (const LoggedFile& output : log.outputs) {
      if (config_.fence.empty() || IsWithin(output.path, config_.fence) ||
          IsWithin(output.path, "/dev") || line.output == "-")
        continue;
      throw UserError(output.path.string() +
                      " lies outside the build's copy of the source, where variants would share "
                      "it; use a relative path, or {build}");
    }
    Strings remark_flags = RemarkFlagsFor(choice.compiler, line.mode, log);
    if (!remark_flags.empty()) {
      std::erase_if(arguments, [&](const Argument& flag) { return flag.IsFlagOf(rules_.remarks); });
    }
    if (!config_.pgo.empty()) HideRoot(arguments, config_.root, call_.folder);
    Step step{choice.compiler, Words(choice.compiler, arguments, compiles), line.mode, log,
              std::move(remark_flags)};
    AddPgo(choice, step);
    return step;
  }

  // Another compiler's counters would need a second run-time library.
  void AddPgo(const Choice& choice, Step& step) const {
    const auto flags = config_.pgo.find(choice.compiler.family);
    if (flags == config_.pgo.end() || choice.forbids_lto || step.mode == Mode::kPreprocess) return;
    if (step.mode == Mode::kLink) {
      Append(step.words, flags->second.link);
    } else {
      step.pgo = &flags->second;
      AddPgoFlags(*step.pgo, config_.root, step);
    }
  }

  Strings RemarkFlagsFor(const Compiler& compiler, Mode mode, const LoggedStep& log) const {
    const Strings& units = config_.remark_units;
    if (units.empty() || mode == Mode::kPreprocess) return {};
    Strings flags = compiler.remarks.always;
    if (log.links && HasLto(log.flags)) {
      Append(flags, compiler.remarks.lto_link);
      return flags;
    }
    const auto wanted = [&](const LoggedSource& source) {
      return Contains(units, source.path) || Contains(units, kEveryUnit);
    };
    return std::ranges::any_of(log.sources, wanted) ? flags : Strings();
  }

  Strings Words(const Compiler& compiler, const std::vector<Argument>& arguments,
                bool compiles) const {
    Strings words;
    if (compiles && !compiler.debug_flag.empty()) words.push_back(compiler.debug_flag);
    const auto sets_level = [&](const Argument& flag) {
      return flag.IsFlagOf(rules_.optimisation) || flag.IsFlagOf({"-g"});
    };
    if (compiles && !compiler.default_level.empty() && std::ranges::none_of(arguments, sets_level))
      words.push_back(compiler.default_level);
    if (compiles && !compiler.path_map_flag.empty()) {
      words.push_back(compiler.path_map_flag + "=" + config_.root.string() + "=.");
    }
    for (const Argument& argument : arguments) {
      // Path maps do not reach Fortran's run-time messages.
      const fs::path file = argument.words[0];
      if (argument.kind == Kind::kSource && IsWithin(file, config_.root) &&
          IsWithin(call_.folder, config_.root) && file == file.lexically_normal()) {
        words.push_back(file.lexically_relative(call_.folder));
      } else {
        Append(words, argument.words);
      }
    }
    return words;
  }

  void Describe(const CommandLine& line, const std::vector<Argument>& arguments,
                LoggedStep& log) const {
    Strings folders;
    Strings libraries;
    for (const Argument& argument : arguments) {
      const std::string& word = argument.words[0];
      if (ShapesCode(argument)) Append(log.flags, argument.words);
      if (argument.kind == Kind::kLinkInput) log.inputs.push_back({Absolute(word)});
      if (argument.IsFlagOf({"-L*"})) folders.push_back(Join(argument.words, "").substr(2));
      if (argument.IsFlagOf({"-l*"})) libraries.push_back(Join(argument.words, "").substr(2));
      if (argument.kind != Kind::kSource) continue;
      log.sources.push_back({InProject(call_.origin_of(Absolute(word))), argument.language});
      if (line.mode == Mode::kCompile && line.output.empty()) {
        log.outputs.push_back({Absolute(fs::path(word).filename().replace_extension(".o"))});
      }
    }
    if (!line.output.empty() || log.links) {
      log.outputs.push_back({Absolute(line.output.empty() ? "a.out" : line.output)});
    }
    for (const std::string& folder : folders) {
      for (const std::string& name : libraries) {
        Strings files = {"lib" + name + ".so", "lib" + name + ".a"};
        if (Contains(log.flags, "-static")) files = {files.back()};
        if (name.starts_with(':')) files = {name.substr(1)};
        const auto found = std::ranges::find_if(
            files, [&](const std::string& file) { return call_.exists(Absolute(folder) / file); });
        if (found != files.end()) log.inputs.push_back({Absolute(folder) / *found});
      }
    }
  }

  const ShimConfig& config_;
  const FlagRules& rules_;
  const Call& call_;
  const StandIn& stand_in_;
  const CommandLine line_;
};

}  // namespace

std::vector<Step> Rewrite(const ShimConfig& config, const Call& call) {
  return Rewriter(config, call).Steps();
}

}  // namespace qaas
