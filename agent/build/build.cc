#include "agent/build/build.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "agent/build/audit.h"
#include "agent/build/bundle.h"
#include "agent/build/compile_cache.h"
#include "agent/build/elf_file.h"
#include "agent/build/failure_cause.h"
#include "agent/build/identity.h"
#include "agent/build/provenance.h"
#include "agent/build/stale_products.h"
#include "agent/process/bounded_log.h"
#include "agent/process/disk_guard.h"
#include "agent/process/launch.h"
#include "agent/remarks/gather.h"
#include "common/blobs/archive.h"
#include "common/errors.h"
#include "toolchain/mpi_commands.h"
#include "toolchain/pgo.h"
#include "toolchain/probe.h"
#include "toolchain/recipes.h"
#include "toolchain/shim_folder.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

constexpr std::size_t kLogBytesAtEachEnd = 1 << 20;
constexpr std::size_t kTailLines = 20;

class BuildEnded : public std::runtime_error {
 public:
  BuildEnded(pb::BuildResult::Status how, const std::string& reason)
      : std::runtime_error(reason), status(how) {}
  pb::BuildResult::Status status;
};

template <typename Map>
void SetAll(Environment& environment, const Map& stated, const Placeholders& known) {
  for (const auto& [name, value] : stated) environment[name] = known.InText(value);
}

class Builder {
 public:
  Builder(const pb::Assignment& assignment, const fs::path& cache_folder, Workspace& workspace)
      : campaign_(assignment.campaign()),
        task_(assignment.task().build()),
        variant_(task_.recipe().variant()),
        workspace_(workspace),
        root_(workspace.folder() / "source"),
        cache_{cache_folder, assignment.task().node_class(),
               workspace.folder() / "cache-statistics"},
        known_(CommonPlaceholders(campaign_, variant_)),
        redactor_(RedactorFor(campaign_, {})) {
    const std::uint32_t most = campaign_.build().jobs();
    known_.values["jobs"] =
        std::to_string(most == 0 ? assignment.cpu_count() : std::min(most, assignment.cpu_count()));
    known_.paths["build"] = root_;
    known_.paths["executable"] = root_ / known_.InText(campaign_.build().executable());
  }

  pb::BuildResult Build() {
    const DiskGuard disk(workspace_.folder());
    try {
      BuildOrThrow();
      result_.set_status(pb::BuildResult::BUILT);
    } catch (const BuildEnded& ended) {
      Reject(ended.status, ended.what());
    } catch (const UserError& fault) {
      Reject(pb::BuildResult::FAILED, fault.what());
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      // Remarks are not worth the campaign, which a task's error would stop.
      if (!ForRemarks()) throw;
      Reject(pb::BuildResult::FAILED, error.what());
    }
    RemoveTree(root_);
    if (ForRemarks()) return RemarksResult();
    if (result_.status() != pb::BuildResult::BUILT) disk.ThrowIfStillFull();
    for (pb::FlagGroup& group : *result_.mutable_flag_groups()) {
      for (std::string& flag : *group.mutable_flags()) flag = Shown(flag);
    }
    SetAsideFileLists();
    result_.set_log_digest(workspace_.PublishText(Shown(log_.Text())));
    return result_;
  }

 private:
  std::string Shown(std::string text) const {
    boost::replace_all(text, root_.native(), "{build}");
    return redactor_.Shown(std::move(text));
  }

  bool ForRemarks() const { return !task_.remarks_for().empty(); }

  pb::BuildResult RemarksResult() {
    pb::BuildResult result;
    result.set_status(result_.status());
    result.set_reason(result_.reason());
    result.set_instructions_digest(result_.instructions_digest());
    result.set_cached_compiles(result_.cached_compiles());
    for (const std::string& note : remarks_.notes) result.add_notes(Shown(note));
    for (pb::LoopRemarks& loop : remarks_.loops) {
      for (pb::CompilerRemark& remark : *loop.mutable_remarks()) {
        remark.set_file(Shown(remark.file()));
        remark.set_message(Shown(remark.message()));
      }
      *result.add_remarks() = std::move(loop);
    }
    return result;
  }

  // Only a profile and a blame need them whole.
  void SetAsideFileLists() {
    constexpr int kListedFiles = 8;
    pb::CompiledFiles compiled;
    *compiled.mutable_groups() = result_.flag_groups();
    compiled.set_root(root_);
    if (!campaign_.blamed().empty() && !task_.recipe().has_blend()) {
      std::set<std::string> files;
      for (const pb::FlagGroup& group : compiled.groups())
        files.insert(group.files().begin(), group.files().end());
      result_.mutable_source_files()->Assign(files.begin(), files.end());
    }
    result_.set_compiled_files_digest(workspace_.PublishText(compiled.SerializeAsString()));
    for (pb::FlagGroup& group : *result_.mutable_flag_groups()) {
      while (group.files_size() > kListedFiles) group.mutable_files()->RemoveLast();
    }
  }

  void Reject(pb::BuildResult::Status status, const std::string& reason) {
    constexpr std::size_t kLongestReason = 600;
    result_.set_status(status);
    result_.set_reason(ValidUtf8(Shown(reason).substr(0, kLongestReason)));
    result_.set_log_tail(LastLines(Shown(log_.Text()), kTailLines));
    log_.Append("qaas: " + reason + "\n");
  }

  void BuildOrThrow() {
    const Environment loaded = RecipeEnvironment(CampaignEnvironment(campaign_), task_.recipe());
    environment_ = loaded;
    environment_["TMPDIR"] = workspace_.folder() / "tmp";
    fs::create_directory(environment_["TMPDIR"]);
    CopySource();
    AddCompilerPlaceholders(Config(), environment_, known_);
    SetAll(environment_, campaign_.build().env(), known_);
    SetAll(environment_, variant_.env(), known_);
    // Again, since `env` may have set CC.
    AddCompilerPlaceholders(Config(), environment_, known_);
    redactor_ = RedactorFor(campaign_, environment_);
    if (!ForRemarks() && !task_.recipe().has_blend()) Probe();
    if (task_.has_pgo()) PreparePgo();

    // Which of the project's target flags are single files' own shows only in a build. Until then
    // they stay, since those files may not compile without.
    Strings replaced = ToStrings(task_.facts().project_target_flags());
    BuiltTree built = Compile(replaced);
    if (KeptProjectTargetFlag(replaced)) {
      log_.Append("qaas: building again, without the project's own target flags\n");
      replaced = ToStrings(result_.facts().project_target_flags());
      CopySource();
      built = Compile(replaced);
    }
    Pack(built, loaded);
    if (task_.pgo().has_merged_by()) PublishProfile();
  }

  double TimeoutSeconds() const {
    return task_.has_timeout_seconds() ? task_.timeout_seconds()
                                       : campaign_.build().timeout_seconds();
  }

  fs::path PgoFolder() const { return workspace_.folder() / "pgo"; }

  void PreparePgo() {
    const pb::BuildTask::Pgo& pgo = task_.pgo();
    if (pgo.instrument()) {
      // For the programs that the build itself runs.
      environment_.merge(CountingInto(PgoFolder(), families_));
      return;
    }
    const TemporaryFolder unpacked(workspace_.folder());
    Unpack(workspace_.Blob(pgo.data_digest()), unpacked.path());
    fs::rename(unpacked.path() / "pgo", PgoFolder());
    if (pgo.has_merged_by()) MergeCounts(PgoFolder(), pgo.merged_by(), families_, environment_);
  }

  void PublishProfile() {
    const fs::path archive = workspace_.folder() / "profile";
    ArchiveWriter writer(archive);
    writer.AddTree(PgoFolder(), "pgo");
    writer.Finish();
    result_.set_pgo_digest(workspace_.PublishFile(archive));
  }

  void CopySource() {
    RemoveTree(root_);
    Unpack(workspace_.Blob(campaign_.source().digest()), root_);
    for (const pb::Input& input : campaign_.build().inputs()) AddInput(input);
    // __DATE__ and __TIME__ would make equal builds differ.
    environment_.try_emplace("SOURCE_DATE_EPOCH", std::to_string(AgeStaleProducts(root_)));
    if (const fs::path stale = known_.paths.at("executable"); IsLinkedElf(stale)) fs::remove(stale);
  }

  void AddInput(const pb::Input& input) const {
    const fs::path target = root_ / input.name();
    fs::create_directories(target.parent_path());
    RemoveTree(target);
    if (input.has_node_path()) {
      if (!fs::exists(input.node_path()))
        throw UserError("the input " + input.node_path() + " is not on this node");
      // A copy, since a build may write to it.
      fs::copy(input.node_path(), target, fs::copy_options::recursive);
      return;
    }
    const TemporaryFolder unpacked(workspace_.folder());
    Unpack(workspace_.Blob(input.digest()), unpacked.path());
    fs::rename(unpacked.path() / "input", target);
  }

  ShimConfig Config() const {
    return ConfigureShim(task_.recipe(), ToStrings(campaign_.build().keep_flags()), root_,
                         families_, environment_);
  }

  void Probe() {
    if (task_.facts().languages().empty()) return;
    pb::ProjectFacts needs = task_.facts();
    // Its vars may be what turns OpenMP off.
    if (!task_.configured_as_baseline() && !variant_.vars().empty())
      needs.set_openmp(campaign_.run().threads() > 1 && needs.openmp());
    if (Contains(variant_.flags().all(), "-fno-openmp") ||
        Contains(variant_.flags().add(), "-fno-openmp"))
      needs.set_openmp(false);
    if (const auto failure =
            ProbeRecipe(task_.recipe(), needs, root_, families_, environment_, TimeoutSeconds())) {
      log_.Append(failure->log);
      throw BuildEnded(pb::BuildResult::SKIPPED, failure->reason);
    }
  }

  BuiltTree Compile(const Strings& replaced_target_flags) {
    result_.Clear();
    ShimConfig config = Config();
    config.project_target_flags = replaced_target_flags;
    config.fence = workspace_.folder();
    config.remark_units = UnitsToAsk(task_);
    if (task_.pgo().instrument()) {
      Instrument(config, families_, campaign_.run().threads() > 1);
    } else if (task_.has_pgo()) {
      UseProfile(config, families_, PgoFolder());
    }
    fs::remove(cache_.statistics);
    cache_.Attach(config, task_.recipe(), families_, environment_);
    const TemporaryFolder shim_folder(workspace_.folder());
    const ShimFolder shim(shim_folder.path(), config, environment_);

    const std::string command =
        known_.InCommand(task_.has_command() ? task_.command() : campaign_.build().command());
    log_.Append("$ " + command + "\n");
    const Launched ran =
        RunCommand({.command = command,
                    .environment = shim.environment(),
                    .folder = root_,
                    .timeout_seconds = TimeoutSeconds(),
                    .merge_streams = true,
                    .on_output = [&](Stream, std::string_view bytes) { log_.Append(bytes); },
                    .reason_to_stop = DiskGuard(root_)});
    if (ran.timed_out)
      throw BuildEnded(pb::BuildResult::TIMED_OUT, "the build " + ran.HowItEnded());
    if (!ran.ok()) throw UserError("the build " + ran.HowItEnded() + Cause());

    const std::vector<LoggedStep> steps = shim.ReadLog();
    BuiltTree built{root_, Executable(steps), LinkedFiles(root_, steps)};
    removed_a_program_ = RemovedAProgram(built.linked, steps);
    CompilerFinder finder(families_, environment_);
    Audit({campaign_, task_, root_, built.executable, steps}, families_, finder, result_);
    if (const LoggedStep* link = FindLink(steps, built.executable))
      built.link_driver = link->compiler;
    if (ForRemarks()) remarks_ = GatherRemarks(task_, steps, root_, families_, finder);
    result_.set_build_seconds(ran.seconds);
    result_.set_cached_compiles(cache_.Hits());
    if (result_.cached_compiles() == 0) result_.set_build_cpu_seconds(ran.cpu_seconds);
    return built;
  }

  std::string Cause() const {
    Strings wrapper_words;
    for (const fs::path& wrapper : MpiWrappersOnPath(environment_))
      Append(wrapper_words, WrappedCommand(wrapper, environment_));
    return FailureCause(log_.Text(), wrapper_words);
  }

  fs::path Executable(const std::vector<LoggedStep>& steps) const {
    try {
      return FindExecutable(known_.InText(campaign_.build().executable()), root_, steps);
    } catch (const UserError& missing) {
      if (std::ranges::all_of(steps, [](const LoggedStep& step) { return step.exit_code == 0; }))
        throw;
      throw UserError(missing.what() + Cause());
    }
  }

  bool KeptProjectTargetFlag(const Strings& replaced) const {
    const auto replaces = [](const pb::Flags& flags) {
      return std::ranges::any_of(
          kLanguages, [&](Language language) { return !ReplacingFlags(flags, language).empty(); });
    };
    return (replaces(variant_.flags()) ||
            std::ranges::any_of(variant_.files(), replaces, &pb::FileRule::flags)) &&
           !std::ranges::all_of(result_.facts().project_target_flags(),
                                [&](const std::string& flag) { return Contains(replaced, flag); });
  }

  void Pack(const BuiltTree& built, Environment run_environment) {
    SetAll(run_environment, campaign_.run().env(), known_);
    SetAll(run_environment, variant_.env(), known_);
    const fs::path archive = workspace_.folder() / "bundle";
    const PackedBundle packed = PackBundle(built, run_environment, families_, workspace_.folder(),
                                           ForRemarks() ? std::nullopt : std::optional(archive));
    if (packed.openmp_runtimes.size() > 1) {
      const std::string fault = "loads two OpenMP runtimes (" + Join(packed.openmp_runtimes, ", ") +
                                "), whose threads would fight for the cores";
      if (!variant_.compiler().empty()) throw UserError("it " + fault);
      result_.add_notes("The program " + fault + ".");
    }
    // All that can be told of a build that went past the shim.
    if (!result_.has_facts()) result_.mutable_facts()->set_openmp(!packed.openmp_runtimes.empty());
    if (!RunReachesBuild(campaign_, variant_)) {
      result_.add_notes(
          "The run names neither {executable} nor {build}, so it does not time this build.");
    }
    if (packed.names_build_folder) {
      result_.add_notes(
          "The build writes its own folder's path into the program; that folder is gone when the "
          "program runs.");
    }
    *result_.mutable_bundle() = packed.bundle;
    if (!ForRemarks()) result_.mutable_bundle()->set_digest(workspace_.PublishFile(archive));
    // What a removed program wrote cannot be compared, so such a build is like no other.
    result_.set_identity(EntrantIdentity(
        packed.code_digest + (removed_a_program_ ? campaign_.id() + " " + variant_.name() : ""),
        task_.recipe()));
    result_.set_instructions_digest(packed.instructions_digest);
    result_.set_code_bytes(packed.code_bytes);
  }

  const pb::Campaign& campaign_;
  const pb::BuildTask& task_;
  const pb::Variant& variant_;
  Workspace& workspace_;
  const Families families_ = Families::Load();
  const fs::path root_;
  const CompileCache cache_;
  Placeholders known_;
  Redactor redactor_;
  Environment environment_;
  BoundedLog log_{kLogBytesAtEachEnd};
  pb::BuildResult result_;
  GatheredRemarks remarks_;
  bool removed_a_program_ = false;
};

}  // namespace

pb::BuildResult BuildVariant(const pb::Assignment& assignment, const fs::path& cache_folder,
                             Workspace& workspace) {
  return Builder(assignment, cache_folder, workspace).Build();
}

}  // namespace qaas
