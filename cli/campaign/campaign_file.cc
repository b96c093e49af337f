#include "cli/campaign/campaign_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/campaign/build_system.h"
#include "cli/campaign/fields.h"
#include "cli/campaign/inputs.h"
#include "cli/campaign/job_file.h"
#include "cli/campaign/layout.h"
#include "cli/campaign/profiling.h"
#include "cli/campaign/queueing.h"
#include "cli/campaign/references_folder.h"
#include "cli/campaign/source.h"
#include "cli/campaign/studies.h"
#include "cli/campaign/var_uses.h"
#include "cli/campaign/variant_list.h"
#include "cli/campaign/variant_names.h"
#include "cli/campaign/workload_keys.h"
#include "common/names.h"
#include "common/yaml/yaml_file.h"
#include "toolchain/race_vars.h"
#include "toolchain/task_environment.h"
#include "toolchain/workloads.h"

namespace qaas {
namespace {

// Leaves room for the rest of a preset's variant's name.
constexpr std::size_t kLongestCompilerName = 60;

// A campaign file is a job with nothing to translate.
TranslatedJob ReadJob(const CampaignRequest& request, const Families& families) {
  const YamlNode root = ReadCampaignOrJobFile(request.file);
  if (root.kind() == YamlNode::Kind::kNothing)
    root.Fail("the file is empty; `qaas init` writes one");
  if (!IsJob(root)) return {.campaign = root};
  return TranslateJob(root, CompilersOnPath(families, request.submitter));
}

void TellNotes(const TranslatedJob& job, const YamlMap& top, const CampaignRequest& request) {
  std::vector<JobNote> notes = job.notes;
  if (job.wrong_compiler) {
    // These may bring the right one, which only the node can tell.
    if (!top.Find("modules") && !top.Find("setup"))
      FailAt(job.wrong_compiler->location, job.wrong_compiler->text);
    notes.push_back(*job.wrong_compiler);
  }
  for (const JobNote& note : notes)
    request.on_note(Printable(note.location + ": note: " + note.text));
}

YamlMap ReadTop(YamlNode root, const CampaignRequest& request) {
  for (const std::string& assignment : request.overrides) root = WithOverride(root, assignment);
  return {root,
          {"name", "source", "modules", "setup", "pass_env", "build", "run", "check", "metric",
           "compilers", "variants", "baseline", "measure", "profile", "scaling", "workloads",
           "regression", "nodes", "priority"}};
}

std::string ReadName(const YamlMap& top, const PathBase& base) {
  const std::optional<YamlNode> node = top.Find("name");
  if (!node)
    return base.folder().has_filename() ? Printable(base.folder().filename().string()) : "campaign";
  if (node->Line().size() > 100) node->Fail("is longer than 100 bytes");
  return node->Line();
}

Environment ReadPassedEnvironment(const YamlNode& node, const Environment& submitter) {
  Environment passed;
  for (const YamlNode& item : node.Items()) {
    const std::string name = item.Line();
    // Not quoted back, since the value is likely a secret.
    if (name.find('=') != name.npos) item.Fail("list names alone; set values under `env`");
    CheckVariableName(item, name);
    const auto found = submitter.find(name);
    if (found == submitter.end()) item.Fail(name + " is not set; export it, or remove it here");
    if (ValidUtf8(found->second) != found->second)
      item.Fail("the value of " + name + " is not UTF-8");
    passed.insert(*found);
  }
  return passed;
}

pb::Build ReadBuild(const YamlMap& map) {
  pb::Build build;
  if (const auto command = map.Find("command")) build.set_command(ReadCommand(*command));
  const YamlNode executable = map.Require("executable");
  std::string path = executable.Line();
  if (path.starts_with("{build}/")) path.erase(0, path.find('/') + 1);
  build.set_executable(InnerPath(executable, path, "the source's copy"));
  Fill(build.mutable_keep_flags(), ReadSourceGlobs(map.OrNothing("keep_flags")));
  Fill(build.mutable_env(), ReadEnvironment(map.OrNothing("env")));
  if (const auto jobs = map.Find("jobs")) build.set_jobs(ReadCount(*jobs));
  const std::optional<YamlNode> timeout = map.Find("timeout");
  build.set_timeout_seconds(timeout ? timeout->Seconds() : 3600);
  return build;
}

double ReadShare(const YamlNode& node) {
  const std::optional<double> share = node.Percentage();
  if (!share) node.Fail("write it with a percent sign, such as 1%");
  if (*share <= 0 || *share >= 1) node.Fail("must be above 0% and below 100%");
  return *share;
}

pb::RegressionSettings ReadRegression(const YamlNode& node, const YamlMap& top,
                                      const PathBase& base) {
  const YamlMap map(node, {"threshold", "references"});
  if (!top.Find("name")) node.Fail("the series go by the campaign's name, so give it a `name`");
  pb::RegressionSettings settings;
  const std::optional<YamlNode> threshold = map.Find("threshold");
  settings.set_threshold(threshold ? ReadShare(*threshold) : 0.02);
  if (const auto references = map.Find("references")) {
    const fs::path folder = base.Resolved(*references);
    if (const std::string fault = FaultOfReferencesFolder(folder); !fault.empty())
      references->Fail(fault);
    settings.set_folder(ValidUtf8(fs::weakly_canonical(folder).native()));
  }
  return settings;
}

pb::Measure ReadMeasure(const YamlNode& node) {
  const YamlMap map(node, {"margin", "budget", "rounds"});
  pb::Measure measure;
  measure.set_margin(0.01);
  if (const auto margin = map.Find("margin")) measure.set_margin(ReadShare(*margin));
  if (const auto budget = map.Find("budget")) measure.set_budget_seconds(budget->Seconds());
  if (const auto rounds = map.Find("rounds")) measure.set_rounds(rounds->Integer(1, 10'000));
  return measure;
}

std::vector<pb::CompilerChoice> ReadNamedCompilers(const YamlMap& top, const Families& families,
                                                   const PathBase& base) {
  const std::optional<YamlNode> node = top.Find("compilers");
  if (!node) return {};
  const std::vector<YamlNode> items = node->Items();
  if (items.empty()) node->Fail("list at least one, or remove the key to use those of the node");
  std::vector<pb::CompilerChoice> compilers = ReadCompilers(*node, families, base);
  for (std::size_t i = 0; i < items.size(); ++i)
    CheckName(items[i], compilers[i].name(), kLongestCompilerName);
  return compilers;
}

void ReadBaseline(const YamlMap& top, pb::Campaign& campaign) {
  const std::optional<YamlNode> node = top.Find("baseline");
  campaign.set_baseline(node ? node->Line() : kOriginalVariant);
  campaign.set_baseline_location(node.value_or(top.node()).location());
  if (!node) return;
  CheckName(*node, campaign.baseline(), kLongestVariantName);
  Strings names = {kOriginalVariant};
  for (const pb::Variant& variant : campaign.variants()) names.push_back(variant.name());
  if (campaign.presets().empty() && !Contains(names, campaign.baseline())) {
    node->Fail(fmt::format("no variant is called {}; {}", Quoted(campaign.baseline()),
                           Suggestion(campaign.baseline(), names)));
  }
}

void ReadVariants(const YamlMap& top, const Families& families, const PathBase& base,
                  pb::Campaign& campaign) {
  const std::vector<pb::CompilerChoice> compilers = ReadNamedCompilers(top, families, base);
  const VariantList list = ReadVariantList(
      top.Find("variants").value_or(YamlNode::OfText(top.node().location(), "standard")), compilers,
      families, base);
  Fill(campaign.mutable_compilers(), compilers);
  Fill(campaign.mutable_presets(), list.presets);
  for (const ListedVariant& listed : list.variants) *campaign.add_variants() = listed.variant;
  ReadBaseline(top, campaign);
  CheckVarUses(campaign, list);
}

// `step` is the build, the run or a check.
void CheckPlaceholdersOf(const YamlNode& step, const pb::Campaign& campaign) {
  if (step.kind() != YamlNode::Kind::kMap) return;
  for (const auto& [key, node] : step.Entries()) {
    if (node.kind() == YamlNode::Kind::kNothing) continue;
    if (Contains(Strings{"command", "prepare", "train", "launcher"}, key))
      CheckPlaceholderSpelling(campaign, node);
    if (key != "env") continue;
    for (const auto& [name, value] : node.Entries()) {
      if (value.kind() == YamlNode::Kind::kText) CheckPlaceholderSpelling(campaign, value);
    }
  }
}

// Reads its studies, and checks what needs the variants.
void CompleteWorkload(const YamlMap& top, const YamlMap& build, const ListedWorkload& own,
                      pb::Campaign narrowed, pb::Workload& workload) {
  const YamlMap& run = own.run;
  const std::vector<ListedStudy> studies = ReadStudies(top.Find("scaling"), narrowed.run());
  for (const ListedStudy& listed : studies) *narrowed.add_studies() = listed.study;
  CheckOneBuildServesAllPoints(narrowed, build);
  CheckPointVars(narrowed, studies);
  // Vars that the race borrows, such as a grid of processes, may fit only their point's ranks.
  if (const pb::Layout* lender = PointLendingVars(narrowed);
      lender != nullptr && !run.Find("ranks"))
    workload.mutable_run()->set_ranks(std::max(lender->ranks(), narrowed.run().nodes()));
  *workload.mutable_studies() = narrowed.studies();

  std::vector<YamlNode> steps = own.check.Items();
  steps.insert(steps.end(), {build.node(), run.node()});
  for (const YamlNode& step : steps) CheckPlaceholdersOf(step, narrowed);
  if (const auto command = run.Find("command")) CheckRunsOwnProgram(narrowed, *command);
}

// The run's inputs of each workload. Those that they have in common are read and stored once.
class RunInputs {
 public:
  void Add(const ListedWorkload& listed, const PathBase& base, const Environment& submitter,
           const GitLogin& login, pb::Workload& workload) {
    Shared& shared = by_owner_
                         .try_emplace(listed.has_own_inputs ? listed.name : "",
                                      listed.run.OrNothing("inputs"), base, submitter, login)
                         .first->second;
    shared.users.push_back(&workload);
    Fill(workload.mutable_run()->mutable_inputs(), shared.inputs.Describe());
  }

  void Store(const BlobStore& blobs) {
    for (auto& [owner, shared] : by_owner_) {
      const std::vector<pb::Input> stored = shared.inputs.Store(blobs);
      for (pb::Workload* workload : shared.users)
        Fill(workload->mutable_run()->mutable_inputs(), stored);
    }
  }

 private:
  struct Shared {
    Shared(const YamlNode& node, const PathBase& base, const Environment& submitter,
           const GitLogin& login)
        : inputs(node, InputsFor::kRun, base, submitter, login) {}
    Inputs inputs;
    std::vector<pb::Workload*> users;
  };
  std::map<std::string, Shared> by_owner_;
};

// PGO trains with the first workload's inputs.
void SettleTraining(const std::vector<ListedWorkload>& listed, const Families& families,
                    pb::Campaign& campaign) {
  if (const auto train = listed[0].run.Find("train")) {
    if (std::ranges::none_of(campaign.variants(), &pb::Variant::pgo) &&
        families.SearchOf(ToStrings(campaign.presets())) == nullptr)
      train->Fail("no variant has `pgo: true`, and the preset is not `deep`");
    CheckPlaceholderSpelling(campaign, *train);
  }
  const pb::Run& first = campaign.workloads(0).run();
  const std::string& command = first.train().empty() ? first.command() : first.train();
  for (std::size_t i = 0; i < listed.size(); ++i) {
    pb::Workload& workload = *campaign.mutable_workloads(int(i));
    const bool same_inputs = i == 0 || (!listed[0].has_own_inputs && !listed[i].has_own_inputs);
    workload.set_times_its_training(same_inputs && Split(Trim(workload.run().command()), ' ') ==
                                                       Split(Trim(command), ' '));
  }
}

// Gives it the settings of its first workload, which it keeps only if they have names.
pb::Campaign Settled(const pb::Campaign& campaign) {
  pb::Campaign settled = NarrowedTo(campaign, campaign.workloads(0).name());
  if (!settled.workload().empty()) *settled.mutable_workloads() = campaign.workloads();
  settled.clear_workload();
  return settled;
}

// Without `blobs`, nothing is copied or cloned.
pb::Campaign ReadCampaign(const CampaignRequest& request, const Families& families,
                          const BlobStore* blobs) {
  const TranslatedJob job = ReadJob(request, families);
  const YamlMap top = ReadTop(job.campaign, request);
  TellNotes(job, top, request);
  const PathBase base(request.file, request.submitter);
  const YamlMap build(top.Require("build"),
                      {"command", "executable", "keep_flags", "inputs", "env", "jobs", "timeout"});
  pb::Campaign campaign;
  campaign.set_name(ReadName(top, base));
  campaign.set_file(base.folder() / request.file.filename());
  *campaign.mutable_setup() = ReadSetup(top, base);
  Fill(campaign.mutable_inherited_env(), InheritedEnvironment(request.submitter));
  Fill(campaign.mutable_pass_env(),
       ReadPassedEnvironment(top.OrNothing("pass_env"), request.submitter));
  *campaign.mutable_build() = ReadBuild(build);
  const std::vector<ListedWorkload> workloads = ListWorkloads(top);
  RunInputs run_inputs;
  for (const ListedWorkload& listed : workloads) {
    run_inputs.Add(listed, base, request.submitter, job.data_login,
                   *campaign.add_workloads() = ReadWorkload(listed, top));
  }
  if (const auto regression = top.Find("regression"))
    *campaign.mutable_regression() = ReadRegression(*regression, top, base);
  *campaign.mutable_measure() = ReadMeasure(top.OrNothing("measure"));
  ReadQueueing(top, campaign);

  Inputs build_inputs(build.OrNothing("inputs"), InputsFor::kBuild, base, request.submitter);
  Fill(campaign.mutable_build()->mutable_inputs(), build_inputs.Describe());
  ReadVariants(top, families, base, campaign);
  *campaign.mutable_profiling() = ReadProfiling(top.Find("profile"), campaign);
  for (int i = 0; i < campaign.workloads_size(); ++i) {
    CompleteWorkload(top, build, workloads[i], NarrowedTo(campaign, workloads[i].name),
                     *campaign.mutable_workloads(i));
  }
  CheckOneBuildServesAllWorkloads(campaign, build);
  SettleTraining(workloads, families, campaign);

  // Last, so that no mistake waits for a clone.
  Source source(top.Find("source").value_or(YamlNode::OfText(top.node().location(), ".")), base,
                request.submitter, job.source_login);
  if (blobs != nullptr) source.Fetch();
  *campaign.mutable_source() = source.Describe();
  if (campaign.build().command().empty() && !source.folder().empty()) {
    const auto command = DefaultBuildCommand(source.folder(), campaign.build().executable());
    if (!command) {
      build.node().Fail(fmt::format(
          "{} has no CMakeLists.txt, meson.build, configure or Makefile; give `command`",
          Quoted(campaign.source().origin())));
    }
    campaign.mutable_build()->set_command(*command);
  }
  if (blobs == nullptr) return Settled(campaign);

  campaign.mutable_source()->set_digest(StoreSnapshot(source.files(), *blobs));
  Fill(campaign.mutable_build()->mutable_inputs(), build_inputs.Store(*blobs));
  run_inputs.Store(*blobs);
  if (campaign.has_regression())
    campaign.mutable_source()->set_content_digest(DigestOfContents(source.files()));
  return Settled(campaign);
}

}  // namespace

void PrintNote(const std::string& note) {
  // `qaas submit` reads each file twice.
  static std::set<std::string> printed;
  if (printed.insert(note).second) fmt::print(stderr, "{}\n", note);
}

pb::Campaign CheckCampaign(const CampaignRequest& request, const Families& families) {
  return ReadCampaign(request, families, nullptr);
}

pb::Campaign PackCampaign(const CampaignRequest& request, const Families& families,
                          const BlobStore& blobs) {
  return ReadCampaign(request, families, &blobs);
}

}  // namespace qaas
