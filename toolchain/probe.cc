#include "toolchain/probe.h"

#include <fmt/format.h>

#include "common/shell.h"
#include "common/subprocess.h"
#include "toolchain/recipes.h"
#include "toolchain/shim_folder.h"

namespace qaas {
namespace {

constexpr double kLongestStepSeconds = 120;
const PerLanguage<std::string> kExtension{{".c", ".cc", ".f90"}};

// These suit any language standard, and Fortran's fixed form too.
constexpr std::string_view kCKernel = R"(#ifdef _OPENMP
#include <omp.h>
#endif
{linkage} int count_{key}(void);
int count_{key}(void) {{
  int threads = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(2) reduction(+ : threads)
#endif
  threads += 1;
  return threads;
}}
)";

constexpr std::string_view kFortranKernel = R"(      subroutine count_fortran(threads)
      integer, intent(out) :: threads
      threads = 0
!$omp parallel num_threads(2) reduction(+:threads)
      threads = threads + 1
!$omp end parallel
      end subroutine
)";

constexpr std::string_view kCMain = R"({linkage} int count_{key}(void);
int main(void) {{ return count_{key}() >= {threads} ? 0 : 7; }}
)";

constexpr std::string_view kFortranMain = R"(      program probe
      interface
      subroutine count_fortran(threads)
      integer, intent(out) :: threads
      end subroutine
      end interface
      integer :: threads
      call count_fortran(threads)
      if (threads < {threads}) stop 7
      end program
)";
constexpr int kTooFewThreads = 7;

std::string Source(std::string_view pattern, Language language, bool openmp) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("key", KeyOf(language)),
                     fmt::arg("linkage", language == Language::kCxx ? "extern \"C\"" : ""),
                     fmt::arg("threads", openmp ? 2 : 1));
}

std::string FirstError(const Captured& captured) {
  const Strings lines = Split(Printable(captured.err + captured.out), '\n');
  for (const std::string& line : lines) {
    if (MatchesAny({"*rror*", "*cannot find*"}, line)) return line.substr(0, 300);
  }
  return lines.empty() ? fmt::format("exit code {}", captured.exit_code)
                       : lines.front().substr(0, 300);
}

class Probe {
 public:
  Probe(const pb::Recipe& recipe, const pb::ProjectFacts& needs, const fs::path& project,
        const Families& families, const Environment& environment, double timeout_seconds)
      : needs_(needs),
        timeout_(std::lround(std::ceil(std::min(timeout_seconds, kLongestStepSeconds)))),
        toolchain_(FindToolchain(recipe, recipe.variant().compiler())),
        project_(project),
        families_(families),
        config_(ConfigureShim(recipe, {}, project, families, environment)),
        commands_(CompilerCommands(config_, environment)),
        shim_(folder_.path() / "shim", config_, environment) {}

  std::optional<ProbeFailure> Run() {
    const Language linker = LanguageByKey(needs_.link_language()).value();
    std::vector<Language> languages = {linker};
    for (const std::string& key : needs_.languages()) {
      if (key != needs_.link_language()) languages.push_back(LanguageByKey(key).value());
    }

    Strings link = {"-o", In("probe")};
    for (const Language language : languages) {
      if (toolchain_ != nullptr && ToolOf(*toolchain_, language).path().empty()) {
        return ProbeFailure{
            fmt::format("{} has no {} compiler", Name(language), TitleOf(language))};
      }
      if (!Compile(language, KeyOf(language),
                   language == Language::kFortran ? kFortranKernel : kCKernel)) {
        return failure_;
      }
      // The others are linked whole, to show that they get their run-time libraries.
      if (language != linker) link.push_back(In(KeyOf(language) + ".o"));
    }
    Append(link, Strings{In("main.o"), In("libprobe.a")});
    const std::string subject = Name(linker) + " cannot ";
    if (Compile(linker, "main", linker == Language::kFortran ? kFortranMain : kCMain) &&
        Step({"ar", "rcs", In("libprobe.a"), In(KeyOf(linker) + ".o")},
             subject + "archive objects") &&
        Step(CompilerCall(linker, link), subject + "link " + Kind(linker)) &&
        Step({In("probe")}, subject + "make " + Kind(linker) + " that runs here")) {
      return std::nullopt;
    }
    return failure_;
  }

 private:
  std::string In(const std::string& name) const { return folder_.path() / name; }

  std::string Name(Language language) const {
    if (toolchain_ == nullptr) return Command(language);
    const pb::Tool& tool = ToolOf(*toolchain_, language);
    return Describe(tool.path().empty() ? LeadingTool(*toolchain_) : tool);
  }

  std::string Kind(Language language) const {
    return fmt::format("a {} program{}", TitleOf(language), needs_.openmp() ? " with OpenMP" : "");
  }

  std::string Command(Language language) const {
    const auto own = needs_.commands().find(KeyOf(language));
    return toolchain_ == nullptr && own != needs_.commands().end() ? own->second
                                                                   : commands_[language];
  }

  Strings CompilerCall(Language language, const Strings& arguments) const {
    Strings call = ShellSplit(Command(language));
    const Family* family =
        toolchain_ == nullptr ? nullptr : families_.Find(ToolOf(*toolchain_, language).family());
    if (needs_.openmp()) call.push_back(family != nullptr ? family->openmp_flag : "-fopenmp");
    Append(call, arguments);
    return call;
  }

  bool Compile(Language language, const std::string& stem, std::string_view pattern) {
    const std::string file = In(stem + kExtension[language]);
    WriteFile(file, Source(pattern, language, needs_.openmp()));
    return Step(CompilerCall(language, {"-c", file, "-o", In(stem + ".o")}),
                Name(language) + " cannot compile " + Kind(language));
  }

  bool Step(const Strings& arguments, const std::string& failure) {
    Captured captured = Capture(
        {.arguments = arguments, .environment = shim_.environment(), .folder = project_}, timeout_);
    if (captured.timed_out)
      captured.err = fmt::format("error: it did not end within {}\n",
                                 FormatDuration(double(timeout_.count())));
    if (arguments.size() == 1 && captured.exit_code == kTooFewThreads) {
      captured.err = "its parallel regions run on one thread\n";
    }
    failure_.log += "$ " + ShellJoin(arguments) + "\n" + captured.out + captured.err;
    std::string error = FirstError(captured);
    if (error.starts_with(In(""))) error.erase(0, error.find(": ") + 2);
    failure_.reason = ValidUtf8(failure + ": " + error);
    return captured.ok();
  }

  const pb::ProjectFacts& needs_;
  std::chrono::seconds timeout_;
  const pb::Toolchain* toolchain_;
  fs::path project_;
  const Families& families_;
  TemporaryFolder folder_;
  ShimConfig config_;
  PerLanguage<std::string> commands_;
  ShimFolder shim_;
  ProbeFailure failure_;
};

}  // namespace

std::optional<ProbeFailure> ProbeRecipe(const pb::Recipe& recipe, const pb::ProjectFacts& needs,
                                        const fs::path& project, const Families& families,
                                        const Environment& environment, double timeout_seconds) {
  return Probe(recipe, needs, project, families, environment, timeout_seconds).Run();
}

}  // namespace qaas
