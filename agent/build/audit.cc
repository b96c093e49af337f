#include "agent/build/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "agent/build/elf_file.h"
#include "agent/build/evidence.h"
#include "agent/build/provenance.h"
#include "common/errors.h"
#include "toolchain/pgo.h"
#include "toolchain/recipes.h"

namespace qaas {
namespace {

constexpr std::string_view kBypassRemedy =
    "If it is left over from an earlier build, clean the source. If the build names a compiler by "
    "its full path, let it use {cc}, {cxx} and {fc}";

constexpr std::size_t kMostNamed = 5;

bool IsSharedLibrary(const LoggedStep& step) {
  return step.links && step.exit_code == 0 && Contains(step.flags, "-shared");
}

void RequireMatch(std::string_view key, const std::string& glob,
                  const std::vector<LoggedStep>& log) {
  if (WasCompiled(glob, log)) return;
  Strings compiled;
  for (const LoggedStep& step : log) {
    for (const LoggedSource& source : step.sources) compiled.push_back(source.path);
  }
  throw UserError(fmt::format("{} names '{}', which matches none of the compiled files ({})", key,
                              glob, FirstFew(compiled, kMostNamed)));
}

Evidence Gather(std::vector<LoggedStep> compiles, const LoggedStep& link, CompilerFinder& finder) {
  Evidence evidence{std::move(compiles), link};
  evidence.tools[link.compiler] = finder.Identify(link.compiler);
  for (const LoggedStep& step : evidence.compiles)
    evidence.tools[step.compiler] = finder.Identify(step.compiler);
  return evidence;
}

void RequireOwnCompiler(const Evidence& evidence, const pb::Variant& variant) {
  const auto require = [&](const LoggedStep& step) {
    if (!step.borrowed_compiler) return;
    throw UserError(
        fmt::format("{} has no compiler to stand in for {}", variant.compiler(), step.command));
  };
  std::ranges::for_each(evidence.compiles, require);
  require(evidence.link);
}

void AuditPgo(const pb::BuildTask::Pgo& pgo, const Evidence& evidence, const Families& families) {
  const pb::Tool& driver = evidence.tools.at(evidence.link.compiler);
  if (const Family* family = families.Find(driver.family()); family == nullptr || !family->pgo)
    throw UserError("qaas knows no PGO for " + Describe(driver));
  if (pgo.instrument()) return;
  if (const std::string fault = WhyProfileWasNotApplied(evidence.compiles); !fault.empty())
    throw UserError(fault);
}

}  // namespace

std::vector<fs::path> LinkedFiles(const fs::path& root, const std::vector<LoggedStep>& log) {
  std::set<fs::path> names;
  std::set<std::uintmax_t> sizes;
  for (const LoggedStep& step : log) {
    if (!step.links || step.exit_code != 0 || step.outputs.front().fingerprint.empty()) continue;
    names.insert(step.outputs.front().path.filename());
    sizes.insert(SizeIn(step.outputs.front().fingerprint));
  }
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (!fs::is_regular_file(entry.symlink_status())) continue;
    const bool suspect =
        names.contains(entry.path().filename()) || sizes.contains(entry.file_size());
    if (suspect && IsLinkedElf(entry) && FindLink(log, entry) != nullptr) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

bool RemovedAProgram(const std::vector<fs::path>& linked, const std::vector<LoggedStep>& log) {
  std::set<fs::path> left;
  for (const fs::path& file : linked) left.insert(FindLink(log, file)->outputs.front().path);
  return std::ranges::any_of(log, [&](const LoggedStep& step) {
    return step.links && step.exit_code == 0 && !left.contains(step.outputs.front().path) &&
           !fs::exists(step.outputs.front().path);
  });
}

fs::path FindExecutable(const std::string& stated, const fs::path& root,
                        const std::vector<LoggedStep>& log) {
  fs::path file = (root / stated).lexically_normal();
  if (!fs::is_regular_file(file)) {
    Strings made;
    std::vector<fs::path> namesakes;
    for (const fs::path& linked : LinkedFiles(root, log)) {
      made.push_back(linked.lexically_relative(root));
      if (linked.filename() == stated) namesakes.push_back(linked);
    }
    if (namesakes.size() != 1) {
      throw UserError(fmt::format(
          "the build ended without making {}; {}", stated,
          made.empty() ? "it linked nothing" : "it linked " + FirstFew(made, kMostNamed)));
    }
    file = namesakes.front();
  }
  // libtool leaves a script in the program's place.
  if (const fs::path real = file.parent_path() / ".libs" / file.filename();
      !IsLinkedElf(file) && IsLinkedElf(real))
    file = real;
  file = fs::canonical(file);
  if (!IsWithin(file, root)) throw UserError(stated + " is a link that leads out of the build");
  if (!IsLinkedElf(file)) {
    throw UserError(stated +
                    " is not a compiled program. If it is a wrapper script, "
                    "let build.executable name the program that it starts");
  }
  return file;
}

void Audit(const Audited& build, const Families& families, CompilerFinder& finder,
           pb::BuildResult& result) {
  const pb::Variant& variant = build.task.recipe().variant();
  const std::string name = build.executable.lexically_relative(build.root);
  const auto object_to = [&](const std::string& fault) {
    if (!IsAsShipped(variant))
      throw UserError(
          fmt::format("{}, so the variant had no effect there. {}", fault, kBypassRemedy));
    result.add_notes(ValidUtf8(fault + ", so its flags are not known."));
  };

  const LoggedStep* link = FindLink(build.log, build.executable);
  if (link == nullptr) {
    object_to(name + " was not linked through qaas's compilers");
    return;
  }
  if (link->exit_code != 0)
    throw UserError("linking " + name + " failed, though the build went on");

  // Any library may be loaded while the program runs.
  std::vector<const LoggedStep*> links = {link};
  for (const LoggedStep& step : build.log) {
    if (IsSharedLibrary(step)) links.push_back(&step);
  }
  Provenance provenance =
      TraceLinks(build.log, links, build.root, build.campaign.source().origin());
  if (!provenance.bypassed.empty()) {
    object_to(FirstFew(provenance.bypassed, kMostNamed) + " did not come through qaas's compilers");
  } else if (provenance.compiles.empty()) {
    object_to("no source of " + name + " came through qaas's compilers");
  }
  if (!provenance.prebuilt.empty()) {
    result.add_notes(ValidUtf8(
        "Linked as found, without a source: " + FirstFew(provenance.prebuilt, kMostNamed) + "."));
  }
  for (const pb::FileRule& rule : variant.files()) RequireMatch("files", rule.glob(), build.log);
  for (const std::string& glob : build.campaign.build().keep_flags())
    RequireMatch("build.keep_flags", glob, build.log);

  const Evidence evidence = Gather(std::move(provenance.compiles), *link, finder);
  RequireOwnCompiler(evidence, variant);
  *result.mutable_link_driver() = evidence.tools.at(link->compiler);
  if (build.task.has_pgo()) AuditPgo(build.task.pgo(), evidence, families);
  *result.mutable_facts() = FactsOf(evidence, families.rules());
  if (build.task.configured_as_baseline() && build.task.facts().openmp() &&
      !result.facts().openmp() && !Contains(link->flags, "-fno-openmp")) {
    throw UserError("it was built without OpenMP, which the baseline has");
  }
  for (pb::FlagGroup& group : FlagGroupsOf(evidence)) *result.add_flag_groups() = std::move(group);
  for (const LoggedStep& step : evidence.compiles) {
    for (const LoggedSource& source : step.sources) {
      result.mutable_compilers()->insert(
          {KeyOf(source.language), evidence.tools.at(step.compiler).banner()});
    }
  }
  result.set_relaxed_math(RelaxesMath(evidence, families));
  result.set_unoptimised(IsUnoptimised(evidence, families));
}

}  // namespace qaas
