#include "cli/campaign/job_file.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "cli/campaign/checks.h"
#include "cli/campaign/fields.h"
#include "cli/campaign/job_build.h"
#include "cli/campaign/job_repositories.h"
#include "cli/campaign/json_file.h"
#include "cli/campaign/layout.h"
#include "common/yaml/yaml_file.h"

namespace qaas {
namespace {

using Entries = std::vector<YamlNode::Entry>;

YamlNode ReadRunCommand(const JobSection& application, const JobSection& run) {
  const std::optional<YamlNode> node = run.Find("APP_RUN_CMD");
  std::string command = node ? WithoutOuterEscapes(ReadCommand(*node)) : "<binary>";
  if (node && command.find("<binary>") == command.npos)
    node->Fail("does not start the program that is built; write <binary> for it");
  const JobSection& with_data = run.Find("APP_DATA_ARGS") ? run : application;
  if (&with_data == &run && application.Find("APP_DATA_ARGS"))
    run.Require("APP_DATA_ARGS").Fail("stands under `application` too; keep one");
  if (with_data.Find("APP_DATA_ARGS"))
    command += " " + WithoutOuterEscapes(with_data.Line("APP_DATA_ARGS"));
  boost::replace_all(command, "<binary>", "{executable}");
  return TextAt(node.value_or(application.node()), command);
}

void AddRunEnvironment(const JobSection& run, Entries& keys) {
  const std::optional<YamlNode> node = run.Find("APP_ENV_MAP");
  if (!node) return;
  ReadEnvironment(*node);
  Entries variables;
  for (const auto& [name, value] : node->Entries()) {
    if (name == "OMP_NUM_THREADS") {
      // As a variable it would stack the threads on one core, and overrule a study's counts.
      keys.emplace_back("threads", TextAt(value, std::to_string(ReadCount(value))));
    } else {
      variables.emplace_back(name, value);
    }
  }
  if (!variables.empty()) keys.emplace_back("env", YamlNode::OfMap(node->location(), variables));
}

std::optional<YamlNode> ReadFigureOfMerit(const JobSection& run, std::vector<JobNote>& notes) {
  const bool is_rate = run.OneOf("FOM_TYPE", {"RATE", "TIME"}) == "RATE";
  const std::optional<YamlNode> unit = run.Find("FOM_UNIT");
  const std::optional<YamlNode> regex = run.Find("FOM_REGEX");
  std::string pattern = regex ? regex->Line() : "";
  if (const std::string_view bare = Trim(pattern);
      bare.size() > 1 && bare.starts_with('\'') && bare.ends_with('\'')) {
    pattern = std::string(bare.substr(1, bare.size() - 2));
  }
  if (!regex || pattern.empty()) {
    for (const std::string key : {"FOM_TYPE", "FOM_UNIT"}) {
      if (const auto node = run.Find(key))
        notes.push_back({node->location(), key + " is not used: without FOM_REGEX, time ranks"});
    }
    return std::nullopt;
  }
  Entries keys = {{"name", TextAt(*regex, "FOM")}, {"value", TextAt(*regex, pattern)}};
  if (unit) keys.emplace_back("unit", *unit);
  keys.emplace_back("better", TextAt(*regex, is_rate ? "higher" : "lower"));
  YamlNode metric = YamlNode::OfMap(regex->location(), keys);
  // Now, so that `qaas init` writes no faulty pattern.
  ReadMetrics(metric);
  return metric;
}

struct Parallelism {
  bool has_ranks = false;
  std::optional<YamlNode> scaling;
};

Parallelism ReadParallelism(const JobSection& runtime, bool built_with_mpi,
                            std::vector<JobNote>& notes) {
  const Strings modes = {"no", "strong", "weak"};
  const std::string mpi = runtime.OneOf("MPI", modes);
  const std::string openmp = runtime.OneOf("OPENMP", modes);
  const YamlNode& where = runtime.node();
  // A weak study's work grows with the ranks, or in a campaign without ranks with the threads.
  Parallelism parallelism{.has_ranks = mpi != "no" || (built_with_mpi && openmp != "weak")};
  Entries study;
  if (mpi != "no") study.emplace_back("ranks", TextAt(where, "auto"));
  if (mpi != "no" && openmp == "weak") {
    notes.push_back({runtime.Require("OPENMP").location(),
                     "only the ranks are scaled, since beside MPI no study has work that grows "
                     "with the threads; set MPI to no for a study of those"});
  } else if (openmp != "no") {
    study.emplace_back("threads", TextAt(where, "auto"));
  }
  if (study.empty()) return parallelism;
  study.emplace_back("placement", YamlNode::OfList(where.location(), {TextAt(where, "spread"),
                                                                      TextAt(where, "compact")}));
  study.emplace_back("mode", TextAt(where, mpi != "no" ? mpi : openmp));
  parallelism.scaling = YamlNode::OfMap(where.location(), study);
  return parallelism;
}

// QaaS's web form writes these, and its service reads none of them.
void CheckFormKeys(const JobSection& top, const JobSection& run, std::vector<JobNote>& notes) {
  const auto note = [&](const JobSection& section, const std::string& key, const char* instead) {
    if (const auto node = section.Find(key))
      notes.push_back({node->location(), key + " is not used; " + instead});
  };
  note(run, "APP_SCALABILITY_TYPE", "the section `runtime` asks for scaling");
  const JobSection library = top.Section("library", {"USER_MPI", "USER_MATH"});
  note(library, "USER_MPI", "the build takes the MPI on PATH");
  note(library, "USER_MATH", "choose libraries in USER_EXTRA_CMAKE_FLAGS");

  const JobSection system = top.Section("system", {"USER_OPTION", "SEARCH_OPTIONS"});
  for (const auto& [group, settings] : system.node().Entries()) {
    for (const auto& [name, values] : settings.Entries()) {
      for (const YamlNode& value : values.Items()) {
        if (!value.Text().empty() && value.Text() != "Default")
          value.Fail("qaas changes no setting of a machine; write Default");
      }
    }
  }
}

void AddLabel(const JobSection& section, const std::string& key, Strings& labels) {
  if (section.Find(key)) labels.push_back(key + ": " + section.Line(key));
}

}  // namespace

YamlNode ReadCampaignOrJobFile(const fs::path& file) {
  return MatchesAny({"*.[jJ][sS][oO][nN]"}, file.filename()) ? ReadJsonFile(file)
                                                             : ReadYamlFile(file);
}

bool IsJob(const YamlNode& root) {
  return root.kind() == YamlNode::Kind::kMap &&
         std::ranges::any_of(root.Entries(), [](const YamlNode::Entry& entry) {
           // Alone, a `compiler` of text is a campaign's misspelt `compilers`.
           return entry.first == "application" ||
                  (entry.first == "compiler" && entry.second.kind() == YamlNode::Kind::kMap);
         });
}

TranslatedJob TranslateJob(const YamlNode& root, const CompilerLookup& lookup,
                           const fs::path& job_folder) {
  const JobSection top(root,
                       {"account", "application", "compiler", "runtime", "library", "system"});
  const JobSection application(top.Require("application"),
                               {"APP_NAME", "GIT", "RUN", "APP_DATA_ARGS"});
  const JobSection git = GitSection(application);
  const JobSection run =
      application.Section("RUN", {"APP_RUN_CMD", "APP_DATA_ARGS", "APP_ENV_MAP", "FOM_REGEX",
                                  "FOM_TYPE", "FOM_UNIT", "APP_SCALABILITY_TYPE"});
  std::vector<JobNote> notes;
  const JobRepositories repositories = ReadJobRepositories(git, job_folder, notes);
  const JobBuild build = ReadJobBuild(top.Require("compiler"), lookup, notes);
  const Parallelism parallelism =
      ReadParallelism(top.Section("runtime", {"MPI", "OPENMP"}), build.compiler.mpi, notes);
  CheckFormKeys(top, run, notes);

  const YamlNode command = ReadRunCommand(application, run);
  Entries run_keys = {{"command", command}};
  if (!repositories.inputs.empty())
    run_keys.emplace_back("inputs", YamlNode::OfList(git.node().location(), repositories.inputs));
  if (parallelism.has_ranks) {
    CheckStartsNoRanks(command);
    run_keys.emplace_back("ranks", TextAt(command, "1"));
  }
  AddRunEnvironment(run, run_keys);

  Entries keys;
  if (const auto name = application.Find("APP_NAME"))
    keys.emplace_back("name", TextAt(*name, name->Line()));
  keys.emplace_back("source", repositories.source);
  keys.emplace_back("build", build.keys);
  keys.emplace_back("run", YamlNode::OfMap(run.node().location(), run_keys));
  keys.emplace_back("check", TextAt(root, "exit-code"));
  if (const auto metric = ReadFigureOfMerit(run, notes)) keys.emplace_back("metric", *metric);
  keys.emplace_back("variants", TextAt(root, "standard"));
  if (parallelism.scaling) keys.emplace_back("scaling", *parallelism.scaling);

  Strings labels;
  AddLabel(top.Section("account", {"QAAS_ACCOUNT"}), "QAAS_ACCOUNT", labels);
  AddLabel(git, "DATASET_LABEL", labels);
  return {.campaign = YamlNode::OfMap(root.location(), keys),
          .source_login = repositories.source_login,
          .data_login = repositories.data_login,
          .labels = labels,
          .notes = notes,
          .wrong_compiler = build.compiler.mismatch};
}

}  // namespace qaas
