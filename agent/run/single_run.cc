#include "agent/run/single_run.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <thread>

#include "agent/check/excerpt.h"
#include "agent/check/judge.h"
#include "agent/launch/command_line.h"
#include "agent/process/bounded_log.h"
#include "agent/process/disk_guard.h"
#include "agent/process/launch.h"
#include "agent/run/findings.h"
#include "agent/run/inputs.h"
#include "agent/run/program_run.h"
#include "agent/run/run_environment.h"
#include "agent/run/seated_entrant.h"
#include "toolchain/recipes.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

using Result = pb::RunResult;

constexpr std::size_t kLogBytesAtEachEnd = 8 << 10;
// The variant's time-out follows from the program's time, which says nothing of its helpers'.
constexpr double kUntimedSeconds = 3600;

// Of the task's own node.
std::vector<int> CpusHere(const RunOrder& order) {
  return AllCpus({order.seated.seating.begin(),
                  order.seated.seating.begin() + std::ranges::count(order.seated.nodes, 0)});
}

// The files that checks and metrics read.
Strings FilesRead(const pb::Campaign& campaign, bool first_run) {
  Strings globs;
  for (const pb::Check& check : campaign.checks()) {
    if (first_run || !check.command().once())
      globs.push_back(check.has_command() ? "**" : check.in());
  }
  for (const pb::Metric& metric : campaign.metrics()) globs.push_back(metric.in());
  std::erase_if(globs, [](const std::string& in) { return in == "stdout" || in == "stderr"; });
  return globs;
}

void RecordRanks(const RunOrder& order, const std::vector<Launched>& ranks, Result& result) {
  const Seating& seating = order.seated.seating;
  std::set<int> reached;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    const Launched& launched = ranks[index];
    pb::RankRun& rank = *result.add_rank_runs();
    rank.mutable_cpus()->Assign(seating[index].begin(), seating[index].end());
    if (order.seated.campaign.run().nodes() > 1)
      rank.set_node(order.nodes.all()[order.seated.nodes[index]].name);
    rank.set_seconds(launched.seconds);
    rank.set_cpu_seconds(launched.cpu_seconds);
    reached.insert(launched.cpus.begin(), launched.cpus.end());
    for (const std::vector<int>& mask : launched.thread_masks) {
      rank.add_thread_masks(FormatCpus(mask));
      reached.insert(mask.begin(), mask.end());
    }
    // It ended before the first look.
    if (launched.thread_masks.empty()) rank.add_thread_masks(FormatCpus(launched.cpus));
  }
  result.set_cpus(FormatCpus({reached.begin(), reached.end()}));
}

// Each step returns whether the run is still good.
class SingleRun {
 public:
  SingleRun(const RunOrder& order, Workspace& workspace, const RunFolders& folders,
            CommandRunner& commands)
      : order_(order),
        campaign_(order.seated.campaign),
        entrant_(order.seated.entrant),
        seating_(order.seated.seating),
        run_(campaign_.run()),
        workspace_(workspace),
        commands_(commands),
        home_(folders.home()),
        folder_(folders.current()),
        temporary_(folders.temporary()),
        bundle_(workspace.Unpacked(entrant_.bundle().digest())) {
    const pb::Variant& variant = entrant_.recipe().variant();
    placeholders_ = CommonPlaceholders(campaign_, variant);
    placeholders_.paths["executable"] = bundle_ / entrant_.bundle().executable();
    placeholders_.paths["build"] = bundle_ / "tree";
    environment_ = EnvironmentOf(seating_.front());
    result_.set_variant(variant.name());
  }

  Result TimeEmptyRanks() {
    Stage();
    const LaunchedRanks launched = RunEmptyRanks(Program()).value_or(
        LaunchedRanks{.failure = "MPI cannot be started without the program"});
    Gather();
    if (Passes(Result::RUN_FAILED, launched.failure)) {
      result_.set_status(Result::OK);
      result_.set_seconds(launched.seconds);
    }
    return result_;
  }

  Result Perform(std::string& reference_digest) {
    if (!reference_digest.empty()) reference_ = workspace_.Unpacked(reference_digest);
    Judge judge(campaign_, {folder_, home_, reference_}, order_.first_run);
    const bool ran = PlaceInputs() && Prepare() && Stage() && RanksMeet() && Time(judge);
    Gather();
    if (ran && Passes(Result::WRONG_OUTPUT, judge.Fault()) &&
        (order_.training || CheckAgainstReference(judge, reference_digest))) {
      result_.set_status(Result::OK);
      for (const pb::MetricValue& metric : judge.metrics()) *result_.add_metrics() = metric;
    }
    if (order_.first_run || result_.status() != Result::OK) result_.set_output(Shown(log_));
    return result_;
  }

  bool not_started() const { return not_started_; }

 private:
  bool Passes(Result::Status otherwise, const std::string& fault) {
    if (fault.empty()) return true;
    result_.set_status(otherwise);
    result_.set_reason(Shown(fault));
    return false;
  }

  bool PlaceInputs() {
    return std::ranges::all_of(run_.inputs(), [&](const pb::Input& input) {
      return Passes(Result::RUN_FAILED, PlaceRunInput(input, placeholders_, workspace_, folder_,
                                                      entrant_.inputs_digest()));
    });
  }

  bool Prepare() {
    if (run_.prepare().empty()) return true;
    std::string output;
    const Launched launched = RunUntimed(placeholders_.InCommand(run_.prepare()), output);
    if (launched.ok()) return true;
    Log("prepare", output);
    return Passes(launched.timed_out ? Result::TIMED_OUT : Result::RUN_FAILED,
                  "`prepare` " + launched.HowItEnded());
  }

  // After `prepare`, which runs on this node alone.
  bool Stage() {
    Strings node_paths;
    for (const pb::Input& input : run_.inputs()) {
      if (input.has_node_path()) node_paths.push_back(input.node_path());
    }
    staged_ = true;
    order_.nodes.Stage(run_.nodes(), temporary_);
    return Passes(Result::RUN_FAILED, order_.nodes.Stage(run_.nodes(), folder_,
                                                         BlobsOfRun(run_, entrant_), node_paths));
  }

  void Gather() {
    if (!staged_) return;
    order_.nodes.Gather(run_.nodes(), temporary_, {});
    const Strings clashes =
        order_.nodes.Gather(run_.nodes(), folder_, FilesRead(campaign_, order_.first_run));
    if (clashes.empty()) return;
    result_.add_findings(
        "Ranks on several nodes each wrote their own " + Shown(clashes.front()) +
        ", and checks saw only the first node's. For ranks that write one file together, "
        "set QAAS_SCRATCH to a folder that the nodes share.");
  }

  // A program whose ranks do not may well give the right answer, so no check would tell.
  bool RanksMeet() {
    if (!order_.first_run || run_.ranks() < 2) return true;
    return Passes(Result::RUN_FAILED, RunEmptyRanks(Program()).value_or(LaunchedRanks()).failure);
  }

  ProgramRun Program() const {
    ProgramRun program{.run = run_,
                       .bundle = entrant_.bundle(),
                       .placeholders = placeholders_,
                       .environment = environment_,
                       .spare_folder = home_,
                       .node_of_rank = order_.seated.nodes,
                       .nodes = order_.nodes,
                       .commands = commands_};
    for (std::size_t rank = 0; rank < seating_.size(); ++rank) {
      Launch& launch =
          program.ranks.emplace_back(LaunchOf(placeholders_.InCommand(run_.command())));
      launch.cpus = seating_[rank];
      launch.environment = WithBundle(EnvironmentOf(launch.cpus));
      launch.timeout_seconds = entrant_.timeout_seconds();
      launch.watch_threads = true;
      if (order_.sampling != nullptr) launch.sampling = order_.sampling->request(rank);
    }
    return program;
  }

  bool Time(Judge& judge) {
    // Apart, so that a flood of output cannot push an error message out.
    BoundedLog out(kLogBytesAtEachEnd);
    BoundedLog err(kLogBytesAtEachEnd);
    BoundedLog launcher(kLogBytesAtEachEnd);
    ProgramRun program = Program();
    program.on_output = [&](Stream stream, std::string_view bytes) {
      (stream == Stream::kStdout ? out : err).Append(bytes);
      (stream == Stream::kStdout ? judge.out() : judge.err()).Append(bytes);
    };
    program.on_launcher_output = [&](Stream /*stream*/, std::string_view bytes) {
      launcher.Append(bytes);
    };
    const LaunchedRanks launched = RunProgram(program);
    not_started_ = launched.not_started;
    if (order_.sampling != nullptr) {
      order_.sampling->read(launched.seconds,
                            [&](std::string text) { return Shown(std::move(text)); });
    }
    log_ = out.Text();
    Log("stderr", err.Text());
    // Its pages on a rank that failed would push out that rank's own last words.
    if (launched.launcher_failed) Log("launcher", launcher.Text());
    if (run_.ranks() == 0 && (judge.out().overflowed() || judge.err().overflowed())) {
      result_.add_findings(
          "The program wrote so much that its output was checked while it ran, which may have "
          "slowed it; write the output to a file instead.");
    }
    std::string failure = launched.failure;
    if (!failure.empty() && !not_started_ && order_.first_run && run_.nodes() > 1 &&
        !order_.nodes.share_files()) {
      failure +=
          ". Each node has its own copy of the run's folder; if ranks read each other's files, set "
          "QAAS_SCRATCH to a folder that the nodes share";
    }
    return Passes(launched.timed_out ? Result::TIMED_OUT : Result::RUN_FAILED, failure) &&
           Record(launched);
  }

  bool Record(const LaunchedRanks& launched) {
    RecordRanks(order_, launched.ranks, result_);
    Strings findings = CpuFindings(seating_, launched.ranks);
    if (findings.empty() && !entrant_.has_layout())
      findings = IdleFindings(seating_, launched.ranks);
    for (const std::string& finding : findings) result_.add_findings(finding);
    if (run_.ranks() > 1 && !entrant_.bundle().has_mpi()) {
      result_.add_findings(
          "The program is linked with no MPI library, so each rank may be a copy that does all the "
          "work.");
    }
    if (!Passes(Result::RUN_FAILED, PlacementFault(seating_, launched.ranks, run_.ranks() > 0))) {
      return false;
    }
    result_.set_seconds(launched.seconds);
    for (const Launched& rank : launched.ranks) {
      result_.set_cpu_seconds(result_.cpu_seconds() + rank.cpu_seconds);
      result_.set_max_rss_bytes(std::max(result_.max_rss_bytes(), rank.max_rss_bytes));
    }
    return true;
  }

  bool CheckAgainstReference(const Judge& judge, std::string& reference_digest) {
    const std::string digest = reference_ ? reference_digest : PublishReference(judge);
    if (!RunCheckCommands(judge)) return false;
    reference_digest = digest;
    return true;
  }

  // Before any command check, which may write in the folder and which reads the reference.
  std::string PublishReference(const Judge& judge) {
    const fs::path archive = home_ / "reference";
    judge.WriteReference(archive);
    std::string digest = workspace_.PublishFile(archive);
    reference_ = workspace_.Unpacked(digest);
    return digest;
  }

  bool RunCheckCommands(const Judge& judge) {
    Placeholders placeholders = placeholders_;
    judge.AddCommandPaths(*reference_, placeholders);
    for (const pb::Check& check : campaign_.checks()) {
      if (!check.has_command() || (check.command().once() && !order_.first_run)) continue;
      std::string output;
      const Launched launched =
          RunUntimed(placeholders.InCommand(check.command().command()), output);
      if (launched.ok()) continue;
      Log("check", output);
      const std::string last_line = LastLines(Shown(output), 1);
      return Passes(Result::WRONG_OUTPUT, "the check " + Excerpt(Trim(check.command().command())) +
                                              " " + launched.HowItEnded() +
                                              (last_line.empty() ? "" : ": " + Excerpt(last_line)));
    }
    return true;
  }

  Environment EnvironmentOf(const std::vector<int>& cpus) const {
    return RunEnvironment(order_.recipe_environment, run_, entrant_.recipe().variant(),
                          placeholders_, {cpus, temporary_, order_.padding_bytes});
  }

  Environment WithBundle(Environment environment) const {
    std::vector<fs::path> libraries;
    for (const std::string& name : entrant_.bundle().library_folders()) {
      libraries.push_back(bundle_ / name);
    }
    return WithLibraries(std::move(environment), libraries);
  }

  Launch LaunchOf(const std::string& command) const {
    return {.command = Unforgiving(command),
            .environment = environment_,
            .folder = folder_,
            .cpus = CpusHere(order_),
            .reason_to_stop = DiskGuard(workspace_.folder())};
  }

  Launched RunUntimed(const std::string& command, std::string& output) const {
    BoundedLog log(kLogBytesAtEachEnd);
    Launch launch = LaunchOf(command);
    // Other tools may not get on with the bundle's run-time libraries.
    if (command.find(bundle_.filename()) != std::string::npos)
      launch.environment = WithBundle(environment_);
    launch.timeout_seconds = run_.has_timeout_seconds()
                                 ? run_.timeout_seconds()
                                 : std::max(kUntimedSeconds, entrant_.timeout_seconds());
    launch.merge_streams = true;
    launch.on_output = [&](Stream /*stream*/, std::string_view bytes) { log.Append(bytes); };
    Launched launched = commands_.Run(launch);
    output = log.Text();
    return launched;
  }

  void Log(const std::string& heading, const std::string& text) {
    if (text.empty()) return;
    if (!log_.empty() && !log_.ends_with('\n')) log_ += '\n';
    log_ += "[" + heading + "]\n" + text;
  }

  // Without secrets, control characters, and paths that differ from run to run.
  std::string Shown(std::string text) const {
    const auto show = [&](const fs::path& path, const char* as) {
      boost::replace_all(text, path.string(), as);
    };
    show(placeholders_.paths.at("executable"), "{executable}");
    show(placeholders_.paths.at("build"), "{build}");
    show(bundle_, "{bundle}");
    if (reference_) {
      show(*reference_ / "folder", "{reference}");
      show(*reference_ / "stdout", "{reference_stdout}");
      show(*reference_ / "stderr", "{reference_stderr}");
    }
    show(home_ / "stdout", "{stdout}");
    show(home_ / "stderr", "{stderr}");
    show(temporary_, "$TMPDIR");
    show(folder_, "{run}");
    show(bundle_.parent_path(), "{scratch}");
    return RedactorFor(campaign_, environment_).Shown(std::move(text));
  }

  const RunOrder& order_;
  const pb::Campaign& campaign_;
  const pb::RoundTask::Entrant& entrant_;
  const Seating& seating_;
  const pb::Run& run_;
  Workspace& workspace_;
  CommandRunner& commands_;
  fs::path home_;
  fs::path folder_;
  fs::path temporary_;
  fs::path bundle_;
  std::optional<fs::path> reference_;
  Placeholders placeholders_;
  Environment environment_;
  bool staged_ = false;
  bool not_started_ = false;
  std::string log_;
  Result result_;
};

}  // namespace

pb::RunResult Runner::RunOnce(const RunOrder& order, std::string& reference_digest) {
  const DiskGuard disk(workspace_.folder());
  // Through Slurm a start may fail for a passing cause, which is not the variant's.
  const pb::Run& run = order.seated.campaign.run();
  const bool through_slurm =
      OwnJobIn(CurrentEnvironment()) && (run.nodes() > 1 || !run.launcher().empty());
  for (int tries_left = 2;; --tries_left, std::this_thread::sleep_for(std::chrono::seconds(2))) {
    folders_.Renew();
    SingleRun single(order, workspace_, folders_, commands_);
    Result result = order.seated.entrant.empty_ranks() ? single.TimeEmptyRanks()
                                                       : single.Perform(reference_digest);
    const bool slurms_fault = through_slurm && single.not_started();
    // A shared file system may be slow to show what other nodes wrote.
    if (run.nodes() > 1) {
      folders_.Remove();
    } else {
      folders_.RemoveIfTouched();
    }
    if (result.status() != Result::OK) disk.ThrowIfStillFull();
    if (!slurms_fault || (tries_left == 0 && order.first_run)) return result;
    if (tries_left == 0) throw Cancelled(result.reason() + ": " + LastLines(result.output(), 1));
  }
}

}  // namespace qaas
