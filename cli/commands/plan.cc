#include <fmt/format.h>

#include "aggregator/export/scaling_wording.h"
#include "cli/campaign/campaign_file.h"
#include "cli/campaign/queueing.h"
#include "cli/commands/commands.h"
#include "cli/commands/controller_link.h"
#include "cli/commands/output.h"
#include "common/slurm/pool.h"
#include "toolchain/recipes.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

std::string Title(const pb::Toolchain& toolchain) { return Describe(LeadingTool(toolchain)); }

std::string Describe(const pb::Flags& flags) {
  Strings parts;
  const auto add = [&](std::string_view label, const auto& words) {
    if (!words.empty()) parts.push_back(std::string(label) + ShellJoin(ToStrings(words)));
  };
  add("", flags.all());
  const bool alike = ToStrings(flags.c()) == ToStrings(flags.cxx());
  add(alike ? "C, C++: " : "C: ", flags.c());
  if (!alike) add("C++: ", flags.cxx());
  add("Fortran: ", flags.fortran());
  if (parts.empty()) parts.emplace_back("the project's own");
  add("plus ", flags.add());
  add("link: ", flags.link());
  return Join(parts, "; ");
}

std::string Details(const pb::Variant& variant, const Redactor& redactor) {
  Strings parts = {Describe(variant.flags())};
  if (variant.pgo()) parts.emplace_back("PGO");
  for (const pb::FileRule& rule : variant.files()) {
    Strings choice;
    if (!rule.compiler().empty()) choice.push_back(rule.compiler());
    if (rule.flags().ByteSizeLong() > 0) choice.push_back(Describe(rule.flags()));
    parts.push_back(rule.glob() + ": " + Join(choice, " "));
  }
  for (const auto* settings : {&variant.vars(), &variant.env()}) {
    for (const auto& [name, value] : Environment(settings->begin(), settings->end()))
      parts.push_back(name + "=" + value);
  }
  return redactor.Redact(Join(parts, "; "));
}

std::string Profiled(const pb::Profiling& profiling) {
  const std::string from = profiling.start_seconds() > 0
                               ? ", from " + FormatDuration(profiling.start_seconds()) + " on"
                               : "";
  switch (profiling.choice()) {
    case pb::Profiling::BEST:
      return "the baseline and each compiler's best" + from;
    case pb::Profiling::ALL:
      return "every variant that is ranked" + from;
    case pb::Profiling::NAMED:
      return Join(profiling.names(), ", ") + from;
    default:
      return "none";
  }
}

void PrintStudy(const pb::Campaign& campaign, int index, const pb::ScalingStudy& study) {
  const pb::Study& asked = campaign.studies().at(index);
  const auto& variants = asked.variants();
  fmt::print("\nScaling study {}: {}, {}, of {}\n", index + 1, asked.weak() ? "weak" : "strong",
             CountOf(study.points_size(), "point"),
             variants.empty() ? "the best variant" : Printable(Join(variants, ", ")));
  const Redactor redactor = RedactorFor(campaign, {});
  std::vector<Strings> rows = PlannedPoints(study);
  for (Strings& row : rows) row.back() = redactor.Redact(row.back());
  PrintColumns(rows);
}

void PrintPlan(const pb::Campaign& campaign, const Families& families, const pb::Preview& preview) {
  std::vector<Strings> rows = {{"VARIANT", "COMPILER", "FLAGS"}};
  for (const pb::PlannedVariant& planned : preview.variants()) {
    const pb::Variant& variant = planned.recipe().variant();
    const pb::Toolchain* toolchain = FindToolchain(planned.recipe(), variant.compiler());
    const Redactor redactor = RedactorFor(campaign, {variant.env().begin(), variant.env().end()});
    rows.push_back(
        {variant.name() + (planned.baseline() ? " (baseline)" : ""),
         toolchain != nullptr         ? Title(*toolchain)
         : variant.compiler().empty() ? "the project's own"
                                      : variant.compiler(),
         planned.problem().empty() ? Details(variant, redactor) : "skipped: " + planned.problem()});
  }
  PrintColumns(rows);

  fmt::print("\n{}, built with: {}\n", CountOf(preview.variants_size(), "variant"),
             RedactorFor(campaign, {}).Shown(campaign.build().command()));
  fmt::print("Profiled afterwards: {}\n", Profiled(campaign.profiling()));
  Strings workloads;
  for (const pb::Workload& workload : campaign.workloads()) workloads.push_back(workload.name());
  if (!workloads.empty()) fmt::print("Workloads, on the same builds: {}\n", Join(workloads, ", "));
  if (const pb::RegressionSettings& regression = campaign.regression(); campaign.has_regression()) {
    fmt::print(
        "Judged against their references, with a threshold of {:g}%; these are kept {}\n",
        100 * regression.threshold(),
        regression.folder().empty() ? "by the controller" : "in " + Printable(regression.folder()));
  }
  if (preview.may_grow())
    fmt::print("A second stage may add variants that combine the flags that gained.\n");
  if (families.SearchOf(ToStrings(campaign.presets())) != nullptr) {
    fmt::print("A search follows, with PGO, further flags and flags by file; it {}.\n",
               campaign.measure().has_budget_seconds()
                   ? "keeps to measure.budget"
                   : "tries every option, as there is no measure.budget");
  }
  for (const pb::SurveyResult::Compiler& compiler : preview.survey().compilers()) {
    if (compiler.candidates_size() < 2) continue;
    fmt::print("If {} cannot build the project, {} is tried.\n", Title(compiler.candidates(0)),
               Title(compiler.candidates(1)));
  }
  for (int i = 0; i < preview.scaling_size(); ++i) PrintStudy(campaign, i, preview.scaling(i));
}

void PrintNodeNeeds(const pb::Campaign& campaign) {
  const std::uint32_t nodes = MostNodesOf(campaign);
  const bool asks_slurm = campaign.has_pool() || !campaign.slurm_account().empty();
  if (nodes == 1 && !asks_slurm) return;
  fmt::print(
      "\nIts largest run takes {}, from `qaas run --slurm`{}. This plan is for this machine's "
      "compilers and CPUs.\n",
      CountOf(nodes, "node"), asks_slurm ? "" : " or of a Slurm job that it is started in");
}

void PlanOne(const std::string& file, const Arguments& arguments, const Families& families) {
  const pb::Campaign campaign =
      CheckCampaign({file, arguments.overrides, CurrentEnvironment()}, families);
  pb::Campaign asked = campaign;
  if (arguments.slurm) ChooseVenue({!arguments.access.empty(), true, CurrentEnvironment()}, asked);
  // A plan of one's own is not worth a wait in Slurm's queue.
  if (arguments.access.empty()) {
    asked.clear_pool();
    asked.clear_slurm_account();
  }
  const pb::Preview preview = ControllerLink(arguments).Plan(asked, false);
  if (arguments.json) {
    PrintJson(preview);
  } else {
    PrintPlan(campaign, families, preview);
    if (arguments.access.empty()) PrintNodeNeeds(campaign);
  }
}

}  // namespace

int PlanCommand(const Arguments& arguments) {
  const Strings files = arguments.files.empty() ? Strings{arguments.file} : arguments.files;
  const Families families = Families::Load();
  for (const std::string& file : files) {
    if (files.size() > 1 && !arguments.json)
      fmt::print("{}=== {} ===\n", &file == files.data() ? "" : "\n", Printable(file));
    std::fflush(stdout);
    PlanOne(file, arguments, families);
  }
  return 0;
}

}  // namespace qaas
