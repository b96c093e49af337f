// qaas-shim: stands in for compilers and archivers, under their names.
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/errors.h"
#include "common/shell.h"
#include "common/subprocess.h"
#include "toolchain/shim/pgo_step.h"
#include "toolchain/shim/rewrite.h"

namespace qaas {
namespace {

constexpr int kDeepestResponseFile = 16;

Strings ExpandResponseFiles(const Strings& words, int depth = 0) {
  Strings expanded;
  for (const std::string& word : words) {
    if (word.starts_with('@') && depth < kDeepestResponseFile && access(&word[1], R_OK) == 0) {
      Append(expanded, ExpandResponseFiles(ParseResponseFile(ReadFile(word.substr(1))), depth + 1));
    } else {
      expanded.push_back(word);
    }
  }
  return expanded;
}

// The real tools call each other by name, as gcc-ar does ar, and must not come back here.
Environment WithoutShim(Environment environment, const fs::path& links, const ShimConfig& config) {
  Strings path = Split(environment["PATH"], ':');
  std::erase_if(path, [&](const std::string& folder) { return IsWithin(folder, links); });
  environment["PATH"] = Join(path, ":");
  for (const Language language : kLanguages) {
    for (const std::string& name : MpiWrapperVariables(language)) environment.erase(name);
  }
  environment.insert(config.users_wrapper_variables.begin(), config.users_wrapper_variables.end());
  return environment;
}

class Shim {
 public:
  explicit Shim(const fs::path& folder)
      : folder_(folder),
        config_(DecodeShimConfig(ReadFile(folder / kShimConfigFile))),
        environment_(WithoutShim(CurrentEnvironment(), folder / kShimLinks, config_)),
        spare_(folder / ("spare-" + std::to_string(getpid()) + "/")) {}

  int Run(const std::string& name, const Strings& words) const {
    if (const auto tool = config_.tools.find(name); tool != config_.tools.end()) {
      Strings arguments = ShellSplit(tool->second);
      Append(arguments, words);
      return Subprocess({.arguments = arguments, .environment = environment_}).Wait();
    }
    if (!config_.compilers.contains(name)) return RunInPlaceOfCache(words);

    const Call call{.name = name,
                    .words = ExpandResponseFiles(words),
                    .folder = fs::current_path(),
                    .spare_objects = spare_,
                    .origin_of = [this](const fs::path& file) { return OriginOf(file); },
                    .exists = [](const fs::path& file) { return access(file.c_str(), F_OK) == 0; }};
    std::vector<Step> steps = Rewrite(config_, call);
    const bool had_response_file = call.words != words;
    if (had_response_file || steps.size() > 1) fs::create_directory(spare_);
    int exit_code = 0;
    for (Step& step : steps) {
      if (!step.remark_flags.empty()) AskForRemarks(step);
      exit_code = Compile(step, had_response_file);
      if (step.log) Log(step.mode, *step.log, exit_code);
      if (exit_code != 0) break;
    }
    RemoveTree(spare_);
    return exit_code;
  }

 private:
  // A cache in front of the shim cannot see the variant's flags, so `ccache cc` runs `cc`.
  static int RunInPlaceOfCache(const Strings& words) {
    if (words.empty() || words[0].starts_with('-')) return 0;
    return Subprocess({.arguments = words}).Wait();
  }

  // In a folder of its own, since compiles run side by side and one link may write several files.
  void AskForRemarks(Step& step) const {
    std::string folder = folder_ / "remarks-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) ThrowErrno("creating " + folder);
    step.log->remarks_folder = folder;
    const Placeholders known{.paths = {{"folder", folder}}};
    for (const std::string& flag : step.remark_flags) step.words.push_back(known.InText(flag));
  }

  int Compile(Step& step, bool through_response_file) const {
    Command command{.arguments = {step.compiler.path}, .environment = environment_};
    // GCC takes the largest -flto=N of its objects. Only without make does it keep to one partition
    // at a time, whose remarks then do not mix.
    if (!step.remark_flags.empty()) command.environment["MAKE"] = "false";
    if (through_response_file) {
      WriteFile(spare_ + "arguments", ResponseFileText(step.words));
      command.arguments.push_back("@" + spare_ + "arguments");
    } else {
      Append(command.arguments, step.words);
    }
    if (step.mode == CommandLine::Mode::kCompile && !step.compiler.cache_key.empty() &&
        step.log->sources.front().language != Language::kFortran) {
      command.arguments.insert(command.arguments.begin(), config_.ccache);
      std::erase_if(command.environment,
                    [](const auto& entry) { return entry.first.starts_with("CCACHE_"); });
      command.environment.insert(config_.ccache_environment.begin(),
                                 config_.ccache_environment.end());
      command.environment["CCACHE_COMPILERCHECK"] = "string:" + step.compiler.cache_key;
      // A hit would write no remarks. Going past the cache would spell paths unlike the timed
      // build.
      if (!step.remark_flags.empty()) command.environment["CCACHE_RECACHE"] = "1";
    }
    if (step.pgo == nullptr || !config_.uses_profile) return Subprocess(command).Wait();
    const Descriptor errors = MemoryFile();
    command.descriptors[STDERR_FILENO] = errors.get();
    command.environment["LC_ALL"] = "C";
    const int exit_code = Subprocess(command).Wait();
    Rewind(errors);
    const std::string diagnostics = ReadAll(errors);
    std::fwrite(diagnostics.data(), 1, diagnostics.size(), stderr);
    NoteUseOfProfile(diagnostics, *step.pgo, step);
    return exit_code;
  }

  // CMake with Ninja preprocesses a Fortran source, then compiles the result under another name.
  fs::path OriginNote(const fs::path& file) const {
    return folder_ / ("origin-" + Fingerprint(file.native()));
  }

  fs::path OriginOf(const fs::path& file) const {
    const fs::path note = OriginNote(file);
    return fs::exists(note) ? config_.root / ReadFile(note) : file;
  }

  void Log(CommandLine::Mode mode, LoggedStep& step, int exit_code) const {
    if (mode == CommandLine::Mode::kPreprocess) {
      if (step.sources.size() == 1 && step.outputs.size() == 1) {
        WriteFile(OriginNote(step.outputs[0].path), step.sources[0].path);
      }
      return;
    }
    step.exit_code = exit_code;
    const auto take_fingerprint = [](LoggedFile& file) {
      std::error_code error;
      if (fs::is_regular_file(file.path, error))
        file.fingerprint = Fingerprint(ReadFile(file.path));
    };
    for (LoggedFile& output : step.outputs) take_fingerprint(output);
    for (LoggedFile& input : step.inputs) {
      if (!MatchesAny({"*.a", "*.so", "*.so.*"}, input.path)) take_fingerprint(input);
    }
    const Descriptor log = Open(folder_ / kShimLogFile, O_WRONLY | O_APPEND | O_CREAT);
    flock(log.get(), LOCK_EX);
    WriteAll(log, Encode(step));
  }

  fs::path folder_;
  ShimConfig config_;
  Environment environment_;
  std::string spare_;
};

// argv[0] may be a bare name, and /proc/self/exe has lost the link that was called.
fs::path CalledPath() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes a pointer as a number.
  fs::path path = fs::absolute(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  while (!fs::exists(path.parent_path() / ".." / kShimConfigFile) && fs::is_symlink(path)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return fs::canonical(path.parent_path()) / path.filename();
}

}  // namespace
}  // namespace qaas

int main(int argc, char** argv) {
  try {
    const std::filesystem::path called = qaas::CalledPath();
    return qaas::Shim(called.parent_path().parent_path())
        .Run(called.filename(), {argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "qaas-shim: %s\n", error.what());
    return 127;
  }
}
